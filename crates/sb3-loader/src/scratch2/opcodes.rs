//! The Scratch 3 block that each Scratch 2 selector becomes.

use InputKind::{Boolean, Color, Note, Number, Stack, Target, Text};
use Slot::{Constant, DatePart, Field, Input, List, Variable};

/// Determines how a literal in an input is converted, and what replaces a block that is dropped from it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum InputKind {
    Number,
    /// A string or a menu.
    Text,
    Note,
    Color,
    /// The name of a sprite or of the stage.
    Target,
    Message,
    /// Ignores a literal, and makes a parameter's reporter boolean.
    Boolean,
    /// Ignores a literal.
    Stack,
}

/// What one positional argument becomes.
#[derive(Clone, Copy)]
pub(super) enum Slot {
    Input(&'static str, InputKind),
    Field(&'static str),
    /// A field's name and value, for a menu that only Scratch 3 has.
    Constant(&'static str, &'static str),
    Variable,
    List,
    Message,
    DatePart,
    Unused,
}

/// An opcode, and a slot for each argument.
type Signature = (&'static str, &'static [Slot]);

const BODY: Slot = Input("SUBSTACK", Stack);
const CONDITION: Slot = Input("CONDITION", Boolean);
const INDEX: Slot = Input("INDEX", Number);
const ITEM: Slot = Input("ITEM", Text);
const NUMBERS: &[Slot] = &[Input("NUM1", Number), Input("NUM2", Number)];
const COMPARANDS: &[Slot] = &[Input("OPERAND1", Text), Input("OPERAND2", Text)];
const BOOLEANS: &[Slot] = &[Input("OPERAND1", Boolean), Input("OPERAND2", Boolean)];

/// Returns the signature of a block with `selector`, whose `first_argument` is given if it is a string.
pub(super) fn find_signature(selector: &str, first_argument: Option<&str>, is_stage: bool) -> Option<Signature> {
    Some(match selector {
        // Motion
        "forward:" => ("motion_movesteps", &[Input("STEPS", Number)]),
        "turnRight:" => ("motion_turnright", &[Input("DEGREES", Number)]),
        "turnLeft:" => ("motion_turnleft", &[Input("DEGREES", Number)]),
        "heading:" => ("motion_pointindirection", &[Input("DIRECTION", Number)]),
        "pointTowards:" => ("motion_pointtowards", &[Input("TOWARDS", Text)]),
        "gotoX:y:" => ("motion_gotoxy", &[Input("X", Number), Input("Y", Number)]),
        "gotoSpriteOrMouse:" => ("motion_goto", &[Input("TO", Text)]),
        "glideSecs:toX:y:elapsed:from:" => {
            ("motion_glidesecstoxy", &[Input("SECS", Number), Input("X", Number), Input("Y", Number)])
        }
        "changeXposBy:" => ("motion_changexby", &[Input("DX", Number)]),
        "changeYposBy:" => ("motion_changeyby", &[Input("DY", Number)]),
        "xpos:" => ("motion_setx", &[Input("X", Number)]),
        "ypos:" => ("motion_sety", &[Input("Y", Number)]),
        "bounceOffEdge" => ("motion_ifonedgebounce", &[]),
        "setRotationStyle" => ("motion_setrotationstyle", &[Field("STYLE")]),
        "xpos" => ("motion_xposition", &[]),
        "ypos" => ("motion_yposition", &[]),
        "heading" => ("motion_direction", &[]),
        "scrollRight" => ("motion_scroll_right", &[Input("DISTANCE", Number)]),
        "scrollUp" => ("motion_scroll_up", &[Input("DISTANCE", Number)]),
        "scrollAlign" => ("motion_align_scene", &[Field("ALIGNMENT")]),
        "xScroll" => ("motion_xscroll", &[]),
        "yScroll" => ("motion_yscroll", &[]),
        // Looks
        "say:" => ("looks_say", &[Input("MESSAGE", Text)]),
        "say:duration:elapsed:from:" => ("looks_sayforsecs", &[Input("MESSAGE", Text), Input("SECS", Number)]),
        "think:" => ("looks_think", &[Input("MESSAGE", Text)]),
        "think:duration:elapsed:from:" => ("looks_thinkforsecs", &[Input("MESSAGE", Text), Input("SECS", Number)]),
        "show" => ("looks_show", &[]),
        "hide" => ("looks_hide", &[]),
        "hideAll" => ("looks_hideallsprites", &[]),
        "lookLike:" => ("looks_switchcostumeto", &[Input("COSTUME", Text)]),
        "nextCostume" => ("looks_nextcostume", &[]),
        "startScene" => ("looks_switchbackdropto", &[Input("BACKDROP", Text)]),
        "startSceneAndWait" => ("looks_switchbackdroptoandwait", &[Input("BACKDROP", Text)]),
        "nextScene" => ("looks_nextbackdrop", &[]),
        "changeGraphicEffect:by:" => ("looks_changeeffectby", &[Field("EFFECT"), Input("CHANGE", Number)]),
        "setGraphicEffect:to:" => ("looks_seteffectto", &[Field("EFFECT"), Input("VALUE", Number)]),
        "filterReset" => ("looks_cleargraphiceffects", &[]),
        "changeSizeBy:" => ("looks_changesizeby", &[Input("CHANGE", Number)]),
        "setSizeTo:" => ("looks_setsizeto", &[Input("SIZE", Number)]),
        "changeStretchBy:" => ("looks_changestretchby", &[Input("CHANGE", Number)]),
        "setStretchTo:" => ("looks_setstretchto", &[Input("STRETCH", Number)]),
        "comeToFront" => ("looks_gotofrontback", &[Constant("FRONT_BACK", "front")]),
        "goBackByLayers:" => {
            ("looks_goforwardbackwardlayers", &[Input("NUM", Number), Constant("FORWARD_BACKWARD", "backward")])
        }
        "costumeIndex" => ("looks_costumenumbername", &[Constant("NUMBER_NAME", "number")]),
        "costumeName" => ("looks_costumenumbername", &[Constant("NUMBER_NAME", "name")]),
        "backgroundIndex" => ("looks_backdropnumbername", &[Constant("NUMBER_NAME", "number")]),
        "sceneName" => ("looks_backdropnumbername", &[Constant("NUMBER_NAME", "name")]),
        "scale" => ("looks_size", &[]),
        // Sound and music
        "playSound:" => ("sound_play", &[Input("SOUND_MENU", Text)]),
        "doPlaySoundAndWait" => ("sound_playuntildone", &[Input("SOUND_MENU", Text)]),
        "stopAllSounds" => ("sound_stopallsounds", &[]),
        "changeVolumeBy:" => ("sound_changevolumeby", &[Input("VOLUME", Number)]),
        "setVolumeTo:" => ("sound_setvolumeto", &[Input("VOLUME", Number)]),
        "volume" => ("sound_volume", &[]),
        "playDrum" => ("music_playDrumForBeats", &[Input("DRUM", Text), Input("BEATS", Number)]),
        "drum:duration:elapsed:from:" => {
            ("music_midiPlayDrumForBeats", &[Input("DRUM", Number), Input("BEATS", Number)])
        }
        "rest:elapsed:from:" => ("music_restForBeats", &[Input("BEATS", Number)]),
        "noteOn:duration:elapsed:from:" => ("music_playNoteForBeats", &[Input("NOTE", Note), Input("BEATS", Number)]),
        "instrument:" => ("music_setInstrument", &[Input("INSTRUMENT", Text)]),
        "midiInstrument:" => ("music_midiSetInstrument", &[Input("INSTRUMENT", Number)]),
        "changeTempoBy:" => ("music_changeTempo", &[Input("TEMPO", Number)]),
        "setTempoTo:" => ("music_setTempo", &[Input("TEMPO", Number)]),
        "tempo" => ("music_getTempo", &[]),
        // Pen
        "clearPenTrails" => ("pen_clear", &[]),
        "stampCostume" => ("pen_stamp", &[]),
        "putPenDown" => ("pen_penDown", &[]),
        "putPenUp" => ("pen_penUp", &[]),
        "penColor:" => ("pen_setPenColorToColor", &[Input("COLOR", Color)]),
        "changePenHueBy:" => ("pen_changePenHueBy", &[Input("HUE", Number)]),
        "setPenHueTo:" => ("pen_setPenHueToNumber", &[Input("HUE", Number)]),
        "changePenShadeBy:" => ("pen_changePenShadeBy", &[Input("SHADE", Number)]),
        "setPenShadeTo:" => ("pen_setPenShadeToNumber", &[Input("SHADE", Number)]),
        "changePenSizeBy:" => ("pen_changePenSizeBy", &[Input("SIZE", Number)]),
        "penSize:" => ("pen_setPenSizeTo", &[Input("SIZE", Number)]),
        // Events
        "whenGreenFlag" => ("event_whenflagclicked", &[]),
        "whenKeyPressed" => ("event_whenkeypressed", &[Field("KEY_OPTION")]),
        "whenClicked" if is_stage => ("event_whenstageclicked", &[]),
        "whenClicked" => ("event_whenthisspriteclicked", &[]),
        "whenSceneStarts" => ("event_whenbackdropswitchesto", &[Field("BACKDROP")]),
        "whenSensorGreaterThan" if first_argument == Some("video motion") => {
            ("videoSensing_whenMotionGreaterThan", &[Slot::Unused, Input("REFERENCE", Number)])
        }
        "whenSensorGreaterThan" => ("event_whengreaterthan", &[Field("WHENGREATERTHANMENU"), Input("VALUE", Number)]),
        "whenIReceive" => ("event_whenbroadcastreceived", &[Slot::Message]),
        "broadcast:" => ("event_broadcast", &[Input("BROADCAST_INPUT", InputKind::Message)]),
        "doBroadcastAndWait" => ("event_broadcastandwait", &[Input("BROADCAST_INPUT", InputKind::Message)]),
        // Control
        "wait:elapsed:from:" => ("control_wait", &[Input("DURATION", Number)]),
        "doRepeat" => ("control_repeat", &[Input("TIMES", Number), BODY]),
        "doForever" => ("control_forever", &[BODY]),
        "doIf" => ("control_if", &[CONDITION, BODY]),
        "doIfElse" => ("control_if_else", &[CONDITION, BODY, Input("SUBSTACK2", Stack)]),
        "doWaitUntil" => ("control_wait_until", &[CONDITION]),
        "doUntil" => ("control_repeat_until", &[CONDITION, BODY]),
        "doWhile" => ("control_while", &[CONDITION, BODY]),
        "doForLoop" => ("control_for_each", &[Variable, Input("VALUE", Text), BODY]),
        "warpSpeed" => ("control_all_at_once", &[BODY]),
        "stopScripts" => ("control_stop", &[Field("STOP_OPTION")]),
        "whenCloned" => ("control_start_as_clone", &[]),
        "createCloneOf" => ("control_create_clone_of", &[Input("CLONE_OPTION", Text)]),
        "deleteClone" => ("control_delete_this_clone", &[]),
        "COUNT" => ("control_get_counter", &[]),
        "INCR_COUNT" => ("control_incr_counter", &[]),
        "CLR_COUNT" => ("control_clear_counter", &[]),
        // Sensing
        "touching:" => ("sensing_touchingobject", &[Input("TOUCHINGOBJECTMENU", Text)]),
        "touchingColor:" => ("sensing_touchingcolor", &[Input("COLOR", Color)]),
        "color:sees:" => ("sensing_coloristouchingcolor", &[Input("COLOR", Color), Input("COLOR2", Color)]),
        "distanceTo:" => ("sensing_distanceto", &[Input("DISTANCETOMENU", Text)]),
        "doAsk" => ("sensing_askandwait", &[Input("QUESTION", Text)]),
        "answer" => ("sensing_answer", &[]),
        "keyPressed:" => ("sensing_keypressed", &[Input("KEY_OPTION", Text)]),
        "mousePressed" => ("sensing_mousedown", &[]),
        "mouseX" => ("sensing_mousex", &[]),
        "mouseY" => ("sensing_mousey", &[]),
        "soundLevel" => ("sensing_loudness", &[]),
        "isLoud" => ("sensing_loud", &[]),
        "timer" => ("sensing_timer", &[]),
        "timerReset" => ("sensing_resettimer", &[]),
        "getAttribute:of:" => ("sensing_of", &[Field("PROPERTY"), Input("OBJECT", Target)]),
        "timeAndDate" => ("sensing_current", &[DatePart]),
        "timestamp" => ("sensing_dayssince2000", &[]),
        "getUserName" => ("sensing_username", &[]),
        "getUserId" => ("sensing_userid", &[]),
        "senseVideoMotion" => ("videoSensing_videoOn", &[Input("ATTRIBUTE", Text), Input("SUBJECT", Text)]),
        "setVideoState" => ("videoSensing_videoToggle", &[Input("VIDEO_STATE", Text)]),
        "setVideoTransparency" => ("videoSensing_setVideoTransparency", &[Input("TRANSPARENCY", Number)]),
        // Operators
        "+" => ("operator_add", NUMBERS),
        "-" => ("operator_subtract", NUMBERS),
        "*" => ("operator_multiply", NUMBERS),
        "/" => ("operator_divide", NUMBERS),
        "%" => ("operator_mod", NUMBERS),
        "<" => ("operator_lt", COMPARANDS),
        "=" => ("operator_equals", COMPARANDS),
        ">" => ("operator_gt", COMPARANDS),
        "&" => ("operator_and", BOOLEANS),
        "|" => ("operator_or", BOOLEANS),
        "not" => ("operator_not", &[Input("OPERAND", Boolean)]),
        "randomFrom:to:" => ("operator_random", &[Input("FROM", Number), Input("TO", Number)]),
        "concatenate:with:" => ("operator_join", &[Input("STRING1", Text), Input("STRING2", Text)]),
        "letter:of:" => ("operator_letter_of", &[Input("LETTER", Number), Input("STRING", Text)]),
        "stringLength:" => ("operator_length", &[Input("STRING", Text)]),
        "rounded" => ("operator_round", &[Input("NUM", Number)]),
        "computeFunction:of:" => ("operator_mathop", &[Field("OPERATOR"), Input("NUM", Number)]),
        // Variables and lists
        "readVariable" | "getVar:" => ("data_variable", &[Variable]),
        "setVar:to:" => ("data_setvariableto", &[Variable, Input("VALUE", Text)]),
        "changeVar:by:" => ("data_changevariableby", &[Variable, Input("VALUE", Number)]),
        "showVariable:" => ("data_showvariable", &[Variable]),
        "hideVariable:" => ("data_hidevariable", &[Variable]),
        "contentsOfList:" => ("data_listcontents", &[List]),
        "append:toList:" => ("data_addtolist", &[ITEM, List]),
        "deleteLine:ofList:" => ("data_deleteoflist", &[INDEX, List]),
        "insert:at:ofList:" => ("data_insertatlist", &[ITEM, INDEX, List]),
        "setLine:ofList:to:" => ("data_replaceitemoflist", &[INDEX, List, ITEM]),
        "getLine:ofList:" => ("data_itemoflist", &[INDEX, List]),
        "lineCountOfList:" => ("data_lengthoflist", &[List]),
        "list:contains:" => ("data_listcontainsitem", &[List, ITEM]),
        "showList:" => ("data_showlist", &[List]),
        "hideList:" => ("data_hidelist", &[List]),
        // Custom blocks. The label determines the inputs of a call.
        "procDef" => ("procedures_definition", &[]),
        "call" => ("procedures_call", &[]),
        "getParam" => ("argument_reporter_string_number", &[Field("VALUE")]),
        _ => find_wedo_signature(selector.strip_prefix("LEGO WeDo 2.0")?.strip_prefix(['.', '\u{1F}'])?)?,
    })
}

/// Returns the signature of the block called `name` in the only Scratch 2 extension that Scratch 3 converts.
fn find_wedo_signature(name: &str) -> Option<Signature> {
    Some(match name {
        "motorOnFor" => ("wedo2_motorOnFor", &[Input("MOTOR_ID", Text), Input("DURATION", Number)]),
        "motorOn" => ("wedo2_motorOn", &[Input("MOTOR_ID", Text)]),
        "motorOff" => ("wedo2_motorOff", &[Input("MOTOR_ID", Text)]),
        "startMotorPower" => ("wedo2_startMotorPower", &[Input("MOTOR_ID", Text), Input("POWER", Number)]),
        "setMotorDirection" => ("wedo2_setMotorDirection", &[Input("MOTOR_ID", Text), Input("MOTOR_DIRECTION", Text)]),
        "setLED" => ("wedo2_setLightHue", &[Input("HUE", Number)]),
        "playNote" => ("wedo2_playNoteFor", &[Input("NOTE", Number), Input("DURATION", Number)]),
        "whenDistance" => ("wedo2_whenDistance", &[Input("OP", Text), Input("REFERENCE", Number)]),
        "whenTilted" => ("wedo2_whenTilted", &[Input("TILT_DIRECTION_ANY", Text)]),
        "getDistance" => ("wedo2_getDistance", &[]),
        "isTilted" => ("wedo2_isTilted", &[Input("TILT_DIRECTION_ANY", Text)]),
        "getTilt" => ("wedo2_getTiltAngle", &[Input("TILT_DIRECTION", Text)]),
        _ => return None,
    })
}
