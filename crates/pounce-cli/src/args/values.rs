//! Parsers for the values of flags. An error is the description of what was expected.

use std::ops::RangeInclusive;
use std::time::Duration;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use pounce_core::Options;

type ParseResult<T> = Result<T, &'static str>;

/// A name on the command line, the value that it selects, and its help text.
pub type Choice<T> = (&'static str, T, &'static str);

/// Returns a parser for one of `choices`, for an enum of a library that does not depend on clap.
pub fn create_choice_parser<T: Copy + Send + Sync>(choices: &'static [Choice<T>]) -> impl TypedValueParser<Value = T> {
    let names = PossibleValuesParser::new(choices.iter().map(|&(name, _, help)| PossibleValue::new(name).help(help)));
    names.map(|name| choices.iter().find(|choice| choice.0 == name).expect("the parser accepts only these names").1)
}

pub fn parse_frame_rate(text: &str) -> ParseResult<f64> {
    text.parse().ok().filter(|fps| Options::FRAME_RATES.contains(fps)).ok_or("expected a number from 0.001 to 1000000")
}

pub fn parse_seconds(text: &str) -> ParseResult<Duration> {
    let seconds = text.parse().ok().filter(|seconds| (0.0..1e9).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("expected a number of seconds, such as 2.5")
}

pub fn parse_scale(text: &str) -> ParseResult<f64> {
    text.parse().ok().filter(|scale| (0.01..=64.0).contains(scale)).ok_or("expected a number from 0.01 to 64")
}

pub fn parse_count(text: &str) -> ParseResult<usize> {
    let unlimited = text.eq_ignore_ascii_case("infinity").then_some(usize::MAX);
    text.parse().ok().or(unlimited).ok_or("expected an integer or \"infinity\"")
}

pub fn parse_stage_size(text: &str) -> ParseResult<[u32; 2]> {
    let parse_side = |side: &str| side.trim().parse().ok().filter(|side| (1..=Options::MAX_STAGE_SIDE).contains(side));
    let size =
        text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([parse_side(width)?, parse_side(height)?]));
    size.ok_or("expected a width and a height from 1 to 4096, as in 640x360")
}

/// Parses a size in binary units. The unit is required, because `512` is more likely megabytes than bytes.
pub fn parse_byte_size(text: &str) -> ParseResult<usize> {
    let size = parse_size::Config::new().with_binary().parse_size(text).ok();
    let size = size.filter(|&size| size > 0 && text.ends_with(char::is_alphabetic));
    size.and_then(|size| size.try_into().ok()).ok_or("expected a size with a unit, such as 512M or 4G")
}

pub fn parse_assignment<T: for<'a> From<&'a str>>(text: &str) -> ParseResult<(String, T)> {
    text.split_once('=').map(|(name, value)| (name.to_owned(), value.into())).ok_or("expected a name followed by =")
}

/// Parses `N`, or the inclusive range `FIRST-LAST` or `FIRST..LAST`, in which `LAST` is optional.
pub fn parse_frame_range(text: &str) -> ParseResult<RangeInclusive<u64>> {
    let (first, last) = text.split_once("..").or_else(|| text.split_once('-')).unwrap_or((text, text));
    let last = if last.is_empty() { Ok(u64::MAX) } else { last.trim().parse() };
    let range = first.trim().parse().ok().zip(last.ok()).map(|(first, last)| first..=last);
    range.filter(|range| !range.is_empty()).ok_or("expected a frame number, or a range such as 10-20 or 10-")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_use_binary_units() {
        let sizes = ["100B", "1k", "512M", "512MB", "512 MiB", "1.5G"].map(|text| parse_byte_size(text).unwrap());
        assert_eq!(sizes, [100, 1 << 10, 512 << 20, 512 << 20, 512 << 20, 3 << 29]);
        assert_eq!(["512", "0M", "M", "-1G", "1X"].map(|text| parse_byte_size(text).ok()), [None; 5]);
    }

    #[test]
    fn frame_ranges_are_inclusive() {
        let ranges = ["7", "2-4", "2..4", "9-"].map(|text| parse_frame_range(text).unwrap());
        assert_eq!(ranges, [7..=7, 2..=4, 2..=4, 9..=u64::MAX]);
        assert_eq!(["", "4-2", "-3", "a", "1-2-3"].map(|text| parse_frame_range(text).is_err()), [true; 5]);
    }
}
