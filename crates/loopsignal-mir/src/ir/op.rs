//! The instruction set. One table defines each operation's mnemonic, immediates and types.

use std::fmt::{self, Display};
use std::str::FromStr;

use loopsignal_abi::Type;

use super::ids::{FuncId, ImportId, Label, LocalId, PointId, SlotId};

/// The stage of the pipeline that a function has reached, which limits its operations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Level {
    /// As the front end builds it: Scratch's operations and mutable locals.
    #[default]
    Lowered,
    /// After SSA construction: no locals, and every frame layout is fixed.
    Ssa,
    /// After legalization: only arithmetic, memory accesses and calls. `Value` and `Float` are the same register type.
    Machine,
}

/// Returns whether a value of type `actual` is also of type `expected`. NaN-boxing makes every `Float` a `Value`.
#[inline]
pub fn is_subtype(actual: Type, expected: Type) -> bool {
    actual == expected || (actual, expected) == (Type::Float, Type::Value)
}

/// An alias class. Accesses of different classes never overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AliasClass {
    /// Words that are constant while a function runs.
    Fixed,
    /// Words that another thread may write.
    Volatile,
    /// The current frame, spilled arguments and execution counters.
    Scratch,
    /// One variable, identified by its base and offset.
    Variable(u32),
    /// The header of a list.
    Header(u32),
    /// The items of a list.
    Items(u32),
}

impl Display for AliasClass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fixed => write!(f, "fixed"),
            Self::Volatile => write!(f, "volatile"),
            Self::Scratch => write!(f, "scratch"),
            Self::Variable(id) => write!(f, "variable.{id}"),
            Self::Header(id) => write!(f, "header.{id}"),
            Self::Items(id) => write!(f, "items.{id}"),
        }
    }
}

impl FromStr for AliasClass {
    type Err = ();
    fn from_str(text: &str) -> Result<Self, ()> {
        let id = text.split_once('.').and_then(|(_, id)| id.parse().ok()).unwrap_or(0);
        let all = [Self::Fixed, Self::Volatile, Self::Scratch, Self::Variable(id), Self::Header(id), Self::Items(id)];
        all.into_iter().find(|region| region.to_string() == text).ok_or(())
    }
}

macro_rules! ops {
    ($(
        $(#[$doc:meta])*
        $op:ident $(($($imm:ident: $imm_type:ty),*))? $name:literal $([$($param:ident),*] $(-> $result:ident)?)?;
    )*) => {
        /// An operation. The operands of arithmetic are never NaN, unless it is executed speculatively.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Op {
            $($(#[$doc])* $op $(($($imm_type),*))?,)*
        }

        impl Op {
            /// Returns the operand and result types, unless they depend on the operands or on the module.
            pub(crate) fn fixed_types(self) -> Option<(&'static [Type], Option<Type>)> {
                match self {
                    $(Self::$op { .. } => None $(.or(Some((&[$(Type::$param),*][..], None $(.or(Some(Type::$result)))?))))?,)*
                }
            }

            /// Parses the mnemonic `name`, with its immediates from `next`.
            pub(crate) fn parse<'a>(name: &str, mut next: impl FnMut() -> Option<&'a str>) -> Option<Self> {
                match name {
                    $($name => Some(Self::$op $(($(next()?.parse::<$imm_type>().ok()?),*))?),)*
                    _ => None,
                }
            }

            /// Returns its mnemonic.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$op { .. } => $name,)*
                }
            }

            /// Returns the mnemonic, then each immediate.
            pub(crate) fn to_tokens(self) -> Vec<String> {
                match self {
                    $(Self::$op $(($($imm),*))? => vec![$name.to_owned() $($(, $imm.to_string())*)?],)*
                }
            }
        }
    };
}

