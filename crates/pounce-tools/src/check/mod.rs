//! Checks a project without running it.

mod lint;
mod program_lints;
mod stack_lints;

use std::collections::HashMap;
use std::path::PathBuf;

use pounce_core::{CompatibilityWarning, Options};
use pounce_session::console;
use sb3_loader::{LoadError, StoredSettings};
use scratch_ast::{BuildError, BuildErrorKind, Program, UnsupportedExtension};
use serde_json::{Map, Value, json};

use self::lint::{Finding, Lint};
use crate::discovery::Submission;
use crate::formatting::{format_count, format_json_line};

/// The `kind` of each [`CompatibilityWarning`].
const COMPATIBILITY_WARNING_NAMES: [&str; 9] = [
    "missing_costume",
    "missing_sound",
    "incomplete_costume",
    "undecodable_sound",
    "missing_font",
    "absent_device",
    "unavailable_blocks",
    "skipped_blocks",
    "ignored_page_feature",
];

/// The result of checking one project.
#[derive(Default)]
pub struct CheckReport {
    path: PathBuf,
    load_error: Option<LoadError>,
    build_errors: Vec<BuildError>,
    /// One for each unknown extension, for each other unsupported opcode, and for each other error.
    build_messages: Vec<String>,
    warnings: Vec<CompatibilityWarning>,
    findings: Vec<Finding>,
    counts: Vec<(&'static str, usize)>,
    settings: Map<String, Value>,
}

/// Iterates over the stable name of every kind of warning.
pub fn iterate_warning_names() -> impl Iterator<Item = &'static str> {
    Lint::NAMES.into_iter().chain(COMPATIBILITY_WARNING_NAMES)
}

fn get_warning_name(warning: &CompatibilityWarning) -> String {
    json!(warning)["kind"].as_str().unwrap_or_default().to_owned()
}

/// Loads `submission`, resolves and lints its scripts, and decodes its assets. Omits the warnings in `allowed_names`.
pub fn check_project(submission: &Submission, options: &Options, allowed_names: &[String]) -> CheckReport {
    let path = &submission.display_path;
    let project = match submission.source.load_project(options.loader_limits()) {
        Ok(project) => project,
        Err(error) => return CheckReport { path: path.to_owned(), load_error: Some(error), ..CheckReport::default() },
    };
    let blocks = Vec::from_iter(project.targets.iter().map(|target| target.blocks.clone()));
    let (program, build_errors) = Program::build_with_errors(project, options.build_options());
    let mut warnings = pounce_core::find_all_warnings(&program, options);
    warnings.retain(|warning| !allowed_names.contains(&get_warning_name(warning)));
    let mut findings =
        stack_lints::find_mistakes(&program, &blocks, options.registry.blocks(), build_errors.is_empty());
    findings.retain(|finding| !allowed_names.iter().any(|name| name == finding.kind));
    let infos = || program.sprites.iter().map(|sprite| &sprite.info);
    CheckReport {
        path: path.to_owned(),
        load_error: None,
        build_messages: format_build_errors(&build_errors, options),
        build_errors,
        warnings,
        findings,
        counts: vec![
            ("sprite", program.sprites.len() - 1),
            ("script", program.scripts.len()),
            ("custom block", program.procedures.len()),
            ("block", program.nodes.len()),
            ("variable", program.variables.len()),
            ("list", program.lists.len()),
            ("costume", infos().map(|info| info.costumes.len()).sum()),
            ("sound", infos().map(|info| info.sounds.len()).sum()),
        ],
        settings: convert_settings(&program.settings),
    }
}

fn convert_settings(stored: &StoredSettings) -> Map<String, Value> {
    let convert_number = |number: Option<f64>| match number {
        Some(number) if number.is_infinite() => json!("infinity"),
        Some(number) if number as i64 as f64 == number => json!(number as i64),
        other => json!(other),
    };
    let settings = [
        ("fps", convert_number(stored.fps)),
        ("turbo", json!(stored.turbo)),
        ("width", convert_number(stored.width)),
        ("height", convert_number(stored.height)),
        ("max_clones", convert_number(stored.max_clones)),
        ("fencing", json!(stored.fencing)),
        ("misc_limits", json!(stored.misc_limits)),
        ("high_quality_pen", json!(stored.high_quality_pen)),
        ("warp_timer", json!(stored.warp_timer)),
        ("username", json!(stored.username)),
    ];
    settings.into_iter().filter(|(_, value)| !value.is_null()).map(|(name, value)| (name.to_owned(), value)).collect()
}

