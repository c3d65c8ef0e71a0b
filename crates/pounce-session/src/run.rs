//! The delegate of `pounce run`.

use std::path::{Path, PathBuf};
use std::time::Instant;

use pounce_core::{Backends, Compiled, Input, ListingFormat, Options, Player};

use crate::delegate::SessionDelegate;
use crate::error::Error;
use crate::exit_status::ExitStatus;
use crate::files::{self, FileSet, OutputFile};
use crate::outputs::{OutputOptions, RunOutputs};
use crate::recorder::InputRecorder;
use crate::saved_data::{LocalStorage, SaveKeys};
use crate::speech::SpeechDestination;
use crate::{console, metrics, perf_map};

/// The options of a [`ProjectRun`].
pub struct RunOptions {
    /// The backends for `llvm_ir_path`.
    pub backends: Backends,
    /// How to compile and run the project. `drawn` is derived from the outputs.
    pub options: Options,
    /// The files that the run writes.
    pub outputs: OutputOptions,
    /// The file for a recording of the user's input.
    pub recording_path: Option<PathBuf>,
    /// The file for the project's LLVM IR.
    pub llvm_ir_path: Option<PathBuf>,
    /// Whether to report what was compiled.
    pub is_verbose: bool,
    /// Whether to write a symbol map for `perf`.
    pub writes_perf_map: bool,
    /// Whether to print metrics as JSON on standard error.
    pub prints_metrics: bool,
}

/// A [`SessionDelegate`] that loads projects from files, and writes the outputs of their runs.
pub struct ProjectRun {
    options: RunOptions,
    files: FileSet,
    outputs: RunOutputs,
    recorder: Option<InputRecorder>,
    has_window: bool,
    start_time: Instant,
}

impl ProjectRun {
    /// Checks the outputs against `project` and the other inputs in `files`, and opens them.
    pub fn new(mut options: RunOptions, project: Option<&Path>, mut files: FileSet) -> Result<Self, Error> {
        files
            .add_outputs(options.outputs.paths())
            .add_outputs(&options.recording_path)
            .add_outputs(&options.llvm_ir_path);
        project.inspect(|project| _ = files.add_project(project));
        files.check()?;
        options.options.drawn = options.outputs.needs_rendering();
        Ok(Self {
            outputs: RunOutputs::create(options.outputs.clone())?,
            recorder: options
                .recording_path
                .as_deref()
                .map(|path| InputRecorder::create(path, &options.options))
                .transpose()?,
            options,
            files,
            has_window: false,
            start_time: Instant::now(),
        })
    }

    /// Returns the stream for speech, which is standard error if an output is `-`.
    pub fn speech_destination(&self) -> SpeechDestination {
        SpeechDestination::avoiding(&self.files)
    }

    fn report_diagnostics(&self, player: &Player) {
        let run_time = self.start_time.elapsed();
        if self.options.is_verbose {
            metrics::report_compilations(player);
        }
        if self.options.writes_perf_map {
            perf_map::write_perf_map(player);
        }
        if self.options.prints_metrics {
            eprintln!("{}", metrics::collect_metrics(player, run_time));
        }
    }
}

impl SessionDelegate for ProjectRun {
    fn compile(&mut self, path: &Path, has_window: bool) -> Result<Compiled, Error> {
        if has_window {
            // The user may have chosen this project in the window.
            self.files.clone().add_project(path).check()?;
            (self.has_window, self.options.options.drawn) = (true, true);
        }
        let compiled = files::compile_project(path, &self.options.options)?;
        if let Some(path) = &self.options.llvm_ir_path {
            OutputFile::create(path)?
                .finish_with(compiled.emit_listing(ListingFormat::LlvmIr, self.options.backends)?)?;
        }
        Ok(compiled)
    }

    fn open_storage(&self, path: &Path, compiled: &Compiled) -> Result<Option<LocalStorage>, Error> {
        if self.options.options.deterministic {
            return Ok(None);
        }
        // Every project has the same title, so that its storage survives renaming the file.
        LocalStorage::open(
            compiled,
            "project",
            || SaveKeys::for_project(compiled.program().assets.origin(), path),
            &self.files,
        )
    }

    fn begin_run(&mut self, player: &mut Player) -> Result<(), Error> {
        self.start_time = Instant::now();
        self.outputs.begin_run(player, self.has_window)
    }

    fn end_frame(
        &mut self,
        player: &mut Player,
        inputs: &[Input],
        result: &Result<(), pounce_core::Error>,
    ) -> Result<(), Error> {
        if let Some(recorder) = &mut self.recorder {
            recorder.add_frame(inputs, result.as_ref().is_err_and(pounce_core::Error::is_interrupt));
        }
        if result.is_ok() { self.outputs.end_frame(player) } else { Ok(()) }
    }

    fn end_run(&mut self, player: &mut Player, status: ExitStatus) -> Result<(), Error> {
        let recording_result = self.recorder.take().map_or(Ok(()), |recorder| recorder.finish(player));
        let outputs_result = self.outputs.end_run(player, status);
        self.report_diagnostics(player);
        if let Err(error) = player.save_code_cache()
            && self.options.is_verbose
        {
            console::report("warning", format_args!("cannot write the code cache: {error}"));
        }
        recording_result.and(outputs_result)
    }
}
