//! `pounce judge`.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use crate::workspace::{CommandOutput, Workspace, assert_contains};

const END_OF_INPUT: &str = "scratch-vm encountered an error: Could not read input: End of file reached\n";

fn run_judge(source: &str, flags: &str, stdin: &[u8]) -> CommandOutput {
    let workspace = Workspace::with_project(source);
    workspace.write("input", stdin);
    let mut command = workspace.create_pounce_command(&format!("judge {flags} p.sb3"));
    let output = command.stdin(std::fs::File::open(workspace.path("input")).unwrap()).output().unwrap();
    assert_eq!(workspace.list_directory(""), ["input", "p.sb3"]);
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    CommandOutput { code: output.status.code(), stdout, stderr }
}

#[test]
fn say_ends_a_line_and_think_does_not() {
    let source = r#"var long on whenflagclicked() {
        think("a"); thinkforsecs(1 / 3, 1000000000); say(""); say(""); sayforsecs(1 == 1, 1000000000)
        long = ""; repeat 400 { long = join(long, "é") } say(long)
    }"#;
    let expected = format!("a0.3333333333333333\n\ntrue\n{}\n", "é".repeat(400));
    for flags in ["", "--buffer-stdout"] {
        assert_eq!(run_judge(source, flags, b"").assert_output(0, &expected).stderr, "");
    }
}

#[test]
fn ask_reads_tokens_and_lines() {
    let source = r#"def read(question) { askandwait(question); think(join(answer(), "|")) }
        on whenflagclicked() { read("read_token"); read("read_token"); forever { read("READ_TOKEN") } }"#;
    let input = " \t\u{B}\n007\u{C}\r\nñ rest \r\nb\rc\n\nlast".as_bytes();
    assert_eq!(run_judge(source, "", input).assert_output(1, "007|ñ| rest |b|c||last|").stderr, END_OF_INPUT);
    assert_eq!(run_judge(source, "", b"1 \n").assert_output(1, "1|").stderr, END_OF_INPUT);
    assert_eq!(run_judge(source, "--buffer-stdout", input).assert_output(1, "").stderr, END_OF_INPUT);
}

#[test]
fn input_and_lists_may_exceed_every_buffer_and_limit() {
    let source = r#"var sum list numbers on whenflagclicked() {
        askandwait("read_token")
        repeat answer() { askandwait("read_token"); addtolist(answer(), numbers); sum += answer() }
        say(sum); say(#numbers)
    }"#;
    let input = String::from_iter([200_001].into_iter().chain(1..=200_001).map(|number| format!("{number}\r\n")));
    run_judge(source, "", input.as_bytes()).assert_output(0, "20000300001\n200001\n");
}

#[test]
fn loops_do_not_yield_but_waits_do() {
    let source = r#"var done
        on whenflagclicked() { repeat 2 { think("a") } wait_until(done == 1); broadcastandwait("m"); think("d"); stop("all") }
        on whenflagclicked() { repeat 2 { think("b") } wait(3600); done = 1; forever { wait(1) } }
        on whenbroadcastreceived("m") { repeat 2 { think("c"); if done == 2 { stop("this script") } done = 2 } think("!") }"#;
    run_judge(source, "", b"").assert_output(0, "aabbccd");
}

#[test]
fn output_is_flushed_before_a_read_blocks() {
    let workspace = Workspace::with_project(r#"on whenflagclicked() { say("guess"); askandwait(""); say(answer()) }"#);
    let mut child =
        workspace.create_pounce_command("judge p.sb3").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    assert_eq!(lines.next().unwrap().unwrap(), "guess");
    child.stdin.as_mut().unwrap().write_all(b"higher\n").unwrap();
    assert_eq!(lines.next().unwrap().unwrap(), "higher");
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_failure_is_one_line_with_the_prefix_that_judges_match() {
    let workspace = Workspace::with_project(r#"on whenflagclicked() { say("ran") }"#);
    workspace.write("empty.sb3", "");
    workspace.write_project("music.sb3", "on whenflagclicked() { setTempo(60) }");
    assert_eq!(workspace.run_pounce("judge p.sb3 --check").assert_output(0, "").stderr, "");
    for (arguments, expected) in [
        ("empty.sb3", "scratch-vm encountered an error: this file is empty"),
        ("--check empty.sb3", "Not a valid Scratch file: this file is empty"),
        ("music.sb3", "Not a valid Scratch file: Can not use extension music\n"),
        ("music.sb3 --check", "Not a valid Scratch file: Can not use extension music\n"),
        ("p.sb3 --chek", "error: "),
    ] {
        let stderr = workspace.run_pounce(&format!("judge {arguments}")).assert_output(1, "").stderr;
        assert!(stderr.starts_with(expected) && stderr.lines().count() == 1, "{stderr}");
    }
}

#[cfg(unix)]
#[test]
fn the_executable_is_the_judge_under_the_name_scratch_run() {
    let workspace = Workspace::with_project(r#"on whenflagclicked() { think("ran") }"#);
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_pounce"), workspace.path("scratch-run")).unwrap();
    workspace.run_shell("./scratch-run --buffer-stdout p.sb3").assert_output(0, "ran");
    workspace.run_shell("./scratch-run --version").assert_output(0, &format!("{}\n", env!("CARGO_PKG_VERSION")));
    assert_contains(&workspace.run_shell("./scratch-run").assert_exit_code(0), "Usage: ./scratch-run");
}
