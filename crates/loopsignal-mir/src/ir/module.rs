//! A module: the functions of a project, with the variables, lists and runtime functions that they use.

use loopsignal_abi::{PointKind, Signature, Type, VmOffsets};
use scratch_value::{Heap, ObservedProperties};

use super::effects::{Cost, Purity};
use super::function::Function;
use super::ids::{ImportId, Val};
use super::op::{AliasClass, Op, is_subtype};
use crate::abstract_value::AbstractValue;

/// The functions and declarations of one project.
pub struct Module {
    /// The functions.
    pub functions: Vec<Function>,
    /// The variables and lists.
    pub slots: Vec<Slot>,
    /// The runtime functions, starting with the [`Helper`]s.
    pub imports: Vec<Import>,
    /// The kind of each resume point.
    pub points: Vec<PointKind>,
    /// The number of words that [`Op::Probe`] may write.
    pub probes: u32,
    /// The heap of the string constants.
    pub heap: Heap,
}

/// A variable or a list.
#[derive(Clone, Debug, Default)]
pub struct Slot {
    /// The name shown in listings.
    pub name: String,
    /// Whether it is a list.
    pub is_list: bool,
    /// Whether it is in the stage's storage instead of the running target's.
    pub on_stage: bool,
    /// Its offset in that storage.
    pub offset: u32,
    /// The values that the host or the runtime may store in it.
    pub external_writes: AbstractValue,
    /// The properties of its value that the host or the runtime may observe.
    pub external_reads: ObservedProperties,
}

/// The abstract value of a runtime function's result.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum ResultRange {
    /// It is within this abstract value.
    Known(AbstractValue),
    /// It is `pick random` of its operands.
    Between,
}

/// An imported runtime function.
#[derive(Clone, Debug)]
pub struct Import {
    /// The name by which it is linked.
    pub name: String,
    /// The parameter and result types.
    pub signature: Signature,
    /// The effect class.
    pub purity: Purity,
    /// Whether it can fail or run long.
    pub cost: Cost,
    /// The properties that it observes of each argument. It observes everything of an argument with no entry.
    pub demands: Vec<ObservedProperties>,
    /// The abstract value of its result.
    pub outcome: ResultRange,
}

impl std::hash::Hash for Slot {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (self.is_list, self.on_stage, self.offset, self.external_writes, self.external_reads.bits()).hash(state);
    }
}

impl std::hash::Hash for Import {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (&self.name, &self.signature, self.purity, self.cost, self.outcome).hash(state);
        self.demands.iter().for_each(|demand| demand.bits().hash(state));
    }
}

impl Import {
    /// Returns whether a runtime function with `signature` accepts every argument of this import, and returns its type.
    pub fn is_satisfied_by(&self, signature: &Signature) -> bool {
        let (declared, actual) = (&self.signature, signature);
        declared.params.len() == actual.params.len()
            && declared.params.iter().zip(&actual.params).all(|(&argument, &param)| is_subtype(argument, param))
            && actual.result.is_some() == declared.result.is_some()
            && actual.result.zip(declared.result).is_none_or(|(result, expected)| is_subtype(result, expected))
    }

    /// Returns an import with the most conservative cost, observed properties and result.
    pub fn new(name: &str, params: &[Type], result: Option<Type>, purity: Purity) -> Self {
        let signature = Signature { params: params.to_vec(), result };
        Self {
            name: name.to_owned(),
            signature,
            purity,
            cost: Cost::Fallible,
            demands: Vec::new(),
            outcome: ResultRange::Known(AbstractValue::ANY),
        }
    }
}

macro_rules! helpers {
    ($($helper:ident $name:literal [$($param:ident),*] $(-> $result:ident)?, $purity:ident, $cost:ident;)*) => {
        /// The slow paths, which every module imports. Each implements the whole operation of its name, except
        /// `Unquote`, which converts a numeric string to a number where that is unobservable.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[allow(missing_docs, reason = "each is named after its operation")]
        pub enum Helper { $($helper),* }

        fn declare_helpers() -> Vec<Import> {
            vec![$(Import { cost: Cost::$cost, ..Import::new($name, &[$(Type::$param),*], None $(.or(Some(Type::$result)))?, Purity::$purity) }),*]
        }
    };
}

