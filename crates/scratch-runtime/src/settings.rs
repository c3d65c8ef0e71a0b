//! The settings and limits of a run.

/// The settings and limits of a run.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    /// Whether passes and calendar reads are counted, in place of asking the host for the time.
    pub deterministic: bool,
    /// The seed of `pick random`.
    pub seed: u64,
    /// Whether a frame continues after a redraw has been requested.
    pub turbo: bool,
    /// The stage's width and height.
    pub stage_size: [u32; 2],
    /// The maximum number of clones. Creating more does nothing.
    pub max_clones: usize,
    /// Whether sprites are kept on the stage, and their size is bounded.
    pub fencing: bool,
    /// Whether pen size and pitch have Scratch's bounds, and the mouse is on whole pixels.
    pub misc_limits: bool,
    /// Whether the pen and sprites are drawn at fractional positions.
    pub high_quality_pen: bool,
    /// Whether anything will draw the stage.
    pub is_drawn: bool,
    /// The maximum length of a list. Adding more does nothing.
    pub list_limit: usize,
    /// The maximum length of a string, in code units. More is an error.
    pub text_limit: usize,
    /// The maximum depth of calls. More is an error.
    pub call_depth_limit: usize,
    /// The maximum bytes for lists, strings, clones and threads together. More is an error.
    pub memory_limit: usize,
    /// The maximum pixels in a bitmap file. A placeholder replaces a larger one.
    pub picture_limit: u64,
    /// What `username` reports.
    pub username: String,
    /// How many operating system threads may run scripts at once.
    pub threads: usize,
    /// For tests: whether every parallel-safe time slice is batched, whatever its cost.
    pub always_batch: bool,
}

impl Settings {
    /// Scratch's limit on the length of a list.
    pub const SCRATCH_LIST_LIMIT: usize = 200_000;
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            deterministic: false,
            seed: 1,
            turbo: false,
            stage_size: [480, 360],
            max_clones: 300,
            fencing: true,
            misc_limits: true,
            high_quality_pen: false,
            is_drawn: false,
            list_limit: usize::MAX,
            text_limit: scratch_value::Heap::MAX_STRING_LENGTH,
            call_depth_limit: 10_000_000,
            memory_limit: 4 << 30,
            picture_limit: scratch_stage::StageOptions::default().picture_limit,
            username: String::new(),
            threads: 1,
            always_batch: false,
        }
    }
}

/// A setting that a project can change while it runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is named after its setting")]
pub enum Setting {
    Turbo,
    Interpolation,
    Fencing,
    MiscLimits,
    HighQualityPen,
    FrameRate,
    CloneLimit,
    StageSize,
    Username,
}
