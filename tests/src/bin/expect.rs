//! `cargo xtask expect FILE...`: writes into files of tests/recorded what the real engine says.

use std::error::Error;
use std::path::PathBuf;

use pounce::Dialect;
use pounce_tests::{recorded, reference};

fn main() -> Result<(), Box<dyn Error>> {
    for file in std::env::args().skip(1).map(PathBuf::from) {
        let (mut projects, directory) = (recorded::parse(&std::fs::read_to_string(&file)?), tempfile::tempdir()?);
        let paths: Vec<_> = (0..projects.len()).map(|index| directory.path().join(format!("{index}.sb3"))).collect();
        for (path, project) in paths.iter().zip(&projects) {
            let sb3 = scratch_notation::to_sb3(&project.source);
            std::fs::write(path, sb3.map_err(|error| format!("{}: {error}", project.title))?)?;
        }
        let engine = if recorded::get_dialect(&file) == Dialect::Scratch { "scratch" } else { "turbowarp" };
        let (frames, input) = (recorded::FRAMES.to_string(), recorded::input_path());
        let (input, gallery) = (input.to_string_lossy(), std::env::var("GALLERY"));
        let mut flags = vec!["--engine", engine, "--frames", &frames, "--input", &input];
        if recorded::is_gallery_test(&file) {
            flags.extend(["--gallery", gallery.as_ref().map_err(|_| "GALLERY must name the gallery's `extensions`")?]);
        }
        projects.iter_mut().zip(reference::run(&paths, &flags)?).for_each(|(project, run)| project.said = run.said);
        std::fs::write(file, recorded::print(&projects))?;
    }
    Ok(())
}
