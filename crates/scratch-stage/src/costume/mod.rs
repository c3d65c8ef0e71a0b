//! A project's costumes, and the data derived from them on demand.

mod metrics;
mod store;

pub use metrics::MipLevel;
pub(crate) use metrics::{CostumeKind, Metrics};
pub(crate) use store::Costumes;
pub use store::{CostumeId, CostumeSource};
