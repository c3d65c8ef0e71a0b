//! The files in tests/recorded: projects in the text notation, each with what the real engine said.

use std::fmt::Write as _;
use std::path::Path;

use pounce::Dialect;

use crate::Case;

/// How many frames each project runs for.
pub const FRAMES: u64 = 40;

/// One project of a file.
pub struct Recorded {
    /// What it shows.
    pub title: String,
    /// The project.
    pub source: String,
    /// Each line that was said.
    pub said: Vec<String>,
}

/// Returns whether the file at `path` tests an extension of TurboWarp's gallery.
pub fn is_gallery_test(path: &Path) -> bool {
    path.parent().is_some_and(|directory| directory.ends_with("gallery"))
}

/// Returns the dialect whose behaviour the file at `path` records.
pub fn get_dialect(path: &Path) -> Dialect {
    let is_turbowarp = is_gallery_test(path) || path.file_stem().is_some_and(|stem| stem == "turbowarp");
    if is_turbowarp { Dialect::TurboWarp } else { Dialect::Scratch }
}

/// Splits a file. A project starts with `=== TITLE`, and each line said follows it after `>`.
pub fn parse(text: &str) -> Vec<Recorded> {
    let mut projects = Vec::<Recorded>::new();
    for line in text.lines().filter(|line| !line.is_empty()) {
        match (line.strip_prefix("=== "), line.strip_prefix("> "), projects.last_mut()) {
            (Some(title), ..) => projects.push(Recorded { title: title.into(), source: String::new(), said: vec![] }),
            (_, Some(said), Some(project)) => project.said.push(said.to_owned()),
            (_, _, Some(project)) => project.source.extend([line, "\n"]),
            _ => {}
        }
    }
    projects
}

/// The inverse of [`parse`].
pub fn print(projects: &[Recorded]) -> String {
    let print = |project: &Recorded| {
        let mut text = format!("=== {}\n{}", project.title, project.source);
        project.said.iter().for_each(|line| writeln!(text, "> {line}").expect("a string takes any text"));
        text
    };
    projects.iter().map(print).collect::<Vec<_>>().join("\n")
}

/// The input that every project gets.
pub fn input_path() -> std::path::PathBuf {
    crate::reference::path("recorded/input.json")
}

impl Recorded {
    /// The run that should say the same.
    ///
    /// # Panics
    /// If the input cannot be read.
    pub fn case(&self, dialect: Dialect) -> Case {
        let input = std::fs::read_to_string(input_path()).expect("the input is in the repository");
        let mut case =
            Case { frames: FRAMES, continues_while_idle: true, ..Case::new(&self.source).with_input(&input) };
        case.options.dialect = dialect;
        case
    }
}
