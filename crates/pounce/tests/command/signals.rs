//! A run that is cut short ends cleanly: it leaves no partial output, temporary file or child process.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::workspace::Workspace;

pub const SIGNALS: [i32; 3] = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP];
const ENDLESS: &str = "on whenflagclicked() { forever { n += 1; addtolist(n, L) say(n) changexby(1) } }";

/// Spawns `command`, and waits for its first line of output.
pub fn spawn_and_read_line(command: &mut Command) -> (Child, String) {
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let line = BufReader::new(child.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    (child, line)
}

fn send_signal(child: &Child, signal: i32) {
    // SAFETY: `kill` has no preconditions, and the pid is still the child's because it has not been waited for.
    unsafe { libc::kill(child.id() as i32, signal) };
}

/// Sends `signal` to `child`, asserts the exit code for it, and returns the rest of standard output.
#[track_caller]
pub fn stop_with_signal(child: Child, signal: i32) -> String {
    send_signal(&child, signal);
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(128 + signal), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
fn wait_until<T>(mut poll: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(90);
    loop {
        if let Some(value) = poll() {
            return value;
        }
        assert!(Instant::now() < deadline, "timed out");
        std::thread::sleep(Duration::from_millis(20));
    }
}

fn has_temporary_file(workspace: &Workspace) -> bool {
    workspace.list_directory("").iter().any(|name| name.starts_with(".pounce-"))
}

#[test]
fn a_signal_leaves_the_existing_output() {
    let workspace = Workspace::with_project(ENDLESS);
    workspace.write("list.txt", "complete");
    for signal in SIGNALS {
        let mut command = workspace.create_pounce_command("run p.sb3 --headless --write-list L=list.txt --no-cache");
        stop_with_signal(spawn_and_read_line(&mut command).0, signal);
        assert_eq!(workspace.read("list.txt"), "complete");
        assert_eq!(workspace.list_directory(""), ["list.txt", "p.sb3"]);
    }
}

#[test]
fn a_signal_removes_the_temporary_files_of_every_command() {
    let workspace = Workspace::with_project("def spin() warp { forever { n += 1 } } on whenflagclicked() { spin() }");
    for arguments in [
        "record p.sb3 -o frames",
        "record p.sb3 -o video.mp4",
        "build p.sb3 -o game --warm-up 900",
        "run - --headless --dump-state state",
    ] {
        let mut command = workspace.create_pounce_command(&format!("{arguments} --no-cache"));
        let mut child = command.env("TMPDIR", workspace.path("")).stdin(Stdio::piped()).spawn().unwrap();
        let _open_stdin = child.stdin.take();
        wait_until(|| has_temporary_file(&workspace).then_some(()));
        stop_with_signal(child, libc::SIGTERM);
        assert!(workspace.list_directory("").iter().all(|name| name == "p.sb3" || name == "cache"), "{arguments}");
    }
}

#[test]
fn test_workers_end_with_their_parent() {
    let workspace = Workspace::with_project("def spin() warp { forever { n += 1 } } on whenflagclicked() { spin() }");
    workspace.write("s.toml", "test = [{ steps = [{ wait = 1 }] }]");
    for signal in [libc::SIGTERM, libc::SIGHUP, libc::SIGKILL] {
        let mut command = workspace.create_pounce_command("test s.toml p.sb3 --timeout 900 --report r.csv");
        let child = command.stderr(Stdio::piped()).spawn().unwrap();
        let has_worker =
            |task: std::fs::DirEntry| std::fs::read(task.path().join("children")).is_ok_and(|pids| !pids.is_empty());
        wait_until(|| {
            std::fs::read_dir(format!("/proc/{}/task", child.id())).ok()?.flatten().any(has_worker).then_some(())
        });
        send_signal(&child, signal);
        // The worker inherits standard error, so this returns only when it has exited too.
        let code = child.wait_with_output().unwrap().status.code();
        if signal != libc::SIGKILL {
            assert_eq!((code, has_temporary_file(&workspace)), (Some(128 + signal), false));
        }
    }
}

#[test]
fn sighup_stays_ignored_under_nohup() {
    let workspace = Workspace::with_project(ENDLESS);
    let mut command = workspace.create_command("nohup");
    let (child, _) = spawn_and_read_line(command.args([env!("CARGO_BIN_EXE_pounce"), "run", "p.sb3", "--headless"]));
    send_signal(&child, libc::SIGHUP);
    stop_with_signal(child, libc::SIGTERM);
}

#[test]
fn a_closed_pipe_ends_the_run_without_an_error() {
    let workspace = Workspace::with_project(ENDLESS);
    let (mut child, _) = spawn_and_read_line(&mut workspace.create_pounce_command("run p.sb3 --headless --no-cache"));
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn a_full_disk_leaves_the_existing_output() {
    let workspace = Workspace::with_project(ENDLESS);
    let run = "run p.sb3 --headless --deterministic --no-cache --frames 2000";
    for arguments in [&format!("{run} --dump-state"), &format!("{run} --screenshot"), "build p.sb3 --warm-up 0 -o"] {
        workspace.write("output", "complete");
        // A file size limit fails a write as a full disk does.
        workspace
            .run_shell(&format!("trap '' XFSZ; ulimit -f 1; exec $POUNCE {arguments} output"))
            .assert_error("cannot write");
        assert_eq!((workspace.read("output").as_str(), has_temporary_file(&workspace)), ("complete", false));
    }
}
