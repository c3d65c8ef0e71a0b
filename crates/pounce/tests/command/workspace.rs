//! A temporary directory in which a test runs the command.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub struct Workspace(TempDir);

#[derive(Debug)]
pub struct CommandOutput {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Workspace {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// Creates a workspace with `p.sb3`, built from `source` in the text notation.
    pub fn with_project(source: &str) -> Self {
        let workspace = Self::new();
        workspace.write_project("p.sb3", source);
        workspace
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn write_project(&self, name: &str, source: &str) {
        self.write(name, scratch_notation::to_sb3(source).unwrap());
    }

    pub fn write_archive(&self, name: &str, files: &[(&str, &[u8])]) {
        let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
        for (name, contents) in files {
            archive.start_file(name, zip::write::SimpleFileOptions::DEFAULT).unwrap();
            archive.write_all(contents).unwrap();
        }
        self.write(name, archive.finish().unwrap().into_inner());
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Returns the sorted file names in `directory`.
    pub fn list_directory(&self, directory: &str) -> Vec<String> {
        let entries = std::fs::read_dir(self.path(directory)).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// Returns a command for `program` whose working, cache and data directories are in the workspace.
    pub fn create_command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.0.path())
            .env("HOME", self.0.path())
            .env_remove("DISPLAY")
            .env_remove("WAYLAND_DISPLAY");
        command.env("XDG_CACHE_HOME", self.path("cache")).env("XDG_DATA_HOME", self.path("data"));
        command
    }

    /// Returns a command for `pounce` with the space-separated `arguments`.
    pub fn create_pounce_command(&self, arguments: &str) -> Command {
        let mut command = self.create_command(env!("CARGO_BIN_EXE_pounce"));
        command.args(arguments.split(' ').filter(|argument| !argument.is_empty()));
        command
    }

    pub fn run_pounce(&self, arguments: &str) -> CommandOutput {
        CommandOutput::capture(&mut self.create_pounce_command(arguments))
    }

    /// Runs `p.sb3` headless with `flags`.
    pub fn run_headless(&self, flags: &str) -> CommandOutput {
        self.run_pounce(&format!("run p.sb3 --headless {flags}"))
    }

    /// Runs a Bash `script` in which `$POUNCE` is the command.
    pub fn run_shell(&self, script: &str) -> CommandOutput {
        CommandOutput::capture(
            self.create_command("bash").args(["-c", script]).env("POUNCE", env!("CARGO_BIN_EXE_pounce")),
        )
    }
}

impl CommandOutput {
    pub fn capture(command: &mut Command) -> Self {
        Self::capture_with_stdin(command, b"")
    }

    pub fn capture_with_stdin(command: &mut Command, stdin: &[u8]) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(stdin).unwrap();
        let output = child.wait_with_output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code(), stdout, stderr }
    }

    /// Asserts the exit code, and returns standard output.
    #[track_caller]
    pub fn assert_exit_code(self, expected: i32) -> String {
        assert_eq!(self.code, Some(expected), "{}{}", self.stdout, self.stderr);
        self.stdout
    }

    #[track_caller]
    pub fn assert_output(self, code: i32, stdout: &str) -> Self {
        assert_eq!((self.code, self.stdout.as_str()), (Some(code), stdout), "{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn assert_stderr_contains(self, expected: &str) -> Self {
        assert_contains(&self.stderr, expected);
        self
    }

    /// Asserts the exit code, and parses standard output.
    #[track_caller]
    pub fn parse_json(self, code: i32) -> Value {
        serde_json::from_str(&self.assert_exit_code(code)).unwrap()
    }

    /// Asserts exit code 1, with `message` on standard error.
    #[track_caller]
    pub fn assert_error(self, message: &str) {
        self.assert_stderr_contains(message).assert_exit_code(1);
    }
}

#[track_caller]
pub fn assert_contains(text: &str, expected: &str) {
    assert!(text.contains(expected), "{expected:?} is not in:\n{text}");
}

/// Parses a whole XML document. Returns the name of each element and the value of each attribute.
pub fn parse_xml(xml: &str) -> (Vec<String>, Vec<String>) {
    use quick_xml::events::Event;
    let (mut reader, mut names, mut values) = (quick_xml::Reader::from_str(xml), Vec::new(), Vec::new());
    loop {
        match reader.read_event().unwrap() {
            Event::Eof => return (names, values),
            Event::Start(element) | Event::Empty(element) => {
                names.push(element.name().as_ref().to_owned());
                for attribute in element.attributes() {
                    let raw = attribute.unwrap().value.into_owned();
                    values.push(quick_xml::escape::unescape(&raw).unwrap().into_owned());
                }
            }
            _ => {}
        }
    }
}
