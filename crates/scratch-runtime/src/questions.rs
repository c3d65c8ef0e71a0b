//! The queue of questions. Only the first is open.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use crate::ids::{TargetId, ThreadId};

pub(crate) struct Question {
    pub text: Vec<u16>,
    pub thread: ThreadId,
    pub target: TargetId,
    pub is_in_bubble: bool,
}

impl Question {
    pub fn byte_count(&self) -> usize {
        2 * size_of::<(u64, Self)>() + size_of_val(&self.text[..])
    }
}

/// A target's questions are withdrawn lazily, so that deleting many clones that ask stays linear.
#[derive(Default)]
pub(crate) struct Questions {
    /// Each question with its serial number. The first has not been withdrawn.
    queue: VecDeque<(u64, Question)>,
    asked_count: u64,
    /// For a target, the serial number below which its questions are withdrawn.
    withdrawn_below: FxHashMap<TargetId, u64>,
}

impl Questions {
    pub fn open(&self) -> Option<&Question> {
        self.queue.front().map(|(_, question)| question)
    }

    /// Adds `question`, and returns whether it is now the open one.
    pub fn push(&mut self, question: Question) -> bool {
        self.queue.push_back((self.asked_count, question));
        self.asked_count += 1;
        self.queue.len() == 1
    }

    pub fn pop(&mut self) -> Option<Question> {
        let (_, question) = self.queue.pop_front()?;
        self.skip_withdrawn();
        Some(question)
    }

    /// Withdraws `target`'s questions, and returns whether the open one was among them.
    pub fn withdraw(&mut self, target: TargetId) -> bool {
        let Some(open) = self.open() else { return false };
        let was_open = open.target == target;
        self.withdrawn_below.insert(target, self.asked_count);
        self.skip_withdrawn();
        if self.withdrawn_below.len() > self.queue.len() {
            let withdrawn_below = std::mem::take(&mut self.withdrawn_below);
            self.queue.retain(|entry| !is_withdrawn(&withdrawn_below, entry));
        }
        was_open
    }

    fn skip_withdrawn(&mut self) {
        while self.queue.pop_front_if(|entry| is_withdrawn(&self.withdrawn_below, entry)).is_some() {}
    }

    pub fn byte_count(&self) -> usize {
        self.queue.iter().map(|(_, question)| question.byte_count()).sum()
    }
}

fn is_withdrawn(withdrawn_below: &FxHashMap<TargetId, u64>, (serial, question): &(u64, Question)) -> bool {
    withdrawn_below.get(&question.target).is_some_and(|bound| serial < bound)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn withdrawing_skips_only_the_earlier_questions_of_that_target() {
        let mut targets = slotmap::SlotMap::<TargetId, ()>::with_key();
        let [first, second] = [(); 2].map(|()| targets.insert(()));
        let ask =
            |target, unit| Question { text: vec![unit], thread: ThreadId::default(), target, is_in_bubble: false };
        let mut questions = Questions::default();
        assert!(questions.push(ask(first, 1)));
        assert!(!questions.push(ask(second, 2)));
        questions.push(ask(first, 3));
        assert!(!questions.withdraw(second));
        questions.push(ask(second, 4));
        let remaining: Vec<_> = std::iter::from_fn(|| questions.pop()).map(|question| question.text[0]).collect();
        assert_eq!(remaining, [1, 3, 4]);
    }
}
