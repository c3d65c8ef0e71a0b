//! Linking, tier-up, OSR, the cache and precompiled code, on MIR text and mock backends.

use std::assert_matches;
use std::path::Path;
use std::sync::{Arc, Barrier, Once};
use std::time::{Duration, Instant};

use backend_cranelift::Cranelift;
use backend_interp::Interpreter;
use backend_tests::{Instance, analyze_module, parse_module};
use loopsignal_engine::{Backends, CompileError, EngineError, Options, Strategy, Tier};
use loopsignal_mir::{Backend, BackendError, CodegenOptions, Helper, Listing, NativeCode, Unit};
use loopsignal_opt::{AnalyzedModule, Entry, Form};

/// The constant in a test module that a mock backend replaces with its own marker. The interpreter leaves it.
const INTERPRETED: i64 = 1000;
const BASELINE: i64 = 1001;
const OPTIMIZED: i64 = 1002;
const UNOPTIMIZED: i64 = 1003;

/// Observes the marker of the backend that compiled it.
const STRAIGHT_LINE: &str = r#"
fn @0 "straight line" {
b0:
    v0 = runtime observe, 1000
    probe 0, 7
    return Return
}"#;

/// Observes the marker in a loop, until the optimizing backend's code takes over.
const WARP_LOOP: &str = r#"
point p0 warp_poll
fn @0 "warp loop" {
    resume p0 b1
b0:
    jump b2
b1:
    jump b2
b2:
    v0 = runtime observe, 1000
    v1 = iequal v0, 1002
    branch v1, b5, b3
b3:
    v2 = poll p0
    branch v2, b4, b2
b4: cold
    save p0
    return Yield
b5:
    return Return
}"#;

/// Cranelift, with a marker in its code or with a fault.
enum MockBackend {
    Baseline,
    Optimizing,
    /// An optimizing compiler for which every unit is too large to optimize.
    Declining,
    Failing,
    Panicking,
    /// A baseline compiler whose worker thread blocks on [`WORKER_BARRIER`] twice in its first compilation.
    Blocking,
}

static WORKER_BARRIER: Barrier = Barrier::new(2);

impl Backend for MockBackend {
    type Code = NativeCode;

    fn name(&self) -> &'static str {
        if matches!(self, Self::Baseline | Self::Blocking) { "baseline" } else { "optimizing" }
    }

    fn describe_host_cpu(&self) -> Result<String, BackendError> {
        Cranelift.describe_host_cpu()
    }

    fn optimizes(&self, _: &Unit<'_>, _: CodegenOptions) -> bool {
        !matches!(self, Self::Declining)
    }

    fn compile(&self, unit: &Unit<'_>, options: CodegenOptions) -> Result<NativeCode, BackendError> {
        let marker = match self {
            Self::Baseline => BASELINE,
            Self::Blocking => {
                static FIRST_COMPILATION: Once = Once::new();
                if std::thread::current().name() == Some("baseline") {
                    FIRST_COMPILATION.call_once(|| _ = [(); 2].map(|()| WORKER_BARRIER.wait()));
                }
                BASELINE
            }
            Self::Optimizing => OPTIMIZED,
            Self::Declining => UNOPTIMIZED,
            Self::Failing => return Err(BackendError::UndefinedSymbol("floor".to_owned())),
            Self::Panicking => panic!("mock backend"),
        };
        let mut function = unit.function.clone();
        let [placeholder, marker] = [INTERPRETED, marker].map(|constant| function.int(constant));
        function.map_uses(|value| if value == placeholder { marker } else { value });
        Cranelift.compile(&Unit { function, ..*unit }, options)
    }

    fn emit_listing(&self, units: &[Unit<'_>], kind: Listing, options: CodegenOptions) -> Result<String, BackendError> {
        Cranelift.emit_listing(units, kind, options)
    }
}

fn create_backends(optimizing: Option<&'static MockBackend>) -> Backends {
    // SAFETY: the mocks generate Cranelift's code for the unit, but for a constant that only `observe` receives.
    unsafe { Backends::new(&Interpreter, &MockBackend::Baseline, optimizing.map(|backend| backend as _)) }
}

fn analyze(text: &str) -> Arc<AnalyzedModule> {
    analyze_module(parse_module(text), Form::LoopSignal)
}

