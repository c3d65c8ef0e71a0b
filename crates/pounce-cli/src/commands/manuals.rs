//! `pounce completions` and `pounce manual`, which are generated from the definitions of the flags.

use std::path::PathBuf;

use clap::{Args, Command};
use clap_mangen::Man;
use pounce_session::files::{self, FileSet, OutputFile};
use pounce_session::{Error, ExitStatus, console};

use crate::CommandResult;

#[derive(Args)]
#[command(after_help = "Examples:\n  pounce completions bash > ~/.local/share/bash-completion/completions/pounce")]
pub struct CompletionsArgs {
    /// The shell that will load the script
    shell: clap_complete::Shell,
}

#[derive(Args)]
#[command(after_help = "Examples:\n  pounce manual ~/.local/share/man/man1\n  pounce manual - | man -l -")]
pub struct ManualArgs {
    /// The directory for pounce.1 and a page per command, or - to print pounce.1
    directory: PathBuf,
}

impl CompletionsArgs {
    pub fn run(self, mut definition: Command) -> CommandResult {
        // The generator panics on a closed pipe, so it writes to memory.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut definition, "pounce", &mut script);
        console::print(script)?;
        Ok(ExitStatus::Success)
    }
}

impl ManualArgs {
    pub fn run(self, definition: Command) -> CommandResult {
        let mut definition = definition.disable_help_subcommand(true);
        definition.build();
        let mut pages = vec![(self.directory.clone(), Man::new(definition.clone()))];
        if !files::is_stdio(&self.directory) {
            std::fs::create_dir_all(&self.directory).map_err(Error::writing(&self.directory))?;
            pages.extend(
                definition.get_subcommands().map(|command| (self.directory.clone(), Man::new(command.clone()))),
            );
            pages.iter_mut().for_each(|(path, page)| path.push(page.get_filename()));
        }
        FileSet::default().add_outputs(pages.iter().map(|(path, _)| path)).check()?;
        for (path, page) in pages {
            let mut file = OutputFile::create(&path)?;
            file.write(|writer| page.render(writer))?;
            file.finish()?;
        }
        Ok(ExitStatus::Success)
    }
}
