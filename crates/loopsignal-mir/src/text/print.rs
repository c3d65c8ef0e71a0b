//! Prints modules and functions.

use std::fmt::{self, Display, Formatter};

use loopsignal_abi::{Signal, Type};
use scratch_value::ValueKind;

use super::keywords::{COSTS, LEVELS, POINT_KINDS, PURITIES, TYPES, get_keyword};
use crate::ir::*;

impl Display for Module {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.declarations().fmt(f)?;
        (0..)
            .map(FuncId)
            .zip(&self.functions)
            .try_for_each(|(id, function)| write!(f, "\n{}", self.display(id, function)))
    }
}

impl Module {
    /// Formats the slots, imports and resume points.
    pub fn declarations(&self) -> impl Display {
        fmt::from_fn(move |f| {
            for (id, slot) in (0..).map(SlotId).zip(&self.slots) {
                let (kind, base) =
                    (if slot.is_list { "list" } else { "var" }, if slot.on_stage { "stage" } else { "own" });
                writeln!(f, "{kind} {id} {base} {} {}", slot.offset, quote_string(slot.name.encode_utf16()))?;
            }
            for (id, import) in (0..).map(ImportId).zip(&self.imports).skip(Helper::COUNT) {
                let params = import.signature.params.iter().map(|&ty| get_keyword(&TYPES, ty));
                write!(
                    f,
                    "import {id} {} {}({})",
                    get_keyword(&PURITIES, import.purity),
                    import.name,
                    join_with_commas(params)
                )?;
                import.signature.result.map_or(Ok(()), |ty| write!(f, " -> {}", get_keyword(&TYPES, ty)))?;
                writeln!(f, " {}", get_keyword(&COSTS, import.cost))?;
            }
            (0..)
                .map(PointId)
                .zip(&self.points)
                .try_for_each(|(id, &kind)| writeln!(f, "point {id} {}", get_keyword(&POINT_KINDS, kind)))
        })
    }

    /// Formats `function` as the function `id` of this module. Values are renumbered in order of definition.
    pub fn display<'a>(&'a self, id: FuncId, function: &'a Function) -> impl Display + 'a {
        let mut numbers = vec![u32::MAX; function.value_count()];
        for (number, value) in (0..).zip(function.blocks.iter().flat_map(Block::definitions)) {
            numbers[value.index()] = number;
        }
        let printer = Printer { module: self, function, numbers };
        fmt::from_fn(move |f| printer.write_function(f, id))
    }
}

struct Printer<'a> {
    module: &'a Module,
    function: &'a Function,
    numbers: Vec<u32>,
}

