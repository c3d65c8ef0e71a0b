//! What a host can read and change between frames.

use std::ops::Deref;

use loopsignal_abi::resume_caught_panic;
use scratch_ast::{ListId, Program, Sprite, SpriteId, Subject, VariableId};
use scratch_blocks::looks::GraphicEffect;
use scratch_blocks::{Implementation, InputSpec, MessageId, ResultType};
use scratch_stage::Stage;
use scratch_value::{Heap, List, Units, Value};

use super::Runtime;
use crate::context::GlobalContext;
use crate::error::ScriptLocation;
use crate::ids::TargetId;
use crate::interrupt::InterruptHandle;
use crate::parallel::BatchCounts;
use crate::settings::Settings;
use crate::world::{Target, World};

/// The stage, a sprite or a clone, with its data. It dereferences to the [`Target`].
#[derive(Clone, Copy)]
pub struct TargetView<'a> {
    world: &'a World,
    id: TargetId,
    target: &'a Target,
}

/// What a monitor shows.
pub enum MonitorValue<'a> {
    /// One value.
    Value(Value),
    /// A list's items.
    Items(&'a [Value]),
}

/// What a sprite can touch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// The original or a clone of this sprite.
    Sprite(SpriteId),
    /// The edge of the stage.
    Edge,
    /// This red, green and blue. Pen strokes count only if [`Settings::is_drawn`] is set or a block reads colours.
    Color([u8; 3]),
}

impl GlobalContext {
    /// Sets the value of the `answer` block, for a host that answers questions without a yield.
    pub fn set_answer(&mut self, answer: &str) {
        self.state_mut().input.answer = self.alloc_str(answer);
    }

    /// Returns whether `target` exists, is visible and touches `obstacle`.
    pub fn is_touching_obstacle(&mut self, target: TargetId, obstacle: Obstacle) -> bool {
        let world = &mut self.state_mut().world;
        let Some(&Target { drawable, .. }) = world.targets.get(target).filter(|target| target.is_visible()) else {
            return false;
        };
        match obstacle {
            Obstacle::Sprite(sprite) => world.is_touching_sprite(target, sprite),
            Obstacle::Edge => world.stage.is_touching_edge(drawable),
            Obstacle::Color(color) => world.stage.is_touching_color(drawable, color, None),
        }
    }
}

impl Deref for TargetView<'_> {
    type Target = Target;
    fn deref(&self) -> &Target {
        self.target
    }
}

impl<'a> TargetView<'a> {
    /// Returns its id.
    pub fn id(self) -> TargetId {
        self.id
    }

    /// Returns its sprite's name and media.
    pub fn sprite(self) -> &'a Sprite {
        &self.world.program[self.target.sprite]
    }

    /// Returns its layer. The stage's is 0.
    pub fn layer(self) -> usize {
        self.world.stage.layer(self.target.drawable)
    }

    /// Returns the text of its bubble, as UTF-16.
    pub fn bubble(self) -> &'a [u16] {
        self.target.bubble()
    }

    /// Returns each graphic effect's name and amount.
    pub fn effects(self) -> impl Iterator<Item = (&'static str, f64)> {
        GraphicEffect::ALL.iter().map(|effect| effect.name()).zip(self.target.state.properties.effects)
    }

    /// Returns each variable's name and value.
    pub fn variables(self) -> impl Iterator<Item = (&'a str, Value)> {
        let declared = self.sprite().variables.iter().map(move |&variable| &self.world.program[variable]);
        let variables = declared.zip(self.target.state.storage.variables());
        variables
            .filter(|(variable, _)| !variable.is_internal)
            .map(|(variable, &value)| (variable.name.as_str(), value))
    }

    /// Returns each list's name and items.
    pub fn lists(self) -> impl Iterator<Item = (&'a str, &'a [Value])> {
        let declared = self.sprite().lists.iter().map(move |&list| &self.world.program[list]);
        let lists = declared.zip(self.target.state.storage.lists());
        lists.filter(|(list, _)| !list.is_internal).map(|(list, items)| (list.name.as_str(), items.items()))
    }
}

impl Runtime {
    fn world(&self) -> &World {
        &self.context.state().world
    }

    fn world_mut(&mut self) -> &mut World {
        &mut self.context.state_mut().world
    }

    /// Returns the project.
    pub fn program(&self) -> &Program {
        self.context.program()
    }

    /// Returns the settings.
    pub fn settings(&self) -> &Settings {
        self.context.settings()
    }

    /// Returns a handle with which another operating system thread can halt a frame.
    pub fn watch(&self) -> InterruptHandle {
        self.context.state().vm.interrupts.clone()
    }

    /// Returns the heap of every string. A value is valid only until the next frame.
    pub fn heap(&self) -> &Heap {
        self.context.heap()
    }

    /// Returns the heap mutably, to allocate strings.
    pub fn heap_mut(&mut self) -> &mut Heap {
        &mut self.world_mut().heap
    }

    /// Returns the costumes, layers and pen layer, for drawing.
    pub fn stage(&mut self) -> &mut Stage {
        &mut self.world_mut().stage
    }

    /// Returns how many frames have begun.
    pub fn frames(&self) -> u64 {
        self.context.frame_count()
    }

    /// Returns how often each script has started.
    pub fn start_counts(&self) -> &[u64] {
        &self.context.state().scheduler.start_counts
    }

    /// Returns how much has run in parallel.
    pub fn batches(&self) -> BatchCounts {
        self.executor.counts
    }

    /// Returns whether any script is running or waiting. A hat that could still fire does not count.
    pub fn is_busy(&self) -> bool {
        self.context.state().scheduler.is_busy()
    }

