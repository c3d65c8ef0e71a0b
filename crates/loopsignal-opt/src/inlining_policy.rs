//! Decides which calls a unit inlines, from the sizes of the callees and from the execution counts of lower tiers.

use loopsignal_mir::analysis::Summaries;
use loopsignal_mir::{FuncId, Module};

use crate::entry::Entry;
use crate::passes::CallSite;

/// The size limit for inlining a callee.
const MAX_CALLEE_SIZE: usize = 90;
/// The size limit for a callee that has one call site, or whose call is frequent, in code that is never recompiled.
const MAX_LARGE_CALLEE_SIZE: usize = 400;
/// The size limit for inlining a recursive callee. It halves at each level of inlining.
const MAX_RECURSIVE_CALLEE_SIZE: usize = 96;
/// A callee of at most this size takes no more code than its call.
const MAX_TRIVIAL_CALLEE_SIZE: usize = 12;
/// The size limit for a call that runs as often as the unit's hottest code. It falls in proportion to the frequency.
const SIZE_PER_FREQUENCY: f64 = 400.0;
/// The most instructions that inlining adds to one unit.
const INLINING_BUDGET: usize = 900;

/// Returns how often lower tiers have entered an entry point. For [`Entry::Osr`] that is the number of iterations of the
/// point's loop, or of executions of the point's call.
pub type ExecutionCounts<'a> = &'a dyn Fn(Entry) -> u64;

/// A function's body in a unit: the unit's own, or an inlined copy.
#[derive(Clone, Copy)]
pub(crate) struct InlinedScope {
    function: FuncId,
    depth: u32,
    /// Converts an execution count within `function` to a frequency, relative to the unit's hottest code.
    frequency_per_count: f64,
}

pub(crate) struct InliningPolicy<'a> {
    pub summaries: &'a Summaries,
    pub entry: Entry,
    pub counts: Option<ExecutionCounts<'a>>,
    /// Whether a higher tier may replace the unit.
    pub is_instrumented: bool,
    pub inlined_size: usize,
}

impl InliningPolicy<'_> {
    /// Returns the scope of the unit's own function.
    pub fn create_root_scope(&self, module: &Module) -> InlinedScope {
        let function = self.entry.function();
        let points = module.functions[function.index()].resumes.iter().map(|&(point, _)| Entry::Osr(function, point));
        let entries = points.chain([Entry::Start(function), Entry::Resume(function)]);
        let max_count = self.counts.map_or(1, |counts| entries.map(counts).fold(1, u64::max));
        InlinedScope { function, depth: 0, frequency_per_count: 1.0 / max_count as f64 }
    }

    /// Returns the scope of the callee's body if `site`, a call in `scope`, is to be inlined.
    pub fn try_inline(&mut self, site: CallSite, scope: InlinedScope) -> Option<InlinedScope> {
        let (summaries, callee) = (self.summaries, site.callee);
        let (max_size, frequency_per_count) = match self.counts.zip(site.point) {
            Some((counts, point)) => {
                let count = Some(counts(Entry::Osr(scope.function, point))).filter(|&count| count > 0)?;
                let frequency = count as f64 * scope.frequency_per_count;
                let limit = if self.is_instrumented { MAX_CALLEE_SIZE } else { MAX_LARGE_CALLEE_SIZE };
                let max_size = ((frequency * SIZE_PER_FREQUENCY) as usize).clamp(MAX_TRIVIAL_CALLEE_SIZE, limit);
                // An inlined call does not count as an entry of its callee.
                (max_size, frequency / counts(Entry::Start(callee)).max(count) as f64)
            }
            None if summaries.call_site_count(callee) == 1 => (MAX_LARGE_CALLEE_SIZE, 0.0),
            None => (MAX_CALLEE_SIZE, 0.0),
        };
        let size = summaries.size(callee);
        let may_inline_recursion = size <= MAX_RECURSIVE_CALLEE_SIZE >> scope.depth.min(16)
            && !summaries.has_loop_safepoint(callee)
            && matches!(self.entry, Entry::Start(_));
        // An inlined loop has no OSR exit.
        let prevents_osr = self.is_instrumented && summaries.has_loop_safepoint(callee);
        if size > max_size.min(INLINING_BUDGET - self.inlined_size)
            || (summaries.is_recursive(callee) && !may_inline_recursion)
            || prevents_osr
        {
            return None;
        }
        self.inlined_size += size;
        Some(InlinedScope { function: callee, depth: scope.depth + 1, frequency_per_count })
    }
}
