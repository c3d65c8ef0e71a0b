//! Summaries of blocks and custom blocks, computed bottom-up before any is lowered.

use loopsignal_mir::analysis::find_sccs;
use scratch_ast::{Arg, Node, NodeId, ProcedureId, Program};
use scratch_blocks::{Effects, InlineOp, ResultType};

/// A chain of non-recursive calls checks the native stack once in this many calls.
const STACK_CHECK_PERIOD: u32 = 32;
/// A long stack is outlined in parts of at least this many blocks, and fewer than twice as many.
pub(crate) const PART_SIZE: u32 = 2000;

#[derive(Clone, Copy, Default)]
pub(crate) struct ProcedureSummary {
    /// The index of its strongly connected component in the call graph, if it is recursive.
    pub cycle: Option<usize>,
    pub checks_stack: bool,
    pub reads_timer: bool,
    /// Whether any call uses its value.
    pub is_reporter: bool,
    /// Whether its last action can be a sleep.
    pub may_end_asleep: bool,
    /// Whether it is a warp block that can sleep in its own body. Scratch then continues in the caller's mode.
    pub may_lose_warp: bool,
}

/// Describes a block together with every block inside it.
#[derive(Clone, Copy)]
pub(crate) struct NodeSummary {
    pub block_count: u32,
    /// Whether it may end its script or custom block.
    pub may_return: bool,
    /// Whether it may yield while it is evaluated as an input.
    may_yield: bool,
    /// Whether it is a reporter whose evaluation has no effect and does not yield.
    is_query: bool,
    /// Whether it is an `if` that has no effect unless it runs a command in an arm.
    is_test: bool,
}

pub(crate) struct Summaries<'a> {
    program: &'a Program,
    procedures: Vec<ProcedureSummary>,
    nodes: Vec<NodeSummary>,
}

impl<'a> Summaries<'a> {
    pub fn new(program: &'a Program) -> Self {
        let procedures = vec![ProcedureSummary::default(); program.procedures.len()];
        let mut summaries = Self { program, procedures, nodes: Vec::with_capacity(program.nodes.len()) };
        for node in &program.nodes {
            summaries.add_node(node);
        }
        summaries.summarize_call_graph();
        summaries
    }

    fn add_node(&mut self, node: &Node) {
        let (op, reads_only) = (node.block.inline_op(), self.has_only_queries(node));
        let yields = node.callee().is_some()
            || node.block.result == ResultType::Deferred
            || node.block.effects.contains(Effects::INTERRUPTIBLE);
        let mut summary = NodeSummary {
            block_count: 1,
            may_return: matches!(op, Some(InlineOp::Stop | InlineOp::Return)),
            may_yield: yields || node.args.iter().any(|arg| self.may_yield(arg)),
            is_query: reads_only && !yields && node.block.is_query(),
            is_test: reads_only && matches!(op, Some(InlineOp::If | InlineOp::IfElse)),
        };
        for arg in &node.args {
            if let &Arg::Reporter(reporter) = arg.unshared()
                && let Some(callee) = self.program[reporter].callee()
            {
                self.procedures[callee.0 as usize].is_reporter = true;
            }
            for child in arg.children().iter().map(|&child| self.for_node(child)) {
                summary.block_count = summary.block_count.saturating_add(child.block_count);
                summary.may_return |= child.may_return;
            }
        }
        self.nodes.push(summary);
    }

    fn summarize_call_graph(&mut self) {
        let program = self.program;
        let mut callees = vec![Vec::new(); program.procedures.len()];
        for (index, procedure) in program.procedures.iter().enumerate() {
            program.walk(&procedure.body, |node| {
                callees[index].extend(node.callee().map(|callee| callee.0 as usize));
                self.procedures[index].reads_timer |= node.block.effects.contains(Effects::READS_TIMER);
            });
        }
        // How many frames without a stack check a call of each procedure may add, its own included.
        let mut unchecked_depths = vec![0; callees.len()];
        for (id, members) in find_sccs(&callees).into_iter().enumerate() {
            let reached = || members.iter().flat_map(|&member| callees[member].iter().copied().chain([member]));
            let cycle = (members.len() > 1 || callees[members[0]].contains(&members[0])).then_some(id);
            let reads_timer = reached().any(|other| self.procedures[other].reads_timer);
            let depth = 1 + reached().map(|other| unchecked_depths[other]).max().unwrap_or(0);
            let checks_stack = cycle.is_some() || depth == STACK_CHECK_PERIOD;
            for &member in &members {
                unchecked_depths[member] = depth % STACK_CHECK_PERIOD;
                self.procedures[member] =
                    ProcedureSummary { cycle, checks_stack, reads_timer, ..self.procedures[member] };
            }
            self.find_sleeps(&members);
        }
    }

    /// Iterates `may_end_asleep` of the mutually recursive `members` to a fixed point, then sets `may_lose_warp`.
    fn find_sleeps(&mut self, members: &[usize]) {
        let (procedures, mut has_changed) = (&self.program.procedures, true);
        while std::mem::take(&mut has_changed) {
            for &member in members {
                if !self.procedures[member].may_end_asleep && self.may_end_asleep(&procedures[member].body) {
                    (self.procedures[member].may_end_asleep, has_changed) = (true, true);
                }
            }
        }
        for &member in members {
            let (body, is_warp) = (&procedures[member].body, procedures[member].warp);
            self.procedures[member].may_lose_warp =
                is_warp && (1..body.len()).any(|end| self.may_end_asleep(&body[..end]));
        }
    }

    pub fn for_procedure(&self, procedure: ProcedureId) -> ProcedureSummary {
        self.procedures[procedure.0 as usize]
    }

    pub fn for_node(&self, node: NodeId) -> NodeSummary {
        self.nodes[node.0 as usize]
    }

    /// Returns whether evaluating `arg` may yield.
    pub fn may_yield(&self, arg: &Arg) -> bool {
        matches!(arg.unshared(), Arg::Reporter(node) if self.for_node(*node).may_yield)
    }

    /// Returns whether evaluating `node`'s inputs has no effect, except that a list index may be `random`.
    pub fn has_only_queries(&self, node: &Node) -> bool {
        self.program.shared_inputs.is_empty()
            && node.args.iter().all(|arg| !matches!(arg, Arg::Reporter(id) if !self.for_node(*id).is_query))
    }

    /// Returns whether `stack` can run without any effect, and is too small to be outlined.
    pub fn has_only_tests(&self, stack: &[NodeId]) -> bool {
        let nodes = || stack.iter().map(|&node| self.for_node(node));
        nodes().all(|node| node.is_test)
            && nodes().map(|node| u64::from(node.block_count)).sum::<u64>() < PART_SIZE.into()
    }

    /// Returns whether the last action of `stack` can be a sleep.
    pub fn may_end_asleep(&self, stack: &[NodeId]) -> bool {
        let mut worklist: Vec<_> = stack.last().into_iter().collect();
        while let Some(&last) = worklist.pop() {
            let node = &self.program[last];
            if (node.block.effects.contains(Effects::SLEEPS) && node.block.result == ResultType::None)
                || node.callee().is_some_and(|callee| self.for_procedure(callee).may_end_asleep)
            {
                return true;
            }
            if matches!(node.block.inline_op(), Some(InlineOp::If | InlineOp::IfElse | InlineOp::AllAtOnce)) {
                let arms = node.args.iter().filter(|arg| matches!(arg, Arg::Stack(_)));
                worklist.extend(arms.filter_map(|arm| arm.children().last()));
            }
        }
        false
    }
}
