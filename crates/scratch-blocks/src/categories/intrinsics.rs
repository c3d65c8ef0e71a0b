//! Runtime functions that only lowering calls. They are declared like blocks, but a project cannot name them.

use scratch_value::Value;

use super::control::StopOption;
use super::operators::MathOperator;
use super::sensing::Property;
use crate::inputs::{Any, Bound, Exact, Index, Number, Target};
use crate::results::{Terminate, Wait};

crate::blocks! {
    /// The functions of the intrinsics.
    pub trait Intrinsics for Scratch {
        find_target(ReadGlobal, NAME: Any) -> i64: "code of the target called {}" + INVARIANT;
        find_message(Global, NAME: Any) -> i64: "code of the message called {}" + INVARIANT;
        find_variable_by_id(ReadLocal, SPRITE: Index, ID: Any) -> i64: "sprite {}'s variable with id {}" + INVARIANT;
        find_list_by_id_or_name(ReadLocal, SPRITE: Index, KEY: Any) -> i64: "sprite {}'s list with key {}" + INVARIANT;
        find_list_by_name(ReadLocal, SPRITE: Index, NAME: Any) -> i64: "sprite {}'s list called {}" + INVARIANT;
        encode_symbol(Allocating, NAME: Any) -> Value: "code of the symbol {}";
        is_identical(Pure, LEFT: Exact, RIGHT: Exact) -> bool: "JavaScript's {} === {}";
        is_truthy(Pure, VALUE: Exact) -> bool: "JavaScript's !!{}" + CONSTANT_TIME;
        apply_math_operator(Pure, OPERATOR: MathOperator, NUMBER: Number) -> f64: "{} of {}";

        pick_random(Global, FROM: Bound, TO: Bound) -> f64: "pick random {} to {}";
        pick_random_integer(Global, FROM: Number, TO: Number) -> f64: "pick a random integer from {} to {}";
        pick_random_fraction(Global, FROM: Number, TO: Number) -> f64: "pick a random fraction from {} to {}";

        get_numeric_property(ReadGlobal, SPRITE: Index, PROPERTY: Property) -> f64: "sprite {}'s {}";
        get_costume_name(ReadGlobal, SPRITE: Index) -> Value: "sprite {}'s costume name";
        get_named_property(ReadGlobal, NAME: Any, OBJECT: Target) -> Value: "{} of {}" + READS_VARIABLES;
        get_storage_address(ReadGlobal, SPRITE: Index) -> i64: "address of sprite {}'s variables" + INVARIANT;

        stop_threads(Global, OPTION: StopOption) -> Terminate: "stop {}";
        /// Stands in for a command that a link names and the file lacks. Scratch ends the thread that reaches it.
        missing_block(Global) -> Terminate: "missing block";
        /// Returns the callee's call history, negated if the call is recursive.
        enter_call(Local, HISTORY: Number, DEPTH: Index, CALLEE: Index) -> f64: "with history {} at depth {}, call {}";
        /// Returns whether the wait that has just begun goes on.
        retry_wait_in_warp(Local) -> bool: "retry the wait";
        take_deferred_value(Global) -> Value: "value of the deferred reporter";
        is_halting(Local) -> bool: "is the run being halted?";

        mark_idle(Local): "this time slice has had no effect";
        mark_woken(Local): "the thread has just been resumed from a sleep";
        take_woken(Local) -> bool: "has the thread just been resumed from a sleep?";
        mark_returning(Local): "an outlined loop returns from its caller";
        take_returning(Local) -> bool: "did the outlined loop return from its caller?";

        begin_guarded_glide(Global, SECS: Number, TO: Target) -> Wait: "glide {} secs to {} while it exists";
        save_generator(Global): "save the random generator";
        /// Restores the random generator, advances the glide, and returns whether it goes on.
        continue_guarded_glide(Global, TO: Target) -> bool: "go on gliding if {} exists";
    }
}
