//! Interprocedural effect summaries, computed bottom-up over the call graph.

use cranelift_entity::{EntitySet, SecondaryMap};
use fixedbitset::FixedBitSet;
use loopsignal_abi::PointKind;

use super::scc::find_sccs;
use crate::ir::{FuncId, Module, Op, Purity, SlotId};

/// The effects and the size of every function of a module.
pub struct Summaries {
    functions: SecondaryMap<FuncId, FunctionSummary>,
    effects: Vec<Effects>,
    searched_lists: EntitySet<SlotId>,
    all_writes: WriteSet,
}

#[derive(Clone, Default)]
struct FunctionSummary {
    /// The index in `Summaries::effects` of its SCC.
    scc_index: Option<usize>,
    call_site_count: u32,
    size: usize,
    has_loop_safepoint: bool,
}

/// The effects of an SCC of the call graph, with those of its callees.
#[derive(Default)]
struct Effects {
    may_yield: bool,
    is_recursive: bool,
    writes: WriteSet,
}

/// The variables, lists and runtime state that some code may write.
#[derive(Clone, Default)]
pub struct WriteSet {
    slots: FixedBitSet,
    /// The lists in `slots` whose length or address may change too.
    resized_lists: FixedBitSet,
    has_all_slots: bool,
    has_runtime_state: bool,
}

impl WriteSet {
    /// Adds the writes of `op`, which is not a call of a function.
    fn add_own_writes(&mut self, module: &Module, op: Op) {
        match op {
            Op::Set(slot) | Op::ListSet(slot) => self.slots.grow_and_insert(slot.index()),
            _ if let Some(list) = op.changed_list() => {
                self.slots.grow_and_insert(list.index());
                self.resized_lists.grow_and_insert(list.index());
            }
            Op::Runtime(_) => {
                self.has_runtime_state |= op.purity(module) >= Purity::Acts;
                self.has_all_slots |= op.purity(module) == Purity::Stores;
            }
            _ => {}
        }
    }

    fn union_with(&mut self, other: &Self) {
        self.slots.union_with(&other.slots);
        self.resized_lists.union_with(&other.resized_lists);
        self.has_all_slots |= other.has_all_slots;
        self.has_runtime_state |= other.has_runtime_state;
    }

    /// Adds the writes of `op`.
    pub fn add_op(&mut self, module: &Module, summaries: &Summaries, op: Op) {
        match op {
            Op::Call(callee) => self.union_with(&summaries.get_effects(callee).writes),
            _ => self.add_own_writes(module, op),
        }
    }

    /// Returns whether the variable `slot`, or any item of the list `slot`, may be written.
    pub fn contains(&self, slot: SlotId) -> bool {
        self.has_all_slots || self.slots.contains(slot.index())
    }

    /// Returns whether the length of `list` or the address of its items may change.
    pub fn resizes(&self, list: SlotId) -> bool {
        self.has_all_slots || self.resized_lists.contains(list.index())
    }

    /// Returns whether the writes may change the result of `read`, which reads a variable, a list or runtime state.
    pub fn clobbers(&self, read: Op) -> bool {
        match read {
            Op::Get(slot) | Op::Peek(slot) => self.contains(slot),
            Op::ListLength(list) => self.resizes(list),
            _ => read.list().map_or(self.has_runtime_state, |list| self.contains(list)),
        }
    }
}

impl Summaries {
    /// Summarizes `module`.
    pub fn new(module: &Module) -> Self {
        let (mut functions, mut searched_lists) = (SecondaryMap::<FuncId, FunctionSummary>::new(), EntitySet::new());
        let mut callees = vec![Vec::new(); module.functions.len()];
        for (id, function) in (0..).map(FuncId).zip(&module.functions) {
            for inst in function.insts() {
                match inst.op {
                    Op::Call(callee) => {
                        callees[id.index()].push(callee.index());
                        functions[callee].call_site_count += 1;
                    }
                    Op::ListFind(list) => _ = searched_lists.insert(list),
                    Op::Poll(_) => functions[id].has_loop_safepoint = true,
                    _ => {}
                }
                // Probes must not affect inlining, or a profile would describe different code.
                functions[id].size += usize::from(!matches!(inst.op, Op::Probe(..)));
            }
            callees[id.index()].sort_unstable();
            callees[id.index()].dedup();
        }
        let mut effects = Vec::<Effects>::new();
        for members in find_sccs(&callees) {
            let is_recursive = members.len() > 1 || callees[members[0]].contains(&members[0]);
            let mut scc = Effects { is_recursive, ..Effects::default() };
            for &member in &members {
                let function = &module.functions[member];
                function.insts().for_each(|inst| scc.writes.add_own_writes(module, inst.op));
                function.result.inspect(|&slot| scc.writes.add_own_writes(module, Op::Set(slot)));
                scc.may_yield |=
                    function.resumes.iter().any(|(point, _)| module.points[point.index()] != PointKind::Call);
                for callee_scc in
                    callees[member].iter().filter_map(|&callee| functions[FuncId(callee as u32)].scc_index)
                {
                    scc.may_yield |= effects[callee_scc].may_yield;
                    scc.writes.union_with(&effects[callee_scc].writes);
                }
            }
            members.iter().for_each(|&member| functions[FuncId(member as u32)].scc_index = Some(effects.len()));
            effects.push(scc);
        }
        let all_writes = WriteSet { has_all_slots: true, has_runtime_state: true, ..WriteSet::default() };
        Self { functions, effects, searched_lists, all_writes }
    }

    fn get_effects(&self, function: FuncId) -> &Effects {
        &self.effects[self.functions[function].scc_index.expect("the function is in the summarized module")]
    }

    /// Returns whether a call of `function` can signal `Yield`.
    pub fn may_yield(&self, function: FuncId) -> bool {
        self.get_effects(function).may_yield
    }

    /// Returns whether `function` can call itself, directly or not.
    pub fn is_recursive(&self, function: FuncId) -> bool {
        self.get_effects(function).is_recursive
    }

    /// Returns what `op` may write, if it calls a function, or a runtime function that writes variables and lists.
    pub fn get_call_writes(&self, module: &Module, op: Op) -> Option<&WriteSet> {
        match op {
            Op::Call(callee) => Some(&self.get_effects(callee).writes),
            Op::Runtime(_) if op.purity(module) == Purity::Stores => Some(&self.all_writes),
            _ => None,
        }
    }

    /// Returns the number of instructions that call `function`.
    pub fn call_site_count(&self, function: FuncId) -> u32 {
        self.functions[function].call_site_count
    }

    /// Returns the instruction count of `function` before the per-unit passes.
    pub fn size(&self, function: FuncId) -> usize {
        self.functions[function].size
    }

    /// Returns whether `function` itself has a `poll`, the safepoint of a warp loop.
    pub fn has_loop_safepoint(&self, function: FuncId) -> bool {
        self.functions[function].has_loop_safepoint
    }

    /// Returns whether any function has a `list.find` on `list`.
    pub fn is_searched(&self, list: SlotId) -> bool {
        self.searched_lists.contains(list)
    }
}
