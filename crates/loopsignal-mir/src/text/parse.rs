//! Parses the text form. Punctuation only separates tokens, except for parentheses.

use std::str::FromStr;

use loopsignal_abi::{Signal, Type};
use rustc_hash::FxHashMap;
use scratch_value::{Heap, Units, Value};

use super::keywords::{COSTS, LEVELS, POINT_KINDS, PURITIES, TYPES};
use crate::ir::*;

/// A syntax error.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("line {line}: expected {expected}")]
pub struct ParseError {
    /// The one-based line number.
    pub line: usize,
    /// A description of the expected token.
    pub expected: &'static str,
}

type ParseResult<T> = Result<T, &'static str>;

impl FromStr for Module {
    type Err = ParseError;

    /// Parses without verifying. A value's definition must come before its uses.
    fn from_str(text: &str) -> Result<Self, ParseError> {
        let module = Module::new(Heap::for_literals());
        let mut parser = Parser { module, function: None, values: FxHashMap::default(), tokens: Vec::new() };
        for (line, text) in (1..).zip(text.lines()) {
            parser.tokens = tokenize(text);
            parser.parse_line().map_err(|expected| ParseError { line, expected })?;
        }
        if parser.function.is_some() {
            return Err(ParseError { line: text.lines().count(), expected: "a closing brace" });
        }
        let ops = parser.module.functions.iter().flat_map(Function::insts).map(|inst| inst.op);
        let probes = ops.filter_map(|op| if let Op::Probe(probe, _) = op { probe.checked_add(1) } else { None });
        parser.module.probes = probes.max().unwrap_or(0);
        parser.module.heap.freeze();
        Ok(parser.module)
    }
}

/// Returns the tokens of `line` in reverse order.
fn tokenize(mut line: &str) -> Vec<&str> {
    let is_separator = |character: char| character.is_whitespace() || ",:=".contains(character);
    let mut tokens = Vec::new();
    loop {
        line = line.trim_start_matches(is_separator);
        let length = match line.chars().next() {
            None | Some(';') => break,
            Some('"') => line[1..].find('"').map_or(line.len(), |close| close + 2),
            Some('(' | ')') => 1,
            _ => line.find(|character| is_separator(character) || "()".contains(character)).unwrap_or(line.len()),
        };
        tokens.push(&line[..length]);
        line = &line[length..];
    }
    tokens.reverse();
    tokens
}

struct Parser<'a> {
    module: Module,
    function: Option<Function>,
    values: FxHashMap<Val, Val>,
    tokens: Vec<&'a str>,
}

impl<'a> Parser<'a> {
    fn take(&mut self, token: &str) -> bool {
        self.tokens.pop_if(|next| *next == token).is_some()
    }

    fn next_is<T: FromStr>(&self) -> bool {
        self.tokens.last().is_some_and(|token| token.parse::<T>().is_ok())
    }

    fn parse<T: FromStr>(&mut self, expected: &'static str) -> ParseResult<T> {
        self.tokens.pop().and_then(|token| token.parse().ok()).ok_or(expected)
    }

    fn expect_keyword<T: Copy>(&mut self, keywords: &[(&str, T)], expected: &'static str) -> ParseResult<T> {
        self.take_keyword(keywords).ok_or(expected)
    }

    fn take_keyword<T: Copy>(&mut self, keywords: &[(&str, T)]) -> Option<T> {
        keywords.iter().find(|(keyword, _)| self.take(keyword)).map(|&(_, variant)| variant)
    }

    /// Consumes an id, which must equal `id`: declarations are numbered in order from 0.
    fn expect_id<T: FromStr + PartialEq>(&mut self, id: T) -> ParseResult<()> {
        (self.parse::<T>("an id")? == id).then_some(()).ok_or("the next id in order")
    }

    fn parse_list<T>(&mut self, mut item: impl FnMut(&mut Self) -> ParseResult<T>) -> ParseResult<Vec<T>> {
        let mut items = Vec::new();
        if self.take("(") {
            while !self.take(")") {
                items.push(item(self)?);
            }
        }
        Ok(items)
    }

