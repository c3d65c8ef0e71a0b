//! Random projects give the same result on every backend. `cargo xtask fuzz` tries many more.

use pounce_tests::Case;

#[test]
fn every_backend_agrees_on_random_projects() {
    for seed in 0..12 {
        let outcome = Case { frames: 12, ..Case::new(&scratch_notation::random_project(seed, seed % 2 == 1)) }
            .run_on_all_backends(seed);
        assert_eq!(outcome.map(|outcome| outcome.error), Ok(None), "seed {seed}");
    }
}
