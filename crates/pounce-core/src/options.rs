//! Options for loading, compiling and running a project.

use std::num::NonZero;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;

use loopsignal_engine::Options as CodeOptions;
use loopsignal_opt::Form;
use sb3_loader::StoredSettings;
use scratch_ast::{BuildOptions, Dialect, Program};
use scratch_runtime::{Registry, Settings};
use serde::{Deserialize, Serialize};

use crate::frame_period::FramePeriod;

/// Options for loading, compiling and running a project.
#[derive(Clone, Debug)]
pub struct Options {
    /// Whether TurboWarp's blocks, stored settings and unlimited lists are enabled.
    pub dialect: Dialect,
    /// Whether an unknown command does nothing and an unknown reporter is empty. If false, each is an error.
    pub skip_unsupported_blocks: bool,
    /// Whether time is derived from the frame count, so that every run gives the same result.
    pub deterministic: bool,
    /// The seed of `pick random`. The default is 1 in a deterministic run, and otherwise random for each run.
    pub seed: Option<u64>,
    /// Whether warp code yields after 500 ms. Ignored in a deterministic run, and in a packaged game that disables it.
    pub warp_timer: bool,
    /// Whether the stage may be rendered. If false, pen strokes are discarded unless a block reads colours.
    pub drawn: bool,
    /// The value of the `username` block. If it is empty, a packaged game's own applies.
    pub username: String,
    /// The number of threads that run scripts. The default is one per core. It never changes a result.
    pub threads: Option<NonZero<usize>>,
    /// Runs every parallel-safe time slice on the workers, however cheap. For tests of the parallel executor.
    #[doc(hidden)]
    pub always_batch: bool,
    /// Settings that override those stored in the project.
    pub overrides: Overrides,
    /// The rule that derives the frame period from the frame rate.
    pub frame_period: FramePeriod,
    /// Resource limits.
    pub limits: Limits,
    /// The variables and lists that the host may set during a run.
    pub writable: Writable,
    /// Initial values that replace those saved in the project, applied in order.
    pub presets: Vec<Preset>,
    /// The instrumentation to compile in.
    pub probes: Probes,
    /// The blocks that a project may use. The default has every built-in [extension](crate::extension).
    pub registry: Arc<Registry>,
    /// Code generation options.
    pub code: CodeOptions,
    /// The form of MIR that the optimiser receives.
    pub form: Form,
    /// The directory of the code cache. `None` disables the cache.
    pub cache: Option<PathBuf>,
}

/// The variables and lists that the host may set.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Writable {
    /// Every variable and list. A value that type inference did not expect makes the run recompile its code.
    #[default]
    All,
    /// The variables and lists with these names. Type inference assumes nothing about them, so no value recompiles.
    Only(Vec<String>),
}

/// The initial value of a variable or list. Type inference sees it as it sees a saved value.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Preset {
    /// A variable's name and value.
    Variable(String, String),
    /// A list's name and items.
    List(String, Vec<String>),
}

/// Instrumentation in the generated code. Any instrumentation restricts scripts to one thread.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Probes {
    /// No instrumentation.
    #[default]
    None,
    /// Records executed blocks, for [`Player::coverage`](crate::Player::coverage).
    Coverage,
    /// Maintains the call stack, for [`Player::profile`](crate::Player::profile).
    Calls,
}

/// Settings that override those that TurboWarp stored in a project. `None` keeps the stored or default value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Overrides {
    /// The nominal frame rate. It is clamped to [`Options::FRAME_RATES`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fps: Option<f64>,
    /// Turbo mode.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turbo: Option<bool>,
    /// The stage's width and height. Each is clamped to [`Options::MAX_STAGE_SIDE`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stage_size: Option<[u32; 2]>,
    /// The maximum number of clones.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_clones: Option<usize>,
    /// Whether sprites are kept on the stage.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fencing: Option<bool>,
    /// Whether pen size and pitch are clamped as in Scratch.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub misc_limits: Option<bool>,
    /// Whether the pen and sprites are drawn at subpixel positions.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub high_quality_pen: Option<bool>,
    /// The maximum number of items in a list.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub list_limit: Option<usize>,
}

