//! Lends threads and their targets' state to a context on another core, and commits the results.

use std::any::Any;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Instant;

use crossbeam::queue::SegQueue;
use loopsignal_abi::Code;
use scratch_ast::SpriteId;
use scratch_stage::{DrawableId, Snapshot};
use scratch_value::WorkerStrings;

use crate::batch::{BatchOrder, Line, WorkerBatchState};
use crate::context::{ActiveExtensions, GlobalContext, State};
use crate::error::RuntimeError;
use crate::host::NullHost;
use crate::ids::ThreadId;
use crate::interrupt::InterruptHandle;
use crate::scheduler::{Scheduler, Thread};
use crate::world::{Bubble, Target, TargetState, World};

/// A time slice, with everything that it may change.
struct Task {
    index: usize,
    thread: Thread,
    sprite: SpriteId,
    is_clone: bool,
    target_state: TargetState,
    drawable: Snapshot,
}

/// A task that a worker has run. Its thread and target are still in that worker's context.
pub(super) struct TaskResult {
    pub task_index: usize,
    pub nanoseconds: u64,
    thread: ThreadId,
    drawable: Snapshot,
    lines: Range<usize>,
}

/// Time slices that can run in parallel.
pub(super) struct Batch {
    tasks: SegQueue<Task>,
    pub order: Arc<BatchOrder>,
    main_interrupts: InterruptHandle,
}

impl Batch {
    /// Moves `threads` and their targets' state out of `main`.
    pub fn lend(main: &mut State, threads: &[ThreadId]) -> Self {
        let tasks = SegQueue::new();
        for (index, &id) in threads.iter().enumerate() {
            let thread = &mut main.scheduler.threads[id];
            let placeholder = Thread { script: thread.script, target: thread.target, ..Thread::default() };
            let target = &mut main.world.targets[thread.target];
            tasks.push(Task {
                index,
                thread: std::mem::replace(thread, placeholder),
                sprite: target.sprite,
                is_clone: target.is_clone,
                target_state: std::mem::take(&mut target.state),
                drawable: main.world.stage.snapshot(target.drawable),
            });
        }
        let order = Arc::new(BatchOrder::new(main.world.generator.clone(), threads.len()));
        Self { tasks, order, main_interrupts: main.vm.interrupts.clone() }
    }
}

pub(super) struct Worker {
    context: Box<GlobalContext>,
    code: Box<dyn Code + Send>,
    /// Stands in for the drawable of whichever target is running.
    drawable: DrawableId,
    batch: Option<Arc<Batch>>,
    pub results: Vec<TaskResult>,
    panic: Option<Box<dyn Any + Send>>,
}

impl Worker {
    pub fn new(main: &State, code: &impl Code) -> Self {
        let (vm_context, code) = code.fork();
        let (mut world, vm) = (World::new(Arc::clone(&main.world.program), &main.settings), main.vm.fork(vm_context));
        // Parallel-safe scripts only read the stage's variables and lists.
        GlobalContext::link_stage(&vm, &main.world);
        let drawable = world.stage.add_sprite(world.sprites[0].costumes[0]);
        let extensions = ActiveExtensions { hooks: main.extensions.hooks.clone(), ..ActiveExtensions::default() };
        let context =
            GlobalContext::new(main.settings.clone(), Scheduler::default(), world, vm, extensions, Box::new(NullHost));
        Self { context: Box::new(context), code, drawable, batch: None, results: Vec::new(), panic: None }
    }

    /// Copies from `main` what is constant during `batch`.
    pub fn begin_batch(&mut self, main: &mut State, batch: &Arc<Batch>) {
        let state = self.context.state_mut();
        state.batch = Some(WorkerBatchState { order: Arc::clone(&batch.order), task_index: 0, lines: Vec::new() });
        (state.world.heap, state.input, state.clock) =
            (main.world.heap.create_worker_heap(), main.input.clone(), main.clock);
        state.settings.clone_from(&main.settings);
        state.world.stage.copy_options_from(&main.world.stage);
        self.batch = Some(Arc::clone(batch));
    }

    fn batch_state(&mut self) -> &mut WorkerBatchState {
        self.context.state_mut().batch.as_mut().expect("begin_batch has been called")
    }

