//! Functions, blocks and instructions.

use cranelift_entity::{PrimaryMap, SecondaryMap};
use loopsignal_abi::{Signal, Type};
use rustc_hash::FxHashMap;
use scratch_value::{Value, ValueKind};
use smallvec::SmallVec;

use super::ids::{BlockId, Label, LocalId, PointId, SlotId, SourceLocation, Val};
use super::op::{Level, Op, is_subtype};

/// The operands of an instruction or terminator, or the arguments of an edge.
pub type Operands = SmallVec<Val, 4>;

/// A script or a custom block. Block 0 is the entry block, and its parameters are the function's.
#[derive(Clone, Default)]
pub struct Function {
    /// The name shown in listings and profiles.
    pub name: String,
    /// The operations that it may contain.
    pub level: Level,
    /// The basic blocks, indexed by [`BlockId`].
    pub blocks: Vec<Block>,
    /// The resume block of each resume point, in ascending order of point. A resume block has no predecessors.
    pub resumes: Vec<(PointId, BlockId)>,
    /// The slot that receives the payload of `Return`, if the function returns a value.
    pub result: Option<SlotId>,
    /// The types of its locals.
    pub locals: Vec<Type>,
    /// The number of loop labels.
    pub labels: u32,
    values: PrimaryMap<Val, (Type, Option<u64>)>,
    constants: FxHashMap<(Type, u64), Val>,
}

/// A basic block.
#[derive(Clone, Default, Hash)]
pub struct Block {
    /// The block parameters (phis).
    pub params: Vec<Val>,
    /// Whether the block is a `loop.begin` or a `loop.end`.
    pub role: Role,
    /// Whether the block is rarely executed.
    pub cold: bool,
    /// Its instructions.
    pub insts: Vec<Inst>,
    /// The terminator.
    pub end: Terminator,
}

/// A block's role in a loop.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Role {
    /// An ordinary block.
    #[default]
    Plain,
    /// `loop.begin`, the header. Its parameters are the loop-carried values.
    Begin(Label),
    /// `loop.end`, the exit block. Its parameters are the signal that left the loop, then any payload.
    End(Label),
}

/// An instruction.
#[derive(Clone, Debug, Hash)]
pub struct Inst {
    /// The operation.
    pub op: Op,
    /// Its operands.
    pub args: Operands,
    /// Its result.
    pub result: Option<Val>,
    /// The source location.
    pub origin: SourceLocation,
}

/// The instruction that ends a basic block.
#[derive(Clone, Debug, Default, Hash)]
pub struct Terminator {
    /// Its kind.
    pub kind: TerminatorKind,
    /// Its operands.
    pub args: Operands,
    /// The outgoing edges.
    pub edges: SmallVec<Edge, 2>,
}

/// The kinds of terminator.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum TerminatorKind {
    /// Takes its one edge.
    Jump,
    /// Takes the first edge if its operand is true, else the second.
    Branch,
    /// Takes the edge at the index of its operand among these cases, else the last edge.
    Switch(Box<[u64]>),
    /// `loop.branch`: `Continue` takes the edge to the loop's `loop.begin`, and any other signal the
    /// edge to its `loop.end`. It has only those of the two that can be taken, in that order.
    Signal(Label),
    /// Ends the function's own loop, and returns the signal and payload that its `loop.end` merged.
    Leave,
    /// Returns a signal, after reverse lowering or at an OSR exit.
    #[default]
    Return,
}

/// An edge of the control-flow graph.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edge {
    /// The target block.
    pub to: BlockId,
    /// The arguments for the target's parameters.
    pub args: Operands,
}

impl Edge {
    /// Returns an edge to `to` that passes `args`.
    pub fn new(to: BlockId, args: &[Val]) -> Self {
        Self { to, args: args.into() }
    }
}

impl From<BlockId> for Edge {
    fn from(to: BlockId) -> Self {
        Self::new(to, &[])
    }
}

