//! Text that replaces a sprite's costume, as in TurboWarp's Animated Text extension.

mod layout;
mod style;
mod wrap;

pub use layout::escape_text;
pub(crate) use layout::{TextLayout, WidthCache};
pub(crate) use style::ScaledText;
pub use style::{Alignment, Text};
pub use wrap::wrap_text;
