//! Sampling depends on the scheduler of the system, so these tests check where samples fall and not how many there are.

use serde_json::{Value, json};

use crate::workspace::{Workspace, assert_contains, parse_xml};

/// It never ends, and nearly all of its time goes to the loop in `sum`.
const BUSY: &str = r#"
    var total var i
    list map = [1, 2, 3]
    sprite "<Hero> & co"
    def load_level() { addtolist("wall", map) }
    def sum() warp { repeat 200000 { i = i % 3 + 1; total += map[i] } }
    def play() { forever { sum() } }
    on whenflagclicked() { load_level(); play() }
    sprite Idler
    on whenflagclicked() { say("hi") }"#;

fn run_profile(workspace: &Workspace, flags: &str) -> Value {
    workspace.run_pounce(&format!("profile p.sb3 --json --seconds 80000 --timeout 1 {flags}")).parse_json(0)
}

fn find_hottest_stack(profile: &Value) -> &Value {
    &profile["stacks"].as_array().unwrap().iter().max_by_key(|stack| stack["samples"].as_u64()).unwrap()["stack"]
}

#[test]
fn samples_are_attributed_to_scripts_and_custom_blocks() {
    let workspace = Workspace::with_project(BUSY);
    for backend in ["auto", "interp", "cranelift"].into_iter().chain(pounce::HAS_LLVM.then_some("llvm")) {
        let profile = run_profile(&workspace, &format!("--backend {backend}"));
        assert_eq!(profile["sprites"][0]["name"], "<Hero> & co");
        // `play` is resumed in every frame, so the script is known only from its suspended frames.
        assert_eq!(find_hottest_stack(&profile), &json!(["when green flag clicked", "play", "sum"]), "{backend}");
        assert_eq!(
            profile["custom_blocks"][0]["reasons"],
            json!(["list `map` holds both text and numbers; text is added in `load_level`"])
        );
    }
}

#[test]
fn drawing_is_measured_unless_it_is_turned_off() {
    let workspace = Workspace::with_project("on whenflagclicked() { penDown(); repeat 3 { movesteps(9) } }");
    let profile = workspace.run_pounce("profile p.sb3 --json --frames 3").parse_json(0);
    assert!(profile["draw_ms"].as_f64().unwrap() > 0.0);
    assert!((1..=3).contains(&profile["slowest_frame"].as_u64().unwrap()));
    assert_eq!(profile["frame_budget_ms"], 33.0);
    assert!(workspace.run_pounce("profile p.sb3 --json --frames 3 --no-draw").parse_json(0)["draw_ms"].is_null());
}

#[test]
fn blocks_that_call_each_other_are_distinguished() {
    let workspace = Workspace::with_project(
        "var x
         def ping(n) warp { if n > 0 { pong(n - 1) } }
         def pong(n) warp { ping(n); repeat 100000 { x = x * 0.5 + 1 } }
         on whenflagclicked() { forever { ping(20) } }",
    );
    assert_eq!(
        find_hottest_stack(&run_profile(&workspace, "")),
        &json!(["when green flag clicked", "ping (n)", "pong (n)"])
    );
}

#[test]
fn the_table_and_the_flame_graph_escape_names() {
    let workspace = Workspace::with_project(BUSY);
    let table =
        workspace.run_pounce("profile p.sb3 --seconds 80000 --timeout 1 --flame-graph f.svg").assert_exit_code(0);
    assert_contains(&table, "%  <Hero> & co: sum\n");
    assert_contains(&table, "\n    list `map` holds both text and numbers");
    let svg = workspace.read("f.svg");
    assert_contains(&svg, ">&lt;Hero&gt; &amp; co</text>");
    assert!(parse_xml(&svg).0.iter().all(|name| ["svg", "rect", "text", "title"].contains(&name.as_str())));
}

#[cfg(target_os = "linux")]
#[test]
fn the_perf_map_names_native_code() {
    let workspace = Workspace::with_project(BUSY);
    for command in ["profile", "run --headless --deterministic"] {
        let output = workspace.run_pounce(&format!("{command} p.sb3 --frames 1 --backend cranelift --perf-map"));
        let path = output.stderr.split_whitespace().last().unwrap();
        let map = std::fs::read_to_string(path).unwrap();
        std::fs::remove_file(path).unwrap();
        let line =
            map.lines().find(|line| line.ends_with(" <Hero> & co: when green flag clicked [cranelift]")).unwrap();
        assert!(line.split(' ').take(2).all(|number| u64::from_str_radix(number, 16).unwrap() > 0));
    }
}

#[cfg(feature = "llvm")]
#[test]
fn llvm_debug_locations_map_to_blocks() {
    let workspace = Workspace::with_project("var x on whenflagclicked() { x = mousex() / 3 }");
    let [code, blocks] = ["llvm-ir", "blocks"]
        .map(|format| workspace.run_pounce(&format!("emit p.sb3 -f {format}")).assert_exit_code(0));
    let node = code.lines().find(|line| line.contains("fdiv")).unwrap().rsplit_once("!dbg ").unwrap().1;
    let location = code.split_once(&format!("\n{node} = !DILocation(line: ")).unwrap().1;
    let line: usize = location.split(',').next().unwrap().parse().unwrap();
    assert_contains(blocks.lines().nth(line - 1).unwrap(), "operator_divide");
    assert_contains(&workspace.run_pounce("emit p.sb3 -f asm").assert_exit_code(0), &format!(".loc\t1 {line} "));
}
