//! The statistics of an array of numbers.

use rustc_hash::FxHashMap;

scratch_blocks::menu! {
    /// A number that summarises an array.
    pub(super) enum Statistic (ignores_case: false) {
        Minimum = "minimum", Maximum = "maximum", Sum = "sum", Average = "average", Median = "median", Mode = "mode",
        Variance = "variance",
    }
}

impl Statistic {
    /// Returns this statistic of `numbers`, none of which is NaN. Of equal candidates, the first wins.
    pub(super) fn compute(self, mut numbers: Vec<f64>) -> f64 {
        let (count, values) = (numbers.len(), numbers.iter().copied());
        match self {
            Self::Minimum => values.fold(f64::INFINITY, |least, number| if number < least { number } else { least }),
            Self::Maximum => values.fold(f64::NEG_INFINITY, |most, number| if number > most { number } else { most }),
            Self::Sum => add_up(values),
            Self::Average => add_up(values) / count as f64,
            Self::Variance => {
                let average = add_up(values.clone()) / count as f64;
                add_up(values.map(|number| (number - average) * (number - average))) / count as f64
            }
            Self::Median => {
                numbers.sort_by(|left, right| (left + 0.0).total_cmp(&(right + 0.0)));
                match count {
                    0 => f64::NAN,
                    _ if count % 2 == 0 => (numbers[count / 2 - 1] + numbers[count / 2]) / 2.0,
                    _ => numbers[count / 2],
                }
            }
            Self::Mode => {
                let (mut counts, mut mode) = (FxHashMap::<u64, usize>::default(), (0.0, 0));
                for number in values {
                    let count = counts.entry((number + 0.0).to_bits().swap_bytes()).or_default();
                    *count += 1;
                    if *count > mode.1 {
                        mode = (number, *count);
                    }
                }
                mode.0
            }
        }
    }
}

/// Starts from 0, whereas `Iterator::sum` starts from -0.
fn add_up(numbers: impl Iterator<Item = f64>) -> f64 {
    numbers.fold(0.0, |sum, number| sum + number)
}