    /// Returns whether a question is open.
    pub fn is_asking(&self) -> bool {
        self.context.state().questions.open().is_some()
    }

    /// Returns whether nothing can happen until a question is answered.
    pub fn is_stuck_on_question(&self) -> bool {
        self.is_asking() && self.context.state().scheduler.is_blocked()
    }

    /// Returns the text of the open question. It is empty if a sprite's bubble shows it.
    pub fn question(&self) -> Option<String> {
        let question = self.context.state().questions.open()?;
        Some(if question.is_in_bubble { String::new() } else { Units::Utf16(&question.text).to_string_lossy() })
    }

    /// Returns the text of the open question, wherever it is shown.
    pub fn get_question_text(&self) -> Option<String> {
        Some(Units::Utf16(&self.context.state().questions.open()?.text).to_string_lossy())
    }

    /// Returns the script that was running when the last frame was halted or failed.
    pub fn last_script_location(&self) -> Option<ScriptLocation> {
        self.context.state().diagnostics.error_location.clone()
    }

    /// Returns a line for each costume that was found broken since the last call, and each limit that was first reached.
    pub fn take_warnings(&mut self) -> Vec<String> {
        let state = self.context.state_mut();
        state.world.stage.take_warnings().into_iter().chain(state.diagnostics.take_warnings(&state.settings)).collect()
    }

    /// Returns the stage, the sprites and then the clones, in the order of their creation.
    pub fn targets(&self) -> impl Iterator<Item = TargetView<'_>> {
        let world = self.world();
        world.creation_order.iter().map(move |id| TargetView { world, id, target: &world.targets[id] })
    }

    /// Returns a variable of the stage or of an original sprite.
    pub fn variable(&self, variable: VariableId) -> Value {
        self.world().get_variable(variable)
    }

    /// Returns a list of the stage or of an original sprite.
    pub fn list(&self, id: ListId) -> &[Value] {
        let list = &self.program()[id];
        self.world().original(list.owner).state.storage.lists()[list.slot as usize].items()
    }

    /// Sets a variable of the stage or of an original sprite. See the contract of [`Runtime::step`].
    pub fn set_variable(&mut self, variable: VariableId, value: Value) {
        self.world_mut().set_variable(variable, value);
    }

    /// Replaces the items of a list of the stage or of an original sprite. See the contract of [`Runtime::step`].
    pub fn set_list(&mut self, id: ListId, items: Vec<Value>) {
        let (owner, slot, list) =
            (self.program()[id].owner, self.program()[id].slot, List::new(items, self.settings().list_limit));
        self.world_mut().original_mut(owner).state.storage.lists_mut()[slot as usize] = list;
    }

    /// Returns whether `target` exists and touches any instance of `sprite`.
    pub fn touches(&mut self, target: TargetId, sprite: SpriteId) -> bool {
        self.world().targets.contains_key(target) && self.world_mut().is_touching_sprite(target, sprite)
    }

    /// Returns whether `target` exists, is visible and touches `obstacle`.
    pub fn is_touching_obstacle(&mut self, target: TargetId, obstacle: Obstacle) -> bool {
        self.context.is_touching_obstacle(target, obstacle)
    }

    /// Moves `target`, if it exists, to `position` as its own `go to x: y:` block would.
    pub fn move_target(&mut self, target: TargetId, position: [f64; 2]) {
        if self.world().targets.contains_key(target) {
            let previous = std::mem::replace(&mut self.context.state_mut().scheduler.running_target, target);
            self.context.move_to(position);
            self.context.state_mut().scheduler.running_target = previous;
        }
    }

    /// Starts the scripts that receive `message`, if it is one of [`Program::messages`].
    pub fn broadcast(&mut self, message: MessageId) {
        if (message.0 as usize) < self.program().messages.len() {
            self.context.state_mut().start_hats(message.into(), drop);
        }
    }

    /// Returns what the program's monitor at `index` shows, unless it is hidden.
    pub fn monitor(&mut self, index: usize) -> Option<MonitorValue<'_>> {
        let monitor = self.program().monitors.get(index).filter(|_| self.context.state().is_monitor_visible[index])?;
        let (spec, fields) = match &monitor.subject {
            &Subject::Variable(variable) => return Some(MonitorValue::Value(self.variable(variable))),
            &Subject::List(list) => return Some(MonitorValue::Items(self.list(list))),
            Subject::Reporter(spec, fields) => (*spec, fields),
        };
        let to_argument = |(input, &field): (&InputSpec, &Value)| {
            Some(input.kind.find_menu_index(&self.heap().to_string(field))? as u64)
        };
        let arguments: Vec<_> = spec.inputs.iter().zip(fields).map(to_argument).collect::<Option<_>>()?;
        let target = self.world().original_id(monitor.sprite);
        if let Implementation::Constant(literal) = spec.implementation {
            return Some(MonitorValue::Value(literal.to_value(self.heap_mut())));
        }
        let function = self.monitor_functions[index].as_ref()?.memory_trampoline();
        self.context.state_mut().scheduler.running_target = target;
        // A monitor does not count as a read of the calendar or the timer.
        let clock = self.context.state().clock;
        // SAFETY: the function is that of `spec`, whose inputs are all menus, and every index is valid for a menu.
        let bits = unsafe { function(self.context.lend(std::ptr::null_mut()), &arguments) };
        self.context.state_mut().clock = clock;
        resume_caught_panic();
        Some(MonitorValue::Value(match spec.result {
            ResultType::Bool => Value::bool(bits != 0),
            ResultType::Count | ResultType::Index => Value::number(bits as f64),
            _ => Value::from_bits(bits),
        }))
    }
}
