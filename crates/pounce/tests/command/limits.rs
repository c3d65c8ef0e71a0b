//! Each limit stops a project before the resource limits of the process do.

use serde_json::json;

use crate::workspace::{CommandOutput, Workspace, assert_contains};

/// Runs p.sb3 with `megabytes` of memory and a minute of CPU time.
fn run_with_ulimit(workspace: &Workspace, megabytes: u32, flags: &str) -> CommandOutput {
    let kilobytes = megabytes << 10;
    workspace.run_shell(&format!(
        "ulimit -d {kilobytes} -t 60; exec $POUNCE run p.sb3 --headless --deterministic --threads 1 {flags}"
    ))
}

fn create_warp_project(body: &str) -> Workspace {
    Workspace::with_project(&format!("sprite A list L def f() warp {{ {body} }} on whenflagclicked() {{ f() }}"))
}

#[test]
fn an_archive_that_unpacks_to_too_much_is_refused() {
    let workspace = Workspace::new();
    workspace.write_archive("p.sb3", &[("project.json", &vec![b' '; 400 << 20])]);
    run_with_ulimit(&workspace, 300, "--unpack-limit 100M").assert_error("--unpack-limit");
}

#[test]
fn nesting_and_calls_stop_at_their_default_limits() {
    let nested = format!("{} x = 1 {}", "if x == 0 { ".repeat(30_000), "}".repeat(30_000));
    run_with_ulimit(&create_warp_project(&nested), 500, "").assert_error("--nesting-limit");
    run_with_ulimit(&create_warp_project("f() x += 1"), 500, "").assert_error("--call-depth-limit");
}

#[test]
fn blocks_that_hold_values_across_yields_may_nest_deeply() {
    let loops =
        |depth| create_warp_project(&format!("{} x += 1 {} say(x)", "repeat 1 { ".repeat(depth), "}".repeat(depth)));
    assert_eq!(run_with_ulimit(&loops(300), 300, "").stdout, "1\n");

    let sum = |depth| {
        let sum = format!("{}0{}", "one() + (".repeat(depth), ")".repeat(depth));
        Workspace::with_project(&format!("def one() {{ wait(0) return 1 }} on whenflagclicked() {{ say({sum}) }}"))
    };
    assert_eq!(run_with_ulimit(&sum(300), 300, "").stdout, "300\n");
}

#[test]
fn text_stops_at_its_length_or_at_the_memory_limit() {
    let doubling = create_warp_project("forever { s = join(s, s) }");
    run_with_ulimit(&doubling, 500, "--text-limit 50000000").assert_error("--text-limit");
    run_with_ulimit(&doubling, 500, "--memory-limit 100M").assert_error("--memory-limit");
    let joining_list =
        create_warp_project(r#"s = "ab"; repeat 20 { s = join(s, s) } repeat 5000 { addtolist(s, L) } say(L)"#);
    run_with_ulimit(&joining_list, 500, "").assert_error("--text-limit");
    let growing_list = create_warp_project(r#"forever { n += 1; addtolist(join("a line of text, number ", n), L) }"#);
    run_with_ulimit(&growing_list, 500, "--memory-limit 100M").assert_error("--memory-limit");
}

#[test]
fn lists_and_clones_stop_at_the_memory_limit() {
    run_with_ulimit(&create_warp_project("forever { addtolist(1, L) }"), 500, "--memory-limit 200M")
        .assert_error("--memory-limit");
    let clones = create_warp_project(r#"forever { create_clone_of("_myself_") }"#);
    run_with_ulimit(&clones, 500, "--max-clones infinity --memory-limit 20M").assert_error("--memory-limit");
}

#[test]
fn the_clone_and_list_limits_warn_once() {
    let workspace =
        create_warp_project(r#"repeat 400 { create_clone_of("_myself_") } repeat 300000 { addtolist(1, L) } say(#L)"#);
    let output = run_with_ulimit(&workspace, 300, "--scratch-compat");
    assert_eq!(
        ["--max-clones", "--list-limit"].map(|flag| output.stderr.matches(flag).count()),
        [1, 1],
        "{}",
        output.stderr
    );
    assert_eq!(output.assert_exit_code(0), "200000\n");
    assert_eq!(run_with_ulimit(&workspace, 300, "--max-clones 400").stderr, "");
}

fn create_costume_project(format: &str, file: &[u8]) -> Workspace {
    let source = r#"sprite A costume "c" 1 1 "red" on whenflagclicked() { say(touchingobject("_edge_")) }"#;
    let (workspace, mut project) = (Workspace::new(), scratch_notation::to_json(source).unwrap());
    let name = format!("c.{format}");
    project["targets"][1]["costumes"] = json!([{"name": "c", "assetId": "c", "dataFormat": format, "md5ext": name}]);
    workspace.write_archive("p.sb3", &[("project.json", project.to_string().as_bytes()), (&name, file)]);
    workspace
}

#[test]
fn a_huge_image_is_not_decoded_at_full_size() {
    let mut png = std::io::Cursor::new(Vec::new());
    image::GrayImage::new(9000, 9000).write_to(&mut png, image::ImageFormat::Png).unwrap();
    let bitmap = create_costume_project("png", png.get_ref());
    let output = run_with_ulimit(&bitmap, 300, "");
    assert_contains(
        &output.stderr,
        "9000 by 9000 is more than the limit of 67108864 pixels; --picture-limit raises it",
    );
    output.assert_exit_code(0);
    assert!(!run_with_ulimit(&bitmap, 1000, "--picture-limit 90000000").stderr.contains("--picture-limit"));

    let svg = br#"<svg xmlns="http://www.w3.org/2000/svg" width="900000" height="900000"><circle r="900000"/></svg>"#;
    assert_eq!(run_with_ulimit(&create_costume_project("svg", svg), 500, "").assert_exit_code(0), "true\n");
}

#[test]
fn lists_and_state_dumps_are_streamed() {
    // Each of the 30 items refers to the same string of 1 MB.
    let workspace = create_warp_project(r#"s = "ab"; repeat 19 { s = join(s, s) } repeat 30 { addtolist(s, L) }"#);
    let measure_peak_memory = |flag| {
        let stderr =
            workspace.run_headless(&format!("--deterministic --backend interp --emit-metrics json {flag}")).stderr;
        serde_json::from_str::<serde_json::Value>(&stderr).unwrap()["peak_memory_bytes"].as_u64().unwrap()
    };
    let baseline = measure_peak_memory("");
    for flag in ["--write-list L=/dev/null", "--dump-state /dev/null"] {
        assert!(measure_peak_memory(flag) < baseline + (10 << 20), "{flag}");
    }
}
