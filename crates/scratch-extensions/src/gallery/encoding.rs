//! TurboWarp's Encoding extension.

use scratch_blocks::BlockSet;
use scratch_blocks::inputs::{Any, Number};
use scratch_blocks::results::StringValue;
use scratch_runtime::{Extension, ExtensionInfo, GlobalContext, Program, StringContext};
use scratch_strings::utf16;
use scratch_value::{Heap, Value, math};

use crate::javascript;

scratch_blocks::menu! {
    /// An encoding of UTF-8 bytes.
    enum Codec (ignores_case: false) { Base64 = "Base64", Url = "URL" }
}

scratch_blocks::menu! {
    /// A hash function.
    enum HashFunction (ignores_case: false) { Md5 = "MD5" }
}

scratch_blocks::menu! {
    /// A numbering of characters.
    enum CharacterSet (ignores_case: false) { Unicode = "UNICODE" }
}

scratch_blocks::blocks! {
    trait EncodingBlocks for TurboWarp {
        Encoding_encode(Allocating, string: Any, code: Codec) -> StringValue: "encode {} in {}";
        Encoding_decode(Allocating, string: Any, code: Codec) -> StringValue: "decode {} with {}";
        Encoding_hash(Allocating, string: Any, hash: HashFunction) -> StringValue: "hash {} with {}";
        Encoding_Conversioncodes(Pure, string: Any, CodeList: CharacterSet) -> f64: "convert the character {} to {}";
        Encoding_Restorecode(Allocating, string: Number, CodeList: CharacterSet) -> StringValue:
            "{} corresponding to the {} character";
        Encoding_Randomstrings(Global, position: Number) -> StringValue: "randomly generated {} character string";
        Encoding_Fontgenerationstring(Global, wordbank: Any, position: Number) -> StringValue:
            "use {} to generate a random {} character string";
    }
}

pub(crate) struct Encoding;

pub(crate) fn create(_: &Program) -> Encoding {
    Encoding
}

impl Extension for Encoding {
    const INFO: ExtensionInfo = ExtensionInfo {
        id: "Encoding",
        name: "Encoding",
        path: "encoding.js",
        differences: "A malformed URL encoding, or a lone surrogate to be hashed or URL-encoded, reports an empty string. TurboWarp throws an error there.",
    };
    type TargetState = ();

    fn blocks() -> BlockSet<GlobalContext> {
        Self::bind()
    }
}

/// Letters and digits, without those that look alike.
const DEFAULT_ALPHABET: &str = "ABCDEFGHJKMNPQRSTWXYZabcdefhijkmnprstwxyz2345678";

/// Draws `length` code units from `alphabet`, or 32 if `length` is 0.
fn generate_string(context: &mut GlobalContext, alphabet: &[u16], length: f64) -> StringValue {
    let length = match length {
        0.0 => 32,
        f64::INFINITY => 0,
        _ => length.ceil() as usize,
    };
    if length > context.max_string_length() {
        return context.exceed_string_length();
    }
    let units: Vec<_> = (0..length)
        .filter_map(|_| alphabet.get((context.random() * alphabet.len() as f64) as usize).copied())
        .collect();
    context.alloc_utf16(&units)
}

impl EncodingBlocks<GlobalContext> for Encoding {
    fn Encoding_encode(context: &mut StringContext, string: Value, codec: Option<Codec>) -> StringValue {
        match codec {
            Some(Codec::Base64) => javascript::alloc_base64(context, "", context.heap().to_string(string).as_bytes()),
            Some(Codec::Url) if let Some(string) = javascript::to_well_formed(context.heap(), string) => {
                let parts = scratch_strings::encode_uri_component(&string);
                javascript::alloc_bounded(context, parts.clone().map(str::len).sum(), || parts.collect())
            }
            _ => StringValue::EMPTY,
        }
    }

    fn Encoding_decode(context: &mut StringContext, string: Value, codec: Option<Codec>) -> StringValue {
        match codec {
            Some(Codec::Base64) if let Some(bytes) = javascript::decode_base64(&context.heap().to_string(string)) => {
                context.alloc_str(&javascript::decode_utf8(&bytes))
            }
            Some(Codec::Url)
                if let Some(units) = scratch_strings::decode_uri_component(&context.heap().to_utf16(string)) =>
            {
                context.alloc_utf16(&units)
            }
            _ => StringValue::EMPTY,
        }
    }

    fn Encoding_hash(context: &mut StringContext, string: Value, function: Option<HashFunction>) -> StringValue {
        function
            .and(javascript::to_well_formed(context.heap(), string))
            .map_or(StringValue::EMPTY, |string| context.alloc_str(&format!("{:x}", md5::compute(string))))
    }

    fn Encoding_Conversioncodes(heap: &Heap, string: Value, character_set: Option<CharacterSet>) -> f64 {
        character_set.map_or(0.0, |_| heap.text(string).units().get(0).map_or(f64::NAN, f64::from))
    }

    fn Encoding_Restorecode(
        context: &mut StringContext,
        code: f64,
        character_set: Option<CharacterSet>,
    ) -> StringValue {
        character_set.map_or(StringValue::EMPTY, |_| context.alloc_utf16(&[math::to_int32(code) as u16]))
    }

    fn Encoding_Randomstrings(context: &mut GlobalContext, length: f64) -> StringValue {
        generate_string(context, &utf16::encode(DEFAULT_ALPHABET), length)
    }

    fn Encoding_Fontgenerationstring(context: &mut GlobalContext, alphabet: Value, length: f64) -> StringValue {
        generate_string(context, &context.heap().to_utf16(alphabet), length)
    }
}
