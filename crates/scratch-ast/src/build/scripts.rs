//! Builds one sprite's scripts, and the custom blocks that they can reach.

use rustc_hash::FxHashMap;
use sb3_loader::{Block, Input, Procedure as Prototype};
use scratch_blocks::event::event_whenbroadcastreceived;
use scratch_blocks::intrinsics::missing_block;
use scratch_blocks::turbowarp::tw_getLastKeyPressed;
use scratch_blocks::{
    BlockSpec, Family, Implementation, InlineOp, InputKind, InputSpec, MessageId, ResultType, SpriteId,
};
use scratch_value::Value;

use super::declarations::Declarations;
use super::literals::convert_literal;
use super::lookup::{BlockLookup, Position};
use super::shared_inputs::declare_shared_inputs;
use crate::error::{BuildError, BuildErrorKind};
use crate::node::{Arg, Node, NodeId, ProcedureId, with_stack_space};
use crate::program::{Dialect, Procedure, Script};

const MAX_ARGUMENTS: usize = 1000;
/// A block may be linked from several places, but the tree may have only this many nodes per block of the file.
const MAX_NODES_PER_BLOCK: usize = 8;

/// An argument, with the index of its input in the file. That is the order of evaluation.
type IndexedArg = (Option<usize>, Arg);

struct ScriptBuilder<'a> {
    declarations: &'a mut Declarations,
    lookup: BlockLookup<'a>,
    sprite: SpriteId,
    blocks: &'a [Block],
    /// The first prototype of each label.
    prototypes: FxHashMap<&'a str, &'a Prototype>,
    /// The index of the first definition of each label, with its own prototype.
    definitions: FxHashMap<&'a str, (usize, &'a Prototype)>,
    procedures: FxHashMap<&'a str, ProcedureId>,
    /// Procedures that are called and not yet built, with the indexes of their definitions.
    worklist: Vec<(ProcedureId, usize)>,
    shared_inputs: FxHashMap<*const Input, u32>,
    /// The title and parameters of the script or custom block being built.
    title: String,
    parameters: Vec<String>,
    /// For each block, whether it leads to the one being built.
    is_ancestor: Vec<bool>,
    depth: usize,
    remaining_node_count: usize,
    errors: Vec<BuildError>,
}

/// Adds the scripts in `blocks` to the program, and returns their errors.
pub(super) fn build_scripts(
    declarations: &mut Declarations,
    lookup: BlockLookup<'_>,
    sprite: SpriteId,
    blocks: &[Block],
) -> Vec<BuildError> {
    let mut builder = ScriptBuilder {
        shared_inputs: declare_shared_inputs(declarations, blocks),
        declarations,
        lookup,
        sprite,
        blocks,
        prototypes: FxHashMap::default(),
        definitions: FxHashMap::default(),
        procedures: FxHashMap::default(),
        worklist: Vec::new(),
        title: String::new(),
        parameters: Vec::new(),
        is_ancestor: vec![false; blocks.len()],
        depth: 0,
        remaining_node_count: MAX_NODES_PER_BLOCK * blocks.len(),
        errors: Vec::new(),
    };
    builder.index_procedures();
    for (index, block) in blocks.iter().enumerate().filter(|(_, block)| block.top_level) {
        if lookup.is_hat(block) {
            builder.build_script(index);
        } else if lookup.may_be_unknown_hat(block) {
            builder.declarations.program.skipped_opcodes.insert(block.opcode.clone());
        }
    }
    while let Some((id, definition)) = builder.worklist.pop() {
        let procedure = &builder.declarations.program[id];
        (builder.title, builder.parameters) = (format!("define {}", procedure.title()), procedure.parameters.clone());
        builder.declarations.program.procedures[id.0 as usize].body = builder.build_stack(&blocks[definition].next);
    }
    builder.errors
}