    /// Runs tasks until none is left.
    ///
    /// # Safety
    /// The code that `self` was created with is the run's program, and the main context is live and not in use.
    pub unsafe fn run_tasks(&mut self) {
        let Some(batch) = self.batch.clone() else { return };
        self.context.state_mut().handle_interrupt();
        while let Some(task) = batch.tasks.pop() {
            let (start, task_index, first_line) = (Instant::now(), task.index, self.batch_state().lines.len());
            self.batch_state().task_index = task_index;
            let thread = self.install_task(task);
            if self.context.state().diagnostics.error.is_none() {
                // SAFETY: `code` is a fork of the run's program, linked with `context`.
                let run = || unsafe { self.context.run_time_slice(&*self.code, thread) };
                if let Err(payload) = catch_unwind(AssertUnwindSafe(run)) {
                    self.panic = Some(payload);
                    self.context.state_mut().set_error(RuntimeError::Halted);
                }
            }
            if self.context.state().diagnostics.error.is_some() && !batch.order.has_failed.swap(true, SeqCst) {
                batch.main_interrupts.raise_on_workers();
            }
            batch.order.finish_task(task_index);
            let (drawable, lines) =
                (self.context.state().world.stage.snapshot(self.drawable), first_line..self.batch_state().lines.len());
            self.results.push(TaskResult {
                task_index,
                nanoseconds: start.elapsed().as_nanos() as u64,
                thread,
                drawable,
                lines,
            });
        }
    }

    fn install_task(&mut self, Task { thread, sprite, is_clone, target_state, drawable, .. }: Task) -> ThreadId {
        let State { world, scheduler, .. } = self.context.state_mut();
        world.stage.restore(self.drawable, drawable);
        let (drawable, bubble, scripts) = (self.drawable, Bubble::default(), Vec::new());
        let target = world.targets.insert(Target { sprite, drawable, is_clone, state: target_state, bubble, scripts });
        let id = scheduler.threads.create(thread.script, target, 0);
        scheduler.threads[id] = Thread { target, ..thread };
        id
    }

    pub fn return_strings(&mut self) -> WorkerStrings {
        std::mem::take(&mut self.context.state_mut().world.heap).into_worker_strings()
    }

    /// Moves `result` back to the thread `id` of `main` and to its target.
    pub fn commit(&mut self, result: TaskResult, main: &mut State, id: ThreadId, strings: &mut WorkerStrings) {
        let State { world, scheduler, .. } = self.context.state_mut();
        let (lent_thread, thread) =
            (std::mem::take(&mut scheduler.threads[result.thread]), &mut main.scheduler.threads[id]);
        scheduler.threads.remove(result.thread);
        let target = &mut main.world.targets[thread.target];
        target.state = world.targets.remove(lent_thread.target).expect("a worker deletes no target").state;
        *thread = Thread { target: thread.target, ..lent_thread };
        thread.visit_values_mut(|values| main.world.heap.import_worker_strings(strings, values));
        target.state.storage.visit_values_mut(|values| main.world.heap.import_worker_strings(strings, values));
        main.world.stage.restore(target.drawable, result.drawable);
        for Line { pen, from, to } in &self.batch_state().lines[result.lines] {
            main.world.stage.draw_pen_line(pen, *from, *to);
        }
    }

    /// Passes this worker's error, warnings and memory use to `main`, and returns the panic of one of its tasks.
    pub fn finish_batch(&mut self, main: &mut State) -> Option<Box<dyn Any + Send>> {
        let state = self.context.state_mut();
        (self.batch, state.batch) = (None, None);
        main.world.needs_redraw |= std::mem::take(&mut state.world.needs_redraw);
        let diagnostics = std::mem::take(&mut state.diagnostics);
        main.diagnostics.list_limit.is_reached |= diagnostics.list_limit.is_reached;
        if main.diagnostics.error.is_none() && diagnostics.error != Some(RuntimeError::Halted) {
            main.diagnostics.error = diagnostics.error;
        }
        main.try_reserve_memory(std::mem::take(&mut state.memory_estimate));
        self.panic.take()
    }
}
