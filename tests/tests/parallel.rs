//! Parallel scripts. `Case` compares one thread with two and with eight.

use pounce::{Compiled, NullHost, Options, Player, RuntimeError};
use pounce_tests::Case;

/// Six clones, each with its own `id`, run `work` three times. Then each says `result`.
fn create_clone_case(declarations: &str, work: &str) -> Case {
    Case::new(&format!(
        r#"var shared = "text that the stage owns"  list Table = ["a", "b", "c", "d", "e", "f", "g"]
           sprite Worker var id var result = "" var i list Own {declarations}
           on whenflagclicked() {{
               repeat 6 {{ id += 1; create_clone_of("_myself_") }} id = 0; shared = join(shared, "!")
               repeat 3 {{ broadcastandwait("work") }} broadcastandwait("report") stop("other scripts in sprite") }}
           on whenbroadcastreceived("work") {{ {work} }}
           on whenbroadcastreceived("report") {{ say(result) }}"#
    ))
}

fn player(case: &Case, options: Options) -> Player {
    let options = Options { threads: 2.try_into().ok(), always_batch: true, ..options };
    let mut player =
        Player::new(&Compiled::from_bytes(case.sb3.clone(), &options).unwrap(), Box::new(NullHost)).unwrap();
    player.green_flag();
    player
}

/// Asserts that `case` runs in batches, and returns what it says on every backend.
#[track_caller]
fn collect_batched_speech(case: &Case) -> Vec<String> {
    let mut player = player(case, case.options.clone());
    (0..30).for_each(|_| player.step().unwrap());
    assert!(player.machine().batches().tasks >= 21);
    case.outcome().said
}

#[test]
fn the_analysis_names_the_conflicting_block() {
    let find_conflict = |work: &str| {
        let case = create_clone_case(
            "def deep() { say(1) } def call() { deep() } def again(n) { if n > 0 { again(n - 1) } }",
            work,
        );
        let compiled = Compiled::from_bytes(case.sb3, &case.options).unwrap();
        let program = compiled.program();
        program.find_parallel_conflicts()[1].map_or("parallel", |node| node.block.opcode)
    };
    assert_eq!(
        find_conflict(
            r#"result = join(shared, Table[#Table]); again(3) movesteps(timer()) wait(1) stop("this script")"#
        ),
        "parallel"
    );
    assert_eq!(find_conflict("shared = 1"), "data_setvariableto");
    assert_eq!(find_conflict("for shared in 2 { }"), "control_for_each");
    assert_eq!(find_conflict("Table[1] = 1"), "data_replaceitemoflist");
    assert_eq!(find_conflict("id = itemnumoflist(1, Table)"), "data_itemnumoflist");
    assert_eq!(find_conflict("id = random(1, 2)"), "operator_random");
    assert_eq!(find_conflict(r#"id = of("id", "Worker")"#), "sensing_of");
    assert_eq!(find_conflict(r#"stop("all")"#), "control_stop");
    assert_eq!(find_conflict("call()"), "looks_say");
}

#[test]
fn text_is_shared_and_new_text_outlives_its_batch() {
    let case = create_clone_case(
        r#"def churn() warp { for i in 60000 { result = join(shared, i) } }
           def hold(text) { churn() wait(0) addtolist(text, Own) result = join(Own[1], #Own) }"#,
        "hold(join(shared, id))",
    );
    assert!(collect_batched_speech(&case).contains(&"text that the stage owns!43".to_owned()));
}

#[test]
fn a_random_index_draws_in_script_order() {
    let case = create_clone_case(
        r#"var how = "random" def f() warp { repeat (7 - id) * 2000 { i += 1 } }"#,
        "f() result = join(result, Table[how])",
    );
    assert!(collect_batched_speech(&case).iter().all(|result| result.len() == 3));
}

#[test]
fn strokes_are_drawn_in_script_order() {
    let source = r##"sprite Worker var id costume "dot" 4 4 "black"
        on whenflagclicked() { repeat 6 { id += 1; create_clone_of("_myself_") } hide()
            repeat 3 { broadcastandwait("work") } gotoxy(0, 0) for n in 6 { say(touchingcolor(n * 40)) } }
        on whenbroadcastreceived("work") { hide() setPenColorToColor(id * 40) setPenSizeTo(20) gotoxy(-99, 0) penDown() gotoxy(999, 0) penUp() }"##;
    assert_eq!(collect_batched_speech(&Case::new(source)).iter().filter(|said| *said == "true").count(), 1);
}

#[test]
fn an_error_ends_the_whole_batch() {
    let mut case =
        create_clone_case("def f() warp { forever { if id == 0 { result = join(result, join(result, 1)) } } }", "f()");
    case.options.limits.text = 1000;
    let error = (0..9).find_map({
        let mut player = player(&case, case.options.clone());
        move |_| player.step().err()
    });
    let message = error.unwrap().to_string();
    assert!(message.contains("script \"when") && message.contains("limit of 1000 characters"), "{message}");
}

#[test]
fn the_warp_timer_and_a_halt_reach_every_core() {
    let case = create_clone_case("def f() warp { forever { i += 1 } }", "if id < 2 { f() }");
    let mut timed = player(&case, Options::default());
    while timed.machine().batches().batches == 0 {
        timed.step().unwrap();
    }

    let mut endless = player(&case, Options::deterministic());
    let watch = endless.machine().watch();
    std::thread::spawn(move || {
        while watch.workers().iter().all(|worker| worker.time_slice_id() == 0) {
            std::thread::yield_now();
        }
        watch.halt();
    });
    let error = (0..9).find_map(|_| endless.step().err());
    assert!(matches!(error, Some(pounce::Error::Runtime(RuntimeError::Halted))), "{error:?}");
}

#[test]
fn thread_variables_outlive_their_batch() {
    let case = create_clone_case(
        r#"def churn() warp { for i in 20000 { result = join(shared, i) } }"#,
        r#"lmsTempVars2_setThreadVariable(join(shared, "key"), join(shared, id)) churn() wait(0) churn()
           result = lmsTempVars2_getThreadVariable(join(shared, "key"))"#,
    );
    assert!(collect_batched_speech(&case).contains(&"text that the stage owns!4".to_owned()));
}
