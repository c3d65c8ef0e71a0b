//! The library's API.

use std::assert_matches;

use pounce_core::{Compiled, Error, NullHost, Options, Player, Writable};

fn compile(source: &str, options: &Options) -> Compiled {
    Compiled::from_bytes(scratch_notation::to_sb3(source).unwrap(), options).unwrap()
}

fn run_one_frame(compiled: &Compiled) -> Player {
    let mut player = Player::new(compiled, Box::new(NullHost)).unwrap();
    player.green_flag();
    player.step().unwrap();
    player
}

#[test]
fn one_compiled_project_starts_independent_runs_on_any_thread() {
    let source = "var runs var roll on whenflagclicked() { runs += 1; roll = random(1, 1000000000) }";
    let compiled = compile(source, &Options::deterministic());
    let [first, second, reseeded] = std::thread::scope(|scope| {
        let threads = [compiled.clone(), compiled.clone(), compiled.with_seed(2)].map(|compiled| {
            scope.spawn(move || {
                let player = run_one_frame(&compiled);
                ["runs", "roll"].map(|name| player.variable(name).unwrap())
            })
        });
        threads.map(|thread| thread.join().unwrap())
    });
    assert_eq!(first, second);
    assert_eq!([&first[0], &reseeded[0]], ["1", "1"]);
    assert_ne!(first[1], reseeded[1]);
}

#[test]
fn swapping_two_players_inside_a_frame_keeps_each_with_its_code() {
    let [mut first, mut second] = ["n += 1", r#"n = join(n, "a")"#].map(|body| {
        let source = format!("var n on whenflagclicked() {{ forever {{ {body}; wait(0) }} }}");
        run_one_frame(&compile(&source, &Options::deterministic()))
    });
    first.step_at(first.next_frame_time(), |player| std::mem::swap(player, &mut second)).unwrap();
    assert_eq!([first, second].map(|player| player.variable("n").unwrap()), ["0aa", "1"]);
}

#[test]
fn only_writable_variables_and_lists_can_be_set() {
    let source = "var divisor = 3 var fixed = 3 var result list items
        on whenflagclicked() { forever { result = 7 % divisor; wait(0) } }";
    let options = Options { writable: Writable::Only(vec!["divisor".into()]), ..Options::deterministic() };
    let mut player = run_one_frame(&compile(source, &options));
    assert_matches!(player.set_variable("fixed", "0"), Err(Error::NotWritable(_)));
    assert_matches!(player.set_list("items", ["0"]), Err(Error::NotWritable(_)));
    assert_matches!(player.set_variable("Divisor", "0"), Err(Error::NotFound { .. }));
    player.set_variable("divisor", "0").unwrap();
    player.step().unwrap();
    assert_eq!(player.variable("result").unwrap(), "NaN");
}

#[test]
fn an_unexpected_value_deoptimises_a_running_script() {
    let source = r#"var step = 2 var total var quotient list items = [1, 2]
        def add() warp { repeat 3 { total += step * items[1] } }
        on whenflagclicked() { repeat 4 { add(); quotient = 7 % step; wait(0) } total = join(total, "!") }"#;
    for tier in [pounce_core::Tier::Interpreter, pounce_core::Tier::Baseline] {
        let mut options = Options::deterministic();
        options.code.strategy = pounce_core::Strategy::Only(tier);
        let mut player = run_one_frame(&compile(source, &options));
        let compilation_count = player.compilation_log().compilations.len();
        player.set_variable("step", "2").unwrap();
        player.step().unwrap();
        assert!(player.compilation_log().compilations.len() >= compilation_count);
        player.set_variable("step", "0.25").unwrap();
        player.set_list("items", ["0x10"]).unwrap();
        player.step().unwrap();
        assert_eq!(player.variable("total").unwrap(), "24");
        player.set_variable("step", "text").unwrap();
        (0..3).for_each(|_| player.step().unwrap());
        assert_eq!(["total", "quotient"].map(|name| player.variable(name).unwrap()), ["24!", "NaN"]);
    }
}

#[test]
fn a_saved_frame_rate_of_zero_is_the_displays_unless_the_run_is_deterministic() {
    let source = r#"stage comment "{\"framerate\":0} // _twconfig_""#;
    let version_1 = Options { frame_period: pounce_core::FramePeriod::Exact, ..Options::deterministic() };
    let rates = [Options::default(), Options::deterministic(), version_1]
        .map(|options| run_one_frame(&compile(source, &options)).fps());
    assert_eq!(rates, [60.0, 30.0, 60.0]);
}

#[test]
fn cached_code_is_not_used_for_a_project_that_was_edited_after_loading() {
    let directory = tempfile::tempdir().unwrap();
    let mut options = Options { cache: Some(directory.path().to_owned()), ..Options::deterministic() };
    options.code.strategy = pounce_core::Strategy::Only(pounce_core::Tier::Baseline);
    let archive = scratch_notation::to_sb3("var n on whenflagclicked() { n = mousex() + 6 }").unwrap();
    for (opcode, expected) in [("operator_add", "6"), ("operator_subtract", "-6")] {
        let load_project = |limits| {
            let mut project = sb3_loader::load_bytes(archive.clone(), limits)?;
            let blocks = project.targets.iter_mut().flat_map(|target| &mut target.blocks);
            blocks.filter(|block| &*block.opcode == "operator_add").for_each(|block| block.opcode = opcode.into());
            Ok(project)
        };
        let player = run_one_frame(&Compiled::load(load_project, &options).unwrap());
        assert_eq!(player.variable("n").unwrap(), expected);
        player.save_code_cache().unwrap();
    }
    assert_eq!(directory.path().read_dir().unwrap().count(), 2);
}

#[cfg(feature = "audio")]
#[test]
fn a_real_time_sound_lasts_as_long_as_its_decoded_file() {
    let archive =
        scratch_notation::to_sb3(r#"sprite S sound tone 0.5 on whenflagclicked() { playuntildone("tone") }"#).unwrap();
    let load_project = |limits| {
        let mut project = sb3_loader::load_bytes(archive, limits)?;
        project.targets[1].info.sounds[0].sample_count *= 10.0;
        Ok(project)
    };
    let mut player = run_one_frame(&Compiled::load(load_project, &Options::default()).unwrap());
    while player.machine().is_busy() {
        player.step().unwrap();
    }
    assert_eq!(player.machine().frames(), 17);
}
