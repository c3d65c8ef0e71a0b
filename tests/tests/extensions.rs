//! A library user's extension runs like a built-in one, on every backend.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use pounce::Strategy;
use pounce::extension::inputs::{Any, Boolean, Number};
use pounce::extension::results::{Deferred, StringValue};
use pounce::extension::{
    BlockSet, Extension, GlobalContext, Heap, LocalContext, PendingResult, StringContext, Value, create_registry,
};
use pounce_tests::{BackendConfig, Case};

pounce::extension::menu! {
    enum Side (ignores_case: true) { Left = "left", Right = "right" }
}

pounce::extension::blocks! {
    trait ProbeBlocks for Custom {
        probe_weigh(Pure, A: Number, B: Number, C: Number, D: Number, E: Number, F: Number, G: Number, H: Number,
            I: Number, J: Number, K: Boolean, L: Side, M: Any) -> f64: "{}{}{}{}{}{}{}{}{}{}{}{}{}";
        probe_shout(Allocating, TEXT: Any) -> StringValue: "shout {}";
        probe_count(Local) -> f64: "count";
        probe_crash(Local): "crash";
        probe_later(Global, TEXT: Any) -> Deferred: "{} later";
        probe_ring(Global, BELL: Any): "ring {}";
        probe_whenFrame(ReadLocal, FRAME: Number) -> bool: "when frame {}" as EdgeHat;
    }
    without functions {
        probe_whenRung(BELL: Any): "when {} rings" = RestartingHat;
    }
}

#[derive(Default)]
struct Probe(Vec<(String, PendingResult)>);

impl Extension for Probe {
    type TargetState = f64;

    fn blocks() -> BlockSet<GlobalContext> {
        Self::bind()
    }

    fn on_frame(context: &mut GlobalContext) {
        for (text, pending) in std::mem::take(&mut context.extension_mut::<Self>().0) {
            let value = context.alloc_str(&format!("{text} after one frame"));
            context.resolve(pending, value.into());
        }
    }
}

impl ProbeBlocks<GlobalContext> for Probe {
    #[rustfmt::skip]
    fn probe_weigh(
        heap: &Heap, a: f64, b: f64, c: f64, d: f64, e: f64, f: f64, g: f64, h: f64, i: f64, j: f64,
        is_set: bool, side: Option<Side>, text: Value,
    ) -> f64 {
        let rest = [u8::from(is_set).into(), side.map_or(9.0, |side| side as u8 as f64), heap.length(text) as f64];
        [a, b, c, d, e, f, g, h, i, j].into_iter().chain(rest).fold(0.0, |digits, digit| 10.0 * digits + digit)
    }

    fn probe_shout(context: &mut StringContext, text: Value) -> StringValue {
        context.alloc_str(&context.heap().to_string(text).to_uppercase())
    }

    fn probe_count(context: &mut LocalContext) -> f64 {
        *context.target_state::<Self>() += 1.0;
        *context.target_state::<Self>()
    }

    fn probe_crash(_: &mut LocalContext) {
        std::panic::resume_unwind(Box::new("crashed"));
    }

    fn probe_later(context: &mut GlobalContext, text: Value) -> Deferred {
        let string = context.heap().to_string(text);
        if string == "now" {
            return context.report(text);
        }
        let (deferred, pending) = context.defer();
        context.extension_mut::<Self>().0.push((string, pending));
        deferred
    }

    fn probe_ring(context: &mut GlobalContext, bell: Value) {
        context.start_hats(&probe_whenRung, Some(&context.heap().to_string(bell)));
    }

    fn probe_whenFrame(context: &LocalContext, frame: f64) -> bool {
        context.frame_count() as f64 >= frame
    }
}

fn create_case(source: &str) -> Case {
    let registry = create_registry().with(|_| Probe::default());
    let mut case =
        Case { sb3: scratch_notation::to_sb3_with_blocks(source, registry.blocks()).unwrap(), ..Case::new("") };
    case.options.registry = Arc::new(registry);
    case
}

#[test]
fn a_block_takes_more_inputs_than_there_are_registers() {
    let source = r#"var side = "RIGHT" on whenflagclicked() {
        say(probe_weigh(1, 2, 3, 4, 5, 6, 7, 8, 9, 0, true, side, probe_shout("abc"))) say(probe_shout("abc")) }"#;
    create_case(source).assert_speech("1234567890113|ABC");
}

#[test]
fn a_reporter_suspends_and_its_neighbours_keep_their_values() {
    let source = r#"def f() warp { say(join(join(timer(), probe_later("a")), join(timer(), probe_later("now")))) }
        on whenflagclicked() { f() }"#;
    create_case(source).assert_speech("0a after one frame0.033now");
}

#[test]
fn each_target_has_its_own_state_also_on_workers() {
    let source = r#"sprite A var n
        on whenflagclicked() { n = probe_count() repeat 3 { create_clone_of("_myself_") } broadcastandwait("go") broadcast("tell") }
        on whenbroadcastreceived("go") { repeat 2 { n = probe_count() } }
        on whenbroadcastreceived("tell") { say(probe_count()) }"#;
    create_case(source).assert_speech("4|4|4|4");
}

#[test]
fn hats_start_on_events_and_edges() {
    let source = r#"on whenflagclicked() { probe_ring("Door") wait(0.2) }
        on probe_whenRung("door") { say("door") } on probe_whenRung("gate") { say("gate") }
        on probe_whenFrame(2) { say(timer()) }"#;
    create_case(source).assert_speech("door|0.066");
}

#[test]
fn a_panic_unwinds_to_the_caller_also_from_a_worker() {
    let source = r#"sprite A var L def f() warp { forever { probe_crash() } }
        on whenflagclicked() { repeat 4 { create_clone_of("_myself_") } } on start_as_clone() { wait(0.1) f() }"#;
    for threads in [1, 4] {
        for strategy in [Strategy::Tiered, Strategy::Shuffled(1)] {
            let run = || create_case(source).run_with(BackendConfig { threads, ..BackendConfig::new(strategy) });
            assert_eq!(catch_unwind(AssertUnwindSafe(run)).unwrap_err().downcast_ref(), Some(&"crashed"));
        }
    }
}
