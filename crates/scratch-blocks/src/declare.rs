//! The macro that declares blocks.

use loopsignal_abi::Export;
use scratch_value::Heap;

use crate::spec::BlockSpec;

/// The context of the `Global` effect class, and the narrower contexts of the other classes.
pub trait BlockContext: 'static {
    /// The context of the `Local` and `ReadLocal` classes.
    type Local;
    /// The context of the `Allocating` class.
    type Strings;
    /// The context of the `Data` class.
    type Data<'a>;
    /// Widens to writing variables and lists.
    ///
    /// # Safety
    /// Generated code has called a block that is declared with [`Effects::WRITES_DATA`](crate::Effects::WRITES_DATA),
    /// and the result does not outlive that call.
    #[expect(unsafe_code, reason = "only `blocks!` may widen a context")]
    unsafe fn as_data(&mut self) -> Self::Data<'_>;
    /// Narrows to the running target.
    fn as_local(&mut self) -> &mut Self::Local;
    /// Narrows to string allocation.
    fn as_strings(&mut self) -> &mut Self::Strings;
    /// Narrows to reading strings.
    fn as_heap(&self) -> &Heap;
}

/// The blocks of one [`blocks!`](crate::blocks) invocation, bound to functions whose context is `Global`.
pub struct BlockSet<Global> {
    #[doc(hidden)]
    pub specs: &'static [&'static BlockSpec],
    #[doc(hidden)]
    pub functions: Vec<(&'static BlockSpec, Export)>,
    #[doc(hidden)]
    pub context: std::marker::PhantomData<fn(&mut Global)>,
}

