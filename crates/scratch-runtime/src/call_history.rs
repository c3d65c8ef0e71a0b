//! Scratch's test for recursion: a call is recursive if the same call is among the nearest six entries of the stack.
//!
//! Generated code passes those entries along as one number, which this table interns.

use rustc_hash::FxHashMap;

/// For each of the nearest stack entries, its procedure if it is a call.
type History = [Option<u32>; 6];

#[derive(Default)]
pub(crate) struct CallHistories {
    histories: Vec<History>,
    /// The index of each history, from 1.
    numbers: FxHashMap<History, usize>,
}

impl CallHistories {
    /// Returns the number of the history after a call of `callee` inside `depth` blocks, negated if it is recursive.
    pub fn enter_call(&mut self, caller_number: f64, depth: usize, callee: u32) -> f64 {
        let caller = (caller_number.abs() as usize).checked_sub(1).and_then(|index| self.histories.get(index));
        let nearest: History = std::array::from_fn(|index| caller?[index.checked_sub(depth)?]);
        let history = std::array::from_fn(|index| index.checked_sub(1).map_or(Some(callee), |index| nearest[index]));
        let number = *self.numbers.entry(history).or_insert_with(|| {
            self.histories.push(history);
            self.histories.len()
        });
        if nearest.contains(&Some(callee)) { -(number as f64) } else { number as f64 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_is_recursive_only_within_six_stack_entries() {
        let mut histories = CallHistories::default();
        let outer = histories.enter_call(0.0, 0, 7);
        assert!(outer > 0.0);
        assert!(histories.enter_call(outer, 5, 7) < 0.0);
        assert!(histories.enter_call(outer, 6, 7) > 0.0);
        assert!(histories.enter_call(outer, 0, 8) > 0.0);
    }
}
