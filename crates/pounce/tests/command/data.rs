use crate::workspace::{CommandOutput, Workspace};

const DOUBLER: &str = r#"
    var factor = 2
    var i
    list numbers = [7]
    list results
    on whenflagclicked() { for i in #numbers { addtolist(numbers[i] * factor, results) } }"#;

fn run_deterministic(workspace: &Workspace, flags: &str) -> CommandOutput {
    workspace.run_headless(&format!("--deterministic {flags}"))
}

#[test]
fn lists_are_read_and_written() {
    let workspace = Workspace::with_project(DOUBLER);
    workspace.write("in.txt", "1\n2.5\n\nword\n");
    run_deterministic(&workspace, "--set factor=10 --read-list numbers=in.txt --write-list results=out.txt")
        .assert_exit_code(0);
    assert_eq!(workspace.read("out.txt"), "10\n25\n0\n0\n");
}

#[test]
fn a_list_file_may_come_from_any_editor() {
    let workspace = Workspace::with_project("list l");
    let utf16: Vec<_> = "\u{FEFF}é\r\n 007\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in ["é\n 007".as_bytes(), "\u{FEFF}é\r\n 007\r\n".as_bytes(), "é\r 007\r".as_bytes(), &utf16] {
        workspace.write("in.txt", bytes);
        run_deterministic(&workspace, "--read-list l=in.txt --write-list l=out.txt").assert_exit_code(0);
        assert_eq!(workspace.read("out.txt"), "é\n 007\n");
    }
    workspace.write("in.txt", b"a\ncaf\xE9\n");
    run_deterministic(&workspace, "--read-list l=in.txt").assert_error("line 2 is not UTF-8");
}

#[test]
fn an_ambiguous_or_unknown_name_is_an_error() {
    let workspace = Workspace::with_project("sprite A var v sprite B var v on whenflagclicked() { say(v) }");
    assert_eq!(run_deterministic(&workspace, "--set B/v=x=1").assert_exit_code(0), "x=1\n");
    run_deterministic(&workspace, "--set v=1").assert_error("qualify the name, as in \"A/v\"");
    run_deterministic(&workspace, "--set w=1")
        .assert_error("there is no variable named \"w\"; the project has \"v\"\n");
    run_deterministic(&workspace, "--write-list w=out.txt").assert_error("there is no list named \"w\"");
}

#[test]
fn an_item_with_a_line_break_leaves_the_existing_file_unchanged() {
    let workspace = Workspace::with_project("var v list l on whenflagclicked() { addtolist(v, l) }");
    workspace.write("out.txt", "earlier");
    run_deterministic(&workspace, "--set v=a\nb --write-list l=out.txt")
        .assert_error("item 1 of list \"l\" has a line break");
    assert_eq!(workspace.read("out.txt"), "earlier");
}

#[test]
fn cached_code_is_valid_for_other_presets() {
    let workspace = Workspace::with_project(r#"list l on whenflagclicked() { say(join("the last one is ", l[#l])) }"#);
    for (lines, last) in
        [("a long line", "a long line"), ("a long line\nand another\nthe third line", "the third line")]
    {
        workspace.write("in.txt", lines);
        let said = run_deterministic(&workspace, "--backend cranelift --read-list l=in.txt").assert_exit_code(0);
        assert_eq!(said, format!("the last one is {last}\n"));
    }
}
