//! JavaScript's `Date`. A *timestamp* is in milliseconds since 1970, or NaN for an invalid date.

use jiff::civil::{Date, DateTime};
use jiff::tz::Offset;
use scratch_runtime::GlobalContext;

pub(crate) const DAY_MILLISECONDS: f64 = 86_400_000.0;
const MAX_TIMESTAMP: f64 = 1e8 * DAY_MILLISECONDS;
/// The calendar repeats after this many years, which extends jiff's range of years to JavaScript's.
const CYCLE_YEARS: i64 = 400;
const CYCLE_MILLISECONDS: i64 = 146_097 * DAY_MILLISECONDS as i64;

/// `new Date(milliseconds).getTime()`.
pub(crate) fn clip(milliseconds: f64) -> f64 {
    if milliseconds.abs() <= MAX_TIMESTAMP { milliseconds.trunc() + 0.0 } else { f64::NAN }
}

/// Returns the start of the 1-based `day` of the 1-based `month`, in UTC. `day` may be out of range.
pub(crate) fn compose_utc(year: i64, month: i8, day: i64) -> f64 {
    let first = Date::new(year.rem_euclid(CYCLE_YEARS) as i16, month, 1).ok();
    let start = first.and_then(|first| Offset::UTC.to_timestamp(first.into()).ok());
    start.map_or(f64::NAN, |start| start.as_millisecond() as f64)
        + year.div_euclid(CYCLE_YEARS) as f64 * CYCLE_MILLISECONDS as f64
        + (day - 1) as f64 * DAY_MILLISECONDS
}

/// Returns the timestamp at which local clocks show what UTC shows at `local`. If a change of the offset makes that
/// ambiguous or skips it, the earlier offset applies.
pub(crate) fn convert_from_local(context: &mut GlobalContext, local: f64) -> f64 {
    let mut get_offset = |timestamp: f64| context.get_utc_offset(clip(timestamp) as i64) as f64;
    let offsets = [-DAY_MILLISECONDS, DAY_MILLISECONDS].map(|distance| get_offset(local + distance));
    clip(local - offsets.into_iter().find(|offset| get_offset(local - offset) == *offset).unwrap_or(offsets[0]))
}

/// `Date.parse(string)`.
pub(crate) fn parse(context: &mut GlobalContext, string: &[u16]) -> f64 {
    let Some(date) = scratch_strings::parse_date(string) else { return f64::NAN };
    let local = compose_utc(date.year, date.month as i8, date.day) + date.time as f64;
    match date.utc_offset {
        Some(minutes) => clip(local - 60_000.0 * minutes as f64),
        None => convert_from_local(context, local),
    }
}

/// The fields of a timestamp.
pub(crate) struct Fields {
    pub year: i64,
    /// The other fields, in a year that has the same calendar.
    pub civil: DateTime,
}

impl Fields {
    /// Returns the fields of `timestamp` in UTC, or `None` if it is NaN.
    pub fn from_utc(timestamp: f64) -> Option<Self> {
        let milliseconds = (!timestamp.is_nan()).then_some(timestamp as i64)?;
        let civil = Offset::UTC
            .to_datetime(jiff::Timestamp::from_millisecond(milliseconds.rem_euclid(CYCLE_MILLISECONDS)).ok()?);
        Some(Self { year: i64::from(civil.year()) + milliseconds.div_euclid(CYCLE_MILLISECONDS) * CYCLE_YEARS, civil })
    }

    /// Returns the fields of `timestamp` in local time, or `None` if it is NaN.
    pub fn from_local(context: &mut GlobalContext, timestamp: f64) -> Option<Self> {
        Self::from_utc(timestamp + context.get_utc_offset(timestamp as i64) as f64)
    }
}
