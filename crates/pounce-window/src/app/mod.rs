//! The event loop's state, and its handling of updates from the project thread.

mod consent;
mod draw;
mod events;
mod handler;
mod pointer;
mod requests;

use std::sync::Arc;
use std::time::{Duration, Instant};

use overlay::{Overlay, Painter};
use scratch_runtime::{Input, Prompt};
use winit::dpi::LogicalSize;
use winit::event_loop::{ActiveEventLoop, EventLoopProxy};
use winit::keyboard::ModifiersState;
use winit::monitor::MonitorHandle;
use winit::window::{Fullscreen, Window};

pub use handler::EventHandler;

use self::consent::Consent;
use self::pointer::Pointer;
use crate::channel::{Frame, PlayerHandle, Request, Update};
use crate::error::Error;
use crate::file_dialog;
use crate::keyboard::Keyboard;
use crate::layout::{Layout, TOOLBAR_HEIGHT};
use crate::mouse::Mouse;
use crate::options::WindowOptions;
use crate::page::Page;
use crate::screen::Screen;
use crate::surface::Surface;
use crate::toolbar::Control;

const NAME: &str = "pounce";
const DEFAULT_STAGE_SIZE: [u32; 2] = [480, 360];
const NOTICE_DURATION: Duration = Duration::from_secs(8);

enum Content {
    Page(Page),
    Stage(Frame),
}

struct App {
    options: WindowOptions,
    window: Arc<Window>,
    surface: Surface,
    painter: Painter,
    widget_input: egui_winit::State,
    remote: PlayerHandle,
    content: Content,
    /// The egui id of the latest stage texture.
    stage_texture: Option<egui::TextureId>,
    /// The size of the latest project's stage.
    stage: [u32; 2],
    overlay: Overlay,
    keyboard: Keyboard,
    modifiers: ModifiersState,
    mouse: Mouse,
    pointer: Pointer,
    shows_project_cursor: bool,
    consent: Consent,
    title: String,
    /// Whether the window is resized when a script resizes the stage.
    follows_stage_size: bool,
    /// False from when the user leaves full screen until the next click on the stage, so no project can trap them.
    may_enter_fullscreen: bool,
    is_closing: bool,
    is_paused: bool,
    start_time: Instant,
    redraw_at: Option<Instant>,
    /// The thread of the latest file dialog.
    dialog: Option<std::thread::JoinHandle<()>>,
    /// A message for the user, and the time at which it expires.
    notice: Option<(String, Instant)>,
    proxy: EventLoopProxy<Update>,
}

/// Returns the window size for `stage` at `scale`, or by default at the largest scale that fits `display`.
fn compute_window_size(stage: [u32; 2], scale: Option<f64>, display: Option<MonitorHandle>) -> LogicalSize<f64> {
    let [width, height] = stage.map(f64::from);
    let size = |scale: f64| LogicalSize::new(width * scale, height * scale + f64::from(TOOLBAR_HEIGHT));
    let display = display.map(|display| display.size().to_logical::<f64>(display.scale_factor()));
    let fits = |&scale: &f64| {
        display.is_none_or(|all| size(scale).width <= 0.9 * all.width && size(scale).height <= 0.85 * all.height)
    };
    size(scale.or([2.0, 1.5, 1.0, 0.5].into_iter().find(fits)).unwrap_or(0.25))
}

impl App {
    fn new(
        event_loop: &ActiveEventLoop,
        options: WindowOptions,
        proxy: EventLoopProxy<Update>,
    ) -> Result<(Self, Screen), Error> {
        let display = event_loop.primary_monitor().or_else(|| event_loop.available_monitors().next());
        let title = options.title.clone().unwrap_or_else(|| NAME.into());
        let attributes = Window::default_attributes()
            .with_title(&title)
            .with_inner_size(compute_window_size(DEFAULT_STAGE_SIZE, options.scale, display))
            .with_min_inner_size(LogicalSize::new(8.0 * TOOLBAR_HEIGHT, 3.0 * TOOLBAR_HEIGHT))
            .with_fullscreen(options.full_screen.then_some(Fullscreen::Borderless(None)));
        let window = Arc::new(event_loop.create_window(attributes).map_err(Error::window)?);
        let surface = Surface::new(&window, event_loop)?;
        let (gpu, failure_proxy) = (surface.gpu.clone(), proxy.clone());
        gpu.set_failure_callback(move |reason| drop(failure_proxy.send_event(Update::GpuFailed(reason))));

        let painter = Painter::new(&gpu, surface.config.format);
        // egui times a click by the draws that follow its events, and a slow draw must not cancel it.
        painter.context().options_mut(|options| options.input_options.max_click_duration = f64::INFINITY);
        let widget_input = egui_winit::State::new(
            painter.context().clone(),
            egui::ViewportId::ROOT,
            &window,
            Some(window.scale_factor() as f32),
            None,
            Some(gpu.device.limits().max_texture_dimension_2d as usize),
        );
        let (sender, requests) = std::sync::mpsc::channel();
        let remote = PlayerHandle { sender, shared: Arc::default() };
        let screen = Screen {
            gpu,
            requests,
            remote: remote.clone(),
            window: proxy.clone(),
            shows_monitors: !options.hides_monitors,
            view_state: Default::default(),
        };
        let app = Self {
            options,
            window,
            surface,
            painter,
            widget_input,
            remote,
            content: Content::Page(Page::Welcome),
            stage_texture: None,
            stage: DEFAULT_STAGE_SIZE,
            overlay: Overlay::default(),
            keyboard: Keyboard::default(),
            modifiers: ModifiersState::empty(),
            mouse: Mouse::default(),
            pointer: Pointer::default(),
            shows_project_cursor: false,
            consent: Consent::default(),
            title,
            follows_stage_size: true,
            may_enter_fullscreen: true,
            is_closing: false,
            is_paused: false,
            start_time: Instant::now(),
            redraw_at: None,
            dialog: None,
            notice: None,
            proxy,
        };
        app.remote.shared.lock_state().viewport_size = app.layout().get_viewport_size();
        app.publish_window_state();
        Ok((app, screen))
    }