impl ScriptBuilder<'_> {
    fn index_procedures(&mut self) {
        for (index, block) in self.blocks.iter().enumerate() {
            match (block.opcode.as_str(), &block.procedure, find_input(block, "custom_block")) {
                ("procedures_prototype", Some(prototype), _) => {
                    self.prototypes.entry(&prototype.code).or_insert(prototype);
                }
                ("procedures_definition", _, Some((_, &Input::Block(inner)))) => {
                    if let Some(prototype) = &self.blocks[inner].procedure {
                        self.definitions.entry(&prototype.code).or_insert((index, prototype));
                    }
                }
                _ => {}
            }
        }
    }

    /// Records an error in the block at `index`, and returns `None`.
    fn fail<T>(&mut self, index: usize, kind: BuildErrorKind) -> Option<T> {
        let sprite = self.declarations.program[self.sprite].info.name.clone();
        self.errors.push(BuildError { sprite, script: self.title.clone(), block: self.blocks[index].id.clone(), kind });
        None
    }

    fn build_script(&mut self, index: usize) {
        let block = &self.blocks[index];
        self.title.clone_from(&block.opcode);
        let Some(hat) = self.build_node(index, Position::Hat) else { return };
        self.title = self.declarations.program.format_hat(hat);
        let body = self.build_stack(&block.next);
        let program = &mut self.declarations.program;
        if *program[hat].block == event_whenbroadcastreceived
            && let Some(name) = program[hat].args[0].literal()
        {
            let id = MessageId(program.messages.len() as u32);
            program.messages.entry(program.heap.to_string(name).to_uppercase()).or_insert(id);
        }
        program.scripts.push(Script { sprite: self.sprite, hat, body });
    }

    /// Marks the block at `index` as an ancestor, unless it closes a cycle or the tree has grown too large.
    fn enter_block(&mut self, index: usize) -> Option<()> {
        if self.is_ancestor[index] {
            return self.fail(index, BuildErrorKind::Circular);
        }
        if self.remaining_node_count == 0 {
            return self.fail(index, BuildErrorKind::Shared);
        }
        self.remaining_node_count -= 1;
        self.is_ancestor[index] = true;
        Some(())
    }

    fn build_stack(&mut self, first: &Input) -> Vec<NodeId> {
        let (mut stack, mut entered, mut link) = (Vec::new(), Vec::new(), first);
        while let &Input::Block(index) = link
            && self.enter_block(index).is_some()
        {
            entered.push(index);
            if !self.lookup.is_field_wrapper(&self.blocks[index]) {
                let node = self.build_node(index, Position::Command);
                stack.extend(node.filter(|&node| !self.declarations.program[node].block.is_hat()));
            }
            link = &self.blocks[index].next;
        }
        if let Input::Dangling(id) = link
            && !self.declarations.program.follows_turbowarp()
        {
            stack.push(self.add_node(&missing_block, Vec::new(), id));
        }
        for index in entered {
            self.is_ancestor[index] = false;
        }
        stack
    }

    fn build_node(&mut self, index: usize, position: Position) -> Option<NodeId> {
        let (block, options) = (&self.blocks[index], self.lookup.options);
        let spec = self.lookup.find_spec(&block.opcode, position).or_else(|| {
            let replacement = self.lookup.find_replacement(position)?;
            self.declarations.program.skipped_opcodes.insert(block.opcode.clone());
            Some(replacement)
        });
        let Some(spec) = spec else { return self.fail(index, BuildErrorKind::Unknown(block.opcode.clone())) };
        if spec.family == Family::TurboWarp && options.dialect == Dialect::Scratch {
            return self.fail(index, BuildErrorKind::NeedsTurboWarp(block.opcode.clone()));
        }
        if self.depth >= options.nesting_limit {
            return self.fail(index, BuildErrorKind::TooDeep(options.nesting_limit));
        }
        self.depth += 1;
        let args = with_stack_space(|| self.build_args(index, spec));
        self.depth -= 1;
        Some(self.add_node(spec, args?, &block.id))
    }

    fn add_node(&mut self, block: &'static BlockSpec, args: Vec<IndexedArg>, id: &str) -> NodeId {
        let (file_indexes, args): (Vec<_>, _) = args.into_iter().unzip();
        let mut order: Vec<u16> = (0..file_indexes.len() as u16).collect();
        order.sort_by_key(|&arg| file_indexes[usize::from(arg)]);
        let order = (!order.is_sorted()).then(|| order.into());
        let nodes = &mut self.declarations.program.nodes;
        nodes.push(Node { block, args, order, sprite: self.sprite, id: id.to_owned() });
        NodeId(nodes.len() as u32 - 1)
    }

    fn build_args(&mut self, index: usize, spec: &'static BlockSpec) -> Option<Vec<IndexedArg>> {
        let block = &self.blocks[index];
        if block.inputs.len() > MAX_ARGUMENTS {
            return self.fail(index, BuildErrorKind::TooManyArguments(MAX_ARGUMENTS));
        }
        let mut args = match spec.implementation {
            Implementation::Inline(InlineOp::Call) => self.build_call_args(index)?,
            Implementation::Constant(literal) => {
                vec![(None, Arg::Literal(literal.to_value(&mut self.declarations.program.heap)))]
            }
            _ => spec.inputs.iter().map(|input| self.build_declared_arg(index, input)).collect::<Option<_>>()?,
        };
        for (file_index, (name, input)) in block.inputs.iter().enumerate() {
            let is_evaluated = matches!(input, Input::Block(_)) || spec.implementation == Implementation::Opaque;
            if is_evaluated && !name.starts_with("SUBSTACK") && args.iter().all(|arg| arg.0 != Some(file_index)) {
                args.push((Some(file_index), self.build_input(input)));
            }
        }
        Some(args)
    }

    fn build_declared_arg(&mut self, index: usize, &InputSpec { name, kind }: &InputSpec) -> Option<IndexedArg> {
        let block = &self.blocks[index];
        let (file_index, input) = find_input(block, name).unzip();
        let arg = match (kind, input, block.fields.iter().find(|field| field.name == name)) {
            (InputKind::Stack, input, _) => Arg::Stack(self.build_stack(input.unwrap_or(&Input::Empty))),
            (InputKind::Variable | InputKind::List, _, None) => {
                return self.fail(index, BuildErrorKind::MissingField { opcode: block.opcode.clone(), field: name });
            }
            (InputKind::Variable | InputKind::List, _, Some(field)) | (_, None, Some(field)) => {
                self.declarations.resolve_field(self.sprite, field)
            }
            (_, Some(input), _) => self.build_input(input),
            (InputKind::Boolean, None, None) => Arg::Literal(Value::FALSE),
            (_, None, None) => Arg::Literal(Value::UNDEFINED),
        };
        if let (InputKind::Menu { items, .. }, None) = (kind, arg.literal()) {
            let program = &mut self.declarations.program;
            for item in items {
                program.menu_items.entry(item).or_insert_with(|| program.heap.alloc_str(item));
            }
        }
        Some((file_index, arg))
    }

    fn build_call_args(&mut self, index: usize) -> Option<Vec<IndexedArg>> {
        let block = &self.blocks[index];
        let Some(call) = &block.procedure else {
            return self.fail(index, BuildErrorKind::MissingField { opcode: block.opcode.clone(), field: "mutation" });
        };
        let code = call.code.as_str();
        let (Some(&prototype), Some(&(definition, own_prototype))) =
            (self.prototypes.get(code), self.definitions.get(code))
        else {
            return Some(vec![(None, Arg::Procedure(None))]);
        };
        let parameter_count = prototype.argument_ids.len();
        if parameter_count > MAX_ARGUMENTS {
            return self.fail(index, BuildErrorKind::TooManyArguments(MAX_ARGUMENTS));
        }
        let callee = *self.procedures.entry(code).or_insert_with(|| {
            let procedures = &mut self.declarations.program.procedures;
            let id = ProcedureId(procedures.len() as u32);
            let mut parameters = prototype.argument_names.clone();
            parameters.resize(parameter_count, String::new());
            let (sprite, code, warp) = (self.sprite, code.to_owned(), own_prototype.warp);
            procedures.push(Procedure { sprite, code, parameters, warp, body: Vec::new() });
            self.worklist.push((id, definition));
            id
        });
        let mut args = vec![(None, Arg::Procedure(Some(callee)))];
        for (parameter, id) in prototype.argument_ids.iter().enumerate() {
            let default = prototype.argument_defaults.get(parameter).copied().unwrap_or(Value::EMPTY);
            args.push(match find_input(block, id) {
                Some((file_index, input)) => (Some(file_index), self.build_input(input)),
                None => (None, Arg::Literal(default)),
            });
        }
        Some(args)
    }

    fn build_input(&mut self, input: &Input) -> Arg {
        let arg = match input {
            Input::Literal(value) => Some(Arg::Literal(*value)),
            Input::Variable(reference) => Some(self.declarations.resolve_variable(self.sprite, reference)),
            Input::List(reference) => Some(self.declarations.resolve_list(self.sprite, reference)),
            Input::Broadcast(reference) => Some(self.declarations.resolve_message(self.sprite, reference)),
            &Input::Block(index) => self.enter_block(index).and_then(|()| {
                let arg = self.build_reporter(index);
                self.is_ancestor[index] = false;
                Some(match (arg?, self.shared_inputs.get(&std::ptr::from_ref(input))) {
                    (arg, Some(&shared_index)) if arg.literal().is_none() => Arg::Shared(shared_index, Box::new(arg)),
                    (arg, _) => arg,
                })
            }),
            Input::Empty | Input::Dangling(_) => None,
        };
        match arg.unwrap_or(Arg::Literal(Value::EMPTY)) {
            Arg::Literal(literal) => {
                Arg::Literal(convert_literal(&self.declarations.program, &self.declarations.media_names, literal))
            }
            arg => arg,
        }
    }

    fn build_reporter(&mut self, index: usize) -> Option<Arg> {
        let block = &self.blocks[index];
        if self.lookup.is_field_wrapper(block) {
            return Some(if block.opcode.starts_with("argument_") {
                self.resolve_parameter(block)
            } else {
                self.declarations.resolve_field(self.sprite, &block.fields[0])
            });
        }
        let node = self.build_node(index, Position::Input)?;
        let spec = self.declarations.program[node].block;
        if spec.inline_op() == Some(InlineOp::Call) && self.lookup.options.dialect == Dialect::Scratch {
            self.fail(index, BuildErrorKind::NeedsTurboWarp("a custom reporter".to_owned()))
        } else if spec.is_hat() {
            // Scratch does not run a hat that is in an input.
            Some(Arg::Literal(Value::UNDEFINED))
        } else if spec.result == ResultType::None && spec.affects_control_flow() {
            self.fail(index, BuildErrorKind::Misplaced(block.opcode.clone()))
        } else {
            Some(Arg::Reporter(node))
        }
    }

    fn resolve_parameter(&mut self, block: &Block) -> Arg {
        let name = self.declarations.program.heap.to_string(block.fields[0].value);
        if let Some(index) = self.parameters.iter().rposition(|parameter| *parameter == name) {
            return Arg::Parameter(index as u32);
        }
        let is_boolean = block.opcode == "argument_reporter_boolean";
        match (self.lookup.options.dialect, is_boolean, name.to_lowercase().as_str()) {
            (Dialect::TurboWarp, true, "is compiled?" | "is turbowarp?") => Arg::Literal(Value::TRUE),
            (Dialect::TurboWarp, false, "last key pressed") => {
                Arg::Reporter(self.add_node(&tw_getLastKeyPressed, Vec::new(), &block.id))
            }
            _ => Arg::Literal(Value::ZERO),
        }
    }
}

/// Returns `block`'s non-empty input called `name`, with its index in the file.
fn find_input<'a>(block: &'a Block, name: &str) -> Option<(usize, &'a Input)> {
    let found = block.inputs.iter().enumerate().find(|(_, (key, input))| key == name && !matches!(input, Input::Empty));
    found.map(|(index, (_, input))| (index, input))
}