    fn parse_string(&mut self) -> ParseResult<Vec<u16>> {
        let contents =
            self.tokens.pop().and_then(|token| token.strip_prefix('"')?.strip_suffix('"')).ok_or("a quoted string")?;
        let mut pieces = contents.split("\\u");
        let mut units: Vec<u16> = pieces.next().unwrap_or_default().encode_utf16().collect();
        for piece in pieces {
            let (digits, rest) = piece.split_at_checked(4).ok_or("four hex digits")?;
            units.push(u16::from_str_radix(digits, 16).map_err(|_| "four hex digits")?);
            units.extend(rest.encode_utf16());
        }
        Ok(units)
    }

    fn parse_line(&mut self) -> ParseResult<()> {
        if self.tokens.is_empty() {
            return Ok(());
        }
        match self.function.take() {
            None => self.parse_declaration()?,
            Some(function) if self.take("}") => self.module.functions.push(function),
            Some(mut function) => {
                self.parse_statement(&mut function)?;
                self.function = Some(function);
            }
        }
        self.tokens.is_empty().then_some(()).ok_or("the end of the line")
    }

    fn parse_declaration(&mut self) -> ParseResult<()> {
        match self.tokens.pop().unwrap_or_default() {
            kind @ ("var" | "list") => {
                self.expect_id(SlotId(self.module.slots.len() as u32))?;
                let on_stage = self.expect_keyword(&[("stage", true), ("own", false)], "stage or own")?;
                let (offset, name) = (self.parse("an offset")?, String::from_utf16_lossy(&self.parse_string()?));
                self.module.slots.push(Slot { name, is_list: kind == "list", on_stage, offset, ..Slot::default() });
            }
            "import" => {
                self.expect_id(ImportId(self.module.imports.len() as u32))?;
                let (purity, name) = (self.expect_keyword(&PURITIES, "a purity")?, self.tokens.pop().ok_or("a name")?);
                let params = self.parse_list(|parser| parser.expect_keyword(&TYPES, "a type"))?;
                let result = self.take("->").then(|| self.expect_keyword(&TYPES, "a type")).transpose()?;
                let cost = self.take_keyword(&COSTS).unwrap_or(Cost::Fallible);
                self.module.imports.push(Import { cost, ..Import::new(name, &params, result, purity) });
            }
            "point" => {
                self.expect_id(PointId(self.module.points.len() as u32))?;
                let kind = self.expect_keyword(&POINT_KINDS, "a resume point kind")?;
                self.module.points.push(kind);
            }
            "fn" => {
                self.expect_id(FuncId(self.module.functions.len() as u32))?;
                let mut function = Function::new(String::from_utf16_lossy(&self.parse_string()?));
                function.blocks.clear();
                function.result = self.take("->").then(|| self.parse("a variable")).transpose()?;
                function.level = self.take_keyword(&LEVELS).unwrap_or(Level::Lowered);
                self.take("{").then_some(()).ok_or("an opening brace")?;
                self.function = Some(function);
                self.values.clear();
            }
            _ => return Err("var, list, import, point or fn"),
        }
        Ok(())
    }

    fn parse_statement(&mut self, function: &mut Function) -> ParseResult<()> {
        if self.take("local") {
            self.expect_id(LocalId(function.locals.len() as u32))?;
            function.add_local(self.expect_keyword(&TYPES, "a type")?);
        } else if self.take("resume") {
            function.resumes.push((self.parse("a point")?, self.parse("a block")?));
        } else if self.next_is::<BlockId>() {
            self.parse_block(function)?;
        } else {
            let block = function.block_ids().next_back().ok_or("a block")?;
            match self.parse_terminator(function)? {
                Some(end) => function[block].end = end,
                None => self.parse_inst(function, block)?,
            }
        }
        Ok(())
    }

    fn parse_block(&mut self, function: &mut Function) -> ParseResult<()> {
        let block = function.add_block();
        self.expect_id(block)?;
        for (token, role) in [("loop.begin", Role::Begin as fn(_) -> _), ("loop.end", Role::End)] {
            if self.take(token) {
                let label: Label = self.parse("a label")?;
                function.labels = function.labels.max(label.0.saturating_add(1));
                function[block].role = role(label);
                self.take("->");
            }
        }
        for (name, ty) in
            self.parse_list(|parser| Ok((parser.parse("a value")?, parser.expect_keyword(&TYPES, "a type")?)))?
        {
            self.define_value(name, function.add_param(block, ty))?;
        }
        function[block].cold = self.take("cold");
        Ok(())
    }

