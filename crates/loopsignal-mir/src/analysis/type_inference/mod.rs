//! Type inference and range analysis, over a module or one function. Abstract values flow forwards, and observed
//! properties backwards.
//!
//! A project cannot change its scripts while it runs, so the results for variables, list items, arguments and frames
//! hold across yields. Widening bounds the number of updates to each node, so the work is linear.

mod branch_conditions;
mod cells;
mod graph;
mod induction;
mod solve;
mod transfer;

use cells::{Cell, Cells, Node};
use graph::{ConstraintGraph, Goal, abstract_constant};
use rustc_hash::FxHashMap;

use scratch_value::ObservedProperties;

use crate::abstract_value::AbstractValue;
use crate::ir::*;

/// The inferred type of every variable, list, argument and frame word, at any time in a run.
pub struct ModuleTypeInfo {
    cells: Cells,
    facts: Vec<AbstractValue>,
    demands: Vec<ObservedProperties>,
}

impl std::hash::Hash for ModuleTypeInfo {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.facts.hash(state);
        self.demands.iter().for_each(|demand| demand.bits().hash(state));
    }
}

impl ModuleTypeInfo {
    /// Infers only the properties that `module` observes of each cell.
    pub fn infer_observed_properties(module: &Module) -> Self {
        Self::solve(module, Goal::ObservedProperties, |graph, _| graph.solve_observed_properties())
    }

    /// Infers types and observed properties. `initial` abstracts each slot's initial contents.
    pub fn new(module: &Module, initial: &[AbstractValue]) -> Self {
        Self::solve(module, Goal::Types, |graph, bases| {
            graph.solve_observed_properties();
            for ((facts, slot), &initial) in graph.facts.iter_mut().zip(&module.slots).zip(initial) {
                *facts = slot.external_writes.union(initial);
            }
            bases.iter().zip(&module.functions).for_each(|(&base, function)| graph.seed_constants(base, function));
            graph.solve_types();
        })
    }

    fn solve(module: &Module, goal: Goal, solve: impl FnOnce(&mut ConstraintGraph<'_>, &[Node])) -> Self {
        let cells = Cells::new(module);
        let count = cells.count as usize;
        let mut demands: Vec<_> = module.slots.iter().map(|slot| slot.external_reads).collect();
        demands.resize(count, ObservedProperties::empty());
        let mut graph = ConstraintGraph {
            goal,
            module,
            cells: &cells,
            cell_types: None,
            constraints: Vec::new(),
            facts: vec![AbstractValue::NONE; count],
            demands,
            base: 0,
            refined: FxHashMap::default(),
        };
        let add = |(id, function)| {
            graph.add_function(FuncId(id as u32), function);
            graph.base
        };
        let bases: Vec<_> = module.functions.iter().enumerate().map(add).collect();
        solve(&mut graph, &bases);
        let (facts, demands) = (graph.facts[..count].to_vec(), graph.demands[..count].to_vec());
        Self { cells, facts, demands }
    }

    /// Returns the abstract value of the variable `slot`, or of any item of the list `slot`.
    pub fn facts(&self, slot: SlotId) -> AbstractValue {
        self.facts[slot.index()]
    }

    /// Returns the observed properties of `slot`.
    pub fn demand(&self, slot: SlotId) -> ObservedProperties {
        self.demands[slot.index()]
    }

    /// Returns the observed properties of the argument at `index` of `function`.
    pub fn argument_observed_properties(&self, function: FuncId, index: usize) -> ObservedProperties {
        self.demands[self.cells.get_node(Cell::Param(function, index)) as usize]
    }

    fn build_graph<'a>(
        &'a self,
        goal: Goal,
        module: &'a Module,
        id: FuncId,
        function: &Function,
    ) -> ConstraintGraph<'a> {
        let (constraints, facts, demands, base, refined) = Default::default();
        let mut graph = ConstraintGraph {
            goal,
            module,
            cells: &self.cells,
            cell_types: Some((&self.facts, &self.demands)),
            constraints,
            facts,
            demands,
            base,
            refined,
        };
        graph.add_function(id, function);
        graph.solve_observed_properties();
        graph
    }

    /// Infers the observed properties of each value of `function`, a transformed copy of the function `id`.
    pub fn infer_observed_within(&self, module: &Module, id: FuncId, function: &Function) -> Vec<ObservedProperties> {
        self.build_graph(Goal::ObservedProperties, module, id, function).demands
    }

    /// Infers the type of each value of `function`, a transformed copy of the function `id`.
    pub fn infer_function_types(&self, module: &Module, id: FuncId, function: &Function) -> FunctionTypeInfo {
        let mut graph = self.build_graph(Goal::Types, module, id, function);
        graph.seed_constants(0, function);
        graph.solve_types();
        graph.facts.truncate(function.value_count());
        graph.demands.truncate(function.value_count());
        FunctionTypeInfo { facts: graph.facts, demands: graph.demands }
    }
}

/// The inferred types of a function's values. A value that is added later may be anything, unless it is a constant.
#[derive(Default)]
pub struct FunctionTypeInfo {
    facts: Vec<AbstractValue>,
    demands: Vec<ObservedProperties>,
}

impl FunctionTypeInfo {
    /// Returns the abstract value of `value`.
    pub fn facts(&self, builder: &Builder<'_>, value: Val) -> AbstractValue {
        match self.facts.get(value.index()) {
            Some(&facts) if !facts.kinds.is_empty() => facts,
            _ => abstract_constant(&builder.module.heap, builder.function, value).unwrap_or(AbstractValue::ANY),
        }
    }

    /// Returns whether inference proved that `value` is never a string or a boolean.
    pub fn is_unboxed(&self, value: Val) -> bool {
        self.facts.get(value.index()).is_some_and(|facts| !facts.may_be(AbstractValue::BOXED))
    }

    /// Returns the observed properties of `value`.
    pub fn demand(&self, value: Val) -> ObservedProperties {
        self.demands.get(value.index()).copied().unwrap_or(ObservedProperties::all())
    }

    /// Records that `value` has taken over the uses of `replaced`.
    pub fn inherit(&mut self, value: Val, replaced: Val) {
        let inherited = self.demand(replaced);
        if let Some(demand) = self.demands.get_mut(value.index()) {
            *demand |= inherited;
        }
    }
}
