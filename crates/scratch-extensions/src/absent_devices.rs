//! The extensions that need a camera, a service or a device. Each block acts as it does without one.

use scratch_blocks::BlockSet;
use scratch_blocks::inputs::{Exact, Number};
use scratch_blocks::results::{Sleep, StringValue};
use scratch_runtime::{Extension, GlobalContext};
use scratch_value::{Heap, Value};

const FAILED_REQUEST_SECONDS: f64 = 0.0;
const SEND_SECONDS: f64 = 0.1;
const MAX_RUN_SECONDS: f64 = 15.0;

scratch_blocks::blocks! {
    trait AbsentDeviceBlocks for Device {
        text2speech_speakAndWait(Global) -> Sleep: "speak and wait";
        speech2text_listenAndWait(Global) -> Sleep: "listen and wait";
        translate_getTranslate(Pure, WORDS: Exact) -> Value: "translate {}";
        microbit_displaySymbol(Global) -> Sleep: "display symbol";
        microbit_displayText(Global) -> Sleep: "display text";
        microbit_displayClear(Global) -> Sleep: "display clear";
        ev3_motorTurnClockwise(Global, TIME: Number) -> Sleep: "motor turn clockwise for {} seconds";
        ev3_motorTurnCounterClockwise(Global, TIME: Number) -> Sleep: "motor turn counter clockwise for {} seconds";
        ev3_beep(Global, TIME: Number) -> Sleep: "beep for {} seconds";
        wedo2_motorOnFor(Global, DURATION: Number) -> Sleep: "motor on for {} seconds";
        wedo2_motorOn(Global) -> Sleep: "motor on";
        wedo2_motorOff(Global) -> Sleep: "motor off";
        wedo2_startMotorPower(Global) -> Sleep: "start motor power";
        wedo2_setMotorDirection(Global) -> Sleep: "set motor direction";
        wedo2_setLightHue(Global) -> Sleep: "set light hue";
        wedo2_playNoteFor(Global, DURATION: Number) -> Sleep: "play note for {} seconds";
        boost_motorOnFor(Global, DURATION: Number) -> Sleep: "motor on for {} seconds";
        boost_motorOnForRotation(Global) -> Sleep: "motor on for rotation";
        boost_motorOn(Global) -> Sleep: "motor on";
        boost_motorOff(Global) -> Sleep: "motor off";
        boost_setMotorPower(Global) -> Sleep: "set motor power";
        boost_setMotorDirection(Global) -> Sleep: "set motor direction";
        boost_setLightHue(Global) -> Sleep: "set light hue";
    }
    without functions {
        videoSensing_whenMotionGreaterThan(): "when motion greater than" = EventHat;
        videoSensing_videoOn() -> f64: "video on" = Constant(Literal::Number(-1.0));
        videoSensing_videoToggle(): "video toggle" = NoOp;
        videoSensing_setVideoTransparency(): "set video transparency" = NoOp;
        faceSensing_goToPart(): "go to part" = NoOp;
        faceSensing_pointInFaceTiltDirection(): "point in face tilt direction" = NoOp;
        faceSensing_setSizeToFaceSize(): "set size to face size" = NoOp;
        faceSensing_whenTilted(): "when tilted" = EventHat;
        faceSensing_whenSpriteTouchesPart(): "when sprite touches part" = EventHat;
        faceSensing_whenFaceDetected(): "when face detected" = EventHat;
        faceSensing_faceIsDetected() -> bool: "face is detected" = Constant(Literal::Bool(false));
        faceSensing_faceTilt() -> f64: "face tilt" = Constant(Literal::Number(90.0));
        faceSensing_faceSize() -> f64: "face size" = Constant(Literal::Number(100.0));
        text2speech_setVoice(): "set voice" = NoOp;
        text2speech_setLanguage(): "set language" = NoOp;
        speech2text_whenIHearHat(): "when i hear" = EventHat;
        speech2text_getSpeech() -> StringValue: "get speech" = Constant(Literal::String(""));
        translate_getViewerLanguage() -> StringValue: "get viewer language" = Constant(Literal::String("English"));
        microbit_whenButtonPressed(): "when button pressed" = EventHat;
        microbit_isButtonPressed() -> bool: "is button pressed" = Constant(Literal::Bool(false));
        microbit_whenGesture(): "when gesture" = EventHat;
        microbit_whenTilted(): "when tilted" = EventHat;
        microbit_isTilted() -> bool: "is tilted" = Constant(Literal::Bool(false));
        microbit_getTiltAngle() -> f64: "get tilt angle" = Constant(Literal::Number(0.0));
        microbit_whenPinConnected(): "when pin connected" = EventHat;
        ev3_motorSetPower(): "motor set power" = NoOp;
        ev3_getMotorPosition() -> f64: "get motor position" = Constant(Literal::Number(0.0));
        ev3_whenButtonPressed(): "when button pressed" = EventHat;
        ev3_whenDistanceLessThan(): "when distance less than" = EventHat;
        ev3_whenBrightnessLessThan(): "when brightness less than" = EventHat;
        ev3_buttonPressed() -> bool: "button pressed" = Constant(Literal::Bool(false));
        ev3_getDistance() -> f64: "get distance" = Constant(Literal::Number(0.0));
        ev3_getBrightness() -> f64: "get brightness" = Constant(Literal::Number(0.0));
        wedo2_whenDistance(): "when distance" = EventHat;
        wedo2_whenTilted(): "when tilted" = EventHat;
        wedo2_getDistance() -> f64: "get distance" = Constant(Literal::Number(0.0));
        wedo2_isTilted() -> bool: "is tilted" = Constant(Literal::Bool(false));
        wedo2_getTiltAngle() -> f64: "get tilt angle" = Constant(Literal::Number(0.0));
        boost_getMotorPosition() -> f64: "get motor position" = Constant(Literal::Number(0.0));
        boost_whenColor(): "when color" = EventHat;
        boost_seeingColor() -> bool: "seeing color" = Constant(Literal::Bool(false));
        boost_whenTilted(): "when tilted" = EventHat;
        boost_getTiltAngle() -> f64: "get tilt angle" = Constant(Literal::Number(0.0));
        gdxfor_whenGesture(): "when gesture" = EventHat;
        gdxfor_whenForcePushedOrPulled(): "when force pushed or pulled" = EventHat;
        gdxfor_getForce() -> f64: "get force" = Constant(Literal::Number(0.0));
        gdxfor_whenTilted(): "when tilted" = EventHat;
        gdxfor_isTilted() -> bool: "is tilted" = Constant(Literal::Bool(false));
        gdxfor_getTilt() -> f64: "get tilt" = Constant(Literal::Number(0.0));
        gdxfor_isFreeFalling() -> bool: "is free falling" = Constant(Literal::Bool(false));
        gdxfor_getSpinSpeed() -> f64: "get spin speed" = Constant(Literal::Number(0.0));
        gdxfor_getAcceleration() -> f64: "get acceleration" = Constant(Literal::Number(0.0));
    }
}

