//! Tests of the IR and of the linked image. `tests/suite.rs` runs the generated code.

use std::assert_matches;

use inkwell::targets::Target;
use loopsignal_mir::{Module, TargetCpu};

use super::*;

const OPTIONS: CodegenOptions = CodegenOptions { level: 2, cpu: TargetCpu::Baseline };

/// Returns function 0 of `module`, which is machine-level, as a unit.
fn create_unit(module: &Module) -> Unit<'_> {
    Unit { id: 0, function: module.functions[0].clone(), imports: &module.imports, tables: module.vm_offsets() }
}

/// Returns the unoptimized IR of function 0 of the MIR `text`.
fn emit_ir(text: &str) -> String {
    let module = text.parse().unwrap();
    Llvm.emit_listing(&[create_unit(&module)], Listing::Ir, CodegenOptions { level: 0, ..OPTIONS }).unwrap()
}

#[track_caller]
fn assert_contains(ir: &str, expected: &str) {
    assert!(ir.contains(expected), "no `{expected}` in:\n{ir}");
}

#[test]
fn only_units_of_moderate_size_are_optimized() {
    let is_optimized = |instruction_count: usize, level| {
        let text = format!("fn @0 \"f\" {{\n b0:\n {} return Return\n }}", "context\n".repeat(instruction_count - 1));
        Llvm.optimizes(&create_unit(&text.parse().unwrap()), CodegenOptions { level, ..OPTIONS })
    };
    assert!(is_optimized(MAX_OPTIMIZED_SIZE, 1));
    assert!(!is_optimized(MAX_OPTIMIZED_SIZE + 1, 3));
    assert!(!is_optimized(1, 0));
}

#[test]
fn an_unlegalized_operation_is_an_error() {
    let module = "var $0 stage 8 \"x\"\n fn @0 \"f\" {\n b0:\n v0 = get $0\n return Return\n }".parse().unwrap();
    assert_matches!(Llvm.compile(&create_unit(&module), OPTIONS), Err(BackendError::IllegalOperation(_)));
}

#[test]
fn pointers_are_dereferenceable_only_as_far_as_they_are_accessed() {
    let ir = emit_ir(
        r#"fn @0 "f" {
        b0:
            v0 = context
            v1 = load.int fixed, 24, v0
            v2 = load.int variable.1, 96, v1
            store volatile, 40, v0, v2
            return Return
        }"#,
    );
    for expected in
        ["dereferenceable(48) %context", "!{i64 104}", "!invariant.load", "store volatile", "!\"variable.1\""]
    {
        assert_contains(&ir, expected);
    }
}

#[test]
fn calls_state_their_memory_effects() {
    for (purity, cost, expected) in [
        ("pure", "constant", "{ nounwind willreturn memory(none) }"),
        ("observes", "constant", "{ nounwind willreturn memory(inaccessiblemem: read) }"),
        ("loads", "constant", "{ nounwind willreturn memory(read) }"),
        ("acts", "constant", "{ nounwind memory(read, inaccessiblemem: readwrite) }"),
        ("stores", "constant", "{ nounwind }"),
        ("pure", "fallible", "{ nounwind memory(read, inaccessiblemem: readwrite) }"),
    ] {
        let import = format!("import #{} {purity} callee() {cost}", loopsignal_mir::Helper::COUNT);
        assert_contains(
            &emit_ir(&format!("{import}\n fn @0 \"f\" {{\n b0:\n runtime callee\n return Return\n }}")),
            expected,
        );
    }
}

const NESTED_LOOPS: &str = r#"fn @0 "f" {
    b0:
        jump b1
    b1: loop.begin L0
        v0 = context
        jump b2
    b2: loop.begin L1
        v1 = load.int volatile, 0, v0
        v2 = iequal v1, 0
        v3 = select v2, Continue, Return
        loop.branch L1, v3, b2, b3(v3)
    b3: loop.end L1 -> (v4: signal)
        loop.branch L0, v4, b4(v4)
    b4: loop.end L0 -> (v5: signal)
        leave v5
    }"#;

