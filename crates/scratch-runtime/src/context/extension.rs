//! The interface of an extension.

use std::any::TypeId;

use scratch_blocks::{BlockSet, ExtensionInfo};
use scratch_value::Value;

use super::{GlobalContext, LocalContext};
use crate::ids::TargetId;
use crate::input::{Input, Key};
use crate::scheduler::ThreadState;
use crate::settings::Setting;
use crate::type_map::TypeMap;

/// A set of blocks with its own state. Add it to a [`Registry`](crate::Registry).
///
/// A run creates one value of this type if the project uses any of its blocks; [`GlobalContext::extension`] returns it.
/// The garbage collector sees only those of its [`Value`]s that [`Extension::visit_values`] passes on.
pub trait Extension: Sized + Send + 'static {
    /// Its entry in TurboWarp's gallery, if it has one.
    const INFO: ExtensionInfo = ExtensionInfo::UNLISTED;

    /// Its state for each target, for [`LocalContext::target_state`]. A clone copies that of its sprite's original.
    type TargetState: Clone + Default + Send + 'static;

    /// Returns its blocks. This is `Self::bind()`, from the trait that [`blocks!`](scratch_blocks::blocks) defines.
    fn blocks() -> BlockSet<GlobalContext>;

    /// Passes every value that it holds to `visit`.
    fn visit_values(&self, _visit: &mut dyn FnMut(&[Value])) {}

    /// Returns the bytes that it has allocated. Announce growth to [`reserve_memory`](super::StringContext::reserve_memory).
    fn byte_count(&self) -> usize {
        0
    }

    /// Returns the bytes that one target's `state` has allocated, likewise.
    fn count_target_bytes(_state: &Self::TargetState) -> usize {
        0
    }

    /// Called once, when the run has been created.
    fn on_load(_context: &mut GlobalContext) {}

    /// Called for the green flag, after [`Extension::on_stop_all`] and before its scripts are started.
    fn on_green_flag(_context: &mut GlobalContext) {}

    /// Called at the start of each frame, after input and before edge hats.
    fn on_frame(_context: &mut GlobalContext) {}

    /// Called in each frame after edge hats, and before frame hats and scripts.
    fn before_scripts(_context: &mut GlobalContext) {}

    /// Called in each frame after its scripts, and before the stage is drawn.
    fn after_scripts(_context: &mut GlobalContext) {}

    /// Called when a clone of `source` has been created. The clone is the running target.
    fn on_clone(_context: &mut GlobalContext, _source: TargetId) {}

    /// Called just before a clone is deleted. It is the running target.
    fn on_delete_clone(_context: &mut GlobalContext) {}

    /// Called when `setting` has been set during the run.
    fn on_setting_change(_context: &mut GlobalContext, _setting: Setting) {}

    /// Called for the stop sign, `stop all` and the green flag.
    fn on_stop_all(_context: &mut GlobalContext) {}

    /// Called after the runtime has handled `input`, between frames.
    fn on_input(_context: &mut GlobalContext, _input: &Input) {}

    /// Called when `key` is pressed or repeats.
    fn on_key_press(_context: &mut GlobalContext, _key: Key) {}

    /// Called when a block has moved the running target from `from`, if [`LocalContext::track_moves`] asked for that.
    fn on_move(_context: &mut LocalContext, _from: [f64; 2]) {}
}

type ValueVisitor<'a> = dyn FnMut(&[Value]) + 'a;

