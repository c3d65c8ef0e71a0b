//! Proves which scripts write only their own target's state, and so can run in parallel with each other.

use scratch_blocks::control::StopOption;
use scratch_blocks::{Effects, InlineOp, InputKind, SpriteId};

use crate::node::{Arg, Node, NodeId};
use crate::program::{Program, Script};

/// The effects whose order among the scripts of a batch is observable. Lines are drawn in order afterwards.
const CONFLICTING_EFFECTS: Effects =
    Effects::READS_GLOBAL.union(Effects::WRITES_GLOBAL).union(Effects::SLEEPS).union(Effects::TERMINATES);

impl Program {
    /// Returns, for each script, a block of it or of its callees that is not parallel-safe, if there is one.
    pub fn find_parallel_conflicts(&self) -> Vec<Option<&Node>> {
        let mut callers = vec![Vec::new(); self.procedures.len()];
        let procedure_bodies = self.procedures.iter().map(|procedure| &procedure.body);
        let bodies = procedure_bodies.chain(self.scripts.iter().map(|script| &script.body));
        let find_direct_conflict = |(index, body): (usize, &Vec<NodeId>)| {
            let mut conflict = None;
            self.walk(body, |node| {
                if let Some(callee) = node.callee() {
                    callers[callee.0 as usize].push(index);
                }
                conflict = Some(node).filter(|node| !self.is_parallel_safe(node)).or(conflict);
            });
            conflict
        };
        let mut conflicts: Vec<_> = bodies.enumerate().map(find_direct_conflict).collect();
        let mut worklist: Vec<_> = (0..callers.len()).filter(|&index| conflicts[index].is_some()).collect();
        while let Some(callee) = worklist.pop() {
            for &caller in callers.get(callee).into_iter().flatten() {
                if conflicts[caller].is_none() {
                    conflicts[caller] = conflicts[callee];
                    worklist.push(caller);
                }
            }
        }
        // Every script can read the stage's state.
        let add_stage_conflict = |(script, conflict): (&Script, Option<_>)| {
            conflict.or((script.sprite == SpriteId::STAGE).then(|| &self[script.hat]))
        };
        self.scripts.iter().zip(conflicts.split_off(callers.len())).map(add_stage_conflict).collect()
    }

    fn is_parallel_safe(&self, node: &Node) -> bool {
        if let (Some(InlineOp::Stop), Some(&Arg::Literal(option))) = (node.block.inline_op(), node.args.first()) {
            return self.heap.is_word(option, StopOption::ThisScript.name());
        }
        // A search writes the list's index.
        let is_read = matches!(node.block.inline_op(), Some(InlineOp::Item | InlineOp::Length));
        let writes_stage = |typed_arg: (InputKind, &Arg)| match typed_arg {
            (InputKind::Variable, &Arg::Variable(variable)) => self[variable].owner == SpriteId::STAGE,
            (InputKind::List, &Arg::List(list)) => self[list].owner == SpriteId::STAGE && !is_read,
            _ => false,
        };
        !node.block.effects.intersects(CONFLICTING_EFFECTS)
            && !node.typed_args().any(writes_stage)
            && !node.args.iter().any(|arg| matches!(arg, Arg::Shared(..)))
    }
}
