//! The unit of attribution in a profile.

use scratch_ast::{ProcedureId, Program, SpriteId};
use scratch_lower::Source;

/// A script or a custom block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Routine {
    /// An index into `Program::scripts`.
    Script(usize),
    /// A custom block.
    Procedure(ProcedureId),
}

impl From<Source> for Routine {
    fn from(source: Source) -> Self {
        match source {
            Source::Script(script) | Source::Condition(script) => Self::Script(script),
            Source::Procedure { procedure, .. } => Self::Procedure(procedure),
        }
    }
}

impl Routine {
    /// Returns the sprite that defines the routine.
    pub fn sprite(self, program: &Program) -> SpriteId {
        match self {
            Self::Script(index) => program.scripts[index].sprite,
            Self::Procedure(procedure) => program[procedure].sprite,
        }
    }

    /// Returns the hat or label as the editor shows it. A sprite's second script with the same hat ends in `#2`.
    pub fn title(self, program: &Program) -> String {
        match self {
            Self::Procedure(procedure) => program[procedure].title(),
            Self::Script(index) => {
                let (title, sprite) = (program.title(&program.scripts[index]), self.sprite(program));
                let earlier_scripts = program.scripts[..index].iter().filter(|script| script.sprite == sprite);
                match earlier_scripts.filter(|script| program.title(script) == title).count() {
                    0 => title,
                    duplicate_count => format!("{title} #{}", duplicate_count + 1),
                }
            }
        }
    }
}
