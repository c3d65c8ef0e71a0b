//! The types that cross between Rust and generated code.

/// The type of a value in generated code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// A boolean.
    Bool,
    /// A 64-bit integer or an address.
    Int,
    /// A double.
    Float,
    /// Any Scratch value, NaN-boxed in a double. `Float` is a subtype of it.
    Value,
    /// A [`Signal`](crate::Signal)'s tag.
    Signal,
}

/// The parameters of a runtime function, after the context, and its result.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    /// The parameters.
    pub params: Vec<Type>,
    /// The result.
    pub result: Option<Type>,
}

/// A Rust type that crosses to and from generated code in one register.
pub trait AbiType: Sized {
    /// Its type in generated code, or `None` for `()`.
    const TYPE: Option<Type>;
    /// What the register holds: `f64` or `u64`.
    type Register: Copy;
    /// Converts an argument.
    fn from_register(register: Self::Register) -> Self;
    /// Converts a result.
    fn to_register(self) -> Self::Register;
    /// Returns the register that holds `bits`.
    fn register(bits: u64) -> Self::Register;
    /// Returns the bits of `register`.
    fn bits(register: Self::Register) -> u64;
}

macro_rules! abi_type {
    ($rust:ty, f64 as $type:ident, $from:expr, $to:expr) => {
        abi_type!(@ $rust, Some(Type::$type), f64, f64::from_bits, f64::to_bits, $from, $to);
    };
    ($rust:ty, $abi:expr, $from:expr, $to:expr) => {
        abi_type!(@ $rust, $abi, u64, u64::from, u64::from, $from, $to);
    };
    (@ $rust:ty, $abi:expr, $register:ty, $of_bits:expr, $to_bits:expr, $from:expr, $to:expr) => {
        impl AbiType for $rust {
            const TYPE: Option<Type> = $abi;
            type Register = $register;
            #[inline]
            fn from_register(register: $register) -> Self {
                $from(register)
            }
            #[inline]
            fn to_register(self) -> $register {
                $to(self)
            }
            #[inline]
            fn register(bits: u64) -> $register {
                $of_bits(bits)
            }
            #[inline]
            fn bits(register: $register) -> u64 {
                $to_bits(register)
            }
        }
    };
}

abi_type!((), None, |_| (), |()| 0);
abi_type!(bool, Some(Type::Bool), |word| word != 0, u64::from);
abi_type!(i64, Some(Type::Int), |word| word as i64, |int| int as u64);
abi_type!(usize, Some(Type::Int), |word| word as usize, |int| int as u64);
// A NaN from a maths library may have any payload, and some payloads are the tags of strings.
abi_type!(f64, f64 as Float, f64::from, |number: f64| if number.is_nan() { f64::NAN } else { number });
abi_type!(
    scratch_value::Value,
    f64 as Value,
    |register: f64| scratch_value::Value::from_bits(register.to_bits()),
    |value: scratch_value::Value| f64::from_bits(value.to_bits())
);
