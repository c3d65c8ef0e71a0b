//! Prints a program so that it reads like the blocks in the editor.

use std::fmt::{self, Display, Formatter};

use scratch_blocks::{InputKind, ResultType, SpriteId};

use crate::node::{Arg, NodeId, with_stack_space};
use crate::program::{Procedure, Program, Script, Variable};

/// Deeper blocks are indented no further, which keeps the output linear in the program's size.
const MAX_INDENT: usize = 40;

impl Display for Program {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        for (id, sprite) in (0..).map(SpriteId).zip(&self.sprites) {
            writeln!(out, "== {} ==", Escaped(&sprite.info.name))?;
            for &variable in sprite.variables.iter().filter(|&&variable| !self[variable].is_internal) {
                let Variable { name, value, .. } = &self[variable];
                writeln!(out, "variable {} = [{}]", Escaped(name), Escaped(&self.heap.to_string(*value)))?;
            }
            for &list in sprite.lists.iter().filter(|&&list| !self[list].is_internal) {
                writeln!(out, "list {} ({} items)", Escaped(&self[list].name), self[list].items.len())?;
            }
            for script in self.scripts.iter().filter(|script| script.sprite == id) {
                writeln!(out, "\n{}", self.title(script))?;
                Printer { program: self, parameters: &[] }.write_stack(out, &script.body, 0)?;
            }
            for procedure in self.procedures.iter().filter(|procedure| procedure.sprite == id) {
                let mode = if procedure.warp { " (without screen refresh)" } else { "" };
                writeln!(out, "\ndefine {}{mode}", procedure.title())?;
                Printer { program: self, parameters: &procedure.parameters }.write_stack(out, &procedure.body, 0)?;
            }
            writeln!(out)?;
        }
        Ok(())
    }
}

impl Program {
    /// Returns the text of `script`'s hat.
    pub fn title(&self, script: &Script) -> String {
        self.format_hat(script.hat)
    }

    pub(crate) fn format_hat(&self, hat: NodeId) -> String {
        fmt::from_fn(|out| Printer { program: self, parameters: &[] }.write_node(out, hat, 0)).to_string()
    }
}

impl Procedure {
    /// Returns its label with its parameters' names.
    pub fn title(&self) -> String {
        let write_parameter = |out: &mut Formatter<'_>, index: usize| {
            self.parameters.get(index).map_or(Ok(()), |name| write!(out, "({})", Escaped(name)))
        };
        fmt::from_fn(|out| write_procedure_label(out, &self.code, write_parameter)).to_string()
    }
}

fn write_procedure_label(
    out: &mut Formatter<'_>,
    code: &str,
    write_argument: impl Fn(&mut Formatter<'_>, usize) -> fmt::Result,
) -> fmt::Result {
    let code = code.replace("%b", "%s").replace("%n", "%s");
    for (index, fragment) in code.split("%s").enumerate() {
        if index > 0 {
            write_argument(out, index - 1)?;
        }
        write!(out, "{}", Escaped(fragment))?;
    }
    Ok(())
}

/// Displays a string with its control characters escaped.
struct Escaped<'a>(&'a str);

impl Display for Escaped<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|character| {
            if character.is_control() { character.escape_default().fmt(out) } else { character.fmt(out) }
        })
    }
}

struct Printer<'a> {
    program: &'a Program,
    parameters: &'a [String],
}

impl Printer<'_> {
    fn write_stack(&self, out: &mut Formatter<'_>, stack: &[NodeId], depth: usize) -> fmt::Result {
        for &node in stack {
            write_indent(out, depth)?;
            self.write_node(out, node, depth)?;
            writeln!(out)?;
        }
        Ok(())
    }

    fn write_node(&self, out: &mut Formatter<'_>, id: NodeId, depth: usize) -> fmt::Result {
        let node = &self.program[id];
        let mut fragments = node.block.label.split("{}");
        match node.args.first() {
            Some(Arg::Procedure(None)) => return write!(out, "undefined custom block"),
            Some(&Arg::Procedure(Some(callee))) => {
                let write_argument = |out: &mut Formatter<'_>, index: usize| {
                    node.args.get(index + 1).map_or(Ok(()), |arg| self.write_arg(out, arg, InputKind::Any, depth))
                };
                return write_procedure_label(out, &self.program[callee].code, write_argument);
            }
            _ => write!(out, "{}", Escaped(fragments.next().unwrap_or_default()))?,
        }
        for ((kind, arg), fragment) in node.typed_args().zip(fragments) {
            self.write_arg(out, arg, kind, depth)?;
            write!(out, "{}", if kind == InputKind::Stack && fragment.is_empty() { "end" } else { fragment })?;
        }
        Ok(())
    }

    fn write_arg(&self, out: &mut Formatter<'_>, arg: &Arg, kind: InputKind, depth: usize) -> fmt::Result {
        let program = self.program;
        with_stack_space(|| match (arg, kind) {
            (Arg::Literal(value), InputKind::Boolean) if !program.heap.to_bool(*value) => write!(out, "<>"),
            (Arg::Literal(value), InputKind::Number) => write!(out, "({})", Escaped(&program.heap.to_string(*value))),
            (Arg::Literal(value) | Arg::Message { name: value, .. }, _) => {
                write!(out, "[{}]", Escaped(&program.heap.to_string(*value)))
            }
            (&Arg::Variable(variable), InputKind::Variable) => write!(out, "[{}]", Escaped(&program[variable].name)),
            (&Arg::Variable(variable), _) => write!(out, "({})", Escaped(&program[variable].name)),
            (&Arg::List(list), InputKind::List) => write!(out, "[{}]", Escaped(&program[list].name)),
            (&Arg::List(list), _) => write!(out, "({})", Escaped(&program[list].name)),
            (&Arg::Parameter(index), _) => write!(out, "({})", Escaped(&self.parameters[index as usize])),
            (&Arg::Reporter(node), _) => {
                let [open, close] =
                    if program[node].block.result == ResultType::Bool { ['<', '>'] } else { ['(', ')'] };
                write!(out, "{open}{}{close}", fmt::from_fn(|out| self.write_node(out, node, depth)))
            }
            (Arg::Stack(stack), _) => {
                writeln!(out)?;
                self.write_stack(out, stack, depth + 1)?;
                write_indent(out, depth)
            }
            (Arg::Shared(_, reporter), _) => self.write_arg(out, reporter, kind, depth),
            (Arg::Procedure(_), _) => Ok(()),
        })
    }
}

fn write_indent(out: &mut Formatter<'_>, depth: usize) -> fmt::Result {
    write!(out, "{:1$}", "", 2 * depth.min(MAX_INDENT))
}
