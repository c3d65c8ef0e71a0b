//! `Date.parse` as in V8: the ISO format, and else a lenient scan for numbers and English words.
//!
//! Date libraries accept other strings than browsers do, and a project can depend on either kind of difference.

use std::collections::VecDeque;

use crate::utf16;

/// The fields of a date string.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ParsedDate {
    /// The year.
    pub year: i64,
    /// From 1 to 12.
    pub month: i64,
    /// From 1 to 31, whatever the month.
    pub day: i64,
    /// The milliseconds since midnight.
    pub time: i64,
    /// The offset from UTC in minutes, or `None` for local time.
    pub utc_offset: Option<i64>,
}

/// Parses `string`, or returns `None` where `Date.parse` returns NaN.
pub fn parse_date(string: &[u16]) -> Option<ParsedDate> {
    let mut parser = Parser { tokens: tokenize(string).collect(), ..Parser::default() };
    parser.parse_iso_prefix()?;
    parser.has_number = !parser.date.is_empty();
    while let Some(token) = parser.tokens.pop_front() {
        parser.parse_lenient_token(token)?;
    }
    let ([year, month, day], time) = (parser.compose_date()?, parser.compose_time()?);
    let utc_offset = parser.zone.map(|zone| zone.sign * (60 * zone.hours + zone.minutes.unwrap_or(0)));
    Some(ParsedDate { year, month, day, time, utc_offset })
}

const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
/// A number's further digits are ignored.
const MAX_DIGITS: usize = 9;

#[derive(Clone, Copy, PartialEq)]
enum Token {
    /// A value and its number of digits.
    Number(i64, usize),
    Symbol(u8),
    Month(i64),
    /// `am` or `pm`, as the hours that it adds.
    Meridiem(i64),
    /// The name of a time zone, as its offset in hours.
    Zone(i64),
    /// Any other word, as its letter if it has only one.
    Word(Option<u8>),
    Space,
}

fn tokenize(mut rest: &[u16]) -> impl Iterator<Item = Token> {
    let is_digit = |unit: u16| utf16::to_ascii(unit).is_some_and(|byte| byte.is_ascii_digit());
    let is_letter = |unit: u16| unit >= u16::from(b'A') && !utf16::is_space(unit);
    std::iter::from_fn(move || {
        let first = *rest.first().filter(|&&unit| unit != 0)?;
        let measure = |predicate: &dyn Fn(u16) -> bool| rest.iter().take_while(|&&unit| predicate(unit)).count();
        Some(if is_digit(first) {
            let digits = rest.split_off(..measure(&is_digit))?;
            let values = digits.iter().map(|&digit| i64::from(digit - u16::from(b'0')));
            let significant = values.skip_while(|&value| value == 0).take(MAX_DIGITS);
            Token::Number(significant.fold(0, |number, value| number * 10 + value), digits.len())
        } else if is_letter(first) {
            classify_word(rest.split_off(..measure(&is_letter))?)
        } else if first == u16::from(b'(') {
            let mut depth = 0;
            let close = rest.iter().position(|&unit| {
                depth += i64::from(unit == first) - i64::from(unit == u16::from(b')'));
                depth == 0
            });
            rest.split_off(..close.map_or(rest.len(), |close| close + 1)).map(|_| Token::Symbol(b'('))?
        } else {
            rest.split_off_first();
            if utf16::is_space(first) { Token::Space } else { Token::Symbol(first as u8) }
        })
    })
}

fn classify_word(word: &[u16]) -> Token {
    let word = String::from_utf16_lossy(word).to_ascii_lowercase();
    match word.as_str() {
        _ if let Some(index) = MONTHS.iter().position(|month| word.starts_with(month)) => {
            Token::Month(index as i64 + 1)
        }
        "am" => Token::Meridiem(0),
        "pm" => Token::Meridiem(12),
        "ut" | "utc" | "gmt" => Token::Zone(0),
        "edt" => Token::Zone(-4),
        "est" | "cdt" => Token::Zone(-5),
        "cst" | "mdt" => Token::Zone(-6),
        "mst" | "pdt" => Token::Zone(-7),
        "pst" => Token::Zone(-8),
        _ => Token::Word(word.bytes().next().filter(|_| word.len() == 1)),
    }
}

