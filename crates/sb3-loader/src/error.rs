//! The loader's error type.

/// An error that prevents loading. The messages are for end users, and omit the file's path.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages are the documentation")]
pub enum LoadError {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("this file is empty; download or save the project again")]
    Empty,
    #[error("this is a Scratch 1 project (.sb); open it in the Scratch editor and save it as .sb3")]
    Scratch1,
    #[error("this is a single sprite, not a project; add it to a project in the Scratch editor and save that as .sb3")]
    Sprite,
    #[error(
        "this web page is not a game from TurboWarp's packager, or is cut off; use the .sb3 file that it was made from"
    )]
    WebPage,
    #[error(
        "this packaged game's page holds no project, and no assets/project.json or project.zip is beside it; use the \
         whole zip or directory, or the original HTML file if a browser saved this one"
    )]
    NoProjectInPage,
    #[error("the project in this packaged game's page is damaged; download or package the game again")]
    DamagedPage,
    #[error("this is not a Scratch project; use a file saved from the Scratch editor as .sb3")]
    NotAProject,
    #[error("this archive is cut off or damaged ({0}); download or save the project again")]
    DamagedArchive(String),
    #[error(
        "there is no project.json in it; use a file saved from the Scratch editor as .sb3, or a packaged game's HTML file"
    )]
    NoProjectJson,
    #[error("{name} unpacks to more than the limit of {limit} bytes; --unpack-limit raises it")]
    TooLarge { name: String, limit: u64 },
    #[error("project.json is cut off or damaged near byte {0}; download or save the project again")]
    DamagedJson(usize),
    #[error("project.json nests more than {0} arrays and objects; open it in the Scratch editor and save it as .sb3")]
    TooDeep(usize),
    #[error("in project.json, {location} should be {expected}")]
    WrongType { location: String, expected: &'static str },
}

impl LoadError {
    pub(crate) fn damaged_archive(cause: impl ToString) -> Self {
        Self::DamagedArchive(cause.to_string())
    }

    pub(crate) fn wrong_type(location: String, expected: &'static str) -> Self {
        Self::WrongType { location, expected }
    }

    /// Adds `target_name` to the location of a [`WrongType`](Self::WrongType) error.
    pub(crate) fn in_target(mut self, target_name: &str) -> Self {
        if let Self::WrongType { location, .. } = &mut self {
            *location = format!("{location} of {target_name:?}");
        }
        self
    }
}
