//! `cargo xtask`: builds, tests and measures pounce. It has no dependencies, so that it starts at once.

#![forbid(unsafe_code)]

mod dist;
mod system;

use std::path::Path;
use std::process::{Command, ExitCode};

use system::{Features, Requirements};

const USAGE: &str = "\
usage: cargo xtask TASK [ARGS]

  run ARGS     build pounce, optimised, and call `pounce run ARGS`
  build        only build it, as target/release/pounce
  dist         make a release archive in target/dist
  test [ARGS]  run every test, passing ARGS to `cargo test`
  lint         check formatting, clippy and the documentation
  fuzz [ARGS]  compare backends, and Scratch itself, on random projects (needs Node 26)
  bench [ARGS] time the kernels beside TurboWarp (needs Node 26), or count their instructions
  expect FILE  write into a file of tests/recorded the real engine's results
  sb3 IN OUT   convert a project in the text notation to an .sb3 file";

/// An error is the exit code.
type TaskResult = Result<(), u8>;

fn workspace_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is in the workspace")
}

fn execute(command: &mut Command) -> TaskResult {
    match command.status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(status.code().map_or(1, |code| code as u8)),
        Err(error) => {
            eprintln!("xtask: cannot run {:?}: {error}", command.get_program());
            Err(1)
        }
    }
}

/// Returns a cargo command for this workspace that keeps the working directory.
fn create_cargo_command(subcommand: &str, features: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.arg(subcommand).arg("--manifest-path").arg(workspace_root().join("Cargo.toml")).args(features);
    command
}

/// Builds the command, and beside it the player that `pounce build` copies.
fn build(requirements: Requirements) -> Result<Features, u8> {
    let features = system::install_requirements(requirements);
    execute(create_cargo_command("build", &features.to_package_flags("pounce")).arg("--release")).map(|()| features)
}

/// Runs one of the tools in tests/src/bin, which use the built command.
fn run_tool(name: &str, requirements: Requirements, args: &[String]) -> TaskResult {
    let features = build(requirements)?;
    execute(
        create_cargo_command("run", &features.to_package_flags("pounce-tests"))
            .args(["--quiet", "--release", "--bin", name])
            .arg("--")
            .args(args),
    )
}

fn lint() -> TaskResult {
    let features = system::install_requirements(Requirements::Build).to_workspace_flags();
    execute(create_cargo_command("fmt", &["--all", "--check"]).current_dir(workspace_root()))?;
    // The release profile shares its build scripts and procedural macros with the tests.
    execute(create_cargo_command("clippy", &features).args([
        "--release",
        "--all-targets",
        "--",
        "--deny",
        "warnings",
    ]))?;
    execute(
        create_cargo_command("doc", &features)
            .args(["--release", "--no-deps", "--lib"])
            .env("RUSTDOCFLAGS", "--deny warnings"),
    )
}

fn main() -> ExitCode {
    let args: Vec<_> = std::env::args().skip(1).collect();
    let result = match args.split_first().map(|(task, args)| (task.as_str(), args)) {
        Some(("run", args)) => build(Requirements::Build).and_then(|features| {
            execute(
                create_cargo_command("run", &features.to_package_flags("pounce"))
                    .args(["--quiet", "--release", "--", "run"])
                    .args(args),
            )
        }),
        Some(("build", [])) => build(Requirements::Build).map(drop),
        Some(("test", args)) => execute(
            create_cargo_command("test", &system::install_requirements(Requirements::Tests).to_workspace_flags())
                .arg("--release")
                .args(args),
        ),
        Some(("dist", [])) => dist::create_release(),
        Some(("lint", [])) => lint(),
        Some((name @ ("fuzz" | "bench" | "expect"), args)) => run_tool(name, Requirements::Reference, args),
        Some(("sb3", args)) => run_tool("sb3", Requirements::Build, args),
        _ => {
            eprintln!("{USAGE}");
            Err(2)
        }
    };
    result.map_or_else(ExitCode::from, |()| ExitCode::SUCCESS)
}
