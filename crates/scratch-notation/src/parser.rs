//! A recursive-descent parser that builds blocks directly.

use scratch_ast::with_stack_space;
use scratch_blocks::operators::MathOperator;
use scratch_blocks::{BlockRegistry, InputKind};
use serde_json::{Map, Value, json};

use crate::blocks::{Operand, ProjectBuilder, Target, build_mutation, find_block, format_argument_id};
use crate::error::{NotationError, NotationErrorKind};
use crate::tokens::{Token, tokenize};

/// Binary operators, from the lowest precedence to the highest.
const OPERATORS: [&[(&str, &str)]; 5] = [
    &[("or", "operator_or")],
    &[("and", "operator_and")],
    &[("==", "operator_equals"), ("<", "operator_lt"), (">", "operator_gt")],
    &[("+", "operator_add"), ("-", "operator_subtract")],
    &[("*", "operator_multiply"), ("/", "operator_divide"), ("%", "operator_mod")],
];

type ParseResult<T> = Result<T, NotationErrorKind>;

struct Parser<'a> {
    registry: &'a BlockRegistry,
    tokens: Vec<(Token, usize)>,
    line: usize,
    targets: ProjectBuilder,
    parameters: Vec<String>,
    procedures: Vec<String>,
}

pub(crate) fn parse(source: &str, registry: &BlockRegistry) -> Result<Vec<Target>, NotationError> {
    let tokens = tokenize(source)?;
    let get_defined_name = |pair: &[(Token, usize)]| match (&pair[1].0, &pair[0].0) {
        (Token::Word(keyword), Token::Word(name)) if keyword == "def" => Some(name.clone()),
        _ => None,
    };
    let procedures = tokens.windows(2).filter_map(get_defined_name).collect();
    let targets = ProjectBuilder { all: vec![Target { name: "Stage".to_owned(), ..Target::default() }], current: 0 };
    let mut parser = Parser { registry, tokens, line: 1, targets, parameters: Vec::new(), procedures };
    parser.parse_project().map_err(|kind| NotationError { line: parser.line, kind })?;
    Ok(parser.targets.all)
}

