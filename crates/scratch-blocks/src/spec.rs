//! What a declaration says about a block.

use scratch_value::{Heap, Value};

bitflags::bitflags! {
    /// What a block may do besides returning its result. A block with no effect is a function of its inputs.
    ///
    /// The effect class and the result type supply the first eleven flags. A declaration lists the others.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Effects: u32 {
        /// Allocates a string.
        const ALLOCATES = 1;
        /// Reads the running target, or input that is constant during a frame.
        const READS_LOCAL = 1 << 1;
        /// Changes the running target, or draws a line.
        const WRITES_LOCAL = 1 << 2;
        /// Reads other targets or shared state.
        const READS_GLOBAL = 1 << 3;
        /// Has an effect whose order among scripts is observable.
        const WRITES_GLOBAL = 1 << 4;
        /// May wait, and be retried on each pass.
        const WAITS = 1 << 5;
        /// May block its thread until something resumes it between frames.
        const SLEEPS = 1 << 6;
        /// May end its thread.
        const TERMINATES = 1 << 7;
        /// May yield, and be called again with the same inputs.
        const RETRIES = 1 << 16;
        /// Is called before each iteration of the stack that it holds, and returns whether that runs.
        const LOOPS = 1 << 17;
        /// May write the variables and lists that its inputs name.
        const WRITES_DATA = 1 << 18;
        /// Reads the timer, which can expire a deterministic warp timer.
        const READS_TIMER = 1 << 8;
        /// Reads the colours of the stage, so the pen layer must be kept even if nothing displays it.
        const READS_COLORS = 1 << 9;
        /// Reads variables or lists that its inputs do not name.
        const READS_VARIABLES = 1 << 10;
        /// Writes only caches: a second evaluation in the same state changes nothing and returns the same result.
        const IDEMPOTENT = 1 << 11;
        /// The result depends only on the inputs and the project, whatever the effect class.
        const INVARIANT = 1 << 12;
        /// Cannot fail, and takes the same time for strings of any length, so it may be executed speculatively.
        const CONSTANT_TIME = 1 << 13;
        /// Returns early when the run is halted. The result is then discarded, and a later frame runs the block again.
        const INTERRUPTIBLE = 1 << 14;
        /// Needs a network, a web page or the editor, and acts as in TurboWarp when permission is denied.
        const UNAVAILABLE = 1 << 15;
    }
}

/// How a block casts one of its inputs or fields. [`inputs`](crate::inputs) describes each kind.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "each is named after its type in `inputs`")]
pub enum InputKind {
    Number,
    Boolean,
    Any,
    Exact,
    Bubble,
    Bound,
    Costume,
    Backdrop,
    Sound,
    Target,
    Message,
    Variable,
    List,
    VariableById,
    ListByIdOrName,
    ListByName,
    Name,
    Stack,
    Index,
    /// The index of the value in `items`, or `items.len()` if it is none of them.
    Menu {
        items: &'static [&'static str],
        ignores_case: bool,
    },
}

impl InputKind {
    /// Returns whether the input's value names a variable or a list.
    pub fn is_data_lookup(self) -> bool {
        matches!(self, Self::VariableById | Self::ListByIdOrName | Self::ListByName)
    }

    /// Returns the index that a menu passes for `item`, or `None` if this is not a menu.
    pub fn find_menu_index(self, item: &str) -> Option<usize> {
        let Self::Menu { items, ignores_case } = self else { return None };
        let matches = |known: &&str| *known == item || (ignores_case && known.eq_ignore_ascii_case(item));
        Some(items.iter().position(matches).unwrap_or(items.len()))
    }
}

/// An input or field of a block.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct InputSpec {
    /// Its key in project.json.
    pub name: &'static str,
    /// How it is cast.
    pub kind: InputKind,
}

/// The type of a block's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResultType {
    /// The block is a command.
    None,
    /// A boolean.
    Bool,
    /// A number, which may be NaN.
    Number,
    /// An integer from 0 to 2^32.
    Count,
    /// A string.
    String,
    /// Any value.
    Any,
    /// Any value, which may arrive in a later frame.
    Deferred,
    /// An unboxed integer. Only intrinsics return one.
    Index,
}

/// How a block is executed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Implementation {
    /// By its function.
    Function,
    /// By MIR that lowering emits.
    Inline(InlineOp),
    /// By evaluating its inputs and doing nothing.
    NoOp,
    /// By returning a constant.
    Constant(Literal),
    /// A hat that starts its script when its function turns true. It is evaluated once per frame.
    EdgeHat,
    /// A hat that starts its script whenever its function is true. It is evaluated once per frame, after edge hats.
    FrameHat,
    /// A hat that an event starts. The event is ignored while the script is running.
    EventHat,
    /// A hat that an event starts, or restarts if the script is running.
    RestartingHat,
    /// The block is not registered. It lowers to a call with every effect, and cannot be linked.
    Opaque,
}

