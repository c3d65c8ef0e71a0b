//! One run of a compiled project.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use loopsignal_engine::{Backends, CompilationLog, Engine};
use loopsignal_mir::SlotId;
use loopsignal_mir::analysis::AbstractValue;
use scratch_ast::SpriteId;
use scratch_runtime::{Host, Input, Linkage, NullHost, Runtime, TargetId};
use scratch_stage::Stage;
use scratch_value::Value;

use crate::backends::ALL_BACKENDS;
use crate::compiled::Compiled;
use crate::coverage::Coverage;
use crate::error::Error;
use crate::frame_period::{FrameSchedule, FrameTiming};
use crate::host_adapter::HostAdapter;
use crate::names;
use crate::options::{Options, Probes, resolve_frame_rate};
use crate::profile::{self, Profile, Routine, Sampler};
#[cfg(feature = "render")]
use crate::screenshot::{OffscreenRenderer, PictureOptions};
use crate::warnings::CompatibilityWarning;
use crate::warp_timer::WarpTimer;

/// After this many deoptimisations, the next one widens every variable and list.
const MAX_DEOPTIMIZATIONS: u32 = 8;

/// One run of a project. The caller decides when each frame runs.
pub struct Player {
    /// Linked with `engine`, and never lent mutably outside this crate.
    machine: Runtime,
    #[cfg(feature = "render")]
    renderer: OffscreenRenderer,
    engine: Engine,
    backends: Backends,
    compiled: Compiled,
    schedule: FrameSchedule,
    asset_warnings: Receiver<CompatibilityWarning>,
    /// The slots that hold a value which the code does not expect. The next frame deoptimises first.
    invalidated_slots: BTreeSet<SlotId>,
    deoptimization_count: u32,
    sampler: Option<Sampler>,
    _warp_timer: Option<WarpTimer>,
}

/// Returns a seed below 2^53, so that it survives any JSON parser.
fn generate_seed() -> u64 {
    std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), ()) >> 11
}

impl Player {
    /// Compiles the project at `path` and creates a run whose speech and sound are discarded.
    #[inline]
    pub fn open(path: impl AsRef<Path>, options: &Options) -> Result<Self, Error> {
        Self::new(&Compiled::open(path, options)?, Box::new(NullHost))
    }

    /// Creates a run of `compiled` in its saved state, before the green flag.
    #[inline]
    pub fn new(compiled: &Compiled, host: Box<dyn Host>) -> Result<Self, Error> {
        Self::with_backends(compiled, host, ALL_BACKENDS)
    }

    /// Creates a run that uses only `backends`. An executable that never calls [`Player::new`] links no others.
    pub fn with_backends(compiled: &Compiled, host: Box<dyn Host>, backends: Backends) -> Result<Self, Error> {
        let (plan, cache_directory) = (Arc::clone(&compiled.plan), compiled.cache_directory.as_deref());
        let engine = Engine::new(
            plan,
            |name| compiled.registry.find_function(name),
            backends,
            compiled.code_options,
            cache_directory,
        )?;
        let linkage = Linkage {
            // SAFETY: the runtime writes only its own fields of the context, and a `&Runtime` does not expose it.
            context: unsafe { engine.vm_context() }.clone(),
            points: compiled.plan.points().to_vec(),
            conditions: compiled.conditions.to_vec(),
        };
        let mut settings = compiled.settings.clone();
        let fps = resolve_frame_rate(compiled.fps, settings.deterministic);
        if compiled.has_random_seed {
            settings.seed = generate_seed();
        }
        #[cfg_attr(not(feature = "audio"), expect(unused_variables, reason = "only sounds are checked during a run"))]
        let (warning_sender, asset_warnings) = mpsc::channel();
        let host = Box::new(HostAdapter::new(
            host,
            (!settings.deterministic).then_some(fps),
            #[cfg(feature = "audio")]
            crate::sounds::SoundInspector::new(Arc::clone(&compiled.program), warning_sender),
        ));
        let machine =
            Runtime::new(Arc::clone(&compiled.program), &compiled.registry, linkage, settings, compiled.fps, host);
        Ok(Self {
            sampler: compiled.call_sites.clone().map(|call_sites| Sampler::start(call_sites, &engine)),
            _warp_timer: compiled.has_warp_timer.then(|| WarpTimer::start(machine.watch())),
            #[cfg(feature = "render")]
            renderer: OffscreenRenderer::default(),
            compiled: compiled.clone(),
            schedule: FrameSchedule::new(fps, compiled.frame_period),
            machine,
            engine,
            backends,
            asset_warnings,
            invalidated_slots: BTreeSet::new(),
            deoptimization_count: 0,
        })
    }

