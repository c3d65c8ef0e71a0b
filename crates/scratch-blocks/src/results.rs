//! The types that a block's function can return, besides `()`, `bool`, `f64`, `u32` and [`Value`].

use loopsignal_abi::AbiType;
use scratch_value::Value;

use crate::spec::{Effects, ResultType};

/// A value that is a string.
#[derive(Clone, Copy, Debug)]
pub struct StringValue(Value);

impl StringValue {
    /// The empty string.
    pub const EMPTY: Self = Self(Value::EMPTY);

    /// Returns `value` if it is a string, and otherwise the empty string.
    #[inline(always)]
    pub fn new(value: Value) -> Self {
        if value.is_string() { Self(value) } else { Self::EMPTY }
    }
}

impl From<StringValue> for Value {
    #[inline(always)]
    fn from(string: StringValue) -> Self {
        string.0
    }
}

/// Whether a command has begun to wait. The scheduler then retries the wait on each pass.
#[must_use]
pub struct Wait(pub bool);

/// Whether a command has blocked its thread until a later frame.
#[must_use]
pub struct Sleep(pub bool);

/// Whether a command has ended its thread.
#[must_use]
pub struct Terminate(pub bool);

/// Whether a command yields, and is then called again with the same inputs. In warp mode every second call yields.
#[must_use]
pub struct Retry(pub bool);

/// Whether a loop runs its stack. If so, its inputs are then evaluated and its function is called again.
#[must_use]
pub struct Iterate(pub bool);

/// Whether a reporter has blocked its thread. Either way, its value is the one that was last given to the thread.
#[must_use]
pub struct Deferred(pub bool);

mod private {
    pub trait Sealed {}
}

/// The result of a block's function. The optimiser relies on `TYPE`, so the trait is sealed.
pub trait BlockResult: private::Sealed {
    /// Its type in the tree.
    const TYPE: ResultType;
    /// The effects that returning it implies.
    const EFFECTS: Effects;
    /// What generated code receives.
    type Raw: AbiType;
    /// Converts it for generated code.
    fn into_raw(self) -> Self::Raw;
}

macro_rules! result_types {
    ($($result:ty: $type:ident $(+ $effect:ident)? => $raw:ty = $convert:expr;)*) => {$(
        impl private::Sealed for $result {}

        impl BlockResult for $result {
            const TYPE: ResultType = ResultType::$type;
            const EFFECTS: Effects = Effects::empty()$(.union(Effects::$effect))?;
            type Raw = $raw;
            #[inline(always)]
            fn into_raw(self) -> $raw {
                $convert(self)
            }
        }
    )*};
}

result_types! {
    (): None => () = Into::into;
    bool: Bool => bool = Into::into;
    f64: Number => f64 = Into::into;
    u32: Count => i64 = Into::into;
    i64: Index => i64 = Into::into;
    Value: Any => Value = Into::into;
    StringValue: String => Value = Into::into;
    Wait: None + WAITS => bool = |Wait(is_waiting)| is_waiting;
    Sleep: None + SLEEPS => bool = |Sleep(is_blocked)| is_blocked;
    Terminate: None + TERMINATES => bool = |Terminate(has_ended)| has_ended;
    Retry: None + RETRIES => bool = |Retry(is_retried)| is_retried;
    Iterate: None + LOOPS => bool = |Iterate(runs_stack)| runs_stack;
    Deferred: Deferred + SLEEPS => bool = |Deferred(is_blocked)| is_blocked;
}
