//! Prints the stacks of a loaded project as they read in the editor.
//!
//! Unlike the printer of the resolved tree, it also prints what no script reaches, and names that do not resolve.

use std::collections::HashMap;

use pounce_session::console::escape_controls;
use sb3_loader::{Block, Input, Procedure};
use scratch_blocks::{BlockRegistry, InputKind, ResultType};
use scratch_value::Heap;

use crate::rewriting::is_stack_input;

/// Deeper blocks are indented no further, which keeps the output linear in the size of the stack.
const MAX_INDENT: usize = 20;
const MAX_LINE_CHARS: usize = 200;
/// An excerpt has the first line, and this many lines on each side of the marked one.
const CONTEXT_LINE_COUNT: usize = 4;

/// The text of one stack.
#[derive(Default)]
pub struct StackText {
    lines: Vec<String>,
    /// The line that each block, by index, is printed on.
    line_by_block: HashMap<usize, usize>,
}

/// Prints the blocks of one sprite.
#[derive(Clone, Copy)]
pub struct BlockPrinter<'a> {
    pub blocks: &'a [Block],
    pub heap: &'a Heap,
    pub registry: &'a BlockRegistry,
}

/// Returns the prototype of `block` if it is a custom block's definition.
pub fn find_prototype<'a>(blocks: &'a [Block], block: &Block) -> Option<&'a Procedure> {
    match block.inputs.first().filter(|_| block.opcode == "procedures_definition")? {
        &(_, Input::Block(index)) => blocks[index].procedure.as_deref(),
        _ => None,
    }
}

impl StackText {
    /// Iterates over the indexes of its blocks, in no particular order.
    pub fn iterate_blocks(&self) -> impl Iterator<Item = usize> {
        self.line_by_block.keys().copied()
    }

    /// Returns the first line.
    pub fn title(&self) -> &str {
        &self.lines[0]
    }

    /// Returns the first `max_line_count` lines.
    pub fn format_beginning(&self, max_line_count: usize) -> String {
        let ellipsis = (self.lines.len() > max_line_count).then_some("...");
        Vec::from_iter(self.lines.iter().take(max_line_count).map(String::as_str).chain(ellipsis)).join("\n")
    }

    /// Returns the line that the block at `index`, one of its own, is printed on.
    pub fn get_line(&self, index: usize) -> usize {
        self.line_by_block[&index]
    }

    /// Returns the first line and those around the line `marked`, which begins with `>`.
    pub fn format_excerpt(&self, marked: usize) -> String {
        let start = Some(marked.saturating_sub(CONTEXT_LINE_COUNT)).filter(|&start| start > 2).unwrap_or(1);
        let end = self.lines.len().min(marked + CONTEXT_LINE_COUNT + 1);
        let format_line = |line: usize| format!("{} {}", if line == marked { '>' } else { ' ' }, self.lines[line]);
        let create_ellipsis = |is_needed: bool| is_needed.then(|| "  ...".to_owned());
        let lines = [format_line(0)].into_iter().chain(create_ellipsis(start > 1)).chain((start..end).map(format_line));
        Vec::from_iter(lines.chain(create_ellipsis(end < self.lines.len()))).join("\n")
    }

    fn begin_line(&mut self, depth: usize) {
        self.lines.push("  ".repeat(depth.min(MAX_INDENT)));
    }

    fn append(&mut self, text: &str) {
        let Some(line) = self.lines.last_mut().filter(|line| line.len() <= MAX_LINE_CHARS) else { return };
        *line += &escape_controls(&text[..text.floor_char_boundary(MAX_LINE_CHARS)]);
        if line.len() > MAX_LINE_CHARS {
            *line += "...";
        }
    }

    /// Records that the block at `index` is on the last line. Returns false if it has been printed before, as in a cycle.
    fn enter_block(&mut self, index: usize) -> bool {
        let is_new = !self.line_by_block.contains_key(&index);
        self.line_by_block.entry(index).or_insert(self.lines.len().saturating_sub(1));
        is_new
    }
}

