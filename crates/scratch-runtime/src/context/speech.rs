//! Shows bubbles, and asks questions one at a time.

use scratch_blocks::results::{Sleep, StringValue};
use scratch_value::{Units, Value, ValueKind, math};

use super::State;
use crate::ids::TargetId;
use crate::questions::Question;

const MAX_BUBBLE_LENGTH: usize = 330;

impl State {
    pub fn say(&mut self, target: TargetId, message: Value, is_thought: bool) {
        let string = self.world.heap.text(message);
        if !string.units().is_empty() {
            self.host.said(string.units());
        }
        let text = match message.kind() {
            ValueKind::Number(number) if number.abs() >= 0.01 && number.fract() != 0.0 => {
                math::to_fixed(number, 2).encode_utf16().collect()
            }
            _ => string.units().iter().take(MAX_BUBBLE_LENGTH).collect(),
        };
        let previous_bytes = self.world.targets[target].bubble_byte_count();
        self.world.target_mut(target).set_bubble(text, is_thought);
        self.try_reserve_memory(self.world.targets[target].bubble_byte_count().saturating_sub(previous_bytes));
    }

    pub fn ask(&mut self, text: Value) -> Sleep {
        let target = self.scheduler.running_target;
        let is_in_bubble = self.world.targets[target].is_visible() && !self.world.targets[target].is_stage();
        let thread = self.scheduler.block_running_thread();
        let question = Question { text: self.world.heap.to_utf16(text), thread, target, is_in_bubble };
        self.try_reserve_memory(question.byte_count());
        if self.questions.push(question) {
            self.show_open_question();
        }
        Sleep(true)
    }

    pub fn answer_question(&mut self, answer: &str) {
        let Some(question) = self.questions.pop() else { return };
        self.input.answer = StringValue::new(self.world.heap.alloc_str(answer));
        if question.is_in_bubble {
            self.world.target_mut(question.target).clear_bubble();
        }
        self.scheduler.resumed.push(question.thread);
        self.show_open_question();
    }

    fn show_open_question(&mut self) {
        if let Some(question) = self.questions.open().filter(|question| question.is_in_bubble) {
            let text = self.world.heap.alloc(Units::Utf16(&question.text));
            self.say(question.target, text, false);
        }
    }

    pub fn withdraw_questions(&mut self, target: TargetId) {
        if self.questions.withdraw(target) {
            self.world.target_mut(target).clear_bubble();
            self.show_open_question();
        }
    }
}
