//! Installs the system packages that a task needs, and decides what to build without those it cannot get.

use std::io::{IsTerminal, Write};
use std::process::{Command, Stdio};

const LLVM: &[&str] = &["llvm-22-dev", "libpolly-22-dev", "libzstd-dev", "zlib1g-dev", "g++"];
const SOUND: &[&str] = &["libasound2-dev", "pkg-config"];
const TESTS: &[&str] = &[
    "mesa-vulkan-drivers",
    "libvulkan1",
    "xvfb",
    "xdotool",
    "libxkbcommon-x11-0",
    "libxcursor1",
    "libxi6",
    "libx11-xcb1",
    "ffmpeg",
];
const REFERENCE: &[&str] = &["chromium", "valgrind"];

/// The system packages that a task needs, in addition to those for the build.
#[derive(Clone, Copy, PartialEq)]
pub enum Requirements {
    Build,
    Tests,
    Reference,
}

/// The optional parts that can be built here.
pub struct Features {
    llvm: bool,
}

impl Features {
    /// Returns cargo's flags for building `package`.
    pub fn to_package_flags(&self, package: &'static str) -> Vec<&'static str> {
        ["--package", package].into_iter().chain(self.llvm.then_some("--features=llvm")).collect()
    }

    /// Returns cargo's flags for building every crate.
    pub fn to_workspace_flags(&self) -> [&'static str; 2] {
        ["--workspace", if self.llvm { "--features=pounce/llvm" } else { "--exclude=backend-llvm" }]
    }
}

fn read_output(program: &str, args: &[&str]) -> Option<String> {
    let output = Command::new(program).args(args).stderr(Stdio::null()).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

fn is_installed(package: &str) -> bool {
    read_output("dpkg-query", &["--show", "--showformat=${db:Status-Status}", package])
        .is_some_and(|status| status == "installed")
}

fn confirm_installation(packages: &[&str]) -> bool {
    if !std::io::stdin().is_terminal() {
        return false;
    }
    eprint!("xtask: install {} with sudo? [y/N] ", packages.join(" "));
    let mut answer = String::new();
    std::io::stderr().flush().and_then(|()| std::io::stdin().read_line(&mut answer)).is_ok()
        && answer.trim().to_lowercase().starts_with('y')
}

/// Installs each group of Debian packages that is incomplete. One that fails does not stop the rest.
fn install_packages(groups: &[&[&'static str]]) {
    let find_missing =
        |group: &[&'static str]| group.iter().copied().filter(|package| !is_installed(package)).collect::<Vec<_>>();
    let missing: Vec<_> = groups.iter().map(|group| find_missing(group)).filter(|group| !group.is_empty()).collect();
    if missing.is_empty() || read_output("apt-get", &["--version"]).is_none() {
        return;
    }
    let is_root = read_output("id", &["-u"]).as_deref() == Some("0");
    if !is_root && std::env::var_os("CI").is_none() && !confirm_installation(&missing.concat()) {
        return;
    }
    let run_apt = |args: &[&str]| {
        let mut command = Command::new(if is_root { "env" } else { "sudo" });
        // Standard output and input belong to the project that is about to run.
        command
            .args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "--quiet", "--yes"])
            .args(args)
            .stdin(Stdio::null())
            .stdout(std::io::stderr());
        command.status().is_ok_and(|status| status.success())
    };
    run_apt(&["update"]);
    for group in missing {
        if !run_apt(&[&["install", "--no-install-recommends"], &group[..]].concat()) {
            eprintln!("xtask: could not install {}", group.join(" "));
        }
    }
}

fn has_llvm() -> bool {
    let is_22 = |program| read_output(program, &["--version"]).is_some_and(|version| version.starts_with("22."));
    let is_complete = read_output("dpkg-query", &["--version"]).is_none()
        || !is_installed("llvm-22")
        || LLVM.iter().all(|package| is_installed(package));
    std::env::var_os("LLVM_SYS_221_PREFIX").is_some()
        || (["llvm-config-22", "llvm-config"].into_iter().any(is_22) && is_complete)
}

/// Installs the packages for `requirements` where possible, and returns the features that can be built.
pub fn install_requirements(requirements: Requirements) -> Features {
    let extra = match requirements {
        Requirements::Build => &[],
        Requirements::Tests => TESTS,
        Requirements::Reference => REFERENCE,
    };
    install_packages(&[if has_llvm() { &[] } else { LLVM }, SOUND, extra]);
    let llvm = has_llvm();
    if !llvm {
        eprintln!("xtask: LLVM 22 is not installed, so pounce is built without it and runs on Cranelift");
    }
    Features { llvm }
}
