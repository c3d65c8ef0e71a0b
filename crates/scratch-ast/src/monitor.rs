//! The monitors on the stage.

use sb3_loader::MonitorMode;
use scratch_blocks::{BlockSpec, ListId, SpriteId, VariableId};
use scratch_value::Value;

/// A monitor on the stage.
#[derive(Clone, Debug)]
pub struct Monitor {
    /// What it shows.
    pub subject: Subject,
    /// The sprite that the subject belongs to.
    pub sprite: SpriteId,
    /// Its appearance.
    pub mode: MonitorMode,
    /// The offset of its top left corner from the stage's, or `None` if it is placed automatically.
    pub position: Option<[f64; 2]>,
    /// A list's width and height, or 0 for the default.
    pub size: [f64; 2],
    /// Whether it is shown initially.
    pub visible: bool,
}

impl Monitor {
    /// Returns whether it has a slider.
    pub fn is_slider(&self) -> bool {
        matches!(self.mode, MonitorMode::Slider { .. })
    }
}

/// What a monitor shows.
#[derive(Clone, Debug)]
pub enum Subject {
    /// A variable.
    Variable(VariableId),
    /// A list.
    List(ListId),
    /// A reporter, with a value for each input.
    Reporter(&'static BlockSpec, Vec<Value>),
}

impl Subject {
    /// Returns whether `self` and `other` are the same variable or the same list.
    pub fn is_same_data(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Variable(left), Self::Variable(right)) => left == right,
            (Self::List(left), Self::List(right)) => left == right,
            _ => false,
        }
    }
}
