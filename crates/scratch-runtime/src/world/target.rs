//! The stage, a sprite or a clone.

use scratch_ast::{Program, SpriteId};
use scratch_blocks::looks::GraphicEffect;
use scratch_blocks::motion::RotationStyle;
use scratch_stage::DrawableId;
use scratch_value::{List, math};

use super::storage::Storage;
use crate::ids::ThreadId;
use crate::type_map::TypeMap;

/// The stage, a sprite or a clone.
pub struct Target {
    pub(crate) sprite: SpriteId,
    pub(crate) drawable: DrawableId,
    pub(crate) is_clone: bool,
    pub(crate) state: TargetState,
    pub(crate) bubble: Bubble,
    /// One per script of its sprite.
    pub(crate) scripts: Vec<ScriptSlot>,
}

/// Everything that a block of the `Local` effect class can change. A worker takes it whole.
#[derive(Default)]
pub(crate) struct TargetState {
    pub storage: Storage,
    pub properties: SpriteProperties,
    pub is_dragged: bool,
    pub volume: f64,
    /// By [`SoundEffect`](scratch_blocks::sound::SoundEffect).
    pub sound_effects: [f64; 2],
    pub extension_states: TypeMap,
    /// A bit for each active extension that tracks its moves.
    pub move_listeners: u128,
    /// For an original, the size of the files that have replaced its sprite's costumes.
    pub replaced_costume_byte_count: usize,
}

/// What a clone copies from the target that it is cloned from.
#[derive(Clone, Copy)]
pub(crate) struct SpriteProperties {
    pub position: [f64; 2],
    pub direction: f64,
    /// A direction, and the unit vector that `move` uses for it.
    pub cached_heading: (f64, [f64; 2]),
    pub rotation_style: RotationStyle,
    pub size: f64,
    /// Multiplies the drawn width and height.
    pub stretch: [f64; 2],
    pub is_visible: bool,
    pub is_draggable: bool,
    pub costume: usize,
    pub effects: [f64; GraphicEffect::ALL.len()],
}

#[derive(Clone, Copy, Default)]
pub(crate) struct ScriptSlot {
    /// The script's latest thread, which may have ended.
    pub thread: ThreadId,
    /// The previous result of its edge hat.
    pub was_hat_true: bool,
}

#[derive(Default)]
pub(crate) struct Bubble {
    pub text: Vec<u16>,
    pub is_thought: bool,
    /// Counts the target's bubbles.
    pub serial: u64,
}

impl Default for SpriteProperties {
    fn default() -> Self {
        Self {
            position: [0.0; 2],
            direction: 90.0,
            cached_heading: (f64::NAN, [0.0; 2]),
            rotation_style: RotationStyle::AllAround,
            size: 100.0,
            stretch: [1.0; 2],
            is_visible: true,
            is_draggable: false,
            costume: 0,
            effects: [0.0; _],
        }
    }
}

impl TargetState {
    /// Returns the state that `sprite` was saved with.
    pub fn from_saved(program: &Program, sprite: SpriteId, list_limit: usize) -> Self {
        let (declared, info) = (&program[sprite], &program[sprite].info);
        let variables: Vec<_> = declared.variables.iter().map(|&variable| program[variable].value).collect();
        let lists = declared.lists.iter().map(|&list| List::new(program[list].items.clone(), list_limit)).collect();
        let mut properties = SpriteProperties { costume: info.costume, ..SpriteProperties::default() };
        if sprite != SpriteId::STAGE {
            properties = SpriteProperties {
                position: info.position,
                direction: math::wrap(info.direction, -179.0, 180.0),
                rotation_style: RotationStyle::from_name(&info.rotation_style).unwrap_or(RotationStyle::AllAround),
                size: info.size,
                is_visible: info.visible,
                is_draggable: info.draggable,
                ..properties
            };
        }
        Self { storage: Storage::new(&variables, lists), properties, volume: info.volume, ..Self::default() }
    }

    /// Returns the state of a clone of `self`. Scratch takes some of it from `original`, even if a clone is cloned.
    pub fn for_clone(&self, original: &Self) -> Self {
        Self {
            storage: self.storage.clone(),
            properties: self.properties,
            is_dragged: false,
            volume: 100.0,
            sound_effects: original.sound_effects,
            extension_states: original.extension_states.duplicate(),
            move_listeners: original.move_listeners,
            replaced_costume_byte_count: 0,
        }
    }
}

impl Target {
    /// Returns its sprite.
    #[inline]
    pub fn sprite_id(&self) -> SpriteId {
        self.sprite
    }

    /// Returns whether it is the stage.
    #[inline]
    pub fn is_stage(&self) -> bool {
        self.sprite == SpriteId::STAGE
    }

    /// Returns whether it is a clone.
    pub fn is_clone(&self) -> bool {
        self.is_clone
    }

    /// Returns its x and y.
    #[inline]
    pub fn position(&self) -> [f64; 2] {
        self.state.properties.position
    }

    /// Returns its direction in degrees.
    #[inline]
    pub fn direction(&self) -> f64 {
        self.state.properties.direction
    }

    /// Returns how its direction turns its costume.
    pub fn rotation_style(&self) -> RotationStyle {
        self.state.properties.rotation_style
    }

    /// Returns its size in percent.
    #[inline]
    pub fn size(&self) -> f64 {
        self.state.properties.size
    }

    /// Returns whether it is shown.
    #[inline]
    pub fn is_visible(&self) -> bool {
        self.state.properties.is_visible
    }

    /// Returns the index of its costume, from 0.
    #[inline]
    pub fn costume(&self) -> usize {
        self.state.properties.costume
    }

    /// Returns its volume in percent.
    #[inline]
    pub fn volume(&self) -> f64 {
        self.state.volume
    }

    /// Returns the amount of a graphic `effect`.
    #[inline]
    pub fn effect(&self, effect: GraphicEffect) -> f64 {
        self.state.properties.effects[effect as usize]
    }

    /// Returns the text of its bubble, as UTF-16.
    pub fn bubble(&self) -> &[u16] {
        &self.bubble.text
    }

    pub(crate) fn byte_count(&self) -> usize {
        // The stage and the orders keep about as much again for it.
        let fixed = 2 * size_of::<Self>()
            + size_of_val(&self.scripts[..])
            + self.bubble_byte_count()
            + self.state.replaced_costume_byte_count;
        fixed + self.state.storage.byte_count() + self.state.extension_states.byte_count()
    }

    /// The stage keeps a copy of the text.
    pub(crate) fn bubble_byte_count(&self) -> usize {
        2 * size_of_val(&self.bubble.text[..])
    }
}
