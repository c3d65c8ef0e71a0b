//! The single values of a project that a scenario can compare.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Property {
    X,
    Y,
    Direction,
    Size,
    Costume,
    CostumeNumber,
    Visible,
    Says,
    Clones,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PenMetric {
    Lines,
    Closed,
    Width,
    Height,
    Colors,
    Stamps,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Quantity {
    Variable(String),
    ListLength(String),
    Property { sprite: String, property: Property },
    Backdrop,
    Pen(PenMetric),
}

impl Property {
    /// In the order of the variants.
    pub const BY_KEY: [(&str, Self); 9] = [
        ("x", Self::X),
        ("y", Self::Y),
        ("direction", Self::Direction),
        ("size", Self::Size),
        ("costume", Self::Costume),
        ("costume_number", Self::CostumeNumber),
        ("visible", Self::Visible),
        ("says", Self::Says),
        ("clones", Self::Clones),
    ];
}

impl PenMetric {
    pub const BY_KEY: [(&str, Self); 6] = [
        ("lines", Self::Lines),
        ("closed", Self::Closed),
        ("width", Self::Width),
        ("height", Self::Height),
        ("colors", Self::Colors),
        ("stamps", Self::Stamps),
    ];
}

impl Quantity {
    /// Returns whether the difference of two of its values is meaningful.
    pub fn is_numeric(&self) -> bool {
        use Property::{Costume, Says, Visible};
        !matches!(
            self,
            Self::Property { property: Costume | Visible | Says, .. } | Self::Backdrop | Self::Pen(PenMetric::Closed)
        )
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Variable(name) => write!(formatter, "variable \"{name}\""),
            Self::ListLength(name) => write!(formatter, "the length of list \"{name}\""),
            Self::Property { sprite, property } => {
                write!(formatter, "{} of \"{sprite}\"", Property::BY_KEY[*property as usize].0)
            }
            Self::Backdrop => formatter.write_str("the backdrop"),
            Self::Pen(metric) => formatter.write_str(match metric {
                PenMetric::Lines => "the number of straight lines drawn",
                PenMetric::Closed => "\"the drawing is closed\"",
                PenMetric::Width => "the width of the drawing",
                PenMetric::Height => "the height of the drawing",
                PenMetric::Colors => "the number of pen colours",
                PenMetric::Stamps => "the number of stamps",
            }),
        }
    }
}
