//! The statements that a scenario can make about a project.

use std::path::PathBuf;

use pounce_core::{Error, PictureOptions, Player, RgbaImage};

use super::event_log::EventKind;
use super::failure::{Mismatch, TestFailure};
use super::inspector::{Inspector, Scope, parse_color};
use super::matcher::{Matcher, format_list, format_value};
use super::quantity::Quantity;
use crate::formatting::format_count;

/// Two pixels differ if a channel differs by more than this. Smaller differences arise between renderers' antialiasing.
const CHANNEL_THRESHOLD: u8 = 48;

#[derive(Clone)]
pub enum Expectation {
    Value(Quantity, Matcher),
    /// Compares the difference since the scope began.
    Change(Quantity, Matcher),
    ListItems {
        name: String,
        items: Vec<String>,
    },
    /// Whether some item matches.
    ListContains {
        name: String,
        matcher: Matcher,
        is_expected: bool,
    },
    /// Whether an instance of the sprite `name` has touched `other` in the scope. The negation considers only the present.
    Touching {
        name: String,
        other: String,
        is_expected: bool,
    },
    /// Whether some event in the scope matches.
    Event {
        kind: EventKind,
        matcher: Matcher,
        is_expected: bool,
    },
    /// Whether no script is running.
    Stopped(bool),
    /// Whether the drawing has lines, and the length of each matches.
    LineLengths(Matcher),
    /// Whether the drawing has corners, and the angle of each matches.
    CornerAngles(Matcher),
    Picture {
        path: PathBuf,
        image: RgbaImage,
        tolerance_percent: f64,
    },
}

/// The result of evaluating an expectation, as the parts of "expected SUBJECT to PREDICATE, found ACTUAL".
pub struct Evaluation {
    pub is_true: bool,
    pub subject: String,
    pub predicate: String,
    pub actual: String,
}

/// Returns whether `items` equal `expected`, and a description of them.
fn compare_items(items: impl ExactSizeIterator<Item = String> + Clone, expected: &[String]) -> (bool, String) {
    let is_different =
        |(_, (expected, actual)): &(usize, (&String, String))| !Matcher::equal_to((*expected).clone()).matches(actual);
    let detail = match (1..).zip(expected.iter().zip(items.clone())).find(is_different) {
        Some((item_number, (_, actual))) => format!("whose item {item_number} is {}", format_value(&actual)),
        None if items.len() == expected.len() => return (true, format_list(items)),
        None => format!("which has {}", format_count(items.len(), "item")),
    };
    (false, format!("{}, {detail}", format_list(items)))
}

/// Returns whether at most `tolerance_percent` of the stage's pixels differ from `expected`, and a description of it.
fn compare_stage(player: &mut Player, expected: &RgbaImage, tolerance_percent: f64) -> Result<(bool, String), Error> {
    let scale = f64::from(expected.width()) / f64::from(player.machine().settings().stage_size[0]);
    let actual = player.screenshot(PictureOptions { scale, ..PictureOptions::default() })?;
    if actual.dimensions() != expected.dimensions() {
        return Ok((false, format!("a stage with another aspect ratio, {}x{}", actual.width(), actual.height())));
    }
    let pixel_pairs = expected.pixels().zip(actual.pixels());
    let different =
        pixel_pairs.filter(|(a, b)| (0..3).any(|channel| a[channel].abs_diff(b[channel]) > CHANNEL_THRESHOLD));
    let percent = 100.0 * different.count() as f64 / actual.pixels().len() as f64;
    Ok((percent <= tolerance_percent, format!("{percent:.2}% of it different")))
}

fn compare_value(subject: String, matcher: &Matcher, actual: &str) -> Evaluation {
    let (is_true, predicate) = (matcher.matches(actual), format!("be {matcher}"));
    Evaluation { is_true, subject, predicate, actual: format_value(actual) }
}

fn compare_change(quantity: &Quantity, matcher: &Matcher, change: &str) -> Evaluation {
    let predicate = match &*matcher.to_string() {
        "above 0" => "increase".to_owned(),
        "below 0" => "decrease".to_owned(),
        "anything but 0" => "change".to_owned(),
        "0" => "stay the same".to_owned(),
        amount => format!("change by {amount}"),
    };
    let actual = if change == "0" { "no change".to_owned() } else { format!("a change of {change}") };
    Evaluation { is_true: matcher.matches(change), subject: quantity.to_string(), predicate, actual }
}

fn compare_each(subject: &str, matcher: &Matcher, numbers: &[f64]) -> Evaluation {
    let values = numbers.iter().map(f64::to_string);
    Evaluation {
        is_true: !numbers.is_empty() && values.clone().all(|value| matcher.matches(&value)),
        subject: subject.to_owned(),
        predicate: format!("be {matcher}"),
        actual: if numbers.is_empty() { "none".to_owned() } else { format_list(values) },
    }
}

fn format_obstacle(name: &str) -> String {
    match parse_color(name) {
        Some(_) => format!("the colour {name}"),
        None if name == "edge" => "the edge".to_owned(),
        None => format!("\"{name}\""),
    }
}

impl Expectation {
    /// Returns whether this can change from true to false but never back, so that waiting for it would be pointless.
    pub fn is_irreversible(&self) -> bool {
        matches!(self, Self::Event { is_expected: false, .. })
    }

