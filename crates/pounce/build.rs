//! Sets the linker flags of the two executables.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let get_target = |key| std::env::var(format!("CARGO_CFG_TARGET_{key}")).unwrap_or_default();
    // The code cache is keyed on the build id, which MinGW and clang omit by default.
    if matches!(get_target("ENV").as_str(), "gnu" | "musl") {
        println!("cargo::rustc-link-arg-bins=-Wl,--build-id");
    }
    // Every game is a copy of the player.
    if get_target("OS") == "linux" {
        println!("cargo::rustc-link-arg-bin=pounce-player=-Wl,--strip-all");
    }
}
