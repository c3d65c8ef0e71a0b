//! Lowers the blocks of variables and lists.

use loopsignal_mir::{Op, SlotId, Val};
use scratch_ast::{Arg, Node};
use scratch_blocks::{InlineOp, InputKind};
use scratch_value::ListIndex;

use super::Lowerer;

impl Lowerer<'_> {
    pub fn lower_data_block(&mut self, node: &Node, op: InlineOp, operands: &[Val]) -> Option<Val> {
        let slot = node.typed_args().find_map(|typed_arg| match typed_arg {
            (InputKind::Variable, &Arg::Variable(variable)) => Some(self.slots.for_variable(variable)),
            (InputKind::List, &Arg::List(list)) => Some(self.slots.for_list(list)),
            _ => None,
        })?;
        let (op, args) = match op {
            InlineOp::SetVariable => (Op::Set(slot), vec![operands[1]]),
            InlineOp::ChangeVariable => {
                let previous = self.builder.op(Op::Get(slot), &[]);
                let previous = self.builder.op(Op::ToNumber, &[previous]);
                (Op::Set(slot), vec![self.builder.op(Op::FAdd, &[previous, operands[1]])])
            }
            InlineOp::Append => (Op::ListPush(slot), vec![operands[0]]),
            InlineOp::Delete if self.get_constant_index(operands[0]) != Some(ListIndex::All) => {
                (Op::ListDelete(slot), vec![self.fold_index(slot, operands[0])])
            }
            InlineOp::Delete | InlineOp::DeleteAll => (Op::ListClear(slot), vec![]),
            InlineOp::Insert => (Op::ListInsert(slot), vec![operands[1], operands[0]]),
            InlineOp::Replace => (Op::ListSet(slot), vec![self.fold_index(slot, operands[0]), operands[2]]),
            InlineOp::Item => (Op::ListGet(slot), vec![self.fold_index(slot, operands[0])]),
            InlineOp::ItemNumber => (Op::ListFind(slot), vec![operands[0]]),
            InlineOp::Contains => {
                (Op::ILess, vec![self.builder.int(0), self.builder.op(Op::ListFind(slot), &operands[1..2])])
            }
            _ => (Op::ListLength(slot), vec![]),
        };
        self.builder.push(op, &args)
    }

    fn get_constant_index(&self, index: Val) -> Option<ListIndex> {
        self.builder.literal_of(index).map(|literal| self.program.heap.to_list_index(literal))
    }

    /// Returns `index` as an integer if it is a constant number or `last`.
    fn fold_index(&mut self, list: SlotId, index: Val) -> Val {
        match self.get_constant_index(index) {
            Some(ListIndex::Last) => self.builder.op(Op::ListLength(list), &[]),
            Some(ListIndex::At(position)) => self.builder.int(position as i64),
            _ => index,
        }
    }
}
