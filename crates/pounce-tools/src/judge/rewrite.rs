//! Rewrites a loaded project so that it runs as it does in scratch-run.

use sb3_loader::{Block, Input, Procedure, Project};
use scratch_blocks::control::procedures_call;
use scratch_blocks::looks::{looks_say, looks_sayforsecs, looks_think, looks_thinkforsecs};
use scratch_blocks::sensing::sensing_askandwait;
use scratch_blocks::{BlockRegistry, BlockSpec};

use super::streams::{judge_ask, judge_say, judge_think};
use crate::rewriting::append_block;

/// The prefixes of the opcodes that belong to no extension.
const CORE_PREFIXES: [&str; 12] = [
    "argument",
    "colour",
    "control",
    "data",
    "event",
    "looks",
    "math",
    "motion",
    "operator",
    "procedures",
    "sensing",
    "sound",
];

static REPLACEMENTS: [(&BlockSpec, &BlockSpec); 5] = [
    (&looks_say, &judge_say),
    (&looks_sayforsecs, &judge_say),
    (&looks_think, &judge_think),
    (&looks_thinkforsecs, &judge_think),
    (&sensing_askandwait, &judge_ask),
];

/// Returns the id of the first extension that has a block in `project`, even one that no script reaches.
pub fn find_extension(project: &Project) -> Option<&str> {
    let blocks = project.targets.iter().flat_map(|target| &target.blocks);
    let mut prefixes = blocks.filter_map(|block| Some(block.opcode.split_once('_')?.0));
    prefixes.find(|prefix| !prefix.is_empty() && !CORE_PREFIXES.contains(prefix))
}

/// Moves the commands below the hat at `hat_index` into a new custom block that runs without screen refresh.
fn outline_script(blocks: &mut Vec<Block>, hat_index: usize) {
    let [call, definition, prototype] = [(); 3].map(|()| append_block(blocks, hat_index, &procedures_call, Vec::new()));
    let procedure = Box::new(Procedure {
        code: format!("\0script {hat_index}"),
        argument_ids: Vec::new(),
        argument_names: Vec::new(),
        argument_defaults: Vec::new(),
        warp: true,
    });
    blocks[call].procedure = Some(procedure.clone());
    (blocks[prototype].opcode, blocks[prototype].procedure) = ("procedures_prototype".to_owned(), Some(procedure));
    blocks[definition].opcode = "procedures_definition".to_owned();
    blocks[definition].inputs = vec![("custom_block".to_owned(), Input::Block(prototype))];
    blocks[definition].next = std::mem::replace(&mut blocks[hat_index].next, Input::Block(call));
}

/// Hides every sprite, makes all code warp so that no loop yields, and replaces `say`, `think` and `ask`.
pub fn rewrite_project(project: &mut Project, registry: &BlockRegistry) {
    project.targets[1..].iter_mut().for_each(|sprite| sprite.info.visible = false);
    for blocks in project.targets.iter_mut().map(|target| &mut target.blocks) {
        for index in 0..blocks.len() {
            let block = &mut blocks[index];
            block.procedure.iter_mut().for_each(|procedure| procedure.warp = true);
            if let Some((_, replacement)) = REPLACEMENTS.iter().find(|(original, _)| original.opcode == block.opcode) {
                replacement.opcode.clone_into(&mut block.opcode);
                block.inputs.retain(|(name, _)| name == replacement.inputs[0].name);
            } else if block.top_level && registry.get(&block.opcode).is_some_and(BlockSpec::is_hat) {
                outline_script(blocks, index);
            }
        }
    }
}
