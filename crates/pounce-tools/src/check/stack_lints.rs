//! The lints that need a sprite's blocks as they were saved, and the text of each finding.

use std::collections::{HashMap, HashSet};

use sb3_loader::{Block, Input, Procedure};
use scratch_ast::{Arg, Node, Program, SpriteId};
use scratch_blocks::{BlockRegistry, InlineOp, InputKind, ResultType};

use super::lint::{Finding, Lint, Mistake};
use super::program_lints::find_program_mistakes;
use crate::block_text::{BlockPrinter, StackText, find_prototype};

/// Stacks may share blocks in a damaged file. Printing ends after this many visits per block.
const MAX_VISITS_PER_BLOCK: usize = 8;

/// The blocks of one sprite, and what of them a script reaches.
struct SpriteLinter<'a> {
    printer: BlockPrinter<'a>,
    nodes: HashMap<&'a str, &'a Node>,
    called_codes: HashSet<&'a str>,
    is_complete: bool,
}

/// Returns whether an editor or player gives the argument reporter `name` a value outside any definition.
fn is_builtin_argument(name: &str) -> bool {
    let name = name.to_lowercase();
    name == "last key pressed" || (name.starts_with("is ") && name.ends_with('?'))
}

/// Returns whether `call` is a block of the editor's debugger, whose label begins with a zero-width space.
fn is_debugger_call(call: &Procedure) -> bool {
    call.code.starts_with('\u{200B}')
}

impl<'a> SpriteLinter<'a> {
    /// Returns the mistake of a whole stack that begins with `top`.
    fn check_top(&self, top: &'a Block) -> Option<Mistake<'a>> {
        let (lint, message) = match find_prototype(self.printer.blocks, top) {
            Some(prototype) => {
                let is_unused = !self.called_codes.contains(&*prototype.code) && matches!(top.next, Input::Block(_));
                (is_unused && self.is_complete)
                    .then_some((Lint::UnusedCustomBlock, "no script that can run uses this custom block"))?
            }
            None => {
                let spec = self.printer.registry.get(&top.opcode)?;
                let is_command = spec.result == ResultType::None && !spec.is_hat();
                is_command
                    .then_some((Lint::LooseBlocks, "these blocks never run, because no hat block is above them"))?
            }
        };
        Some(Mistake { lint, block_id: &top.id, message: message.to_owned() })
    }

    /// Adds the mistakes of the reachable `block` and its inputs, in a definition with `parameters`.
    fn check_block(&self, block: &'a Block, node: &Node, parameters: &[String], mistakes: &mut Vec<Mistake<'a>>) {
        if let (Some(Arg::Procedure(None)), Some(call)) = (node.args.first(), &block.procedure)
            && !is_debugger_call(call)
        {
            let message = format!("this sprite does not define the custom block {:?}", call.code);
            mistakes.push(Mistake { lint: Lint::UndefinedCustomBlock, block_id: &block.id, message });
        }
        for (name, input) in &block.inputs {
            let &Input::Block(index) = input else { continue };
            let child = &self.printer.blocks[index];
            let operation = self.printer.registry.get(&child.opcode).and_then(|spec| spec.inline_op());
            // Elsewhere, `1 = 1` is the only way to write the value true.
            let is_condition =
                node.block.inputs.iter().any(|input| input.name == name && input.kind == InputKind::Boolean);
            if let [field] = &child.fields[..]
                && child.opcode.starts_with("argument_reporter_")
                && let name = self.printer.heap.to_string(field.value)
                && !parameters.contains(&name)
                && !is_builtin_argument(&name)
            {
                let message = format!("{name:?} is an argument of another custom block, so it is always 0 here");
                mistakes.push(Mistake { lint: Lint::ArgumentOutsideDefinition, block_id: &child.id, message });
            } else if is_condition
                && matches!(operation, Some(InlineOp::Less | InlineOp::Equals | InlineOp::Greater))
                && child.inputs.iter().all(|(_, operand)| matches!(operand, Input::Literal(_)))
            {
                let message = "both sides of this comparison are typed text, so its result never changes".to_owned();
                mistakes.push(Mistake { lint: Lint::LiteralComparison, block_id: &child.id, message });
            }
        }
    }

    /// Returns the sprite's findings in the order of its stacks, including those for the `mistakes` found elsewhere.
    fn collect_findings(&self, sprite_name: &str, mut mistakes: Vec<Mistake<'a>>) -> Vec<Finding> {
        let blocks = self.printer.blocks;
        let (mut stacks, mut locations, mut visit_count) = (Vec::<StackText>::new(), HashMap::new(), 0);
        for (top_index, top) in blocks.iter().enumerate().filter(|(_, block)| block.top_level && !block.shadow) {
            if visit_count > MAX_VISITS_PER_BLOCK * blocks.len() {
                break;
            }
            let stack = self.printer.print_stack(top_index);
            let parameters = find_prototype(blocks, top).map_or(&[][..], |prototype| &prototype.argument_names);
            mistakes.extend(self.check_top(top));
            for index in stack.iterate_blocks() {
                let block = &blocks[index];
                visit_count += 1;
                locations.insert(&*block.id, (stacks.len(), stack.get_line(index), index));
                self.nodes.get(&*block.id).inspect(|node| self.check_block(block, node, parameters, &mut mistakes));
            }
            stacks.push(stack);
        }
        let mut located = Vec::from_iter(
            mistakes.into_iter().filter_map(|mistake| Some((*locations.get(mistake.block_id)?, mistake))),
        );
        located.sort_by_key(|(location, mistake)| (*location, mistake.lint as usize));
        // One script often repeats a mistake, as when its blocks were copied from another definition.
        let mut seen = HashSet::new();
        located.retain(|((stack_index, ..), mistake)| {
            matches!(mistake.lint, Lint::LiteralComparison | Lint::UnreachableCode)
                || seen.insert((*stack_index, mistake.message.clone()))
        });
        let to_finding = |((stack_index, line, _), mistake): ((usize, usize, usize), Mistake<'_>)| Finding {
            kind: Lint::NAMES[mistake.lint as usize],
            sprite: sprite_name.to_owned(),
            script: stacks[stack_index].title().to_owned(),
            block: mistake.block_id.to_owned(),
            text: stacks[stack_index].format_excerpt(line),
            message: mistake.message,
        };
        located.into_iter().map(to_finding).collect()
    }
}

/// Returns the findings in `program`, which was built from each sprite's `blocks`. Unless `is_complete`, the program
/// lacks blocks that could not be built.
pub fn find_mistakes(
    program: &Program,
    blocks: &[Vec<Block>],
    registry: &BlockRegistry,
    is_complete: bool,
) -> Vec<Finding> {
    let create_linter = |blocks| {
        let printer = BlockPrinter { blocks, heap: &program.heap, registry };
        (SpriteLinter { printer, nodes: HashMap::new(), called_codes: HashSet::new(), is_complete }, Vec::new())
    };
    let mut linters = Vec::from_iter(blocks.iter().map(Vec::as_slice).map(create_linter));
    for node in &program.nodes {
        linters[node.sprite.0 as usize].0.nodes.insert(&node.id, node);
    }
    for procedure in &program.procedures {
        linters[procedure.sprite.0 as usize].0.called_codes.insert(&procedure.code);
    }
    for (SpriteId(sprite), mistake) in find_program_mistakes(program, blocks, is_complete) {
        linters[sprite as usize].1.push(mistake);
    }
    let sprites = linters.into_iter().zip(&program.sprites);
    sprites.flat_map(|((linter, mistakes), sprite)| linter.collect_findings(&sprite.info.name, mistakes)).collect()
}
