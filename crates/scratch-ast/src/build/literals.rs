//! Gives literals the types that TurboWarp's compiler does, and interns the constant keys of maps.

use rustc_hash::FxHashSet;
use sb3_loader::Block;
use scratch_blocks::{BlockSpec, Family, InputKind};
use scratch_value::{NameTable, Value};

use super::lookup::BuildOptions;
use crate::program::{Dialect, Program};

/// Returns whether any of `blocks` belongs to a TurboWarp extension and can tell a number from its string.
pub(super) fn observes_literal_types<'a>(options: BuildOptions<'_>, blocks: impl Iterator<Item = &'a Block>) -> bool {
    let has_exact_input = |spec: &BlockSpec| spec.inputs.iter().any(|input| input.kind == InputKind::Exact);
    let mut specs = blocks.filter_map(|block| options.blocks.get(&block.opcode));
    options.dialect == Dialect::TurboWarp && specs.any(|spec| spec.family == Family::TurboWarp && has_exact_input(spec))
}

/// Returns the names of all costumes and sounds.
pub(super) fn index_media_names(program: &Program) -> NameTable {
    let names = program.sprites.iter().flat_map(|sprite| sprite.costume_names.iter().chain(&sprite.sound_names));
    NameTable::new(&program.heap, names.copied())
}

/// Returns the value of `literal` in an input: the number that it spells, unless it is one of `media_names`.
pub(super) fn convert_literal(program: &Program, media_names: &NameTable, literal: Value) -> Value {
    let is_converted = program.has_numeric_literals && media_names.position(&program.heap, literal).is_none();
    is_converted.then(|| program.heap.canonical_number(literal)).flatten().map_or(literal, Value::number)
}

pub(super) fn intern_symbols(program: &mut Program) {
    let args = program.nodes.iter().flat_map(|node| node.typed_args());
    let names = args.filter(|&(kind, _)| kind == InputKind::Name).filter_map(|(_, arg)| arg.literal());
    let mut interned = FxHashSet::default();
    for name in names {
        let units = program.heap.to_utf16(name);
        if interned.insert(units.clone()) {
            program.symbols.push(program.heap.alloc(scratch_value::Units::Utf16(&units)));
        }
    }
    program.symbol_indexes = NameTable::new(&program.heap, program.symbols.iter().copied());
}
