//! What projects do. One binary, because each would link LLVM again.

mod extensions;
mod files;
mod limits;
mod links;
mod manual;
mod memory;
mod nesting;
mod parallel;
mod random;
mod real_time;
mod recorded;
mod speculation;