pub(crate) struct AbsentDevices;

impl Extension for AbsentDevices {
    type TargetState = ();

    fn blocks() -> BlockSet<GlobalContext> {
        Self::bind()
    }
}

impl AbsentDeviceBlocks<GlobalContext> for AbsentDevices {
    fn text2speech_speakAndWait(context: &mut GlobalContext) -> Sleep {
        context.sleep_seconds(FAILED_REQUEST_SECONDS)
    }

    fn speech2text_listenAndWait(context: &mut GlobalContext) -> Sleep {
        context.sleep_seconds(FAILED_REQUEST_SECONDS)
    }

    /// A number is never sent for translation.
    fn translate_getTranslate(heap: &Heap, words: Value) -> Value {
        let is_digit = |unit| u8::try_from(unit).is_ok_and(|unit| unit.is_ascii_digit());
        if heap.text(words).units().iter().all(is_digit) { words } else { Value::EMPTY }
    }

    fn microbit_displaySymbol(context: &mut GlobalContext) -> Sleep {
        context.sleep_seconds(SEND_SECONDS)
    }

    fn microbit_displayText(context: &mut GlobalContext) -> Sleep {
        context.sleep_seconds(SEND_SECONDS)
    }

    fn microbit_displayClear(context: &mut GlobalContext) -> Sleep {
        context.sleep_seconds(SEND_SECONDS)
    }

    fn ev3_motorTurnClockwise(context: &mut GlobalContext, seconds: f64) -> Sleep {
        context.sleep_seconds(seconds.min(MAX_RUN_SECONDS))
    }

    fn ev3_motorTurnCounterClockwise(context: &mut GlobalContext, seconds: f64) -> Sleep {
        context.sleep_seconds(seconds.min(MAX_RUN_SECONDS))
    }

    fn ev3_beep(context: &mut GlobalContext, seconds: f64) -> Sleep {
        context.sleep_seconds(seconds.min(MAX_RUN_SECONDS))
    }

    fn wedo2_motorOnFor(context: &mut GlobalContext, seconds: f64) -> Sleep {
        context.sleep_seconds(seconds.min(MAX_RUN_SECONDS))
    }

    fn wedo2_motorOn(context: &mut GlobalContext) -> Sleep {
        context.sleep_seconds(SEND_SECONDS)
    }

    fn wedo2_motorOff(context: &mut GlobalContext) -> Sleep {
        context.sleep_seconds(SEND_SECONDS)
    }

    fn wedo2_startMotorPower(context: &mut GlobalContext) -> Sleep {
        context.sleep_seconds(SEND_SECONDS)
    }

    fn wedo2_setMotorDirection(context: &mut GlobalContext) -> Sleep {
        context.sleep_seconds(SEND_SECONDS)
    }

    fn wedo2_setLightHue(context: &mut GlobalContext) -> Sleep {
        context.sleep_seconds(SEND_SECONDS)
    }

    fn wedo2_playNoteFor(context: &mut GlobalContext, seconds: f64) -> Sleep {
        context.sleep_seconds(seconds.min(MAX_RUN_SECONDS))
    }

    fn boost_motorOnFor(context: &mut GlobalContext, seconds: f64) -> Sleep {
        context.sleep_seconds(seconds.min(MAX_RUN_SECONDS))
    }

    fn boost_motorOnForRotation(context: &mut GlobalContext) -> Sleep {
        context.sleep_seconds(FAILED_REQUEST_SECONDS)
    }

    fn boost_motorOn(context: &mut GlobalContext) -> Sleep {
        context.sleep_seconds(SEND_SECONDS)
    }

    fn boost_motorOff(context: &mut GlobalContext) -> Sleep {
        context.sleep_seconds(SEND_SECONDS)
    }

    fn boost_setMotorPower(context: &mut GlobalContext) -> Sleep {
        context.sleep_seconds(SEND_SECONDS)
    }

    fn boost_setMotorDirection(context: &mut GlobalContext) -> Sleep {
        context.sleep_seconds(SEND_SECONDS)
    }

    fn boost_setLightHue(context: &mut GlobalContext) -> Sleep {
        context.sleep_seconds(SEND_SECONDS)
    }
}