fn get_unsupported_opcode(error: &BuildError) -> Option<&str> {
    if let BuildErrorKind::Unknown(opcode) | BuildErrorKind::NeedsTurboWarp(opcode) = &error.kind {
        Some(opcode)
    } else {
        None
    }
}

/// Returns one message per error, but only one for all the uses of an unknown extension or an unsupported opcode.
fn format_build_errors(errors: &[BuildError], options: &Options) -> Vec<String> {
    let (extensions, other_errors) = UnsupportedExtension::partition(errors, options.registry.blocks());
    let (mut groups, mut group_by_opcode) = (Vec::new(), HashMap::new());
    for error in other_errors {
        let new_index = groups.len();
        let opcode = get_unsupported_opcode(error);
        match opcode.map_or(new_index, |opcode| *group_by_opcode.entry(opcode).or_insert(new_index)) {
            index if index == new_index => groups.push((error, 0)),
            index => groups[index].1 += 1,
        }
    }
    let messages = groups.into_iter().map(|(error, duplicate_count)| match duplicate_count {
        0 => error.to_string(),
        _ => format!("{error} (and {duplicate_count} more like it)"),
    });
    extensions.iter().map(ToString::to_string).chain(messages).collect()
}

impl CheckReport {
    /// Returns whether the project has no errors.
    pub fn is_runnable(&self) -> bool {
        self.load_error.is_none() && self.build_errors.is_empty()
    }

    /// Returns whether the project has a warning that is not allowed.
    pub fn has_warnings(&self) -> bool {
        !self.warnings.is_empty() || !self.findings.is_empty()
    }

    /// Returns the report as one line of JSON.
    pub fn to_json_line(&self) -> String {
        let load_error =
            self.load_error.iter().map(|error| json!({"kind": "unreadable", "message": error.to_string()}));
        let build_errors = self.build_errors.iter().map(|error| {
            let opcode = get_unsupported_opcode(error);
            json!({
                "kind": if opcode.is_some() { "unsupported_block" } else { "damaged_block" },
                "sprite": error.sprite,
                "script": error.script,
                "block": error.block,
                "opcode": opcode,
                "message": error.to_string(),
            })
        });
        let warnings = self.warnings.iter().map(|warning| {
            let mut object = json!(warning);
            object["message"] = json!(warning.to_string());
            object
        });
        let counts = self.counts.iter().map(|(noun, count)| (noun.replace(' ', "_") + "s", json!(count)));
        format_json_line(&json!({
            "project": self.path.to_string_lossy(),
            "runs": self.is_runnable(),
            "errors": Value::from_iter(load_error.chain(build_errors)),
            "warnings": Value::from_iter(warnings.chain(self.findings.iter().map(|finding| json!(finding)))),
            "settings": self.settings,
            "counts": Value::from_iter(counts),
        }))
    }

    /// Returns the report as text for a terminal.
    pub fn to_text(&self) -> String {
        let counts = Vec::from_iter(self.counts.iter().map(|&(noun, count)| format_count(count, noun)));
        let format_setting =
            |(name, value): (&String, &Value)| format!("{name} {}", value.to_string().trim_matches('"'));
        let settings = Vec::from_iter(self.settings.iter().map(format_setting));
        let verdict = if self.is_runnable() { "runs" } else { "does not run" };
        let mut lines = vec![format!("{}: {verdict}", self.path.display())];
        lines.extend((!counts.is_empty()).then(|| format!("  {}", counts.join(", "))));
        lines.extend((!settings.is_empty()).then(|| format!("  stored settings: {}", settings.join(", "))));
        let errors = self.load_error.iter().map(ToString::to_string).chain(self.build_messages.iter().cloned());
        lines.extend(errors.map(|error| format!("  error: {error}")));
        lines.extend(
            self.warnings.iter().map(|warning| format!("  warning: {warning} [{}]", get_warning_name(warning))),
        );
        for Finding { kind, sprite, text, message, .. } in &self.findings {
            lines.push(format!("  warning: in sprite {sprite:?}: {message} [{kind}]"));
            lines.extend(text.lines().map(|line| format!("    {line}")));
        }
        lines.iter().map(|line| console::escape_controls(line) + "\n").collect()
    }
}
