//! Links the code and read-only data of an x86-64 or AArch64 ELF object into one position-independent image.

use loopsignal_mir::{BackendError, NativeCode};
use object::elf::{self, RelocationType};
use object::{
    Architecture, File, Object, ObjectSection, ObjectSymbol, RelocationFlags, RelocationTarget, SectionKind, Symbol,
};

/// The granularity of AArch64's `adrp`, whatever the operating system's page size.
const ADRP_PAGE_SIZE: i64 = 4096;

/// How a relocation computes its value and encodes it in a 32-bit little-endian word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Fixup {
    /// The word is the distance from itself to the target.
    Relative32,
    /// `b` or `bl`: the distance to the target, in instructions.
    Branch26,
    /// `adrp`: the distance from the instruction's page to the target's, in pages.
    Page21,
    /// `add`, `ldr` or `str`: the target's offset in its page, in units of `1 << scale` bytes.
    PageOffset12 { scale: u32 },
}

impl Fixup {
    fn from_relocation_type(architecture: Architecture, kind: RelocationType) -> Option<Self> {
        Some(match (architecture, kind) {
            (Architecture::X86_64, elf::R_X86_64_PC32 | elf::R_X86_64_PLT32) => Self::Relative32,
            (Architecture::Aarch64, kind) => match kind {
                elf::R_AARCH64_PREL32 => Self::Relative32,
                elf::R_AARCH64_CALL26 | elf::R_AARCH64_JUMP26 => Self::Branch26,
                elf::R_AARCH64_ADR_PREL_PG_HI21 => Self::Page21,
                elf::R_AARCH64_ADD_ABS_LO12_NC | elf::R_AARCH64_LDST8_ABS_LO12_NC => Self::PageOffset12 { scale: 0 },
                elf::R_AARCH64_LDST16_ABS_LO12_NC => Self::PageOffset12 { scale: 1 },
                elf::R_AARCH64_LDST32_ABS_LO12_NC => Self::PageOffset12 { scale: 2 },
                elf::R_AARCH64_LDST64_ABS_LO12_NC => Self::PageOffset12 { scale: 3 },
                elf::R_AARCH64_LDST128_ABS_LO12_NC => Self::PageOffset12 { scale: 4 },
                _ => return None,
            },
            _ => return None,
        })
    }

    /// Returns the alignment of the image under which the fixup's value is independent of the load address.
    fn image_alignment(self) -> usize {
        if matches!(self, Self::Page21 | Self::PageOffset12 { .. }) { ADRP_PAGE_SIZE as usize } else { 1 }
    }

    /// Returns `word`, which is at `offset` in the image, patched to refer to the offset `target`.
    /// Returns `None` if the value is misaligned or out of range.
    fn patch_word(self, word: u32, offset: i64, target: i64) -> Option<u32> {
        let unscale = |value: i64, scale: u32| (value.trailing_zeros() >= scale).then_some(value >> scale);
        let to_signed_field = |value: i64, width: u32| {
            matches!(value >> (width - 1), -1 | 0).then_some((value & ((1 << width) - 1)) as u32)
        };
        let insert_field =
            |word: u32, field: u32, shift: u32, width: u32| word & !(((1 << width) - 1) << shift) | field << shift;
        Some(match self {
            Self::Relative32 => to_signed_field(target - offset, 32)?,
            Self::Branch26 => insert_field(word, to_signed_field(unscale(target - offset, 2)?, 26)?, 0, 26),
            Self::Page21 => {
                let pages = to_signed_field(target.div_euclid(ADRP_PAGE_SIZE) - offset.div_euclid(ADRP_PAGE_SIZE), 21)?;
                insert_field(insert_field(word, pages & 3, 29, 2), pages >> 2, 5, 19)
            }
            Self::PageOffset12 { scale } => {
                insert_field(word, unscale(target.rem_euclid(ADRP_PAGE_SIZE), scale)? as u32, 10, 12)
            }
        })
    }
}

