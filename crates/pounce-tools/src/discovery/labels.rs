//! Derives a pupil's name from the path of a project.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::path::Path;

/// The maximum length of a label, which leaves room for a suffix in a file name.
const MAX_LABEL_BYTES: usize = 160;

/// Returns the name in Moodle's `NAME_ID_assignsubmission_file_`, which names a directory or prefixes a file.
fn find_moodle_name(component: &OsStr) -> Option<String> {
    Some(component.to_string_lossy().split_once("_assignsubmission_")?.0.rsplit_once('_')?.0.to_owned())
}

fn get_stem(path: &Path) -> String {
    path.file_stem().map_or("project".into(), OsStr::to_string_lossy).into_owned()
}

/// Replaces the characters that some file system forbids.
fn sanitize_label(label: &str) -> String {
    let label = label.replace(|character: char| character.is_control() || r#"<>:"/\|?*"#.contains(character), "_");
    let label = label[..label.floor_char_boundary(MAX_LABEL_BYTES)].trim_matches([' ', '.']);
    let stem = label.split('.').next().unwrap_or_default().to_uppercase();
    let is_device = matches!(stem.trim_end_matches(char::is_numeric), "CON" | "PRN" | "AUX" | "NUL" | "COM" | "LPT");
    if label.is_empty() || is_device { format!("_{label}") } else { label.to_owned() }
}

/// Returns a distinct label, valid as a file name, for each project's path and the argument that it was found under.
///
/// The label is the name of the outermost directory or archive that holds only this project, and otherwise the name of
/// its file. So a label never covers the projects of two pupils.
pub fn assign_labels(projects: &[(&Path, &Path)], has_several_roots: bool) -> Vec<String> {
    let (mut project_counts, mut stem_counts) = (HashMap::<_, usize>::new(), HashMap::<_, usize>::new());
    for (path, _) in projects {
        path.ancestors().for_each(|ancestor| *project_counts.entry(ancestor).or_default() += 1);
        *stem_counts.entry(get_stem(path)).or_default() += 1;
    }
    let mut used_labels = HashSet::new();
    let create_label = |&(path, root): &(&Path, &Path)| {
        let stem = get_stem(path);
        // Many pupils submit a file called "Scratch Project.sb3".
        let root = if path == root && stem_counts[&stem] > 1 { root.parent().unwrap_or(root) } else { root };
        let is_eligible = |ancestor: &&Path| ancestor.starts_with(root) && (*ancestor != root || has_several_roots);
        let containers = path.ancestors().skip(1).take_while(is_eligible).filter(|path| path.file_name().is_some());
        let get_name =
            |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().trim_suffix(".zip").to_owned();
        let exclusive = containers.clone().filter(|container| project_counts[container] == 1).last();
        let moodle = path.ancestors().find_map(|ancestor| Some((find_moodle_name(ancestor.file_name()?)?, ancestor)));
        let label = sanitize_label(&match (moodle, exclusive, containers.clone().next()) {
            (Some((name, ancestor)), ..) if project_counts[ancestor] == 1 => name,
            (Some((name, _)), ..) => format!("{name} - {stem}"),
            (None, Some(container), _) => get_name(container).trim_suffix(".sb3").to_owned(),
            (None, None, Some(parent)) if stem_counts[&stem] > 1 => format!("{} - {stem}", get_name(parent)),
            _ => stem,
        });
        let mut labels = [label.clone()].into_iter().chain((2..).map(|number| format!("{label} ({number})")));
        labels.find(|label| used_labels.insert(label.to_lowercase())).unwrap_or_default()
    };
    projects.iter().map(create_label).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_is_the_outermost_name_that_is_the_pupils_alone() {
        let cases = [
            ("c/ada.sb3", "ada"),
            ("c/Ben/week 1/Scratch Project.sb3", "Ben"),
            ("c/7a/cy.sb3", "cy"),
            ("c/7a/di.sb3", "di"),
            ("c/7a/ADA.sb3", "ADA (2)"),
            ("c/7a/Eve.zip/Scratch Project.sb3", "Eve"),
            ("c/Flo Ray_71_assignsubmission_file_/game.sb3", "Flo Ray"),
            ("c/Gus_72_assignsubmission_file_game.sb3", "Gus"),
            ("c/Hal_73_assignsubmission_file/old.sb3", "Hal - old"),
            ("c/Hal_73_assignsubmission_file/new.sb3", "Hal - new"),
            ("c/a<b>?.sb3", "a_b__"),
            ("c/Con.sb3", "_Con"),
        ];
        let projects = cases.map(|(path, _)| (Path::new(path), Path::new("c")));
        assert_eq!(assign_labels(&projects, false), cases.map(|(_, label)| label));
    }

    #[test]
    fn listed_files_of_one_name_are_labelled_by_their_directories() {
        let projects =
            ["c/ada/game.sb3", "c/ben/game.sb3", "c/x/cy.sb3"].map(|path| (Path::new(path), Path::new(path)));
        assert_eq!(assign_labels(&projects, true), ["ada", "ben", "cy"]);
    }
}