    /// Returns the compiled project that this run was created from.
    pub fn compiled(&self) -> &Compiled {
        &self.compiled
    }

    /// Returns a read-only view of the run's state.
    pub fn machine(&self) -> &Runtime {
        &self.machine
    }

    /// Returns the current nominal frame rate. [`Player::frame_timing`] gives the actual schedule.
    pub fn fps(&self) -> f64 {
        self.schedule.fps
    }

    /// Returns the current schedule of the frames. A project can change it in any frame.
    pub fn frame_timing(&self) -> FrameTiming {
        self.schedule.timing
    }

    /// Clicks the green flag.
    pub fn green_flag(&mut self) {
        self.machine.green_flag();
    }

    /// Delivers a user input event.
    pub fn post(&mut self, input: &Input) {
        self.machine.post(input);
    }

    /// Returns the scheduled time of the next frame, relative to the first frame.
    pub fn next_frame_time(&self) -> Duration {
        Duration::from_millis(self.schedule.get_frame_time(self.machine.frames()) as u64)
    }

    /// Runs the next frame at its scheduled time.
    pub fn step(&mut self) -> Result<(), Error> {
        self.step_at(self.next_frame_time(), |_| {})
    }

    /// Runs a frame at `time`, relative to the first frame. Calls `post_input` after the due timers have fired and
    /// before any script runs.
    pub fn step_at(&mut self, time: Duration, post_input: impl FnOnce(&mut Self)) -> Result<(), Error> {
        self.machine.advance_to(time.as_millis() as f64);
        post_input(self);
        if !self.invalidated_slots.is_empty() {
            self.deoptimize()?;
        }
        // SAFETY: `with_backends` linked `machine` with the context and resume points of `engine`, both for the same
        // program, and neither field is replaced or lent mutably afterwards. No slot is invalidated.
        let result = unsafe {
            match &self.sampler {
                Some(sampler) => sampler.step(&mut self.machine, &self.engine),
                None => self.machine.step(&self.engine),
            }
        };
        let fps = resolve_frame_rate(self.machine.frame_rate(), self.compiled.settings.deterministic);
        self.schedule.set_fps(self.machine.frames().saturating_sub(1), fps);
        Ok(result?)
    }

    /// Returns the warnings raised since the last call: assets that could not be decoded, and limits that were reached.
    pub fn take_warnings(&mut self) -> Vec<String> {
        let asset_warnings = self.asset_warnings.try_iter().map(|warning| warning.to_string());
        asset_warnings.chain(self.machine.take_warnings()).collect()
    }

    /// Returns whether `target` touches `sprite` or one of its clones.
    pub fn is_touching(&mut self, target: TargetId, sprite: SpriteId) -> bool {
        self.machine.touches(target, sprite)
    }

    /// Returns whether `target` exists, is visible and touches `obstacle`.
    pub fn is_touching_obstacle(&mut self, target: TargetId, obstacle: scratch_runtime::Obstacle) -> bool {
        self.machine.is_touching_obstacle(target, obstacle)
    }

