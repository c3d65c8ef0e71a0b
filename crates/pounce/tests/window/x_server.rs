//! An X server with no window manager, so that a window is placed in its top left corner.

use std::io::{BufRead, BufReader, IoSlice};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use x11rb::connection::{Connection, RequestConnection};
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{self, ClientMessageEvent, ConnectionExt, EventMask, ImageFormat, PropMode};
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;

/// Only a test that fails waits this long.
pub const TIMEOUT: Duration = Duration::from_secs(90);

#[track_caller]
pub fn wait_until<T>(description: &str, mut poll: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + TIMEOUT;
    loop {
        if let Some(found) = poll() {
            return found;
        }
        assert!(Instant::now() < deadline, "timed out waiting for {description}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// Kills the process on drop.
pub struct ChildGuard(pub Child);

impl Drop for ChildGuard {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

pub struct XServer {
    pub display: String,
    connection: RustConnection,
    _process: ChildGuard,
}

impl XServer {
    pub fn start() -> Self {
        let mut server = Command::new("Xvfb");
        server.args(["-displayfd", "1", "-screen", "0", "1280x900x24", "-nolisten", "tcp", "-terminate"]);
        let mut server =
            ChildGuard(server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("xvfb is installed"));
        let number = BufReader::new(server.0.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        let display = format!(":{number}");
        Self { connection: x11rb::connect(Some(&display)).unwrap().0, display, _process: server }
    }

    /// Runs xdotool with the space-separated `arguments`.
    pub fn xdotool(&self, arguments: &str) -> Option<String> {
        let mut command = Command::new("xdotool");
        command.args(arguments.split(' ')).env("DISPLAY", &self.display).env("LC_ALL", "C.UTF-8");
        let output = command.output().expect("xdotool is installed");
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }

    pub fn root(&self) -> u32 {
        self.connection.setup().roots[0].root
    }

    pub fn read_pixel(&self, [x, y]: [i16; 2]) -> [u8; 3] {
        let image = self.connection.get_image(ImageFormat::Z_PIXMAP, self.root(), x, y, 1, 1, u32::MAX);
        let bytes = image.unwrap().reply().unwrap().data;
        [bytes[2], bytes[1], bytes[0]]
    }

    /// Returns whether another client has grabbed the pointer.
    pub fn is_pointer_grabbed(&self) -> bool {
        let (mode, none, now) = (xproto::GrabMode::ASYNC, x11rb::NONE, x11rb::CURRENT_TIME);
        let grab = self.connection.grab_pointer(false, self.root(), EventMask::NO_EVENT, mode, mode, none, none, now);
        let status = grab.unwrap().reply().unwrap().status;
        self.connection.ungrab_pointer(now).unwrap().check().unwrap();
        status == xproto::GrabStatus::ALREADY_GRABBED
    }

    /// Returns the cursor's width, height and hotspot, and its ARGB pixels, through the XFIXES extension.
    pub fn read_cursor(&self) -> ([u16; 4], Vec<u32>) {
        const QUERY_VERSION: u8 = 0;
        const GET_CURSOR_IMAGE: u8 = 4;
        let extension = self.connection.extension_information("XFIXES").unwrap().unwrap().major_opcode;
        let send = |opcode, arguments: &[[u8; 4]]| {
            let length = (1 + arguments.len() as u16).to_ne_bytes();
            let request = [&[extension, opcode], &length, arguments.as_flattened()].concat();
            let cookie = self.connection.send_request_with_reply::<u8>(&[IoSlice::new(&request)], Vec::new());
            cookie.unwrap().raw_reply().unwrap()
        };
        send(QUERY_VERSION, &[4, 0].map(u32::to_ne_bytes));
        let reply = send(GET_CURSOR_IMAGE, &[]);
        let geometry = std::array::from_fn(|index| u16::from_ne_bytes(reply[12..].as_chunks().0[index]));
        (geometry, reply[32..].as_chunks().0.iter().copied().map(u32::from_ne_bytes).collect())
    }

    fn intern_atom(&self, name: &str) -> u32 {
        self.connection.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom
    }

    fn send(&self, window: u32, event: impl Into<[u8; 32]>) {
        self.connection.send_event(false, window, EventMask::NO_EVENT, event).unwrap().check().unwrap();
    }

    fn send_client_message(&self, window: u32, kind: &str, data: [u32; 5]) {
        self.send(window, ClientMessageEvent::new(32, window, self.intern_atom(kind), data));
    }

    /// Sends WM_DELETE_WINDOW, as a close button does.
    pub fn close(&self, window: u32) {
        self.send_client_message(window, "WM_PROTOCOLS", [self.intern_atom("WM_DELETE_WINDOW"), 0, 0, 0, 0]);
    }

    /// Destroys `window` without notice, which invalidates its surface.
    pub fn destroy(&self, window: u32) {
        self.connection.destroy_window(window).unwrap().check().unwrap();
    }

    /// Drops `file` on `window` through the XDND protocol.
    pub fn drop_file(&self, window: u32, file: &Path) {
        const VERSION: u32 = 5 << 24;
        let source = self.own_selection("XdndSelection");
        self.send_client_message(window, "XdndEnter", [source, VERSION, self.intern_atom("text/uri-list"), 0, 0]);
        self.send_client_message(window, "XdndPosition", [source, 0, 0, 0, self.intern_atom("XdndActionCopy")]);
        self.send_selection(&format!("file://{}\r\n", file.display()));
        self.send_client_message(window, "XdndDrop", [source, 0, 0, 0, 0]);
    }

    /// Takes ownership of `selection`, such as the clipboard, and returns the owning window.
    pub fn own_selection(&self, selection: &str) -> u32 {
        let (owner, class) = (self.connection.generate_id().unwrap(), xproto::WindowClass::INPUT_ONLY);
        self.connection.create_window(0, owner, self.root(), 0, 0, 1, 1, 0, class, 0, &Default::default()).unwrap();
        self.connection
            .set_selection_owner(owner, self.intern_atom(selection), x11rb::CURRENT_TIME)
            .unwrap()
            .check()
            .unwrap();
        owner
    }

    /// Answers the next selection request with `text`.
    pub fn send_selection(&self, text: &str) {
        let request =
            wait_until("a request for the selection", || match self.connection.poll_for_event().unwrap()? {
                Event::SelectionRequest(request) => Some(request),
                _ => None,
            });
        let xproto::SelectionRequestEvent { time, requestor, selection, target, property, .. } = request;
        self.connection.change_property8(PropMode::REPLACE, requestor, property, target, text.as_bytes()).unwrap();
        let response_type = xproto::SELECTION_NOTIFY_EVENT;
        let reply =
            xproto::SelectionNotifyEvent { response_type, sequence: 0, time, requestor, selection, target, property };
        self.send(requestor, reply);
    }
}