#[test]
fn continue_is_the_likely_path() {
    // The first weight is that of the switch's default, which is the exit.
    assert_contains(&emit_ir(NESTED_LOOPS), r#"!{!"branch_weights", i32 1, i32 31}"#);
}

#[test]
fn each_loop_is_a_lexical_scope() {
    let ir = emit_ir(NESTED_LOOPS);
    let get_node = |id: &str| ir.lines().find_map(|line| line.strip_prefix(&format!("{id} = "))).unwrap();
    let count_enclosing_scopes = |instruction: &str| {
        let location = ir.lines().find(|line| line.contains(instruction)).unwrap().split("!dbg ").nth(1).unwrap();
        let get_parent = |node: &&str| Some(get_node(node.split_once("scope: ")?.1.split([',', ')']).next()?));
        let scopes = std::iter::successors(Some(get_node(location.split(',').next().unwrap())), get_parent);
        scopes.filter(|scope| scope.contains("DILexicalBlock")).count()
    };
    assert_eq!(["load volatile", "ptrtoint", "ret i64"].map(count_enclosing_scopes), [2, 1, 0]);
}

/// Returns the offset of each address that an `adrp` and the next instruction that uses its register compute, where
/// that instruction is `add` or a 64-bit floating-point `ldr`.
fn decode_aarch64_addresses(instructions: &[u32]) -> Vec<usize> {
    let decode_pair = |(index, &adrp): (usize, &u32)| {
        (adrp & 0x9f00_0000 == 0x9000_0000).then_some(())?;
        let page = index * 4 / 4096 + ((adrp >> 5 & 0x7_ffff) << 2 | adrp >> 29 & 3) as usize;
        let mut users = instructions[index + 1..].iter().filter(|&word| word >> 5 & 31 == adrp & 31);
        users.find_map(|word| match word & 0xffc0_0000 {
            0x9100_0000 => Some(page * 4096 + (word >> 10 & 0xfff) as usize),
            0xfd40_0000 => Some(page * 4096 + (word >> 10 & 0xfff) as usize * 8),
            _ => None,
        })
    };
    instructions.iter().enumerate().filter_map(decode_pair).collect()
}

#[test]
fn aarch64_code_addresses_its_constants_and_itself() {
    // The stores put the constants on another page than their uses, and level 3 turns the switch into a lookup table.
    let module: Module = format!(
        r#"fn @0 "f" {{
        b0(v0: float):
            v1 = context
            v2 = fmul v0, 0.1234567
            v3 = truncate v2
            switch v3, 0: b1(1111111111111), 1: b1(5), 2: b1(-77), 3: b1(900), _: b1(3)
        b1(v4: int):
            v5 = call.self v2
            {}
            return v5
        }}"#,
        "store volatile, 0, v1, v4\n".repeat(1100),
    )
    .parse()
    .unwrap();
    Target::initialize_aarch64(&target::TARGET_COMPONENTS);
    let machine = target::create_target_machine("aarch64-unknown-linux-gnu", "generic", "", 3).unwrap();
    let code = compile_unit(&machine, &create_unit(&module), 3).unwrap();
    assert_eq!(code.alignment, 4096);

    let instructions = Vec::from_iter(code.bytes.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes)));
    let addresses = decode_aarch64_addresses(&instructions);
    assert!(addresses.iter().all(|&address| address > 4096));
    let loaded = Vec::from_iter(
        addresses.iter().map(|&address| u64::from_le_bytes(*code.bytes[address..].first_chunk().unwrap())),
    );
    assert_eq!(loaded, [0.1234567_f64.to_bits(), 1_111_111_111_111]);

    let (index, call) = instructions.iter().enumerate().find(|(_, word)| *word >> 26 == 0b10_0101).unwrap();
    assert_eq!(4 * (index as i32 + ((call << 6).cast_signed() >> 6)), code.entry_offset as i32);
}