    /// Moves `target`, if it exists, to `position` as its own `go to x: y:` block would.
    pub fn move_target(&mut self, target: TargetId, position: [f64; 2]) {
        self.machine.move_target(target, position);
    }

    /// Starts the scripts that receive `message`.
    pub fn broadcast(&mut self, message: scratch_blocks::MessageId) {
        self.machine.broadcast(message);
    }

    /// Returns the costumes, layers and pen layer. Rendering and hit testing need it mutably, to fill its caches.
    pub fn stage_mut(&mut self) -> &mut Stage {
        self.machine.stage()
    }
}

/// Variables and lists. A name refers to the stage's, or else to that of the only sprite that has it. `Sprite/name`
/// selects the sprite.
impl Player {
    /// Returns the value of the variable `name`, converted to a string as in Scratch.
    pub fn variable(&self, name: &str) -> Result<String, Error> {
        let variable = names::resolve_variable(&self.compiled.program, name)?;
        Ok(self.machine.heap().to_string(self.machine.variable(variable)))
    }

    /// Returns the items of the list `name`, converted to strings as in Scratch.
    pub fn list(&self, name: &str) -> Result<Vec<String>, Error> {
        Ok(self.list_values(name)?.iter().map(|&item| self.machine.heap().to_string(item)).collect())
    }

    /// Returns the items of the list `name` without copying them. `machine().heap()` holds their strings.
    pub fn list_values(&self, name: &str) -> Result<&[Value], Error> {
        Ok(self.machine.list(names::resolve_list(&self.compiled.program, name)?))
    }

    /// Sets the variable `name` to the string `value`. Fails unless [`Options::writable`] includes it.
    pub fn set_variable(&mut self, name: &str, value: &str) -> Result<(), Error> {
        let variable = names::resolve_variable(&self.compiled.program, name)?;
        let values = self.allocate_values(names::variable_to_slot(variable), name, [value])?;
        self.machine.set_variable(variable, values[0]);
        Ok(())
    }

    /// Replaces the items of the list `name`. Fails unless [`Options::writable`] includes it.
    pub fn set_list<'a>(&mut self, name: &str, items: impl IntoIterator<Item = &'a str>) -> Result<(), Error> {
        let list = names::resolve_list(&self.compiled.program, name)?;
        let values = self.allocate_values(names::list_to_slot(&self.compiled.program, list), name, items)?;
        self.machine.set_list(list, values);
        Ok(())
    }

    /// Converts `strings` to values for `slot`, and invalidates it if the generated code does not expect one of them.
    fn allocate_values<'a>(
        &mut self,
        slot: SlotId,
        name: &str,
        strings: impl IntoIterator<Item = &'a str>,
    ) -> Result<Vec<Value>, Error> {
        let plan = self.engine.plan();
        if !self.compiled.is_all_writable && plan.module().slots[slot.index()].external_writes != AbstractValue::ANY {
            return Err(Error::NotWritable(name.to_owned()));
        }
        let (types, heap) = (plan.module_types(), self.machine.heap_mut());
        let allocate = |string| {
            let value = heap.alloc_str(string);
            types.demand(slot).try_convert_to_number(heap, value).map_or(value, Into::into)
        };
        let (values, expected): (Vec<_>, _) = (strings.into_iter().map(allocate).collect(), types.facts(slot));
        if values.iter().any(|&value| expected.union(AbstractValue::of(heap, value)) != expected) {
            self.invalidated_slots.insert(slot);
        }
        Ok(values)
    }

    /// Replaces the code by code that accepts any value in the invalidated slots.
    #[cold]
    fn deoptimize(&mut self) -> Result<(), Error> {
        self.deoptimization_count += 1;
        if self.deoptimization_count > MAX_DEOPTIMIZATIONS {
            let program = &self.compiled.program;
            self.invalidated_slots.extend((0..(program.variables.len() + program.lists.len()) as u32).map(SlotId));
        }
        self.machine.discard_workers();
        let slots = std::mem::take(&mut self.invalidated_slots);
        // SAFETY: no frame is running, and only the workers held forks.
        Ok(unsafe { self.engine.widen_slots(slots, self.compiled.cache_directory.as_deref()) }?)
    }
}

