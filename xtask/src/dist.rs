//! `cargo xtask dist`: an archive with the command, the player that games are made from, licences and manuals.

use std::collections::BTreeSet;
use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fs, io};

use crate::system::{self, Requirements};
use crate::{TaskResult, create_cargo_command, workspace_root};

const COMPLETIONS: [(&str, &str); 4] = [
    ("bash", "bash-completion/completions/pounce"),
    ("zsh", "zsh/site-functions/_pounce"),
    ("fish", "fish/vendor_completions.d/pounce.fish"),
    ("powershell", "powershell/pounce.ps1"),
];

pub fn create_release() -> TaskResult {
    let features = system::install_requirements(Requirements::Build).to_package_flags("pounce");
    create_archive(&features).map(|archive| println!("{}", archive.display())).map_err(|error| {
        eprintln!("xtask: {error}");
        1
    })
}

fn read_output(command: &mut Command) -> io::Result<String> {
    let failure = format!("{:?} failed: ", command.get_program());
    match command.stderr(Stdio::inherit()).output() {
        Ok(output) if output.status.success() => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        Ok(output) => Err(io::Error::other(format!("{failure}{}", output.status))),
        Err(error) => Err(io::Error::other(format!("{failure}{error}"))),
    }
}

/// Returns the value of each member called `key` in cargo's `json`, as a path.
fn extract_paths(json: &str, key: &str) -> Vec<PathBuf> {
    let opening = format!("\"{key}\":\"");
    json.split(&opening).skip(1).filter_map(|rest| Some(rest.split_once('"')?.0.replace("\\\\", "\\").into())).collect()
}

fn write_file(to: &Path, contents: impl AsRef<[u8]>) -> io::Result<()> {
    fs::create_dir_all(to.parent().unwrap_or(to))?;
    fs::write(to, contents)
}

/// Builds one of the executables without its symbols, and copies it into a directory.
fn build_executable(name: &str, features: &[&str], directory: &Path) -> io::Result<PathBuf> {
    let flags = ["--release", "--bin", name, "--message-format=json-render-diagnostics", "--", "-Cstrip=symbols"];
    let built = extract_paths(&read_output(create_cargo_command("rustc", features).args(flags))?, "executable").pop();
    let to = directory.join(format!("{name}{EXE_SUFFIX}"));
    fs::copy(built.ok_or_else(|| io::Error::other("cargo built no executable"))?, &to).map(|_| to)
}

/// Copies the files of a directory that are named like a licence or a notice.
fn copy_licences(from: &Path, to: &Path) -> io::Result<()> {
    for entry in fs::read_dir(from)? {
        let (entry, prefixes) = (entry?, ["LICEN", "UNLICEN", "COPYING", "COPYRIGHT", "NOTICE", "OFL"]);
        let name = entry.file_name().to_string_lossy().to_uppercase();
        if entry.path().is_file() && prefixes.iter().any(|prefix| name.starts_with(prefix)) {
            write_file(&to.join(entry.file_name()), fs::read(entry.path())?)?;
        }
    }
    Ok(())
}

/// Copies the licences of pounce, its fonts, each crate that is linked into it, and LLVM.
fn gather_licences(features: &[&str], to: &Path) -> io::Result<()> {
    copy_licences(workspace_root(), to)?;
    let fonts = workspace_root().join("crates/scratch-stage/fonts");
    copy_licences(&fonts, &to.join("fonts"))?;
    fs::copy(fonts.join("README.md"), to.join("fonts/README.md"))?;

    let flags = ["--edges=normal,no-proc-macro", "--prefix=none", "--format={p}: {l}"];
    let tree = read_output(create_cargo_command("tree", features).args(flags))?;
    // The workspace's own crates are listed with their paths.
    let is_external = |line: &&str| !line.contains(&*workspace_root().to_string_lossy());
    let crates: BTreeSet<_> = tree.lines().map(|line| line.trim_end_matches(" (*)")).filter(is_external).collect();
    write_file(&to.join("crates/README.txt"), crates.iter().map(|line| format!("{line}\n")).collect::<String>())?;
    let directory_names =
        BTreeSet::from_iter(crates.iter().filter_map(|line| Some(line.split_once(':')?.0.replace(" v", "-"))));
    let metadata = read_output(&mut create_cargo_command(
        "metadata",
        &["--all-features", "--format-version=1", "--filter-platform=host-tuple"],
    ))?;
    for source in extract_paths(&metadata, "manifest_path").iter().filter_map(|manifest| manifest.parent()) {
        if let Some(name) = source.file_name().filter(|name| directory_names.contains(&*name.to_string_lossy())) {
            copy_licences(source, &to.join("crates").join(name))?;
        }
    }

    if features.contains(&"--features=llvm") {
        let prefix = std::env::var_os("LLVM_SYS_221_PREFIX")
            .map(|prefix| Path::new(&prefix).join("include/llvm/Support/LICENSE.TXT"));
        let notice = prefix
            .into_iter()
            .chain(["/usr/share/doc/llvm-22-dev/copyright".into()])
            .find_map(|path| fs::read(path).ok());
        write_file(&to.join("LLVM.txt"), notice.ok_or_else(|| io::Error::other("cannot find LLVM's licence"))?)?;
    }
    Ok(())
}

fn create_archive(features: &[&str]) -> io::Result<PathBuf> {
    let name = format!("pounce-{}-{ARCH}-{OS}", env!("CARGO_PKG_VERSION"));
    let metadata = read_output(&mut create_cargo_command("metadata", &["--no-deps", "--format-version=1"]))?;
    let dist = extract_paths(&metadata, "target_directory")
        .pop()
        .unwrap_or_else(|| workspace_root().join("target"))
        .join("dist");
    let (directory, archive) = (dist.join(&name), dist.join(format!("{name}.tar.gz")));
    if directory.exists() {
        fs::remove_dir_all(&directory)?;
    }
    fs::create_dir_all(directory.join("bin"))?;
    build_executable("pounce-player", features, &directory.join("bin"))?;
    let pounce = build_executable("pounce", features, &directory.join("bin"))?;

    let share = directory.join("share");
    for (shell, file) in COMPLETIONS {
        write_file(&share.join(file), read_output(Command::new(&pounce).args(["completions", shell]))?)?;
    }
    read_output(Command::new(&pounce).arg("manual").arg(share.join("man/man1")))?;
    let doc = share.join("doc/pounce");
    gather_licences(features, &doc.join("licences"))?;
    for (from, to) in [(workspace_root().to_owned(), doc.clone()), (workspace_root().join("docs"), doc.join("docs"))] {
        let files = fs::read_dir(from)?
            .flatten()
            .filter(|file| file.path().extension().is_some_and(|extension| extension == "md" || extension == "png"));
        files.into_iter().try_for_each(|file| write_file(&to.join(file.file_name()), fs::read(file.path())?))?;
    }
    read_output(Command::new("tar").arg("-czf").arg(&archive).arg("-C").arg(&dist).arg(&name))?;
    Ok(archive)
}
