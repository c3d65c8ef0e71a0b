//! The delegate of a standalone game.

use std::path::Path;

use pounce_core::{Compiled, Input, Options, Player};

use super::cloud::CloudVariables;
use super::package::Package;
use crate::delegate::SessionDelegate;
use crate::error::Error;
use crate::exit_status::ExitStatus;
use crate::files::FileSet;
use crate::outputs::{OutputOptions, RunOutputs};
use crate::saved_data::LocalStorage;
use crate::speech::SpeechDestination;
use crate::{console, metrics};

/// The options of a [`GameRun`].
pub struct GameRunOptions {
    /// Whether the run is deterministic, in which case saved data is neither read nor written.
    pub is_deterministic: bool,
    /// Whether to report what was compiled at run time.
    pub is_verbose: bool,
    /// The files that the run writes.
    pub outputs: OutputOptions,
}

/// A [`SessionDelegate`] that runs the project in a package, with its precompiled code and saved cloud variables.
pub struct GameRun {
    package: Package,
    options: GameRunOptions,
    files: FileSet,
    outputs: RunOutputs,
    cloud_variables: Option<CloudVariables>,
    has_window: bool,
}

impl GameRun {
    /// Checks the outputs for conflicts, and opens them.
    pub fn new(package: Package, options: GameRunOptions) -> Result<Self, Error> {
        let mut files = FileSet::default();
        files.add_outputs(options.outputs.paths()).check()?;
        let outputs = RunOutputs::create(options.outputs.clone())?;
        Ok(Self { package, options, files, outputs, cloud_variables: None, has_window: false })
    }

    /// Returns the stream for speech, which is standard error if an output is `-`.
    pub fn speech_destination(&self) -> SpeechDestination {
        SpeechDestination::avoiding(&self.files)
    }
}

impl SessionDelegate for GameRun {
    fn compile(&mut self, _: &Path, has_window: bool) -> Result<Compiled, Error> {
        self.has_window = has_window;
        let options = Options {
            deterministic: self.options.is_deterministic,
            drawn: has_window || self.options.outputs.needs_rendering(),
            ..self.package.manifest.to_options()
        };
        Ok(Compiled::from_bytes(std::mem::take(&mut self.package.project), &options)?)
    }

    fn open_storage(&self, _: &Path, compiled: &Compiled) -> Result<Option<LocalStorage>, Error> {
        if self.options.is_deterministic {
            return Ok(None);
        }
        let manifest = &self.package.manifest;
        LocalStorage::open(compiled, &manifest.title, || manifest.save_keys.clone(), &self.files)
    }

    fn begin_run(&mut self, player: &mut Player) -> Result<(), Error> {
        // SAFETY: a `Package` is read only from the running executable, under a checksum, and the builder checked that
        // the player has its own version.
        if let Err(error) = unsafe { player.load_precompiled(&self.package.code) }
            && self.options.is_verbose
        {
            console::report("note", format_args!("the game's machine code is compiled again: {error}"));
        }
        self.cloud_variables = CloudVariables::restore(&self.package.manifest, player, &self.files)?;
        self.outputs.begin_run(player, self.has_window)
    }

    fn end_frame(
        &mut self,
        player: &mut Player,
        _: &[Input],
        result: &Result<(), pounce_core::Error>,
    ) -> Result<(), Error> {
        self.cloud_variables.iter_mut().try_for_each(|variables| variables.record_changes(player))?;
        if result.is_ok() { self.outputs.end_frame(player) } else { Ok(()) }
    }

    fn end_run(&mut self, player: &mut Player, status: ExitStatus) -> Result<(), Error> {
        self.cloud_variables = None;
        if self.options.is_verbose {
            metrics::report_compilations(player);
        }
        self.outputs.end_run(player, status)
    }
}
