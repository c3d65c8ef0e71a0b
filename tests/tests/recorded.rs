//! Every backend says what the real Scratch or TurboWarp said.

use std::path::Path;

use pounce_tests::{recorded, reference};

fn check_file(path: &Path) {
    let projects = recorded::parse(&std::fs::read_to_string(path).unwrap());
    assert!(!projects.is_empty());
    for project in projects {
        let title = format!("{}: {}", path.file_name().unwrap().display(), project.title);
        assert!(!project.said.is_empty(), "{title} has not been recorded");
        let outcome = project.case(recorded::get_dialect(path)).run_on_all_backends(0);
        let outcome = outcome.unwrap_or_else(|difference| panic!("{title}: {difference}"));
        assert_eq!(outcome.error, None, "{title}");
        let lines = outcome.said.iter().zip(&project.said).zip(1..);
        let differences: Vec<_> = lines
            .filter(|((actual, expected), _)| actual != expected)
            .map(|((actual, expected), number)| format!("line {number}: {actual:?}, expected {expected:?}"))
            .collect();
        assert!(differences.is_empty(), "{title}\n{}", differences.join("\n"));
        assert_eq!(outcome.said.len(), project.said.len(), "{title}");
    }
}

macro_rules! files {
    ($($name:ident),*) => {$(
        #[test]
        fn $name() {
            check_file(&reference::path(concat!("recorded/", stringify!($name), ".txt")));
        }
    )*};
}

files!(values, data, scheduler, sprites, optimiser, turbowarp);

/// `RECORDED=json,zip` selects files by name.
#[test]
fn gallery() {
    let (selection, registry) = (std::env::var("RECORDED").ok(), pounce::extension::create_registry());
    let (mut all_text, mut failures) = (String::new(), Vec::new());
    for entry in std::fs::read_dir(reference::path("recorded/gallery")).unwrap() {
        let path = entry.unwrap().path();
        if selection.as_ref().is_none_or(|names| names.split(',').any(|name| path.file_stem().unwrap() == name)) {
            all_text += &std::fs::read_to_string(&path).unwrap();
            failures.extend(std::panic::catch_unwind(|| check_file(&path)).is_err().then_some(path));
        }
    }
    assert!(!all_text.is_empty() && failures.is_empty(), "{failures:?}");

    let is_selected = |id: &str| selection.is_none() || all_text.contains(&format!("{id}_"));
    let opcodes = registry.blocks().specs().iter().map(|spec| spec.opcode);
    let untested: Vec<_> = opcodes
        .filter(|opcode| registry.blocks().find_extension_info(opcode).is_some_and(|info| is_selected(info.id)))
        .filter(|opcode| !all_text.contains(&format!("{opcode}(")))
        .collect();
    assert!(untested.is_empty(), "no test uses {untested:?}");
}