ops! {
    /// Starts an iteration of a loop. Returns its operand, if it has one.
    Iter(label: Label) "loop.iter";
    /// Reads a local.
    LocalGet(local: LocalId) "local.get";
    /// Writes a local.
    LocalSet(local: LocalId) "local.set";
    /// Calls a function, and returns `Return` or `Yield`.
    Call(function: FuncId) "call";
    /// Calls the runtime.
    Runtime(import: ImportId) "runtime";
    /// Saves the frame from which the function resumes. A `Yield` follows.
    Save(point: PointId) "save";
    /// Loads a `Value` from the frame.
    RestoreValue(point: PointId, word: u32) "restore.value" [] -> Value;
    /// Loads a `Float` from the frame.
    RestoreFloat(point: PointId, word: u32) "restore.float" [] -> Float;
    /// Loads an `Int` from the frame.
    RestoreInt(point: PointId, word: u32) "restore.int" [] -> Int;
    /// The resume point of the frame.
    ResumePoint "resume_point" [] -> Int;
    /// A safepoint on a back edge: whether an interrupt is pending.
    Poll(point: PointId) "poll" [] -> Bool;
    /// A safepoint at a function's entry: whether an interrupt is pending or the native stack is nearly full.
    StackLow "stack_low" [] -> Bool;
    /// Counts an execution of the call that follows, which the resume point after that call identifies.
    CountCall(point: PointId) "count.call" [];
    /// Stores a constant in a word that only profilers and coverage read.
    Probe(probe: u32, value: u32) "probe" [];

    /// Reads a variable.
    Get(variable: SlotId) "get" [] -> Value;
    /// Writes any value to a variable.
    Set(variable: SlotId) "set" [Value];
    /// Reads a variable from another target's storage.
    Peek(variable: SlotId) "peek" [Int] -> Value;
    /// The item at an index, which is an `Int` or any value.
    ListGet(list: SlotId) "list.get";
    /// Replaces the item at an index.
    ListSet(list: SlotId) "list.set";
    /// Inserts before an index.
    ListInsert(list: SlotId) "list.insert" [Value, Value];
    /// Deletes the item at an index.
    ListDelete(list: SlotId) "list.delete";
    /// Appends any value.
    ListPush(list: SlotId) "list.push" [Value];
    /// Deletes every item.
    ListClear(list: SlotId) "list.clear" [];
    /// The number of items.
    ListLength(list: SlotId) "list.length" [] -> Int;
    /// The one-based index of a value, or 0.
    ListFind(list: SlotId) "list.find" [Value] -> Int;
    /// The items joined into one string.
    ListContents(list: SlotId) "list.contents" [] -> Value;

    /// Scratch's cast of any value to a number.
    ToNumber "to_number" [Value] -> Float;
    /// The number that a comparison casts a value to, or a NaN if it compares as a string.
    Numeric "numeric" [Value] -> Float;
    /// Scratch's cast of any value to a condition.
    ToBool "to_bool" [Value] -> Bool;
    /// A boolean as a value.
    BoxBool "box" [Bool] -> Value;
    /// The low 64 bits of a number's integer part, or 0 for an infinity.
    LowBits "low_bits" [Float] -> Int;
    /// Scratch's `<` of any values.
    Less "less" [Value, Value] -> Bool;
    /// Scratch's `=` of any values.
    Equal "equal" [Value, Value] -> Bool;
    /// Scratch's `mod`.
    Mod "mod" [Float, Float] -> Float;
    /// Scratch's `round`.
    Round "round" [Float] -> Float;
    /// Rounds an integer to the nearest `f64`. The immediates say whether it may be above `2^53` and below `-2^53`.
    RoundInt(above: bool, below: bool) "round_int" [Int] -> Int;

    /// IEEE addition.
    FAdd "fadd" [Float, Float] -> Float;
    /// IEEE subtraction.
    FSub "fsub" [Float, Float] -> Float;
    /// IEEE multiplication.
    FMul "fmul" [Float, Float] -> Float;
    /// IEEE division.
    FDiv "fdiv" [Float, Float] -> Float;
    /// Rounds down.
    FFloor "ffloor" [Float] -> Float;
    /// Rounds up.
    FCeil "fceil" [Float] -> Float;
    /// The square root.
    FSqrt "fsqrt" [Float] -> Float;
    /// The absolute value.
    FAbs "fabs" [Float] -> Float;
    /// IEEE `<`, which is false for NaN.
    FLess "fless" [Float, Float] -> Bool;
    /// IEEE `==`, which is false for NaN and so for any string or boolean.
    FEqual "fequal" [Value, Value] -> Bool;
    /// Whether both operands are numbers other than NaN.
    FOrdered "fordered" [Value, Value] -> Bool;
    /// Rounds towards zero. NaN and out-of-range numbers return 0, `i64::MIN` or `i64::MAX`.
    Truncate "truncate" [Float] -> Int;
    /// An integer as a number.
    ToFloat "to_float" [Int] -> Float;
    /// The bits of any value.
    Bits "bits" [Value] -> Int;

    /// Wrapping addition.
    IAdd "iadd" [Int, Int] -> Int;
    /// Wrapping subtraction.
    ISub "isub" [Int, Int] -> Int;
    /// Wrapping multiplication.
    IMul "imul" [Int, Int] -> Int;
    /// Unsigned division by a positive divisor.
    UDiv "udiv" [Int, Int] -> Int;
    /// The unsigned remainder, by a positive divisor.
    URem "urem" [Int, Int] -> Int;
    /// The signed remainder, by a positive divisor.
    IRem "irem" [Int, Int] -> Int;
    /// Shifts left by less than 64.
    Shl "shl" [Int, Int] -> Int;
    /// Shifts right by less than 64, with zeros.
    Shr "shr" [Int, Int] -> Int;
    /// Shifts right by less than 64, with the sign.
    Sar "sar" [Int, Int] -> Int;
    /// Signed `<`.
    ILess "iless" [Int, Int] -> Bool;
    /// Unsigned `<`.
    IBelow "ibelow" [Int, Int] -> Bool;
    /// `==`.
    IEqual "iequal" [Int, Int] -> Bool;
    /// Bitwise and, of integers or booleans.
    And "and";
    /// Bitwise or, of integers or booleans.
    Or "or";
    /// Bitwise exclusive or, of integers or booleans.
    Xor "xor";
    /// Negation.
    Not "not" [Bool] -> Bool;
    /// The second operand if the first is true, else the third.
    Select "select";

    /// The address of the context.
    Context "context" [] -> Int;
    /// The address of the top of the native stack, or near it.
    Stack "stack" [] -> Int;
    /// Reads an `Int` at an address plus an offset.
    LoadInt(region: AliasClass, offset: i32) "load.int" [Int] -> Int;
    /// Reads a `Float` at an address plus an offset.
    LoadFloat(region: AliasClass, offset: i32) "load.float" [Int] -> Float;
    /// Writes its second operand at an address plus an offset.
    Store(region: AliasClass, offset: i32) "store";
    /// Reads the word at a zero-based index of the array at an address.
    LoadItem(region: AliasClass) "load.item" [Int, Int] -> Float;
    /// Writes its third operand at a zero-based index of the array at an address.
    StoreItem(region: AliasClass) "store.item" [Int, Int, Value];
    /// Adds 1 to the execution counter at an address plus an offset.
    Increment(offset: i32) "increment" [Int];
    /// Calls a unit through the code table, with the arguments that fit in registers.
    CallUnit(unit: u32) "call.unit";
    /// Calls the current unit's own code directly.
    CallSelf "call.self";
}

