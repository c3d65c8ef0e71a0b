//! A running project, and its frames.

mod view;

use std::sync::Arc;

use loopsignal_abi::{Code, Export};
use scratch_ast::{Program, Subject};

pub use self::view::{MonitorValue, Obstacle, TargetView};
use crate::context::{GlobalContext, Hooks};
use crate::error::RuntimeError;
use crate::host::Host;
use crate::ids::ThreadId;
use crate::input::Input;
use crate::parallel::ParallelExecutor;
use crate::registry::Registry;
use crate::scheduler::{Scheduler, Status, Thread, Trigger};
use crate::settings::Settings;
use crate::vm::{Linkage, Vm};
use crate::world::World;

/// In a deterministic run, this replaces the frame's work time.
const PASSES_PER_FRAME: u32 = 100;

/// A running project.
pub struct Runtime {
    context: GlobalContext,
    executor: ParallelExecutor,
    /// For each monitor of a reporter, that reporter's function.
    monitor_functions: Vec<Option<Export>>,
    edge_hat_threads: Vec<ThreadId>,
}

impl Runtime {
    /// Returns `program` as it was saved, before the green flag. It was built with `registry`'s blocks.
    pub fn new(
        program: Arc<Program>,
        registry: &Registry,
        linkage: Linkage,
        mut settings: Settings,
        frame_rate: f64,
        host: Box<dyn Host>,
    ) -> Self {
        // Type inference relies on this bound for the length of a list.
        settings.list_limit = settings.list_limit.min(u32::MAX as usize);
        let find_function = |monitor: &scratch_ast::Monitor| match monitor.subject {
            Subject::Reporter(spec, _) if !spec.may_suspend() && !spec.is_hat() => {
                registry.blocks().get(spec.opcode).filter(|&known| std::ptr::eq(known, spec))?;
                registry.find_function(spec.opcode)
            }
            _ => None,
        };
        let monitor_functions = program.monitors.iter().map(find_function).collect();
        let executor = ParallelExecutor::new(&program, &settings);
        let (scheduler, extensions) =
            (Scheduler::new(&program, registry.blocks()), registry.activate_extensions(&program));
        let (mut world, vm) = (World::new(program, &settings), Vm::new(linkage));
        world.add_originals(settings.list_limit);
        world.stage.mark_drawn();
        GlobalContext::link_stage(&vm, &world);
        let mut context = GlobalContext::new(settings, scheduler, world, vm, extensions, host);
        let state = context.state_mut();
        state.try_reserve_memory(state.world.target_byte_count());
        state.clock.frame_rate = frame_rate;
        state.move_mouse([0.0; 2]);
        let mut runtime = Self { context, executor, monitor_functions, edge_hat_threads: Vec::new() };
        runtime.run_stage_hooks(|hooks| hooks.on_load);
        runtime
    }

    /// Returns the nominal frame rate, which the project can change. 0 stands for the display's.
    pub fn frame_rate(&self) -> f64 {
        self.context.frame_rate()
    }

    /// Drops the workers, and with them each fork of the code. The next parallel batch creates new ones.
    pub fn discard_workers(&mut self) {
        self.executor.discard_workers();
    }

    /// Clicks the green flag.
    pub fn green_flag(&mut self) {
        self.post(&Input::Flag);
    }

    /// Handles an input event, between frames.
    pub fn post(&mut self, input: &Input) {
        self.context.post_input(input);
        self.context.run_hooks(|hooks, context| (hooks.on_input)(context, input));
    }

    /// Answers the open question, if there is one.
    pub fn answer(&mut self, answer: &str) {
        self.context.state_mut().answer_question(answer);
    }

    /// Sets the time of the next frame, in milliseconds from the first, and fires the timers that are due by then.
    pub fn advance_to(&mut self, milliseconds: f64) {
        self.context.advance_clock(milliseconds);
    }

    /// Runs one frame's scripts. [`Runtime::advance_to`] and any input come first.
    ///
    /// # Safety
    /// `code` was compiled from this runtime's program, and linked with its [`Linkage`] and its registry's functions.
    /// Every variable and list holds only values that the optimiser was told to expect.
    pub unsafe fn step(&mut self, code: &impl Code) -> Result<(), RuntimeError> {
        let state = self.context.state_mut();
        (state.scheduler.running, state.diagnostics.error_location) = (ThreadId::default(), None);
        self.run_stage_hooks(|hooks| hooks.on_frame);
        let state = self.context.state_mut();
        state.scheduler.begin_frame();
        state.handle_interrupt();
        for index in 0..state.scheduler.hats.edge_hats.len() {
            // SAFETY: the contracts are the same.
            unsafe { self.start_true_hats(code, self.context.state().scheduler.hats.edge_hats[index], true) };
        }
        self.context.state_mut().world.needs_redraw = false;
        self.run_stage_hooks(|hooks| hooks.before_scripts);
        for index in 0..self.context.state().scheduler.hats.frame_hats.len() {
            // SAFETY: the contracts are the same.
            unsafe { self.start_true_hats(code, self.context.state().scheduler.hats.frame_hats[index], false) };
        }
        let state = self.context.state_mut();
        state.world.free_deleted_clones();
        state.clock.now = state.clock.frame_time;
        state.clock.frame_count += 1;
        state.host.work_begins();
        self.executor.begin_frame();
        let mut pass_count = 0;
        // SAFETY: the contracts are the same.
        while self.should_run_pass(pass_count) && unsafe { self.run_pass(code, pass_count == 0) } {
            pass_count += 1;
        }
        self.executor.end_frame();
        self.run_stage_hooks(|hooks| hooks.after_scripts);
        let state = self.context.state_mut();
        state.world.stage.mark_drawn();
        state.diagnostics.error.take().map_or(Ok(()), Err)
    }

