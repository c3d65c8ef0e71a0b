//! The flags that set the initial values of variables and lists.

use std::path::PathBuf;

use clap::Args;
use pounce_core::Preset;
use pounce_session::Error;
use pounce_session::files::{self, FileSet};

use super::values::parse_assignment;

#[derive(Args)]
#[command(next_help_heading = "Data")]
pub struct PresetArgs {
    /// Set a variable's initial value; write Sprite/name for a sprite's variable; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = parse_assignment::<String>)]
    set: Vec<(String, String)>,
    /// Fill a list with the lines of a text file, or of standard input for -; may be repeated
    #[arg(long, value_name = "NAME=FILE", value_parser = parse_assignment::<PathBuf>)]
    read_list: Vec<(String, PathBuf)>,
}

impl PresetArgs {
    /// Reads the list files. Returns the presets, and a set with those files as its inputs.
    pub fn read_presets(self) -> Result<(Vec<Preset>, FileSet), Error> {
        let mut input_files = FileSet::default();
        input_files.add_inputs(self.read_list.iter().map(|(_, path)| path));
        let mut presets = Vec::from_iter(self.set.into_iter().map(|(name, value)| Preset::Variable(name, value)));
        for (name, path) in self.read_list {
            presets.push(Preset::List(name, files::read_text(&path)?.lines().map(str::to_owned).collect()));
        }
        Ok((presets, input_files))
    }
}
