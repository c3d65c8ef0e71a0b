//! Splitting, counting and replacing, with caches that make them cheap in a loop.

use std::ops::Range;
use std::sync::Arc;

use crate::regex::Regex;
use crate::{json, literal, replacement};

const REGEX_CACHE_CAPACITY: usize = 16;

/// The state of the blocks that search for a pattern.
///
/// Caches the most recent regular expressions, and the results of the last split and the last match. Reading another
/// item of either result costs one string comparison and no search.
///
/// Unlike in JavaScript, `s` in a regular expression matches U+017F under the `i` flag without `u`.
pub struct Patterns {
    regexes: RegexCache,
    last_split: Option<CachedSearch>,
    last_match: Option<CachedSearch>,
    is_interrupted: Box<dyn Fn() -> bool + Send + Sync>,
}

impl Default for Patterns {
    fn default() -> Self {
        Self::with_interrupt_check(|| false)
    }
}

impl Patterns {
    /// Creates an instance whose regular expression searches poll `is_interrupted`: before each match, and every few
    /// milliseconds during a slow one.
    ///
    /// An interrupted search behaves as if there were no further match, and is not cached. `is_interrupted` must keep
    /// returning true until the interrupted method has returned.
    pub fn with_interrupt_check(is_interrupted: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        let is_interrupted = Box::new(is_interrupted);
        Self { regexes: RegexCache::default(), last_split: None, last_match: None, is_interrupted }
    }

    /// Splits `string` at each `separator`, ignoring case, and returns the segment at the 1-based `index`.
    pub fn split(&mut self, string: &[u16], separator: &[u16], index: f64) -> Vec<u16> {
        get_item(string, self.find_segments(string, separator), index)
    }

    /// Returns the number of segments that [`split`](Self::split) finds, minus 1. That is -1 for two empty strings.
    pub fn count(&mut self, string: &[u16], substring: &[u16]) -> f64 {
        self.find_segments(string, substring).len() as f64 - 1.0
    }

    /// Replaces every `substring`, ignoring case. `replacement` may contain `$` patterns.
    pub fn replace(
        &mut self,
        string: &[u16],
        substring: &[u16],
        replacement: &[u16],
        max_length: usize,
    ) -> Option<Vec<u16>> {
        replacement::replace(string, literal::find_occurrences(string, substring), replacement, max_length)
    }

    /// Replaces the first match, or every match under the `g` flag. Returns an empty string if `regex` is invalid.
    pub fn replace_regex(
        &mut self,
        string: &[u16],
        regex: &[u16],
        flags: &[u16],
        replacement: &[u16],
        max_length: usize,
    ) -> Option<Vec<u16>> {
        let Some(regex) = self.regexes.get_or_compile(regex, flags) else { return Some(Vec::new()) };
        let max_count = if regex.is_global { usize::MAX } else { 1 };
        replacement::replace(
            string,
            regex.find_matches(string, max_count, &self.is_interrupted),
            replacement,
            max_length,
        )
    }

    /// Returns the match at the 1-based `index`, with or without the `g` flag.
    pub fn match_regex(&mut self, string: &[u16], regex: &[u16], flags: &[u16], index: f64) -> Vec<u16> {
        get_item(string, self.find_matches(string, regex, flags), index)
    }

    /// Returns all matches as a JSON array of strings, or an empty string if `regex` is invalid.
    pub fn match_regex_json(
        &mut self,
        string: &[u16],
        regex: &[u16],
        flags: &[u16],
        max_length: usize,
    ) -> Option<Vec<u16>> {
        if self.regexes.get_or_compile(regex, flags).is_none() {
            return Some(Vec::new());
        }
        let ranges = self.find_matches(string, regex, flags);
        json::print_array(ranges, max_length, |range, output| json::print_string(&string[range.clone()], output))
    }

    /// Returns the number of matches, with or without the `g` flag.
    pub fn count_regex(&mut self, string: &[u16], regex: &[u16], flags: &[u16]) -> f64 {
        self.find_matches(string, regex, flags).len() as f64
    }

    /// Returns whether `regex` is valid and matches `string`.
    pub fn test_regex(&mut self, string: &[u16], regex: &[u16], flags: &[u16]) -> bool {
        let regex = self.regexes.get_or_compile(regex, flags);
        regex.is_some_and(|regex| regex.find_matches(string, 1, &self.is_interrupted).next().is_some())
    }

    fn find_segments(&mut self, string: &[u16], separator: &[u16]) -> &[Range<usize>] {
        CachedSearch::get_or_run(&mut self.last_split, [separator, &[], string], || {
            Some(literal::split(string, separator))
        })
    }

    fn find_matches(&mut self, string: &[u16], regex: &[u16], flags: &[u16]) -> &[Range<usize>] {
        CachedSearch::get_or_run(&mut self.last_match, [regex, flags, string], || {
            let regex = self.regexes.get_or_compile(regex, flags)?;
            let ranges =
                regex.find_matches(string, usize::MAX, &self.is_interrupted).map(|found| found.range).collect();
            (!(self.is_interrupted)()).then_some(ranges)
        })
    }
}

/// Returns the substring for the 1-based `index` in `ranges`. As with an array key, a fractional index finds nothing.
fn get_item(string: &[u16], ranges: &[Range<usize>], index: f64) -> Vec<u16> {
    let range = (index >= 1.0 && index.fract() == 0.0).then(|| ranges.get(index as usize - 1)).flatten();
    range.map(|range| string[range.clone()].to_vec()).unwrap_or_default()
}

struct CachedSearch {
    /// The pattern, the flags and the string.
    inputs: [Vec<u16>; 3],
    ranges: Vec<Range<usize>>,
}

impl CachedSearch {
    /// Returns the ranges in `cache` if it has the same `inputs`, or else those that `search` returns.
    fn get_or_run<'a>(
        cache: &'a mut Option<Self>,
        inputs: [&[u16]; 3],
        search: impl FnOnce() -> Option<Vec<Range<usize>>>,
    ) -> &'a [Range<usize>] {
        if cache.as_ref().is_none_or(|cached| cached.inputs != inputs) {
            *cache = search().map(|ranges| Self { inputs: inputs.map(<[u16]>::to_vec), ranges });
        }
        cache.as_ref().map_or(&[], |cached| &cached.ranges)
    }
}

/// An LRU cache, most recently used first. Invalid expressions are cached as `None`.
#[derive(Default)]
struct RegexCache(Vec<(RegexKey, Option<Arc<Regex>>)>);

/// A pattern and its flags.
type RegexKey = [Vec<u16>; 2];

impl RegexCache {
    fn get_or_compile(&mut self, pattern: &[u16], flags: &[u16]) -> Option<&Arc<Regex>> {
        match self.0.iter().position(|(key, _)| *key == [pattern, flags]) {
            Some(index) => self.0[..=index].rotate_right(1),
            None => {
                self.0.truncate(REGEX_CACHE_CAPACITY - 1);
                self.0.insert(0, ([pattern.to_vec(), flags.to_vec()], Regex::compile(pattern, flags).map(Arc::new)));
            }
        }
        self.0[0].1.as_ref()
    }
}
