//! The lints that need resolved names, or facts about the whole project. They see only blocks that a script can reach.

use std::collections::HashSet;

use sb3_loader::{Block, Input};
use scratch_ast::{Arg, Node, NodeId, Program, SpriteId, Subject, VariableId};
use scratch_blocks::control::{StopOption, control_create_clone_of, control_start_as_clone};
use scratch_blocks::data::data_setvariableto;
use scratch_blocks::event::{event_whenbackdropswitchesto, event_whenbroadcastreceived};
use scratch_blocks::{Family, InlineOp, InputKind, TargetRef};
use scratch_value::Value;

use super::lint::{Lint, Mistake};

const COSTUME_KEYWORDS: [&str; 2] = ["next costume", "previous costume"];
const BACKDROP_KEYWORDS: [&str; 3] = ["next backdrop", "previous backdrop", "random backdrop"];

/// What the project may do somewhere. Each `None` means "any".
struct ProjectFacts {
    /// In upper case.
    sent_messages: Option<HashSet<String>>,
    cloned_sprites: Option<HashSet<SpriteId>>,
    set_variables: Option<HashSet<VariableId>>,
}

struct Linter<'a> {
    program: &'a Program,
    facts: ProjectFacts,
    /// For each node, whether execution cannot continue after it.
    is_diverging: Vec<bool>,
    reported: HashSet<(SpriteId, String)>,
    mistakes: Vec<(SpriteId, Mistake<'a>)>,
}

fn may_contain<T: Eq + std::hash::Hash>(set: Option<&HashSet<T>>, value: &T) -> bool {
    set.is_none_or(|set| set.contains(value))
}

fn find_target(program: &Program, name: Value) -> TargetRef {
    TargetRef::decode(program.find_target_code(&program.heap, name))
}

fn find_written_variable(node: &Node) -> Option<VariableId> {
    match (node.block.inline_op()?, node.args.first()?) {
        (InlineOp::SetVariable | InlineOp::ChangeVariable | InlineOp::ForEach, &Arg::Variable(variable)) => {
            Some(variable)
        }
        _ => None,
    }
}

impl ProjectFacts {
    /// Adds the effect of each loose `set` and `broadcast` in `blocks`, which an author runs by clicking it.
    fn add_loose_commands(&mut self, program: &Program, blocks: &[Vec<Block>]) {
        let mut set_names = HashSet::new();
        for block in blocks.iter().flatten().filter(|block| block.top_level) {
            if let (Some(messages), Some((_, Input::Broadcast(message)))) =
                (&mut self.sent_messages, block.inputs.first())
            {
                messages.insert(message.name.to_uppercase());
            } else if block.opcode == data_setvariableto.opcode {
                set_names.extend(block.fields.iter().map(|field| program.heap.to_string(field.value)));
            }
        }
        let variables = (0..).map(VariableId).zip(&program.variables);
        if let Some(set_variables) = &mut self.set_variables {
            set_variables
                .extend(variables.filter(|(_, variable)| set_names.contains(&variable.name)).map(|(id, _)| id));
        }
    }

    fn collect(program: &Program) -> Self {
        let (mut messages, mut sprites, mut variables) = (Some(HashSet::new()), Some(HashSet::new()), HashSet::new());
        // An extension's block may broadcast, clone or set what one of its inputs names.
        let mut extension_texts = HashSet::new();
        for node in program.nodes.iter().filter(|node| !node.block.is_hat()) {
            variables.extend(find_written_variable(node));
            for (kind, arg) in node.typed_args() {
                let is_clone = *node.block == control_create_clone_of;
                match (arg.literal(), kind) {
                    (None, InputKind::Message) => messages = None,
                    (Some(name), InputKind::Message) => {
                        messages.iter_mut().for_each(|set| _ = set.insert(program.heap.to_string(name).to_uppercase()));
                    }
                    (None, _) if is_clone => sprites = None,
                    (Some(name), _) if is_clone => {
                        let sprite =
                            if let TargetRef::Sprite(other) = find_target(program, name) { other } else { node.sprite };
                        sprites.iter_mut().for_each(|set| _ = set.insert(sprite));
                    }
                    (Some(text), _) if node.block.family != Family::Scratch => {
                        extension_texts.insert(program.heap.to_string(text));
                    }
                    _ => {}
                }
            }
            if node.block.family != Family::Scratch && node.block.opcode.to_lowercase().contains("clone") {
                sprites = None;
            }
        }
        messages.iter_mut().for_each(|set| set.extend(extension_texts.iter().map(|text| text.to_uppercase())));
        let external = (0..).map(VariableId).zip(&program.variables);
        variables.extend(
            external
                .filter(|(_, variable)| variable.cloud || extension_texts.contains(&variable.name))
                .map(|(id, _)| id),
        );
        variables.extend(program.monitors.iter().filter_map(|monitor| match monitor.subject {
            Subject::Variable(variable) if monitor.is_slider() => Some(variable),
            _ => None,
        }));
        Self { sent_messages: messages, cloned_sprites: sprites, set_variables: Some(variables) }
    }
}

