//! The state of a run, and the contexts through which blocks reach it.
//!
//! The three contexts wrap the same [`State`], and each dereferences to the next narrower one. Only this module can
//! get from a narrower context to the state, so the methods of a context are all that its effect class can do.

mod appearance;
mod data;
mod events;
mod extension;
mod global;
mod instances;
mod local;
mod memory;
mod posting;
mod queries;
mod services;
mod settings;
mod sounds;
mod speech;
mod strings;
mod time_slice;
mod timeouts;

use std::ops::{Deref, DerefMut};

use scratch_ast::SpriteId;
use scratch_blocks::BlockContext;
use scratch_blocks::results::StringValue;
use scratch_value::Heap;

pub use self::data::DataContext;
pub use self::events::Receivers;
pub use self::extension::Extension;
pub(crate) use self::extension::{ActiveExtensions, Hooks};
pub use self::global::PendingResult;
pub(crate) use self::local::ListPointer;
pub use self::time_slice::get_call_stack;
pub use self::timeouts::TimeoutId;
use crate::batch::WorkerBatchState;
use crate::clock::Clock;
use crate::error::Diagnostics;
use crate::host::Host;
use crate::input::InputState;
use crate::questions::Questions;
use crate::scheduler::Scheduler;
use crate::settings::Settings;
use crate::sounds::{SoundPlayer, create_sound_players};
use crate::vm::Vm;
use crate::world::World;

pub(crate) struct State {
    pub settings: Settings,
    pub scheduler: Scheduler,
    pub world: World,
    pub vm: Vm,
    pub input: InputState,
    pub clock: Clock,
    /// An upper bound on the bytes that count towards the memory limit, apart from the heap.
    pub memory_estimate: usize,
    pub diagnostics: Diagnostics,
    pub questions: Questions,
    /// By sprite.
    pub sound_players: Vec<Vec<SoundPlayer>>,
    pub is_monitor_visible: Vec<bool>,
    pub extensions: ActiveExtensions,
    pub timeouts: timeouts::Callbacks,
    pub host: Box<dyn Host>,
    /// Set while this is a worker's state in a batch.
    pub batch: Option<WorkerBatchState>,
}

/// The context of a block that only allocates strings.
pub struct StringContext {
    state: State,
}

/// The context of a block that uses only the running target and the user's input. It may run on a worker.
pub struct LocalContext(StringContext);

/// The context of a block that may do anything.
pub struct GlobalContext(LocalContext);

macro_rules! narrow_context {
    ($wide:ty => $narrow:ty) => {
        impl Deref for $wide {
            type Target = $narrow;
            #[inline(always)]
            fn deref(&self) -> &$narrow {
                &self.0
            }
        }

        impl DerefMut for $wide {
            #[inline(always)]
            fn deref_mut(&mut self) -> &mut $narrow {
                &mut self.0
            }
        }
    };
}

narrow_context!(GlobalContext => LocalContext);
narrow_context!(LocalContext => StringContext);

impl BlockContext for GlobalContext {
    type Local = LocalContext;
    type Strings = StringContext;
    type Data<'a> = DataContext<'a>;

    #[inline(always)]
    unsafe fn as_data(&mut self) -> DataContext<'_> {
        DataContext(self)
    }

    #[inline(always)]
    fn as_local(&mut self) -> &mut LocalContext {
        self
    }

    #[inline(always)]
    fn as_strings(&mut self) -> &mut StringContext {
        self
    }

    #[inline(always)]
    fn as_heap(&self) -> &Heap {
        self.heap()
    }
}

impl GlobalContext {
    pub(crate) fn new(
        settings: Settings,
        scheduler: Scheduler,
        mut world: World,
        vm: Vm,
        extensions: ActiveExtensions,
        host: Box<dyn Host>,
    ) -> Self {
        Self(LocalContext(StringContext {
            state: State {
                input: InputState::new(StringValue::new(world.heap.alloc_str(&settings.username))),
                clock: Clock::default(),
                memory_estimate: 0,
                diagnostics: Diagnostics::default(),
                questions: Questions::default(),
                sound_players: create_sound_players(&world.program),
                is_monitor_visible: world.program.monitors.iter().map(|monitor| monitor.visible).collect(),
                batch: None,
                timeouts: timeouts::Callbacks::default(),
                settings,
                scheduler,
                world,
                vm,
                extensions,
                host,
            },
        }))
    }

    #[inline(always)]
    pub(crate) fn state(&self) -> &State {
        &self.state
    }

    #[inline(always)]
    pub(crate) fn state_mut(&mut self) -> &mut State {
        &mut self.state
    }

    /// Lets this context's code address the variables and lists of `world`'s stage.
    pub(crate) fn link_stage(vm: &Vm, world: &World) {
        // SAFETY: the context is live, and no generated code runs in it yet. A target's storage never moves.
        unsafe { (*vm.linkage.context.as_ptr()).stage = world.original(SpriteId::STAGE).state.storage.base() };
    }
}
