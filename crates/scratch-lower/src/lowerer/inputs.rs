//! Evaluates and casts a block's inputs.

use loopsignal_mir::{LocalId, Op, Type, Val};
use scratch_ast::{Arg, Node, NodeId};
use scratch_blocks::{BlockSpec, Implementation, InlineOp, InputKind, MessageId, intrinsics};
use scratch_value::Value;

use super::Lowerer;

impl Lowerer<'_> {
    /// Evaluates `node`'s arguments in Scratch's order, and casts each as its declaration says.
    pub fn lower_operands(&mut self, node: &Node) -> Vec<Val> {
        // The first argument of a constant is its value, whatever inputs it declares.
        let inputs = if let Implementation::Constant(_) = node.block.implementation { &[] } else { node.block.inputs };
        self.lower_operands_as(node, |index| inputs.get(index).map_or(InputKind::Any, |input| input.kind))
    }

    fn lower_operands_as(&mut self, node: &Node, get_kind: impl Fn(usize) -> InputKind) -> Vec<Val> {
        let mut remaining_yields = node.args.iter().filter(|arg| self.summaries.may_yield(arg)).count();
        let mut values = vec![Val::default(); node.args.len()];
        let mut spilled: Vec<(usize, LocalId)> = Vec::new();
        for index in node.evaluation_order() {
            let has_live_local = u32::from(!spilled.is_empty());
            self.live_range_depth += has_live_local;
            values[index] = self.lower_arg(&node.args[index], get_kind(index));
            self.live_range_depth -= has_live_local;
            remaining_yields -= usize::from(self.summaries.may_yield(&node.args[index]));
            // Only locals are live across a yield.
            if remaining_yields > 0 && self.builder.bits_of(values[index]).is_none() {
                let boxed = self.box_value(values[index]);
                spilled.push((index, self.create_local(boxed)));
            }
        }
        for (index, local) in spilled {
            values[index] = self.load_local(local);
        }
        let cast = |(index, value)| match (&node.args[index], get_kind(index)) {
            (&Arg::Message { name, is_sendable }, InputKind::Message) => {
                let message = self.program.find_message(&self.program.heap.to_string(name));
                self.builder.int(MessageId::encode(message.filter(|_| is_sendable)))
            }
            (_, kind) => self.emit_cast(value, kind),
        };
        values.into_iter().enumerate().map(cast).collect()
    }

    /// Evaluates `arg` for an input of this `kind`, without the cast.
    pub fn lower_arg(&mut self, arg: &Arg, kind: InputKind) -> Val {
        match (arg, kind) {
            (&Arg::Literal(value) | &Arg::Message { name: value, .. }, _) => self.builder.literal(value),
            (&Arg::Variable(variable), InputKind::Variable) => self.builder.int(variable.0.into()),
            (&Arg::Variable(variable), _) => self.builder.op(Op::Get(self.slots.for_variable(variable)), &[]),
            (&Arg::List(list), InputKind::List) => self.builder.int(list.0.into()),
            (&Arg::List(list), _) => self.builder.op(Op::ListContents(self.slots.for_list(list)), &[]),
            (&Arg::Parameter(index), _) => self.load_local(self.parameters[index as usize]),
            (&Arg::Reporter(id), _) if self.is_too_deep() && self.summaries.may_yield(arg) => self.outline_reporter(id),
            // Casting the arms lets a literal such as `0xFF` be cast at compile time.
            (&Arg::Reporter(id), InputKind::Number)
                if self.program[id].block.inline_op() == Some(InlineOp::Ternary) =>
            {
                self.with_node(id, |this, node| {
                    let operands = this.lower_operands_as(node, |index| {
                        if index == 0 { node.block.inputs[0].kind } else { InputKind::Number }
                    });
                    this.lower_ternary(&operands)
                })
            }
            (&Arg::Reporter(id), _) => self.lower_reporter(id),
            (Arg::Shared(index, reporter), _) => self.lower_shared_input(*index, reporter),
            (Arg::Stack(_), _) => self.builder.int(0),
            (Arg::Procedure(_), _) => self.builder.float(0.0),
        }
    }

    /// Lowers a block that is in an input. A command there reports `undefined`.
    fn lower_reporter(&mut self, id: NodeId) -> Val {
        self.lower_node(id, false).unwrap_or_else(|| self.builder.literal(Value::UNDEFINED))
    }

    pub fn lower_boxed_reporter(&mut self, id: NodeId) -> Val {
        let value = self.lower_reporter(id);
        self.box_value(value)
    }

    pub fn emit_cast(&mut self, value: Val, kind: InputKind) -> Val {
        match (kind, self.builder.type_of(value)) {
            (InputKind::Variable | InputKind::List | InputKind::Stack, _) | (InputKind::Boolean, Type::Bool) => {
                return value;
            }
            (InputKind::Number, Type::Int) => return self.box_value(value),
            _ => {}
        }
        let (value, program) = (self.box_value(value), self.program);
        let heap = &program.heap;
        match (kind, self.builder.literal_of(value)) {
            (InputKind::Number, Some(literal)) => self.builder.float(heap.to_number(literal)),
            (InputKind::Number, None) => self.builder.op(Op::ToNumber, &[value]),
            (InputKind::Boolean, _) => self.builder.op(Op::ToBool, &[value]),
            (InputKind::Target, Some(literal)) => self.builder.int(program.find_target_code(heap, literal)),
            (InputKind::Target, None) => self.call_intrinsic(&intrinsics::find_target, &[value]),
            (InputKind::Message, Some(literal)) => {
                self.builder.int(MessageId::encode(program.find_computed_message(&heap.to_string(literal))))
            }
            (InputKind::Message, None) => self.call_intrinsic(&intrinsics::find_message, &[value]),
            (InputKind::Menu { .. }, Some(literal))
                if let Some(index) = kind.find_menu_index(&heap.to_string(literal)) =>
            {
                self.builder.int(index as i64)
            }
            (InputKind::Menu { items, ignores_case }, None) => self.emit_menu_lookup(value, items, ignores_case),
            (InputKind::VariableById | InputKind::ListByIdOrName | InputKind::ListByName, Some(literal)) => {
                self.builder.int(program.find_data(kind, self.sprite, &heap.to_string(literal)).map_or(-1, i64::from))
            }
            (InputKind::VariableById, None) => self.emit_data_lookup(&intrinsics::find_variable_by_id, value),
            (InputKind::ListByIdOrName, None) => self.emit_data_lookup(&intrinsics::find_list_by_id_or_name, value),
            (InputKind::ListByName, None) => self.emit_data_lookup(&intrinsics::find_list_by_name, value),
            (InputKind::Name, Some(literal)) if let Some(index) = program.find_symbol(heap, literal) => {
                self.builder.float(index as f64)
            }
            (InputKind::Name, _) => self.call_intrinsic(&intrinsics::encode_symbol, &[value]),
            (InputKind::Index, _) => self.builder.int(0),
            _ => value,
        }
    }

    fn emit_data_lookup(&mut self, intrinsic: &BlockSpec, key: Val) -> Val {
        let sprite = self.builder.int(self.sprite.0.into());
        self.call_intrinsic(intrinsic, &[sprite, key])
    }

    /// Returns the index of the computed `value` in `items`, or `items.len()`.
    fn emit_menu_lookup(&mut self, value: Val, items: &[&str], ignores_case: bool) -> Val {
        let not_found = self.builder.int(items.len() as i64);
        (0..).zip(items).fold(not_found, |otherwise, (index, item)| {
            let (item, index) = (self.builder.literal(self.program.get_menu_item(item)), self.builder.int(index));
            let is_match = if ignores_case {
                self.builder.op(Op::Equal, &[value, item])
            } else {
                self.call_intrinsic(&intrinsics::is_identical, &[value, item])
            };
            self.builder.op(Op::Select, &[is_match, index, otherwise])
        })
    }
}
