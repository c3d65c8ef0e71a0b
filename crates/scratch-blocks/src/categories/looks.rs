//! Looks.

use scratch_value::Value;

use crate::inputs::{Backdrop, Bubble, Costume, Number};
use crate::results::{Sleep, Wait};

crate::menu! {
    /// A graphic effect.
    pub enum GraphicEffect (ignores_case: true) {
        Color = "color", Fisheye = "fisheye", Whirl = "whirl", Pixelate = "pixelate", Mosaic = "mosaic",
        Brightness = "brightness", Ghost = "ghost",
    }
}

crate::menu! {
    /// An end of the layers.
    pub enum LayerEnd (ignores_case: false) { Front = "front", Back = "back" }
}

crate::menu! {
    /// A direction through the layers.
    pub enum LayerDirection (ignores_case: false) { Forward = "forward", Backward = "backward" }
}

crate::menu! {
    /// What a costume or backdrop reporter returns.
    pub enum CostumeKey (ignores_case: false) { Number = "number", Name = "name" }
}

crate::blocks! {
    /// The functions of the looks blocks.
    pub trait LooksBlocks for Scratch {
        looks_say(Global, MESSAGE: Bubble): "say {}";
        looks_sayforsecs(Global, MESSAGE: Bubble, SECS: Number) -> Sleep: "say {} for {} seconds";
        looks_think(Global, MESSAGE: Bubble): "think {}";
        looks_thinkforsecs(Global, MESSAGE: Bubble, SECS: Number) -> Sleep: "think {} for {} seconds";
        looks_switchcostumeto(Local, COSTUME: Costume): "switch costume to {}";
        looks_nextcostume(Local): "next costume";
        looks_switchbackdropto(Global, BACKDROP: Backdrop): "switch backdrop to {}";
        looks_switchbackdroptoandwait(Global, BACKDROP: Backdrop) -> Wait: "switch backdrop to {} and wait";
        looks_nextbackdrop(Global): "next backdrop";
        looks_changesizeby(Local, CHANGE: Number): "change size by {}";
        looks_setsizeto(Local, SIZE: Number): "set size to {} %";
        looks_changeeffectby(Local, EFFECT: GraphicEffect, CHANGE: Number): "change {} effect by {}";
        looks_seteffectto(Local, EFFECT: GraphicEffect, VALUE: Number): "set {} effect to {}";
        looks_cleargraphiceffects(Local): "clear graphic effects";
        looks_show(Local): "show";
        looks_hide(Local): "hide";
        looks_gotofrontback(Global, FRONT_BACK: LayerEnd): "go to {} layer";
        looks_goforwardbackwardlayers(Global, FORWARD_BACKWARD: LayerDirection, NUM: Number): "go {} {} layers";
        looks_costumenumbername(ReadLocal, NUMBER_NAME: CostumeKey) -> Value: "costume {}";
        looks_backdropnumbername(ReadGlobal, NUMBER_NAME: CostumeKey) -> Value: "backdrop {}";
        looks_size(ReadLocal) -> f64: "size";
    }
    without functions {
        looks_hideallsprites(): "hide all sprites" = NoOp;
        looks_changestretchby(CHANGE: Number): "change stretch by {}" = NoOp;
        looks_setstretchto(STRETCH: Number): "set stretch to {} %" = NoOp;
    }
}