impl BlockPrinter<'_> {
    /// Prints the stack that begins with the block at `index`.
    pub fn print_stack(self, index: usize) -> StackText {
        let mut text = StackText::default();
        self.write_stack(&mut text, &Input::Block(index), 0);
        text
    }

    fn write_stack(self, text: &mut StackText, first: &Input, depth: usize) {
        let mut link = first;
        while let &Input::Block(index) = link
            && !text.line_by_block.contains_key(&index)
        {
            text.begin_line(depth);
            text.enter_block(index);
            scratch_ast::with_stack_space(|| self.write_block(text, &self.blocks[index], depth));
            link = &self.blocks[index].next;
        }
    }

    fn write_block(self, text: &mut StackText, block: &Block, depth: usize) {
        let write_label = |text: &mut StackText,
                           procedure: &Procedure,
                           write_argument: &dyn Fn(&mut StackText, usize)| {
            for (index, fragment) in procedure.code.replace("%b", "%s").replace("%n", "%s").split("%s").enumerate() {
                index.checked_sub(1).into_iter().for_each(|argument| write_argument(text, argument));
                text.append(fragment);
            }
        };
        if let Some(prototype) = find_prototype(self.blocks, block) {
            text.append("define ");
            write_label(text, prototype, &|text, index| {
                text.append(&format!("({})", prototype.argument_names.get(index).map_or("", String::as_str)));
            });
        } else if let Some(call) = &block.procedure {
            write_label(text, call, &|text, index| {
                self.write_input(
                    text,
                    block,
                    call.argument_ids.get(index).map_or("", String::as_str),
                    InputKind::Any,
                    depth,
                );
            });
        } else if let Some(spec) = self.registry.get(&block.opcode) {
            let mut fragments = spec.label.split("{}");
            text.append(fragments.next().unwrap_or_default());
            for (input, fragment) in spec.inputs.iter().zip(fragments) {
                self.write_input(text, block, input.name, input.kind, depth);
                text.append(if input.kind == InputKind::Stack && fragment.is_empty() { "end" } else { fragment });
            }
        } else if let ([field], []) = (&block.fields[..], &block.inputs[..]) {
            text.append(&self.heap.to_string(field.value));
        } else {
            text.append(&block.opcode);
            for (name, _) in &block.inputs {
                let is_stack = is_stack_input(name);
                text.append(if is_stack { "" } else { " " });
                self.write_input(text, block, name, if is_stack { InputKind::Stack } else { InputKind::Any }, depth);
                text.append(if is_stack { "end" } else { "" });
            }
        }
    }

    /// Writes the input or field of `block` that is called `name`.
    fn write_input(self, text: &mut StackText, block: &Block, name: &str, kind: InputKind, depth: usize) {
        let field = block.fields.iter().find(|field| field.name == name).map(|field| Input::Literal(field.value));
        let input = block.inputs.iter().find(|(key, _)| key == name).map(|(_, input)| input);
        match (input.or(field.as_ref()).unwrap_or(&Input::Empty), kind) {
            (stack, InputKind::Stack) => {
                self.write_stack(text, stack, depth + 1);
                text.begin_line(depth);
            }
            (&Input::Block(index), _) if text.enter_block(index) => {
                let reporter = &self.blocks[index];
                let is_boolean =
                    self.registry.get(&reporter.opcode).is_some_and(|spec| spec.result == ResultType::Bool);
                let [open, close] = match (is_boolean || kind == InputKind::Boolean, reporter.shadow) {
                    (true, _) => ["<", ">"],
                    (false, true) => ["[", "]"],
                    (false, false) => ["(", ")"],
                };
                text.append(open);
                scratch_ast::with_stack_space(|| self.write_block(text, reporter, depth));
                text.append(close);
            }
            (&Input::Literal(value), InputKind::Number) => text.append(&format!("({})", self.heap.to_string(value))),
            (&Input::Literal(value), _) => text.append(&format!("[{}]", self.heap.to_string(value))),
            (Input::Variable(reference) | Input::List(reference), _) => text.append(&format!("({})", reference.name)),
            (Input::Broadcast(reference), _) => text.append(&format!("[{}]", reference.name)),
            (_, InputKind::Boolean) => text.append("<>"),
            _ => text.append("[]"),
        }
    }
}
