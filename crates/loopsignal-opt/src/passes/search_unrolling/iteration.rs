//! Recognizes a search loop, and extracts the trace of one iteration.

use rustc_hash::FxHashMap;

use loopsignal_mir::analysis::LoopBody;
use loopsignal_mir::*;

const MAX_ITERATION_SIZE: usize = 40;

/// What a value depends on, besides induction variables and loop invariants.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Dependency {
    #[default]
    Counters,
    Items,
    /// The safepoint word or the tier of an OSR entry, which no result depends on.
    Runtime,
}

pub(super) enum Step {
    Compute(Inst),
    /// The iteration continues only if the condition has this value.
    Guard(Val, bool),
}

/// The hot path through a loop, as straight-line code.
#[derive(Default)]
pub(super) struct Iteration {
    /// The induction variables, each with its stride.
    pub counters: Vec<(Val, i64)>,
    pub steps: Vec<Step>,
    /// The stores to variables.
    pub stores: Vec<Inst>,
    dependencies: FxHashMap<Val, Dependency>,
}

impl Iteration {
    pub fn analyze(builder: &Builder<'_>, body: &LoopBody) -> Option<Self> {
        let mut iteration = Self::default();
        // The argument for each block parameter on the path.
        let mut arguments = FxHashMap::<Val, Val>::default();
        let mut block = body.header;
        let next: Operands = loop {
            let resolve = |value: &Val| *arguments.get(value).unwrap_or(value);
            for inst in &builder[block].insts {
                iteration
                    .add_inst(builder.module, Inst { args: inst.args.iter().map(resolve).collect(), ..inst.clone() })?;
            }
            let end = &builder[block].end;
            let is_hot = |(_, edge): &(usize, &Edge)| body.blocks.contains(&edge.to) && !builder[edge.to].cold;
            let mut hot_edges = end.edges.iter().enumerate().filter(is_hot);
            let (Some((index, edge)), None) = (hot_edges.next(), hot_edges.next()) else { return None };
            match end.kind {
                TerminatorKind::Jump | TerminatorKind::Signal(_) if end.edges.len() == 1 => {}
                TerminatorKind::Branch => iteration.steps.push(Step::Guard(resolve(&end.args[0]), index == 0)),
                _ => return None,
            }
            let args: Operands = edge.args.iter().map(resolve).collect();
            if edge.to == body.header {
                break args;
            } else if edge.to <= block {
                return None;
            }
            arguments.extend(builder[edge.to].params.iter().copied().zip(args));
            block = edge.to;
        };
        let counter = |(&param, next)| Some((param, iteration.stride(builder, param, next)?));
        iteration.counters = builder[body.header].params.iter().zip(next).map(counter).collect::<Option<_>>()?;
        iteration.remove_implied_guards(builder);
        iteration.is_search().then_some(iteration)
    }

    pub fn dependency(&self, value: Val) -> Dependency {
        self.dependencies.get(&value).copied().unwrap_or_default()
    }

    /// Appends `inst`. Returns `None` if it prevents skipping an iteration or testing one speculatively.
    fn add_inst(&mut self, module: &Module, inst: Inst) -> Option<()> {
        let mut dependencies =
            inst.args.iter().map(|&arg| self.dependency(arg)).filter(|&dependency| dependency != Dependency::Counters);
        let dependency = dependencies.next().unwrap_or_default();
        if dependencies.any(|other| other != dependency) {
            return None;
        }
        let dependency = match (inst.op, dependency) {
            (Op::Store(AliasClass::Variable(_), _), Dependency::Counters) => {
                self.stores.push(inst);
                return Some(());
            }
            (Op::Increment(_), _) => return Some(()),
            (Op::LoadInt(AliasClass::Volatile, _), _) => Dependency::Runtime,
            (Op::LoadItem(_), Dependency::Counters) => Dependency::Items,
            (
                Op::LoadInt(AliasClass::Header(_), _) | Op::LoadFloat(AliasClass::Variable(_), _),
                Dependency::Counters,
            ) => Dependency::Counters,
            (Op::Iter(_), _) if inst.result.is_none() => return Some(()),
            (Op::Runtime(_), _) => return None,
            (op, dependency) => (op.purity(module) == Purity::Pure).then_some(dependency)?,
        };
        self.dependencies.insert(inst.result?, dependency);
        self.steps.push(Step::Compute(inst));
        Some(())
    }

    fn insts(&self) -> impl Iterator<Item = &Inst> {
        self.steps.iter().filter_map(|step| if let Step::Compute(inst) = step { Some(inst) } else { None })
    }