    /// Returns whether evaluating it needs the pen layer.
    pub fn needs_pen_layer(&self) -> bool {
        match self {
            Self::Value(quantity, _) | Self::Change(quantity, _) => matches!(quantity, Quantity::Pen(_)),
            Self::Touching { other, .. } => parse_color(other).is_some(),
            _ => matches!(self, Self::LineLengths(_) | Self::CornerAngles(_) | Self::Picture { .. }),
        }
    }

    pub fn evaluate(&self, inspector: &mut Inspector, scope: &mut Scope) -> Result<Evaluation, TestFailure> {
        let create_evaluation =
            |(is_true, actual), subject: String, predicate: String| Evaluation { is_true, subject, predicate, actual };
        let mut bind = |matcher| Matcher::bind_operands(matcher, |source| inspector.read_quantity(source));
        Ok(match self {
            Self::Value(quantity, matcher) => {
                compare_value(quantity.to_string(), &*bind(matcher)?, &inspector.read_quantity(quantity)?)
            }
            Self::Change(quantity, matcher) => {
                compare_change(quantity, &*bind(matcher)?, &inspector.read_change(quantity, scope)?)
            }
            Self::ListItems { name, items } => create_evaluation(
                compare_items(inspector.iterate_items(name)?, items),
                format!("list \"{name}\""),
                format!("be {}", format_list(items.iter())),
            ),
            Self::ListContains { name, matcher, is_expected } => {
                let (matcher, items) = (bind(matcher)?, inspector.iterate_items(name)?);
                create_evaluation(
                    (items.clone().any(|item| matcher.matches(&item)) == *is_expected, format_list(items)),
                    format!("{} item of list \"{name}\"", if *is_expected { "an" } else { "no" }),
                    format!("be {matcher}"),
                )
            }
            Self::Touching { name, other, is_expected } => {
                let frame = if *is_expected { scope.contact_frame } else { u64::MAX };
                let has_touched = inspector.has_touched_after(name, other, frame)?;
                create_evaluation(
                    (has_touched == *is_expected, if has_touched { "touching" } else { "not touching" }.to_owned()),
                    format!("\"{name}\"{}", if *is_expected { "" } else { " not" }),
                    format!("touch {}", format_obstacle(other)),
                )
            }
            Self::Event { kind, matcher, is_expected } => {
                let (matcher, events) = (bind(matcher)?, &inspector.observer.events);
                let has_match = events.has_match_after(*kind, &matcher, scope.event_frame);
                let actual = match has_match {
                    true => "that one did".to_owned(),
                    false => events.format_events_after(*kind, scope.event_frame),
                };
                create_evaluation(
                    (has_match == *is_expected, actual),
                    format!("{} sprite", if *is_expected { "a" } else { "no" }),
                    format!("have {} {matcher}", kind.key()),
                )
            }
            Self::Stopped(is_expected) => {
                let is_stopped = !inspector.player.machine().is_busy();
                let describe = |is_stopped| if is_stopped { "stopped" } else { "running" };
                create_evaluation(
                    (is_stopped == *is_expected, format!("it {}", describe(is_stopped))),
                    "the project".to_owned(),
                    format!("be {}", describe(*is_expected)),
                )
            }
            Self::LineLengths(matcher) => {
                let matcher = bind(matcher)?;
                compare_each("the length of each line", &matcher, &inspector.measure_drawing()?.list_lengths())
            }
            Self::CornerAngles(matcher) => {
                let matcher = bind(matcher)?;
                compare_each("the angle inside each corner", &matcher, &inspector.measure_drawing()?.list_angles())
            }
            Self::Picture { path, image, tolerance_percent } => create_evaluation(
                compare_stage(&mut inspector.player, image, *tolerance_percent)?,
                "the stage".to_owned(),
                format!("match {} within {tolerance_percent}%", path.display()),
            ),
        })
    }
}

/// Sets the baseline in `scope` of each change that `expectations` compare.
pub fn record_baselines<'a>(
    expectations: impl Iterator<Item = &'a Expectation>,
    inspector: &mut Inspector,
    scope: &mut Scope,
) -> Result<(), TestFailure> {
    for expectation in expectations {
        if let Expectation::Change(quantity, _) = expectation {
            inspector.read_change(quantity, scope)?;
        }
    }
    Ok(())
}

/// Returns a mismatch unless all of `condition` is true. If `is_negated`, returns one only if all of it is true.
pub fn find_mismatch(
    condition: &[Expectation],
    is_negated: bool,
    inspector: &mut Inspector,
    scope: &mut Scope,
) -> Result<Option<Mismatch>, TestFailure> {
    let (mut claims, mut findings) = (Vec::new(), Vec::new());
    for expectation in condition {
        let Evaluation { is_true, subject, predicate, actual } = expectation.evaluate(inspector, scope)?;
        if !is_true {
            return Ok((!is_negated).then(|| Mismatch { expected: format!("{subject} to {predicate}"), actual }));
        }
        claims.push(format!("{subject} {}to {predicate}", if claims.is_empty() { "never " } else { "" }));
        findings.push(actual);
    }
    Ok(is_negated.then(|| Mismatch { expected: claims.join(" and also "), actual: findings.join(" and ") }))
}
