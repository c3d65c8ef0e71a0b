//! Adds blocks to a loaded project, before its scripts are resolved.

use sb3_loader::{Block, Input};
use scratch_blocks::BlockSpec;

/// Appends an unlinked block of `spec` with `inputs`, and returns its index. It takes the id of the block at
/// `origin_index`, so that errors refer to a block of the file.
pub fn append_block(blocks: &mut Vec<Block>, origin_index: usize, spec: &BlockSpec, inputs: Vec<Input>) -> usize {
    blocks.push(Block {
        opcode: spec.opcode.to_owned(),
        next: Input::Empty,
        top_level: false,
        shadow: false,
        inputs: spec.inputs.iter().map(|input| input.name.to_owned()).zip(inputs).collect(),
        fields: Vec::new(),
        procedure: None,
        ..blocks[origin_index].clone()
    });
    blocks.len() - 1
}

/// Returns whether the input called `name` holds a stack of commands.
pub fn is_stack_input(name: &str) -> bool {
    name.starts_with("SUBSTACK")
}

/// Calls `select_block` with the commands before and after each position in a stack, and inserts the block that it
/// returns there, with those inputs.
pub fn insert_blocks(
    blocks: &mut Vec<Block>,
    select_block: impl Fn(&[Block], Option<&Block>, Option<&Block>) -> Option<(&'static BlockSpec, Vec<Input>)>,
) {
    fn get_link(block: &mut Block, input_index: Option<usize>) -> &mut Input {
        if let Some(index) = input_index { &mut block.inputs[index].1 } else { &mut block.next }
    }
    for index in 0..blocks.len() {
        let substacks = blocks[index].inputs.iter().enumerate().filter(|(_, (name, _))| is_stack_input(name));
        for input_index in Vec::from_iter(substacks.map(|(input_index, _)| Some(input_index)).chain([None])) {
            let link = get_link(&mut blocks[index], input_index).clone();
            let next = if let Input::Block(next_index) = link { Some(&blocks[next_index]) } else { None };
            if let Some((spec, inputs)) = select_block(blocks, input_index.is_none().then(|| &blocks[index]), next) {
                let inserted_index = append_block(blocks, index, spec, inputs);
                blocks[inserted_index].next = link;
                *get_link(&mut blocks[index], input_index) = Input::Block(inserted_index);
            }
        }
    }
}
