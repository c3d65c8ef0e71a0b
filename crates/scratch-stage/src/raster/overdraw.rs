//! Removes commands whose pixels later commands overwrite, without changing the result.
//!
//! Normal blending is monotonic in the destination pixel. If a sequence of commands gives a pixel the same value over all
//! zeros as over all 255s, it gives that value over anything, and earlier commands do not matter there.

use std::cell::LazyCell;
use std::ops::Range;

use super::capsule::Capsule;
use super::command::PenCommand;
use super::viewport::{Viewport, intersect_ranges};
use crate::image_buffer::Image;

/// The number of commands in the first probe. With fewer, comparing two images would cost more than drawing them.
const FIRST_PROBE_LENGTH: usize = 256;
/// Until probing has halved the work, a probe takes at most this fraction of them. Each probe is drawn twice and
/// is twice as long as the last, so at worst 4/64 of the drawing time is wasted.
const SPECULATIVE_DIVISOR: usize = 64;
/// The corresponding fraction of the remaining commands, afterwards.
const PROFITABLE_DIVISOR: usize = 8;
/// The number of commands from which the work is estimated.
const SAMPLE_LENGTH: usize = 128;
const TILE_ROW_COUNT: u32 = 32;

/// Consecutive commands, with the tiles in which they can affect the result. `None` stands for all tiles.
pub(super) type Run<'a> = (Vec<&'a PenCommand>, Option<TileMask>);

/// Splits the subsequence of `commands` that can affect the result into runs. `draw_over` draws a run over an image
/// whose bytes all have the given value.
pub(super) fn remove_overdrawn<'a>(
    mut commands: Vec<&'a PenCommand>,
    viewport: &Viewport,
    mut draw_over: impl FnMut(&Run, u8) -> Image,
) -> Vec<Run<'a>> {
    let (mut probe_length, mut divisor) = (FIRST_PROBE_LENGTH, SPECULATIVE_DIVISOR);
    if commands.len() < probe_length * divisor || commands.iter().any(|command| command.has_blend_mode()) {
        return vec![(commands, None)];
    }
    let mut mask = TileMask::new(viewport.size);
    let mut filtered_tile_count = mask.count_tiles();
    let mut runs = Vec::new();
    while probe_length * divisor <= commands.len() {
        let probe =
            (commands.split_off(commands.len() - probe_length), (divisor == PROFITABLE_DIVISOR).then(|| mask.clone()));
        mask.retain_differing(&draw_over(&probe, 0), &draw_over(&probe, u8::MAX));
        runs.push(probe);
        probe_length *= 2;
        if mask.halves_work(commands.iter().step_by(commands.len() / SAMPLE_LENGTH).copied(), viewport) {
            divisor = PROFITABLE_DIVISOR;
        }
        // Filtering visits every command, so it waits for a much smaller mask or for the last probe.
        let (is_last_probe, tile_count) = (probe_length * divisor > commands.len(), mask.count_tiles());
        if tile_count * 8 < filtered_tile_count || (is_last_probe && tile_count < filtered_tile_count) {
            commands.retain(|command| mask.iter_affected_rows(command, 0..u32::MAX, viewport).next().is_some());
            filtered_tile_count = tile_count;
        }
    }
    runs.push((commands, (divisor == PROFITABLE_DIVISOR).then_some(mask)));
    runs.reverse();
    runs
}

/// One bit per tile of the canvas, set while earlier commands can affect the tile.
#[derive(Clone)]
pub(super) struct TileMask {
    /// Powers of two, as shifts.
    tile_shifts: [u32; 2],
    rows: Vec<u64>,
}

impl TileMask {
    fn new([width, height]: [u32; 2]) -> TileMask {
        let tile_shifts = [width.div_ceil(u64::BITS), height.div_ceil(TILE_ROW_COUNT)];
        let tile_shifts = tile_shifts.map(|side| side.next_power_of_two().ilog2());
        let all_columns = u64::MAX >> (u64::BITS - width.div_ceil(1 << tile_shifts[0]));
        TileMask { tile_shifts, rows: vec![all_columns; height.div_ceil(1 << tile_shifts[1]) as usize] }
    }

    fn count_tiles(&self) -> u32 {
        self.rows.iter().map(|bits| bits.count_ones()).sum()
    }

    /// Clears the bits of the tiles in which `first` and `second` are equal.
    fn retain_differing(&mut self, first: &Image, second: &Image) {
        let mut differing = vec![0; self.rows.len()];
        for y in 0..first.size()[1] {
            let [first, second] = [first, second].map(|image| image.row(y).chunks(1 << self.tile_shifts[0]));
            for (column, (a, b)) in first.zip(second).enumerate() {
                differing[(y >> self.tile_shifts[1]) as usize] |= u64::from(a != b) << column;
            }
        }
        self.rows.iter_mut().zip(differing).for_each(|(bits, differing)| *bits &= differing);
    }

    /// Returns whether the mask removes at least half of the rows that `commands` draw.
    fn halves_work<'a>(&self, commands: impl Iterator<Item = &'a PenCommand>, viewport: &Viewport) -> bool {
        let (mut row_count, mut kept_count) = (0, 0);
        for command in commands {
            row_count += command.get_pixel_rect(viewport)[1].len();
            kept_count += self.iter_affected_rows(command, 0..u32::MAX, viewport).map(|rows| rows.len()).sum::<usize>();
        }
        kept_count * 2 <= row_count
    }

    /// Iterates over the parts of `rows`, one for each row of tiles, in which `command` may draw in a tile whose bit
    /// is set.
    #[inline]
    pub(super) fn iter_affected_rows(
        &self,
        command: &PenCommand,
        rows: Range<u32>,
        viewport: &Viewport,
    ) -> impl Iterator<Item = Range<u32>> {
        let [columns, command_rows] = command.get_pixel_rect(viewport);
        let (rows, [column_shift, row_shift]) = (intersect_ranges(&command_rows, &rows), self.tile_shifts);
        let to_bits = move |columns: &Range<u32>| match columns.is_empty() {
            true => 0,
            false => {
                u64::MAX << (columns.start >> column_shift) & u64::MAX >> (63 - ((columns.end - 1) >> column_shift))
            }
        };
        let box_bits = to_bits(&columns);
        let tile_rows = if rows.is_empty() { 0..0 } else { rows.start >> row_shift..((rows.end - 1) >> row_shift) + 1 };
        let capsule = LazyCell::new(move || match command {
            PenCommand::Stroke(stroke) => Capsule::new(stroke, viewport),
            PenCommand::CompositedStroke(stroke) => Capsule::new(&stroke.0, viewport),
            PenCommand::Stamp(_) => None,
        });
        let is_affected = move |&row: &u32| {
            let bits = self.rows[row as usize] & box_bits;
            bits != 0
                && capsule.as_ref().is_none_or(|capsule| {
                    let [top, bottom] =
                        [row, row + 1].map(|row| capsule.get_strip_span(f64::from(row << row_shift) - 0.5));
                    let span = viewport.get_pixel_range(0, [top[0].min(bottom[0]) - 1.0, top[1].max(bottom[1]) + 1.0]);
                    bits & to_bits(&intersect_ranges(&span, &columns)) != 0
                })
        };
        tile_rows
            .filter(is_affected)
            .map(move |row| intersect_ranges(&(row << row_shift..(row + 1) << row_shift), &rows))
    }
}