const TIME_SEPARATOR: Token = Token::Word(Some(b't'));
const ZULU: Token = Token::Word(Some(b'z'));

#[derive(Clone, Copy)]
struct Zone {
    sign: i64,
    hours: i64,
    /// `None` while they are expected after a colon.
    minutes: Option<i64>,
}

impl Zone {
    fn from_hours(hours: i64) -> Self {
        Self { sign: 1, hours, minutes: Some(0) }
    }
}

#[derive(Default)]
struct Parser {
    tokens: VecDeque<Token>,
    /// Up to three numbers of the date, in their order in the string.
    date: Vec<i64>,
    named_month: Option<i64>,
    is_iso: bool,
    /// A prefix of the hour, minute, second and millisecond.
    time: Vec<i64>,
    meridiem: Option<i64>,
    zone: Option<Zone>,
    has_number: bool,
}

impl Parser {
    fn consume(&mut self, expected: Token) -> bool {
        self.tokens.pop_front_if(|token| *token == expected).is_some()
    }

    /// Consumes a number of `digit_count` digits, if it is in `range`.
    fn consume_field(&mut self, digit_count: usize, range: std::ops::RangeInclusive<i64>) -> Option<i64> {
        let Token::Number(value, length) = *self.tokens.front()? else { return None };
        (length == digit_count && range.contains(&value)).then(|| self.tokens.pop_front()).map(|_| value)
    }

    fn consume_number(&mut self) -> Option<(i64, usize)> {
        let Token::Number(value, length) = *self.tokens.front()? else { return None };
        self.tokens.pop_front().map(|_| (value, length))
    }

    /// Consumes the digits of a fraction of a second, and returns them as milliseconds.
    fn consume_milliseconds(&mut self) -> Option<i64> {
        self.consume_number().map(|(value, length)| value * 1000 / 10_i64.pow(length.min(MAX_DIGITS) as u32))
    }

    fn consume_sign(&mut self) -> Option<i64> {
        [(b'+', 1), (b'-', -1)].into_iter().find(|&(symbol, _)| self.consume(Token::Symbol(symbol))).map(|sign| sign.1)
    }

    /// Consumes as much as has the ISO format. After a `T`, the rest must have it too.
    fn parse_iso_prefix(&mut self) -> Option<()> {
        let year = match self.consume_sign() {
            Some(sign) => {
                self.consume_field(6, 0..=999_999).filter(|&year| sign > 0 || year > 0).map(|year| sign * year)
            }
            None => self.consume_field(4, 0..=9999),
        };
        let Some(year) = year else { return Some(()) };
        self.date.push(year);
        for max in [12, 31] {
            if !self.consume(Token::Symbol(b'-')) {
                break;
            }
            let Some(field) = self.consume_field(2, 1..=max) else { return Some(()) };
            self.date.push(field);
        }
        if self.consume(TIME_SEPARATOR) {
            self.parse_iso_time().filter(|()| self.tokens.is_empty())?;
        } else if self.tokens.is_empty() {
            self.zone = Some(Zone::from_hours(0));
        }
        self.is_iso = self.tokens.is_empty();
        Some(())
    }

    fn parse_iso_time(&mut self) -> Option<()> {
        self.time = self.parse_iso_hours_and_minutes(24)?.into();
        if self.consume(Token::Symbol(b':')) {
            let second = self.consume_field(2, 0..=59)?;
            let millisecond = if self.consume(Token::Symbol(b'.')) { self.consume_milliseconds()? } else { 0 };
            self.time.extend([second, millisecond]);
        }
        if self.consume(ZULU) {
            self.zone = Some(Zone::from_hours(0));
        } else if let Some(sign) = self.consume_sign() {
            let compact = self.consume_field(4, 0..=2359).map(|digits| [digits / 100, digits % 100]);
            let [hours, minutes] =
                compact.or_else(|| self.parse_iso_hours_and_minutes(23)).filter(|zone| zone[1] < 60)?;
            self.zone = Some(Zone { sign, hours, minutes: Some(minutes) });
        }
        Some(())
    }

    fn parse_iso_hours_and_minutes(&mut self, max_hours: i64) -> Option<[i64; 2]> {
        let hours = self.consume_field(2, 0..=max_hours).filter(|_| self.consume(Token::Symbol(b':')))?;
        Some([hours, self.consume_field(2, 0..=59)?])
    }