helpers! {
    ToNumber "to_number" [Value] -> Float, Pure, Constant;
    Numeric "numeric" [Value] -> Float, Pure, Constant;
    Unquote "unquote" [Value, Int] -> Value, Pure, Constant;
    ToBool "to_bool" [Value] -> Bool, Pure, Constant;
    LowBits "low_bits" [Float] -> Int, Pure, Constant;
    Less "less" [Value, Value] -> Bool, Pure, Unbounded;
    Equal "equal" [Value, Value] -> Bool, Pure, Unbounded;
    Mod "modulo" [Float, Float] -> Float, Pure, Constant;
    ListGet "list_get" [Int, Value] -> Value, Acts, Constant;
    ListSet "list_set" [Int, Value, Value], Stores, Constant;
    ListInsert "list_insert" [Int, Value, Value], Stores, Fallible;
    ListDelete "list_delete" [Int, Value], Stores, Unbounded;
    ListPush "list_push" [Int, Value], Stores, Fallible;
    ListClear "list_clear" [Int], Stores, Constant;
    ListFind "list_find" [Int, Value] -> Int, Stores, Unbounded;
    ListContents "list_contents" [Int] -> Value, Loads, Fallible;
    Save "save" [], Acts, Fallible;
}

impl Helper {
    /// The number of helpers.
    pub const COUNT: usize = Self::Save as usize + 1;

    /// Returns the operation that calls it.
    pub const fn op(self) -> Op {
        Op::Runtime(ImportId(self as u32))
    }
}

impl Module {
    /// Returns an empty module whose string constants are in `heap`.
    pub fn new(heap: Heap) -> Self {
        Self {
            functions: Vec::new(),
            slots: Vec::new(),
            imports: declare_helpers(),
            points: Vec::new(),
            probes: 0,
            heap,
        }
    }

    /// Returns the layout of the context tables that its code needs.
    pub fn vm_offsets(&self) -> VmOffsets {
        VmOffsets {
            imports: self.imports.len() as u32,
            units: (2 * self.functions.len() + self.points.len()) as u32,
            probes: self.probes,
        }
    }

    /// Returns the result type of `op` on `args`, if it has a result.
    pub(crate) fn result_type(&self, function: &Function, op: Op, args: &[Val]) -> Option<Type> {
        match op {
            Op::Runtime(import) => self.imports.get(import.index())?.signature.result,
            Op::LocalGet(local) => function.locals.get(local.index()).copied(),
            Op::Call(_) | Op::CallUnit(_) | Op::CallSelf => Some(Type::Signal),
            Op::ListGet(_) => Some(Type::Value),
            Op::Select => {
                let [if_true, if_false] = args.last_chunk()?.map(|arg| function.type_of(arg));
                Some(if is_subtype(if_true, if_false) { if_false } else { if_true })
            }
            Op::Iter(_) | Op::And | Op::Or | Op::Xor => args.last().map(|&arg| function.type_of(arg)),
            _ => op.fixed_types()?.1,
        }
    }
}

impl Op {
    /// Returns what executing it risks. String parsing counts as constant time, because a string caches its number.
    pub fn cost(self, module: &Module) -> Cost {
        match self {
            Self::Runtime(import) => module.imports[import.index()].cost,
            Self::ListContents(_) | Self::ListPush(_) | Self::ListInsert(_) | Self::Call(_) => Cost::Fallible,
            Self::CallUnit(_) | Self::CallSelf => Cost::Fallible,
            Self::Less | Self::Equal | Self::ListFind(_) | Self::ListDelete(_) => Cost::Unbounded,
            _ => Cost::Constant,
        }
    }

    /// Returns the effect class.
    pub fn purity(self, module: &Module) -> Purity {
        use Op::*;
        match self {
            Runtime(import) => module.imports[import.index()].purity,
            // The index `random` advances the random number generator.
            ListGet(_) | Iter(_) | LocalSet(_) | Save(_) | Set(_) | Store(..) | StoreItem(_) | Increment(_)
            | CountCall(_) | Probe(..) => Purity::Acts,
            Call(_) | CallUnit(_) | CallSelf | ListSet(_) | ListInsert(_) | ListDelete(_) | ListPush(_)
            | ListClear(_) => Purity::Stores,
            LoadInt(AliasClass::Fixed, _) => Purity::Pure,
            LocalGet(_) | RestoreValue(..) | RestoreFloat(..) | RestoreInt(..) | ResumePoint | Poll(_) | StackLow
            | Stack | Get(_) | Peek(_) | ListLength(_) | ListFind(_) | ListContents(_) | LoadInt(..)
            | LoadFloat(..) | LoadItem(_) | UDiv | URem | IRem => Purity::Loads,
            _ => Purity::Pure,
        }
    }
}
