//! Builds a [`Program`] from a loaded project.

mod declarations;
mod literals;
mod lookup;
mod monitors;
mod names;
mod scripts;
mod shared_inputs;

use sb3_loader::Project;
use scratch_blocks::{BlockRegistry, SpriteId};

use self::declarations::Declarations;
use self::lookup::BlockLookup;
pub use self::lookup::BuildOptions;
use crate::error::BuildError;
use crate::program::{Dialect, Program};

impl Program {
    /// The default for [`BuildOptions::nesting_limit`].
    pub const NESTING_LIMIT: usize = 20_000;

    /// Resolves `project` for a tool that reads it. Blocks of extensions are
    /// [`Opaque`](scratch_blocks::Implementation::Opaque); to run them, use [`Program::build`].
    pub fn new(project: Project, dialect: Dialect) -> Result<Self, BuildError> {
        let options = BuildOptions {
            dialect,
            blocks: &BlockRegistry::core(),
            nesting_limit: Self::NESTING_LIMIT,
            skips_unsupported_blocks: false,
        };
        reject_errors(build(project, BlockLookup { options, allows_opaque_blocks: true }))
    }

    /// Resolves `project`, or returns its first error.
    pub fn build(project: Project, options: BuildOptions<'_>) -> Result<Self, BuildError> {
        reject_errors(Self::build_with_errors(project, options))
    }

    /// Resolves as much of `project` as possible, and returns every error. With any, the program must not be run.
    pub fn build_with_errors(project: Project, options: BuildOptions<'_>) -> (Self, Vec<BuildError>) {
        build(project, BlockLookup { options, allows_opaque_blocks: false })
    }
}

fn reject_errors((program, errors): (Program, Vec<BuildError>)) -> Result<Program, BuildError> {
    errors.into_iter().next().map_or(Ok(program), Err)
}

fn build(mut project: Project, lookup: BlockLookup<'_>) -> (Program, Vec<BuildError>) {
    let monitors = std::mem::take(&mut project.monitors);
    let (mut declarations, sprite_blocks) = Declarations::new(project, lookup.options.dialect);
    if literals::observes_literal_types(lookup.options, sprite_blocks.iter().flatten()) {
        declarations.program.has_numeric_literals = true;
        declarations.media_names = literals::index_media_names(&declarations.program);
    }
    let mut errors = Vec::new();
    for (sprite, blocks) in (0..).map(SpriteId).zip(sprite_blocks) {
        declarations.declare_referenced_messages(sprite, &blocks);
        errors.extend(scripts::build_scripts(&mut declarations, lookup, sprite, &blocks));
    }
    monitors::build_monitors(&mut declarations, lookup.options.blocks, &monitors);
    literals::intern_symbols(&mut declarations.program);
    declarations.program.index_data();
    declarations.program.heap.freeze();
    (declarations.program, errors)
}
