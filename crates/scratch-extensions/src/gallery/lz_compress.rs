//! TurboWarp's LZ Compress extension.

use scratch_blocks::BlockSet;
use scratch_blocks::inputs::Any;
use scratch_blocks::results::StringValue;
use scratch_runtime::{Extension, ExtensionInfo, GlobalContext, Program, StringContext};
use scratch_strings::lz_string::{self, Alphabet};
use scratch_strings::utf16;
use scratch_value::Value;

scratch_blocks::menu! {
    /// A way to write compressed bits as a string. Only a reporter can supply `Uint8Array`.
    enum Format (ignores_case: false) {
        Raw = "Raw", Base64 = "Base64", Uri = "EncodedURIComponent", Utf16 = "UTF16", Bytes = "Uint8Array",
    }
}

scratch_blocks::blocks! {
    trait CompressionBlocks for TurboWarp {
        shovellzcompress_compress(Allocating, TEXT: Any, TYPE: Format) -> StringValue: "compress {} to {}";
        shovellzcompress_decompress(Allocating, TEXT: Any, TYPE: Format) -> StringValue: "decompress {} from {}";
    }
}

pub(crate) struct LzCompress;

pub(crate) fn create(_: &Program) -> LzCompress {
    LzCompress
}

impl Extension for LzCompress {
    const INFO: ExtensionInfo =
        ExtensionInfo { id: "shovellzcompress", name: "LZ Compress", path: "TheShovel/LZ-String.js", differences: "" };
    type TargetState = ();

    fn blocks() -> BlockSet<GlobalContext> {
        Self::bind()
    }
}

impl Format {
    fn get_alphabet(self) -> Alphabet {
        match self {
            Self::Raw | Self::Bytes => Alphabet::Raw,
            Self::Base64 => Alphabet::Base64,
            Self::Uri => Alphabet::Uri,
            Self::Utf16 => Alphabet::Utf16,
        }
    }
}

impl CompressionBlocks<GlobalContext> for LzCompress {
    fn shovellzcompress_compress(context: &mut StringContext, string: Value, format: Option<Format>) -> StringValue {
        let Some(format) = format else { return StringValue::EMPTY };
        let mut units = lz_string::compress(&context.heap().to_utf16(string), format.get_alphabet());
        if format == Format::Bytes {
            let bytes: Vec<_> = units.iter().flat_map(|unit| unit.to_be_bytes()).map(|byte| byte.to_string()).collect();
            units = utf16::encode(&bytes.join(","));
        }
        context.alloc_utf16(&units)
    }

    fn shovellzcompress_decompress(context: &mut StringContext, string: Value, format: Option<Format>) -> StringValue {
        // The extension casts a byte array to a string before it decompresses, so that never succeeds.
        let Some(format) = format.filter(|&format| format != Format::Bytes) else { return StringValue::EMPTY };
        match lz_string::decompress(
            &context.heap().to_utf16(string),
            format.get_alphabet(),
            context.max_string_length(),
        ) {
            Some(units) => context.alloc_utf16(&units),
            None => context.exceed_string_length(),
        }
    }
}
