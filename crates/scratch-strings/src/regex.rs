//! JavaScript's `RegExp`: flags, and interruptible iteration over matches.
//!
//! A search can take exponential time, and `regress` can limit one but cannot suspend it. A search that exceeds
//! [`INLINE_BUDGET`] therefore restarts on a worker thread, which the caller can abandon at any time.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use regress::{BudgetedMatch, Match};

use crate::utf16;

/// The number of backtracks that one search may take on the calling thread.
const INLINE_BUDGET: u64 = 1 << 20;
/// The budgets of a worker's successive attempts. An abandoned worker exits when its current attempt ends.
const WORKER_BUDGETS: [u64; 6] = [1 << 28, 1 << 31, 1 << 34, 1 << 37, 1 << 40, u64::MAX];
const INTERRUPT_POLL_INTERVAL: Duration = Duration::from_millis(5);

pub struct Regex {
    program: regress::Regex,
    pub is_global: bool,
    is_sticky: bool,
    is_unicode: bool,
}

/// The search exceeded its backtracking budget.
struct BudgetExhausted;

impl Regex {
    /// Returns `None` where `new RegExp(pattern, flags)` would throw.
    pub fn compile(pattern: &[u16], flags: &[u16]) -> Option<Self> {
        let has_flag = |flag: u8| flags.contains(&flag.into());
        let are_flags_known_and_unique = b"dgimsuvy".iter().filter(|flag| has_flag(**flag)).count() == flags.len();
        if !are_flags_known_and_unique || (has_flag(b'u') && has_flag(b'v')) {
            return None;
        }
        let unicode = has_flag(b'u') || has_flag(b'v');
        let options = regress::Flags { unicode, ..regress::Flags::new(flags.iter().copied().map(u32::from)) };
        let characters: Vec<u32> = if unicode {
            let decoded = char::decode_utf16(pattern.iter().copied());
            decoded.map(|result| result.map_or_else(|error| error.unpaired_surrogate().into(), u32::from)).collect()
        } else {
            pattern.iter().copied().map(u32::from).collect()
        };
        let program = regress::Regex::from_unicode(characters.into_iter(), options).ok()?;
        Some(Self { program, is_global: has_flag(b'g'), is_sticky: has_flag(b'y'), is_unicode: unicode })
    }

    /// Iterates over the first `max_count` matches in `string`, whatever the `g` flag. Ends early once
    /// `is_interrupted` returns true.
    pub fn find_matches(
        self: &Arc<Self>,
        string: &[u16],
        max_count: usize,
        is_interrupted: &dyn Fn() -> bool,
    ) -> impl Iterator<Item = Match> {
        let (mut start, mut worker) = (0, None);
        (0..max_count).map_while(move |match_count| {
            while !is_interrupted() {
                let Some(Worker { matches, .. }) = &worker else {
                    match self.find_next(string, &mut start, INLINE_BUDGET) {
                        Ok(result) => return result,
                        Err(BudgetExhausted) => {
                            worker = Some(Worker::spawn(self, string, start, max_count - match_count))
                        }
                    }
                    continue;
                };
                match matches.recv_timeout(INTERRUPT_POLL_INTERVAL) {
                    Err(RecvTimeoutError::Timeout) => {}
                    result => return result.ok(),
                }
            }
            None
        })
    }

    /// Returns the first match at or after `start`, and advances `start` past it.
    fn find_next(&self, string: &[u16], start: &mut usize, budget: u64) -> Result<Option<Match>, BudgetExhausted> {
        let result = if *start > string.len() {
            BudgetedMatch::NoMatch
        } else if self.is_unicode {
            self.program.find_from_utf16_budgeted(string, *start, budget)
        } else {
            self.program.find_from_ucs2_budgeted(string, *start, budget)
        };
        match result {
            BudgetedMatch::Match(found) if !self.is_sticky || found.start() == *start => {
                *start = found.end();
                if found.range.is_empty() {
                    let code_point = utf16::code_points(&string[*start..]).next().filter(|_| self.is_unicode);
                    *start += code_point.map_or(1, <[u16]>::len);
                }
                Ok(Some(found))
            }
            BudgetedMatch::BudgetExhausted => Err(BudgetExhausted),
            _ => Ok(None),
        }
    }
}

/// A thread that continues a search. Dropping this abandons it.
struct Worker {
    matches: Receiver<Match>,
    /// The thread searches while its weak reference to this is alive.
    _keep_alive: Arc<()>,
}

impl Worker {
    /// Searches `string` from `start` for at most `max_count` matches of `regex`.
    fn spawn(regex: &Arc<Regex>, string: &[u16], mut start: usize, max_count: usize) -> Self {
        let ((sender, matches), keep_alive) = (mpsc::channel(), Arc::new(()));
        let (regex, string, caller) = (Arc::clone(regex), string.to_vec(), Arc::downgrade(&keep_alive));
        std::thread::spawn(move || {
            let find_next = || {
                let mut budgets = WORKER_BUDGETS.into_iter().take_while(|_| caller.strong_count() > 0);
                budgets.find_map(|budget| regex.find_next(&string, &mut start, budget).ok())?
            };
            std::iter::from_fn(find_next).take(max_count).try_for_each(|found| sender.send(found)).ok();
        });
        Self { matches, _keep_alive: keep_alive }
    }
}
