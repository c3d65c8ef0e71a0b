//! The front end: from a file to an analysed MIR module.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use loopsignal_engine::{Backends, Options as CodeOptions};
use loopsignal_mir::Module;
use loopsignal_mir::analysis::AbstractValue;
use loopsignal_opt::AnalyzedModule;
use sb3_loader::{LoadError, Project};
use scratch_ast::{Program, UnsupportedExtension};
use scratch_lower::Lowered;
use scratch_runtime::{Registry, Settings};

use crate::error::Error;
use crate::frame_period::FramePeriod;
use crate::listing::{self, ListingFormat};
use crate::options::{Options, Preset, Probes, Writable};
use crate::profile::CallSites;
use crate::warnings::CompatibilityWarning;
use crate::{names, visuals};

/// The duration of each front-end stage.
#[derive(Clone, Copy, Debug, Default)]
pub struct Timings {
    /// Reading and parsing the file.
    pub load: Duration,
    /// Name resolution and building the AST.
    pub resolve: Duration,
    /// Lowering to MIR.
    pub lower: Duration,
    /// Whole-program analysis.
    pub analyse: Duration,
}

/// A lowered and analysed project, with the options that it was compiled with.
///
/// It is immutable and cheap to clone, and starts any number of [`Player`](crate::Player)s on any thread. Machine code
/// is generated while a player runs.
#[derive(Clone)]
pub struct Compiled {
    pub(crate) program: Arc<Program>,
    pub(crate) plan: Arc<AnalyzedModule>,
    /// For each script, the function that evaluates its hat's condition.
    pub(crate) conditions: Arc<[Option<u32>]>,
    pub(crate) call_sites: Option<Arc<CallSites>>,
    pub(crate) registry: Arc<Registry>,
    pub(crate) settings: Settings,
    /// Whether each run draws its own seed, in place of `settings.seed`.
    pub(crate) has_random_seed: bool,
    pub(crate) has_warp_timer: bool,
    pub(crate) is_all_writable: bool,
    pub(crate) fps: f64,
    pub(crate) frame_period: FramePeriod,
    pub(crate) probes: Probes,
    pub(crate) code_options: CodeOptions,
    pub(crate) cache_directory: Option<PathBuf>,
    timings: Timings,
}

fn measure<T>(duration: &mut Duration, stage: impl FnOnce() -> T) -> T {
    let start_time = Instant::now();
    let result = stage();
    *duration = start_time.elapsed();
    result
}

/// Resolves `project`. Every unsupported extension is reported, before any other error.
fn build_program(project: Project, options: &Options) -> Result<Program, Error> {
    let (program, errors) = Program::build_with_errors(project, options.build_options());
    let (extensions, _) = UnsupportedExtension::partition(&errors, options.registry.blocks());
    if !extensions.is_empty() {
        return Err(Error::UnsupportedExtensions(extensions));
    }
    errors.into_iter().next().map_or(Ok(program), |error| Err(error.into()))
}

/// The new strings are allocated after the program's own, so the constants in cached code stay valid.
fn apply_presets(program: &mut Program, presets: &[Preset]) -> Result<(), Error> {
    program.heap.thaw();
    for preset in presets {
        match preset {
            Preset::Variable(name, value) => {
                let id = names::resolve_variable(program, name)?;
                program.variables[id.0 as usize].value = program.heap.alloc_str(value);
            }
            Preset::List(name, items) => {
                let id = names::resolve_list(program, name)?;
                program.lists[id.0 as usize].items = items.iter().map(|item| program.heap.alloc_str(item)).collect();
            }
        }
    }
    program.heap.freeze();
    Ok(())
}

/// Tells type inference that the host may store any value in the slots that `writable` names.
fn mark_writable_slots(module: &mut Module, program: &Program, writable: &Writable) -> Result<(), Error> {
    let Writable::Only(writable_names) = writable else { return Ok(()) };
    for name in writable_names {
        for slot in names::resolve_slots(program, name)? {
            module.slots[slot.index()].external_writes = AbstractValue::ANY;
        }
    }
    Ok(())
}

