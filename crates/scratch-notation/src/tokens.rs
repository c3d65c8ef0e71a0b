//! Splits the notation into tokens.

use crate::error::{NotationError, NotationErrorKind};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Token {
    /// A name or a keyword. Any name can be written in backquotes.
    Word(String),
    /// A number's source text, which is what the editor would save.
    Number(String),
    String(String),
    Symbol(&'static str),
    End,
}

const SYMBOLS: [&str; 20] =
    ["+=", "==", "=", "<", ">", "+", "-", "*", "/", "%", "(", ")", "{", "}", "[", "]", ",", ";", "#", "!"];

/// Returns the tokens of `source` with their line numbers, in reverse order.
pub(crate) fn tokenize(source: &str) -> Result<Vec<(Token, usize)>, NotationError> {
    let mut tokens = Vec::new();
    for (line, mut rest) in (1..).zip(source.lines()) {
        loop {
            rest = rest.trim_start();
            if rest.is_empty() || rest.starts_with("//") {
                break;
            }
            let (token, length) = read_token(rest)
                .ok_or_else(|| NotationError { line, kind: NotationErrorKind::InvalidToken(rest.to_owned()) })?;
            tokens.push((token, line));
            rest = &rest[length..];
        }
    }
    tokens.push((Token::End, source.lines().count()));
    tokens.reverse();
    Ok(tokens)
}

fn read_token(text: &str) -> Option<(Token, usize)> {
    let count_while = |predicate: fn(char) -> bool| text.find(|character| !predicate(character)).unwrap_or(text.len());
    Some(match text.chars().next()? {
        '"' => {
            let mut strings = serde_json::Deserializer::from_str(text).into_iter();
            (Token::String(strings.next()?.ok()?), strings.byte_offset())
        }
        '`' => text[1..].find('`').map(|length| (Token::Word(text[1..=length].to_owned()), length + 2))?,
        '0'..='9' => {
            let length = count_while(|character| character.is_ascii_alphanumeric() || character == '.');
            (Token::Number(text[..length].to_owned()), length)
        }
        character if character.is_alphabetic() || character == '_' => {
            let length = count_while(|character| character.is_alphanumeric() || character == '_');
            (Token::Word(text[..length].to_owned()), length)
        }
        _ => SYMBOLS
            .into_iter()
            .find(|symbol| text.starts_with(symbol))
            .map(|symbol| (Token::Symbol(symbol), symbol.len()))?,
    })
}
