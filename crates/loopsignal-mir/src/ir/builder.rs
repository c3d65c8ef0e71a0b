//! Appends instructions to a function.

use loopsignal_abi::Type;

use super::function::{Edge, Function, Inst, Terminator, TerminatorKind};
use super::ids::{BlockId, SourceLocation, Val};
use super::module::Module;
use super::op::Op;

/// An insertion point at the end of a block. It dereferences to the function.
pub struct Builder<'a> {
    /// The module that declares the function's slots and imports.
    pub module: &'a Module,
    /// The function.
    pub function: &'a mut Function,
    /// The block that receives new instructions.
    pub block: BlockId,
    /// The source location of new instructions.
    pub origin: SourceLocation,
}

impl<'a> Builder<'a> {
    /// Returns a builder at the end of the entry block of `function`.
    pub fn new(module: &'a Module, function: &'a mut Function) -> Self {
        Self { module, function, block: BlockId(0), origin: SourceLocation::default() }
    }

    /// Appends `op` on `args`, and returns its result if it has one.
    pub fn push(&mut self, op: Op, args: &[Val]) -> Option<Val> {
        let result = self.module.result_type(self.function, op, args).map(|ty| self.function.add_value(ty));
        self.append(Inst { op, args: args.into(), result, origin: self.origin });
        result
    }

    /// Appends `op` on `args`, and returns its result.
    ///
    /// # Panics
    ///
    /// If `op` has no result.
    pub fn op(&mut self, op: Op, args: &[Val]) -> Val {
        self.push(op, args).expect("the operation has a result")
    }

    /// Appends `op` on `value` and the constant `int`.
    pub fn op_int(&mut self, op: Op, value: Val, int: i64) -> Val {
        let int = self.int(int);
        self.op(op, &[value, int])
    }

    /// Appends `op` on `value` and the constant `number`.
    pub fn op_float(&mut self, op: Op, value: Val, number: f64) -> Val {
        let number = self.float(number);
        self.op(op, &[value, number])
    }

    /// Appends `inst` unchanged.
    pub fn append(&mut self, inst: Inst) {
        self.function[self.block].insts.push(inst);
    }

    /// Adds a block, which is cold if `cold` is true or the current block is cold.
    pub fn new_block(&mut self, cold: bool) -> BlockId {
        let block = self.function.add_block();
        self.function[block].cold = cold || self.function[self.block].cold;
        block
    }

    /// Sets the terminator of the current block.
    pub fn end(&mut self, kind: TerminatorKind, args: &[Val], edges: impl IntoIterator<Item = Edge>) {
        self.function[self.block].end = Terminator { kind, args: args.into(), edges: edges.into_iter().collect() };
    }

    /// Terminates the current block with a jump to `to`.
    pub fn jump(&mut self, to: BlockId, args: &[Val]) {
        self.function[self.block].end = Terminator::jump(Edge::new(to, args));
    }

    /// Terminates the current block with a branch on `condition`.
    pub fn branch(&mut self, condition: Val, then: BlockId, otherwise: BlockId) {
        self.function[self.block].end = Terminator {
            kind: TerminatorKind::Branch,
            args: [condition].into(),
            edges: [then.into(), otherwise.into()].into(),
        };
    }

    /// Branches to `otherwise` unless `condition` is true, and continues in a new block.
    pub fn guard(&mut self, condition: Val, otherwise: BlockId) {
        let then = self.new_block(false);
        self.branch(condition, then, otherwise);
        self.block = then;
    }

    /// Adds a merge block, with a parameter of type `ty` if that is given.
    pub fn create_merge_block(&mut self, ty: Option<Type>) -> (BlockId, Option<Val>) {
        let block = self.new_block(false);
        (block, ty.map(|ty| self.function.add_param(block, ty)))
    }
}

impl std::ops::Deref for Builder<'_> {
    type Target = Function;
    fn deref(&self) -> &Function {
        self.function
    }
}

impl std::ops::DerefMut for Builder<'_> {
    fn deref_mut(&mut self) -> &mut Function {
        self.function
    }
}
