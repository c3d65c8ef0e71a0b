use crate::workspace::Workspace;

const COUNTER: &str = "def count() warp { repeat 10 { n += 1 } }  on whenflagclicked() { count() say(n) }";

fn collect_metrics(workspace: &Workspace, flags: &str) -> serde_json::Value {
    serde_json::from_str(&workspace.run_headless(&format!("--deterministic --emit-metrics=json {flags}")).stderr)
        .unwrap()
}

#[test]
fn emit_shows_each_stage() {
    let stages =
        [("ast", "change [n] by (1)"), ("mir", "loop.begin"), ("cfg", "store"), ("clif", "fadd"), ("asm", "ret")];
    let llvm = cfg!(feature = "llvm").then_some(("llvm-ir", "define"));
    for (format, expected) in stages.into_iter().chain(llvm) {
        let output = Workspace::with_project(COUNTER).run_pounce(&format!("emit p.sb3 --format {format}"));
        assert!(output.stdout.contains(expected), "{format}: {}{}", output.stdout, output.stderr);
    }
}

#[test]
fn emitted_mir_parses_and_verifies() {
    let workspace = Workspace::with_project(&scratch_notation::random_project(1, true));
    for format in ["mir", "cfg"] {
        let text = workspace.run_pounce(&format!("emit p.sb3 --format {format}")).stdout;
        let module: loopsignal_mir::Module = text.parse().unwrap();
        assert!(module.functions.len() > 1);
        module.verify().unwrap();
    }
}

#[test]
fn metrics_count_loops_and_starts() {
    let workspace = Workspace::with_project(COUNTER);
    let metrics = collect_metrics(&workspace, "");
    assert_eq!([&metrics["mir"]["loop.begin"], &metrics["scripts"][0]["starts"]], [3, 1]);
    assert_eq!(collect_metrics(&workspace, "--no-loop-signal-ir")["mir"]["loop.begin"], 0);
}

#[test]
fn cached_code_is_used_unless_it_is_damaged_or_refused() {
    let workspace = Workspace::with_project(COUNTER);
    let compiles = |flags: &str| {
        collect_metrics(&workspace, &format!("--backend cranelift {flags}"))["compiled"]["cranelift"]["units"] != 0
    };
    assert_eq!(
        [compiles(""), compiles(""), compiles("--no-cache"), compiles("--opt-level 0")],
        [true, false, true, true]
    );
    for entry in std::fs::read_dir(workspace.path("cache/pounce")).unwrap() {
        let path = entry.unwrap().path();
        let mut bytes = std::fs::read(&path).unwrap();
        let middle = bytes.len() / 2;
        bytes[middle] ^= 1;
        std::fs::write(path, bytes).unwrap();
    }
    assert_eq!([compiles(""), compiles("")], [true, false]);
    workspace.run_headless("--deterministic --backend cranelift").assert_output(0, "10\n");
}

#[test]
fn a_long_warp_loop_tiers_up_through_osr() {
    let workspace = Workspace::with_project("def spin() warp { forever { n += 1 } }  on whenflagclicked() { spin() }");
    workspace
        .run_headless("--deterministic --timeout 2 --verbose")
        .assert_output(124, "")
        .assert_stderr_contains("cranelift: at");
}

#[test]
fn the_compatibility_page_lists_every_block() {
    let page = include_str!("../../../../docs/compatibility.md");
    let registry = pounce::extension::create_registry();
    for block in
        registry.blocks().specs().iter().filter(|block| registry.blocks().find_extension_info(block.opcode).is_none())
    {
        let (prefix, name) = block.opcode.split_once('_').unwrap();
        let mut rows = page.lines().filter(|line| line.starts_with(&format!("| `{prefix}_`")));
        assert!(rows.any(|row| row.split([' ', ',']).any(|word| word == name)), "{}", block.opcode);
    }
}
