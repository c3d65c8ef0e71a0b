//! Derives the module's imports from the declarations of blocks and intrinsics.

use loopsignal_mir::analysis::{AbstractValue, ObservedProperties};
use loopsignal_mir::{Cost, Import, ImportId, Module, Purity, ResultRange, Type};
use rustc_hash::FxHashMap;
use scratch_ast::{Node, Program, SpriteId};
use scratch_blocks::{BlockSpec, Effects, Implementation, InputKind, ResultType, intrinsics};
use scratch_value::Value;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct ImportKey {
    opcode: &'static str,
    parameter_count: usize,
    /// Whether an input names a costume or sound among which one is named like the number of another.
    has_numeric_names: bool,
}

/// Whether a sprite has a costume, or a sound, whose name is the number of another.
struct NumericNames {
    costumes: bool,
    sounds: bool,
}

pub(crate) struct ImportTable {
    ids: FxHashMap<ImportKey, ImportId>,
    numeric_names: Vec<NumericNames>,
}

impl ImportKey {
    fn for_intrinsic(spec: &BlockSpec) -> Self {
        Self { opcode: spec.opcode, parameter_count: spec.inputs.len(), has_numeric_names: false }
    }
}

impl ImportTable {
    pub fn declare(program: &Program, module: &mut Module) -> Self {
        let has_numeric_names = |names: &[Value]| {
            let is_other_number = |(number, &name): (u32, _)| {
                program.heap.canonical_number(name).is_some_and(|named| named != number.into())
            };
            (1..).zip(names).any(is_other_number)
        };
        let numeric_names = program.sprites.iter().map(|sprite| NumericNames {
            costumes: has_numeric_names(&sprite.costume_names),
            sounds: has_numeric_names(&sprite.sound_names),
        });
        let mut table = Self { ids: FxHashMap::default(), numeric_names: numeric_names.collect() };
        for spec in intrinsics::BLOCKS {
            table.add_import(module, spec, ImportKey::for_intrinsic(spec));
        }
        for node in program.nodes.iter().filter(|node| node.block.has_function()) {
            table.add_import(module, node.block, table.make_key(node));
        }
        table
    }

    fn add_import(&mut self, module: &mut Module, spec: &BlockSpec, key: ImportKey) {
        self.ids.entry(key).or_insert_with(|| {
            module.imports.push(derive_import(spec, key));
            ImportId(module.imports.len() as u32 - 1)
        });
    }

    fn make_key(&self, node: &Node) -> ImportKey {
        let has_numeric_names = node.block.inputs.iter().any(|input| match input.kind {
            InputKind::Costume => self.numeric_names[node.sprite.0 as usize].costumes,
            InputKind::Backdrop => self.numeric_names[SpriteId::STAGE.0 as usize].costumes,
            InputKind::Sound => self.numeric_names[node.sprite.0 as usize].sounds,
            _ => false,
        });
        ImportKey { opcode: node.block.opcode, parameter_count: count_parameters(node), has_numeric_names }
    }

    pub fn for_block(&self, node: &Node) -> ImportId {
        self.ids[&self.make_key(node)]
    }

    pub fn for_intrinsic(&self, spec: &BlockSpec) -> ImportId {
        self.ids[&ImportKey::for_intrinsic(spec)]
    }
}

/// Returns how many of `node`'s arguments its function takes.
pub(crate) fn count_parameters(node: &Node) -> usize {
    if node.block.implementation == Implementation::Opaque { node.args.len() } else { node.block.inputs.len() }
}

fn derive_import(spec: &BlockSpec, key: ImportKey) -> Import {
    let kinds = spec.inputs.iter().map(|input| input.kind).chain(std::iter::repeat(InputKind::Exact));
    let (params, demands): (Vec<_>, _) =
        kinds.take(key.parameter_count).map(|kind| derive_parameter(kind, key.has_numeric_names)).unzip();
    let (result, facts) = match spec.result {
        ResultType::None => (returns_flag(spec).then_some(Type::Bool), AbstractValue::ANY),
        ResultType::Bool | ResultType::Deferred => (Some(Type::Bool), AbstractValue::ANY),
        ResultType::Number if *spec == intrinsics::enter_call => {
            (Some(Type::Float), AbstractValue::integer_range(-4e9, 4e9))
        }
        ResultType::Number => (Some(Type::Float), AbstractValue::NUMBER),
        ResultType::Count => (Some(Type::Int), AbstractValue::COUNT),
        ResultType::Index => (Some(Type::Int), AbstractValue::ANY),
        ResultType::String => (Some(Type::Value), AbstractValue::TEXT),
        ResultType::Any => (Some(Type::Value), AbstractValue::ANY),
    };
    let is_between_operands = [&intrinsics::pick_random, &intrinsics::pick_random_integer].contains(&spec);
    let outcome = if is_between_operands { ResultRange::Between } else { ResultRange::Known(facts) };
    Import {
        demands,
        outcome,
        cost: derive_cost(spec),
        ..Import::new(spec.opcode, &params, result, derive_purity(spec))
    }
}

/// Returns whether the function of the command `spec` returns a flag that steers the script.
fn returns_flag(spec: &BlockSpec) -> bool {
    spec.may_suspend() || spec.effects.contains(Effects::LOOPS)
}

fn derive_purity(spec: &BlockSpec) -> Purity {
    let acts = Effects::WRITES_LOCAL | Effects::WRITES_GLOBAL | Effects::INTERRUPTIBLE;
    match spec.effects {
        effects if effects.contains(Effects::WRITES_DATA) => Purity::Stores,
        effects if effects.contains(Effects::INVARIANT) => Purity::Pure,
        effects if effects.intersects(acts) || returns_flag(spec) => Purity::Acts,
        _ if spec.inputs.iter().any(|input| input.kind.is_data_lookup()) => Purity::Loads,
        effects if effects.contains(Effects::READS_VARIABLES) => Purity::Loads,
        effects if effects.contains(Effects::READS_LOCAL) => Purity::Observes,
        _ => Purity::Pure,
    }
}

fn derive_cost(spec: &BlockSpec) -> Cost {
    let takes_strings = spec
        .inputs
        .iter()
        .any(|input| input.kind.is_data_lookup() || derive_parameter(input.kind, false).0 == Type::Value);
    match spec.effects {
        effects if effects.contains(Effects::CONSTANT_TIME) => Cost::Constant,
        effects if effects.contains(Effects::ALLOCATES) && !effects.contains(Effects::INVARIANT) => Cost::Fallible,
        _ if takes_strings => Cost::Unbounded,
        _ => Cost::Constant,
    }
}

fn derive_parameter(kind: InputKind, has_numeric_names: bool) -> (Type, ObservedProperties) {
    use InputKind::*;
    match kind {
        Number => (Type::Float, ObservedProperties::ZERO_SIGN),
        Boolean => (Type::Bool, ObservedProperties::empty()),
        Bubble => (Type::Value, ObservedProperties::FRACTION_STRING),
        Bound => (Type::Value, ObservedProperties::ZERO_SIGN | ObservedProperties::EXTREME_STRING),
        Exact | Name => (Type::Value, ObservedProperties::all()),
        Costume | Backdrop | Sound if has_numeric_names => (Type::Value, ObservedProperties::TEXT),
        Any | Costume | Backdrop | Sound => (Type::Value, ObservedProperties::empty()),
        Target
        | Message
        | Menu { .. }
        | Variable
        | List
        | VariableById
        | ListByIdOrName
        | ListByName
        | Stack
        | Index => (Type::Int, ObservedProperties::empty()),
    }
}
