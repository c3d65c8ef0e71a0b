//! Cells: the storage locations that outlive a call. Each is one node of the constraint graph.

use crate::ir::*;

pub(super) type Node = u32;

/// A location through which values pass between functions or across a yield.
#[derive(Clone, Copy)]
pub(super) enum Cell {
    Slot(SlotId),
    Param(FuncId, usize),
    FrameWord(PointId, usize),
}

/// The node index of each cell of a module.
#[derive(Default)]
pub(super) struct Cells {
    first_params: Vec<Node>,
    first_words: Vec<Node>,
    pub count: Node,
}

impl Cells {
    pub fn new(module: &Module) -> Self {
        let mut words = vec![0; module.points.len()];
        for inst in module.functions.iter().flat_map(Function::insts) {
            match inst.op {
                Op::Save(point) => words[point.index()] = words[point.index()].max(inst.args.len()),
                Op::RestoreValue(point, word) | Op::RestoreFloat(point, word) | Op::RestoreInt(point, word) => {
                    words[point.index()] = words[point.index()].max(word as usize + 1);
                }
                _ => {}
            }
        }
        let mut count = module.slots.len() as Node;
        let mut reserve = |cells: usize| {
            count += cells as Node;
            count - cells as Node
        };
        let first_params = module.functions.iter().map(|function| reserve(function.params().len())).collect();
        let first_words = words.into_iter().map(reserve).collect();
        Self { first_params, first_words, count }
    }

    pub fn get_node(&self, cell: Cell) -> Node {
        match cell {
            Cell::Slot(slot) => slot.0,
            Cell::Param(function, index) => self.first_params[function.index()] + index as Node,
            Cell::FrameWord(point, word) => self.first_words[point.index()] + word as Node,
        }
    }
}