/// Returns every warning for `program`. It decodes each asset, so it is much slower than [`Compiled::warnings`].
pub fn find_all_warnings(program: &Program, options: &Options) -> Vec<CompatibilityWarning> {
    let mut warnings = CompatibilityWarning::find_without_decoding(program);
    warnings.extend(visuals::check_all_costumes(program, options.limits.picture));
    warnings.extend(visuals::check_bubble_fonts(program));
    #[cfg(feature = "audio")]
    warnings.extend(crate::sounds::check_all_sounds(program));
    warnings
}

impl Compiled {
    /// Compiles the archive, project.json or directory at `path`.
    pub fn open(path: impl AsRef<Path>, options: &Options) -> Result<Self, Error> {
        Self::load(|limits| sb3_loader::load_path(path.as_ref(), limits), options)
    }

    /// Compiles the bytes of an archive or of a project.json.
    pub fn from_bytes(bytes: Vec<u8>, options: &Options) -> Result<Self, Error> {
        Self::load(|limits| sb3_loader::load_bytes(bytes, limits), options)
    }

    /// Compiles the project that `load_project` returns.
    pub fn load(
        load_project: impl FnOnce(sb3_loader::Limits) -> Result<Project, LoadError>,
        options: &Options,
    ) -> Result<Self, Error> {
        let mut timings = Timings::default();
        let project = measure(&mut timings.load, || load_project(options.loader_limits()))?;
        let mut program = measure(&mut timings.resolve, || build_program(project, options))?;
        apply_presets(&mut program, &options.presets)?;
        let lower =
            if options.probes == Probes::Coverage { scratch_lower::lower_with_coverage } else { scratch_lower::lower };
        let Lowered { mut module, conditions, sources } = measure(&mut timings.lower, || lower(&program));
        let call_sites = (options.probes == Probes::Calls).then(|| CallSites::instrument(&mut module, sources));
        mark_writable_slots(&mut module, &program, &options.writable)?;
        if options.code.verify {
            module.verify().map_err(Error::internal)?;
        }
        let plan = measure(&mut timings.analyse, || {
            AnalyzedModule::new(module, options.form, &mut scratch_lower::initial_contents(&mut program))
        });
        let (fps, settings) = options.resolve_settings(&program.settings);
        let has_warp_timer = options.has_warp_timer(&program.settings);
        Ok(Self {
            program: Arc::new(program),
            plan: Arc::new(plan),
            conditions: conditions.iter().map(|function| function.map(|id| id.0)).collect(),
            call_sites: call_sites.map(Arc::new),
            registry: Arc::clone(&options.registry),
            settings,
            has_random_seed: options.seed.is_none() && !options.deterministic,
            has_warp_timer,
            is_all_writable: options.writable == Writable::All,
            fps,
            frame_period: options.frame_period,
            probes: options.probes,
            code_options: options.code,
            cache_directory: options.cache.clone(),
            timings,
        })
    }

    /// Returns the same compiled project, whose runs seed `pick random` with `seed`.
    #[must_use]
    pub fn with_seed(&self, seed: u64) -> Self {
        Self { settings: Settings { seed, ..self.settings.clone() }, has_random_seed: false, ..self.clone() }
    }

    /// Returns the AST.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// Returns the MIR module and its whole-program analyses.
    pub fn plan(&self) -> &AnalyzedModule {
        &self.plan
    }

    /// Returns the duration of each front-end stage.
    pub fn timings(&self) -> Timings {
        self.timings
    }

    /// Returns the warnings that need no asset to be decoded. [`Player::take_warnings`](crate::Player::take_warnings)
    /// reports the others when a run first uses the asset.
    pub fn warnings(&self) -> Vec<CompatibilityWarning> {
        CompatibilityWarning::find_without_decoding(&self.program)
    }

    /// Returns the project's sounds for a mixer, numbered as in each [`SoundCommand`](crate::SoundCommand).
    #[cfg(feature = "audio")]
    pub fn create_sound_bank(&self) -> scratch_audio::SoundBank {
        crate::sounds::create_sound_bank(&self.program)
    }

    /// Returns the project as text at the compilation stage that `format` selects. Machine-level formats use `backends`.
    pub fn emit_listing(&self, format: ListingFormat, backends: Backends) -> Result<String, Error> {
        listing::emit_listing(&self.program, &self.plan, self.code_options, format, backends)
    }
}
