//! TurboWarp's Tween extension.

mod easing;

use scratch_blocks::inputs::{Number, VariableById};
use scratch_blocks::results::Retry;
use scratch_blocks::{BlockSet, VariableId};
use scratch_runtime::{DataContext, Extension, ExtensionInfo, GlobalContext, LocalContext, Program, ThreadState};
use scratch_value::{Heap, Value};

use self::easing::{Curve, Direction, ease};
use crate::javascript;

scratch_blocks::menu! {
    enum Property (ignores_case: false) { X = "x position", Y = "y position", Direction = "direction", Size = "size" }
}

scratch_blocks::blocks! {
    trait TweeningBlocks for TurboWarp {
        jeremygamerTweening_tweenValue(Pure, MODE: Curve, DIRECTION: Direction, START: Number, END: Number, AMOUNT: Number)
            -> f64: "{} ease {} {} to {} by {}%";
        jeremygamerTweening_tweenVariable(
            Data, VAR: VariableById, VALUE: Number, SEC: Number, MODE: Curve, DIRECTION: Direction
        ) -> Retry: "tween variable {} to {} over {} seconds using {} ease {}";
        jeremygamerTweening_tweenXY(Local, X: Number, Y: Number, SEC: Number, MODE: Curve, DIRECTION: Direction)
            -> Retry: "tween to x: {} y: {} over {} seconds using {} ease {}";
        jeremygamerTweening_tweenProperty(
            Local, PROPERTY: Property, VALUE: Number, SEC: Number, MODE: Curve, DIRECTION: Direction
        ) -> Retry: "tween {} to {} over {} seconds using {} ease {}";
    }
}

pub(crate) struct Tween;

/// The start time and initial values of the thread's tween, while it has one.
#[derive(Default)]
struct RunningTween(Option<(f64, [Value; 2])>);

impl ThreadState for RunningTween {
    fn visit_values_mut(&mut self, visit: &mut dyn FnMut(&mut [Value])) {
        self.0.iter_mut().for_each(|(_, values)| visit(values));
    }
}

/// The inputs that all tweens share: seconds, curve and direction.
type Timing = (f64, Option<Curve>, Option<Direction>);

pub(crate) fn create(_: &Program) -> Tween {
    Tween
}

impl Extension for Tween {
    const INFO: ExtensionInfo = ExtensionInfo {
        id: "jeremygamerTweening",
        name: "Tween",
        path: "JeremyGamer13/tween.js",
        differences: "In a block that runs without screen refresh, a tween yields after two tries, where TurboWarp retries it until the frame's time has run out.",
    };
    type TargetState = ();

    fn blocks() -> BlockSet<GlobalContext> {
        Self::bind()
    }
}

impl TweeningBlocks<GlobalContext> for Tween {
    fn jeremygamerTweening_tweenValue(
        _: &Heap,
        curve: Option<Curve>,
        direction: Option<Direction>,
        start: f64,
        end: f64,
        percent: f64,
    ) -> f64 {
        curve.map_or(start, |curve| ease(curve, direction, percent / 100.0) * (end - start) + start)
    }

    fn jeremygamerTweening_tweenVariable(
        context: &mut DataContext,
        variable: Option<VariableId>,
        end: f64,
        seconds: f64,
        curve: Option<Curve>,
        direction: Option<Direction>,
    ) -> Retry {
        let (Some(variable), target) = (variable, context.target_id()) else { return Retry(false) };
        let current = [context.get_variable(target, variable), Value::ZERO];
        let ([value, _], retry) = advance_tween(context, current, [end, 0.0], (seconds, curve, direction));
        context.set_variable(target, variable, value);
        retry
    }

    fn jeremygamerTweening_tweenXY(
        context: &mut LocalContext,
        x: f64,
        y: f64,
        seconds: f64,
        curve: Option<Curve>,
        direction: Option<Direction>,
    ) -> Retry {
        let current = context.target().position().map(Value::number);
        let (position, retry) = advance_tween(context, current, [x, y], (seconds, curve, direction));
        let position = position.map(|coordinate| context.heap().to_number(coordinate));
        context.move_to(position);
        retry
    }

    fn jeremygamerTweening_tweenProperty(
        context: &mut LocalContext,
        property: Option<Property>,
        end: f64,
        seconds: f64,
        curve: Option<Curve>,
        direction: Option<Direction>,
    ) -> Retry {
        let (target, [x, y]) = (context.target(), context.target().position());
        let current = property.map_or(0.0, |property| [x, y, target.direction(), target.size()][property as usize]);
        let ([value, _], retry) =
            advance_tween(context, [Value::number(current), Value::ZERO], [end, 0.0], (seconds, curve, direction));
        let value = context.heap().to_number(value);
        match property {
            Some(Property::X) => context.move_to([value, y]),
            Some(Property::Y) => context.move_to([x, value]),
            Some(Property::Direction) => context.target_mut().set_direction(value),
            Some(Property::Size) => context.target_mut().set_size(value),
            None => {}
        }
        retry
    }
}

/// Returns the values of the thread's tween towards `ends`, and whether it goes on. It first starts from `current`.
fn advance_tween(
    context: &mut LocalContext,
    current: [Value; 2],
    ends: [f64; 2],
    (seconds, curve, direction): Timing,
) -> ([Value; 2], Retry) {
    let time = context.frame_time();
    let Some(RunningTween(tween)) = context.thread_state() else { return (current, Retry(false)) };
    let Some((start_time, starts)) = *tween else {
        *tween = Some((time, current));
        return (current, Retry(true));
    };
    let (elapsed, duration) = (time - start_time, 1000.0 * seconds);
    if elapsed >= duration {
        *tween = None;
        return (ends.map(Value::number), Retry(false));
    }
    let fraction = ease(curve.unwrap_or(Curve::Linear), direction, elapsed / duration);
    // As in TurboWarp, a variable that started as a string is appended to the distance.
    let interpolate = |index: usize| {
        let distance = fraction * (ends[index] - javascript::to_number(context.heap(), starts[index]));
        javascript::add(context, Value::number(distance), starts[index])
    };
    ([0, 1].map(interpolate), Retry(true))
}