impl Op {
    /// Returns the list that it accesses.
    pub fn list(self) -> Option<SlotId> {
        match self {
            Self::ListGet(list) | Self::ListLength(list) | Self::ListFind(list) | Self::ListContents(list) => {
                Some(list)
            }
            _ => self.changed_list(),
        }
    }

    /// Returns the list that it may write.
    pub fn changed_list(self) -> Option<SlotId> {
        match self {
            Self::ListSet(list)
            | Self::ListInsert(list)
            | Self::ListDelete(list)
            | Self::ListPush(list)
            | Self::ListClear(list) => Some(list),
            _ => None,
        }
    }

    /// Returns whether its first operand is a list index, which may be an `Int`.
    pub fn takes_index(self) -> bool {
        matches!(self, Self::ListGet(_) | Self::ListSet(_) | Self::ListDelete(_))
    }

    /// Returns the resume point that it refers to.
    pub fn point(self) -> Option<PointId> {
        match self {
            Self::Save(point) | Self::Poll(point) | Self::CountCall(point) => Some(point),
            Self::RestoreValue(point, _) | Self::RestoreFloat(point, _) | Self::RestoreInt(point, _) => Some(point),
            _ => None,
        }
    }

    /// Returns whether a function at `level` may contain it.
    pub fn is_allowed_at(self, level: Level) -> bool {
        use Op::*;
        match self {
            LocalGet(_) | LocalSet(_) => level == Level::Lowered,
            Context | Stack | LoadInt(..) | LoadFloat(..) | Store(..) | LoadItem(_) | StoreItem(_) | Increment(_)
            | CallUnit(_) | CallSelf => level == Level::Machine,
            Call(_) | ResumePoint | StackLow | Probe(..) | Get(_) | Set(_) | Peek(_) | ToNumber | Numeric | ToBool
            | BoxBool | LowBits | Less | Equal | Mod | Round | RoundInt(..) => level != Level::Machine,
            _ => level != Level::Machine || (self.list().is_none() && self.point().is_none()),
        }
    }
}
