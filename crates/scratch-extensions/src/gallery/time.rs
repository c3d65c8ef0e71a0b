//! TurboWarp's Time extension.

use scratch_blocks::BlockSet;
use scratch_blocks::inputs::{Any, Number};
use scratch_blocks::results::StringValue;
use scratch_runtime::{Extension, ExtensionInfo, GlobalContext, Program, StringContext};
use scratch_value::{Heap, Value, math};

use crate::javascript;
use crate::javascript::date::{self, DAY_MILLISECONDS, Fields};

scratch_blocks::menu! {
    /// A field of a date.
    enum Field (ignores_case: false) {
        Year = "year", Month = "month", Day = "day", Hour = "hour", Minute = "minute", Second = "second",
    }
}

scratch_blocks::menu! {
    /// A unit of duration.
    enum Unit (ignores_case: false) {
        Years = "years", Months = "months", Days = "days", Hours = "hours", Minutes = "minutes", Seconds = "seconds",
    }
}

scratch_blocks::menu! {
    /// How to print seconds.
    enum Precision (ignores_case: false) { Rounded = "rounded", Exact = "exact" }
}

scratch_blocks::blocks! {
    trait TimeBlocks for TurboWarp {
        sipctime_Timestamp(Global) -> f64: "current timestamp";
        sipctime_timezone(Global) -> StringValue: "current time zone";
        sipctime_Timedata(Global, Timedata: Field, timestamp: Any) -> Value: "{} from {}" + IDEMPOTENT;
        sipctime_TimestampToTime(Global, timestamp: Any) -> StringValue: "convert {} to YYYY-MM-DD HH:MM:SS" + IDEMPOTENT;
        sipctime_TimeToTimestamp(Global, time: Any) -> f64: "convert {} to timestamp" + IDEMPOTENT;
        sipctime_differenceBetweenDateAndNow(Global, DATE: Any, TIME_MENU: Unit) -> f64:
            "difference between {} and now in {}";
        sipctime_differenceBetweenDates(Global, START: Any, END: Any, TIME_MENU: Unit) -> f64:
            "difference between {} and {} in {}" + IDEMPOTENT;
        sipctime_formatTime(Allocating, VALUE: Number, ROUND: Precision) -> StringValue: "format {} seconds as {} time";
        sipctime_daysInMonth(Pure, MONTH: Number, YEAR: Number) -> f64: "number of days in {} {}";
    }
}

pub(crate) struct Time;

pub(crate) fn create(_: &Program) -> Time {
    Time
}

impl Extension for Time {
    const INFO: ExtensionInfo = ExtensionInfo {
        id: "sipctime",
        name: "Time",
        path: "-SIPC-/time.js",
        differences: "Date strings are read as in Chromium.",
    };
    type TargetState = ();

    fn blocks() -> BlockSet<GlobalContext> {
        Self::bind()
    }
}

/// Converts a number of milliseconds or a date string to a timestamp.
fn to_timestamp(context: &mut GlobalContext, value: Value) -> f64 {
    match javascript::to_number(context.heap(), value) {
        number if number.is_nan() => date::parse(context, &context.heap().to_utf16(value)),
        milliseconds => date::clip(milliseconds),
    }
}

/// Returns each [`Field`] of the date `value` in local time. All are NaN for an invalid date.
fn split_date(context: &mut GlobalContext, value: Value) -> [f64; 6] {
    let timestamp = to_timestamp(context, value);
    Fields::from_local(context, timestamp).map_or([f64::NAN; 6], |Fields { year, civil }| {
        [
            year,
            civil.month().into(),
            civil.day().into(),
            civil.hour().into(),
            civil.minute().into(),
            civil.second().into(),
        ]
        .map(|field| field as f64)
    })
}

fn pad_to_two_digits(heap: &Heap, number: f64) -> String {
    format!("{:0>2}", heap.to_string(number.into()))
}

fn convert_duration(milliseconds: f64, unit: Option<Unit>) -> f64 {
    unit.map_or(0.0, |unit| {
        milliseconds
            / match unit {
                Unit::Years => DAY_MILLISECONDS * 365.0,
                Unit::Months => DAY_MILLISECONDS * 30.436_875,
                Unit::Days => DAY_MILLISECONDS,
                Unit::Hours => 3_600_000.0,
                Unit::Minutes => 60_000.0,
                Unit::Seconds => 1000.0,
            }
    })
}

impl TimeBlocks<GlobalContext> for Time {
    fn sipctime_Timestamp(context: &mut GlobalContext) -> f64 {
        context.read_calendar().0 as f64
    }

    fn sipctime_timezone(context: &mut GlobalContext) -> StringValue {
        let hours = context.read_calendar().1 as f64 / 3_600_000.0;
        context.alloc_str(&format!("UTC{hours:+}"))
    }

    fn sipctime_Timedata(context: &mut GlobalContext, field: Option<Field>, date: Value) -> Value {
        match field.map(|field| (field, split_date(context, date)[field as usize])) {
            None => Value::ZERO,
            Some((field, number)) if field != Field::Year && number < 10.0 => {
                context.alloc_str(&format!("0{number}")).into()
            }
            Some((_, number)) => number.into(),
        }
    }

    fn sipctime_TimestampToTime(context: &mut GlobalContext, date: Value) -> StringValue {
        let [year, fields @ ..] = split_date(context, date);
        let [month, day, hour, minute, second] = fields.map(|field| pad_to_two_digits(context.heap(), field));
        context.alloc_str(&format!("{year}-{month}-{day} {hour}:{minute}:{second}"))
    }

    fn sipctime_TimeToTimestamp(context: &mut GlobalContext, date: Value) -> f64 {
        to_timestamp(context, date)
    }

    fn sipctime_differenceBetweenDateAndNow(context: &mut GlobalContext, start: Value, unit: Option<Unit>) -> f64 {
        convert_duration(Self::sipctime_Timestamp(context) - to_timestamp(context, start), unit)
    }

    fn sipctime_differenceBetweenDates(
        context: &mut GlobalContext,
        start: Value,
        end: Value,
        unit: Option<Unit>,
    ) -> f64 {
        convert_duration(to_timestamp(context, end) - to_timestamp(context, start), unit)
    }

    fn sipctime_formatTime(context: &mut StringContext, total: f64, precision: Option<Precision>) -> StringValue {
        let [hours, minutes] =
            [total / 3600.0, total / 60.0 % 60.0].map(|part| pad_to_two_digits(context.heap(), part.floor()));
        let seconds = match precision {
            Some(Precision::Rounded) => pad_to_two_digits(context.heap(), math::round(total % 60.0)),
            _ => format!("{:0>6}", math::to_fixed(total % 60.0, 3)),
        };
        context.alloc_str(&format!("{hours}:{minutes}:{seconds}"))
    }

    fn sipctime_daysInMonth(_: &Heap, month: f64, year: f64) -> f64 {
        let (month, year) = (math::round(month), math::round(year) as i64);
        if year <= 0 || !(0.0..13.0).contains(&month) {
            return 0.0;
        }
        // The last day is the one before the next month. `Date` takes a two-digit year to be in the twentieth century.
        let (year, next_month) = (if year < 100 { year + 1900 } else { year }, month as i8);
        let last_day = date::compose_utc(year.saturating_add((next_month / 12).into()), next_month % 12 + 1, 0);
        Fields::from_utc(date::clip(last_day)).map_or(f64::NAN, |fields| fields.civil.day().into())
    }
}
