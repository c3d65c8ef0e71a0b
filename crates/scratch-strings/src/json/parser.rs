//! Validates JSON and converts it to normal form. Runs that are already normal are copied whole.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::syntax::{
    self, BACKSLASH, CLOSE_ARRAY, CLOSE_OBJECT, COLON, COMMA, EXACT_DIGITS, OPEN_ARRAY, OPEN_OBJECT, QUOTE,
};

/// Bounds the number of times that a value is copied when the objects around it are reordered.
const MAX_DEPTH: usize = 4096;
/// Up to this many keys are searched for duplicates pairwise.
const MAX_PAIRWISE_KEYS: usize = 16;

/// Appends the normal form of `source` to the empty `output`, and the offset of each child of the root to `starts`.
/// The error is the offset in `source` at which parsing failed.
pub fn normalize(source: &[u16], output: &mut Vec<u16>, starts: &mut Vec<usize>) -> Result<(), usize> {
    let mut parser = Parser { source, offset: 0, copied_length: 0, output, starts };
    parser.parse_root().ok_or(parser.offset)
}

/// An array or object that is not yet closed.
#[derive(Clone, Copy)]
struct OpenContainer {
    close: u16,
    /// The index in `starts` of its first child.
    first_child: usize,
}

struct Parser<'a> {
    source: &'a [u16],
    offset: usize,
    /// The length of the prefix of `source` that `output` represents. The rest, up to `offset`, is normal.
    copied_length: usize,
    output: &'a mut Vec<u16>,
    /// The output offsets of the children of the root and of each open object.
    starts: &'a mut Vec<usize>,
}

