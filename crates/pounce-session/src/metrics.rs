//! `--emit-metrics` and `--verbose`.

use std::time::Duration;

use loopsignal_mir::{Function, Op, Role, TerminatorKind};
use pounce_core::{CompilationRecord, Player, Tier};
use serde_json::{Value, json};

use crate::{console, platform};

fn to_milliseconds(duration: Duration) -> f64 {
    duration.as_micros() as f64 / 1000.0
}

fn count_mir(functions: &[Function]) -> Value {
    let blocks = || functions.iter().flat_map(|function| &function.blocks);
    let non_entry_blocks = functions.iter().flat_map(|function| &function.blocks[1..]);
    let instructions = functions.iter().flat_map(Function::insts);
    json!({
        "functions": functions.len(),
        "blocks": blocks().count(),
        "instructions": functions.iter().map(Function::size).sum::<usize>(),
        "phis": non_entry_blocks.map(|block| block.params.len()).sum::<usize>(),
        "loop.begin": blocks().filter(|block| matches!(block.role, Role::Begin(_))).count(),
        "loop.iter": instructions.filter(|inst| matches!(inst.op, Op::Iter(_))).count(),
        "loop.branch": blocks().filter(|block| matches!(block.end.kind, TerminatorKind::Signal(_))).count(),
        "loop.end": blocks().filter(|block| matches!(block.role, Role::End(_))).count(),
    })
}

fn summarize_backend(compilations: &[CompilationRecord], backend_name: &str) -> Value {
    let records = || compilations.iter().filter(|record| record.backend_name == backend_name);
    json!({
        "units": records().count(),
        "instructions": records().map(|record| record.instruction_count).sum::<usize>(),
        "passes_ms": to_milliseconds(records().map(|record| record.pass_duration).sum()),
        "backend_ms": to_milliseconds(records().map(|record| record.backend_duration).sum()),
    })
}

/// Returns the counts and timings of `player`'s run, whose frames took `run_time`.
pub fn collect_metrics(player: &Player, run_time: Duration) -> Value {
    let (machine, log, timings) = (player.machine(), player.compilation_log(), player.compiled().timings());
    let program = machine.program();
    let backends = player.backend_names().map(|name| (name, summarize_backend(&log.compilations, name)));
    let scripts = program.scripts.iter().zip(machine.start_counts()).map(|(script, start_count)| {
        json!({
            "sprite": program[script.sprite].info.name,
            "hat": program.title(script),
            "block": program[script.hat].id,
            "starts": start_count,
        })
    });
    json!({
        "mir": count_mir(&player.compiled().plan().module().functions),
        "stages_ms": {
            "load": to_milliseconds(timings.load),
            "resolve": to_milliseconds(timings.resolve),
            "lower": to_milliseconds(timings.lower),
            "analyse": to_milliseconds(timings.analyse),
        },
        "compiled": Value::from_iter(backends),
        "failed_units": log.failures.len(),
        "run_ms": to_milliseconds(run_time),
        "frames": machine.frames(),
        "parallel": {"batches": machine.batches().batches, "tasks": machine.batches().tasks},
        "peak_memory_bytes": platform::get_peak_memory(),
        "scripts": Value::from_iter(scripts),
    })
}

/// Reports on standard error which scripts are parallel-safe, which units were compiled to machine code, and which failed.
pub fn report_compilations(player: &Player) {
    let (program, log) = (player.compiled().program(), player.compilation_log());
    for (script, conflict) in program.scripts.iter().zip(program.find_parallel_conflicts()) {
        let verdict = conflict.map_or("parallel".to_owned(), |node| {
            format!("not parallel, because of block {:?} ({})", node.id, node.block.opcode)
        });
        let (sprite, title) = (&program[script.sprite].info.name, program.title(script));
        console::report("script", format_args!("{sprite}: {title}: {verdict}"));
    }
    for record in log.compilations.iter().filter(|record| record.tier != Tier::Interpreter) {
        let CompilationRecord { entry, instruction_count, .. } = record;
        let name = &player.compiled().plan().module().functions[entry.function().index()].name;
        let [start, duration] =
            [record.start_time, record.pass_duration + record.backend_duration].map(to_milliseconds);
        console::report(
            record.backend_name,
            format_args!("at {start:.1} ms, in {duration:.1} ms, {instruction_count} instructions: {name} ({entry})"),
        );
    }
    for failure in log.failures {
        let message = format!("failed on {}, which runs in a lower tier: {}", failure.function_name, failure.error);
        console::report(failure.backend_name, message);
    }
}