#[derive(Clone, Copy)]
pub(crate) struct Hooks {
    pub extension: TypeId,
    /// Takes [`ActiveExtensions::states`].
    pub visit_values: fn(&TypeMap, &mut ValueVisitor<'_>),
    /// Takes [`ActiveExtensions::states`], or a target's `extension_states`.
    pub count_bytes: fn(&TypeMap) -> usize,
    pub on_load: fn(&mut GlobalContext),
    pub on_green_flag: fn(&mut GlobalContext),
    pub on_frame: fn(&mut GlobalContext),
    pub before_scripts: fn(&mut GlobalContext),
    pub after_scripts: fn(&mut GlobalContext),
    pub on_clone: fn(&mut GlobalContext, TargetId),
    pub on_delete_clone: fn(&mut GlobalContext),
    pub on_setting_change: fn(&mut GlobalContext, Setting),
    pub on_stop_all: fn(&mut GlobalContext),
    pub on_input: fn(&mut GlobalContext, &Input),
    pub on_key_press: fn(&mut GlobalContext, Key),
    pub on_move: fn(&mut LocalContext, [f64; 2]),
}

impl Hooks {
    pub fn of<E: Extension>() -> Self {
        Self {
            extension: TypeId::of::<E>(),
            visit_values: |states, visit| states.get::<E, E>().into_iter().for_each(|state| state.visit_values(visit)),
            count_bytes: |states| {
                states.get::<E, E>().map_or(0, E::byte_count)
                    + states.get::<E, E::TargetState>().map_or(0, E::count_target_bytes)
            },
            on_load: E::on_load,
            on_green_flag: E::on_green_flag,
            on_frame: E::on_frame,
            before_scripts: E::before_scripts,
            after_scripts: E::after_scripts,
            on_clone: E::on_clone,
            on_delete_clone: E::on_delete_clone,
            on_setting_change: E::on_setting_change,
            on_stop_all: E::on_stop_all,
            on_input: E::on_input,
            on_key_press: E::on_key_press,
            on_move: E::on_move,
        }
    }
}

/// The extensions that a project uses.
#[derive(Default)]
pub(crate) struct ActiveExtensions {
    /// At most one per bit of a target's `move_listeners`.
    pub hooks: Vec<Hooks>,
    /// Each extension's value, and the state of core blocks that needs no part of its own.
    pub states: TypeMap,
    pub caches: TypeMap,
}

impl GlobalContext {
    /// Returns the run's value of the extension `E`.
    ///
    /// # Panics
    /// If the project uses no block of `E`.
    pub fn extension<E: Extension>(&self) -> &E {
        self.state.extensions.states.get::<E, E>().unwrap_or_else(|| report_inactive::<E>())
    }

    /// Returns the run's value of the extension `E` mutably.
    ///
    /// # Panics
    /// If the project uses no block of `E`.
    pub fn extension_mut<E: Extension>(&mut self) -> &mut E {
        self.state.extensions.states.get_or_insert_with::<E, E>(|| report_inactive::<E>())
    }

    /// Calls `call_hook` for each active extension.
    pub(crate) fn run_hooks(&mut self, call_hook: impl Fn(Hooks, &mut Self)) {
        for index in 0..self.state.extensions.hooks.len() {
            call_hook(self.state.extensions.hooks[index], self);
        }
    }
}

fn report_inactive<E>() -> ! {
    panic!("the project uses no block of the extension {}", std::any::type_name::<E>())
}

impl LocalContext {
    /// Returns the running target's state for the extension `E`.
    #[inline(always)]
    pub fn target_state<E: Extension>(&mut self) -> &mut E::TargetState {
        self.target_state_mut().extension_states.get_or_default::<E, E::TargetState>()
    }

    /// Returns the running target's state for the extension `E`, if [`LocalContext::target_state`] has created it.
    #[inline]
    pub fn find_target_state<E: Extension>(&self) -> Option<&E::TargetState> {
        self.target().state.extension_states.get::<E, E::TargetState>()
    }

    /// Returns the running thread's state of type `T`, if it has one.
    #[inline]
    pub fn find_thread_state<T: ThreadState>(&self) -> Option<&T> {
        self.state.scheduler.threads.get(self.state.scheduler.running)?.states.get()
    }

    /// Returns the running thread's state of type `T`, which is at first the default. Returns `None` outside a script.
    #[inline]
    pub fn thread_state<T: ThreadState + Default>(&mut self) -> Option<&mut T> {
        Some(self.running_thread()?.states.get_or_default())
    }

    /// Returns the index of the running script in the program. Returns `None` outside a script.
    pub fn script_index(&self) -> Option<u32> {
        Some(self.state.scheduler.threads.get(self.state.scheduler.running)?.script)
    }

    /// Sets whether [`Extension::on_move`] of `E` is called for the running target.
    #[inline]
    pub fn track_moves<E: Extension>(&mut self, is_tracked: bool) {
        if let Some(index) = self.state.extensions.hooks.iter().position(|hooks| hooks.extension == TypeId::of::<E>()) {
            let listeners = &mut self.target_state_mut().move_listeners;
            *listeners = *listeners & !(1 << index) | u128::from(is_tracked) << index;
        }
    }

    #[inline]
    pub(super) fn notify_move_listeners(&mut self, mut listeners: u128, from: [f64; 2]) {
        while listeners != 0 {
            (self.state.extensions.hooks[listeners.trailing_zeros() as usize].on_move)(self, from);
            listeners &= listeners - 1;
        }
    }
}
