//! Reads the monitors of project.json.

use scratch_value::Heap;

use crate::json::Json;
use crate::model::{Field, Monitor, MonitorMode};

/// Reads a Scratch 3 `monitor`. Returns `None` if it has no id or opcode.
pub(crate) fn read_monitor(monitor: Json<'_>, heap: &mut Heap) -> Option<Monitor> {
    let read_field =
        |(name, value): (&str, Json<'_>)| Field { name: name.to_owned(), value: value.to_value(heap), id: None };
    Some(Monitor {
        id: monitor.get("id").to_optional_string()?,
        fields: monitor.get("params").members().into_iter().map(read_field).collect(),
        sprite: monitor.get("spriteName").to_optional_string().filter(|name| !name.is_empty()),
        ..read_monitor_layout(monitor, &monitor.get("opcode").to_optional_string()?)
    })
}

/// Reads the properties that `monitor` has in both Scratch 2 and 3. The id, fields and sprite are left empty.
pub(crate) fn read_monitor_layout(monitor: Json<'_>, opcode: &str) -> Monitor {
    let get_number = |key, default| monitor.get(key).non_null().and_then(Json::to_number).unwrap_or(default);
    // Scratch 2 numbers the modes.
    let mode = match (monitor.get("mode").as_str(), monitor.get("mode").as_number()) {
        _ if opcode == "data_listcontents" => MonitorMode::List,
        (Some("large"), _) | (_, Some(2.0)) => MonitorMode::Large,
        (Some("slider"), _) | (_, Some(3.0)) => MonitorMode::Slider {
            min: get_number("sliderMin", 0.0),
            max: get_number("sliderMax", 100.0),
            whole: monitor.get("isDiscrete").defined().is_none_or(Json::is_truthy),
        },
        _ => MonitorMode::Normal,
    };
    Monitor {
        id: String::new(),
        opcode: opcode.to_owned(),
        fields: Vec::new(),
        sprite: None,
        mode,
        position: [get_number("x", 0.0), get_number("y", 0.0)],
        size: [get_number("width", 0.0), get_number("height", 0.0)],
        visible: monitor.get("visible").is_truthy(),
    }
}
