//! The first version of TurboWarp's Numerical Encoding extension, which writes each code unit as six decimal digits.

use scratch_blocks::BlockSet;
use scratch_blocks::inputs::Any;
use scratch_runtime::{Extension, ExtensionInfo, GlobalContext, Program};
use scratch_value::{Value, math};

use crate::javascript;

scratch_blocks::blocks! {
    trait NumericalEncodingBlocks for TurboWarp {
        cs2627883NumericalEncoding_NumericalEncode(Global, DATA: Any): "encode {} to numbers";
        cs2627883NumericalEncoding_NumericalDecode(Global, ENCODED: Any): "decode {} back to text";
        cs2627883NumericalEncoding_GetNumericalEncoded(Global) -> Value: "encoded" + IDEMPOTENT;
        cs2627883NumericalEncoding_GetNumericalDecoded(Global) -> Value: "decoded" + IDEMPOTENT;
    }
}

#[derive(Default)]
pub(crate) struct NumericalEncoding {
    encoded: Value,
    decoded: Value,
}

pub(crate) fn create(_: &Program) -> NumericalEncoding {
    NumericalEncoding::default()
}

impl Extension for NumericalEncoding {
    const INFO: ExtensionInfo = ExtensionInfo {
        id: "cs2627883NumericalEncoding",
        name: "Numerical Encoding V1",
        path: "cs2627883/numericalencoding.js",
        differences: "",
    };
    type TargetState = ();

    fn blocks() -> BlockSet<GlobalContext> {
        Self::bind()
    }

    fn visit_values(&self, visit: &mut dyn FnMut(&[Value])) {
        visit(&[self.encoded, self.decoded]);
    }
}

const DIGITS_PER_UNIT: usize = 6;

impl NumericalEncodingBlocks<GlobalContext> for NumericalEncoding {
    fn cs2627883NumericalEncoding_NumericalEncode(context: &mut GlobalContext, string: Value) {
        let units = context.heap().to_utf16(string);
        let encode = || units.iter().map(|unit| format!("{unit:0DIGITS_PER_UNIT$}")).collect();
        context.extension_mut::<Self>().encoded =
            javascript::alloc_bounded(context, units.len() * DIGITS_PER_UNIT, encode).into();
    }

    fn cs2627883NumericalEncoding_NumericalDecode(context: &mut GlobalContext, digits: Value) {
        let digits = context.heap().to_utf16(digits);
        let groups = digits
            .split(|unit| matches!(unit, 0x0A | 0x0D | 0x2028 | 0x2029))
            .flat_map(|line| line.chunks(DIGITS_PER_UNIT));
        let units: Vec<_> = groups.map(|group| math::to_int32(javascript::parse_number(group)) as u16).collect();
        context.extension_mut::<Self>().decoded = context.alloc_utf16(&units).into();
    }

    fn cs2627883NumericalEncoding_GetNumericalEncoded(context: &mut GlobalContext) -> Value {
        context.extension::<Self>().encoded
    }

    fn cs2627883NumericalEncoding_GetNumericalDecoded(context: &mut GlobalContext) -> Value {
        context.extension::<Self>().decoded
    }
}
