//! Block coverage.

use loopsignal_engine::Engine;
use scratch_ast::{Arg, NodeId};
use scratch_runtime::Runtime;

/// The hats and commands that have executed. Reporters and unreachable blocks are not counted.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Coverage {
    /// The blocks that have executed.
    pub covered: Vec<NodeId>,
    /// The blocks that have not.
    pub missed: Vec<NodeId>,
}

impl Coverage {
    /// Reads the probes of a module that was lowered with one probe per node.
    pub(crate) fn collect(machine: &Runtime, engine: &Engine) -> Self {
        let program = machine.program();
        let hats = program.scripts.iter().zip(machine.start_counts()).map(|(script, &count)| (script.hat, count > 0));
        let inputs = program.nodes.iter().flat_map(|node| &node.args);
        let commands = inputs
            .filter_map(|input| if let Arg::Stack(substack) = input { Some(substack) } else { None })
            .chain(program.scripts.iter().map(|script| &script.body))
            .chain(program.procedures.iter().map(|procedure| &procedure.body))
            .flatten();
        let probes = engine.probes();
        let commands = commands.map(|&node| (node, probes.read(node.0) != 0));
        let mut coverage = Self::default();
        for (node, has_executed) in hats.chain(commands) {
            if has_executed { &mut coverage.covered } else { &mut coverage.missed }.push(node);
        }
        coverage
    }
}
