//! A project's encoded sound files.

use std::sync::Arc;

use super::cursor::Cursor;
use crate::command::{Region, SoundId};

/// The sounds that a mixer can play. A missing or undecodable sound is silent.
#[derive(Default)]
pub struct SoundBank {
    files: Vec<Option<Arc<[u8]>>>,
}

impl SoundBank {
    /// Adds `file` without decoding it. `None` represents a missing file.
    ///
    /// Each sound has one playback, so sprites that use the same file add it separately and share its bytes.
    pub fn add(&mut self, file: Option<Arc<[u8]>>) -> SoundId {
        self.files.push(file);
        SoundId(self.files.len() as u32 - 1)
    }

    /// Opens `region` of sound `id`. If it cannot be decoded, discards its file and returns `None`.
    pub(crate) fn open(&mut self, id: SoundId, region: Region) -> Option<Cursor> {
        let file = self.files.get_mut(id.0 as usize)?;
        let cursor = Cursor::open(file.clone()?, region);
        file.take_if(|_| cursor.is_none());
        cursor
    }
}
