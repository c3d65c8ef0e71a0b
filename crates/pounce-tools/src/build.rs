//! Builds a standalone game: a copy of the player, followed by a package.

use std::env::consts::EXE_EXTENSION;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use pounce_core::{Backends, Compiled, NullHost, Options, Playback, Player};
use pounce_session::console;
use pounce_session::files::{self, FileSet, OutputFile};
use pounce_session::game::{Manifest, Package, SaveKeys};
use sb3_loader::Project;

use crate::error::Error;
use crate::progress::create_progress_bar;

/// The maximum length of the warm-up in project time. A minute identifies the hot code of a project that gets that far.
const MAX_WARM_UP_PROJECT_TIME: Duration = Duration::from_secs(60);

/// Extensions of other platforms' executables, of packages and of documents. Any other, such as `.x86_64`, is allowed.
const FOREIGN_EXTENSIONS: &str = "exe com dll msi bat app dmg pkg ipa apk aab jar appimage deb rpm flatpak snap html htm js \
    wasm swf zip tar gz tgz xz 7z sb sb2 sb3 json txt sh py png jpg jpeg gif svg mp4 webm";

/// Specifies a game.
pub struct BuildOptions {
    /// The backends that may generate code.
    pub backends: Backends,
    /// The path of an .sb3 file.
    pub project: PathBuf,
    /// The path of the executable.
    pub output: PathBuf,
    /// The window's title. The default is the stem of `output`.
    pub title: Option<String>,
    /// The window's size, as a multiple of the stage's.
    pub stage_scale: Option<f64>,
    /// Whether the game starts in full screen.
    pub is_fullscreen: bool,
    /// Whether the game opens no window.
    pub is_headless: bool,
    /// Whether monitors are hidden.
    pub hides_monitors: bool,
    /// The maximum real time for which the project is run to find its hot code.
    pub warm_up: Duration,
    /// An input recording for the warm-up.
    pub input: Option<PathBuf>,
    /// The player to copy. The default is `pounce-player` beside the running executable, or else that executable.
    pub player: Option<PathBuf>,
    /// How the game compiles and runs the project.
    pub options: Options,
    /// Further inputs, which the output must not overwrite.
    pub files: FileSet,
}

/// Builds the game, and reports its size on standard error.
pub fn build_game(mut options: BuildOptions) -> Result<(), Error> {
    if options.output.extension().is_none() && !files::is_stdio(&options.output) {
        options.output.set_extension(EXE_EXTENSION);
    }
    let player_path = find_player(options.player.as_deref())?;
    let files = options.files.add_project(&options.project).add_inputs(&options.input).add_inputs([&player_path]);
    files.add_outputs([&options.output]).check()?;
    check_extension(&options.output)?;
    let mut output = OutputFile::create_binary(&options.output)?;
    output.make_executable()?;

    let (project, archive) = load_archive(&options).map_err(Error::in_file(&options.project))?;
    let (_, playback) = options.input.as_deref().map(files::read_recording).transpose()?.unwrap_or_default();
    let (manifest, code) = precompile(&options, project, playback).map_err(Error::in_file(&options.project))?;
    let mut player = File::open(&player_path).map_err(pounce_session::Error::reading(&player_path))?;
    let mut byte_count = archive.len() + code.len();
    output.write(|writer| {
        byte_count += std::io::copy(&mut player, writer)? as usize;
        Package::write(writer, &manifest, &archive, &code)
    })?;
    output.finish()?;
    console::report("wrote", format_args!("{}: {:.1} MB", options.output.display(), byte_count as f64 / 1e6));
    Ok(())
}

fn check_extension(output: &Path) -> Result<(), Error> {
    let extension = files::get_extension(output);
    if extension != EXE_EXTENSION && FOREIGN_EXTENSIONS.split_whitespace().any(|foreign| foreign == extension) {
        let expected = "a game is an executable for the system that builds it; leave out the extension";
        return Err(Error::UnsupportedFormat { path: output.to_owned(), expected });
    }
    Ok(())
}