    fn layout(&self) -> Layout {
        Layout { window: self.surface.size(), pixels_per_point: self.window.scale_factor() as f32, stage: self.stage }
    }

    fn frame(&self) -> Option<&Frame> {
        match &self.content {
            Content::Stage(frame) => Some(frame),
            Content::Page(_) => None,
        }
    }

    fn send_inputs(&self, inputs: impl IntoIterator<Item = Input>) {
        inputs.into_iter().for_each(|input| self.remote.send(Request::Input(input)));
    }

    fn show_loading(&mut self, name: String, step: &'static str, progress: f32) {
        let since = match self.content {
            Content::Page(Page::Loading { since, .. }) => since,
            _ => Instant::now(),
        };
        if self.options.title.is_none() {
            self.set_title(&format!("{name} - {NAME}"));
            self.publish_window_state();
        }
        self.show_page(Page::Loading { name, step, progress, since });
    }

    /// Shows `page`, and discards what the previous project had requested.
    fn show_page(&mut self, page: Page) {
        self.set_pointer_locked(false);
        (self.overlay, self.pointer, self.consent) = Default::default();
        (self.is_paused, self.follows_stage_size) = (false, true);
        self.show(Content::Page(page));
    }

    fn show_frame(&mut self, frame: Frame) {
        if self.frame().is_none_or(|last| last.stage_texture != frame.stage_texture) {
            self.stage_texture = Some(self.painter.register_texture(&frame.stage_texture, self.stage_texture));
        }
        let stage = frame.readouts.stage_size;
        if std::mem::replace(&mut self.stage, stage) != stage && (self.follows_stage_size || self.frame().is_none()) {
            self.resize(compute_window_size(stage, self.options.scale, self.window.current_monitor()));
        }
        self.show(Content::Stage(frame));
    }

    fn show(&mut self, content: Content) {
        self.content = content;
        self.window.request_redraw();
    }

    fn activate_control(&mut self, control: Control) {
        match control {
            Control::Flag | Control::Stop => {
                self.send_inputs([if control == Control::Flag { Input::Flag } else { Input::Stop }]);
                self.set_paused(false);
            }
            Control::Pause => self.set_paused(!self.is_paused),
            Control::Turbo => self.send_inputs(self.frame().map(|frame| Input::Turbo(!frame.is_turbo))),
            Control::Open if self.options.opens_files => self.open_file_dialog(None),
            Control::Open => {}
            Control::FullScreen => {
                self.may_enter_fullscreen = self.window.fullscreen().is_none();
                self.set_fullscreen(self.may_enter_fullscreen);
            }
        }
        self.window.request_redraw();
    }

    fn set_paused(&mut self, paused: bool) {
        if self.frame().is_some() && std::mem::replace(&mut self.is_paused, paused) != paused {
            self.remote.send(Request::Pause(paused));
        }
    }

    /// Opens the system's dialog for `prompt`, or else for a project, unless one is open.
    fn open_file_dialog(&mut self, prompt: Option<Arc<Prompt>>) {
        if self.dialog.as_ref().is_none_or(|dialog| dialog.is_finished()) {
            self.dialog = Some(file_dialog::spawn_file_dialog(prompt, self.remote.clone(), self.proxy.clone()));
        }
    }

    /// Shows `message` below the toolbar for [`NOTICE_DURATION`].
    fn show_notice(&mut self, message: String) {
        self.notice = Some((message, Instant::now() + NOTICE_DURATION));
        self.window.request_redraw();
    }
}
