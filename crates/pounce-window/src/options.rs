//! The window's options.

/// The initial configuration of the window.
#[derive(Clone, Debug, Default)]
pub struct WindowOptions {
    /// The title. By default, the project's name.
    pub title: Option<String>,
    /// Points per stage unit. By default, the largest scale up to 2 that fits the display.
    pub scale: Option<f64>,
    /// Whether the window starts in full screen.
    pub full_screen: bool,
    /// Whether monitors are hidden.
    pub hides_monitors: bool,
    /// Whether the user can open another project, through the dialog or by dropping a file.
    pub opens_files: bool,
}
