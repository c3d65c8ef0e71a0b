//! Collects what a pupil's page shows about one test.

use std::collections::HashSet;

use base64::prelude::{BASE64_STANDARD, Engine};
use image::codecs::jpeg::JpegEncoder;
use pounce_core::RgbaImage;
use sb3_loader::{Input, Project};
use scratch_ast::SpriteId;
use scratch_blocks::{BlockRegistry, BlockSpec};

use super::execution::Execution;
use super::protocol::{Feedback, ScriptId};
use crate::block_text::{BlockPrinter, find_prototype};

const JPEG_QUALITY: u8 = 85;
const MAX_SCRIPT_LINE_COUNT: usize = 25;

fn encode_data_url(image: &RgbaImage) -> Option<String> {
    let mut jpeg = Vec::new();
    JpegEncoder::new_with_quality(&mut jpeg, JPEG_QUALITY).encode_image(image).ok()?;
    Some(format!("data:image/jpeg;base64,{}", BASE64_STANDARD.encode(jpeg)))
}

/// `project` is the one that `execution` ran, loaded again.
pub fn collect_feedback(
    execution: &mut Execution<'_>,
    project: &Project,
    registry: &BlockRegistry,
    screenshot: Option<&RgbaImage>,
) -> Feedback {
    let Execution { result, run, covered_nodes } = execution;
    let instructions = if result.has_passed() { Vec::new() } else { run.list_instructions() };
    let mut feedback =
        Feedback { instructions, screenshot_url: screenshot.and_then(encode_data_url), ..Feedback::default() };
    let program = run.player_mut().machine().program();
    let covered: HashSet<_> = covered_nodes.iter().map(|&node| (program[node].sprite, &program[node].id)).collect();
    for (sprite, target) in (0..).map(SpriteId).zip(&project.targets) {
        let printer = BlockPrinter { blocks: &target.blocks, heap: &project.heap, registry };
        for (index, block) in target.blocks.iter().enumerate().filter(|(_, block)| block.top_level) {
            let first_counted = match block.next {
                Input::Block(_) if registry.get(&block.opcode).is_some_and(BlockSpec::is_hat) => block,
                Input::Block(next) if find_prototype(&target.blocks, block).is_some() => &target.blocks[next],
                _ => continue,
            };
            let id = ScriptId { sprite: target.info.name.clone(), block: block.id.clone() };
            let format_script = || printer.print_stack(index).format_beginning(MAX_SCRIPT_LINE_COUNT);
            if result.endless_script.as_ref() == Some(&id) {
                feedback.endless_script_text = Some(format_script());
            } else if !covered.contains(&(sprite, &first_counted.id)) {
                feedback.idle_scripts.push((id, format_script()));
            }
        }
    }
    feedback
}
