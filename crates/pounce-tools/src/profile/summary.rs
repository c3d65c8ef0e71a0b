//! Aggregates a profile's samples by sprite, script and custom block.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use pounce_core::{Player, Profile, Routine};
use pounce_session::console::escape_controls;
use scratch_ast::{Program, SpriteId};
use serde_json::{Value, json};

use super::frame_times::FrameTimes;
use crate::formatting::format_count;

/// The label of the time outside any script.
pub const SCHEDULER_LABEL: &str = "(between scripts)";
/// The percentage of self time from which a routine is diagnosed.
const HOT_PERCENT: u64 = 5;
/// With fewer samples, the sampling error is several percentage points.
const MIN_SAMPLES: u64 = 200;

struct RoutineRow {
    routine: Routine,
    /// The samples in which the routine was innermost.
    self_samples: u64,
    /// The samples in which the routine was on the stack.
    total_samples: u64,
    reasons: Vec<String>,
}

pub struct ProfileSummary<'a> {
    program: &'a Program,
    profile: &'a Profile,
    frame_count: u64,
    frame_times: FrameTimes,
    sample_count: u64,
    /// By descending sample count. `None` is the scheduler.
    sprites: Vec<(Option<SpriteId>, u64)>,
    /// By descending self time.
    rows: Vec<RoutineRow>,
}

fn is_script(row: &&RoutineRow) -> bool {
    matches!(row.routine, Routine::Script(_))
}

impl<'a> ProfileSummary<'a> {
    pub fn new(player: &'a Player, profile: &'a Profile, frame_times: FrameTimes) -> Self {
        let (program, sample_count) = (player.compiled().program(), profile.sample_count());
        let (mut sprites, mut rows) = (BTreeMap::new(), BTreeMap::new());
        for (stack, &count) in &profile.stacks {
            *sprites.entry(stack.first().map(|script| script.sprite(program))).or_default() += count;
            for &routine in stack {
                let empty_row = RoutineRow { routine, self_samples: 0, total_samples: 0, reasons: Vec::new() };
                let row = rows.entry(routine).or_insert(empty_row);
                row.total_samples += count;
                row.self_samples += if stack.last() == Some(&routine) { count } else { 0 };
            }
        }
        let (mut sprites, mut rows) = (Vec::from_iter(sprites), Vec::from_iter(rows.into_values()));
        sprites.sort_by_key(|&(_, count)| Reverse(count));
        rows.sort_by_key(|row| Reverse((row.self_samples, row.total_samples)));
        let hot_rows = rows.iter().take_while(|row| row.self_samples * 100 >= sample_count * HOT_PERCENT);
        let reasons = player.explain_performance(&Vec::from_iter(hot_rows.map(|row| row.routine)));
        rows.iter_mut().zip(reasons).for_each(|(row, reasons)| row.reasons = reasons);
        Self { program, profile, frame_count: player.machine().frames(), frame_times, sample_count, sprites, rows }
    }

    fn to_fraction(&self, samples: u64) -> f64 {
        samples as f64 / self.sample_count.max(1) as f64
    }

    fn to_milliseconds(&self, samples: u64) -> f64 {
        (self.to_fraction(samples) * self.profile.time.as_secs_f64() * 1e5).round() / 100.0
    }

    fn get_sprite_name(&self, sprite: Option<SpriteId>) -> &str {
        sprite.map_or(SCHEDULER_LABEL, |sprite| &self.program[sprite].info.name)
    }

    fn get_owner_name(&self, routine: Option<&Routine>) -> &str {
        self.get_sprite_name(routine.map(|routine| routine.sprite(self.program)))
    }

    fn format_routine(&self, routine: Routine) -> String {
        format!("{}: {}", self.get_owner_name(Some(&routine)), routine.title(self.program))
    }

    fn format_time(&self, samples: u64) -> String {
        format!("{:9.1} {:5.1}%", self.to_milliseconds(samples), 100.0 * self.to_fraction(samples))
    }

    pub fn to_text(&self, max_rows: usize) -> String {
        let total_ms = self.profile.time.as_secs_f64() * 1000.0;
        let mut lines = vec![format!(
            "{} in {total_ms:.1} ms, {:.3} ms a frame; {}",
            format_count(self.frame_count as usize, "frame"),
            total_ms / self.frame_count.max(1) as f64,
            format_count(self.sample_count as usize, "sample"),
        )];
        lines.extend(self.frame_times.to_lines());
        if self.sample_count < MIN_SAMPLES {
            lines.push(
                "That is too few samples for accurate results. Run longer with --seconds, or pass --input.".into(),
            );
        }
        let mut add_table = |heading: &str, rows: Vec<String>| {
            if !rows.is_empty() {
                lines.extend([String::new(), heading.to_owned()].into_iter().chain(rows));
            }
        };
        let format_sprite =
            |&(sprite, samples): &_| format!("{}  {}", self.format_time(samples), self.get_sprite_name(sprite));
        add_table(" total ms         sprite", self.sprites.iter().take(max_rows).map(format_sprite).collect());
        let format_row = |row: &RoutineRow| {
            let [total_time, self_time] =
                [row.total_samples, row.self_samples].map(|samples| self.format_time(samples));
            format!("{total_time} {self_time}  {}", self.format_routine(row.routine))
        };
        let (mut scripts, custom_blocks): (Vec<_>, Vec<_>) = self.rows.iter().partition(is_script);
        scripts.sort_by_key(|row| Reverse(row.total_samples));
        for (kind, rows) in [("script", scripts), ("custom block", custom_blocks)] {
            let heading = format!(" total ms           own ms         {kind}");
            add_table(&heading, rows.into_iter().take(max_rows).map(format_row).collect());
        }
        let diagnostics = self.rows.iter().filter(|row| !row.reasons.is_empty()).take(max_rows).flat_map(|row| {
            let reasons = row.reasons.iter().map(|reason| format!("    {reason}"));
            [format!("  {}", self.format_routine(row.routine))].into_iter().chain(reasons)
        });
        add_table("What may slow the hot code", diagnostics.collect());
        lines.iter().map(|line| escape_controls(line) + "\n").collect()
    }

    pub fn to_json(&self) -> Value {
        let convert_row = |row: &RoutineRow| {
            json!({
                "sprite": self.get_owner_name(Some(&row.routine)),
                "name": row.routine.title(self.program),
                "total_ms": self.to_milliseconds(row.total_samples),
                "own_ms": self.to_milliseconds(row.self_samples),
                "reasons": row.reasons,
            })
        };
        let convert_sprite = |&(sprite, samples): &_| json!({"name": self.get_sprite_name(sprite), "total_ms": self.to_milliseconds(samples)});
        let convert_stack = |(stack, samples): (&Vec<Routine>, _)| {
            let titles = Vec::from_iter(stack.iter().map(|routine| routine.title(self.program)));
            json!({"sprite": self.get_owner_name(stack.first()), "stack": titles, "samples": samples})
        };
        let mut report = json!({
            "frames": self.frame_count,
            "total_ms": self.profile.time.as_micros() as f64 / 1000.0,
            "samples": self.sample_count,
            "sprites": Value::from_iter(self.sprites.iter().map(convert_sprite)),
            "scripts": Value::from_iter(self.rows.iter().filter(is_script).map(convert_row)),
            "custom_blocks": Value::from_iter(self.rows.iter().filter(|row| !is_script(row)).map(convert_row)),
            "stacks": Value::from_iter(self.profile.stacks.iter().map(convert_stack)),
        });
        for (key, value) in self.frame_times.to_json_fields() {
            report[key] = value;
        }
        report
    }
}
