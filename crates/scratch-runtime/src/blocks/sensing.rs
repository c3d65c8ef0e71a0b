//! Sensing.

use scratch_blocks::TargetRef;
use scratch_blocks::results::{Sleep, StringValue};
use scratch_blocks::sensing::{DateField, DragMode, SensingBlocks};
use scratch_value::Value;

use super::motion::find_position;
use crate::color::to_rgba;
use crate::context::{GlobalContext, LocalContext};

/// 2000-01-01, in milliseconds since 1970.
const YEAR_2000: i64 = 946_684_800_000;

pub(super) struct Sensing;

impl SensingBlocks<GlobalContext> for Sensing {
    fn sensing_touchingobject(context: &mut GlobalContext, object: TargetRef) -> bool {
        let (target, drawable, state) = (context.target_id(), context.target().drawable, context.state_mut());
        match object {
            TargetRef::Mouse => context.is_touching_mouse(),
            TargetRef::Edge => state.world.stage.is_touching_edge(drawable),
            TargetRef::Sprite(sprite) => state.world.is_touching_sprite(target, sprite),
            _ => false,
        }
    }

    fn sensing_touchingcolor(context: &mut GlobalContext, color: Value) -> bool {
        is_touching_color(context, color, None)
    }

    fn sensing_coloristouchingcolor(context: &mut GlobalContext, own_color: Value, color: Value) -> bool {
        is_touching_color(context, color, Some(own_color))
    }

    fn sensing_distanceto(context: &GlobalContext, object: TargetRef) -> f64 {
        match (context.target().position(), find_position(context, object)) {
            ([x, y], Some([to_x, to_y])) if !context.target().is_stage() => {
                ((x - to_x) * (x - to_x) + (y - to_y) * (y - to_y)).sqrt()
            }
            _ => 10_000.0,
        }
    }

    fn sensing_askandwait(context: &mut GlobalContext, question: Value) -> Sleep {
        context.state_mut().ask(question)
    }

    fn sensing_answer(context: &LocalContext) -> StringValue {
        context.input().answer
    }

    fn sensing_keypressed(context: &LocalContext, key: Value) -> bool {
        context.is_key_pressed(key)
    }

    fn sensing_mousedown(context: &LocalContext) -> bool {
        context.input().is_mouse_down()
    }

    fn sensing_mousex(context: &LocalContext) -> f64 {
        context.input().mouse_position()[0]
    }

    fn sensing_mousey(context: &LocalContext) -> f64 {
        context.input().mouse_position()[1]
    }

    fn sensing_setdragmode(context: &mut LocalContext, mode: Option<DragMode>) {
        context.target_mut().set_draggable(mode == Some(DragMode::Draggable));
    }

    fn sensing_loudness(context: &mut GlobalContext) -> f64 {
        context.read_loudness()
    }

    fn sensing_loud(context: &mut GlobalContext) -> bool {
        context.read_loudness() > 10.0
    }

    fn sensing_timer(context: &mut LocalContext) -> f64 {
        context.read_timer()
    }

    fn sensing_resettimer(context: &mut GlobalContext) {
        let clock = &mut context.state_mut().clock;
        clock.timer_start = clock.now;
    }

    fn sensing_current(context: &mut GlobalContext, field: Option<DateField>) -> u32 {
        let (utc, offset) = context.read_calendar();
        let time =
            jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::from_millisecond(utc + offset).unwrap_or_default());
        let value: i16 = match field {
            Some(DateField::Year) => time.year(),
            Some(DateField::Month) => time.month().into(),
            Some(DateField::Date) => time.day().into(),
            Some(DateField::DayOfWeek) => time.weekday().to_sunday_one_offset().into(),
            Some(DateField::Hour) => time.hour().into(),
            Some(DateField::Minute) => time.minute().into(),
            Some(DateField::Second) => time.second().into(),
            None => 0,
        };
        value.unsigned_abs().into()
    }

    fn sensing_dayssince2000(context: &mut GlobalContext) -> f64 {
        (context.read_calendar().0 - YEAR_2000) as f64 / 86_400_000.0
    }

    fn sensing_username(context: &LocalContext) -> StringValue {
        context.input().username
    }
}

fn is_touching_color(context: &mut GlobalContext, color: Value, own_color: Option<Value>) -> bool {
    let to_rgb = |value| {
        let [red, green, blue, _] = to_rgba(context.heap(), value);
        [red, green, blue]
    };
    let (drawable, color, own_color) = (context.target().drawable, to_rgb(color), own_color.map(to_rgb));
    context.state_mut().world.stage.is_touching_color(drawable, color, own_color)
}
