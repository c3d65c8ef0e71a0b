//! Counts a project's blocks by opcode, with the loader and the AST alone.
//!
//! `cargo run --example count_blocks PROJECT.sb3`

use std::collections::BTreeMap;
use std::path::PathBuf;

use scratch_ast::{Dialect, Program};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = PathBuf::from(std::env::args_os().nth(1).ok_or("usage: count_blocks PROJECT")?);
    let project = sb3_loader::load_path(&path, sb3_loader::Limits::default())?;
    let saved_count = project.targets.iter().flat_map(|target| &target.blocks).filter(|block| !block.shadow).count();

    // The AST has only the blocks that a script can reach.
    let program = Program::new(project, Dialect::TurboWarp)?;
    let mut counts = BTreeMap::<_, usize>::new();
    for node in &program.nodes {
        *counts.entry(node.block.opcode).or_default() += 1;
    }
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    for (opcode, count) in counts {
        println!("{count:7} {opcode}");
    }
    println!("{:7} in scripts, of {saved_count} in the file", program.nodes.len());
    Ok(())
}
