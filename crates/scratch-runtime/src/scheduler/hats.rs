//! Finds the scripts that an event starts.

use rustc_hash::FxHashMap;
use scratch_ast::{Arg, Program, SpriteId};
use scratch_blocks::control::control_start_as_clone;
use scratch_blocks::event::{event_whenbackdropswitchesto, event_whenbroadcastreceived, event_whenkeypressed};
use scratch_blocks::{BlockRegistry, BlockSpec, Implementation, MessageId};

use crate::ids::TargetId;
use crate::input::Key;
use crate::world::World;

/// An event that some script's hat waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Trigger(usize);

impl From<MessageId> for Trigger {
    #[inline]
    fn from(message: MessageId) -> Self {
        Self(message.0 as usize)
    }
}

#[derive(Clone, Default)]
struct Listeners {
    /// Whether a running script restarts. If not, it ignores the event.
    restarts: bool,
    /// In the order of the program, and so sorted by sprite.
    scripts: Vec<(SpriteId, u32)>,
    /// Those scripts for each target, in the order in which they start, as of `order_version`.
    cached_starts: Vec<(TargetId, u32)>,
    order_version: u64,
}

impl Listeners {
    fn scripts_of(&self, sprite: SpriteId) -> &[(SpriteId, u32)] {
        let start = self.scripts.partition_point(|&(owner, _)| owner < sprite);
        &self.scripts[start..self.scripts.partition_point(|&(owner, _)| owner <= sprite)]
    }

    fn list_starts(&self, world: &World, starts: &mut Vec<(TargetId, u32)>) {
        /// Below this fraction of all targets, sorting the listeners costs less than scanning the execution order.
        const SPARSE_RATIO: usize = 32;
        let (mut previous_sprite, mut scripts) = (None, &self.scripts[..0]);
        let mut add_target = |target: TargetId| {
            let sprite = world.targets[target].sprite;
            // Clones of one sprite tend to be adjacent.
            if previous_sprite.replace(sprite) != Some(sprite) {
                scripts = self.scripts_of(sprite);
            }
            starts.extend(scripts.iter().map(|&(_, script)| (target, script)));
        };
        let sprites = self.scripts.chunk_by(|left, right| left.0 == right.0);
        let instances = sprites.map(|scripts| &world.sprites[scripts[0].0.0 as usize].instances);
        if SPARSE_RATIO * instances.clone().map(|instances| instances.len()).sum::<usize>() < world.targets.len() {
            let mut targets: Vec<_> = instances.flat_map(|instances| instances.iter()).collect();
            targets.sort_by_cached_key(|&target| world.execution_order.index_of(target));
            targets.into_iter().rev().for_each(add_target);
        } else {
            world.execution_order.iter().rev().for_each(&mut add_target);
        }
    }
}

#[derive(Default)]
pub(crate) struct HatIndex {
    /// Those of the messages come first.
    listeners: Vec<Listeners>,
    /// By opcode, and by the upper-case value of the hat's first field or `None` for any.
    triggers: FxHashMap<(&'static str, Option<String>), Trigger>,
    pub clone_start: Option<Trigger>,
    /// In the order of evaluation.
    pub edge_hats: Vec<Trigger>,
    pub frame_hats: Vec<Trigger>,
    pub keys: FxHashMap<Key, Trigger>,
    /// For each backdrop.
    pub backdrops: Vec<Option<Trigger>>,
}

impl HatIndex {
    pub fn new(program: &Program, blocks: &BlockRegistry) -> Self {
        let listeners = vec![Listeners { restarts: true, ..Listeners::default() }; program.messages.len()];
        let mut index = Self { listeners, ..Self::default() };
        for (script_index, script) in (0..).zip(&program.scripts) {
            let hat = &program[script.hat];
            let field =
                hat.args.first().and_then(Arg::literal).map(|value| program.heap.to_string(value).to_uppercase());
            let triggers = if *hat.block == event_whenbroadcastreceived {
                [field.and_then(|name| program.messages.get(&name)).map(|&message| message.into()), None]
            } else {
                [Some(index.add_trigger(hat.block, None)), field.map(|field| index.add_trigger(hat.block, Some(field)))]
            };
            for Trigger(trigger) in triggers.into_iter().flatten() {
                index.listeners[trigger].scripts.push((script.sprite, script_index));
            }
        }
        index.clone_start = index.find_trigger(&control_start_as_clone, None);
        [index.edge_hats, index.frame_hats] = [Implementation::EdgeHat, Implementation::FrameHat].map(|kind| {
            let hats = blocks.specs().iter().filter(|spec| spec.implementation == kind);
            hats.filter_map(|spec| index.find_trigger(spec, None)).collect()
        });
        let key_triggers = index.triggers.iter().filter(|((opcode, _), _)| *opcode == event_whenkeypressed.opcode);
        index.keys = key_triggers
            .filter_map(|((_, field), &trigger)| {
                Some((Key::from_hat_field(field.as_ref()?, program.dialect)?, trigger))
            })
            .collect();
        let backdrops = program[SpriteId::STAGE].info.costumes.iter();
        index.backdrops =
            backdrops.map(|backdrop| index.find_trigger(&event_whenbackdropswitchesto, Some(&backdrop.name))).collect();
        index
    }

    fn add_trigger(&mut self, hat: &'static BlockSpec, field: Option<String>) -> Trigger {
        *self.triggers.entry((hat.opcode, field)).or_insert_with(|| {
            let restarts = hat.implementation == Implementation::RestartingHat;
            self.listeners.push(Listeners { restarts, ..Listeners::default() });
            Trigger(self.listeners.len() - 1)
        })
    }

    /// Returns the trigger of the scripts under `hat`, or of those whose first field is `field` in any case.
    pub fn find_trigger(&self, hat: &'static BlockSpec, field: Option<&str>) -> Option<Trigger> {
        self.triggers.get(&(hat.opcode, field.map(str::to_uppercase))).copied()
    }

    #[inline]
    pub fn restarts(&self, Trigger(trigger): Trigger) -> bool {
        self.listeners[trigger].restarts
    }

    /// Returns `sprite`'s script at `index` among those that `trigger` starts.
    #[inline]
    pub fn get_script(&self, Trigger(trigger): Trigger, sprite: SpriteId, index: usize) -> Option<u32> {
        self.listeners[trigger].scripts_of(sprite).get(index).map(|&(_, script)| script)
    }

    /// Takes each target and script that `trigger` starts, front to back. [`HatIndex::restore_starts`] caches them again.
    #[inline]
    pub fn take_starts(&mut self, Trigger(trigger): Trigger, world: &World) -> Vec<(TargetId, u32)> {
        let listeners = &mut self.listeners[trigger];
        let mut starts = std::mem::take(&mut listeners.cached_starts);
        if std::mem::replace(&mut listeners.order_version, world.order_version) != world.order_version {
            starts.clear();
            listeners.list_starts(world, &mut starts);
        }
        starts
    }

    /// Keeps `starts` unless they are so many that a cache per trigger would multiply the memory that clones take.
    #[inline]
    pub fn restore_starts(&mut self, Trigger(trigger): Trigger, starts: Vec<(TargetId, u32)>) {
        const MAX_CACHED_STARTS: usize = 4096;
        let listeners = &mut self.listeners[trigger];
        if starts.len() <= MAX_CACHED_STARTS {
            listeners.cached_starts = starts;
        } else {
            listeners.order_version = 0;
        }
    }
}
