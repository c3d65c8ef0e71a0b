//! A block in a script, and its arguments.

use scratch_blocks::{BlockSpec, InputKind, ListId, SpriteId, VariableId};
use scratch_value::Value;

/// An index into [`Program::nodes`](crate::Program::nodes).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(pub u32);

/// An index into [`Program::procedures`](crate::Program::procedures).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ProcedureId(pub u32);

/// A block in a script.
pub struct Node {
    /// Its declaration.
    pub block: &'static BlockSpec,
    /// One per declared input. A call has the procedure and then its arguments, and a constant has its value.
    /// Any further ones are inputs that are evaluated and discarded.
    pub args: Vec<Arg>,
    /// The indexes of `args` in the order of evaluation, unless that is ascending.
    pub order: Option<Box<[u16]>>,
    /// The sprite that it belongs to.
    pub sprite: SpriteId,
    /// Its id in project.json.
    pub id: String,
}

/// What fills an input.
#[derive(Clone, Debug)]
pub enum Arg {
    /// A value that was typed or chosen.
    Literal(Value),
    /// A message that was chosen from a menu.
    Message {
        /// Its name.
        name: Value,
        /// Whether `broadcast` sends it. Scratch sends only those that the stage declares.
        is_sendable: bool,
    },
    /// A block.
    Reporter(NodeId),
    /// A variable, or its value.
    Variable(VariableId),
    /// A list, or its items as a string.
    List(ListId),
    /// The argument of the enclosing custom block at this index.
    Parameter(u32),
    /// Blocks to run.
    Stack(Vec<NodeId>),
    /// A reporter that several inputs link to, with this input's index in
    /// [`Program::shared_inputs`](crate::Program::shared_inputs).
    Shared(u32, Box<Arg>),
    /// The callee, or `None` if it has no definition.
    Procedure(Option<ProcedureId>),
}

/// An input whose reporter other inputs link to as well.
///
/// No editor saves that, but some generators do. Scratch passes the reporter's value to the input that it most
/// recently visited for the first time, and the others keep their previous value. The variables and the list here are
/// internal ones of the stage.
#[derive(Clone, Copy, Debug)]
pub struct SharedInput {
    /// Its position among the inputs that link to the reporter, from 1.
    pub position: u32,
    /// 1 once Scratch has visited it.
    pub is_visited: VariableId,
    /// The position of the input that receives the reporter's value.
    pub receiver: VariableId,
    /// The value of each input.
    pub values: ListId,
}

impl Arg {
    /// Returns the value if it is known without running anything.
    pub fn literal(&self) -> Option<Value> {
        match *self {
            Self::Literal(value) | Self::Message { name: value, .. } => Some(value),
            _ => None,
        }
    }

    /// Returns the reporter if this is [`Arg::Shared`], and otherwise `self`.
    pub fn unshared(&self) -> &Self {
        if let Self::Shared(_, reporter) = self { reporter } else { self }
    }

    /// Returns the blocks directly inside it.
    pub fn children(&self) -> &[NodeId] {
        match self.unshared() {
            Self::Reporter(reporter) => std::slice::from_ref(reporter),
            Self::Stack(stack) => stack,
            _ => &[],
        }
    }
}

impl Node {
    /// Returns the indexes of `args` in the order of evaluation.
    pub fn evaluation_order(&self) -> impl Iterator<Item = usize> {
        (0..self.args.len()).map(|step| self.order.as_ref().map_or(step, |order| order[step].into()))
    }

    /// Returns each declared input's kind and argument.
    pub fn typed_args(&self) -> impl Iterator<Item = (InputKind, &Arg)> {
        self.block.inputs.iter().map(|input| input.kind).zip(&self.args)
    }

    /// Returns the procedure that it calls.
    pub fn callee(&self) -> Option<ProcedureId> {
        match self.args.first() {
            Some(&Arg::Procedure(callee)) => callee,
            _ => None,
        }
    }
}

/// Runs `recurse` with enough native stack for one more level of nested blocks.
pub fn with_stack_space<T>(recurse: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 4 << 20, recurse)
}
