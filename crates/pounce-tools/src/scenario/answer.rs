//! Computes the answer to a question from its text.

use super::error::ScenarioError;
use super::failure::Mismatch;
use super::matcher::{Comparison, Matcher, Operator, Pattern};
use super::matcher::{format_list, format_number, format_value, parse_scratch_number};

/// Only this many characters of a question are searched, which bounds the parser's recursion.
const MAX_QUESTION_CHARS: usize = 500;

/// The spellings of the operators. A colon needs a space before it, so that `Question 1: 2 + 3` has no division.
const OPERATOR_SPELLINGS: [(char, &[&str]); 4] = [
    ('+', &["+", "plus"]),
    ('-', &["-", "−", "–", "minus"]),
    ('*', &["*", "×", "·", "x", "times", "multiplied by"]),
    ('/', &["/", "÷", ":", "divided by"]),
];

pub enum AnswerRule {
    Fixed(String),
    /// In `formula`, `$1` is the first group of `pattern`, or without one the first number in the question.
    Formula {
        formula: String,
        pattern: Option<Pattern>,
    },
    /// The answer of the longest key that the question contains.
    Table(Vec<(String, String)>),
}

/// Evaluates the longest arithmetic expression at the start of `rest`, in lower case.
struct Evaluator<'a> {
    rest: &'a str,
    /// Returns the value of `result` for 0, and of `$N` for N.
    get_operand: &'a dyn Fn(usize) -> Option<f64>,
    operator_count: usize,
}

impl<'a> Evaluator<'a> {
    fn new(rest: &'a str, get_operand: &'a dyn Fn(usize) -> Option<f64>) -> Self {
        Self { rest, get_operand, operator_count: 0 }
    }

    fn consume(&mut self, token: &str) -> bool {
        let is_allowed = token != ":" || self.rest.starts_with(' ');
        self.rest.trim_start().strip_prefix(token).filter(|_| is_allowed).map(|rest| self.rest = rest).is_some()
    }

    fn parse_number(&mut self) -> Option<f64> {
        let text = self.rest.trim_start();
        let count_digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
        let whole_length = count_digits(text);
        let fraction_length = text[whole_length..].strip_prefix('.').map_or(0, count_digits);
        let (digits, rest) = text.split_at(whole_length + fraction_length + usize::from(fraction_length > 0));
        digits.parse().ok().inspect(|_| self.rest = rest)
    }

    fn parse_operand(&mut self) -> Option<f64> {
        if self.consume("-") {
            Some(-self.parse_operand()?)
        } else if self.consume("(") {
            self.parse_sum().filter(|_| self.consume(")"))
        } else if self.consume("result") {
            (self.get_operand)(0)
        } else if self.consume("$") {
            let number = self.parse_number().filter(|number| *number >= 1.0 && number.fract() == 0.0)?;
            (self.get_operand)(number as usize)
        } else {
            self.parse_number()
        }
    }

    /// Parses operands that `operators` separate. An operator that no operand follows is left unconsumed.
    fn parse_chain(
        &mut self,
        operators: &[(char, &[&str])],
        parse_operand: fn(&mut Self) -> Option<f64>,
    ) -> Option<f64> {
        let mut left = parse_operand(self)?;
        loop {
            let checkpoint = (self.rest, self.operator_count);
            let operator = operators.iter().find(|(_, spellings)| spellings.iter().any(|token| self.consume(token)));
            let Some((operator, right)) = operator.and_then(|&(operator, _)| Some((operator, parse_operand(self)?)))
            else {
                (self.rest, self.operator_count) = checkpoint;
                return Some(left);
            };
            self.operator_count += 1;
            left = match operator {
                '+' => left + right,
                '-' => left - right,
                '*' => left * right,
                _ => left / right,
            };
        }
    }

    fn parse_sum(&mut self) -> Option<f64> {
        self.parse_chain(&OPERATOR_SPELLINGS[..2], |this| {
            this.parse_chain(&OPERATOR_SPELLINGS[2..], Self::parse_operand)
        })
    }
}

fn evaluate_formula(formula: &str, get_operand: &dyn Fn(usize) -> Option<f64>) -> Option<f64> {
    let mut evaluator = Evaluator::new(formula, get_operand);
    evaluator.parse_sum().filter(|_| evaluator.rest.trim().is_empty())
}

