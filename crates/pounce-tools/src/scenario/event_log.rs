//! Matches speech, broadcasts and sounds as they happen, because a project may produce more than fits in memory.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use pounce_core::{Host, SoundCommand, Units};

use super::matcher::{Matcher, format_value};

/// The number of events of each kind that are kept for messages, and for matchers that are not constant.
const HISTORY_LENGTH: usize = 100;
/// The number of characters of an event that the history keeps.
const MAX_HISTORY_CHARS: usize = 1000;
const QUOTED_EVENT_COUNT: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum EventKind {
    Speech,
    Broadcast,
    Sound,
}

impl EventKind {
    /// In the order of the variants. Each key is also the past participle in messages.
    pub const BY_KEY: [(&str, Self); 3] = [("said", Self::Speech), ("sent", Self::Broadcast), ("played", Self::Sound)];

    pub fn key(self) -> &'static str {
        Self::BY_KEY[self as usize].0
    }
}

/// The events of one kind.
#[derive(Default)]
struct Channel {
    is_observed: bool,
    /// Each constant matcher, with the last frame in which an event matched it.
    matchers: Vec<(Matcher, u64)>,
    /// The frame and text of the latest events, without consecutive duplicates.
    history: VecDeque<(u64, String)>,
}

#[derive(Default)]
struct LogState {
    frame: u64,
    channels: [Channel; 3],
    sound_names: Vec<String>,
}

/// A host that records the events of the kinds that a test observes. Clones share their state.
#[derive(Clone, Default)]
pub struct EventLog(Arc<Mutex<LogState>>);

impl EventLog {
    fn lock_state(&self) -> MutexGuard<'_, LogState> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Begins to match the events of `kind` against `matcher`.
    pub fn add_matcher(&self, kind: EventKind, matcher: &Matcher) {
        let channel = &mut self.lock_state().channels[kind as usize];
        channel.is_observed = true;
        channel.matchers.extend(matcher.is_constant().then(|| (matcher.clone(), 0)));
    }

    /// Sets the name of each sound, in the order of the ids.
    pub fn set_sound_names(&self, names: Vec<String>) {
        self.lock_state().sound_names = names;
    }

    /// Sets the frame that later events belong to.
    pub fn begin_frame(&self, frame: u64) {
        self.lock_state().frame = frame;
    }

    /// Records an event of `kind`. Calls `get_text` only if the test observes that kind.
    pub fn record_event(&self, kind: EventKind, get_text: impl FnOnce() -> String) {
        let LogState { frame, channels, .. } = &mut *self.lock_state();
        let Channel { is_observed: true, matchers, history } = &mut channels[kind as usize] else { return };
        let mut text = get_text();
        if history.back().is_some_and(|(last_frame, last_text)| last_frame == frame && *last_text == text) {
            return;
        }
        for (matcher, last_frame) in matchers {
            if last_frame != frame && matcher.matches(&text) {
                *last_frame = *frame;
            }
        }
        if let Some((end, _)) = text.char_indices().nth(MAX_HISTORY_CHARS) {
            text = text[..end].to_owned();
        }
        history.pop_back_if(|(_, last_text)| *last_text == text);
        history.push_back((*frame, text));
        history.drain(..history.len().saturating_sub(HISTORY_LENGTH));
    }

    /// Returns whether an event of `kind` after `frame` matches `matcher`. Unless that is constant and was passed to
    /// [`EventLog::add_matcher`], only the history is searched.
    pub fn has_match_after(&self, kind: EventKind, matcher: &Matcher, frame: u64) -> bool {
        let Channel { matchers, history, .. } = &self.lock_state().channels[kind as usize];
        match matchers.iter().find(|(known, _)| known == matcher) {
            Some(&(_, last_frame)) => last_frame > frame,
            None => history.iter().any(|(event_frame, text)| *event_frame > frame && matcher.matches(text)),
        }
    }

    /// Formats the latest events of `kind` after `frame`.
    pub fn format_events_after(&self, kind: EventKind, frame: u64) -> String {
        let history = &self.lock_state().channels[kind as usize].history;
        let latest = history.iter().skip(history.len().saturating_sub(QUOTED_EVENT_COUNT));
        let texts = Vec::from_iter(latest.filter(|event| event.0 > frame).map(|(_, text)| format_value(text)));
        if texts.is_empty() { format!("nothing {}", kind.key()) } else { texts.join(", then ") }
    }
}

impl Host for EventLog {
    fn said(&mut self, text: Units<'_>) {
        self.record_event(EventKind::Speech, || text.to_string_lossy());
    }

    fn play(&mut self, command: SoundCommand) {
        if let SoundCommand::Play { sound, .. } = command {
            let name = self.lock_state().sound_names.get(sound.0 as usize).cloned();
            self.record_event(EventKind::Sound, || name.unwrap_or_default());
        }
    }
}
