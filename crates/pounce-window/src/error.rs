//! The window's error type.

/// An error that prevented the window from opening, or closed it.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The window system returned an error.
    #[error("cannot open a window ({0}); --headless runs without one")]
    Window(String),
    /// The graphics device is unavailable.
    #[error(transparent)]
    Graphics(#[from] renderer::Error),
    /// The project thread panicked, or did not exit after the window closed.
    #[error("the project did not respond")]
    Unresponsive,
}

impl Error {
    pub(crate) fn window(cause: impl std::fmt::Display) -> Self {
        // winit prefixes the message with a location in its own source.
        Self::Window(cause.to_string().rsplit(": ").next().unwrap_or_default().to_owned())
    }
}