/// Instrumentation.
impl Player {
    /// Returns the blocks executed so far, if the project was compiled with [`Probes::Coverage`].
    pub fn coverage(&self) -> Option<Coverage> {
        (self.compiled.probes == Probes::Coverage).then(|| Coverage::collect(&self.machine, &self.engine))
    }

    /// Returns the call stacks sampled so far, if the project was compiled with [`Probes::Calls`].
    pub fn profile(&self) -> Option<Profile> {
        self.sampler.as_ref().map(Profile::collect)
    }

    /// Returns, for each of `routines`, the reasons why its code is slower than it could be. The result is empty unless
    /// the project was compiled with [`Probes::Calls`].
    pub fn explain_performance(&self, routines: &[Routine]) -> Vec<Vec<String>> {
        let Some(call_sites) = &self.compiled.call_sites else { return Vec::new() };
        profile::explain_performance(&self.machine, self.engine.plan(), &call_sites.sources, routines)
    }
}

/// Machine code.
impl Player {
    /// Iterates over the names of this run's backends, from the lowest tier.
    pub fn backend_names(&self) -> impl Iterator<Item = &'static str> {
        self.backends.tiers().iter().filter_map(|&tier| self.backends.get_name(tier))
    }

    /// Returns the compilations and failures so far, and the address range of each unit's machine code.
    pub fn compilation_log(&self) -> CompilationLog {
        self.engine.log()
    }

    /// Writes newly generated machine code to [`Options::cache`], if that is set.
    pub fn save_code_cache(&self) -> std::io::Result<()> {
        self.engine.save_cache()
    }

    /// Compiles the project ahead of time for any CPU of this architecture, guided by the run so far. Calls
    /// `report_progress` with the total unit count after each unit.
    pub fn precompile(&self, report_progress: impl Fn(usize) + Sync) -> Result<Vec<u8>, Error> {
        Ok(self.engine.precompile(report_progress)?)
    }

    /// Installs `code`. Fails, and changes nothing, if it is for another module or needs a newer CPU.
    ///
    /// # Safety
    ///
    /// `code` will be executed. It must be the unmodified output of [`Player::precompile`].
    pub unsafe fn load_precompiled(&mut self, code: &[u8]) -> Result<(), Error> {
        // SAFETY: `Player::precompile` returns the output of `Engine::precompile`.
        Ok(unsafe { self.engine.load_precompiled(code) }?)
    }
}

/// Rendering. No GPU device or font is loaded until the first call.
#[cfg(feature = "render")]
impl Player {
    /// Renders the stage and returns its pixels. No script can observe the call.
    pub fn screenshot(&mut self, options: PictureOptions) -> Result<image::RgbaImage, Error> {
        self.renderer.capture(&mut self.machine, options)
    }

    /// Renders the stage without reading it back. A call before the first frame sets the pen layer's resolution to
    /// `options.scale`. Without one, only the last million strokes are rendered at that scale.
    pub fn draw(&mut self, options: PictureOptions) -> Result<(), Error> {
        self.renderer.render(&mut self.machine, options).map(drop)
    }

    /// Uses `renderer`, which has rendered this stage so far and holds its pen layer, for later screenshots.
    pub fn adopt_renderer(&mut self, renderer: renderer::Renderer) {
        self.renderer = OffscreenRenderer::from(renderer);
    }

    /// Returns the question box, and the visible monitors if `scrolling` is given.
    pub fn snapshot_monitors(&mut self, scrolling: Option<&overlay::ScrollPositions>) -> overlay::MonitorSnapshot {
        overlay::MonitorSnapshot::of(&mut self.machine, scrolling)
    }
}