fn instantiate(
    plan: &Arc<AnalyzedModule>,
    optimizing: &'static MockBackend,
    strategy: Strategy,
    cache: Option<&Path>,
) -> Instance {
    Instance::new(plan, create_backends(Some(optimizing)), Options { strategy, ..Options::default() }, cache).unwrap()
}

/// Runs function 0 and returns the marker that it observed.
fn run_for_marker(instance: &mut Instance) -> i64 {
    instance.run_function(0);
    let [marker] = instance.take_observations().try_into().unwrap();
    marker
}

/// Runs function 0 until machine code has been installed for both compiled tiers. Returns the markers that it saw.
fn run_until_final_tier(instance: &mut Instance) -> Vec<i64> {
    let (mut markers, deadline) = (Vec::new(), Instant::now() + Duration::from_secs(600));
    loop {
        let is_final = instance.engine().log().code_ranges.len() == 2;
        markers.extend((0..100).map(|_| run_for_marker(instance)));
        markers.dedup();
        if is_final {
            return markers;
        }
        assert!(Instant::now() < deadline, "no tier-up: {:?}", instance.engine().log());
    }
}

#[test]
fn linking_rejects_an_unresolved_import_and_a_wrong_signature() {
    let link = |import: &str| {
        let plan = analyze(&format!("import #{} acts {import}", Helper::COUNT + 1));
        Instance::new(&plan, create_backends(None), Options::default(), None).err()
    };
    assert_matches!(link("observe(int) -> int"), None);
    assert_matches!(link("missing()"), Some(EngineError::UnresolvedImport { name }) if name == "missing");
    assert_matches!(link("observe(int) -> bool"), Some(EngineError::SignatureMismatch { name, .. }) if name == "observe");
}

#[test]
fn a_strategy_needs_a_backend_for_its_tier() {
    let options = Options { strategy: Strategy::Only(Tier::Optimizing), ..Options::default() };
    let error = Instance::new(&analyze(STRAIGHT_LINE), create_backends(None), options, None).err();
    assert_matches!(error, Some(EngineError::MissingBackend(Tier::Optimizing)));
}

#[test]
fn one_plan_starts_independent_engines() {
    let plan = analyze(STRAIGHT_LINE);
    let mut instances = [Tier::Interpreter, Tier::Baseline, Tier::Optimizing]
        .map(|tier| instantiate(&plan, &MockBackend::Optimizing, Strategy::Only(tier), None));
    assert_eq!(run_for_marker(&mut instances[1]), BASELINE);
    assert_eq!(instances.each_ref().map(|instance| instance.engine().probes().read(0)), [0, 7, 0]);
    assert_eq!(instances.each_mut().map(run_for_marker), [INTERPRETED, BASELINE, OPTIMIZED]);
}

#[test]
fn a_hot_function_moves_up_through_every_tier() {
    let mut instance = instantiate(&analyze(STRAIGHT_LINE), &MockBackend::Optimizing, Strategy::Tiered, None);
    assert_eq!(run_until_final_tier(&mut instance), [INTERPRETED, BASELINE, OPTIMIZED]);
}

#[test]
fn the_running_thread_compiles_a_hot_function_while_the_worker_is_busy() {
    let plan = analyze(&format!("{STRAIGHT_LINE}\n{}", STRAIGHT_LINE.replace("@0", "@1")));
    // SAFETY: as in `create_backends`.
    let backends = unsafe { Backends::new(&Interpreter, &MockBackend::Blocking, None) };
    let mut instance = Instance::new(&plan, backends, Options::default(), None).unwrap();
    // Hot enough for the worker, and not for this thread.
    (0..10_000).for_each(|_| _ = instance.run_function(1));
    WORKER_BARRIER.wait();
    (0..30_000).for_each(|_| _ = instance.run_function(0));
    let observations = instance.take_observations();
    WORKER_BARRIER.wait();
    assert_eq!(observations, [INTERPRETED, BASELINE]);
}

#[test]
fn osr_moves_a_running_loop_up_through_every_tier() {
    let mut instance = instantiate(&analyze(WARP_LOOP), &MockBackend::Optimizing, Strategy::Tiered, None);
    instance.run_function(0);
    assert_eq!(instance.take_observations(), [INTERPRETED, BASELINE, OPTIMIZED]);
    let compilations = instance.engine().log().compilations;
    let osr_records = compilations.iter().filter(|record| matches!(record.entry, Entry::Osr(..)));
    assert_eq!(Vec::from_iter(osr_records.map(|record| record.tier)), [Tier::Baseline, Tier::Optimizing]);
}

