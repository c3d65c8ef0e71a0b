//! Reads and validates a project's sound files.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::time::Duration;

use sb3_loader::{Assets, Sound};
use scratch_ast::Program;
use scratch_audio::{DecodeError, SoundBank, SoundId};

use crate::warnings::CompatibilityWarning;

/// Iterates over each sound with its sprite's name, in the order of their `SoundId`s.
fn iterate_sounds(program: &Program) -> impl Iterator<Item = (&str, &Sound)> {
    let infos = program.sprites.iter().map(|sprite| &sprite.info);
    infos.flat_map(|info| info.sounds.iter().map(|sound| (info.name.as_str(), sound)))
}

pub fn create_sound_bank(program: &Program) -> SoundBank {
    let (mut bank, mut files) = (SoundBank::default(), HashMap::new());
    for (_, sound) in iterate_sounds(program) {
        let file = files.entry(&sound.file).or_insert_with(|| program.assets.read(&sound.file).map(Arc::from));
        bank.add(file.clone());
    }
    bank
}

/// Decodes the first packet of the asset `name`. Most formats need only a prefix for that, which saves inflating a long
/// piece of music.
fn check_decodable(assets: &Assets, name: &str) -> Result<(), DecodeError> {
    const PREFIX_BYTES: u64 = 64 << 10;
    let check = |bytes: Option<Vec<u8>>| scratch_audio::check_decodable(bytes.ok_or(DecodeError::Missing)?.into());
    check(assets.read_prefix(name, PREFIX_BYTES)).or_else(|_| check(assets.read(name)))
}

/// Returns a warning if `sound` is in the project but cannot be decoded.
fn check_sound(assets: &Assets, (sprite, sound): (&str, &Sound)) -> Option<CompatibilityWarning> {
    let error = assets.contains(&sound.file).then(|| check_decodable(assets, &sound.file).err())??;
    let (sprite, name, file) = (sprite.to_owned(), sound.name.clone(), sound.file.clone());
    Some(CompatibilityWarning::UndecodableSound { sprite, name, file, cause: error.to_string() })
}

/// Returns a warning for each sound of `program` that cannot be decoded.
pub fn check_all_sounds(program: &Program) -> impl Iterator<Item = CompatibilityWarning> {
    iterate_sounds(program).filter_map(|sound| check_sound(&program.assets, sound))
}

/// Reads a run's sounds when they are first played, so that start-up does not pay for them.
pub struct SoundInspector {
    program: Arc<Program>,
    /// Indexed by `SoundId`.
    is_checked: Vec<bool>,
    warnings: Sender<CompatibilityWarning>,
}

impl SoundInspector {
    pub fn new(program: Arc<Program>, warnings: Sender<CompatibilityWarning>) -> Self {
        Self { is_checked: vec![false; iterate_sounds(&program).count()], program, warnings }
    }

    /// On the first call for `id`, sends a warning if the sound cannot be decoded.
    pub fn check_once(&mut self, id: SoundId) {
        if !std::mem::replace(&mut self.is_checked[id.0 as usize], true)
            && let Some(sound) = iterate_sounds(&self.program).nth(id.0 as usize)
            && let Some(warning) = check_sound(&self.program.assets, sound)
        {
            // The receiver is dropped only with the run.
            self.warnings.send(warning).ok();
        }
    }

    /// Returns the decoded duration of the sound `id`, which is zero if it is missing or cannot be decoded.
    pub fn measure_duration(&self, id: SoundId) -> Duration {
        let sound = iterate_sounds(&self.program).nth(id.0 as usize);
        let bytes = sound.and_then(|(_, sound)| self.program.assets.read(&sound.file));
        bytes.and_then(|bytes| scratch_audio::measure_duration(bytes.into()).ok()).unwrap_or_default()
    }
}
