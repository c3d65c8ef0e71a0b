//! `cargo xtask fuzz`: compares every backend, and the real Scratch, on random projects.

use std::error::Error;
use std::process::ExitCode;

use clap::Parser;
use pounce::{Dialect, Strategy, Tier};
use pounce_tests::{BackendConfig, Case, Outcome, find_difference, reference};
use scratch_notation::random_project;

const FRAMES: u64 = 12;
/// How many projects share one browser.
const BATCH: usize = 100;

/// Compares every backend, and the real Scratch, on random projects.
#[derive(Parser)]
struct Fuzz {
    /// The first seed
    #[arg(long, default_value_t = 0)]
    from: u64,
    /// How many projects
    #[arg(long, default_value_t = 2000)]
    count: u64,
    /// Compare only the backends with each other
    #[arg(long, conflicts_with = "only_scratch")]
    only_backends: bool,
    /// Compare only with Scratch
    #[arg(long)]
    only_scratch: bool,
    /// Print the first project that each comparison would use, and stop
    #[arg(long)]
    print: bool,
}

fn case(source: &str) -> Case {
    Case { frames: FRAMES, ..Case::new(source) }
}

fn compare_backends(seed: u64) -> Option<String> {
    case(&random_project(seed, seed % 2 == 1)).run_on_all_backends(seed).map_or_else(Some, |outcome| outcome.error)
}

fn compare_with_scratch(seeds: &[u64]) -> Result<Vec<Option<String>>, Box<dyn Error>> {
    let directory = tempfile::tempdir()?;
    let cases: Vec<_> = seeds.iter().map(|&seed| case(&random_project(seed, false))).collect();
    let paths: Vec<_> = seeds.iter().map(|seed| directory.path().join(format!("{seed}.sb3"))).collect();
    paths.iter().zip(&cases).try_for_each(|(path, case)| std::fs::write(path, &case.sb3))?;
    let frames: Vec<_> = (1..=FRAMES).map(|frame| frame.to_string()).collect();
    let runs = reference::run(
        &paths,
        &["--frames", &FRAMES.to_string(), "--dump-at", &frames.join(","), "--timeout", "1200"],
    )?;
    let compare = |(mut case, run): (Case, reference::Run)| {
        (case.options.dialect, case.continues_while_idle) = (Dialect::Scratch, true);
        let config = BackendConfig::new(Strategy::Only(Tier::Interpreter));
        find_difference(&Outcome { said: run.said, states: run.states, error: None }, &case.run_with(config))
    };
    Ok(cases.into_iter().zip(runs).map(compare).collect())
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let fuzz = Fuzz::parse();
    if fuzz.print {
        print!("{}", random_project(fuzz.from, fuzz.only_backends && fuzz.from % 2 == 1));
        return Ok(ExitCode::SUCCESS);
    }
    let (mut passed, mut failed) = (0, 0);
    let mut report = |seed: u64, against: &str, difference: Option<String>| match difference {
        Some(difference) => {
            println!("seed {seed}, against {against}: {difference}");
            failed += 1;
        }
        None => passed += 1,
    };
    for seeds in (fuzz.from..fuzz.from + fuzz.count).collect::<Vec<_>>().chunks(BATCH) {
        if !fuzz.only_scratch {
            seeds.iter().for_each(|&seed| report(seed, "the backends", compare_backends(seed)));
        }
        if !fuzz.only_backends {
            seeds
                .iter()
                .zip(compare_with_scratch(seeds)?)
                .for_each(|(&seed, difference)| report(seed, "Scratch", difference));
        }
        eprintln!("up to seed {}", seeds[seeds.len() - 1]);
    }
    println!("{passed} passed, {failed} failed");
    Ok(if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
