//! The winit event handler, which creates the window once the event loop has resumed.

use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoopProxy};
use winit::window::WindowId;

use super::App;
use crate::channel::{Request, Update};
use crate::error::Error;
use crate::options::WindowOptions;
use crate::page::Page;
use crate::screen::Screen;

/// How long the project's thread may take to finish after the window has closed.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(30);

/// Starts the project's thread, and returns a channel that disconnects when that thread exits.
type SpawnProjectThread = Box<dyn FnOnce(Screen) -> Result<Receiver<!>, Error>>;

pub struct EventHandler {
    pending: Option<(WindowOptions, EventLoopProxy<Update>, SpawnProjectThread)>,
    app: Option<App>,
    thread_exit: Option<Receiver<!>>,
    error: Option<Error>,
}

impl EventHandler {
    pub fn new(options: WindowOptions, proxy: EventLoopProxy<Update>, start: SpawnProjectThread) -> Self {
        Self { pending: Some((options, proxy, start)), app: None, thread_exit: None, error: None }
    }

    /// Shuts down, and returns the error that ended the event loop, if any.
    pub fn finish(mut self) -> Result<(), Error> {
        self.shut_down();
        self.error.map_or(Ok(()), Err)
    }

    /// Closes the window, and waits for the project's thread to write its outputs and exit.
    fn shut_down(&mut self) {
        self.app.take().inspect(|app| app.remote.send(Request::Close));
        self.thread_exit.take().map(|thread_exit| thread_exit.recv_timeout(SHUTDOWN_TIMEOUT));
    }

    fn exit_on_error(&mut self, event_loop: &ActiveEventLoop, outcome: Result<(), Error>) {
        if let Err(error) = outcome {
            self.error.get_or_insert(error);
            event_loop.exit();
        }
    }
}

impl ApplicationHandler<Update> for EventHandler {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if let Some((options, proxy, start)) = self.pending.take() {
            let started = App::new(event_loop, options, proxy).and_then(|(app, screen)| {
                self.app = Some(app);
                self.thread_exit = Some(start(screen)?);
                Ok(())
            });
            self.exit_on_error(event_loop, started);
        }
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, update: Update) {
        let Some(app) = &mut self.app else { return };
        match update {
            Update::Loading { name, step, progress } => app.show_loading(name, step, progress),
            Update::Failed(message) => app.show_page(Page::Failed(message)),
            Update::Frame(frame) => app.show_frame(frame),
            Update::GpuFailed(reason) => self.exit_on_error(event_loop, Err(renderer::Error::Lost(reason).into())),
            Update::Notice(message) => app.show_notice(message),
            Update::Prompt(prompt) => app.show_prompt(prompt),
            Update::Request(request) => app.handle_request(request, event_loop),
            Update::Ended => event_loop.exit(),
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(app) = &mut self.app else { return };
        match event {
            WindowEvent::CloseRequested => return app.request_close(true),
            WindowEvent::Destroyed => return event_loop.exit(),
            WindowEvent::RedrawRequested => {}
            _ => app.handle(&event),
        }
        // egui hit-tests the pointer's position at the time of drawing, so a click must be drawn before later moves.
        let is_for_a_widget = matches!(event, WindowEvent::MouseInput { .. }) && !app.is_on_stage(app.mouse.point);
        if is_for_a_widget || event == WindowEvent::RedrawRequested {
            let drawn = app.draw();
            self.exit_on_error(event_loop, drawn);
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let (Some(app), DeviceEvent::MouseMotion { delta }) = (&mut self.app, event) {
            app.forward_motion(delta);
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let Some(app) = &mut self.app else { return };
        if app.is_closing {
            return event_loop.exit();
        }
        if app.mouse.drag_time().is_some() {
            let drag = app.mouse.start_drag(app.layout());
            app.send_inputs(drag);
        }
        if app.redraw_at.take_if(|time| *time <= Instant::now()).is_some() {
            app.window.request_redraw();
        }
        let next = app.redraw_at.into_iter().chain(app.mouse.drag_time()).min();
        event_loop.set_control_flow(next.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    /// The window must be dropped while the display connection, which its clipboard uses, is still open. On macOS,
    /// Cmd+Q ends the process when this returns.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.shut_down();
    }
}
