//! `pounce emit`.

use std::path::PathBuf;

use clap::Args;
use pounce_core::{Backends, Compiled, ListingFormat};
use pounce_session::files::{self, FileSet, OutputFile};
use pounce_session::{Error, ExitStatus};

use crate::CommandResult;
use crate::args::CompileArgs;
use crate::args::values::{Choice, create_choice_parser};

const EXAMPLES: &str = "\
Examples:
  pounce emit game.sb3 --format ast
  pounce emit game.sb3 --format asm --backend cranelift -o game.s";

const FORMATS: &[Choice<ListingFormat>] = &[
    ("ast", ListingFormat::Ast, "The scripts, as the editor shows them"),
    ("blocks", ListingFormat::Blocks, "One line per block; line numbers match LLVM's debug locations"),
    ("mir", ListingFormat::Mir, "LoopSignal MIR"),
    ("cfg", ListingFormat::Cfg, "The optimised and legalised MIR that the backends receive"),
    ("clif", ListingFormat::Clif, "Cranelift IR"),
    ("llvm-ir", ListingFormat::LlvmIr, "Optimised LLVM IR"),
    ("asm", ListingFormat::Asm, "Assembly from --backend, or else from the highest tier"),
];

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct EmitArgs {
    /// An .sb3, .sb2 or project.json file, a directory, a packaged game (HTML or zip), or - for standard input
    project: PathBuf,
    /// The stage of compilation to print
    #[arg(long, short, value_parser = create_choice_parser(FORMATS))]
    format: ListingFormat,
    /// The file to write, or - for standard output
    #[arg(long, short, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    #[command(flatten)]
    compile: CompileArgs,
}

impl EmitArgs {
    pub fn run(self, backends: Backends) -> CommandResult {
        FileSet::default().add_project(&self.project).add_outputs([&self.output]).check()?;
        let compiled = Compiled::load(|limits| files::load_project(&self.project, limits), &self.compile.to_options());
        let listing = compiled.map_err(Error::in_file(&self.project))?.emit_listing(self.format, backends)?;
        OutputFile::create(&self.output)?.finish_with(listing)?;
        Ok(ExitStatus::Success)
    }
}