impl Parser<'_> {
    fn next_token(&mut self) -> Token {
        let (token, line) = self.tokens.pop().unwrap_or((Token::End, self.line));
        self.line = line;
        token
    }

    fn consume(&mut self, expected: &str) -> bool {
        let matches = |(token, _): &mut (Token, usize)| match token {
            Token::Word(word) => word == expected,
            Token::Symbol(symbol) => *symbol == expected,
            _ => false,
        };
        self.tokens.pop_if(matches).is_some()
    }

    fn expect(&mut self, symbol: &'static str) -> ParseResult<()> {
        if self.consume(symbol) { Ok(()) } else { Err(NotationErrorKind::unexpected(symbol, self.next_token())) }
    }

    fn parse_name(&mut self) -> ParseResult<String> {
        match self.next_token() {
            Token::Word(name) | Token::String(name) => Ok(name),
            other => Err(NotationErrorKind::unexpected("a name", other)),
        }
    }

    fn parse_list<T>(&mut self, close: &str, item: fn(&mut Self) -> ParseResult<T>) -> ParseResult<Vec<T>> {
        let mut items = Vec::new();
        while !self.consume(close) {
            items.push(item(self)?);
            self.consume(",");
        }
        Ok(items)
    }

    /// Parses the initial value of a variable or list. Unlike in an input, a number stays a number.
    fn parse_value(&mut self) -> ParseResult<Value> {
        let sign = if self.consume("-") { "-" } else { "" };
        match self.next_token() {
            Token::String(text) => Ok(json!(text)),
            Token::Number(digits) | Token::Word(digits) => serde_json::from_str(&format!("{sign}{digits}"))
                .map_err(|_| NotationErrorKind::unexpected("a value", digits)),
            Token::Symbol("[") => self.parse_list("]", Self::parse_value).map(Value::Array),
            other => Err(NotationErrorKind::unexpected("a value", other)),
        }
    }

    fn parse_number(&mut self) -> ParseResult<f64> {
        let value = self.parse_value()?;
        value.as_f64().ok_or_else(|| NotationErrorKind::unexpected("a number", value))
    }

    fn add_sprite(&mut self, name: String) {
        self.targets.current = self.targets.all.len();
        self.targets.all.push(Target { name, ..Target::default() });
    }

    fn parse_project(&mut self) -> ParseResult<()> {
        let mut has_current_target = false;
        loop {
            let keyword = match self.next_token() {
                Token::Word(keyword) => keyword,
                Token::End => return Ok(()),
                other => return Err(NotationErrorKind::unexpected("a declaration or a script", other)),
            };
            if matches!(keyword.as_str(), "on" | "def") && !has_current_target {
                self.add_sprite("Sprite1".to_owned());
            }
            has_current_target |= matches!(keyword.as_str(), "on" | "def" | "sprite" | "stage");
            match keyword.as_str() {
                "stage" => self.targets.current = 0,
                "sprite" => self.parse_name().map(|name| self.add_sprite(name))?,
                "var" | "list" => {
                    let name = self.parse_name()?;
                    let value = if self.consume("=") {
                        self.parse_value()?
                    } else if keyword == "var" {
                        json!(0)
                    } else {
                        json!([])
                    };
                    self.targets.declare(self.targets.current, &name, value);
                }
                "costume" => self.parse_costume()?,
                "monitor" => self.parse_monitor()?,
                "sound" => {
                    let sound = (self.parse_name()?, self.parse_number()?);
                    self.targets.get_current_target().sounds.push(sound);
                }
                "comment" => self.parse_name().map(|text| self.targets.get_current_target().comments.push(text))?,
                "on" => {
                    let hat = self.parse_name().and_then(|name| self.parse_application(&name))?;
                    self.parse_script(&hat)?;
                }
                "def" => self.parse_definition()?,
                other => return Err(NotationErrorKind::unexpected("a declaration or a script", other)),
            }
        }
    }

    /// Parses `NAME X Y`, relative to the stage's top left corner, then an optional `large` or `slider MIN MAX`.
    fn parse_monitor(&mut self) -> ParseResult<()> {
        let name = self.parse_name()?;
        let mut monitor = self.targets.build_data_monitor(&name);
        (monitor["x"], monitor["y"]) = (self.parse_value()?, self.parse_value()?);
        if self.consume("large") {
            monitor["mode"] = json!("large");
        } else if self.consume("slider") {
            monitor["mode"] = json!("slider");
            (monitor["sliderMin"], monitor["sliderMax"]) = (self.parse_value()?, self.parse_value()?);
        }
        self.targets.get_current_target().monitors.push(monitor);
        Ok(())
    }

    /// Parses `NAME WIDTH HEIGHT`, then either a fill colour for a rectangle, or SVG elements.
    fn parse_costume(&mut self) -> ParseResult<()> {
        let (name, width, height, fill_or_svg) =
            (self.parse_name()?, self.parse_number()?, self.parse_number()?, self.parse_name()?);
        let shapes = if fill_or_svg.starts_with('<') {
            fill_or_svg
        } else {
            format!(r#"<rect width="{width}" height="{height}" fill="{fill_or_svg}"/>"#)
        };
        let svg = format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}">{shapes}</svg>"#
        );
        self.targets.get_current_target().costumes.push((name, svg, [width / 2.0, height / 2.0]));
        Ok(())
    }

    fn parse_script(&mut self, top: &str) -> ParseResult<()> {
        let y = 100 * self.targets.get_current_target().blocks.len();
        for (key, value) in [("topLevel", json!(true)), ("x", json!(0)), ("y", json!(y))] {
            self.targets.set_property(top, key, value);
        }
        if let Operand::Block(first) = self.parse_stack()? {
            self.targets.link_blocks(top, &first);
        }
        self.parameters.clear();
        Ok(())
    }

    fn parse_definition(&mut self) -> ParseResult<()> {
        let name = self.parse_name()?;
        self.expect("(")?;
        self.parameters = self.parse_list(")", Self::parse_name)?;
        let mut signature = build_mutation(&name, self.parameters.len());
        signature["argumentnames"] = json!(json!(self.parameters).to_string());
        signature["argumentdefaults"] = json!(json!(vec![""; self.parameters.len()]).to_string());
        signature["warp"] = json!(self.consume("warp").to_string());
        let names = self.parameters.clone();
        let shadow = |(index, name): (usize, String)| {
            let id = self.add_argument_reporter(&name);
            self.targets.set_property(&id, "shadow", json!(true));
            (format_argument_id(index), json!([1, id]))
        };
        let inputs = names.into_iter().enumerate().map(shadow).collect();
        let prototype = self.targets.add_block("procedures_prototype", inputs, Map::new());
        self.targets.set_property(&prototype, "shadow", json!(true));
        self.targets.set_property(&prototype, "mutation", signature);
        let top = self.targets.add_block(
            "procedures_definition",
            Map::from_iter([("custom_block".to_owned(), json!([1, prototype]))]),
            Map::new(),
        );
        self.parse_script(&top)
    }

    fn add_argument_reporter(&mut self, name: &str) -> String {
        self.targets.add_block(
            "argument_reporter_string_number",
            Map::new(),
            Map::from_iter([("VALUE".to_owned(), json!([name, null]))]),
        )
    }

    fn add_named_block(&mut self, name: &str, operands: &[Operand]) -> ParseResult<String> {
        self.targets.add_declared_block(
            find_block(self.registry, name).ok_or_else(|| NotationErrorKind::UnknownBlock(name.to_owned()))?,
            operands,
        )
    }

    fn parse_stack(&mut self) -> ParseResult<Operand> {
        self.expect("{")?;
        let mut statements = Vec::new();
        while !self.consume("}") {
            statements.push(with_stack_space(|| self.parse_statement())?);
            self.consume(";");
        }
        statements.windows(2).for_each(|pair| self.targets.link_blocks(&pair[0], &pair[1]));
        Ok(statements.into_iter().next().map_or(Operand::Empty, Operand::Block))
    }

    fn parse_statement(&mut self) -> ParseResult<String> {
        let word = self.parse_name()?;
        let name = Operand::Name(word.clone());
        let (opcode, operands) = match word.as_str() {
            "if" => {
                let (condition, then) = (self.parse_expression()?, self.parse_stack()?);
                match self.consume("else") {
                    false => ("control_if", vec![condition, then]),
                    true if self.tokens.last().is_some_and(|(token, _)| *token == Token::Symbol("{")) => {
                        ("control_if_else", vec![condition, then, self.parse_stack()?])
                    }
                    true => (
                        "control_if_else",
                        vec![condition, then, Operand::Block(with_stack_space(|| self.parse_statement())?)],
                    ),
                }
            }
            "repeat" => ("control_repeat", vec![self.parse_expression()?, self.parse_stack()?]),
            "until" => ("control_repeat_until", vec![self.parse_expression()?, self.parse_stack()?]),
            "while" => ("control_while", vec![self.parse_expression()?, self.parse_stack()?]),
            "for" => (
                "control_for_each",
                vec![
                    Operand::Name(self.parse_name()?),
                    self.expect("in").and_then(|()| self.parse_expression())?,
                    self.parse_stack()?,
                ],
            ),
            "forever" => ("control_forever", vec![self.parse_stack()?]),
            "all_at_once" => ("control_all_at_once", vec![self.parse_stack()?]),
            "return" => ("procedures_return", vec![self.parse_expression()?]),
            _ if self.consume("=") => ("data_setvariableto", vec![name, self.parse_expression()?]),
            _ if self.consume("+=") => ("data_changevariableby", vec![name, self.parse_expression()?]),
            _ if self.consume("[") => {
                let index = self.parse_expression()?;
                self.expect("]").and_then(|()| self.expect("="))?;
                ("data_replaceitemoflist", vec![index, name, self.parse_expression()?])
            }
            _ => return self.parse_application(&word),
        };
        self.add_named_block(opcode, &operands)
    }

    /// Parses the operands of `name`: a custom block, a function of the maths block, or any other block.
    fn parse_application(&mut self, name: &str) -> ParseResult<String> {
        self.expect("(")?;
        let mut operands = self.parse_list(")", Self::parse_expression)?;
        if self.procedures.iter().any(|procedure| procedure == name) {
            let inputs = operands
                .iter()
                .enumerate()
                .filter_map(|(index, operand)| {
                    Some((format_argument_id(index), self.targets.build_input(operand, InputKind::Any)?))
                })
                .collect();
            let call = self.targets.add_block("procedures_call", inputs, Map::new());
            self.targets.set_property(&call, "mutation", build_mutation(name, operands.len()));
            return Ok(call);
        }
        if MathOperator::ALL.iter().any(|operator| operator.name() == name) {
            operands.insert(0, Operand::Literal(name.to_owned()));
            return self.add_named_block("mathop", &operands);
        }
        let remaining_inputs = find_block(self.registry, name).and_then(|block| block.inputs.get(operands.len()..));
        for _ in remaining_inputs.unwrap_or_default().iter().take_while(|input| input.kind == InputKind::Stack) {
            operands.push(self.parse_stack()?);
        }
        self.add_named_block(name, &operands)
    }

    fn parse_expression(&mut self) -> ParseResult<Operand> {
        with_stack_space(|| self.parse_binary(0))
    }

    fn parse_binary(&mut self, level: usize) -> ParseResult<Operand> {
        let Some(operators) = OPERATORS.get(level) else { return self.parse_primary() };
        let mut left = self.parse_binary(level + 1)?;
        while let Some((_, opcode)) = operators.iter().find(|(symbol, _)| self.consume(symbol)) {
            let right = self.parse_binary(level + 1)?;
            left = Operand::Block(self.add_named_block(opcode, &[left, right])?);
        }
        Ok(left)
    }

    fn parse_primary(&mut self) -> ParseResult<Operand> {
        let block = match self.next_token() {
            Token::Number(text) | Token::String(text) => return Ok(Operand::Literal(text)),
            Token::Symbol("-") => match self.next_token() {
                Token::Number(digits) => return Ok(Operand::Literal(format!("-{digits}"))),
                other => return Err(NotationErrorKind::unexpected("a number after -", other)),
            },
            Token::Symbol("(") => return self.parse_expression().and_then(|inner| self.expect(")").map(|()| inner)),
            Token::Symbol("!") => {
                self.parse_primary().and_then(|operand| self.add_named_block("operator_not", &[operand]))
            }
            Token::Symbol("#") => {
                self.parse_name().and_then(|list| self.add_named_block("data_lengthoflist", &[Operand::Name(list)]))
            }
            Token::Word(word) if word == "true" => self.add_named_block("operator_not", &[Operand::Empty]),
            Token::Word(word) if word == "false" => {
                self.add_named_block("operator_or", &[Operand::Empty, Operand::Empty])
            }
            Token::Word(word) if self.consume("[") => {
                let index = self.parse_expression()?;
                self.expect("]").and_then(|()| self.add_named_block("data_itemoflist", &[index, Operand::Name(word)]))
            }
            Token::Word(word) if self.tokens.last().is_some_and(|(token, _)| *token == Token::Symbol("(")) => {
                let id = self.parse_application(&word)?;
                if self.procedures.contains(&word) {
                    self.targets.get_current_target().blocks[&id]["mutation"]["return"] = json!("1");
                }
                Ok(id)
            }
            Token::Word(word) if self.parameters.contains(&word) => Ok(self.add_argument_reporter(&word)),
            Token::Word(word) => return Ok(Operand::Name(word)),
            other => Err(NotationErrorKind::unexpected("an expression", other)),
        };
        block.map(Operand::Block)
    }
}