    /// Words and most symbols are ignored before the first number.
    fn parse_lenient_token(&mut self, token: Token) -> Option<()> {
        let is_utc = self.zone.is_some_and(|zone| zone.hours == 0 && zone.minutes == Some(0));
        match token {
            Token::Number(value, _) => self.parse_lenient_number(value)?,
            Token::Meridiem(hours) if !self.time.is_empty() => self.meridiem = Some(hours),
            Token::Month(month) => {
                self.named_month = Some(month);
                self.consume(Token::Symbol(b'-'));
            }
            Token::Zone(hours) if self.has_number => self.zone = Some(Zone::from_hours(hours)),
            ZULU if self.has_number => self.zone = Some(Zone::from_hours(0)),
            Token::Meridiem(_) | Token::Zone(_) | Token::Word(_)
                if self.has_number || matches!(self.tokens.front(), Some(Token::Number(..))) =>
            {
                return None;
            }
            Token::Symbol(symbol @ (b'+' | b'-')) if is_utc || !self.time.is_empty() => {
                let (hours, minutes) = match self.consume_number().unwrap_or_default() {
                    (hours, _) if self.tokens.front() == Some(&Token::Symbol(b':')) => (hours, None),
                    (hours, 1 | 2) => (hours, Some(0)),
                    (digits, 3 | 4) => (digits / 100, Some(digits % 100)),
                    _ => return None,
                };
                self.zone = Some(Zone { sign: if symbol == b'+' { 1 } else { -1 }, hours, minutes });
            }
            Token::Symbol(b'+' | b'-' | b')') if self.has_number => return None,
            _ => {}
        }
        Some(())
    }

    fn parse_lenient_number(&mut self, value: i64) -> Option<()> {
        self.has_number = true;
        let continues_time = matches!((self.time.len(), value), (1 | 2, 0..60) | (3, 0..1000));
        if self.consume(Token::Symbol(b':')) {
            self.time.push(value);
            if self.consume(Token::Symbol(b':')) {
                (self.time.len() == 1).then(|| self.time.push(0))?;
            } else {
                self.consume(Token::Symbol(b'.'));
            }
            return (self.time.len() <= 4).then_some(());
        }
        if self.consume(Token::Symbol(b'.')) && continues_time {
            let millisecond = self.consume_milliseconds()?;
            self.time.extend([value, millisecond]);
            self.time.resize(4, 0);
        } else if let Some(Zone { minutes: minutes @ None, .. }) = &mut self.zone
            && value < 60
        {
            *minutes = Some(value);
        } else if continues_time {
            self.time.push(value);
            self.time.resize(4, 0);
            matches!(self.tokens.front(), None | Some(&(Token::Space | ZULU | Token::Symbol(b'+' | b'-'))))
                .then_some(())?;
        } else {
            (self.date.len() < 3).then(|| self.date.push(value))?;
            self.consume(Token::Symbol(b'-'));
        }
        Some(())
    }

    /// Returns the year, month and day. A missing number is 1, so a missing year is 2001.
    fn compose_date(&self) -> Option<[i64; 3]> {
        let is_day = |number: i64| (1..=31).contains(&number);
        let first = *self.date.first()?;
        let [second, third] = [1, 2].map(|index| self.date.get(index).map_or(1, |&number| number));
        let [year, month, day] = match self.named_month {
            None if self.is_iso || !is_day(first) => [first, second, third],
            None => [third, first, second],
            Some(month) if is_day(first) => [second, month, first],
            Some(month) => [first, month, second],
        };
        let century = match year {
            0..50 if !self.is_iso => 2000,
            50..100 if !self.is_iso => 1900,
            _ => 0,
        };
        ((1..=12).contains(&month) && is_day(day)).then_some([century + year, month, day])
    }

    fn compose_time(&self) -> Option<i64> {
        let [mut hour, minute, second, millisecond] =
            [0, 1, 2, 3].map(|index| self.time.get(index).map_or(0, |&field| field));
        if let Some(meridiem) = self.meridiem {
            hour = (hour <= 12).then_some(hour % 12 + meridiem)?;
        }
        matches!([hour, minute, second, millisecond], [0..24, 0..60, 0..60, 0..1000] | [24, 0, 0, 0])
            .then_some(((hour * 60 + minute) * 60 + second) * 1000 + millisecond)
    }
}
