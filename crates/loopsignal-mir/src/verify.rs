//! The verifier: checks a function's references, types, level, SSA form and loop structure.

use cranelift_entity::{EntitySet, SecondaryMap};
use loopsignal_abi::{REGISTER_ARGUMENTS, Signal, Type};
use rustc_hash::FxHashMap;

use crate::analysis::DominatorTree;
use crate::ir::{
    BlockId, Edge, Function, Inst, Label, Level, Module, Op, Role, Terminator, TerminatorKind, Val, is_subtype,
};

/// A violated invariant, with its location.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("in function {function:?}, block {block}: {kind}")]
pub struct VerifyError {
    /// The function's name.
    pub function: String,
    /// The block that violates the invariant.
    pub block: BlockId,
    /// The invariant.
    pub kind: VerifyErrorKind,
}

/// The invariant that a [`VerifyError`] reports.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "the message describes each variant")]
pub enum VerifyErrorKind {
    #[error("the entry block or a resume block does not exist")]
    MissingRoot,
    #[error("{} has operands or a result of the wrong type, or an undeclared immediate", .0.name())]
    IllTypedInstruction(Op),
    #[error("{} is not allowed at level {:?}", .0.name(), .1)]
    WrongLevel(Op, Level),
    #[error("the terminator has the wrong operand types or edge count")]
    IllTypedTerminator,
    #[error("branch target {0} does not exist, or is the entry block or a resume block")]
    InvalidTarget(BlockId),
    #[error("the edge's arguments do not match the parameters of {0}")]
    ArgumentMismatch(BlockId),
    #[error("{0} is defined twice")]
    DuplicateDefinition(Val),
    #[error("the definition of {0} does not dominate its use")]
    UndominatedUse(Val),
    #[error("paths reach {0} with different loops open")]
    InconsistentScope(BlockId),
    #[error("{0} has more than one loop.begin or loop.end, or is not below the function's label count")]
    InvalidLabel(Label),
    #[error("{0} is out of scope")]
    LabelOutOfScope(Label),
    #[error("the function exits while {0} is open")]
    UnterminatedLoop(Label),
    #[error("{0} is a loop.end, which only loop.branch may target")]
    JumpToLoopEnd(BlockId),
    #[error("the signal does not target the matching loop.begin or loop.end of {0}")]
    WrongSignalTarget(Label),
    #[error("the first argument of the loop.end of {0} is not the signal")]
    SignalNotPassed(Label),
}

use VerifyErrorKind::*;

type VerifyResult = Result<(), (BlockId, VerifyErrorKind)>;

fn require(condition: bool, block: BlockId, kind: VerifyErrorKind) -> VerifyResult {
    if condition { Ok(()) } else { Err((block, kind)) }
}

impl Module {
    /// Verifies every function.
    pub fn verify(&self) -> Result<(), VerifyError> {
        self.functions.iter().try_for_each(|function| self.verify_function(function))
    }

    /// Verifies `function` against this module's declarations and the function's own [`Level`].
    pub fn verify_function(&self, function: &Function) -> Result<(), VerifyError> {
        let verifier = Verifier { module: self, function };
        let result = verifier.check_blocks().and_then(|()| verifier.check_ssa()).and_then(|()| verifier.check_loops());
        result.map_err(|(block, kind)| VerifyError { function: function.name.clone(), block, kind })
    }
}

struct Verifier<'a> {
    module: &'a Module,
    function: &'a Function,
}