    /// Makes the stage the running target, and calls the hook that `select` chooses of each active extension.
    fn run_stage_hooks(&mut self, select: fn(Hooks) -> fn(&mut GlobalContext)) {
        let state = self.context.state_mut();
        state.scheduler.running_target = state.world.original_id(scratch_ast::SpriteId::STAGE);
        self.context.run_hooks(|hooks, context| select(hooks)(context));
    }

    #[inline]
    fn should_run_pass(&mut self, pass_count: u32) -> bool {
        let state = self.context.state_mut();
        !state.scheduler.queue.is_empty()
            && state.diagnostics.error.is_none()
            && (state.settings.turbo || !state.world.needs_redraw)
            && if state.settings.deterministic {
                pass_count < PASSES_PER_FRAME
            } else {
                pass_count == 0 || !state.host.work_time_is_up()
            }
    }

    /// Starts each script of `trigger` whose hat is true. If `needs_edge`, it must have been false before.
    ///
    /// # Safety
    /// As for [`Runtime::step`].
    unsafe fn start_true_hats(&mut self, code: &impl Code, trigger: Trigger, needs_edge: bool) {
        self.edge_hat_threads.clear();
        self.context.state_mut().start_hats(trigger, |thread| self.edge_hat_threads.push(thread));
        for &id in &self.edge_hat_threads {
            let Some(&Thread { script, target, .. }) = self.context.state().scheduler.threads.get_queued(id) else {
                continue;
            };
            // SAFETY: the contracts are the same.
            let is_true = unsafe { self.context.evaluate_edge_hat(code, id) };
            let state = self.context.state_mut();
            let was_true = std::mem::replace(&mut state.world.script_slot(target, script).was_hat_true, is_true);
            if (needs_edge && was_true) || !is_true {
                state.scheduler.threads[id].status = Status::Done;
                state.scheduler.start_counts[script as usize] -= 1;
            }
            if state.scheduler.threads.get_queued(id).is_none() {
                state.scheduler.threads.remove(id);
            }
        }
    }

    /// Gives each thread a time slice, and returns whether another pass could have any effect.
    ///
    /// # Safety
    /// As for [`Runtime::step`].
    unsafe fn run_pass(&mut self, code: &impl Code, is_first: bool) -> bool {
        let (mut has_running, mut has_done, mut queue_index, mut batched) = (false, false, 0, 0..0);
        self.context.state_mut().scheduler.begin_pass();
        let generator = self.context.state().world.generator.clone();
        while let state = self.context.state_mut()
            && let Some(id) = state.scheduler.get_pass_thread(queue_index).filter(|_| state.diagnostics.error.is_none())
        {
            let thread = &mut state.scheduler.threads[id];
            if thread.status == Status::WaitingForNextFrame && is_first {
                thread.status = Status::Running;
            }
            if thread.status == Status::Running && !batched.contains(&queue_index) {
                if self.executor.is_sample_due(thread.script) {
                    // SAFETY: the contracts are the same.
                    batched = queue_index + 1..unsafe {
                        self.executor.try_run_batch(&mut self.context, code, id, queue_index)
                    };
                } else {
                    // SAFETY: the contracts are the same.
                    unsafe { self.context.run_time_slice(code, id) };
                }
            }
            let scheduler = &mut self.context.state_mut().scheduler;
            let thread = &scheduler.threads[id];
            has_running |= thread.status == Status::Running;
            has_done |= thread.status == Status::Done;
            let is_replaced = thread.queue_index.is_none() && scheduler.get_pass_thread(queue_index) != Some(id);
            // Scratch visits the same index again after a thread is killed, and may find its replacement there.
            queue_index += usize::from(!(is_replaced && thread.is_killed));
            if is_replaced {
                scheduler.threads.remove(id);
            }
        }
        let state = self.context.state_mut();
        state.scheduler.end_pass(has_done);
        has_running && (state.scheduler.active_count > 0 || has_done || state.world.generator != generator)
    }
}
