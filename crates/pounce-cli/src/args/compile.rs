//! The flags that control loading and compilation.

use clap::{Args, ValueEnum};
use pounce_core::{CodeOptions, Dialect, Form, Limits, Options, Strategy, Tier, Writable};
use pounce_session::console;

use super::values::parse_byte_size;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Compatibility {
    /// Reject TurboWarp's blocks, ignore its stored settings, and limit lists to 200,000 items
    Scratch,
    /// Accept TurboWarp's blocks and stored settings
    Turbowarp,
}

#[derive(Clone, Copy, ValueEnum)]
enum Backend {
    /// Start in the interpreter, and compile hot code in the background
    Auto,
    /// Interpret all code
    Interp,
    /// Compile all code with Cranelift
    Cranelift,
    /// Compile all code with LLVM
    Llvm,
}

#[derive(Args)]
#[command(next_help_heading = "Compiler")]
pub struct CompileArgs {
    /// The engine whose behaviour to follow
    #[arg(long, value_name = "ENGINE", default_value = "turbowarp", overrides_with_all = ["scratch_compat", "turbowarp_compat"], help_heading = "Settings")]
    compatibility: Compatibility,
    /// The same as --compatibility scratch
    #[arg(long, overrides_with_all = ["compatibility", "turbowarp_compat"], help_heading = "Settings")]
    scratch_compat: bool,
    /// The same as --compatibility turbowarp
    #[arg(long, overrides_with_all = ["compatibility", "scratch_compat"], help_heading = "Settings", hide_short_help = true)]
    turbowarp_compat: bool,
    /// Run a project that has unsupported blocks: their commands do nothing, and their reporters are empty
    #[arg(long, help_heading = "Settings")]
    skip_unsupported_blocks: bool,
    /// The backend that executes scripts; it never changes a result
    #[arg(long, default_value = "auto", hide_short_help = true)]
    backend: Backend,
    /// The optimisation level: 0 only legalises, 1 adds type inference and CSE, 2 runs every pass, 3 also asks more of LLVM
    #[arg(long, value_name = "0..3", default_value_t = CodeOptions::default().level, value_parser = clap::value_parser!(u8).range(0..=3), hide_short_help = true)]
    opt_level: u8,
    /// Reverse-lower LoopSignal MIR to a plain control-flow graph before any pass
    #[arg(long, hide_short_help = true)]
    no_loop_signal_ir: bool,
    /// Neither read nor write the machine code cache
    #[arg(long, hide_short_help = true)]
    no_cache: bool,
    /// The maximum uncompressed size of project.json or of an asset, such as 2G
    #[arg(long, value_name = "SIZE", default_value = "1G", value_parser = parse_byte_size, help_heading = "Limits", hide_short_help = true)]
    unpack_limit: usize,
    /// The maximum nesting depth of blocks
    #[arg(long, value_name = "N", default_value_t = Limits::default().nesting, help_heading = "Limits", hide_short_help = true)]
    nesting_limit: usize,
}

impl CompileArgs {
    /// Returns the options for a run that is not rendered, and in which the host sets no variable.
    pub fn to_options(&self) -> Options {
        let is_scratch =
            self.scratch_compat || (self.compatibility == Compatibility::Scratch && !self.turbowarp_compat);
        let strategy = match self.backend {
            Backend::Auto => Strategy::Tiered,
            Backend::Interp => Strategy::Only(Tier::Interpreter),
            Backend::Cranelift => Strategy::Only(Tier::Baseline),
            Backend::Llvm if pounce_core::HAS_LLVM => Strategy::Only(Tier::Optimizing),
            Backend::Llvm => {
                console::report("warning", "this build has no LLVM, so Cranelift compiles the code");
                Strategy::Only(Tier::Baseline)
            }
        };
        Options {
            dialect: if is_scratch { Dialect::Scratch } else { Dialect::TurboWarp },
            skip_unsupported_blocks: self.skip_unsupported_blocks,
            code: CodeOptions { strategy, level: self.opt_level, ..CodeOptions::default() },
            form: if self.no_loop_signal_ir { Form::Plain } else { Form::LoopSignal },
            cache: Options::user_cache().filter(|_| !self.no_cache),
            limits: Limits {
                unpacked_bytes: self.unpack_limit as u64,
                nesting: self.nesting_limit,
                ..Limits::default()
            },
            writable: Writable::Only(Vec::new()),
            drawn: false,
            ..Options::default()
        }
    }
}
