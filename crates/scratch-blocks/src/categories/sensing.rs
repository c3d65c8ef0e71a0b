//! Sensing.

use scratch_value::Value;

use crate::ids::SpriteId;
use crate::inputs::{Any, Exact, Target};
use crate::results::{Sleep, StringValue};

crate::menu! {
    /// Whether the user can drag a sprite.
    pub enum DragMode (ignores_case: false) { Draggable = "draggable", NotDraggable = "not draggable" }
}

crate::menu! {
    /// A field of the local date and time.
    pub enum DateField (ignores_case: true) {
        Year = "year", Month = "month", Date = "date", DayOfWeek = "dayofweek", Hour = "hour", Minute = "minute",
        Second = "second",
    }
}

crate::menu! {
    /// What `of` can read from a target, other than its variables. The names are those for a sprite.
    pub enum Property (ignores_case: false) {
        X = "x position", Y = "y position", Direction = "direction", CostumeNumber = "costume #",
        CostumeName = "costume name", Size = "size", Volume = "volume",
    }
}

impl Property {
    /// Returns the property of `sprite` called `name`. The stage has other names than a sprite.
    pub fn find(name: &str, sprite: SpriteId) -> Option<Self> {
        match name {
            _ if sprite != SpriteId::STAGE => Self::from_name(name),
            "backdrop #" | "background #" => Some(Self::CostumeNumber),
            "backdrop name" => Some(Self::CostumeName),
            "volume" => Some(Self::Volume),
            _ => None,
        }
    }
}

crate::blocks! {
    /// The functions of the sensing blocks. Queries of pixels are `Global`, because they update costumes' caches.
    pub trait SensingBlocks for Scratch {
        sensing_touchingobject(Global, TOUCHINGOBJECTMENU: Target) -> bool: "touching {} ?" + IDEMPOTENT;
        sensing_touchingcolor(Global, COLOR: Any) -> bool: "touching color {} ?" + READS_COLORS + IDEMPOTENT;
        sensing_coloristouchingcolor(Global, COLOR: Any, COLOR2: Any) -> bool:
            "color {} is touching {} ?" + READS_COLORS + IDEMPOTENT;
        sensing_distanceto(ReadGlobal, DISTANCETOMENU: Target) -> f64: "distance to {}";
        sensing_askandwait(Global, QUESTION: Any) -> Sleep: "ask {} and wait";
        sensing_answer(ReadLocal) -> StringValue: "answer";
        sensing_keypressed(ReadLocal, KEY_OPTION: Exact) -> bool: "key {} pressed?" + CONSTANT_TIME;
        sensing_mousedown(ReadLocal) -> bool: "mouse down?";
        sensing_mousex(ReadLocal) -> f64: "mouse x";
        sensing_mousey(ReadLocal) -> f64: "mouse y";
        sensing_setdragmode(Local, DRAG_MODE: DragMode): "set drag mode {}";
        sensing_loudness(Global) -> f64: "loudness" + IDEMPOTENT;
        sensing_loud(Global) -> bool: "loud?" + IDEMPOTENT;
        sensing_timer(Local) -> f64: "timer" + READS_TIMER + IDEMPOTENT;
        sensing_resettimer(Global): "reset timer";
        sensing_current(Global, CURRENTMENU: DateField) -> u32: "current {}";
        sensing_dayssince2000(Global) -> f64: "days since 2000";
        sensing_username(ReadLocal) -> StringValue: "username";
    }
    without functions {
        sensing_of(PROPERTY: Any, OBJECT: Target) -> Value: "{} of {}" + READS_GLOBAL = Inline(PropertyOf);
        sensing_online() -> bool: "online?" = Constant(Literal::Bool(true));
        sensing_userid() -> Value: "user id" = Constant(Literal::Undefined);
    }
}
