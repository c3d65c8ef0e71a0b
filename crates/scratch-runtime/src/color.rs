//! Scratch's cast to a colour.

use scratch_value::{Heap, Value, math};

/// Returns the red, green, blue and alpha of `value`, which is `#rgb`, `#rrggbb` or a number.
#[inline]
pub fn to_rgba(heap: &Heap, value: Value) -> [u8; 4] {
    let is_hex = value.is_string() && heap.text(value).units().get(0) == Some(b'#'.into());
    let packed =
        if is_hex { parse_hex(heap, value).unwrap_or(0) } else { math::to_int32(heap.to_number(value)) as u32 };
    let [alpha, red, green, blue] = packed.to_be_bytes();
    [red, green, blue, if alpha == 0 { u8::MAX } else { alpha }]
}

fn parse_hex(heap: &Heap, value: Value) -> Option<u32> {
    let string = heap.text(value);
    let (bits_per_digit, multiplier) = match string.units().len() {
        4 => (8, 0x11),
        7 => (4, 1),
        _ => return None,
    };
    let append_digit = |packed: u32, unit: u16| {
        Some((packed << bits_per_digit) | (char::from_u32(unit.into())?.to_digit(16)? * multiplier))
    };
    string.units().iter().skip(1).try_fold(0, append_digit)
}