/// Links `object`, with the function `entry_symbol` as the entry point.
pub(crate) fn link_object(object: &[u8], entry_symbol: &str) -> Result<NativeCode, BackendError> {
    let to_backend_error = |error: object::Error| BackendError::Codegen(format!("malformed object file: {error}"));
    let file = File::parse(object).map_err(to_backend_error)?;

    let (mut bytes, mut alignment, mut sections) = (Vec::new(), 1, Vec::new());
    let is_loaded = |kind| matches!(kind, SectionKind::Text | SectionKind::ReadOnlyData | SectionKind::ReadOnlyString);
    for section in file.sections().filter(|section| is_loaded(section.kind())) {
        let section_alignment = section.align().max(1) as usize;
        alignment = alignment.max(section_alignment);
        let start = bytes.len().next_multiple_of(section_alignment);
        bytes.resize(start, 0);
        bytes.extend_from_slice(section.data().map_err(to_backend_error)?);
        sections.push((section, start));
    }
    let resolve_symbol = |symbol: Symbol<'_, '_>| match sections
        .iter()
        .find(|(section, _)| Some(section.index()) == symbol.section_index())
    {
        Some((_, start)) => Ok(start + symbol.address() as usize),
        None => Err(BackendError::UndefinedSymbol(symbol.name().map_err(to_backend_error)?.to_owned())),
    };

    for (section, start) in &sections {
        let section_name = section.name().map_err(to_backend_error)?;
        for (offset, relocation) in section.relocations() {
            let RelocationFlags::Elf { r_type } = relocation.flags() else {
                unreachable!("only the ELF reader is enabled")
            };
            let unsupported =
                || BackendError::UnsupportedRelocation { kind: r_type.0, offset, section: section_name.to_owned() };
            let RelocationTarget::Symbol(symbol) = relocation.target() else { return Err(unsupported()) };
            let target =
                resolve_symbol(file.symbol_by_index(symbol).map_err(to_backend_error)?)? as i64 + relocation.addend();
            let fixup = Fixup::from_relocation_type(file.architecture(), r_type).ok_or_else(unsupported)?;
            let image_offset = start + offset as usize;
            let word = bytes[image_offset..].first_chunk_mut().ok_or_else(unsupported)?;
            let patched = fixup.patch_word(u32::from_le_bytes(*word), image_offset as i64, target);
            *word = patched.ok_or_else(unsupported)?.to_le_bytes();
            alignment = alignment.max(fixup.image_alignment());
        }
    }
    let entry =
        file.symbol_by_name(entry_symbol).ok_or_else(|| BackendError::UndefinedSymbol(entry_symbol.to_owned()))?;
    Ok(NativeCode { bytes, entry_offset: resolve_symbol(entry)?, alignment })
}

#[cfg(test)]
mod tests {
    use super::Fixup;

    /// The expected words are those that `llvm-mc -triple=aarch64` assembles.
    #[test]
    fn fixups_encode_aarch64_instructions() {
        // bl #-8; adrp x8, #0x5000; adrp x8, #-0x1000; add x8, x8, #0x123; ldr d0, [x8, #0xff8]; ldr q0, [x8, #0x20]
        assert_eq!(Fixup::Branch26.patch_word(0x9400_0000, 16, 8), Some(0x97ff_fffe));
        assert_eq!(Fixup::Page21.patch_word(0x9000_0008, 0xffc, 0x5000), Some(0xb000_0028));
        assert_eq!(Fixup::Page21.patch_word(0x9000_0008, 0x1000, 0xfff), Some(0xf0ff_ffe8));
        assert_eq!(Fixup::PageOffset12 { scale: 0 }.patch_word(0x9100_0108, 0, 0x7123), Some(0x9104_8d08));
        assert_eq!(Fixup::PageOffset12 { scale: 3 }.patch_word(0xfd40_0100, 0, 0x1ff8), Some(0xfd47_fd00));
        assert_eq!(Fixup::PageOffset12 { scale: 4 }.patch_word(0x3dc0_0100, 0, 0x20), Some(0x3dc0_0900));
    }

    #[test]
    fn fixups_reject_misaligned_and_distant_targets() {
        assert_eq!(Fixup::Relative32.patch_word(0, 1 << 31, 0), Some(0x8000_0000));
        assert_eq!(Fixup::Relative32.patch_word(0, 0, 1 << 31), None);
        assert_eq!(Fixup::Branch26.patch_word(0, 0, 1 << 27), None);
        assert_eq!(Fixup::Branch26.patch_word(0, 0, 2), None);
        assert_eq!(Fixup::Page21.patch_word(0, 0, 1 << 32), None);
        assert_eq!(Fixup::PageOffset12 { scale: 3 }.patch_word(0, 0, 4), None);
    }
}
