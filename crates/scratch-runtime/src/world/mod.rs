//! The targets, their orders, the stage and the heap.

mod generator;
mod sprite;
mod storage;
mod target;
mod target_mut;

use std::sync::Arc;

use scratch_ast::{Program, SpriteId, VariableId};
use scratch_blocks::Effects;
use scratch_stage::{OrderedList, Stage, StageOptions};
use scratch_value::{Heap, Value};
use slotmap::SlotMap;

pub(crate) use self::generator::Generator;
pub(crate) use self::sprite::SpriteState;
pub use self::sprite::{add_custom_fonts, create_costume_source, is_svg_file};
pub use self::target::Target;
pub(crate) use self::target::{Bubble, ScriptSlot, TargetState};
pub use self::target_mut::TargetMut;
use crate::ids::TargetId;
use crate::settings::Settings;

pub(crate) struct World {
    pub program: Arc<Program>,
    pub heap: Heap,
    pub stage: Stage,
    pub generator: Generator,
    pub needs_redraw: bool,
    pub sprites: Vec<SpriteState>,
    pub targets: SlotMap<TargetId, Target>,
    pub creation_order: OrderedList<TargetId>,
    /// From back to front, which is the reverse of the order in which hats start. Unlike the layers, it has no bubbles.
    pub execution_order: OrderedList<TargetId>,
    /// Counts the changes of `execution_order`, from 1.
    pub order_version: u64,
    /// Clones that are in no order any more. The code that deleted one may still write to its storage.
    deleted_clones: Vec<TargetId>,
}

impl World {
    /// Returns a world with no targets.
    pub fn new(program: Arc<Program>, settings: &Settings) -> Self {
        let reads_colors = program.effects().contains(Effects::READS_COLORS);
        let mut stage = Stage::new(StageOptions {
            width: settings.stage_size[0],
            height: settings.stage_size[1],
            fencing: settings.fencing,
            size_limits: settings.fencing,
            high_quality_pen: settings.high_quality_pen,
            records_pen: settings.is_drawn || reads_colors,
            picture_limit: settings.picture_limit,
            turbowarp_svg: program.follows_turbowarp(),
        });
        if !reads_colors {
            stage.disable_color_queries();
        }
        let mut heap = program.heap.fork();
        heap.set_max_deferred_bytes(settings.memory_limit / 4);
        let sprite_ids = (0..program.sprites.len() as u32).map(SpriteId);
        Self {
            sprites: sprite_ids.map(|sprite| SpriteState::new(&program, sprite, &mut stage)).collect(),
            heap,
            program,
            stage,
            generator: Generator::new(settings.seed),
            needs_redraw: false,
            targets: SlotMap::with_key(),
            creation_order: OrderedList::default(),
            execution_order: OrderedList::default(),
            order_version: 1,
            deleted_clones: Vec::new(),
        }
    }

    /// Adds the stage and each sprite as the project saved them.
    pub fn add_originals(&mut self, list_limit: usize) {
        let program = Arc::clone(&self.program);
        let mut layers: Vec<_> = (0..program.sprites.len() as u32).map(SpriteId).collect();
        layers[1..].sort_by(|&left, &right| program[left].info.layer_order.total_cmp(&program[right].info.layer_order));
        for sprite in layers {
            let (shared, state) =
                (&mut self.sprites[sprite.0 as usize], TargetState::from_saved(&program, sprite, list_limit));
            let costume = shared.costumes[state.properties.costume];
            let drawable = if sprite == SpriteId::STAGE {
                self.stage.add_backdrop(costume)
            } else {
                self.stage.add_sprite(costume)
            };
            self.stage.set_position(drawable, state.properties.position);
            self.stage.set_visible(drawable, state.properties.is_visible);
            let scripts = vec![ScriptSlot::default(); shared.scripts.len()];
            let id = self.targets.insert(Target {
                sprite,
                drawable,
                is_clone: false,
                state,
                bubble: Bubble::default(),
                scripts,
            });
            shared.original = id;
            shared.instances.push(id);
            self.execution_order.push(id);
            self.target_mut(id).update_orientation();
        }
        self.creation_order = self.sprites.iter().map(|sprite| sprite.original).collect();
    }

