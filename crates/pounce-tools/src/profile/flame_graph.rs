//! Draws a profile as an SVG flame graph: sprites in the top row, then their scripts, then the custom blocks called.

use std::io::{self, Write};

use pounce_core::Profile;
use scratch_ast::Program;

use super::summary::SCHEDULER_LABEL;
use crate::formatting::escape_xml;

const WIDTH: f64 = 1200.0;
const ROW_HEIGHT: usize = 20;
/// Tints of the editor's colours for motion, events and custom blocks.
const ROW_FILLS: [&str; 3] = ["#a5cbff", "#ffdf80", "#ffb3c0"];

pub fn write_flame_graph(profile: &Profile, program: &Program, title: &str, output: &mut impl Write) -> io::Result<()> {
    let mut stacks: Vec<(Vec<String>, u64)> = Vec::new();
    for (routines, &sample_count) in &profile.stacks {
        let sprite = routines.first().map_or(SCHEDULER_LABEL, |script| &program[script.sprite(program)].info.name);
        let titles = routines.iter().map(|routine| routine.title(program));
        stacks.push(([sprite.to_owned()].into_iter().chain(titles).collect(), sample_count));
    }
    stacks.sort();
    let row_count = stacks.iter().map(|(labels, _)| labels.len()).max().unwrap_or(0);
    let (height, total_ms) = ((row_count + 1) * ROW_HEIGHT, profile.time.as_secs_f64() * 1000.0);
    writeln!(
        output,
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" font-size="12">
<rect width="100%" height="100%" fill="white"/><text x="4" y="14">{}: {total_ms:.1} ms</text>"#,
        escape_xml(title)
    )?;
    let total_samples = profile.sample_count() as f64;
    for row in 0..row_count {
        let mut left = 0.0;
        for group in stacks.chunk_by(|first, second| first.0.get(..=row) == second.0.get(..=row)) {
            let fraction = group.iter().map(|&(_, sample_count)| sample_count).sum::<u64>() as f64 / total_samples;
            if let Some(label) = group[0].0.get(row).map(|label| escape_xml(label)) {
                // A nested `svg` element clips its label.
                writeln!(
                    output,
                    r#"<svg x="{:.2}" y="{}" width="{:.2}" height="{ROW_HEIGHT}"><title>{label}: {:.1} ms, {:.1}%</title><rect width="100%" height="100%" fill="{}" stroke="white"/><text x="4" y="14">{label}</text></svg>"#,
                    left * WIDTH,
                    (row + 1) * ROW_HEIGHT,
                    fraction * WIDTH,
                    fraction * total_ms,
                    fraction * 100.0,
                    ROW_FILLS[row.min(ROW_FILLS.len() - 1)],
                )?;
            }
            left += fraction;
        }
    }
    writeln!(output, "</svg>")
}
