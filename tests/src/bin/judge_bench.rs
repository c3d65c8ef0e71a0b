//! Times `pounce judge` on a project that sums a million input numbers. Uses the pounce that was built beside it.

use std::error::Error;
use std::fs::{self, File};
use std::process::Command;
use std::time::{Duration, Instant};

const NUMBER_COUNT: u64 = 1_000_000;
const RUN_COUNT: usize = 5;
const SOURCE: &str = r#"var sum on whenflagclicked() {
    askandwait("read_token")
    repeat answer() { askandwait("read_token"); sum += answer() }
    say(sum)
}"#;

fn main() -> Result<(), Box<dyn Error>> {
    let directory = tempfile::tempdir()?;
    let [project_path, input_path] = ["sum.sb3", "input.txt"].map(|name| directory.path().join(name));
    // Up to nine digits, so that most tokens are too long for an inline string.
    let numbers = (1..=NUMBER_COUNT).map(|index| index * 997);
    fs::write(&project_path, scratch_notation::to_sb3(SOURCE)?)?;
    fs::write(
        &input_path,
        String::from_iter([NUMBER_COUNT].into_iter().chain(numbers.clone()).map(|number| format!("{number}\n"))),
    )?;
    let (expected, mut best_time) = (format!("{}\n", numbers.sum::<u64>()), Duration::MAX);
    for _ in 0..RUN_COUNT {
        let mut command = Command::new(std::env::current_exe()?.with_file_name("pounce"));
        let start_time = Instant::now();
        let output = command.arg("judge").arg(&project_path).stdin(File::open(&input_path)?).output()?;
        best_time = best_time.min(start_time.elapsed());
        if output.stdout != expected.as_bytes() {
            return Err(format!("expected the output {expected:?}, found {output:?}").into());
        }
    }
    // The judge has one thread, so its wall time bounds its CPU time.
    println!("sum of {NUMBER_COUNT} numbers: {} ms, best of {RUN_COUNT}", best_time.as_millis());
    Ok(())
}