/// Returns, for each node, whether execution cannot continue after it.
fn find_diverging_nodes(program: &Program) -> Vec<bool> {
    let stop_option = |node: &Node| StopOption::from_name(&program.heap.to_string(node.args[0].literal()?));
    let is_false = |arg: &Arg| arg.literal().is_some_and(|value| !program.heap.to_bool(value));
    let is_endless_loop = |node: &Node| match node.block.inline_op() {
        Some(InlineOp::Forever) => true,
        Some(InlineOp::RepeatUntil | InlineOp::WaitUntil) => is_false(&node.args[0]),
        _ => false,
    };
    let returns = |node: &Node| match node.block.inline_op() {
        Some(InlineOp::Stop) => matches!(stop_option(node), None | Some(StopOption::ThisScript)),
        operation => operation == Some(InlineOp::Return),
    };
    let is_endless_procedure = Vec::from_iter(program.procedures.iter().map(|procedure| {
        let mut may_return = false;
        program.walk(&procedure.body, |node| may_return |= returns(node));
        !may_return && procedure.body.iter().any(|&node| is_endless_loop(&program[node]))
    }));
    let mut is_diverging = Vec::<bool>::with_capacity(program.nodes.len());
    for node in &program.nodes {
        let has_diverging_node = |arg: &Arg| arg.children().iter().any(|child| is_diverging[child.0 as usize]);
        is_diverging.push(match node.block.inline_op() {
            Some(InlineOp::Stop) => matches!(stop_option(node), Some(StopOption::ThisScript | StopOption::All)),
            Some(InlineOp::Return) => true,
            Some(InlineOp::IfElse) => node.args[1..3].iter().all(has_diverging_node),
            Some(InlineOp::Call) => node.callee().is_some_and(|callee| is_endless_procedure[callee.0 as usize]),
            _ => is_endless_loop(node),
        });
    }
    is_diverging
}

impl<'a> Linter<'a> {
    fn report(&mut self, lint: Lint, node: &'a Node, message: String) {
        self.mistakes.push((node.sprite, Mistake { lint, block_id: &node.id, message }));
    }

    /// Reports a mistake about a name only once for each sprite.
    fn report_once(&mut self, lint: Lint, node: &'a Node, message: String) {
        if self.reported.insert((node.sprite, message.clone())) {
            self.report(lint, node, message);
        }
    }

    fn check_stack(&mut self, stack: &[NodeId]) {
        if let Some(&[_, next]) = stack.array_windows().find(|[node, _]| self.is_diverging[node.0 as usize]) {
            let message = "this block never runs, because the script cannot get past the one before it";
            self.report(Lint::UnreachableCode, &self.program[next], message.to_owned());
        }
    }

    fn check_hat(&mut self, hat: &'a Node) {
        let program = self.program;
        let name = hat.args.first().and_then(Arg::literal).map(|name| program.heap.to_string(name)).unwrap_or_default();
        let is_backdrop = |backdrop: &scratch_ast::Costume| backdrop.name.to_uppercase() == name.to_uppercase();
        if *hat.block == event_whenbroadcastreceived
            && !may_contain(self.facts.sent_messages.as_ref(), &name.to_uppercase())
        {
            self.report_once(Lint::UnsentBroadcast, hat, format!("no script broadcasts {name:?}"));
        } else if *hat.block == control_start_as_clone && !may_contain(self.facts.cloned_sprites.as_ref(), &hat.sprite)
        {
            self.report_once(Lint::UnreachableCode, hat, "no script creates a clone of this sprite".to_owned());
        } else if *hat.block == event_whenbackdropswitchesto
            && !program[SpriteId::STAGE].info.costumes.iter().any(is_backdrop)
        {
            self.report_once(Lint::UnknownCostume, hat, format!("there is no backdrop {name:?}"));
        }
    }

