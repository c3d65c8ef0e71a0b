//! Code that differs between operating systems.

use std::fs::{File, Metadata};
use std::io;

use crate::exit_status::ExitStatus;

/// Ends the process without running `atexit` handlers, which would destroy LLVM's globals under a compiler thread.
pub fn exit_immediately(status: ExitStatus) -> ! {
    #[cfg(unix)]
    // SAFETY: `_exit` has no preconditions.
    unsafe {
        libc::_exit(status as i32)
    }
    #[cfg(not(unix))]
    std::process::exit(status as i32)
}

/// Disables Mesa's device selection layer outside a desktop session, where it prints errors about Wayland.
///
/// # Safety
///
/// No other thread may be running, because this modifies the environment.
pub unsafe fn disable_mesa_device_selection() {
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: no other thread exists to read the environment.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
}

/// Calls `handle_signal` on a background thread for each SIGINT, SIGTERM and SIGHUP. Under `nohup`, SIGHUP stays ignored.
#[cfg(unix)]
pub fn install_signal_handler(handle_signal: fn(ExitStatus)) -> io::Result<()> {
    // SAFETY: `sigaction` is plain data, valid when zeroed. With a null new action, the call only reads the disposition.
    let is_hangup_ignored = unsafe {
        let mut action = std::mem::zeroed::<libc::sigaction>();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &raw mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    };
    let numbers = [libc::SIGINT, libc::SIGTERM].into_iter().chain((!is_hangup_ignored).then_some(libc::SIGHUP));
    let mut signals = signal_hook::iterator::Signals::new(numbers)?;
    let to_status = |number| match number {
        libc::SIGHUP => ExitStatus::HungUp,
        libc::SIGTERM => ExitStatus::Terminated,
        _ => ExitStatus::Interrupted,
    };
    std::thread::Builder::new().spawn(move || signals.forever().map(to_status).for_each(handle_signal)).map(drop)
}

/// Calls `handle_signal` on a background thread for each console control event.
#[cfg(not(unix))]
pub fn install_signal_handler(handle_signal: fn(ExitStatus)) -> io::Result<()> {
    ctrlc::set_handler(move || handle_signal(ExitStatus::Interrupted)).map_err(io::Error::other)
}

/// Gives `file` the permissions of `original`, and its owner and group where the process is allowed to.
pub fn copy_access_rights(original: &Metadata, file: &File) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        let group = Some(original.gid());
        fchown(file, Some(original.uid()), group).or_else(|_| fchown(file, None, group)).ok();
    }
    // Some file systems, such as FAT, have one mode for all files and reject any call to set it.
    if file.metadata()?.permissions() == original.permissions() {
        return Ok(());
    }
    file.set_permissions(original.permissions())
}

/// Adds execute permission to `file` for each class that may read it.
#[cfg(unix)]
pub fn make_executable(file: &File) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    let mode = file.metadata()?.permissions().mode();
    file.set_permissions(PermissionsExt::from_mode(mode | (mode & 0o444) >> 2))
}

/// Does nothing, because the extension makes a file executable here.
#[cfg(not(unix))]
pub fn make_executable(_: &File) -> io::Result<()> {
    Ok(())
}

/// Returns the peak resident set size of the process in bytes, where the system reports it.
pub fn get_peak_memory() -> Option<u64> {
    #[cfg(unix)]
    {
        // SAFETY: `rusage` is plain data, valid when zeroed, and the call writes only to it.
        let usage = unsafe {
            let mut usage = std::mem::zeroed::<libc::rusage>();
            (libc::getrusage(libc::RUSAGE_SELF, &raw mut usage) == 0).then_some(usage)
        };
        usage.map(|usage| usage.ru_maxrss as u64 * if cfg!(target_os = "macos") { 1 } else { 1024 })
    }
    #[cfg(not(unix))]
    None
}