impl Terminator {
    /// Returns a jump along `edge`.
    pub fn jump(edge: Edge) -> Self {
        Self { kind: TerminatorKind::Jump, args: SmallVec::new(), edges: [edge].into() }
    }

    /// Returns the operands and the edge arguments.
    pub fn uses(&self) -> impl Iterator<Item = Val> {
        self.args.iter().chain(self.edges.iter().flat_map(|edge| &edge.args)).copied()
    }

    /// Returns the operands and the edge arguments mutably.
    pub fn uses_mut(&mut self) -> impl Iterator<Item = &mut Val> {
        self.args.iter_mut().chain(self.edges.iter_mut().flat_map(|edge| &mut edge.args))
    }

    /// Returns the index of the edge that a branch or switch takes if its operand is `bits`.
    pub fn edge_for(&self, bits: u64) -> Option<usize> {
        match &self.kind {
            TerminatorKind::Branch => Some(usize::from(bits == 0)),
            TerminatorKind::Switch(cases) => Some(cases.iter().position(|&case| case == bits).unwrap_or(cases.len())),
            _ => None,
        }
    }
}

impl Block {
    /// Returns every operand.
    pub fn uses(&self) -> impl Iterator<Item = Val> {
        self.insts.iter().flat_map(|inst| &inst.args).copied().chain(self.end.uses())
    }

    /// Returns every operand mutably.
    pub fn uses_mut(&mut self) -> impl Iterator<Item = &mut Val> {
        self.insts.iter_mut().flat_map(|inst| &mut inst.args).chain(self.end.uses_mut())
    }

    /// Returns the source location of its last instruction, for code that a pass appends.
    pub fn last_location(&self) -> SourceLocation {
        self.insts.last().map_or(SourceLocation::default(), |inst| inst.origin)
    }

    /// Returns the parameters and the instruction results.
    pub fn definitions(&self) -> impl Iterator<Item = Val> {
        self.params.iter().copied().chain(self.insts.iter().filter_map(|inst| inst.result))
    }

    /// Returns the target of each outgoing edge.
    pub fn successors(&self) -> impl DoubleEndedIterator<Item = BlockId> {
        self.end.edges.iter().map(|edge| edge.to)
    }
}

impl Function {
    /// Returns a function with an empty entry block.
    pub fn new(name: String) -> Self {
        Self { name, blocks: vec![Block::default()], ..Self::default() }
    }

    /// Returns the function's parameters.
    pub fn params(&self) -> &[Val] {
        &self.blocks[0].params
    }

    /// Returns the roots of the CFG: the entry block and the resume blocks.
    pub fn roots(&self) -> impl Iterator<Item = BlockId> {
        [BlockId(0)].into_iter().chain(self.resumes.iter().map(|&(_, block)| block))
    }

    /// Returns the id of every block.
    pub fn block_ids(&self) -> impl DoubleEndedIterator<Item = BlockId> + use<> {
        (0..self.blocks.len() as u32).map(BlockId)
    }

    /// Returns every instruction, in block order.
    pub fn insts(&self) -> impl Iterator<Item = &Inst> {
        self.blocks.iter().flat_map(|block| &block.insts)
    }

    /// Returns the number of instructions and terminators.
    pub fn size(&self) -> usize {
        self.blocks.iter().map(|block| block.insts.len() + 1).sum()
    }

    /// Adds an empty block.
    pub fn add_block(&mut self) -> BlockId {
        self.blocks.push(Block::default());
        BlockId(self.blocks.len() as u32 - 1)
    }

    /// Appends a parameter of type `ty` to `block`.
    pub fn add_param(&mut self, block: BlockId, ty: Type) -> Val {
        let param = self.add_value(ty);
        self[block].params.push(param);
        param
    }

    /// Allocates a value of type `ty`, for a parameter or an instruction to define.
    pub fn add_value(&mut self, ty: Type) -> Val {
        self.values.push((ty, None))
    }