    #[inline(always)]
    pub fn target_mut(&mut self, id: TargetId) -> TargetMut<'_> {
        TargetMut {
            target: &mut self.targets[id],
            sprites: &self.sprites,
            stage: &mut self.stage,
            needs_redraw: &mut self.needs_redraw,
        }
    }

    #[inline]
    pub fn original_id(&self, sprite: SpriteId) -> TargetId {
        self.sprites[sprite.0 as usize].original
    }

    #[inline]
    pub fn original(&self, sprite: SpriteId) -> &Target {
        &self.targets[self.original_id(sprite)]
    }

    pub fn original_mut(&mut self, sprite: SpriteId) -> &mut Target {
        &mut self.targets[self.sprites[sprite.0 as usize].original]
    }

    /// Returns what `target` shares with its sprite's other instances.
    #[inline]
    pub fn sprite_of(&self, target: TargetId) -> &SpriteState {
        &self.sprites[self.targets[target].sprite.0 as usize]
    }

    #[inline]
    pub fn script_slot(&mut self, target: TargetId, script: u32) -> &mut ScriptSlot {
        let target = &mut self.targets[target];
        &mut target.scripts[script as usize - self.sprites[target.sprite.0 as usize].scripts.start]
    }

    /// Returns a variable of the stage or of an original sprite.
    pub fn get_variable(&self, id: VariableId) -> Value {
        let variable = &self.program[id];
        self.original(variable.owner).state.storage.variables()[variable.slot as usize]
    }

    pub fn set_variable(&mut self, id: VariableId, value: Value) {
        let (owner, slot) = (self.program[id].owner, self.program[id].slot);
        self.original_mut(owner).state.storage.variables_mut()[slot as usize] = value;
    }

    pub fn clone_count(&self) -> usize {
        self.creation_order.len() - self.sprites.len()
    }

    /// Adds a clone behind `source_id`.
    pub fn add_clone(&mut self, source_id: TargetId) -> TargetId {
        let source = &self.targets[source_id];
        let sprite = source.sprite;
        self.needs_redraw |= source.is_visible();
        let clone = Target {
            sprite,
            drawable: self.stage.add_clone(source.drawable),
            is_clone: true,
            state: source.state.for_clone(&self.original(sprite).state),
            bubble: Bubble::default(),
            scripts: source
                .scripts
                .iter()
                .map(|slot| ScriptSlot { was_hat_true: slot.was_hat_true, ..ScriptSlot::default() })
                .collect(),
        };
        let id = self.targets.insert(clone);
        self.creation_order.push(id);
        self.sprites[sprite.0 as usize].instances.push(id);
        self.execution_order.insert_before(source_id, id);
        self.order_version += 1;
        id
    }

    /// Removes the clone `id` from the stage and every order. [`World::free_deleted_clones`] frees it.
    pub fn delete_clone(&mut self, id: TargetId) {
        let clone = &mut self.targets[id];
        self.needs_redraw |= self.stage.hide_bubble(clone.drawable) | clone.is_visible();
        self.stage.remove(clone.drawable);
        self.sprites[clone.sprite.0 as usize].instances.remove(id);
        self.creation_order.remove(id);
        self.execution_order.remove(id);
        self.order_version += 1;
        self.deleted_clones.push(id);
    }

    /// Returns whether the clone `id` has been deleted and not yet freed.
    #[inline]
    pub fn is_deleted(&self, id: TargetId) -> bool {
        !self.deleted_clones.is_empty() && self.creation_order.index_of(id).is_none()
    }

    /// Must not be called while generated code is running.
    #[inline]
    pub fn free_deleted_clones(&mut self) {
        while let Some(clone) = self.deleted_clones.pop() {
            self.targets.remove(clone);
        }
    }

    /// Moves the sprite `id` forward by `layer_count` in the layers and in the execution order.
    pub fn move_forward(&mut self, id: TargetId, layer_count: f64) {
        self.stage.move_layers(self.targets[id].drawable, layer_count);
        // The stage stays first.
        let has_moved = self.execution_order.move_item(id, |index| ((index as f64 + layer_count) as usize).max(1));
        self.order_version += u64::from(has_moved);
    }

    /// Returns whether `id` touches any instance of `sprite` that is not being dragged.
    pub fn is_touching_sprite(&mut self, id: TargetId, sprite: SpriteId) -> bool {
        let instances = self.sprites[sprite.0 as usize].instances.iter().map(|other| &self.targets[other]);
        let drawables = instances.filter(|other| !other.state.is_dragged).map(|other| other.drawable);
        self.stage.is_touching_any(self.targets[id].drawable, drawables)
    }

    /// Returns the frontmost sprite at `client_position`, or else the stage.
    pub fn pick_target(&mut self, client_position: [f64; 2]) -> TargetId {
        let drawable = self.stage.pick(client_position);
        let picked = self.creation_order.iter().find(|&id| Some(self.targets[id].drawable) == drawable);
        picked.unwrap_or(self.original_id(SpriteId::STAGE))
    }

    pub fn target_byte_count(&self) -> usize {
        self.targets.values().map(Target::byte_count).sum()
    }
}
