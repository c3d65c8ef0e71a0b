//! The functions of the core blocks, of the intrinsics and of MIR's slow paths.

mod control;
mod data;
mod event;
mod intrinsics;
mod looks;
mod motion;
mod operators;
mod sensing;
mod slow_paths;
mod sound;
mod turbowarp;

use loopsignal_abi::Export;
use scratch_blocks::control::ControlBlocks;
use scratch_blocks::data::DataBlocks;
use scratch_blocks::event::EventBlocks;
use scratch_blocks::intrinsics::Intrinsics;
use scratch_blocks::looks::LooksBlocks;
use scratch_blocks::motion::MotionBlocks;
use scratch_blocks::operators::OperatorBlocks;
use scratch_blocks::sensing::SensingBlocks;
use scratch_blocks::sound::SoundBlocks;
use scratch_blocks::turbowarp::TurboWarpBlocks;

/// Returns every function that belongs to no extension, with the name that it is linked by.
pub(crate) fn list_core_functions() -> impl Iterator<Item = (&'static str, Export)> {
    let categories = [
        motion::Motion::bind(),
        looks::Looks::bind(),
        sound::Sound::bind(),
        event::Event::bind(),
        control::Control::bind(),
        sensing::Sensing::bind(),
        operators::Operators::bind(),
        data::Data::bind(),
        turbowarp::TurboWarp::bind(),
        intrinsics::CoreIntrinsics::bind(),
    ];
    let block_functions = categories.into_iter().flat_map(|category| category.functions);
    block_functions.map(|(spec, function)| (spec.opcode, function)).chain(slow_paths::list_slow_paths())
}
