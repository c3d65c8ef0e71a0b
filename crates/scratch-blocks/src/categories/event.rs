//! Events.

use crate::inputs::{Any, Message, Number, Target};
use crate::results::Wait;

crate::menu! {
    /// What `when ... >` compares.
    pub enum Sensor (ignores_case: true) { Timer = "timer", Loudness = "loudness" }
}

crate::blocks! {
    /// The functions of the event blocks. Edge hats are evaluated in the order of their declarations.
    pub trait EventBlocks for Scratch {
        event_whentouchingobject(Global, TOUCHINGOBJECTMENU: Target) -> bool: "when this sprite touches {}" as EdgeHat;
        event_whengreaterthan(Global, WHENGREATERTHANMENU: Sensor, VALUE: Number) -> bool: "when {} > {}" as EdgeHat;
        event_broadcast(Global, BROADCAST_INPUT: Message): "broadcast {}";
        event_broadcastandwait(Global, BROADCAST_INPUT: Message) -> Wait: "broadcast {} and wait";
    }
    without functions {
        event_whenflagclicked(): "when green flag clicked" = RestartingHat;
        event_whenkeypressed(KEY_OPTION: Any): "when {} key pressed" = EventHat;
        event_whenthisspriteclicked(): "when this sprite clicked" = RestartingHat;
        event_whenstageclicked(): "when stage clicked" = RestartingHat;
        event_whenbackdropswitchesto(BACKDROP: Any): "when backdrop switches to {}" = RestartingHat;
        event_whenbroadcastreceived(BROADCAST_OPTION: Message): "when I receive {}" = RestartingHat;
    }
}
