//! Strongly connected components (SCCs).

use petgraph::graph::{DiGraph, NodeIndex};

/// Returns the SCCs of the graph with the adjacency lists `successors`, each after every SCC that it reaches.
pub fn find_sccs(successors: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut graph = DiGraph::<(), ()>::with_capacity(successors.len(), successors.iter().map(Vec::len).sum());
    let nodes: Vec<_> = successors.iter().map(|_| graph.add_node(())).collect();
    for (&source, targets) in nodes.iter().zip(successors) {
        graph.extend_with_edges(targets.iter().map(|&target| (source, nodes[target])));
    }
    // Unlike petgraph's `tarjan_scc`, this does not recurse, so a long call chain cannot overflow the stack.
    let sccs = petgraph::algo::kosaraju_scc(&graph);
    sccs.into_iter().map(|members| members.into_iter().map(NodeIndex::index).collect()).collect()
}
