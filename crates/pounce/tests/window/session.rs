//! A project in a temporary directory, and the command that runs it in a window.

use std::io::{BufRead, BufReader, Read};
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};
use std::sync::mpsc::{self, Receiver};

use tempfile::TempDir;

use crate::x_server::{ChildGuard, TIMEOUT, XServer, wait_until};

pub const RED: [u8; 3] = [255, 0, 0];
pub const BLUE: [u8; 3] = [0, 0, 255];
pub const WHITE: [u8; 3] = [255; 3];
pub const BAR_HEIGHT: i16 = 32;
pub const FLAG: [i16; 2] = [16, 16];
pub const PAUSE: [i16; 2] = [48, 16];
pub const STOP: [i16; 2] = [80, 16];
pub const TURBO: [i16; 2] = [112, 16];

/// Converts stage coordinates to a pixel of a window at scale 1.
pub fn stage_to_window(x: i16, y: i16) -> [i16; 2] {
    [240 + x, BAR_HEIGHT + 180 - y]
}

/// Converts a monitor's coordinates, from the stage's top left corner, to a pixel of a window at scale 1.
pub fn overlay_to_window(x: i16, y: i16) -> [i16; 2] {
    [x, BAR_HEIGHT + y]
}

/// A temporary directory that holds game.sb3.
pub struct Workspace(TempDir);

impl Workspace {
    pub fn with_project(source: &str) -> Self {
        let workspace = Self(TempDir::new().unwrap());
        workspace.write_project(source);
        workspace
    }

    pub fn write_project(&self, source: &str) {
        std::fs::write(self.path("game.sb3"), scratch_notation::to_sb3(source).unwrap()).unwrap();
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Returns the command with `arguments`, and no display.
    pub fn create_pounce_command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_pounce"));
        command.args(arguments.split_whitespace()).current_dir(&self.0).env("XDG_CACHE_HOME", self.path("cache"));
        // Whatever desktop runs the tests, they reach neither its speakers, its dialogs, its browser nor its saved data.
        let bus = format!("unix:path={}", self.path("no-bus").display());
        let programs = format!("{}:{}", self.0.path().display(), std::env::var("PATH").unwrap());
        command
            .env("BROWSER", self.path("browser"))
            .env("XDG_DATA_HOME", self.path("data"))
            .env("ALSA_CONFIG_PATH", self.path("alsa.conf"))
            .env("DBUS_SESSION_BUS_ADDRESS", bus)
            .env("PATH", programs);
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET").stdin(Stdio::null());
        command
    }

    /// Runs the project headless, and asserts that it succeeds.
    pub fn run_headless(&self, flags: &str) -> Output {
        let output = self.create_pounce_command(&format!("run game.sb3 --headless {flags}")).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        output
    }
}

/// Reads the lines of a stream on a thread.
pub struct LineReader {
    receiver: Receiver<String>,
    pub lines: Vec<String>,
}

impl LineReader {
    fn spawn(stream: impl Read + Send + 'static) -> Self {
        let (sender, receiver) = mpsc::channel();
        std::thread::spawn(move || {
            BufReader::new(stream).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Self { receiver, lines: Vec::new() }
    }

    /// Waits for a line that starts with `prefix`, and returns the rest of it.
    #[track_caller]
    pub fn wait_for_line(&mut self, prefix: &str) -> String {
        let deadline = std::time::Instant::now() + TIMEOUT;
        while let Ok(line) = self.receiver.recv_timeout(deadline.saturating_duration_since(std::time::Instant::now())) {
            self.lines.push(line.clone());
            if let Some(rest) = line.strip_prefix(prefix) {
                return rest.to_owned();
            }
        }
        panic!(
            "no line starts with {prefix:?}; the last were {:?}",
            &self.lines[self.lines.len().saturating_sub(10)..]
        );
    }

    /// Waits for the end of the stream, and returns all its lines.
    pub fn read_to_end(&mut self) -> &[String] {
        self.lines.extend(self.receiver.iter());
        &self.lines
    }
}

pub struct WindowSession {
    process: ChildGuard,
    pub stdout: LineReader,
    pub stderr: LineReader,
    pub window: u32,
    pub server: XServer,
    pub workspace: Workspace,
}

impl WindowSession {
    /// Plays a project in a window of the stage's own size.
    pub fn start_project(source: &str, flags: &str) -> Self {
        Self::start(Workspace::with_project(source), &format!("run game.sb3 --echo --mute --stage-scale 1 {flags}"), 1)
    }

    /// Runs the command on a display with `scale_factor`, and waits until its window has the focus.
    pub fn start(workspace: Workspace, arguments: &str, scale_factor: u8) -> Self {
        let (server, mut command) = (XServer::start(), workspace.create_pounce_command(arguments));
        command.env("DISPLAY", &server.display).env("WINIT_X11_SCALE_FACTOR", scale_factor.to_string());
        let mut process = ChildGuard(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap());
        let (stdout, stderr) =
            (LineReader::spawn(process.0.stdout.take().unwrap()), LineReader::spawn(process.0.stderr.take().unwrap()));
        let window = wait_until("a window", || server.xdotool("search --onlyvisible --name pounce")?.parse().ok());
        let session = Self { process, stdout, stderr, window, server, workspace };
        session.run_xdotool(&format!("windowfocus --sync {window}"));
        session
    }

    #[track_caller]
    pub fn run_xdotool(&self, arguments: &str) {
        self.server.xdotool(arguments).expect(arguments);
    }

    pub fn click(&self, [x, y]: [i16; 2]) {
        self.run_xdotool(&format!("mousemove {x} {y} click 1"));
    }

    pub fn drag(&self, [x, y]: [i16; 2], [to_x, to_y]: [i16; 2]) {
        self.run_xdotool(&format!("mousemove {x} {y} mousedown 1 mousemove {to_x} {to_y} mouseup 1"));
    }

    #[track_caller]
    pub fn wait_for_pixel(&self, position: [i16; 2], color: [u8; 3]) {
        wait_until(&format!("{color:?} at {position:?}"), || (self.server.read_pixel(position) == color).then_some(()));
    }

    /// Waits until a question box is in the window.
    #[track_caller]
    pub fn wait_for_question(&self) {
        self.wait_for_pixel(overlay_to_window(442, 312), [0x85, 0x5C, 0xD6]);
    }

    /// Closes the window, and returns the exit code.
    pub fn close(&mut self) -> Option<i32> {
        self.server.close(self.window);
        self.wait_for_exit()
    }

    /// Sends SIGINT, and returns the exit code.
    pub fn interrupt(&mut self) -> Option<i32> {
        // SAFETY: `kill` has no preconditions, and the pid is still the child's because it has not been waited for.
        unsafe { libc::kill(self.process.0.id() as i32, libc::SIGINT) };
        self.wait_for_exit()
    }

    pub fn wait_for_exit(&mut self) -> Option<i32> {
        wait_until("the command to end", || self.process.0.try_wait().unwrap()).code()
    }
}
