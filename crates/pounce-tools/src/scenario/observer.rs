//! Observes what happens inside a frame, through blocks that are inserted into the project before it is compiled.
//!
//! No block is inserted after one that may suspend its script, because that would change when a loop yields.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use sb3_loader::{Block, Input};
use scratch_ast::SpriteId;
use scratch_blocks::control::control_stop;
use scratch_blocks::event::{event_broadcast, event_broadcastandwait};
use scratch_blocks::inputs::Exact;
use scratch_blocks::{BlockRegistry, BlockSet, BlockSpec, Effects, ResultType};
use scratch_runtime::{Extension, GlobalContext, Obstacle};
use scratch_value::Value;

use super::event_log::{EventKind, EventLog};
use crate::rewriting::{append_block, insert_blocks};

scratch_blocks::blocks! {
    trait ObserverBlocks for Custom {
        observer_checkContacts(Global): "record the contacts of this sprite";
        observer_logBroadcast(Global, NAME: Exact) -> Value: "record the message {}, and report it";
    }
}

/// A contact that a test asks about.
pub struct Contact {
    pub sprite: SpriteId,
    pub obstacle: Obstacle,
    /// The last frame during which an instance of `sprite` touched `obstacle`, or 0.
    pub last_frame: AtomicU64,
}

/// The extension that implements the inserted blocks. Clones share their state.
#[derive(Clone)]
pub struct Observer {
    pub contacts: Arc<[Contact]>,
    pub events: EventLog,
}

impl Extension for Observer {
    type TargetState = ();

    fn blocks() -> BlockSet<GlobalContext> {
        Self::bind()
    }
}

impl ObserverBlocks<GlobalContext> for Observer {
    /// A contact begins and ends only when one of its two targets changes, so checking the running target suffices.
    fn observer_checkContacts(context: &mut GlobalContext) {
        let contacts = Arc::clone(&context.extension::<Self>().contacts);
        let (frame, target, sprite) = (context.frame_count(), context.target_id(), context.target().sprite_id());
        for contact in contacts.iter().filter(|contact| contact.last_frame.load(Relaxed) != frame) {
            let obstacle = match contact.obstacle {
                obstacle if contact.sprite == sprite => obstacle,
                Obstacle::Sprite(other) if other == sprite => Obstacle::Sprite(contact.sprite),
                _ => continue,
            };
            if context.is_touching_obstacle(target, obstacle) {
                contact.last_frame.store(frame, Relaxed);
            }
        }
    }

    fn observer_logBroadcast(context: &mut GlobalContext, name: Value) -> Value {
        context.extension::<Self>().events.record_event(EventKind::Broadcast, || context.heap().to_string(name));
        name
    }
}

/// Returns whether `spec` is one of the inserted blocks.
pub fn is_observer_block(spec: &BlockSpec) -> bool {
    BLOCKS.contains(&spec)
}

/// Inserts a contact check into one sprite's `blocks`, before and after each command that may change the sprite. The
/// check before a command sees the contacts that a glide has made.
pub fn observe_contacts(blocks: &mut Vec<Block>, registry: &BlockRegistry) {
    let find_change = |block: &Block| {
        let spec = registry.get(&block.opcode).filter(|spec| spec.result == ResultType::None)?;
        (spec.effects.contains(Effects::WRITES_LOCAL) || *spec == control_stop).then_some(spec)
    };
    insert_blocks(blocks, |_, previous, next| {
        let is_after_change = previous.and_then(find_change).is_some_and(|spec| !spec.affects_control_flow());
        (is_after_change || next.and_then(find_change).is_some()).then(|| (&observer_checkContacts, Vec::new()))
    });
}

/// Makes each broadcast in one sprite's `blocks` record its message, even if no script receives it.
pub fn observe_broadcasts(blocks: &mut Vec<Block>) {
    let find_input = |block: &Block| {
        let is_broadcast = [event_broadcast.opcode, event_broadcastandwait.opcode].contains(&&*block.opcode);
        block.inputs.iter().position(|(name, _)| is_broadcast && name == event_broadcast.inputs[0].name)
    };
    let find_constant = |blocks: &[Block], input: &Input| match *input {
        Input::Block(menu) if blocks[menu].shadow => Some(Input::Literal(blocks[menu].fields.first()?.value)),
        Input::Literal(_) | Input::Broadcast(_) => Some(input.clone()),
        _ => None,
    };
    // Scratch resolves a constant message by other rules than a computed one, so it must stay constant.
    insert_blocks(blocks, |blocks, _, next| {
        Some((&observer_logBroadcast, vec![find_constant(blocks, &next?.inputs[find_input(next?)?].1)?]))
    });
    for index in 0..blocks.len() {
        if let Some(input_index) = find_input(&blocks[index])
            && let input = blocks[index].inputs[input_index].1.clone()
            && find_constant(blocks, &input).is_none()
        {
            let reporter = append_block(blocks, index, &observer_logBroadcast, vec![input]);
            blocks[index].inputs[input_index].1 = Input::Block(reporter);
        }
    }
}