impl Overrides {
    /// Returns these overrides, with each unset field taken from `fallback`.
    pub(crate) fn or(self, fallback: Self) -> Self {
        Self {
            fps: self.fps.or(fallback.fps),
            turbo: self.turbo.or(fallback.turbo),
            stage_size: self.stage_size.or(fallback.stage_size),
            max_clones: self.max_clones.or(fallback.max_clones),
            fencing: self.fencing.or(fallback.fencing),
            misc_limits: self.misc_limits.or(fallback.misc_limits),
            high_quality_pen: self.high_quality_pen.or(fallback.high_quality_pen),
            list_limit: self.list_limit.or(fallback.list_limit),
        }
    }

    fn from_stored(stored: &StoredSettings) -> Self {
        let [default_width, default_height] = Settings::default().stage_size;
        let to_side = |side: Option<f64>, default| side.map_or(default, |side| side.round() as u32);
        Self {
            fps: stored.fps.map(|fps| if fps == 0.0 { 0.0 } else { fps.clamp(1.0, 250.0) }),
            turbo: stored.turbo,
            stage_size: Some([to_side(stored.width, default_width), to_side(stored.height, default_height)]),
            max_clones: stored.max_clones.map(|count| count.ceil() as usize),
            fencing: stored.fencing,
            misc_limits: stored.misc_limits,
            high_quality_pen: stored.high_quality_pen,
            list_limit: None,
        }
    }
}

/// Resource limits. Exceeding one is an error, except where noted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// The maximum uncompressed size of project.json or of one asset, in bytes.
    pub unpacked_bytes: u64,
    /// The maximum nesting depth of blocks.
    pub nesting: usize,
    /// The maximum length of a string, in UTF-16 code units.
    pub text: usize,
    /// The maximum call depth of custom blocks.
    pub call_depth: usize,
    /// The maximum total size of lists, strings, clones and call frames, in bytes.
    pub memory: usize,
    /// The maximum pixel count of a bitmap. A placeholder replaces a larger bitmap.
    pub picture: u64,
}

impl Limits {
    /// Returns these limits, with each field that has its default value taken from `fallback`.
    pub(crate) fn or(self, fallback: Self) -> Self {
        fn select<T: PartialEq>(own: &Limits, fallback: &Limits, get_field: fn(&Limits) -> T) -> T {
            get_field(if get_field(own) == get_field(&Limits::default()) { fallback } else { own })
        }
        Self {
            unpacked_bytes: select(&self, &fallback, |limits| limits.unpacked_bytes),
            nesting: select(&self, &fallback, |limits| limits.nesting),
            text: select(&self, &fallback, |limits| limits.text),
            call_depth: select(&self, &fallback, |limits| limits.call_depth),
            memory: select(&self, &fallback, |limits| limits.memory),
            picture: select(&self, &fallback, |limits| limits.picture),
        }
    }
}

impl Default for Limits {
    fn default() -> Self {
        let settings = Settings::default();
        Self {
            unpacked_bytes: sb3_loader::Limits::default().unpacked_bytes,
            nesting: Program::NESTING_LIMIT,
            text: settings.text_limit,
            call_depth: settings.call_depth_limit,
            memory: settings.memory_limit,
            picture: settings.picture_limit,
        }
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            dialect: Dialect::default(),
            skip_unsupported_blocks: false,
            deterministic: false,
            seed: None,
            warp_timer: true,
            drawn: true,
            username: String::new(),
            threads: None,
            always_batch: false,
            overrides: Overrides::default(),
            frame_period: FramePeriod::default(),
            limits: Limits::default(),
            writable: Writable::default(),
            presets: Vec::new(),
            probes: Probes::default(),
            registry: Arc::clone(scratch_extensions::default_registry()),
            code: CodeOptions::default(),
            form: Form::default(),
            cache: None,
        }
    }
}

impl Options {
    /// The maximum width or height of the stage.
    pub const MAX_STAGE_SIDE: u32 = 4096;

    /// The supported frame rates.
    pub const FRAME_RATES: RangeInclusive<f64> = 0.001..=1e6;

    /// Returns the default options for a deterministic run.
    pub fn deterministic() -> Self {
        Self { deterministic: true, ..Self::default() }
    }