    /// Checks that the constant `value` in an input of `kind` names something.
    fn check_name(&mut self, node: &'a Node, kind: InputKind, value: Value) {
        let (program, heap) = (self.program, &self.program.heap);
        if !matches!(
            kind,
            InputKind::Costume | InputKind::Backdrop | InputKind::Sound | InputKind::Target | InputKind::Message
        ) {
            return;
        }
        let name = heap.to_string(value);
        // A number selects a costume or sound by its position.
        let is_unknown = |names: &[Value], keywords: &[&str]| {
            heap.numeric(value).is_nan()
                && !keywords.contains(&&*name)
                && names.iter().all(|&known| heap.to_string(known) != name)
        };
        let (lint, message) = match kind {
            _ if name.trim().is_empty() => return,
            InputKind::Costume if is_unknown(&program[node.sprite].costume_names, &COSTUME_KEYWORDS) => {
                (Lint::UnknownCostume, format!("this sprite has no costume {name:?}"))
            }
            InputKind::Backdrop if is_unknown(&program[SpriteId::STAGE].costume_names, &BACKDROP_KEYWORDS) => {
                (Lint::UnknownCostume, format!("there is no backdrop {name:?}"))
            }
            InputKind::Sound if is_unknown(&program[node.sprite].sound_names, &[]) => {
                (Lint::UnknownSound, format!("this sprite has no sound {name:?}"))
            }
            InputKind::Target if find_target(program, value) == TargetRef::None => {
                (Lint::UnknownSprite, format!("there is no sprite {name:?}"))
            }
            InputKind::Message if !node.block.is_hat() && program.find_message(&name).is_none() => {
                (Lint::UnreceivedBroadcast, format!("no script receives {name:?}"))
            }
            _ => return,
        };
        self.report_once(lint, node, message);
    }

    fn check_read(&mut self, node: &'a Node, id: VariableId) {
        let (variable, heap) = (&self.program[id], &self.program.heap);
        // A variable with another saved value serves as a constant.
        let has_default_value = matches!(&*heap.to_string(variable.value), "" | "0");
        if let Some(set_variables) = &mut self.facts.set_variables
            && set_variables.insert(id)
            && has_default_value
        {
            self.report(
                Lint::UnsetVariable,
                node,
                format!("variable {:?} is read, but no script sets it", variable.name),
            );
        }
    }

    fn check_node(&mut self, node: &'a Node) {
        let kinds = node.block.inputs.iter().map(|input| input.kind).chain(std::iter::repeat(InputKind::Any));
        for (kind, arg) in kinds.zip(&node.args) {
            match arg.unshared() {
                Arg::Stack(stack) => self.check_stack(stack),
                &Arg::Variable(variable) if kind != InputKind::Variable => self.check_read(node, variable),
                arg => arg.literal().into_iter().for_each(|value| self.check_name(node, kind, value)),
            }
        }
    }
}

/// Returns the mistakes in `program`, which was built from each sprite's `blocks`. Unless `is_complete`, the program
/// lacks blocks that could not be built, which may do anything.
pub fn find_program_mistakes<'a>(
    program: &'a Program,
    blocks: &[Vec<Block>],
    is_complete: bool,
) -> Vec<(SpriteId, Mistake<'a>)> {
    let mut facts = match is_complete {
        true => ProjectFacts::collect(program),
        false => ProjectFacts { sent_messages: None, cloned_sprites: None, set_variables: None },
    };
    facts.add_loose_commands(program, blocks);
    let is_diverging = find_diverging_nodes(program);
    let mut linter = Linter { program, facts, is_diverging, reported: HashSet::new(), mistakes: Vec::new() };
    for script in program.scripts.iter().filter(|script| !script.body.is_empty()) {
        linter.check_hat(&program[script.hat]);
        linter.check_stack(&script.body);
    }
    program.procedures.iter().for_each(|procedure| linter.check_stack(&procedure.body));
    program.nodes.iter().for_each(|node| linter.check_node(node));
    linter.mistakes
}