impl Verifier<'_> {
    /// Returns whether `actual` may be used as `expected`. Machine-level code has no boxing, only registers.
    fn is_assignable(&self, actual: Type, expected: Type) -> bool {
        is_subtype(actual, expected) || (self.function.level == Level::Machine && is_subtype(expected, actual))
    }

    fn match_types(&self, values: &[Val], expected: impl IntoIterator<Item = Type>) -> bool {
        let mut expected = expected.into_iter();
        values
            .iter()
            .all(|&value| expected.next().is_some_and(|ty| self.is_assignable(self.function.type_of(value), ty)))
            && expected.next().is_none()
    }

    fn check_blocks(&self) -> VerifyResult {
        let function = self.function;
        let exists = |block: BlockId| block.index() < function.blocks.len();
        require(function.roots().all(exists), BlockId(0), MissingRoot)?;
        let mut roots = EntitySet::new();
        roots.extend(function.roots());
        for id in function.block_ids() {
            let block = &function[id];
            for inst in &block.insts {
                require(inst.op.is_allowed_at(function.level), id, WrongLevel(inst.op, function.level))?;
                let is_well_typed = self.has_valid_operands(inst) == Some(true) && self.has_valid_result(inst);
                require(is_well_typed, id, IllTypedInstruction(inst.op))?;
            }
            require(self.is_valid_terminator(&block.end), id, IllTypedTerminator)?;
            for edge in &block.end.edges {
                require(exists(edge.to) && !roots.contains(edge.to), id, InvalidTarget(edge.to))?;
                let param_types = function[edge.to].params.iter().map(|&param| function.type_of(param));
                require(self.match_types(&edge.args, param_types), id, ArgumentMismatch(edge.to))?;
            }
        }
        Ok(())
    }

    fn has_valid_result(&self, inst: &Inst) -> bool {
        let declared = inst.result.map(|result| self.function.type_of(result));
        match (self.module.result_type(self.function, inst.op, &inst.args), declared) {
            // Type inference may refine a loaded or returned `value` to `float`. A copy keeps its operands' type.
            (Some(computed), Some(declared)) => {
                self.is_assignable(computed, declared)
                    || (is_subtype(declared, computed) && !matches!(inst.op, Op::Select | Op::Iter(_) | Op::BoxBool))
            }
            (computed, declared) => computed == declared,
        }
    }

    /// Returns `None` if an immediate refers to nothing.
    fn has_valid_operands(&self, inst: &Inst) -> Option<bool> {
        let (module, args) = (self.module, &inst.args[..]);
        let has_valid_immediates = match (inst.op, inst.op.list()) {
            (_, Some(list)) => module.slots.get(list.index())?.is_list,
            (Op::Get(slot) | Op::Set(slot) | Op::Peek(slot), _) => !module.slots.get(slot.index())?.is_list,
            (Op::Probe(probe, _), _) => probe < module.probes,
            (op, _) => op.point().is_none_or(|point| point.index() < module.points.len()),
        };
        let has_types = |types: &[Type]| self.match_types(args, types.iter().copied());
        let is_word = |&arg: &Val| [Type::Int, Type::Value].iter().any(|&ty| self.match_types(&[arg], [ty]));
        let are_values = || self.match_types(args, args.iter().map(|_| Type::Value));
        let has_valid_types = match inst.op {
            Op::Iter(_) => args.len() <= 1,
            Op::LocalGet(local) => args.is_empty() && local.index() < self.function.locals.len(),
            Op::LocalSet(local) => has_types(&[*self.function.locals.get(local.index())?]),
            Op::Runtime(import) => has_types(&module.imports.get(import.index())?.signature.params),
            Op::Call(callee) => {
                let callee = module.functions.get(callee.index())?;
                let param_types = callee.blocks.first()?.params.iter().map(|&param| callee.type_of(param));
                are_values() && self.match_types(args, param_types)
            }
            Op::CallUnit(_) | Op::CallSelf => args.len() <= REGISTER_ARGUMENTS && are_values(),
            Op::Save(_) => args.iter().all(is_word),
            Op::ListGet(_) | Op::ListDelete(_) => has_types(&[Type::Int]) || has_types(&[Type::Value]),
            Op::ListSet(_) => has_types(&[Type::Int, Type::Value]) || has_types(&[Type::Value; 2]),
            Op::And | Op::Or | Op::Xor => has_types(&[Type::Int; 2]) || has_types(&[Type::Bool; 2]),
            Op::Store(..) => has_types(&[Type::Int; 2]) || has_types(&[Type::Int, Type::Value]),
            Op::Select => {
                let ty = module.result_type(self.function, inst.op, args)?;
                has_types(&[Type::Bool, ty, ty])
            }
            op => has_types(op.fixed_types()?.0),
        };
        Some(has_valid_immediates && has_valid_types)
    }

    fn is_valid_terminator(&self, end: &Terminator) -> bool {
        let has_types = |types: &[Type]| self.match_types(&end.args, types.iter().copied());
        match (&end.kind, end.edges.len()) {
            (TerminatorKind::Jump, 1) => has_types(&[]),
            (TerminatorKind::Branch, 2) => has_types(&[Type::Bool]),
            (TerminatorKind::Switch(cases), edge_count) => {
                edge_count == cases.len() + 1 && (has_types(&[Type::Int]) || has_types(&[Type::Signal]))
            }
            (TerminatorKind::Leave, 0) if has_types(&[Type::Signal, Type::Value]) => {
                let result = self.function.result.and_then(|result| self.module.slots.get(result.index()));
                self.function.level != Level::Machine && result.is_some_and(|slot| !slot.is_list)
            }
            (TerminatorKind::Signal(_), 1 | 2) | (TerminatorKind::Leave | TerminatorKind::Return, 0) => {
                has_types(&[Type::Signal])
            }
            _ => false,
        }
    }

    fn check_ssa(&self) -> VerifyResult {
        type DefiningBlocks = SecondaryMap<Val, Option<BlockId>>;
        let function = self.function;
        let dominators = DominatorTree::new(function);
        let mut defining_blocks = DefiningBlocks::new();
        for &id in dominators.reverse_postorder() {
            let block = &function[id];
            let define = |value: Val, defining_blocks: &mut DefiningBlocks| {
                require(defining_blocks[value].replace(id).is_none(), id, DuplicateDefinition(value))
            };
            let check_use = |value: Val, defining_blocks: &DefiningBlocks| {
                let is_dominated = function.bits_of(value).is_some()
                    || defining_blocks[value].is_some_and(|definition| dominators.dominates(definition, id));
                require(is_dominated, id, UndominatedUse(value))
            };
            block.params.iter().try_for_each(|&param| define(param, &mut defining_blocks))?;
            for inst in &block.insts {
                inst.args.iter().try_for_each(|&arg| check_use(arg, &defining_blocks))?;
                inst.result.map_or(Ok(()), |result| define(result, &mut defining_blocks))?;
            }
            block.end.uses().try_for_each(|value| check_use(value, &defining_blocks))?;
        }
        Ok(())
    }

    /// Tracks the innermost open loop along every path from the entry. A `save` leads to its resume block.
    fn check_loops(&self) -> VerifyResult {
        let function = self.function;
        let resume_blocks: FxHashMap<_, _> = function.resumes.iter().copied().collect();
        let (mut parents, mut ended) = (FxHashMap::<Label, Option<Label>>::default(), FxHashMap::default());
        let mut scopes = SecondaryMap::new();
        let mut worklist = vec![(BlockId(0), BlockId(0), None)];
        while let Some((predecessor, id, mut scope)) = worklist.pop() {
            let block = &function[id];
            if let Some(known_scope) = Option::replace(&mut scopes[id], scope) {
                require(known_scope == scope, predecessor, InconsistentScope(id))?;
                continue;
            }
            match block.role {
                Role::Plain => {}
                Role::Begin(label) => {
                    let is_new = parents.insert(label, scope.replace(label)).is_none();
                    require(is_new && label.0 < function.labels, id, InvalidLabel(label))?;
                }
                Role::End(label) => require(ended.insert(label, id).is_none(), id, InvalidLabel(label))?,
            }
            let check_scope = |label| {
                let is_open = std::iter::successors(scope, |inner| parents[inner]).any(|open| open == label);
                require(is_open, id, LabelOutOfScope(label))
            };
            for inst in &block.insts {
                match inst.op {
                    Op::Iter(label) => check_scope(label)?,
                    Op::Save(point) => worklist.extend(resume_blocks.get(&point).map(|&resume| (id, resume, scope))),
                    _ => {}
                }
            }
            match (&block.end.kind, scope) {
                (&TerminatorKind::Signal(label), _) => {
                    check_scope(label)?;
                    self.check_signal(id, label)?;
                    worklist.extend(block.successors().map(|successor| (id, successor, parents[&label])));
                }
                // An OSR exit returns from inside its loop.
                (TerminatorKind::Return, _) if function.level == Level::Machine => {}
                (TerminatorKind::Return | TerminatorKind::Leave, Some(label)) => {
                    return Err((id, UnterminatedLoop(label)));
                }
                _ => {
                    for successor in block.successors() {
                        require(!matches!(function[successor].role, Role::End(_)), id, JumpToLoopEnd(successor))?;
                        worklist.push((id, successor, scope));
                    }
                }
            }
        }
        Ok(())
    }

    fn check_signal(&self, id: BlockId, label: Label) -> VerifyResult {
        let end = &self.function[id].end;
        let roles: Vec<_> = end.edges.iter().map(|edge| self.function[edge.to].role).collect();
        let (header, exit) = (Role::Begin(label), Role::End(label));
        let has_valid_targets = match self.function.bits_of(end.args[0]) {
            _ if roles == [header, exit] => true,
            Some(tag) if tag == Signal::Continue as u64 => roles == [header],
            _ => roles == [exit],
        };
        require(has_valid_targets, id, WrongSignalTarget(label))?;
        let passes_signal =
            |edge: &Edge| self.function[edge.to].role == header || edge.args.first() == end.args.first();
        require(end.edges.iter().all(passes_signal), id, SignalNotPassed(label))
    }
}
