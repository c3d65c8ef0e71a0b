//! Builds the constraint graph, whose nodes are SSA values and cells.

use cranelift_entity::EntitySet;
use loopsignal_abi::Type;
use rustc_hash::FxHashMap;
use scratch_value::{Heap, ObservedProperties};

use super::branch_conditions::{Inequality, collect_branch_inequalities};
use super::cells::{Cell, Cells, Node};
use super::induction::{InductionVariable, find_induction_variables};
use super::transfer::Relation;
use crate::abstract_value::AbstractValue;
use crate::analysis::dominators::DominatorTree;
use crate::ir::*;

/// A data-flow edge from one or two nodes to another.
#[derive(Clone, Copy)]
pub(super) struct Constraint {
    pub to: Node,
    pub from: [Node; 2],
    pub transfer: Transfer,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Transfer {
    Copy,
    Operation(Op),
    Random,
    /// The first node, refined by its relation to the second.
    Refinement(Relation),
    /// The first node, incremented or decremented at most as many times as the second.
    Induction {
        is_increasing: bool,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Goal {
    ObservedProperties,
    Types,
}

pub(super) struct ConstraintGraph<'a> {
    pub goal: Goal,
    pub module: &'a Module,
    pub cells: &'a Cells,
    /// The module-level results for the cells, if only one function is being analyzed.
    pub cell_types: Option<(&'a [AbstractValue], &'a [ObservedProperties])>,
    pub constraints: Vec<Constraint>,
    pub facts: Vec<AbstractValue>,
    pub demands: Vec<ObservedProperties>,
    /// The first node of the function being added.
    pub base: Node,
    /// The refined node of each value that a dominating branch condition bounds.
    pub refined: FxHashMap<Val, Node>,
}

impl ConstraintGraph<'_> {
    fn get_node(&self, value: Val) -> Node {
        self.refined.get(&value).copied().unwrap_or(self.base + value.0)
    }

    fn add_copy(&mut self, from: Node, to: Node) {
        self.constraints.push(Constraint { to, from: [from; 2], transfer: Transfer::Copy });
    }

    fn seed_value(&mut self, value: Val, facts: AbstractValue) {
        let known = &mut self.facts[(self.base + value.0) as usize];
        *known = known.union(facts);
    }

    fn observe_value(&mut self, value: Val, demand: ObservedProperties) {
        self.demands[(self.base + value.0) as usize] |= demand;
    }

    fn add_read(&mut self, cell: Cell, into: Val) {
        match self.cell_types {
            Some((facts, _)) => self.seed_value(into, facts[self.cells.get_node(cell) as usize]),
            None => self.add_copy(self.cells.get_node(cell), self.get_node(into)),
        }
    }

    fn add_write(&mut self, value: Val, cell: Cell) {
        match self.cell_types {
            Some((_, demands)) => self.observe_value(value, demands[self.cells.get_node(cell) as usize]),
            None => self.add_copy(self.get_node(value), self.cells.get_node(cell)),
        }
    }

    pub fn add_function(&mut self, id: FuncId, function: &Function) {
        self.base = self.add_nodes(function.value_count());
        for (index, &param) in function.params().iter().enumerate() {
            self.add_read(Cell::Param(id, index), param);
        }
        if self.goal == Goal::ObservedProperties {
            return function.blocks.iter().for_each(|block| self.add_block(function, block, &EntitySet::new()));
        }
        let (dominators, inequalities) = (DominatorTree::new(function), collect_branch_inequalities(function));
        // The back edge of an induction variable is replaced with its closed form.
        let mut induction_params = EntitySet::new();
        for InductionVariable { param, initial, trip_count, is_increasing } in find_induction_variables(function) {
            let (to, from) = (self.get_node(param), [initial, trip_count].map(|value| self.get_node(value)));
            self.constraints.push(Constraint { to, from, transfer: Transfer::Induction { is_increasing } });
            induction_params.insert(param);
        }
        // The active refinements, innermost last: the block where each starts, its value, and the node that it shadows.
        let mut scopes: Vec<(BlockId, Val, Option<Node>)> = Vec::new();
        for block in dominators.preorder() {
            while let Some((_, value, shadowed)) = scopes.pop_if(|(start, ..)| !dominators.dominates(*start, block)) {
                match shadowed {
                    Some(node) => self.refined.insert(value, node),
                    None => self.refined.remove(&value),
                };
            }
            for &Inequality { lower, higher, is_strict } in &inequalities[block] {
                let nodes = [lower, higher].map(|value| self.get_node(value));
                for (value, from, is_below) in [(lower, nodes, true), (higher, [nodes[1], nodes[0]], false)] {
                    if function.bits_of(value).is_none() {
                        let to = self.add_nodes(1);
                        self.constraints.push(Constraint {
                            to,
                            from,
                            transfer: Transfer::Refinement(Relation { is_below, is_strict }),
                        });
                        scopes.push((block, value, self.refined.insert(value, to)));
                    }
                }
            }
            self.add_block(function, &function[block], &induction_params);
        }
        self.refined.clear();
    }

    /// Adds `count` nodes, and returns the first.
    fn add_nodes(&mut self, count: usize) -> Node {
        let first = self.facts.len();
        self.facts.resize(first + count, AbstractValue::NONE);
        self.demands.resize(first + count, ObservedProperties::empty());
        first as Node
    }

    fn add_block(&mut self, function: &Function, block: &Block, induction_params: &EntitySet<Val>) {
        block.insts.iter().for_each(|inst| self.add_inst(function, inst));
        for edge in &block.end.edges {
            for (&arg, &param) in edge.args.iter().zip(&function[edge.to].params) {
                if !(induction_params.contains(param) && matches!(block.end.kind, TerminatorKind::Signal(_))) {
                    self.add_copy(self.get_node(arg), self.base + param.0);
                }
            }
        }
        if let (TerminatorKind::Leave, &[_, payload], Some(result)) =
            (&block.end.kind, &block.end.args[..], function.result)
        {
            self.add_write(payload, Cell::Slot(result));
        }
    }

    pub fn seed_constants(&mut self, base: Node, function: &Function) {
        for value in (0..function.value_count() as u32).map(Val) {
            if let Some(facts) = abstract_constant(&self.module.heap, function, value) {
                self.facts[(base + value.0) as usize] = facts;
            }
        }
    }

    fn add_inst(&mut self, function: &Function, inst: &Inst) {
        let args = &inst.args[..];
        match (inst.op, inst.result) {
            (Op::Set(slot) | Op::ListPush(slot), _) => self.add_write(args[0], Cell::Slot(slot)),
            (Op::ListSet(list) | Op::ListInsert(list), _) => self.add_write(args[1], Cell::Slot(list)),
            (Op::Call(callee), _) => {
                args.iter().enumerate().for_each(|(index, &arg)| self.add_write(arg, Cell::Param(callee, index)))
            }
            (Op::Save(point), _) => {
                args.iter().enumerate().for_each(|(word, &arg)| self.add_write(arg, Cell::FrameWord(point, word)))
            }
            (Op::Runtime(import), result) => {
                self.add_runtime_call(function, &self.module.imports[import.index()], args, result)
            }
            (_, None) => {}
            (Op::Get(slot) | Op::Peek(slot), Some(result)) => self.add_read(Cell::Slot(slot), result),
            (
                Op::RestoreValue(point, word) | Op::RestoreFloat(point, word) | Op::RestoreInt(point, word),
                Some(result),
            ) => {
                self.add_read(Cell::FrameWord(point, word as usize), result);
            }
            (Op::ListGet(list), Some(result)) => {
                self.add_read(Cell::Slot(list), result);
                self.seed_value(result, AbstractValue::EMPTY_STRING);
            }
            (Op::ListLength(_) | Op::ListFind(_), Some(result)) => self.seed_value(result, AbstractValue::COUNT),
            (Op::ListContents(list), Some(result)) => {
                self.seed_value(result, AbstractValue::TEXT);
                if self.cell_types.is_none() {
                    // Single digits are joined without spaces only if they are strings.
                    self.demands[list.index()] |= ObservedProperties::INTEGER_STRING;
                }
            }
            (Op::Iter(_), Some(result)) => self.add_copy(self.get_node(args[0]), self.get_node(result)),
            (Op::Select, Some(result)) => {
                args[1..].iter().for_each(|&arm| self.add_copy(self.get_node(arm), self.get_node(result)))
            }
            (Op::BoxBool, Some(result)) => self.seed_value(result, AbstractValue::BOOL),
            (_, Some(result)) if function.type_of(result) == Type::Bool => {}
            (_, Some(result)) if args.is_empty() => self.seed_value(result, AbstractValue::ANY),
            (op, Some(result)) => {
                if op == Op::FDiv {
                    self.observe_value(args[1], ObservedProperties::ZERO_SIGN);
                }
                let from = [args[0], args[args.len() - 1]].map(|arg| self.get_node(arg));
                self.constraints.push(Constraint {
                    to: self.get_node(result),
                    from,
                    transfer: Transfer::Operation(op),
                });
            }
        }
    }

    fn add_runtime_call(&mut self, function: &Function, import: &Import, args: &[Val], result: Option<Val>) {
        for (index, &arg) in args.iter().enumerate().filter(|&(_, &arg)| is_subtype(function.type_of(arg), Type::Value))
        {
            self.observe_value(arg, import.demands.get(index).copied().unwrap_or(ObservedProperties::all()));
        }
        match (result, import.outcome, args) {
            (Some(result), ResultRange::Between, &[low, high]) => {
                self.constraints.push(Constraint {
                    to: self.get_node(result),
                    from: [self.get_node(low), self.get_node(high)],
                    transfer: Transfer::Random,
                });
            }
            (Some(result), ResultRange::Known(facts), _) => self.seed_value(result, facts),
            (Some(result), ..) => self.seed_value(result, AbstractValue::ANY),
            _ => {}
        }
    }
}

pub(super) fn abstract_constant(heap: &Heap, function: &Function, value: Val) -> Option<AbstractValue> {
    let bits = function.bits_of(value)?;
    Some(
        function
            .literal_of(value)
            .map_or(AbstractValue::integer_range(bits as i64 as f64, bits as i64 as f64), |literal| {
                AbstractValue::of(heap, literal)
            }),
    )
}
