//! A copy of the contents of the monitors and the question box.

use std::ops::Range;

use egui::{Color32, Pos2, Vec2};
use scratch_ast::{Monitor, MonitorMode, Program, SpriteId, Subject};
use scratch_runtime::{MonitorValue, Runtime};
use scratch_value::{Heap, Value, ValueKind, math};

use crate::scrolling::{ScrollPositions, size_or_default};

/// More characters than fit on any stage.
const MAX_CHARACTERS: usize = 2000;
/// Beyond the edge of any stage.
const MAX_COORDINATE: f64 = 10_000.0;

/// A copy of everything that an [`Overlay`](crate::Overlay) shows. Its size is independent of the lists' lengths.
#[derive(Clone, Debug, PartialEq)]
pub struct MonitorSnapshot {
    /// The stage's width and height.
    pub stage_size: [u32; 2],
    pub(crate) monitors: Vec<MonitorView>,
    pub(crate) question: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct MonitorView {
    /// The index in the program's monitors.
    pub monitor: usize,
    pub label: String,
    pub color: Color32,
    pub corner: Option<Pos2>,
    pub content: Content,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Content {
    Value { text: String, mode: MonitorMode },
    List(ListWindow),
}

/// The items of a list that are visible or nearly so.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ListWindow {
    pub size: Vec2,
    pub length: usize,
    pub first: usize,
    pub items: Vec<String>,
}

impl MonitorSnapshot {
    /// Captures the open question and, if `scrolling` is given, the visible monitors.
    pub fn of(machine: &mut Runtime, scrolling: Option<&ScrollPositions>) -> Self {
        let all = 0..machine.program().monitors.len();
        let monitors = all.filter_map(|monitor| MonitorView::capture(machine, monitor, scrolling?)).collect();
        let question = machine.question().map(|question| question.chars().take(MAX_CHARACTERS).collect());
        Self { stage_size: machine.settings().stage_size, monitors, question }
    }

    /// Returns whether there is nothing to show.
    pub fn is_empty(&self) -> bool {
        self.monitors.is_empty() && !self.is_asking()
    }

    /// Returns whether a question is open.
    pub fn is_asking(&self) -> bool {
        self.question.is_some()
    }
}

impl MonitorView {
    fn capture(machine: &mut Runtime, monitor_index: usize, scrolling: &ScrollPositions) -> Option<Self> {
        let Monitor { mode, size, position, .. } = machine.program().monitors[monitor_index];
        let content = match machine.monitor(monitor_index)? {
            MonitorValue::Value(value) => Content::Value { text: format_rounded(machine.heap(), value), mode },
            MonitorValue::Items(items) => {
                let (size, length) = (size_or_default(size), items.len());
                let rows @ Range { start: first, .. } = scrolling.get_rows_near_view(monitor_index, size, length);
                let values = items[rows].to_vec();
                let items = values.into_iter().map(|item| format_value(machine.heap(), item)).collect();
                Content::List(ListWindow { size, length, first, items })
            }
        };
        // When a project resizes the stage, monitors keep their position relative to its centre.
        let shift = machine.stage().get_center_shift();
        let (program, monitor) = (machine.program(), &machine.program().monitors[monitor_index]);
        let corner = position.map(|position| {
            [0, 1].map(|axis| (position[axis] + shift[axis]).clamp(-MAX_COORDINATE, MAX_COORDINATE) as f32).into()
        });
        Some(Self {
            monitor: monitor_index,
            label: format_label(program, monitor),
            color: get_category_color(&monitor.subject),
            corner,
            content,
        })
    }
}

fn format_value(heap: &Heap, value: Value) -> String {
    let text = heap.text(value);
    let characters = char::decode_utf16(text.units().iter()).take(MAX_CHARACTERS);
    characters.map(|character| character.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
}

/// Formats `value` as Scratch's GUI does: a number is rounded to six decimals, and a numeric string is not.
fn format_rounded(heap: &Heap, value: Value) -> String {
    match value.kind() {
        ValueKind::Number(number) if number.fract().abs() > 0.0 => {
            format_value(heap, math::to_fixed(number, 6).parse().map_or(value, Value::number))
        }
        _ => format_value(heap, value),
    }
}

fn format_label(program: &Program, monitor: &Monitor) -> String {
    let name = match &monitor.subject {
        &Subject::Variable(variable) => program[variable].name.clone(),
        &Subject::List(list) => program[list].name.clone(),
        Subject::Reporter(block, fields) => {
            let choice = fields.first().map(|&field| program.heap.to_string(field).to_lowercase());
            match (block.opcode, choice) {
                ("sensing_current", Some(unit)) => unit.replace("dayofweek", "day of week"),
                (_, choice) => format!("{}{}", block.label.replace("{}", ""), choice.unwrap_or_default()),
            }
        }
    };
    let owner = (monitor.sprite != SpriteId::STAGE).then(|| format!("{}: ", program[monitor.sprite].info.name));
    owner.unwrap_or_default().chars().chain(name.chars()).take(MAX_CHARACTERS).collect()
}

/// Returns the colour of the category of `subject`.
fn get_category_color(subject: &Subject) -> Color32 {
    let [red, green, blue] = match subject {
        Subject::Variable(_) => [0xFF, 0x8C, 0x1A],
        Subject::List(_) => [0xFC, 0x66, 0x2C],
        Subject::Reporter(block, _) => match block.opcode.split('_').next() {
            Some("motion") => [0x4C, 0x97, 0xFF],
            Some("looks") => [0x99, 0x66, 0xFF],
            Some("sound") => [0xCF, 0x63, 0xCF],
            Some("sensing") => [0x5C, 0xB1, 0xD6],
            _ => [0x0F, 0xBD, 0x8C],
        },
    };
    Color32::from_rgb(red, green, blue)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_numbers_are_rounded() {
        let mut heap = Heap::default();
        let string = heap.alloc_str("0.123456789");
        let values = [string, 0.123_456_789.into(), (-1e-9).into(), 1e21.into(), f64::NAN.into(), Value::TRUE];
        assert_eq!(
            values.map(|value| format_rounded(&heap, value)),
            ["0.123456789", "0.123457", "0", "1e+21", "NaN", "true"]
        );
    }
}
