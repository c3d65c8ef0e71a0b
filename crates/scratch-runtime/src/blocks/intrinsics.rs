//! The functions that only lowering calls.

use rustc_hash::FxHashMap;
use scratch_ast::SpriteId;
use scratch_blocks::control::StopOption;
use scratch_blocks::intrinsics::Intrinsics;
use scratch_blocks::looks::CostumeKey;
use scratch_blocks::operators::MathOperator;
use scratch_blocks::results::{Terminate, Wait};
use scratch_blocks::sensing::Property;
use scratch_blocks::{InputKind, MessageId, TargetRef};
use scratch_value::{Heap, Value, ValueKind, math};

use super::looks::describe_costume;
use super::motion::{begin_glide_to, find_position};
use crate::context::{GlobalContext, LocalContext, State, StringContext};
use crate::scheduler::{Status, Thread, WaitCondition};
use crate::world::Generator;

pub(super) struct CoreIntrinsics;

impl Intrinsics<GlobalContext> for CoreIntrinsics {
    fn find_target(context: &GlobalContext, name: Value) -> i64 {
        context.program().find_target_code(context.heap(), name)
    }

    fn find_message(context: &mut GlobalContext, name: Value) -> i64 {
        const MAX_CACHED_NAMES: usize = 4096;
        let State { world, extensions, .. } = context.state_mut();
        let find = || MessageId::encode(world.program.find_computed_message(&world.heap.to_string(name)));
        // Only the bits of a string that is never collected identify it.
        if !world.heap.is_immortal(name) {
            return find();
        }
        let cache = extensions.caches.get_or_default::<MessageId, FxHashMap<u64, i64>>();
        if cache.len() == MAX_CACHED_NAMES {
            cache.clear();
        }
        *cache.entry(name.to_bits()).or_insert_with(find)
    }

    fn find_variable_by_id(context: &LocalContext, sprite: usize, id: Value) -> i64 {
        find_data(context, InputKind::VariableById, sprite, id)
    }

    fn find_list_by_id_or_name(context: &LocalContext, sprite: usize, key: Value) -> i64 {
        find_data(context, InputKind::ListByIdOrName, sprite, key)
    }

    fn find_list_by_name(context: &LocalContext, sprite: usize, name: Value) -> i64 {
        find_data(context, InputKind::ListByName, sprite, name)
    }

    fn encode_symbol(context: &mut StringContext, name: Value) -> Value {
        context.encode_symbol(name)
    }

    fn is_identical(heap: &Heap, left: Value, right: Value) -> bool {
        heap.identical(left, right)
    }

    fn is_truthy(heap: &Heap, value: Value) -> bool {
        match value.kind() {
            ValueKind::InlineString(packed) => packed != 0,
            _ => heap.to_bool(value),
        }
    }

    #[inline]
    fn apply_math_operator(_: &Heap, operator: Option<MathOperator>, number: f64) -> f64 {
        operator.map_or(0.0, |operator| match operator {
            MathOperator::Abs => number.abs(),
            MathOperator::Floor => number.floor(),
            MathOperator::Ceiling => number.ceil(),
            MathOperator::Sqrt => number.sqrt(),
            MathOperator::Sin => math::sin(number),
            MathOperator::Cos => math::cos(number),
            MathOperator::Tan => math::tan(number),
            MathOperator::Asin => math::degrees(number.asin()),
            MathOperator::Acos => math::degrees(number.acos()),
            MathOperator::Atan => math::degrees(number.atan()),
            MathOperator::Ln => number.ln(),
            MathOperator::Log => math::log(number),
            MathOperator::Exp => number.exp(),
            MathOperator::Exp10 => math::pow(10.0, number),
        })
    }

    fn pick_random(context: &mut GlobalContext, from: Value, to: Value) -> f64 {
        let heap = context.heap();
        let (is_integer, bounds) = (heap.is_int(from) && heap.is_int(to), [heap.to_number(from), heap.to_number(to)]);
        pick_between(context, bounds, is_integer)
    }

    fn pick_random_integer(context: &mut GlobalContext, from: f64, to: f64) -> f64 {
        pick_between(context, [from, to], true)
    }

    fn pick_random_fraction(context: &mut GlobalContext, from: f64, to: f64) -> f64 {
        pick_between(context, [from, to], false)
    }

    #[inline]
    fn get_numeric_property(context: &GlobalContext, sprite: usize, property: Option<Property>) -> f64 {
        let target = context.original(SpriteId(sprite as u32));
        match property {
            Some(Property::X) => target.position()[0],
            Some(Property::Y) => target.position()[1],
            Some(Property::Direction) => target.direction(),
            Some(Property::CostumeNumber) => (target.costume() + 1) as f64,
            Some(Property::Size) => target.size(),
            Some(Property::Volume) => target.volume(),
            Some(Property::CostumeName) | None => 0.0,
        }
    }

