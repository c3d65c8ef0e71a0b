//! The groups of flags that several commands share.

mod compile;
mod data;
mod offline;
mod outputs;
mod settings;
pub mod values;

pub use compile::CompileArgs;
pub use data::PresetArgs;
pub use offline::OfflineArgs;
pub use outputs::OutputArgs;
pub use settings::SettingArgs;

/// Puts a command's `after_help`, which holds its examples, before the flags.
pub const HELP_TEMPLATE: &str = "{about}{after-help}\n\n{usage-heading} {usage}\n\n{all-args}\n";