/// Returns the value of each non-overlapping part of `text` that `parse` accepts.
fn scan_text(mut text: &str, parse: impl Fn(&mut Evaluator<'_>) -> Option<f64>) -> Vec<f64> {
    let mut values = Vec::new();
    while let Some(first) = text.chars().next() {
        let mut evaluator = Evaluator::new(text, &|_| None);
        let value = parse(&mut evaluator);
        text = if value.is_some() { evaluator.rest } else { &text[first.len_utf8()..] };
        values.extend(value);
    }
    values
}

impl AnswerRule {
    pub fn from_formula(formula: String, pattern: Option<Pattern>) -> Result<Self, ScenarioError> {
        if formula.len() > MAX_QUESTION_CHARS || evaluate_formula(&formula, &|_| Some(1.0)).is_none() {
            return Err(ScenarioError::InvalidFormula(formula));
        }
        Ok(Self::Formula { formula, pattern })
    }

    /// Returns the answer to `question`, or what the question lacks.
    pub fn compute_answer(&self, question: &str) -> Result<String, Mismatch> {
        let to_mismatch = |expected| Mismatch { expected, actual: format_value(question) };
        match self {
            Self::Fixed(answer) => Ok(answer.clone()),
            Self::Table(entries) => {
                let is_in_question = |(key, _): &&(String, String)| {
                    let comparison =
                        Comparison::Binary { operator: Operator::Contains, operand: key.clone(), source: None };
                    Matcher(vec![comparison]).matches(question)
                };
                let entry = entries.iter().filter(is_in_question).max_by_key(|(key, _)| key.len());
                let keys = format_list(entries.iter().map(|(key, _)| key));
                Ok(entry.ok_or_else(|| to_mismatch(format!("a question that contains one of {keys}")))?.1.clone())
            }
            Self::Formula { formula, pattern } => {
                let text = String::from_iter(question.chars().take(MAX_QUESTION_CHARS)).to_lowercase();
                let (text, numbers) = match pattern {
                    Some(Pattern { source, regex }) => {
                        let found = regex.find(&text);
                        let found = found.ok_or_else(|| to_mismatch(format!("a question that matches /{source}/")))?;
                        let groups = found.groups().skip(1).map(|group| parse_scratch_number(&text[group?]));
                        (&text[found.range()], Vec::from_iter(groups))
                    }
                    None => {
                        (&*text, Vec::from_iter(scan_text(&text, |this| this.parse_number()).into_iter().map(Some)))
                    }
                };
                // A calculation's number usually precedes it, as in `Question 1/5: what is 2 + 3?`.
                let result = scan_text(text, |this| this.parse_sum().filter(|_| this.operator_count > 0)).pop();
                let get_operand = |number: usize| if number == 0 { result } else { *numbers.get(number - 1)? };
                let answer = evaluate_formula(formula, &get_operand).map(format_number);
                answer.ok_or_else(|| to_mismatch("a question with a calculation in digits".to_owned()))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compute(formula: &str, pattern: Option<&str>, question: &str) -> Option<String> {
        let pattern = pattern.map(|pattern| Pattern::new(pattern.into()).unwrap());
        AnswerRule::from_formula(formula.into(), pattern).unwrap().compute_answer(question).ok()
    }

    #[test]
    fn result_is_the_last_calculation_in_the_question() {
        for (question, expected) in [
            ("What is 3 + 4?", "7"),
            ("3+4=", "7"),
            ("Question 1/5: what is 7 x 8.", "56"),
            ("Frage 2: 12 : 4", "3"),
            ("Question 2: 12 - 15", "-3"),
            ("2 + 3 × 4 -", "14"),
            ("(What is (2 + 3) TIMES -1.5)", "-7.5"),
            ("9 divided by 2", "4.5"),
        ] {
            assert_eq!(compute("result", None, question).as_deref(), Some(expected), "{question}");
        }
        assert_eq!(compute("result", None, "Are you 12?"), None);
        assert_eq!(compute("result", None, &"1+(".repeat(10_000)), None);
    }

    #[test]
    fn a_formula_uses_numbers_or_groups() {
        assert_eq!(compute("result + 1", None, "2 + 2").as_deref(), Some("5"));
        assert_eq!(compute("$1 * $2", None, "5 bags of 1.5 kg").as_deref(), Some("7.5"));
        assert_eq!(compute("$2 - $1", Some(r"take (\d+) from (-?\d+)"), "1. Take 3 from -10").as_deref(), Some("-13"));
        assert_eq!(compute("$3", None, "1 and 2"), None);
        assert!(AnswerRule::from_formula("a + b".into(), None).is_err());
    }
}
