//! Breaks text into lines.

use unicode_linebreak::{BreakOpportunity, linebreaks};
use unicode_segmentation::UnicodeSegmentation;

/// Splits `text` greedily into at least one line, each of which satisfies `fits` or is a single grapheme. As in
/// Scratch, trailing spaces count as part of a word, and a word that fits on no line continues the current one
/// grapheme by grapheme. `fits` must hold for every prefix of a line for which it holds.
pub fn wrap_text(text: &str, mut fits: impl FnMut(&str) -> bool) -> Vec<&str> {
    let (mut lines, mut word_ends, mut start) = (Vec::new(), Vec::new(), 0);
    for (end, opportunity) in linebreaks(text) {
        word_ends.push(start + text[start..end].trim_end_matches('\n').len());
        if opportunity == BreakOpportunity::Mandatory {
            wrap_paragraph(text, start, &word_ends, &mut fits, &mut lines);
            word_ends.clear();
            start = end;
        }
    }
    lines.pop_if(|line| line.is_empty());
    if lines.is_empty() {
        lines.push("");
    }
    lines
}

/// Appends the lines of the paragraph of `text` from `start` to the last of `word_ends`.
fn wrap_paragraph<'a>(
    text: &'a str,
    mut start: usize,
    mut word_ends: &[usize],
    fits: &mut impl FnMut(&str) -> bool,
    lines: &mut Vec<&'a str>,
) {
    let mut end = start;
    loop {
        let fitting_words;
        (fitting_words, word_ends) = word_ends.split_at(count_fitting(word_ends, |end| fits(&text[start..end])));
        end = fitting_words.last().copied().unwrap_or(end);
        let Some((&word_end, rest)) = word_ends.split_first() else {
            return lines.push(&text[start..end]);
        };
        let word = &text[end..word_end];
        if fits(word) {
            lines.push(&text[start..end]);
            start = end;
        } else {
            let graphemes = word.grapheme_indices(true).map(|(index, grapheme)| end + index + grapheme.len());
            let mut grapheme_ends = &Vec::from_iter(graphemes)[..];
            while !grapheme_ends.is_empty() {
                let count = count_fitting(grapheme_ends, |end| fits(&text[start..end])).max(usize::from(start == end));
                end = grapheme_ends[..count].last().copied().unwrap_or(end);
                grapheme_ends = &grapheme_ends[count..];
                if !grapheme_ends.is_empty() {
                    lines.push(&text[start..end]);
                    start = end;
                }
            }
        }
        (end, word_ends) = (word_end, rest);
    }
}

/// Returns how many of `ends`, from the first, satisfy `fits`. An exponential search keeps the work near linear in the
/// length of a line.
fn count_fitting(ends: &[usize], mut fits: impl FnMut(usize) -> bool) -> usize {
    let mut bound = 1;
    while bound <= ends.len() && fits(ends[bound - 1]) {
        bound *= 2;
    }
    bound / 2 + ends[bound / 2..ends.len().min(bound - 1)].partition_point(|&end| fits(end))
}

#[cfg(test)]
mod tests {
    fn wrap_text(text: &str) -> Vec<&str> {
        super::wrap_text(text, |line| line.chars().count() <= 6)
    }

    #[test]
    fn breaks_between_words() {
        assert_eq!(wrap_text("to be or not"), ["to be ", "or not"]);
        assert_eq!(wrap_text("a\n\nb\n"), ["a", "", "b"]);
        assert_eq!(wrap_text(""), [""]);
    }

    #[test]
    fn breaks_within_a_word_that_fits_nowhere() {
        assert_eq!(wrap_text("a bcdefghij k"), ["a bcde", "fghij ", "k"]);
        assert_eq!(super::wrap_text("ab c", |_| false), ["a", "b", " ", "c"]);
    }
}
