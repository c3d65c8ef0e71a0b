//! Lowers reporters that several inputs link to. See [`SharedInput`].

use loopsignal_mir::{Op, Val};
use scratch_ast::{Arg, Node, SharedInput};
use scratch_blocks::InputKind;

use super::Lowerer;

impl Lowerer<'_> {
    /// Scratch visits all of a command's inputs, inner ones first, before it evaluates any.
    pub fn visit_shared_inputs(&mut self, node: &Node) {
        for arg in node.evaluation_order().map(|index| &node.args[index]) {
            if let &Arg::Reporter(reporter) = arg.unshared() {
                self.with_node(reporter, Self::visit_shared_inputs);
            }
            if let &Arg::Shared(index, _) = arg {
                let SharedInput { position, is_visited, receiver, .. } = self.program.shared_inputs[index as usize];
                let visited = self.builder.op(Op::Get(self.slots.for_variable(is_visited)), &[]);
                let is_first_visit = self.builder.op_float(Op::FEqual, visited, 0.0);
                self.emit_if(is_first_visit, |this| {
                    for (variable, number) in [(is_visited, 1), (receiver, position)] {
                        let number = this.builder.float(number.into());
                        this.builder.push(Op::Set(this.slots.for_variable(variable)), &[number]);
                    }
                });
            }
        }
    }

    pub fn lower_shared_input(&mut self, index: u32, reporter: &Arg) -> Val {
        let SharedInput { position, receiver, values, .. } = self.program.shared_inputs[index as usize];
        let (value, values) = (self.lower_arg(reporter, InputKind::Any), self.slots.for_list(values));
        let value = self.box_value(value);
        let receiver = self.builder.op(Op::Get(self.slots.for_variable(receiver)), &[]);
        self.builder.push(Op::ListSet(values), &[receiver, value]);
        let position = self.builder.int(position.into());
        self.builder.op(Op::ListGet(values), &[position])
    }
}