    /// Returns the current user's directory for the code cache.
    pub fn user_cache() -> Option<PathBuf> {
        dirs::cache_dir().map(|directory| directory.join("pounce"))
    }

    /// Returns the options that concern building the AST.
    pub fn build_options(&self) -> BuildOptions<'_> {
        BuildOptions {
            dialect: self.dialect,
            blocks: self.registry.blocks(),
            nesting_limit: self.limits.nesting,
            skips_unsupported_blocks: self.skip_unsupported_blocks,
        }
    }

    /// Returns the limits that apply to the loader.
    pub fn loader_limits(&self) -> sb3_loader::Limits {
        sb3_loader::Limits { unpacked_bytes: self.limits.unpacked_bytes }
    }

    /// Returns whether warp code yields after 500 ms in a project with the `stored` settings.
    pub(crate) fn has_warp_timer(&self, stored: &StoredSettings) -> bool {
        let is_disabled_by_project = self.dialect == Dialect::TurboWarp && stored.warp_timer == Some(false);
        self.warp_timer && !self.deterministic && !is_disabled_by_project
    }

    /// Merges these options with a project's `stored` settings. Returns the nominal frame rate and the runtime's settings.
    pub(crate) fn resolve_settings(&self, stored: &StoredSettings) -> (f64, Settings) {
        let overrides = self.overrides.or(match self.dialect {
            Dialect::Scratch => Overrides { list_limit: Some(Settings::SCRATCH_LIST_LIMIT), ..Overrides::default() },
            Dialect::TurboWarp => Overrides::from_stored(stored),
        });
        let defaults = Settings::default();
        let thread_count =
            || self.threads.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZero::get);
        let settings = Settings {
            deterministic: self.deterministic,
            seed: self.seed.unwrap_or(defaults.seed),
            turbo: overrides.turbo.unwrap_or(defaults.turbo),
            stage_size: overrides
                .stage_size
                .unwrap_or(defaults.stage_size)
                .map(|side| side.clamp(1, Self::MAX_STAGE_SIDE)),
            max_clones: overrides.max_clones.unwrap_or(defaults.max_clones),
            fencing: overrides.fencing.unwrap_or(defaults.fencing),
            misc_limits: overrides.misc_limits.unwrap_or(defaults.misc_limits),
            high_quality_pen: overrides.high_quality_pen.unwrap_or(defaults.high_quality_pen),
            is_drawn: self.drawn,
            list_limit: overrides.list_limit.unwrap_or(defaults.list_limit),
            text_limit: self.limits.text.min(defaults.text_limit),
            call_depth_limit: self.limits.call_depth,
            memory_limit: self.limits.memory,
            picture_limit: self.limits.picture,
            username: match (&stored.username, self.dialect) {
                (Some(username), Dialect::TurboWarp) if self.username.is_empty() => username.clone(),
                _ => self.username.clone(),
            },
            threads: if self.probes == Probes::None { thread_count() } else { 1 },
            always_batch: self.always_batch,
        };
        let fps = match overrides.fps.filter(|fps| !fps.is_nan()).unwrap_or(DEFAULT_FPS) {
            // Input recordings of version 1 depend on this rate.
            0.0 if self.overrides.fps.is_none() && self.frame_period == FramePeriod::Exact => DISPLAY_FPS,
            0.0 if self.overrides.fps.is_none() => 0.0,
            fps => clamp_frame_rate(fps),
        };
        (fps, settings)
    }
}

const DEFAULT_FPS: f64 = 30.0;
const DISPLAY_FPS: f64 = 60.0;

fn clamp_frame_rate(fps: f64) -> f64 {
    fps.max(*Options::FRAME_RATES.start()).min(*Options::FRAME_RATES.end())
}

/// Returns the rate that a project's `fps` stands for. 0 is the display's, and a deterministic run has no display.
pub(crate) fn resolve_frame_rate(fps: f64, is_deterministic: bool) -> f64 {
    match fps {
        0.0 if is_deterministic => DEFAULT_FPS,
        0.0 => DISPLAY_FPS,
        _ => clamp_frame_rate(fps),
    }
}
