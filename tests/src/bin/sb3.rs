//! `cargo xtask sb3 IN OUT`: turns a project in the text notation into an .sb3 file.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, source, sb3] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: cargo xtask sb3 IN OUT".into());
    };
    Ok(std::fs::write(sb3, scratch_notation::to_sb3(&std::fs::read_to_string(source)?)?)?)
}