    fn define_value(&mut self, name: Val, value: Val) -> ParseResult<()> {
        self.values.insert(name, value).map_or(Ok(()), |_| Err("a value that is not yet defined"))
    }

    fn parse_inst(&mut self, function: &mut Function, block: BlockId) -> ParseResult<()> {
        let name = self.next_is::<Val>().then(|| self.parse("a value")).transpose()?;
        let declared_type = self.take_keyword(&TYPES);
        let op = match self.tokens.pop().ok_or("an operation")? {
            "runtime" => {
                let name = self.tokens.pop();
                let import = self.module.imports.iter().position(|import| Some(import.name.as_str()) == name);
                Op::Runtime(ImportId(import.ok_or("an import's name")? as u32))
            }
            name => Op::parse(name, || self.tokens.pop()).ok_or("an operation and its immediates")?,
        };
        let args = self.parse_operands(function)?;
        let result = Builder { block, ..Builder::new(&self.module, function) }.push(op, &args);
        match (name, result, declared_type) {
            (Some(name), Some(result), Some(ty)) => {
                if ![Type::Float, Type::Value].contains(&ty) {
                    return Err("float or value");
                }
                function.set_type(result, ty);
                self.define_value(name, result)
            }
            (Some(name), Some(result), None) => self.define_value(name, result),
            (Some(_), None, _) => Err("an operation with a result"),
            _ => Ok(()),
        }
    }

    fn parse_terminator(&mut self, function: &mut Function) -> ParseResult<Option<Terminator>> {
        let kinds = [
            ("jump", TerminatorKind::Jump),
            ("branch", TerminatorKind::Branch),
            ("leave", TerminatorKind::Leave),
            ("return", TerminatorKind::Return),
        ];
        let mut end = Terminator::default();
        if self.take("switch") {
            end.args.push(self.parse_operand(function)?);
            let mut cases = Vec::new();
            while !self.take("_") {
                let case = self.parse_operand(function)?;
                let has_operand_type = function.type_of(case) == function.type_of(end.args[0]);
                cases.push(
                    function.bits_of(case).filter(|_| has_operand_type).ok_or("a constant of the operand's type")?,
                );
                end.edges.push(self.parse_edge(function)?);
            }
            end.kind = TerminatorKind::Switch(cases.into());
        } else if self.take("loop.branch") {
            end.kind = TerminatorKind::Signal(self.parse("a label")?);
        } else if let Some((_, kind)) = kinds.into_iter().find(|(token, _)| self.take(token)) {
            end.kind = kind;
        } else {
            return Ok(None);
        }
        end.args.extend(self.parse_operands(function)?);
        while !self.tokens.is_empty() {
            end.edges.push(self.parse_edge(function)?);
        }
        Ok(Some(end))
    }

    fn parse_edge(&mut self, function: &mut Function) -> ParseResult<Edge> {
        Ok(Edge::new(self.parse("a block")?, &self.parse_list(|parser| parser.parse_operand(function))?))
    }

    fn parse_operands(&mut self, function: &mut Function) -> ParseResult<Vec<Val>> {
        let mut operands = Vec::new();
        while !self.tokens.is_empty() && !self.next_is::<BlockId>() {
            operands.push(self.parse_operand(function)?);
        }
        Ok(operands)
    }

    fn parse_operand(&mut self, function: &mut Function) -> ParseResult<Val> {
        if self.tokens.last().is_some_and(|token| token.starts_with('"')) {
            let units = self.parse_string()?;
            return Ok(function.literal(self.module.heap.alloc(Units::Utf16(&units))));
        }
        let token = self.tokens.pop().ok_or("an operand")?;
        if let Ok(name) = token.parse() {
            self.values.get(&name).copied().ok_or("a value that is already defined")
        } else if let Ok(int) = token.parse() {
            Ok(function.int(int))
        } else if let Ok(number) = token.parse() {
            Ok(function.float(number))
        } else if let Ok(boolean) = token.parse() {
            Ok(function.bool(boolean))
        } else if let Some(Ok(boolean)) = token.strip_prefix("box.").map(str::parse) {
            Ok(function.literal(Value::bool(boolean)))
        } else {
            let signal = Signal::ALL.into_iter().find(|signal| format!("{signal:?}") == token);
            signal.map(|signal| function.signal(signal)).ok_or("an operand")
        }
    }
}