    /// Returns the constant difference between `next` and `param`, if there is one.
    fn stride(&self, function: &Function, param: Val, next: Val) -> Option<i64> {
        if next == param {
            return Some(0);
        }
        let inst = self.find_definition(next).filter(|inst| inst.args.first() == Some(&param))?;
        // An `i32` stride cannot make a window wrap around.
        let amount = i64::from(i32::try_from(function.bits_of(*inst.args.last()?)? as i64).ok()?);
        match inst.op {
            Op::IAdd => Some(amount),
            Op::ISub => Some(-amount),
            _ => None,
        }
    }

    fn find_definition(&self, value: Val) -> Option<&Inst> {
        self.insts().find(|inst| inst.result == Some(value))
    }

    /// Returns whether `condition` compares an induction variable, plus an invariant, with a list's length or an
    /// invariant. It is then true in every iteration between two in which it is.
    pub fn is_range_check(&self, condition: Val) -> bool {
        let stride = |value| self.counters.iter().find(|&&(counter, _)| counter == value).map(|&(_, stride)| stride);
        let is_invariant = |value| stride(value).is_none() && self.find_definition(value).is_none();
        let Some(Inst { op: op @ (Op::IBelow | Op::ILess), args, .. }) = self.find_definition(condition) else {
            return false;
        };
        let (mut position, bound) =
            if *op == Op::ILess && is_invariant(args[0]) { (args[1], args[0]) } else { (args[0], args[1]) };
        while let Some(Inst { op: Op::IAdd | Op::ISub, args, .. }) = self.find_definition(position)
            && is_invariant(args[1])
        {
            position = args[0];
        }
        let is_length =
            matches!(self.find_definition(bound), Some(Inst { op: Op::LoadInt(AliasClass::Header(_), _), .. }));
        (is_length || is_invariant(bound)) && stride(position).is_some()
    }

    /// Removes the `2^53` check of each induction variable that is also a list index, since its bounds check is stricter.
    fn remove_implied_guards(&mut self, function: &Function) {
        let get_magnitude = |value: Val| function.bits_of(value).map(|bits| (bits as i64).unsigned_abs());
        // Strips constant offsets. `MAX_ITERATION_SIZE` of them sum to far less than `2^52`.
        let find_base = |mut value: Val| {
            while let Some(Inst { op: Op::IAdd | Op::ISub, args, .. }) = self.find_definition(value)
                && get_magnitude(args[1]).is_some_and(|offset| offset <= u32::MAX.into())
            {
                value = args[0];
            }
            value
        };
        let match_guard = |step: &Step| match *step {
            Step::Guard(condition, true) => self.find_definition(condition),
            _ => None,
        };
        let is_length =
            |value| matches!(self.find_definition(value), Some(Inst { op: Op::LoadInt(AliasClass::Header(_), _), .. }));
        let bounds_checks =
            self.steps.iter().filter_map(match_guard).filter(|inst| inst.op == Op::IBelow && is_length(inst.args[1]));
        let indexes: Vec<_> = bounds_checks.map(|inst| find_base(inst.args[0])).collect();
        let is_implied = |inst: &Inst| {
            let constant = |index: usize| function.bits_of(inst.args[index]).map(|bits| bits as i64);
            inst.op == Op::ILess
                && ((constant(1).is_some_and(|bound| bound >= 1 << 53) && indexes.contains(&find_base(inst.args[0])))
                    || (constant(0).is_some_and(|bound| bound <= -1 << 53)
                        && indexes.contains(&find_base(inst.args[1]))))
        };
        let implied: Vec<_> = self.steps.iter().map(|step| match_guard(step).is_some_and(is_implied)).collect();
        let mut implied = implied.into_iter();
        self.steps.retain(|_| implied.next() == Some(false));
    }

    fn is_search(&self) -> bool {
        let is_stored =
            |region| self.stores.iter().any(|candidate| matches!(candidate.op, Op::Store(to, _) if to == region));
        let reads_own_writes =
            self.insts().any(|candidate| matches!(candidate.op, Op::LoadFloat(from, _) if is_stored(from)));
        // A loop that only checks the types of its items is already predictable.
        let is_compared = |inst: &Inst| {
            matches!(inst.op, Op::FLess | Op::FEqual | Op::IEqual)
                && inst.result.is_some_and(|result| self.dependency(result) == Dependency::Items)
        };
        self.steps.len() <= MAX_ITERATION_SIZE && !reads_own_writes && self.insts().any(is_compared)
    }
}