#[test]
fn tier_up_never_installs_or_caches_unoptimized_code() {
    let (plan, cache) = (analyze(STRAIGHT_LINE), tempfile::tempdir().unwrap());
    let mut instance = instantiate(&plan, &MockBackend::Declining, Strategy::Tiered, Some(cache.path()));
    assert_eq!(run_until_final_tier(&mut instance), [INTERPRETED, BASELINE]);
    let [.., counting, last] = &instance.engine().log().compilations[..] else { panic!() };
    assert_eq!((last.tier, last.backend_name), (Tier::Optimizing, "baseline"));
    assert!(last.instruction_count < counting.instruction_count, "the final code has no counters");

    instance.engine().save_cache().unwrap();
    let mut cached = instantiate(&plan, &MockBackend::Declining, Strategy::Tiered, Some(cache.path()));
    assert_eq!(run_for_marker(&mut cached), BASELINE);
}

#[test]
fn precompiled_code_is_the_fastest_available_and_needs_no_optimizing_backend() {
    let plan = analyze(STRAIGHT_LINE);
    for (optimizing, expected) in [(&MockBackend::Optimizing, OPTIMIZED), (&MockBackend::Declining, BASELINE)] {
        let bytes = instantiate(&plan, optimizing, Strategy::Tiered, None).engine().precompile(|_| {}).unwrap();
        let mut game = Instance::new(&analyze(STRAIGHT_LINE), create_backends(None), Options::default(), None).unwrap();
        // SAFETY: `precompile` returned the bytes.
        unsafe { game.engine().load_precompiled(&bytes) }.unwrap();
        assert_eq!(run_for_marker(&mut game), expected);
        assert!(game.engine().log().compilations.is_empty());
    }
}

#[test]
fn precompiled_code_for_another_module_is_rejected() {
    let create_instance = |text: &str| instantiate(&analyze(text), &MockBackend::Optimizing, Strategy::Tiered, None);
    let bytes = create_instance(STRAIGHT_LINE).engine().precompile(|_| {}).unwrap();
    let mut edited = create_instance(&STRAIGHT_LINE.replace("1000", "5"));
    // SAFETY: `precompile` returned the bytes.
    assert_matches!(unsafe { edited.engine().load_precompiled(&bytes) }, Err(EngineError::IncompatibleCode));
    assert_eq!(run_for_marker(&mut edited), 5);
}

#[test]
fn a_unit_that_a_compiler_rejects_is_interpreted() {
    let get_failure = |backend| {
        let mut instance = instantiate(&analyze(STRAIGHT_LINE), backend, Strategy::Only(Tier::Optimizing), None);
        assert_eq!([(); 2].map(|()| run_for_marker(&mut instance)), [INTERPRETED; 2]);
        let [failure] = instance.engine().log().failures.try_into().unwrap();
        assert_eq!((&*failure.function_name, failure.backend_name), ("straight line", "optimizing"));
        failure.error
    };
    assert_matches!(get_failure(&MockBackend::Failing), CompileError::Backend(BackendError::UndefinedSymbol(_)));
    assert_matches!(get_failure(&MockBackend::Panicking), CompileError::Panicked);
}

#[test]
fn the_cache_hits_only_for_the_same_module_and_options_and_an_intact_file() {
    let cache = tempfile::tempdir().unwrap();
    let is_hit = |text: &str, tier| {
        let mut instance =
            instantiate(&analyze(text), &MockBackend::Optimizing, Strategy::Only(tier), Some(cache.path()));
        instance.run_function(0);
        instance.engine().save_cache().unwrap();
        instance.engine().log().compilations.is_empty()
    };
    assert_eq!([(); 2].map(|()| is_hit(STRAIGHT_LINE, Tier::Baseline)), [false, true]);
    assert!(!is_hit(STRAIGHT_LINE, Tier::Optimizing));
    assert!(!is_hit(&STRAIGHT_LINE.replace("1000", "5"), Tier::Baseline));

    for entry in std::fs::read_dir(cache.path()).unwrap() {
        let path = entry.unwrap().path();
        let mut bytes = std::fs::read(&path).unwrap();
        *bytes.last_mut().unwrap() ^= 1;
        std::fs::write(path, bytes).unwrap();
    }
    assert_eq!([(); 2].map(|()| is_hit(STRAIGHT_LINE, Tier::Baseline)), [false, true]);
}