/// The result of an [`Implementation::Constant`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "each is named after its JavaScript type")]
pub enum Literal {
    Number(f64),
    Bool(bool),
    String(&'static str),
    Undefined,
}

impl Literal {
    /// Returns the value, allocating it in `heap` if it is a string.
    pub fn to_value(self, heap: &mut Heap) -> Value {
        match self {
            Self::Number(number) => Value::number(number),
            Self::Bool(boolean) => Value::bool(boolean),
            Self::String(string) => heap.alloc_str(string),
            Self::Undefined => Value::UNDEFINED,
        }
    }
}

/// The operations that lowering emits inline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is named after its block")]
#[rustfmt::skip]
pub enum InlineOp {
    Add, Subtract, Multiply, Divide, Mod, Round, MathOp, Random,
    Less, Equals, Greater, LessOrEqual, GreaterOrEqual, And, Or, Not, Ternary, Identity,
    BitAnd, BitOr, BitXor, BitNot, ShiftLeft, ShiftRight, ShiftRightUnsigned, RotateLeft, RotateRight,
    SetVariable, ChangeVariable, PropertyOf,
    Append, Delete, DeleteAll, Insert, Replace, Item, ItemNumber, Length, Contains,
    If, IfElse, AllAtOnce, Repeat, RepeatUntil, While, Forever, ForEach, WaitUntil, Stop, Call, Return,
}

/// Where a block comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// Scratch.
    Scratch,
    /// Scratch, with a camera, service or device that pounce does not have.
    Device,
    /// TurboWarp. The Scratch dialect refuses it.
    TurboWarp,
    /// A library user's extension.
    Custom,
}

/// The declaration of a block. Two are equal if their opcodes are.
#[derive(Debug)]
pub struct BlockSpec {
    /// Its opcode.
    pub opcode: &'static str,
    /// Its text in the editor, with `{}` for each input.
    pub label: &'static str,
    /// Its inputs and fields, in the order of the label and of its function's parameters.
    pub inputs: &'static [InputSpec],
    /// The type of its result.
    pub result: ResultType,
    /// How it is executed.
    pub implementation: Implementation,
    /// What else it may do.
    pub effects: Effects,
    /// Where it comes from.
    pub family: Family,
}

impl PartialEq for BlockSpec {
    fn eq(&self, other: &Self) -> bool {
        self.opcode == other.opcode
    }
}

impl BlockSpec {
    /// Returns `self`.
    ///
    /// # Panics
    /// Unless the label has one `{}` per input, and a loop's last input is its stack. In a declaration that is a compile error.
    pub const fn validate(self) -> Self {
        let (mut rest, mut placeholder_count) = (self.label.as_bytes(), 0);
        while let [_, tail @ ..] = rest {
            placeholder_count += matches!(rest, [b'{', b'}', ..]) as usize;
            rest = tail;
        }
        assert!(placeholder_count == self.inputs.len(), "a block's label needs one {{}} per input");
        let ends_in_stack = matches!(self.inputs, [.., InputSpec { kind: InputKind::Stack, .. }]);
        assert!(ends_in_stack || !self.effects.contains(Effects::LOOPS), "a loop's last input must be a Stack");
        self
    }

    /// Returns whether it starts a script.
    pub fn is_hat(&self) -> bool {
        self.has_condition() || matches!(self.implementation, Implementation::EventHat | Implementation::RestartingHat)
    }

    /// Returns whether it is a hat whose function is evaluated once per frame.
    pub fn has_condition(&self) -> bool {
        matches!(self.implementation, Implementation::EdgeHat | Implementation::FrameHat)
    }

    /// Returns whether generated code calls a function that is linked by its opcode.
    pub fn has_function(&self) -> bool {
        self.has_condition() || matches!(self.implementation, Implementation::Function | Implementation::Opaque)
    }

    /// Returns its operation if it is inline.
    pub fn inline_op(&self) -> Option<InlineOp> {
        if let Implementation::Inline(op) = self.implementation { Some(op) } else { None }
    }

    /// Returns whether its function returns a flag that makes the script yield.
    pub fn may_suspend(&self) -> bool {
        self.effects.intersects(Effects::WAITS | Effects::SLEEPS | Effects::TERMINATES | Effects::RETRIES)
    }

    /// Returns whether it holds blocks, or may suspend or end the script.
    pub fn affects_control_flow(&self) -> bool {
        self.may_suspend()
            || matches!(self.inline_op(), Some(InlineOp::WaitUntil | InlineOp::Return))
            || self.inputs.iter().any(|input| input.kind == InputKind::Stack)
    }

    /// Returns whether it is a reporter that changes nothing observable.
    pub fn is_query(&self) -> bool {
        let writes = self.effects.intersects(Effects::WRITES_LOCAL | Effects::WRITES_GLOBAL);
        self.result != ResultType::None && (!writes || self.effects.contains(Effects::IDEMPOTENT))
    }
}
