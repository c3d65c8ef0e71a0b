//! TurboWarp's More Timers extension.

use scratch_blocks::inputs::{Exact, Name, Number};
use scratch_blocks::results::StringValue;
use scratch_blocks::{BlockSet, Symbol};
use scratch_runtime::{Extension, ExtensionInfo, GlobalContext, Program};
use scratch_value::Value;

use super::symbol_map::{MapKey, SymbolMap, count_growth, join_names};
use crate::javascript;

scratch_blocks::menu! {
    enum Comparison (ignores_case: false) { Greater = ">", Less = "<" }
}

scratch_blocks::blocks! {
    trait TimerBlocks for TurboWarp {
        lmsTimers_whenTimerOp(Global, TIMER: Name, OP: Comparison, NUM: Exact) -> bool: "when timer {} {} {}" as EdgeHat;
        lmsTimers_startResetTimer(Global, TIMER: Name): "start/reset timer {}";
        lmsTimers_valueOfTimer(Global, TIMER: Name) -> Value: "timer {}";
        lmsTimers_pauseTimer(Global, TIMER: Name): "pause timer {}";
        lmsTimers_resumeTimer(Global, TIMER: Name): "resume timer {}";
        lmsTimers_setTimer(Global, TIMER: Name, NUM: Number): "set timer {} to {}";
        lmsTimers_changeTimer(Global, TIMER: Name, NUM: Number): "change timer {} by {}";
        lmsTimers_removeTimer(Global, TIMER: Name): "remove timer {}";
        lmsTimers_removeTimers(Global): "remove all timers";
        lmsTimers_timerExists(ReadGlobal, TIMER: Name) -> bool: "timer {} exists?";
        lmsTimers_listExistingTimers(Global) -> StringValue: "list existing timers" + IDEMPOTENT;
    }
}

#[derive(Default)]
pub(crate) struct MoreTimers {
    timers: SymbolMap<Timer>,
}

/// Its times are in milliseconds.
#[derive(Clone, Copy)]
struct Timer {
    /// When it was last started or resumed, or `None` while it is paused.
    start_time: Option<f64>,
    /// Its value at that moment.
    offset: f64,
}

pub(crate) fn create(_: &Program) -> MoreTimers {
    MoreTimers::default()
}

impl Extension for MoreTimers {
    const INFO: ExtensionInfo =
        ExtensionInfo { id: "lmsTimers", name: "More Timers", path: "Lily/MoreTimers.js", differences: "" };
    type TargetState = ();

    fn blocks() -> BlockSet<GlobalContext> {
        Self::bind()
    }

    fn byte_count(&self) -> usize {
        self.timers.byte_count()
    }

    fn on_green_flag(context: &mut GlobalContext) {
        Self::lmsTimers_removeTimers(context);
    }
}

impl TimerBlocks<GlobalContext> for MoreTimers {
    fn lmsTimers_whenTimerOp(
        context: &mut GlobalContext,
        name: Symbol,
        comparison: Option<Comparison>,
        bound: Value,
    ) -> bool {
        let bound = javascript::to_number(context.heap(), bound);
        read_seconds(context, name).zip(comparison).is_some_and(|(seconds, comparison)| match comparison {
            Comparison::Greater => seconds > bound,
            Comparison::Less => seconds < bound,
        })
    }

    fn lmsTimers_startResetTimer(context: &mut GlobalContext, name: Symbol) {
        start_timer(context, name, 0.0);
    }

    fn lmsTimers_valueOfTimer(context: &mut GlobalContext, name: Symbol) -> Value {
        read_seconds(context, name).map_or(Value::EMPTY, Value::number)
    }

    fn lmsTimers_pauseTimer(context: &mut GlobalContext, name: Symbol) {
        if let Some(seconds) = read_seconds(context, name) {
            store_timer(context, name, Timer { start_time: None, offset: seconds * 1000.0 });
        }
    }

    fn lmsTimers_resumeTimer(context: &mut GlobalContext, name: Symbol) {
        if let Some(Timer { start_time: None, offset }) = find_timer(context, name) {
            start_timer(context, name, offset);
        }
    }

    fn lmsTimers_setTimer(context: &mut GlobalContext, name: Symbol, seconds: f64) {
        start_timer(context, name, seconds * 1000.0);
    }

    fn lmsTimers_changeTimer(context: &mut GlobalContext, name: Symbol, seconds: f64) {
        match find_timer(context, name) {
            Some(timer) => store_timer(context, name, Timer { offset: timer.offset + seconds * 1000.0, ..timer }),
            None => start_timer(context, name, seconds * 1000.0),
        }
    }

    fn lmsTimers_removeTimer(context: &mut GlobalContext, name: Symbol) {
        let key = MapKey::new(context.heap(), name);
        context.extension_mut::<Self>().timers.remove(&key);
    }

    fn lmsTimers_removeTimers(context: &mut GlobalContext) {
        context.extension_mut::<Self>().timers = SymbolMap::default();
    }

    fn lmsTimers_timerExists(context: &GlobalContext, name: Symbol) -> bool {
        find_timer(context, name).is_some()
    }

    fn lmsTimers_listExistingTimers(context: &mut GlobalContext) -> StringValue {
        let names = context.extension::<Self>().timers.list_names(context.heap(), &context.program().symbols);
        join_names(context, &names)
    }
}

/// Returns a time in whole milliseconds. Only in a deterministic run does it stand still during a frame.
fn read_clock(context: &mut GlobalContext) -> f64 {
    if context.settings().deterministic { context.frame_time().floor() } else { context.read_calendar().0 as f64 }
}

fn find_timer(context: &GlobalContext, name: Symbol) -> Option<Timer> {
    context.extension::<MoreTimers>().timers.get(context.heap(), name)
}

fn read_seconds(context: &mut GlobalContext, name: Symbol) -> Option<f64> {
    let Timer { start_time, offset } = find_timer(context, name)?;
    Some((start_time.map_or(0.0, |start_time| read_clock(context) - start_time) + offset) / 1000.0)
}

fn start_timer(context: &mut GlobalContext, name: Symbol, offset: f64) {
    let start_time = Some(read_clock(context));
    store_timer(context, name, Timer { start_time, offset });
}

fn store_timer(context: &mut GlobalContext, name: Symbol, timer: Timer) {
    let key = MapKey::new(context.heap(), name);
    let growth = context.extension_mut::<MoreTimers>().timers.set(key, timer);
    count_growth(context, growth);
}