impl Parser<'_> {
    fn parse_root(&mut self) -> Option<()> {
        let mut containers = SmallVec::<OpenContainer, 16>::new();
        loop {
            match self.peek_token()? {
                open @ (OPEN_ARRAY | OPEN_OBJECT) if containers.len() < MAX_DEPTH => {
                    let close = if open == OPEN_ARRAY { CLOSE_ARRAY } else { CLOSE_OBJECT };
                    self.offset += 1;
                    if self.consume_token(close).is_none() {
                        containers.push(OpenContainer { close, first_child: self.starts.len() });
                        self.begin_child(close, containers.len())?;
                        continue;
                    }
                }
                QUOTE => self.parse_string()?,
                unit if unit == u16::from(b'n') => self.parse_keyword(b"null")?,
                unit if unit == u16::from(b't') => self.parse_keyword(b"true")?,
                unit if unit == u16::from(b'f') => self.parse_keyword(b"false")?,
                _ => self.parse_number()?,
            }
            loop {
                let Some(&OpenContainer { close, first_child }) = containers.last() else {
                    return self.peek_token().is_none().then(|| self.copy_up_to(self.offset));
                };
                if self.consume_token(COMMA).is_some() {
                    self.begin_child(close, containers.len())?;
                    break;
                }
                self.consume_token(close)?;
                containers.pop();
                if close == CLOSE_OBJECT {
                    self.order_members(first_child);
                }
                if !containers.is_empty() {
                    self.starts.truncate(first_child);
                }
            }
        }
    }

    /// Parses what precedes the value of a child of the container at `depth` that ends with `close`.
    #[inline]
    fn begin_child(&mut self, close: u16, depth: usize) -> Option<()> {
        if close == CLOSE_OBJECT || depth == 1 {
            self.starts.push(self.output.len() + self.offset - self.copied_length);
        }
        if close == CLOSE_OBJECT {
            self.peek_token().filter(|&unit| unit == QUOTE)?;
            self.parse_string()?;
            self.consume_token(COLON)?;
        }
        Some(())
    }

    /// Orders the members of the object that has just ended as JavaScript does. A duplicate key keeps its first
    /// position and its last value.
    fn order_members(&mut self, first_child: usize) {
        self.copy_up_to(self.offset);
        let (text, starts) = (&self.output[..], &self.starts[first_child..]);
        let get_key = |&start: &usize| syntax::split_member(&text[start..]).0;
        // The first code unit of a key settles most tests.
        let get_first = |start: &usize| text[start + 1];
        let rank = |start| if get_first(start) <= b'9'.into() { syntax::rank_key(get_key(start)) } else { usize::MAX };
        let is_unique = |(index, start)| {
            starts[..index].iter().all(|other| get_first(other) != get_first(start) || get_key(other) != get_key(start))
        };
        if starts.len() <= MAX_PAIRWISE_KEYS
            && starts.iter().map(rank).is_sorted()
            && starts.iter().enumerate().all(is_unique)
        {
            return;
        }
        let (first_start, ends) = (starts[0], starts[1..].iter().copied().chain([text.len()]));
        let mut members: IndexMap<_, _, FxBuildHasher> =
            starts.iter().zip(ends).map(|(start, end)| (get_key(start), &text[*start..end - 1])).collect();
        members.sort_by_cached_key(|key, _| syntax::rank_key(key));
        self.starts.truncate(first_child);
        let mut ordered = Vec::with_capacity(text.len() - first_start);
        for member in members.into_values() {
            self.starts.push(first_start + ordered.len());
            ordered.extend_from_slice(member);
            ordered.push(COMMA);
        }
        self.output.truncate(first_start);
        self.output.extend_from_slice(&ordered[..ordered.len() - 1]);
        self.output.push(CLOSE_OBJECT);
    }

    fn parse_keyword(&mut self, word: &[u8]) -> Option<()> {
        word.iter().all(|&byte| self.consume(&[byte])).then_some(())
    }

    #[inline]
    fn parse_string(&mut self) -> Option<()> {
        let (start, mut is_normal) = (self.offset, true);
        self.offset += 1;
        loop {
            self.offset += self.source[self.offset..].iter().take_while(|&&unit| syntax::is_plain(unit)).count();
            match *self.source.get(self.offset)? {
                QUOTE => break,
                0..0x20 => return None,
                BACKSLASH => self.offset += syntax::parse_escape(&self.source[self.offset..])?.1,
                _ => self.offset += 1,
            }
            is_normal = false;
        }
        self.offset += 1;
        if !is_normal {
            let string = syntax::unescape(&self.source[start + 1..self.offset - 1]);
            syntax::print_string(&string, self.replace_from(start));
        }
        Some(())
    }

    #[inline]
    fn parse_number(&mut self) -> Option<()> {
        let start = self.offset;
        let is_negative = self.consume(b"-");
        let is_below_one = self.consume(b"0");
        let integer_length = if is_below_one { 0 } else { self.parse_digits()?.len() };
        let mut is_normal = if self.consume(b".") {
            let (fraction, zero) = (self.parse_digits()?, u16::from(b'0'));
            let needs_exponent = is_below_one && fraction.starts_with(&[zero; 6]);
            integer_length + fraction.len() <= EXACT_DIGITS && !fraction.ends_with(&[zero]) && !needs_exponent
        } else {
            integer_length <= EXACT_DIGITS && !(is_negative && is_below_one)
        };
        if self.consume(b"eE") {
            self.consume(b"+-");
            self.parse_digits()?;
            is_normal = false;
        }
        if !is_normal {
            let number = syntax::parse_number(&self.source[start..self.offset]);
            syntax::print_number(number, self.replace_from(start));
        }
        Some(())
    }

    #[inline]
    fn parse_digits(&mut self) -> Option<&[u16]> {
        let rest = &self.source[self.offset..];
        let length = rest.iter().take_while(|unit| unit.wrapping_sub(b'0'.into()) < 10).count();
        self.offset += length;
        (length > 0).then(|| &rest[..length])
    }

    /// Drops any whitespace, and returns the code unit after it.
    #[inline]
    fn peek_token(&mut self) -> Option<u16> {
        let start = self.offset;
        if *self.source.get(start)? <= u16::from(b' ') {
            while self.consume(b" \t\n\r") {}
            self.replace_from(start);
        }
        self.source.get(self.offset).copied()
    }

    #[inline]
    fn consume_token(&mut self, expected: u16) -> Option<()> {
        (self.peek_token()? == expected).then(|| self.offset += 1)
    }

    /// Consumes the next code unit if it is one of `choices`, and returns whether it was.
    #[inline]
    fn consume(&mut self, choices: &[u8]) -> bool {
        let is_match =
            self.source.get(self.offset).is_some_and(|&unit| choices.iter().any(|&byte| unit == byte.into()));
        self.offset += usize::from(is_match);
        is_match
    }

    /// Drops the source from `start` to the current offset, and returns the output, to append its replacement.
    fn replace_from(&mut self, start: usize) -> &mut Vec<u16> {
        self.copy_up_to(start);
        self.copied_length = self.offset;
        self.output
    }

    fn copy_up_to(&mut self, end: usize) {
        self.output.extend_from_slice(&self.source[self.copied_length..end]);
        self.copied_length = end;
    }
}
