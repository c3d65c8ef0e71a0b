//! What a block of the `Global` effect class can do with targets, time and its thread.

use scratch_ast::SpriteId;
use scratch_blocks::results::{Deferred, Sleep};
use scratch_value::{Value, math};

use super::GlobalContext;
use crate::ids::{TargetId, ThreadId};
use crate::scheduler::{Status, Timer, TimerId, Timers};
use crate::world::Target;

/// 2024-01-01, in milliseconds since 1970.
const DETERMINISTIC_EPOCH: i64 = 1_704_067_200_000;

/// A thread that waits in a block, for [`GlobalContext::resolve`] or [`GlobalContext::wake`].
#[derive(Debug)]
pub struct PendingResult(ThreadId);

/// The microphone's level, and the frame in which it was read.
#[derive(Clone, Default)]
struct CachedLoudness(Option<(u64, f64)>);

impl GlobalContext {
    /// Returns the running target's id.
    #[inline]
    pub fn target_id(&self) -> TargetId {
        self.state.scheduler.running_target
    }

    /// Returns the target `id`, unless it has been deleted.
    #[inline]
    pub fn find_target(&self, id: TargetId) -> Option<&Target> {
        let world = &self.state.world;
        world.targets.get(id).filter(|_| !world.is_deleted(id))
    }

    /// Returns the id of the stage, or of the original of `sprite`.
    #[inline]
    pub fn original_id(&self, sprite: SpriteId) -> TargetId {
        self.state.world.original_id(sprite)
    }

    /// Iterates over the stage, the sprites and then the clones, in the order of their creation.
    pub fn iter_targets(&self) -> impl Iterator<Item = TargetId> {
        self.state.world.creation_order.iter()
    }

    /// Returns the number of clones of all sprites.
    pub fn clone_count(&self) -> usize {
        self.state.world.clone_count()
    }

    /// Calls `act` with `target` as the running target. [`GlobalContext::find_target`] tells whether it still exists.
    #[inline]
    pub fn with_target<T>(&mut self, target: TargetId, act: impl FnOnce(&mut Self) -> T) -> T {
        let previous = std::mem::replace(&mut self.state.scheduler.running_target, target);
        let result = act(self);
        self.state.scheduler.running_target = previous;
        result
    }

    /// Returns the stage, or the original of `sprite`.
    #[inline]
    pub fn original(&self, sprite: SpriteId) -> &Target {
        self.state.world.original(sprite)
    }

    /// JavaScript's `Math.random`.
    #[inline]
    pub fn random(&mut self) -> f64 {
        self.state.world.generator.next_fraction()
    }

    /// Returns the milliseconds since 1970, and the offset of local time from UTC.
    pub fn read_calendar(&mut self) -> (i64, i64) {
        let state = &mut self.state;
        if !state.settings.deterministic {
            return state.host.calendar();
        }
        state.clock.calendar_read_count += 1;
        (DETERMINISTIC_EPOCH + state.clock.frame_time as i64 + state.clock.calendar_read_count - 1, 0)
    }

    /// Returns the microphone's level from 0 to 100, or -1 without one. It is constant during a frame.
    pub fn read_loudness(&mut self) -> f64 {
        let state = &mut self.state;
        let CachedLoudness(cached) = state.extensions.states.get_or_default::<(), CachedLoudness>();
        cached.take_if(|(frame, _)| *frame != state.clock.frame_count);
        cached.get_or_insert_with(|| (state.clock.frame_count, state.host.loudness())).1
    }

    /// Erases the pen layer.
    pub fn clear_pen_layer(&mut self) {
        self.state.world.stage.clear_pen_layer();
        self.request_redraw();
    }

    /// Draws the running target on the pen layer.
    #[inline]
    pub fn stamp(&mut self) {
        let drawable = self.target().drawable;
        self.state.world.stage.draw_stamp(drawable);
        self.request_redraw();
    }

    /// Blocks the running thread as JavaScript's `setTimeout` would, which takes the delay as a 32-bit integer.
    pub fn sleep_seconds(&mut self, seconds: f64) -> Sleep {
        self.sleep_and_clear_bubble(seconds, None)
    }

    pub(crate) fn sleep_and_clear_bubble(&mut self, seconds: f64, bubble: Option<(TargetId, u64)>) -> Sleep {
        self.set_timer(math::to_int32(1000.0 * seconds).into(), bubble);
        Sleep(true)
    }

    /// Blocks the running thread until the first frame that is at least `milliseconds` later.
    pub(super) fn set_timer(&mut self, milliseconds: f64, bubble: Option<(TargetId, u64)>) -> TimerId {
        let state = &mut self.state;
        state.try_reserve_memory(Timers::TIMER_BYTE_COUNT);
        let timer = Timer { thread: state.scheduler.block_running_thread(), bubble };
        state.scheduler.timers.set(state.clock.frame_time + if milliseconds > 0.0 { milliseconds } else { 0.0 }, timer)
    }

    /// Blocks the running thread in a command, until [`GlobalContext::wake`] receives the [`PendingResult`].
    pub fn sleep(&mut self) -> (Sleep, PendingResult) {
        (Sleep(true), self.defer().1)
    }

    /// Resumes the command of `pending` when the next frame's scripts begin, unless its script has been stopped.
    pub fn wake(&mut self, pending: PendingResult) {
        self.resolve(pending, Value::ZERO);
    }

    /// Makes a deferred reporter report `value` at once.
    pub fn report(&mut self, value: Value) -> Deferred {
        if let Some(thread) = self.running_thread() {
            thread.deferred_value = value;
        }
        Deferred(false)
    }

    /// Blocks the running thread in a deferred reporter, until the [`PendingResult`] is resolved.
    pub fn defer(&mut self) -> (Deferred, PendingResult) {
        (Deferred(true), PendingResult(self.state.scheduler.block_running_thread()))
    }

    /// Makes the deferred reporter of `pending` report `value` when the next frame's scripts begin.
    /// Does nothing if its script has been stopped or restarted.
    pub fn resolve(&mut self, PendingResult(id): PendingResult, value: Value) {
        let scheduler = &mut self.state.scheduler;
        if let Some(thread) = scheduler.threads.get_mut(id).filter(|thread| thread.status == Status::Blocked) {
            thread.deferred_value = value;
            scheduler.resumed.push(id);
        }
    }
}
