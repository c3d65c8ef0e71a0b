//! The data model of a loaded project.

use scratch_value::{Heap, Value};

use crate::assets::Assets;
use crate::settings::StoredSettings;

/// A loaded project.
pub struct Project {
    /// The stage, then the sprites in file order.
    pub targets: Vec<Target>,
    /// The monitors, including hidden ones.
    pub monitors: Vec<Monitor>,
    /// The settings that TurboWarp or its packager stored.
    pub settings: StoredSettings,
    /// The strings of every [`Value`] in the project. Not yet frozen.
    pub heap: Heap,
    /// The costume and sound files.
    pub assets: Assets,
}

/// The stage or a sprite.
pub struct Target {
    /// The name, media and saved properties.
    pub info: TargetInfo,
    /// The variables.
    pub variables: Vec<Variable>,
    /// The lists.
    pub lists: Vec<List>,
    /// The broadcast messages that the target declares.
    pub broadcasts: Vec<Reference>,
    /// The blocks in JavaScript's property order, which determines the order in which scripts start.
    pub blocks: Vec<Block>,
}

/// A target without its code and data.
#[derive(Clone, Debug)]
pub struct TargetInfo {
    /// The name.
    pub name: String,
    /// The costumes or backdrops, with unique names. Never empty.
    pub costumes: Vec<Costume>,
    /// The sounds.
    pub sounds: Vec<Sound>,
    /// The index of the current costume.
    pub costume: usize,
    /// The sort key of the layer, lowest at the back.
    pub layer_order: f64,
    /// The x and y coordinates.
    pub position: [f64; 2],
    /// The direction in degrees.
    pub direction: f64,
    /// The size in percent.
    pub size: f64,
    /// Whether the sprite is visible.
    pub visible: bool,
    /// Whether the user can drag the sprite.
    pub draggable: bool,
    /// `all around`, `left-right` or `don't rotate`. Any other string means `all around`.
    pub rotation_style: String,
    /// The volume in percent.
    pub volume: f64,
    /// The stage's tempo in beats per minute.
    pub tempo: f64,
}

/// A costume or backdrop.
#[derive(Clone, Debug)]
pub struct Costume {
    /// The name.
    pub name: String,
    /// The file name in [`Assets`].
    pub file: String,
    /// What must be applied to the file before it is decoded.
    pub conversion: Conversion,
    /// Bitmap pixels per stage unit.
    pub bitmap_resolution: f64,
    /// The rotation centre in the image's pixels. `None` means the centre of the image.
    pub rotation_center: Option<[f64; 2]>,
}

/// The conversion of a costume's file that Scratch 3 applies when it opens a Scratch 2 project.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Conversion {
    /// The file is used as it is.
    None,
    /// The file is an SVG whose text, gradients and size follow Scratch 2's rules.
    Scratch2Svg,
    /// The file is a bitmap, over which the asset with this file name is drawn.
    TextLayer(String),
}

/// A sound.
#[derive(Clone, Debug)]
pub struct Sound {
    /// The name.
    pub name: String,
    /// The file name in [`Assets`].
    pub file: String,
    /// The sample rate that project.json declares, which may differ from the file's.
    pub rate: f64,
    /// The sample count that project.json declares, which may differ from the file's.
    pub sample_count: f64,
}

/// A variable.
#[derive(Clone, Debug)]
pub struct Variable {
    /// The id in project.json.
    pub id: String,
    /// The name.
    pub name: String,
    /// The saved value.
    pub value: Value,
    /// Whether this is a cloud variable.
    pub cloud: bool,
}

/// A list.
#[derive(Clone, Debug)]
pub struct List {
    /// The id in project.json.
    pub id: String,
    /// The name.
    pub name: String,
    /// The saved items.
    pub items: Vec<Value>,
}

/// A reference to a variable, list or broadcast message.
#[derive(Clone, Debug)]
pub struct Reference {
    /// The name at the time of saving.
    pub name: String,
    /// The id, if one was saved.
    pub id: Option<String>,
}

/// A block.
#[derive(Clone, Debug)]
pub struct Block {
    /// The id in project.json.
    pub id: String,
    /// The opcode.
    pub opcode: String,
    /// The next block in the stack: [`Input::Empty`], [`Input::Block`] or [`Input::Dangling`].
    pub next: Input,
    /// Whether the block starts a stack.
    pub top_level: bool,
    /// Whether this is a shadow block: a menu or literal that belongs to another block's input.
    pub shadow: bool,
    /// The inputs, in the order in which Scratch evaluates them.
    pub inputs: Vec<(String, Input)>,
    /// The fields.
    pub fields: Vec<Field>,
    /// The signature of a custom block's prototype or call.
    pub procedure: Option<Box<Procedure>>,
}

/// The contents of an input, or the link to the next block.
#[derive(Clone, Debug)]
pub enum Input {
    /// No block.
    Empty,
    /// The block at this index of the same target.
    Block(usize),
    /// The id of a missing block. Occurs only as the next block or as a branch. Reaching it ends the thread in
    /// Scratch, and only the enclosing stack in TurboWarp.
    Dangling(String),
    /// A literal.
    Literal(Value),
    /// A variable's reporter.
    Variable(Reference),
    /// A list's reporter.
    List(Reference),
    /// A broadcast menu.
    Broadcast(Reference),
}

/// A field: a value stored in the block itself.
#[derive(Clone, Debug)]
pub struct Field {
    /// The field's name.
    pub name: String,
    /// The selected value.
    pub value: Value,
    /// The id of the selected variable, list or broadcast message.
    pub id: Option<String>,
}

/// The signature of a custom block.
#[derive(Clone, Debug)]
pub struct Procedure {
    /// The label (`proccode`), with `%s` and `%b` for the arguments.
    pub code: String,
    /// The argument ids.
    pub argument_ids: Vec<String>,
    /// The argument names.
    pub argument_names: Vec<String>,
    /// The argument values for calls that omit an input.
    pub argument_defaults: Vec<Value>,
    /// Whether the block runs without screen refresh.
    pub warp: bool,
}

/// A monitor on the stage.
#[derive(Clone, Debug)]
pub struct Monitor {
    /// The id of the variable or list. Other monitors have an id of their own.
    pub id: String,
    /// The opcode of the monitored reporter.
    pub opcode: String,
    /// The fields of the monitored reporter.
    pub fields: Vec<Field>,
    /// The name of the owning sprite, or `None` for a global monitor.
    pub sprite: Option<String>,
    /// The display mode.
    pub mode: MonitorMode,
    /// The top left corner, relative to that of the stage.
    pub position: [f64; 2],
    /// A list's width and height, or 0 for the default.
    pub size: [f64; 2],
    /// Whether the monitor is visible.
    pub visible: bool,
}

/// The display mode of a monitor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MonitorMode {
    /// Name and value.
    Normal,
    /// The value alone.
    Large,
    /// Name, value and a slider.
    Slider {
        /// The value at the left end.
        min: f64,
        /// The value at the right end.
        max: f64,
        /// Whether the step is 1 instead of 0.01.
        whole: bool,
    },
    /// A list.
    List,
}
