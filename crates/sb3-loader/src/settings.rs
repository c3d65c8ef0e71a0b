//! The settings that TurboWarp stores in a comment on the stage, and its packager in a page.

use std::fmt;

use crate::json::{self, Json};

/// Ends the comment line that holds the settings as JSON.
const LINE_SUFFIX: &str = " // _twconfig_";

/// The settings that TurboWarp stored in a project. `None` selects Scratch's default.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StoredSettings {
    /// The frame rate, in frames per second.
    pub fps: Option<f64>,
    /// Whether turbo mode is on.
    pub turbo: Option<bool>,
    /// The stage's width.
    pub width: Option<f64>,
    /// The stage's height.
    pub height: Option<f64>,
    /// The maximum number of clones, which may be infinite.
    pub max_clones: Option<f64>,
    /// Whether sprites are fenced to the stage.
    pub fencing: Option<bool>,
    /// Whether pen size, sound effects and similar values are clamped.
    pub misc_limits: Option<bool>,
    /// Whether the pen draws at the window's resolution.
    pub high_quality_pen: Option<bool>,
    /// Whether TurboWarp draws positions between frames. Only the Runtime Options extension reports it.
    pub interpolation: Option<bool>,
    /// Whether warp code yields after 500 ms. Only a packaged game has this setting.
    pub warp_timer: Option<bool>,
    /// The value of the `username` block. Only a packaged game has this setting.
    pub username: Option<String>,
    /// The namespace of the Local Storage extension.
    pub storage_namespace: Option<String>,
    /// The features of a packaged game's page that have no effect here.
    pub ignored_features: Vec<PageFeature>,
    /// Whether the project is packaged, has a settings comment, or names TurboWarp in `meta.platform`.
    pub is_saved_by_turbowarp: bool,
}

/// A feature of a packaged game's page. It displays as a noun phrase.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PageFeature {
    /// Settings that are not literals, or that are not in the page.
    EditedSettings,
    /// JavaScript that the game's author added.
    CustomScript,
    /// A stage that has the size of the window.
    DynamicResize,
    /// The option that maps a gamepad to keys.
    Gamepad,
    /// The option that locks the pointer.
    PointerLock,
    /// The options that give some cloud variables an effect, such as opening a link.
    CloudBehaviors,
}

impl fmt::Display for PageFeature {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::EditedSettings => "settings that JavaScript computes or that are in another file",
            Self::CustomScript => "custom JavaScript",
            Self::DynamicResize => "dynamic resizing of the stage",
            Self::Gamepad => "gamepad-to-key mapping",
            Self::PointerLock => "pointer lock option",
            Self::CloudBehaviors => "special cloud variable behaviours",
        })
    }
}

impl StoredSettings {
    /// Reads the settings from the `root` of project.json and the stage's `comments`. Invalid settings are ignored.
    pub(crate) fn read(root: Json<'_>, comments: Json<'_>) -> Self {
        let [meta, extension_storage] = root.get_many(["meta", "extensionStorage"]);
        let mut texts = comments.members().into_iter().filter_map(|(_, comment)| comment.get("text").as_str());
        let comment = texts.find(|text| text.contains(LINE_SUFFIX)).unwrap_or_default();
        let line = comment.lines().find_map(|line| line.trim_end().strip_suffix(LINE_SUFFIX));
        let settings = line.and_then(|line| json::parse(line.as_bytes(), |config| Ok(Self::from_config(config))).ok());
        let is_saved_by_turbowarp = meta.get("platform").get("name").as_str() == Some("TurboWarp");
        let namespace = extension_storage.get("localstorage").get("namespace");
        Self {
            storage_namespace: namespace.is_truthy().then(|| namespace.to_string_lossy()),
            ..settings.unwrap_or(Self { is_saved_by_turbowarp, ..Self::default() })
        }
    }

    /// Returns the settings of a packaged game, which applies those of its `page` and then the project's own.
    pub(crate) fn apply_over(self, page: Self) -> Self {
        Self {
            fps: self.fps.or(page.fps),
            // The project can enable these three, but not disable them.
            turbo: self.turbo.max(page.turbo),
            high_quality_pen: self.high_quality_pen.max(page.high_quality_pen),
            interpolation: self.interpolation.max(page.interpolation),
            width: self.width.or(page.width),
            height: self.height.or(page.height),
            max_clones: self.max_clones.or(page.max_clones),
            fencing: self.fencing.or(page.fencing),
            misc_limits: self.misc_limits.or(page.misc_limits),
            storage_namespace: self.storage_namespace,
            is_saved_by_turbowarp: true,
            ..page
        }
    }

    fn from_config(config: Json<'_>) -> Self {
        let options = config.get("runtimeOptions");
        let read_flag = |flag: Json<'_>| flag.defined().map(Json::is_truthy);
        let read_dimension = |key| config.get(key).to_number().filter(|&dimension| dimension != 0.0);
        Self {
            fps: config.get("framerate").as_number().filter(|fps| !fps.is_nan()),
            turbo: read_flag(config.get("turbo")),
            width: read_dimension("width"),
            height: read_dimension("height"),
            max_clones: options.get("maxClones").to_number(),
            fencing: read_flag(options.get("fencing")),
            misc_limits: read_flag(options.get("miscLimits")),
            high_quality_pen: read_flag(config.get("hq")),
            interpolation: read_flag(config.get("interpolation")),
            is_saved_by_turbowarp: true,
            ..Self::default()
        }
    }
}