    fn get_costume_name(context: &GlobalContext, sprite: usize) -> Value {
        describe_costume(context.program(), context.original(SpriteId(sprite as u32)), Some(CostumeKey::Name))
    }

    fn get_named_property(context: &GlobalContext, name: Value, object: TargetRef) -> Value {
        let sprite = match object {
            TargetRef::Stage => SpriteId::STAGE,
            TargetRef::Sprite(sprite) => sprite,
            _ => return Value::ZERO,
        };
        let name = context.heap().to_string(name);
        match Property::find(&name, sprite) {
            Some(Property::CostumeName) => Self::get_costume_name(context, sprite.0 as usize),
            property @ Some(_) => Value::number(Self::get_numeric_property(context, sprite.0 as usize, property)),
            None => context
                .program()
                .variable_named(sprite, &name)
                .map_or(Value::ZERO, |id| context.state().world.get_variable(id)),
        }
    }

    fn get_storage_address(context: &GlobalContext, sprite: usize) -> i64 {
        context.original(SpriteId(sprite as u32)).state.storage.base() as i64
    }

    fn stop_threads(context: &mut GlobalContext, option: Option<StopOption>) -> Terminate {
        match option {
            Some(StopOption::All) => context.stop_all(),
            Some(StopOption::OtherScriptsInSprite | StopOption::OtherScriptsInStage) => {
                let state = context.state_mut();
                state.stop_scripts_of(state.scheduler.running_target, state.scheduler.running);
            }
            Some(StopOption::ThisScript) | None => {}
        }
        Terminate(option == Some(StopOption::All))
    }

    fn missing_block(context: &mut GlobalContext) -> Terminate {
        update_thread(context, |thread| thread.status = Status::Done);
        Terminate(true)
    }

    fn enter_call(context: &mut LocalContext, history: f64, depth: usize, callee: usize) -> f64 {
        context.enter_call(history, depth, callee as u32)
    }

    fn retry_wait_in_warp(context: &mut LocalContext) -> bool {
        context.begin_wait_in_warp()
    }

    fn take_deferred_value(context: &mut GlobalContext) -> Value {
        update_thread(context, |thread| std::mem::replace(&mut thread.deferred_value, Value::ZERO))
    }

    fn is_halting(context: &mut LocalContext) -> bool {
        context.is_halting()
    }

    fn mark_idle(context: &mut LocalContext) {
        context.mark_idle();
    }

    fn mark_woken(context: &mut LocalContext) {
        update_thread(context, |thread| thread.has_woken = true);
    }

    fn take_woken(context: &mut LocalContext) -> bool {
        update_thread(context, |thread| std::mem::take(&mut thread.has_woken))
    }

    fn mark_returning(context: &mut LocalContext) {
        update_thread(context, |thread| thread.is_returning = true);
    }

    fn take_returning(context: &mut LocalContext) -> bool {
        update_thread(context, |thread| std::mem::take(&mut thread.is_returning))
    }

    fn begin_guarded_glide(context: &mut GlobalContext, seconds: f64, to: TargetRef) -> Wait {
        begin_glide_to(context, seconds, to, true)
    }

    fn save_generator(context: &mut GlobalContext) {
        let State { world, extensions, .. } = context.state_mut();
        *extensions.states.get_or_default::<Self, Option<Generator>>() = Some(world.generator.clone());
    }

    fn continue_guarded_glide(context: &mut GlobalContext, to: TargetRef) -> bool {
        let State { world, extensions, .. } = context.state_mut();
        if let Some(generator) = extensions.states.get_or_default::<Self, Option<Generator>>().take() {
            world.generator = generator;
        }
        if to != TargetRef::Random && find_position(context, to).is_none() {
            update_thread(context, |thread| thread.wait = WaitCondition::None);
        }
        let is_gliding = context.retry_wait();
        if is_gliding {
            // `retry_wait` has counted any movement, and the script yields next.
            context.mark_idle();
        }
        is_gliding
    }
}

fn find_data(context: &LocalContext, kind: InputKind, sprite: usize, key: Value) -> i64 {
    context.program().find_data(kind, SpriteId(sprite as u32), &context.heap().to_string(key)).map_or(-1, i64::from)
}

#[inline]
fn update_thread<T: Default>(context: &mut LocalContext, update: impl FnOnce(&mut Thread) -> T) -> T {
    context.running_thread().map(update).unwrap_or_default()
}

#[inline]
fn pick_between(context: &mut GlobalContext, [from, to]: [f64; 2], is_integer: bool) -> f64 {
    let (low, high) = if from <= to { (from, to) } else { (to, from) };
    if low == high {
        low
    } else if is_integer {
        low + math::floor(context.random() * (high + 1.0 - low))
    } else {
        context.random() * (high - low) + low
    }
}