fn find_player(explicit_path: Option<&Path>) -> Result<PathBuf, Error> {
    let current = std::env::current_exe().and_then(|path| path.canonicalize()).map_err(Error::CurrentExecutable)?;
    let sibling = current.with_file_name("pounce-player").with_extension(EXE_EXTENSION);
    let Some(path) = explicit_path.or(sibling.is_file().then_some(&sibling)) else {
        if pounce_core::HAS_LLVM {
            let message =
                format!("{} is missing, so the game includes LLVM, which it does not need", sibling.display());
            console::report("warning", message);
        }
        return Ok(current);
    };
    let query_version = || Command::new(std::path::absolute(path)?).arg("--version").output();
    let version = query_version().map_err(|source| Error::Spawn { program: path.to_owned(), source })?.stdout;
    let expected = concat!("pounce ", env!("CARGO_PKG_VERSION"));
    if version.trim_ascii() != expected.as_bytes() {
        return Err(Error::PlayerVersion { path: path.to_owned(), expected });
    }
    Ok(path.to_owned())
}

fn create_manifest(options: &BuildOptions, project: &Project) -> Manifest {
    let cloud_variables = || project.targets[0].variables.iter().filter(|variable| variable.cloud);
    let [project_path, output_path] =
        [&options.project, &options.output].map(|path| Some(path.as_path()).filter(|path| !files::is_stdio(path)));
    let default_title = || output_path.or(project_path).and_then(Path::file_stem).unwrap_or("game".as_ref());
    let names_and_ids = cloud_variables().map(|variable| (variable.name.as_str(), variable.id.as_str()));
    Manifest {
        title: options.title.clone().unwrap_or_else(|| default_title().to_string_lossy().into_owned()),
        stage_scale: options.stage_scale,
        is_fullscreen: options.is_fullscreen,
        is_headless: options.is_headless,
        hides_monitors: options.hides_monitors,
        cloud_variables: cloud_variables().map(|variable| variable.name.clone()).collect(),
        save_keys: SaveKeys::new(
            project.assets.origin(),
            project_path,
            output_path,
            options.title.as_deref(),
            names_and_ids,
        ),
        options: options.options.clone().into(),
    }
}

/// Returns the project that `options` name, and an archive with its assets and settings.
fn load_archive(options: &BuildOptions) -> Result<(Project, Vec<u8>), Error> {
    let project =
        files::load_project(&options.project, options.options.loader_limits()).map_err(pounce_core::Error::from)?;
    let mut costumes = project.targets.iter().flat_map(|target| &target.info.costumes);
    if !project.assets.origin().starts_with(b"PK") && !costumes.all(|costume| project.assets.contains(&costume.file)) {
        return Err(Error::MissingAssets);
    }
    let archive = project.to_archive().map_err(pounce_core::Error::from)?;
    Ok((project, archive))
}

/// Returns the manifest and the machine code for `project`.
fn precompile(options: &BuildOptions, project: Project, playback: Playback) -> Result<(Manifest, Vec<u8>), Error> {
    let manifest = create_manifest(options, &project);
    let compile_options = Options { deterministic: true, ..manifest.to_options() };
    let compiled = Compiled::load(|_| Ok(project), &compile_options)?;
    console::report_warnings(compiled.warnings());
    let mut player = Player::with_backends(&compiled, Box::new(NullHost), options.backends)?;
    run_warm_up(&mut player, playback, options.warm_up);
    console::report_warnings(player.take_warnings());
    let progress = create_progress_bar(1, "units");
    let code = player.precompile(|unit_count| {
        progress.set_length(unit_count as u64);
        progress.inc(1);
    })?;
    Ok((manifest, code))
}

/// Runs the project for at most `timeout`. An error ends only the warm-up: the game reports it if it happens there too.
fn run_warm_up(player: &mut Player, mut playback: Playback, timeout: Duration) {
    let handle = player.machine().watch();
    std::thread::spawn(move || {
        std::thread::sleep(timeout);
        handle.halt();
    });
    player.green_flag();
    while (playback.has_events() || (player.machine().is_busy() && player.next_frame_time() < MAX_WARM_UP_PROJECT_TIME))
        && player.step_at(player.next_frame_time(), |player| playback.interact(player)).is_ok()
    {}
}
