//! The keywords of the text form.

use loopsignal_abi::{PointKind, Type};

use crate::ir::{Cost, Level, Purity};

pub(super) const TYPES: [(&str, Type); 5] = [
    ("bool", Type::Bool),
    ("int", Type::Int),
    ("float", Type::Float),
    ("value", Type::Value),
    ("signal", Type::Signal),
];

pub(super) const LEVELS: [(&str, Level); 3] =
    [("lowered", Level::Lowered), ("ssa", Level::Ssa), ("machine", Level::Machine)];

pub(super) const PURITIES: [(&str, Purity); 5] = [
    ("pure", Purity::Pure),
    ("observes", Purity::Observes),
    ("loads", Purity::Loads),
    ("acts", Purity::Acts),
    ("stores", Purity::Stores),
];

pub(super) const COSTS: [(&str, Cost); 3] =
    [("constant", Cost::Constant), ("unbounded", Cost::Unbounded), ("fallible", Cost::Fallible)];

pub(super) const POINT_KINDS: [(&str, PointKind); 4] = [
    ("yield", PointKind::Yield),
    ("call", PointKind::Call),
    ("warp_poll", PointKind::WarpPoll),
    ("safepoint", PointKind::Safepoint),
];

pub(super) fn get_keyword<T: PartialEq>(keywords: &[(&'static str, T)], variant: T) -> &'static str {
    keywords.iter().find(|(_, candidate)| *candidate == variant).expect("the table lists every variant").0
}
