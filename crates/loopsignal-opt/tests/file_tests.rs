//! File tests: each file in tests/passes holds a module, then its first function after one pass.

use std::path::{Path, PathBuf};

use loopsignal_mir::analysis::{AbstractValue, ModuleTypeInfo, Summaries};
use loopsignal_mir::{Builder, FuncId, Module};
use loopsignal_opt::passes::{self, LegalizeOptions};
use loopsignal_opt::{Entry, TierUpInstrumentation};
use proptest::prelude::*;

const SEPARATOR: &str = "; becomes\n";

/// Returns the path and the input text of each test file.
fn read_test_files() -> Vec<(PathBuf, String)> {
    let read_input = |entry: std::io::Result<std::fs::DirEntry>| {
        let path = entry.unwrap().path();
        let input = std::fs::read_to_string(&path).unwrap().split(SEPARATOR).next().unwrap().to_owned();
        (path, input)
    };
    std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/passes")).unwrap().map(read_input).collect()
}

/// Runs the pass `pass_name` on the first function of `module`, and returns the verified result as text.
///
/// A `stage` slot starts with any value and an `own` slot with 0. If nothing calls the function, it takes any value.
fn run_pass(pass_name: &str, module: &Module) -> String {
    let (id, summaries) = (FuncId(0), Summaries::new(module));
    let initial_facts = module
        .slots
        .iter()
        .map(|slot| if slot.on_stage { AbstractValue::ANY } else { AbstractValue::integer_range(0.0, 0.0) });
    let module_types = &ModuleTypeInfo::new(module, &Vec::from_iter(initial_facts));
    let function = &mut module.functions[0].clone();
    if pass_name == "legalize" {
        passes::select_entry(module, function, Entry::Start(id));
    }
    let mut types = module_types.infer_function_types(module, id, function);
    let builder = &mut Builder::new(module, function);
    match pass_name {
        "construct_ssa" => passes::construct_ssa(module, builder),
        "convert_ifs_to_selects" => passes::convert_ifs_to_selects(builder, |_| types),
        "convert_numeric_strings" => passes::convert_numeric_strings(module, id, builder, module_types),
        "elide_yields" => passes::elide_yields(builder, &summaries),
        "eliminate_common_subexpressions" => passes::eliminate_common_subexpressions(builder, &summaries, &mut types),
        "eliminate_dead_code" => passes::eliminate_dead_code(module, builder),
        "eliminate_dead_stores" => passes::eliminate_dead_stores(module, builder),
        "forward_stores" => passes::forward_stores(module, builder, &summaries),
        "hoist_loop_invariants" => passes::hoist_loop_invariants(builder, &summaries, &types),
        "inline_calls" => {
            passes::inline_calls(builder, (), |site, ()| Some((module.functions[site.callee.index()].clone(), ())))
        }
        "mark_call_sites" => passes::mark_call_sites(module, builder),
        "legalize" => {
            let counting = (!module.points.is_empty()).then_some(TierUpInstrumentation { tier: 0 });
            let options = LegalizeOptions {
                entry: Entry::Start(id),
                counting,
                types: &types,
                module_types,
                summaries: &summaries,
            };
            passes::legalize(module, builder, options);
            passes::eliminate_dead_code(module, builder);
        }
        "narrow_to_integers" => {
            passes::narrow_to_integers(builder, &types);
            passes::eliminate_dead_code(module, builder);
        }
        "normalize_merges" => passes::normalize_merges(builder),
        "promote_variables" => passes::promote_variables(module, builder, &summaries),
        "remove_single_iteration_loops" => passes::remove_single_iteration_loops(builder),
        "reverse_lower" => passes::reverse_lower(builder),
        "select_entry" => passes::select_entry(module, builder, Entry::Resume(id)),
        "simplify" => passes::simplify(module, builder),
        "specialize_by_type" => passes::specialize_by_type(builder, &types),
        "unroll_search_loops" => passes::unroll_search_loops(builder),
        _ => panic!("unknown pass {pass_name}"),
    }
    module.verify_function(function).unwrap_or_else(|error| panic!("{pass_name}: {error}"));
    module.display(id, function).to_string()
}

/// A file's name starts with the name of its pass. `UPDATE_EXPECT=1` rewrites the expected output.
#[test]
fn each_pass_produces_its_expected_output() {
    for (path, input) in read_test_files() {
        let module: Module = input.parse().unwrap_or_else(|error| panic!("{path:?}: {error}"));
        module.verify().unwrap_or_else(|error| panic!("{path:?}: {error}"));
        let output = run_pass(path.file_prefix().unwrap().to_str().unwrap(), &module);
        assert_ne!(output, module.display(FuncId(0), &module.functions[0]).to_string(), "{path:?} is unchanged");
        expect_test::expect_file![&path].assert_eq(&format!("{input}{SEPARATOR}{output}"));
    }
}

#[test]
fn inputs_and_outputs_round_trip_through_text() {
    for (path, input) in read_test_files() {
        let module: Module = input.parse().unwrap();
        let output = run_pass(path.file_prefix().unwrap().to_str().unwrap(), &module);
        for text in [module.to_string(), format!("{}\n{output}", module.declarations())] {
            assert_eq!(text.parse::<Module>().unwrap().to_string(), text, "{path:?}");
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    /// `PROPTEST_CASES` makes this a long fuzz run.
    #[test]
    fn a_mutated_module_that_verifies_round_trips(
        input in prop::sample::select(read_test_files()),
        edits in prop::collection::vec(any::<[prop::sample::Index; 2]>(), 1..4),
    ) {
        let mut tokens: Vec<_> = input.1.split_inclusive([' ', '\n', '(']).collect();
        for [target, source] in edits {
            *target.get_mut(&mut tokens) = *source.get(&tokens);
        }
        if let Some(module) = tokens.concat().parse::<Module>().ok().filter(|module| module.verify().is_ok()) {
            prop_assert!(module.to_string().parse::<Module>().is_ok());
        }
    }
}
