//! Serializes the `frame_period` key: a number of milliseconds, or `"exact"`.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serializer};
use serde_json::Value;

use crate::frame_period::FramePeriod;

/// The periods of the highest and the lowest frame rate, in milliseconds.
const VALID_MILLISECONDS: std::ops::RangeInclusive<f64> = 0.001..=1e6;

pub fn serialize<S: Serializer>(period: &FramePeriod, serializer: S) -> Result<S::Ok, S::Error> {
    match *period {
        FramePeriod::Browser => serializer.serialize_none(),
        FramePeriod::Exact => serializer.serialize_str("exact"),
        FramePeriod::Milliseconds(period) if period.fract() == 0.0 => serializer.serialize_u64(period as u64),
        FramePeriod::Milliseconds(period) => serializer.serialize_f64(period),
    }
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<FramePeriod, D::Error> {
    let value = Value::deserialize(deserializer)?;
    match value.as_f64() {
        Some(period) if VALID_MILLISECONDS.contains(&period) => Ok(FramePeriod::Milliseconds(period)),
        _ if value == "exact" => Ok(FramePeriod::Exact),
        _ => Err(D::Error::custom(format_args!(
            "invalid frame_period {value}: expected milliseconds from 0.001 to 1000000, or \"exact\""
        ))),
    }
}