    /// Adds a local of type `ty`.
    pub fn add_local(&mut self, ty: Type) -> LocalId {
        self.locals.push(ty);
        LocalId(self.locals.len() as u32 - 1)
    }

    /// Returns the number of allocated values, constants included.
    pub fn value_count(&self) -> usize {
        self.values.len()
    }

    /// Returns the type of `value`.
    #[inline]
    pub fn type_of(&self, value: Val) -> Type {
        self.values[value].0
    }

    /// Changes the type of `value`, which is not a constant, between `Value` and `Float`.
    pub fn set_type(&mut self, value: Val, ty: Type) {
        self.values[value].0 = ty;
    }

    /// Returns the bits of `value` if it is a constant.
    #[inline]
    pub fn bits_of(&self, value: Val) -> Option<u64> {
        self.values[value].1
    }

    /// Returns `value` as a Scratch value if it is a `Value` or `Float` constant.
    pub fn literal_of(&self, value: Val) -> Option<Value> {
        self.bits_of(value).filter(|_| is_subtype(self.type_of(value), Type::Value)).map(Value::from_bits)
    }

    /// Returns `value` if it is a constant number other than NaN.
    pub fn number_of(&self, value: Val) -> Option<f64> {
        self.literal_of(value)?.plain_number()
    }

    /// Interns the constant of type `ty` with `bits`. Constants belong to no block, and a number is always a `Float`.
    pub fn constant(&mut self, ty: Type, bits: u64) -> Val {
        let is_number = ty == Type::Value && matches!(Value::from_bits(bits).kind(), ValueKind::Number(_));
        let ty = if is_number { Type::Float } else { ty };
        *self.constants.entry((ty, bits)).or_insert_with(|| self.values.push((ty, Some(bits))))
    }

    /// Interns the Scratch value `value`.
    pub fn literal(&mut self, value: Value) -> Val {
        self.constant(Type::Value, value.to_bits())
    }

    /// Interns `number`.
    pub fn float(&mut self, number: f64) -> Val {
        self.literal(Value::number(number))
    }

    /// Interns `int`.
    pub fn int(&mut self, int: i64) -> Val {
        self.constant(Type::Int, int as u64)
    }

    /// Interns `boolean`.
    pub fn bool(&mut self, boolean: bool) -> Val {
        self.constant(Type::Bool, boolean.into())
    }

    /// Interns `signal`.
    pub fn signal(&mut self, signal: Signal) -> Val {
        self.constant(Type::Signal, signal as u64)
    }

    /// Returns the number of uses of each value.
    pub fn use_counts(&self) -> SecondaryMap<Val, u32> {
        let mut counts = SecondaryMap::new();
        counts.resize(self.value_count());
        let mut count_all = |values: &[Val]| values.iter().for_each(|&value| counts[value] += 1);
        for block in &self.blocks {
            block.insts.iter().for_each(|inst| count_all(&inst.args));
            count_all(&block.end.args);
            block.end.edges.iter().for_each(|edge| count_all(&edge.args));
        }
        counts
    }

    /// Replaces each operand with the result of `map`.
    pub fn map_uses(&mut self, mut map: impl FnMut(Val) -> Val) {
        // Nested loops compile to much faster code than `Block::uses_mut`, and this runs after most passes.
        let mut map_all = |values: &mut [Val]| values.iter_mut().for_each(|value| *value = map(*value));
        for block in &mut self.blocks {
            block.insts.iter_mut().for_each(|inst| map_all(&mut inst.args));
            map_all(&mut block.end.args);
            block.end.edges.iter_mut().for_each(|edge| map_all(&mut edge.args));
        }
    }
}

impl std::ops::Index<BlockId> for Function {
    type Output = Block;
    #[inline]
    fn index(&self, block: BlockId) -> &Block {
        &self.blocks[block.index()]
    }
}

impl std::ops::IndexMut<BlockId> for Function {
    #[inline]
    fn index_mut(&mut self, block: BlockId) -> &mut Block {
        &mut self.blocks[block.index()]
    }
}
