//! Warnings about a project that runs, but not as its author intended.

use std::collections::BTreeSet;
use std::fmt;

use scratch_ast::Program;
use scratch_blocks::{Effects, Family};

/// A feature or asset of a project that will not work as its author intended.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are names from the project")]
pub enum CompatibilityWarning {
    /// An extension needs a camera, a service or a device.
    AbsentDevice { extension: String },
    /// Blocks need a network, a web page or the editor, and act as when permission is denied.
    UnavailableBlocks { opcodes: Vec<String> },
    /// Unknown blocks were skipped.
    SkippedBlocks { opcodes: Vec<String> },
    /// A packaged game's page has a feature that is not applied.
    IgnoredPageFeature { feature: String },
    /// A costume's file is not in the project.
    MissingCostume { sprite: String, name: String, file: String },
    /// A sound's file is not in the project.
    MissingSound { sprite: String, name: String, file: String },
    /// A costume cannot be decoded, or has an embedded image or text that cannot be drawn.
    IncompleteCostume { sprite: String, name: String, file: String, cause: String },
    /// A speech bubble has a character that no installed font has.
    MissingFont { sprite: String, character: char },
    /// A sound's file is damaged, or in an unsupported format.
    UndecodableSound { sprite: String, name: String, file: String, cause: String },
}

impl CompatibilityWarning {
    /// Returns the warnings for `program` that need no asset to be decoded.
    pub(crate) fn find_without_decoding(program: &Program) -> Vec<Self> {
        let device_blocks = program.nodes.iter().filter(|node| node.block.family == Family::Device);
        let extensions: BTreeSet<_> = device_blocks.filter_map(|node| node.block.opcode.split('_').next()).collect();
        let mut warnings = Vec::from_iter(extensions.into_iter().map(|id| Self::AbsentDevice { extension: id.into() }));
        let unavailable_blocks = program.nodes.iter().filter(|node| node.block.effects.contains(Effects::UNAVAILABLE));
        let opcodes = BTreeSet::from_iter(unavailable_blocks.map(|node| node.block.opcode));
        if !opcodes.is_empty() {
            warnings.push(Self::UnavailableBlocks { opcodes: opcodes.into_iter().map(str::to_owned).collect() });
        }
        if !program.skipped_opcodes.is_empty() {
            warnings.push(Self::SkippedBlocks { opcodes: program.skipped_opcodes.iter().cloned().collect() });
        }
        let features = program.settings.ignored_features.iter();
        warnings.extend(features.map(|feature| Self::IgnoredPageFeature { feature: feature.to_string() }));
        for info in program.sprites.iter().map(|sprite| &sprite.info) {
            for costume in info.costumes.iter().filter(|costume| !program.assets.contains(&costume.file)) {
                let (sprite, name, file) = (info.name.clone(), costume.name.clone(), costume.file.clone());
                warnings.push(Self::MissingCostume { sprite, name, file });
            }
            for sound in info.sounds.iter().filter(|sound| !program.assets.contains(&sound.file)) {
                let (sprite, name, file) = (info.name.clone(), sound.name.clone(), sound.file.clone());
                warnings.push(Self::MissingSound { sprite, name, file });
            }
        }
        warnings
    }
}

impl fmt::Display for CompatibilityWarning {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::AbsentDevice { extension } => {
                write!(formatter, "the {extension} extension needs a camera, service or device, and runs without it")
            }
            Self::UnavailableBlocks { opcodes } => write!(
                formatter,
                "these blocks need a network, a web page or the editor, and act as if permission were denied: {}",
                opcodes.join(", ")
            ),
            Self::SkippedBlocks { opcodes } => write!(formatter, "these unsupported blocks are skipped: {opcodes:?}"),
            Self::IgnoredPageFeature { feature } => write!(formatter, "the packaged game runs without its {feature}"),
            Self::MissingCostume { sprite, name, .. } => {
                write!(formatter, "costume {name:?} of {sprite:?} is missing; a placeholder replaces it")
            }
            Self::MissingSound { sprite, name, .. } => {
                write!(formatter, "sound {name:?} of {sprite:?} is missing; silence replaces it")
            }
            Self::IncompleteCostume { sprite, name, cause, .. } => {
                write!(formatter, "costume {name:?} of {sprite:?}: {cause}")
            }
            Self::MissingFont { sprite, character } => {
                write!(
                    formatter,
                    "a bubble of {sprite:?}: {}",
                    scratch_stage::Fonts::describe_missing_glyph(*character)
                )
            }
            Self::UndecodableSound { sprite, name, cause, .. } => {
                write!(formatter, "sound {name:?} of {sprite:?} cannot be decoded, so silence replaces it: {cause}")
            }
        }
    }
}
