//! The data that turns a copy of the player into a game.
//!
//! ```text
//! player | manifest (JSON) | project | machine code | three lengths | BLAKE3 of the three sections | MAGIC
//! ```
//!
//! Only the player that it is appended to reads a package, so the format has no version.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::num::NonZero;

use pounce_core::{CodeOptions, Dialect, Form, Limits, Options, Overrides, Preset, Writable};
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::saved_data::SaveKeys;

const MAGIC: [u8; 16] = *b"\0pounce game end";
const LENGTHS_BYTES: usize = 3 * size_of::<u64>();
const FOOTER_BYTES: usize = LENGTHS_BYTES + blake3::OUT_LEN + MAGIC.len();

/// The part of [`Options`] that a game keeps.
#[derive(Serialize, Deserialize)]
pub struct StoredOptions {
    is_scratch_dialect: bool,
    skips_unsupported_blocks: bool,
    is_plain_form: bool,
    opt_level: u8,
    warp_timer: bool,
    username: String,
    threads: Option<NonZero<usize>>,
    always_batch: bool,
    overrides: Overrides,
    limits: Limits,
    presets: Vec<Preset>,
}

impl From<Options> for StoredOptions {
    fn from(options: Options) -> Self {
        Self {
            is_scratch_dialect: options.dialect == Dialect::Scratch,
            skips_unsupported_blocks: options.skip_unsupported_blocks,
            is_plain_form: options.form == Form::Plain,
            opt_level: options.code.level,
            warp_timer: options.warp_timer,
            username: options.username,
            threads: options.threads,
            always_batch: options.always_batch,
            overrides: options.overrides,
            limits: options.limits,
            presets: options.presets,
        }
    }
}

/// The settings of a game.
#[derive(Serialize, Deserialize)]
pub struct Manifest {
    /// The window's title.
    pub title: String,
    /// The window's size, as a multiple of the stage's.
    pub stage_scale: Option<f64>,
    /// Whether the game starts in full screen.
    pub is_fullscreen: bool,
    /// Whether the game opens no window.
    pub is_headless: bool,
    /// Whether monitors are hidden.
    pub hides_monitors: bool,
    /// The names of the cloud variables.
    pub cloud_variables: Vec<String>,
    /// Identifies the game's save file among those of the same title.
    pub save_keys: SaveKeys,
    /// How the project is compiled and run.
    pub options: StoredOptions,
}

impl Manifest {
    /// Returns the options with which both the builder and the game compile, so that they get the same module.
    pub fn to_options(&self) -> Options {
        let stored = &self.options;
        Options {
            dialect: if stored.is_scratch_dialect { Dialect::Scratch } else { Dialect::TurboWarp },
            skip_unsupported_blocks: stored.skips_unsupported_blocks,
            form: if stored.is_plain_form { Form::Plain } else { Form::LoopSignal },
            code: CodeOptions { level: stored.opt_level, ..CodeOptions::default() },
            warp_timer: stored.warp_timer,
            username: stored.username.clone(),
            threads: stored.threads,
            always_batch: stored.always_batch,
            overrides: stored.overrides,
            limits: stored.limits,
            presets: stored.presets.clone(),
            writable: Writable::Only(self.cloud_variables.clone()),
            drawn: false,
            ..Options::default()
        }
    }
}

/// The package of the running executable. Only [`Package::read_from_executable`] creates one, so its code is trusted.
pub struct Package {
    pub(super) manifest: Manifest,
    pub(super) project: Vec<u8>,
    pub(super) code: Vec<u8>,
}

fn compute_checksum(sections: [&[u8]; 3]) -> blake3::Hash {
    sections.into_iter().fold(&mut blake3::Hasher::new(), |hasher, section| hasher.update(section)).finalize()
}

impl Package {
    /// Writes a package with the archive `project` and the output of `Player::precompile`.
    pub fn write(output: &mut impl Write, manifest: &Manifest, project: &[u8], code: &[u8]) -> io::Result<()> {
        let manifest = serde_json::to_vec(manifest)?;
        let sections = [&manifest[..], project, code];
        sections.iter().try_for_each(|section| output.write_all(section))?;
        output.write_all(sections.map(|section| (section.len() as u64).to_le_bytes()).as_flattened())?;
        output.write_all(compute_checksum(sections).as_bytes())?;
        output.write_all(&MAGIC)
    }

    /// Reads the package at the end of the running executable. Returns `None` if it has none.
    pub fn read_from_executable() -> Option<Result<Self, Error>> {
        let (mut file, mut footer) = (File::open(std::env::current_exe().ok()?).ok()?, [0; FOOTER_BYTES]);
        let footer_offset = file.seek(SeekFrom::End(-(FOOTER_BYTES as i64))).ok()?;
        file.read_exact(&mut footer).ok()?;
        let footer = footer.strip_suffix(&MAGIC)?;
        Some(Self::read_sections(&mut file, footer_offset, footer).map_err(Error::DamagedPackage))
    }

    /// Returns the game's settings.
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    fn read_sections(file: &mut File, mut offset: u64, footer: &[u8]) -> io::Result<Self> {
        let (lengths, expected_checksum) = footer.split_at(LENGTHS_BYTES);
        let mut sections = [const { Vec::new() }; 3];
        for (section, &length) in sections.iter_mut().zip(lengths.as_chunks().0).rev() {
            let length = u64::from_le_bytes(length);
            offset = offset.checked_sub(length).ok_or(io::ErrorKind::UnexpectedEof)?;
            section.resize(length as usize, 0);
            file.seek(SeekFrom::Start(offset))?;
            file.read_exact(section)?;
        }
        let [manifest, project, code] = sections;
        if compute_checksum([&manifest, &project, &code]) != *expected_checksum {
            return Err(io::Error::other("checksum mismatch"));
        }
        Ok(Self { manifest: serde_json::from_slice(&manifest)?, project, code })
    }
}
