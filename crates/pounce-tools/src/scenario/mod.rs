//! Scenarios: tests of a project, as steps in a TOML file. docs/test.md specifies the format.

mod answer;
mod drawing;
mod error;
mod event_log;
mod executor;
mod expectation;
mod failure;
mod inspector;
mod invariants;
mod matcher;
mod model;
mod monitor;
mod names;
mod observer;
mod parser;
mod pointer;
mod quantity;
mod replay;
mod schema;
mod template;
mod watchdog;

pub use error::ScenarioError;
pub use executor::TestRun;
pub use failure::{Mismatch, TestFailure};
pub use model::Test;
pub(crate) use observer::is_observer_block;
pub use parser::parse_scenario;
pub use replay::Replay;
pub use schema::format_schema;
pub use template::{print_template, write_template};
pub(crate) use watchdog::Watchdog;