/// Declares blocks. Use it once per module.
///
/// It defines a static [`BlockSpec`] named after each opcode, `BLOCKS`, which lists them, and a trait with a function
/// for each block of the first section. The trait's `bind` returns a [`BlockSet`].
///
/// ```
/// use scratch_blocks::inputs::Number;
///
/// scratch_blocks::blocks! {
///     /// Blocks for angles.
///     pub trait AngleBlocks for Custom {
///         angles_toRadians(Pure, DEGREES: Number) -> f64: "{} in radians";
///     }
///     without functions {
///         angles_fullTurn() -> f64: "full turn" = Constant(Literal::Number(360.0));
///     }
/// }
/// assert_eq!((BLOCKS.len(), angles_toRadians.inputs[0].name), (2, "DEGREES"));
/// ```
///
/// A block with a function lists its effect class, its [inputs](crate::inputs), its [result](crate::results) and its
/// label. `as EdgeHat` or `as FrameHat` makes it a hat, and further [`Effects`](crate::Effects) follow after `+`.
///
/// | Effect class | Context | The block may |
/// |---|---|---|
/// | `Pure` | `&Heap` | read its inputs. It may be evaluated early, once for several uses, or not at all. |
/// | `Allocating` | `&mut StringContext` | also allocate strings |
/// | `ReadLocal` | `&LocalContext` | read the running target and the user's input |
/// | `Local` | `&mut LocalContext` | also change that target, draw lines and wait. It may run on a worker. |
/// | `ReadGlobal` | `&GlobalContext` | read anything |
/// | `Global` | `&mut GlobalContext` | do anything but write variables and lists |
/// | `Data` | `&mut DataContext` | also write the variables and lists that its inputs name |
#[macro_export]
macro_rules! blocks {
    (
        $(#[$trait_doc:meta])*
        $visibility:vis trait $trait:ident for $family:ident {$(
            $(#[$doc:meta])*
            $opcode:ident($class:ident $(, $input:ident: $type:ty)*) $(-> $result:ty)?:
                $label:literal $(as $role:ident)? $(+ $effect:ident)*;
        )*}
        $(without functions {$(
            $other_opcode:ident($($other_input:ident: $other_type:ty),*) $(-> $other_result:ty)?:
                $other_label:literal $(+ $other_effect:ident)* = $implementation:expr;
        )*})?
    ) => {
        $($crate::blocks! {
            @spec $visibility $opcode, $family, $label, [$($input: $type),*], $crate::blocks!(@or_unit $($result)?),
            $crate::blocks!(@effects $class) $(.union($crate::Effects::$effect))*,
            [$($crate::Implementation::$role,)? $crate::Implementation::Function][0]
        })*
        $($($crate::blocks! {
            @spec $visibility $other_opcode, $family, $other_label, [$($other_input: $other_type),*],
            $crate::blocks!(@or_unit $($other_result)?),
            $crate::Effects::empty() $(.union($crate::Effects::$other_effect))*,
            {
                #[allow(unused_imports)]
                use $crate::{Implementation::*, InlineOp::*, Literal};
                $implementation
            }
        })*)?

        /// Every block of this module.
        $visibility static BLOCKS: &[&$crate::BlockSpec] = &[$(&$opcode,)* $($(&$other_opcode,)*)?];

        $(#[$trait_doc])*
        #[allow(non_snake_case, clippy::too_many_arguments)]
        $visibility trait $trait<Global: $crate::BlockContext> {
            $(
                #[doc = concat!("`", $label, "`")]
                $(#[$doc])*
                fn $opcode(
                    context: $crate::blocks!(@context $class Global),
                    $($input: <$type as $crate::inputs::InputType>::Argument),*
                ) $(-> $result)?;
            )*

            /// Returns the blocks with their functions.
            fn bind() -> $crate::BlockSet<Global> {
                let functions = vec![$((
                    &$opcode,
                    $crate::macro_support::export(
                        |context: &mut Global, $($input: <$type as $crate::inputs::InputType>::Raw),*| {
                            $crate::results::BlockResult::into_raw(Self::$opcode(
                                $crate::blocks!(@narrow $class context),
                                $(<$type as $crate::inputs::InputType>::convert($input)),*
                            ))
                        },
                    ),
                )),*];
                $crate::BlockSet { specs: BLOCKS, functions, context: std::marker::PhantomData }
            }
        }
    };

    (@spec $visibility:vis $opcode:ident, $family:ident, $label:literal, [$($input:ident: $type:ty),*], $result:ty,
        $effects:expr, $implementation:expr) => {
        #[doc = concat!("`", $label, "`")]
        #[allow(non_upper_case_globals)]
        $visibility static $opcode: $crate::BlockSpec = $crate::BlockSpec {
            opcode: stringify!($opcode),
            label: $label,
            inputs: &[$($crate::InputSpec { name: $crate::macro_support::strip_raw_prefix(stringify!($input)), kind: <$type as $crate::inputs::InputType>::KIND }),*],
            result: <$result as $crate::results::BlockResult>::TYPE,
            implementation: $implementation,
            effects: <$result as $crate::results::BlockResult>::EFFECTS.union($effects),
            family: $crate::Family::$family,
        }
        .validate();
    };

    (@or_unit) => { () };
    (@or_unit $result:ty) => { $result };

    (@context Pure $global:ident) => { &$crate::macro_support::Heap };
    (@context Allocating $global:ident) => { &mut $global::Strings };
    (@context ReadLocal $global:ident) => { &$global::Local };
    (@context Local $global:ident) => { &mut $global::Local };
    (@context ReadGlobal $global:ident) => { &$global };
    (@context Global $global:ident) => { &mut $global };
    (@context Data $global:ident) => { &mut $global::Data<'_> };

    (@narrow Pure $context:ident) => { $context.as_heap() };
    (@narrow Allocating $context:ident) => { $context.as_strings() };
    (@narrow ReadLocal $context:ident) => { $context.as_local() };
    (@narrow Local $context:ident) => { $context.as_local() };
    (@narrow ReadGlobal $context:ident) => { $context };
    (@narrow Global $context:ident) => { $context };
    // SAFETY: the class `Data` declares `WRITES_DATA`, and the temporary lasts only for the call.
    (@narrow Data $context:ident) => { &mut unsafe { $context.as_data() } };

    (@effects Pure) => { $crate::Effects::empty() };
    (@effects Allocating) => { $crate::Effects::ALLOCATES };
    (@effects ReadLocal) => { $crate::Effects::READS_LOCAL };
    (@effects Local) => { $crate::Effects::READS_LOCAL.union($crate::Effects::WRITES_LOCAL).union($crate::Effects::ALLOCATES) };
    (@effects ReadGlobal) => { $crate::Effects::READS_LOCAL.union($crate::Effects::READS_GLOBAL) };
    (@effects Data) => { $crate::blocks!(@effects Global).union($crate::Effects::WRITES_DATA) };
    (@effects Global) => {
        $crate::blocks!(@effects Local).union($crate::Effects::READS_GLOBAL).union($crate::Effects::WRITES_GLOBAL)
    };
}
