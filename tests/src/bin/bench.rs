//! `cargo xtask bench`: times the kernels beside TurboWarp, or counts their instructions.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Output};
use std::time::Instant;

use clap::Parser;
use pounce_tests::{Outcome, find_difference, reference};

type BenchResult<T> = Result<T, Box<dyn Error>>;

const BASELINE: &str = "kernels/instructions.json";
const TOLERANCE: f64 = 1.05;

/// Times the kernels beside TurboWarp, or counts their instructions.
#[derive(Parser)]
struct Bench {
    /// Only the kernels whose names contain this
    #[arg(long, default_value = "")]
    only: String,
    /// Take the best of this many runs
    #[arg(long, default_value_t = 3)]
    runs: usize,
    /// Count MIR and executed instructions, and warn where they are 5% above the stored baseline
    #[arg(long)]
    instructions: bool,
    /// Store those counts as the baseline
    #[arg(long, requires = "instructions")]
    bless: bool,
    /// The `extensions` directory of TurboWarp's gallery. Without it, the kernels that use an extension are not timed
    #[arg(long, value_name = "DIRECTORY")]
    gallery: Option<String>,
    /// Flags for `pounce run`
    #[arg(last = true)]
    flags: Vec<String>,
}

fn get_name(kernel: &Path) -> String {
    kernel.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

impl Bench {
    /// The projects in tests/kernels. Those in the text notation are first written to `directory`.
    fn list_kernels(&self, directory: &Path) -> BenchResult<Vec<PathBuf>> {
        let mut kernels = Vec::new();
        for entry in std::fs::read_dir(reference::path("kernels"))? {
            let path = entry?.path();
            match path.extension().filter(|_| get_name(&path).contains(&self.only)).and_then(|end| end.to_str()) {
                Some("sb3") => kernels.push(path),
                Some("txt") => {
                    let (source, sb3) =
                        (std::fs::read_to_string(&path)?, directory.join(get_name(&path)).with_extension("sb3"));
                    let needs_gallery =
                        !self.instructions && scratch_notation::to_json(&source)?["extensionURLs"].is_object();
                    if self.gallery.is_some() || !needs_gallery {
                        std::fs::write(&sb3, scratch_notation::to_sb3(&source)?)?;
                        kernels.push(sb3);
                    }
                }
                _ => {}
            }
        }
        kernels.sort_by_key(|kernel| get_name(kernel));
        Ok(kernels)
    }

    /// Runs the pounce that was built beside this program, under `wrapper` if that is not empty.
    fn run(&self, wrapper: &[&str], kernel: &Path, flags: &[&str]) -> BenchResult<Output> {
        let pounce = std::env::current_exe()?.with_file_name("pounce").to_string_lossy().into_owned();
        let words = [wrapper, &[&pounce, "run", "--headless", "--deterministic", "--no-cache"], flags].concat();
        let output = Command::new(words[0]).args(&words[1..]).args(&self.flags).arg(kernel).output()?;
        if output.status.success() { Ok(output) } else { Err(String::from_utf8_lossy(&output.stderr).into()) }
    }

    /// Returns whether every kernel ends in TurboWarp's state.
    fn time_kernels(&self, kernels: &[PathBuf], directory: &Path) -> BenchResult<bool> {
        println!("{:<18}{:>14}{:>11}{:>8}", "kernel", "TurboWarp ms", "pounce ms", "ratio");
        let (mut log_sum, mut all_agree, state) = (0.0, true, directory.join("state.json"));
        let mut reference_flags = vec!["--engine", "turbowarp", "--no-draw"];
        reference_flags.extend(self.gallery.iter().flat_map(|directory| ["--gallery", directory]));
        for kernel in kernels {
            self.run(&[], kernel, &["--dump-state", &state.to_string_lossy()])?;
            let ours = Outcome { states: vec![std::fs::read_to_string(&state)?], ..Outcome::default() };
            let (mut turbowarp_ms, mut pounce_ms, mut difference) = (f64::MAX, f64::MAX, None);
            for _ in 0..self.runs {
                let run = reference::run(std::slice::from_ref(kernel), &reference_flags)?.remove(0);
                difference = find_difference(&Outcome { states: run.states, ..Outcome::default() }, &ours);
                let start_time = Instant::now();
                self.run(&[], kernel, &[])?;
                (turbowarp_ms, pounce_ms) =
                    (turbowarp_ms.min(run.summary.run_ms), pounce_ms.min(start_time.elapsed().as_secs_f64() * 1e3));
            }
            (log_sum, all_agree) = (log_sum + (turbowarp_ms / pounce_ms).ln(), all_agree && difference.is_none());
            let difference = difference.map(|difference| format!("  WRONG {difference}")).unwrap_or_default();
            println!(
                "{:<18}{turbowarp_ms:>14.0}{pounce_ms:>11.0}{:>7.1}x{difference}",
                get_name(kernel),
                turbowarp_ms / pounce_ms
            );
        }
        println!("{:<43}{:>7.1}x", "geometric mean", (log_sum / kernels.len() as f64).exp());
        Ok(all_agree)
    }

    /// One backend on one thread, so that the counts repeat.
    fn count_instructions(&self, kernels: &[PathBuf], directory: &Path) -> BenchResult<()> {
        let stored = std::fs::read_to_string(reference::path(BASELINE))?;
        let mut baseline: BTreeMap<String, BTreeMap<String, u64>> = serde_json::from_str(&stored)?;
        let report = directory.join("counts");
        let to_report = format!("--cachegrind-out-file={}", report.display());
        let valgrind = ["valgrind", "--quiet", "--log-fd=1", "--tool=cachegrind", "--cache-sim=no", &to_report];
        for kernel in kernels {
            let output = self.run(&valgrind, kernel, &["--backend=llvm", "--threads=1", "--emit-metrics=json"])?;
            let metrics: serde_json::Value = serde_json::from_slice(&output.stderr)?;
            let mir = metrics["compiled"]["llvm"]["instructions"].as_u64().ok_or("counting needs a build with LLVM")?;
            let counts = std::fs::read_to_string(&report)?;
            let executed = counts.rsplit_once("summary:").ok_or("valgrind gave no summary")?.1.trim().parse()?;
            for (metric, count) in [("MIR", mir), ("executed", executed)] {
                let known =
                    baseline.entry(get_name(kernel)).or_default().insert(metric.to_owned(), count).unwrap_or(count);
                let ratio = count as f64 / known as f64;
                let warning = if ratio > TOLERANCE { "  warning: worse than the baseline" } else { "" };
                println!("{:<18}{metric:<9}{count:>12}{:>+7.1}%{warning}", get_name(kernel), 100.0 * (ratio - 1.0));
            }
        }
        if self.bless {
            std::fs::write(reference::path(BASELINE), serde_json::to_string_pretty(&baseline)? + "\n")?;
        }
        Ok(())
    }
}

fn main() -> BenchResult<ExitCode> {
    let (bench, directory) = (Bench::parse(), tempfile::tempdir()?);
    let kernels = bench.list_kernels(directory.path())?;
    if bench.instructions {
        bench.count_instructions(&kernels, directory.path())?;
    } else if !bench.time_kernels(&kernels, directory.path())? {
        return Ok(ExitCode::FAILURE);
    }
    Ok(ExitCode::SUCCESS)
}