impl Printer<'_> {
    fn write_function(&self, f: &mut Formatter<'_>, id: FuncId) -> fmt::Result {
        let function = self.function;
        write!(f, "fn {id} {}", quote_string(function.name.encode_utf16()))?;
        function.result.map_or(Ok(()), |result| write!(f, " -> {result}"))?;
        if function.level != Level::Lowered {
            write!(f, " {}", get_keyword(&LEVELS, function.level))?;
        }
        writeln!(f, " {{")?;
        for (local, &ty) in (0..).map(LocalId).zip(&function.locals) {
            writeln!(f, "    local {local} {}", get_keyword(&TYPES, ty))?;
        }
        for (point, block) in &function.resumes {
            writeln!(f, "    resume {point} {block}")?;
        }
        function.block_ids().try_for_each(|block| self.write_block(f, block))?;
        writeln!(f, "}}")
    }

    fn write_block(&self, f: &mut Formatter<'_>, id: BlockId) -> fmt::Result {
        let block = &self.function[id];
        let params = block.params.iter().map(|&param| {
            format!("{}: {}", self.format_value(param), get_keyword(&TYPES, self.function.type_of(param)))
        });
        let params = if block.params.is_empty() { String::new() } else { format!("({})", join_with_commas(params)) };
        match block.role {
            Role::Plain => write!(f, "{id}{params}:"),
            Role::Begin(label) => write!(f, "{id}: loop.begin {label}{params}"),
            Role::End(label) => write!(f, "{id}: loop.end {label} -> {params}"),
        }?;
        writeln!(f, "{}", if block.cold { " cold" } else { "" })?;
        for inst in &block.insts {
            write!(f, "    ")?;
            if let Some(result) = inst.result {
                let ty = self.function.type_of(result);
                if self.module.result_type(self.function, inst.op, &inst.args) == Some(ty) {
                    write!(f, "{} = ", self.format_value(result))?;
                } else {
                    write!(f, "{}: {} = ", self.format_value(result), get_keyword(&TYPES, ty))?;
                }
            }
            let mut tokens = inst.op.to_tokens();
            if let Op::Runtime(import) = inst.op {
                tokens[1].clone_from(&self.module.imports[import.index()].name);
            }
            let name = tokens.remove(0);
            write_line(f, &name, tokens.into_iter().chain(inst.args.iter().map(|&arg| self.format_value(arg))))?;
        }
        write!(f, "    ")?;
        self.write_terminator(f, &block.end)
    }

    fn write_terminator(&self, f: &mut Formatter<'_>, end: &Terminator) -> fmt::Result {
        let args = end.args.iter().map(|&arg| self.format_value(arg));
        let edges = end.edges.iter().map(|edge| match &edge.args[..] {
            [] => edge.to.to_string(),
            args => format!("{}({})", edge.to, join_with_commas(args.iter().map(|&arg| self.format_value(arg)))),
        });
        match &end.kind {
            TerminatorKind::Jump => write_line(f, "jump", edges),
            TerminatorKind::Branch => write_line(f, "branch", args.chain(edges)),
            TerminatorKind::Switch(cases) => {
                let ty = self.function.type_of(end.args[0]);
                let cases = cases.iter().map(|&case| self.format_constant(ty, case)).chain(["_".to_owned()]);
                write_line(f, "switch", args.chain(cases.zip(edges).map(|(case, edge)| format!("{case}: {edge}"))))
            }
            TerminatorKind::Signal(label) => {
                write_line(f, "loop.branch", [label.to_string()].into_iter().chain(args).chain(edges))
            }
            TerminatorKind::Leave => write_line(f, "leave", args),
            TerminatorKind::Return => write_line(f, "return", args),
        }
    }

    fn format_value(&self, value: Val) -> String {
        match self.function.bits_of(value) {
            Some(bits) => self.format_constant(self.function.type_of(value), bits),
            None => Val(self.numbers[value.index()]).to_string(),
        }
    }

    fn format_constant(&self, ty: Type, bits: u64) -> String {
        let value = scratch_value::Value::from_bits(bits);
        match (ty, value.kind()) {
            (Type::Bool, _) => (bits != 0).to_string(),
            (Type::Int, _) => (bits as i64).to_string(),
            (Type::Signal, _) => format!("{:?}", Signal::ALL[bits as usize]),
            (_, ValueKind::Number(number)) => format!("{number:?}"),
            (_, ValueKind::Bool(boolean)) => format!("box.{boolean}"),
            _ => quote_string(self.module.heap.text(value).units().iter()),
        }
    }
}

fn write_line(f: &mut Formatter<'_>, name: &str, operands: impl Iterator<Item = String>) -> fmt::Result {
    writeln!(f, "{}", format!("{name} {}", join_with_commas(operands)).trim_end())
}

fn join_with_commas<T: Display>(items: impl Iterator<Item = T>) -> String {
    items.map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// Quotes a string, escaping each code unit that is not printable ASCII as `\uXXXX`.
fn quote_string(units: impl Iterator<Item = u16>) -> String {
    let escape = |unit: u16| match u8::try_from(unit) {
        Ok(plain @ b' '..=b'~') if plain != b'"' && plain != b'\\' => char::from(plain).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    format!("\"{}\"", units.map(escape).collect::<String>())
}
