//! Lowers inline operators and `of`.

use loopsignal_mir::{Op, Type, Val};
use scratch_ast::{Node, SpriteId};
use scratch_blocks::operators::MathOperator;
use scratch_blocks::sensing::Property;
use scratch_blocks::{InlineOp, InputKind, TargetRef, intrinsics};

use super::Lowerer;

impl Lowerer<'_> {
    /// Lowers an inline block that holds no stack, and returns its result if it has one.
    pub fn lower_operation(&mut self, node: &Node, op: InlineOp, operands: &[Val]) -> Option<Val> {
        use InlineOp::*;
        let (left, right) = (operands[0], operands[1.min(operands.len() - 1)]);
        let emit_not_less = |this: &mut Self, args| {
            let is_less = this.builder.op(Op::Less, args);
            this.builder.op(Op::Not, &[is_less])
        };
        Some(match op {
            Add => self.builder.op(Op::FAdd, &[left, right]),
            Subtract => self.builder.op(Op::FSub, &[left, right]),
            Multiply => self.builder.op(Op::FMul, &[left, right]),
            Divide => self.builder.op(Op::FDiv, &[left, right]),
            Mod => self.builder.op(Op::Mod, &[left, right]),
            Round => self.builder.op(Op::Round, &[left]),
            MathOp => self.lower_math_operator(left, right),
            Random => self.lower_random([left, right]),
            Less => self.builder.op(Op::Less, &[left, right]),
            Greater => self.builder.op(Op::Less, &[right, left]),
            Equals => self.builder.op(Op::Equal, &[left, right]),
            LessOrEqual => emit_not_less(self, &[right, left]),
            GreaterOrEqual => emit_not_less(self, &[left, right]),
            And => self.builder.op(Op::And, &[left, right]),
            Or => self.builder.op(Op::Or, &[left, right]),
            Not => self.builder.op(Op::Not, &[left]),
            Identity => left,
            Ternary => self.lower_ternary(operands),
            PropertyOf => self.lower_property(left, right),
            BitAnd | BitOr | BitXor | BitNot | ShiftLeft | ShiftRight | ShiftRightUnsigned | RotateLeft
            | RotateRight => self.lower_bitwise(op, left, right),
            _ => return self.lower_data_block(node, op, operands),
        })
    }

    fn lower_math_operator(&mut self, operator: Val, number: Val) -> Val {
        let op = match self.builder.bits_of(operator).and_then(|index| MathOperator::ALL.get(index as usize)) {
            Some(MathOperator::Abs) => Op::FAbs,
            Some(MathOperator::Floor) => Op::FFloor,
            Some(MathOperator::Ceiling) => Op::FCeil,
            Some(MathOperator::Sqrt) => Op::FSqrt,
            _ => return self.call_intrinsic(&intrinsics::apply_math_operator, &[operator, number]),
        };
        self.builder.op(op, &[number])
    }

    fn lower_random(&mut self, bounds: [Val; 2]) -> Val {
        let is_integer = |bound| self.builder.literal_of(bound).map(|literal| self.program.heap.is_int(literal));
        let intrinsic = match bounds.map(is_integer) {
            [Some(true), Some(true)] => &intrinsics::pick_random_integer,
            [Some(false), _] | [_, Some(false)] => &intrinsics::pick_random_fraction,
            _ => return self.call_intrinsic(&intrinsics::pick_random, &bounds),
        };
        let bounds = bounds.map(|bound| self.emit_cast(bound, InputKind::Number));
        self.call_intrinsic(intrinsic, &bounds)
    }

    pub fn lower_ternary(&mut self, operands: &[Val]) -> Val {
        /// How far back to search for the instruction that boxed a boolean condition.
        const SEARCH_DISTANCE: usize = 8;
        let mut recent = self.builder[self.builder.block].insts.iter().rev().take(SEARCH_DISTANCE);
        let unboxed =
            recent.find(|inst| inst.op == Op::BoxBool && inst.result == Some(operands[0])).map(|inst| inst.args[0]);
        let cast = Some(operands[0]).filter(|&condition| self.builder.type_of(condition) == Type::Bool);
        let condition = cast.or(unboxed).unwrap_or_else(|| self.call_intrinsic(&intrinsics::is_truthy, &operands[..1]));
        self.builder.op(Op::Select, &[condition, operands[1], operands[2]])
    }

    fn lower_property(&mut self, name: Val, object: Val) -> Val {
        let (Some(literal), Some(code)) = (self.builder.literal_of(name), self.builder.bits_of(object)) else {
            return self.call_intrinsic(&intrinsics::get_named_property, &[name, object]);
        };
        let sprite = match TargetRef::decode(code as i64) {
            TargetRef::Stage => SpriteId::STAGE,
            TargetRef::Sprite(sprite) => sprite,
            _ => return self.builder.float(0.0),
        };
        let (name, sprite_index) = (self.program.heap.to_string(literal), self.builder.int(sprite.0.into()));
        let slot = self.program.variable_named(sprite, &name).map(|variable| self.slots.for_variable(variable));
        match (Property::find(&name, sprite), slot) {
            (Some(Property::CostumeName), _) => self.call_intrinsic(&intrinsics::get_costume_name, &[sprite_index]),
            (Some(property), _) => {
                let property = self.builder.int(property as i64);
                self.call_intrinsic(&intrinsics::get_numeric_property, &[sprite_index, property])
            }
            (None, Some(slot)) if sprite == SpriteId::STAGE => self.builder.op(Op::Get(slot), &[]),
            (None, Some(slot)) => {
                let storage = self.call_intrinsic(&intrinsics::get_storage_address, &[sprite_index]);
                self.builder.op(Op::Peek(slot), &[storage])
            }
            (None, None) => self.builder.float(0.0),
        }
    }
}
