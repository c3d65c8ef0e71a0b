//! The runtime functions that test modules import.

use loopsignal_abi::{Export, ResumePoint, export};
use scratch_value::{Heap, List, ListIndex, ObservedProperties, Value, math};

/// The state of the runtime functions.
pub(crate) struct Runtime {
    pub heap: Heap,
    pub points: Vec<ResumePoint>,
    /// The frame that generated code writes when it yields: a resume point, then that point's words.
    pub current_frame: *mut u64,
    /// The frames that the current yield has saved, innermost first.
    pub saved_frames: Vec<Vec<u64>>,
    /// The arguments of the calls to `observe`, without consecutive duplicates.
    pub observations: Vec<i64>,
}

impl Runtime {
    fn observe(&mut self, integer: i64) -> i64 {
        if self.observations.last() != Some(&integer) {
            self.observations.push(integer);
        }
        integer
    }

    pub fn save_frame(&mut self) {
        // SAFETY: generated code has just written a resume point and that point's words, and is not running.
        let frame = unsafe {
            let point = self.points[self.current_frame.read() as usize];
            std::slice::from_raw_parts(self.current_frame, 1 + point.words as usize)
        };
        self.saved_frames.push(frame.to_vec());
    }

    /// Calls `access` with the list at `address`, which generated code passed to a list helper.
    fn with_list<T>(&mut self, address: usize, access: impl FnOnce(&mut Heap, &mut List) -> T) -> T {
        // SAFETY: the address is that of a list in the instance's storage, which nothing else borrows during the call.
        access(&mut self.heap, unsafe { &mut *(address as *mut List) })
    }
}

/// Returns the zero-based index that `index` denotes among `length` items. `random` denotes the first.
pub(crate) fn resolve_index(heap: &Heap, index: Value, length: usize) -> Option<usize> {
    let position = match heap.to_list_index(index) {
        ListIndex::At(position) => position.floor(),
        ListIndex::Last => length as f64,
        ListIndex::Random => 1.0,
        ListIndex::All => return None,
    };
    (1.0..=length as f64).contains(&position).then(|| position as usize - 1)
}

/// Returns the runtime function `name`: a slow path of the MIR; `observe`, which logs and returns its argument; or
/// `pack_digits`, which reads its arguments as the digits of a number in base 4.
pub(crate) fn resolve_import(name: &str) -> Option<Export> {
    Some(match name {
        "observe" => export(Runtime::observe),
        "pack_digits" => export(
            |_: &mut Runtime,
             int0: i64,
             float0: f64,
             int1: i64,
             float1: f64,
             int2: i64,
             float2: f64,
             int3: i64,
             float3: f64,
             int4: i64,
             float4: f64,
             int5: i64,
             float5: f64,
             int6: i64,
             float6: f64,
             int7: i64,
             float7: f64,
             int8: i64,
             float8: f64,
             flag: bool| {
                let digits = [
                    int0 as f64,
                    float0,
                    int1 as f64,
                    float1,
                    int2 as f64,
                    float2,
                    int3 as f64,
                    float3,
                    int4 as f64,
                    float4,
                    int5 as f64,
                    float5,
                    int6 as f64,
                    float6,
                    int7 as f64,
                    float7,
                    int8 as f64,
                    float8,
                    f64::from(flag),
                ];
                digits.iter().fold(0.0, |number, digit| 4.0 * number + digit)
            },
        ),
        "save" => export(Runtime::save_frame),
        "to_number" => export(|runtime: &mut Runtime, value: Value| runtime.heap.to_number(value)),
        "numeric" => export(|runtime: &mut Runtime, value: Value| runtime.heap.numeric(value)),
        "to_bool" => export(|runtime: &mut Runtime, value: Value| runtime.heap.to_bool(value)),
        "unquote" => export(|runtime: &mut Runtime, value: Value, demand: usize| {
            ObservedProperties::from_bits_retain(demand as u8)
                .try_convert_to_number(&runtime.heap, value)
                .map_or(value, Value::number)
        }),
        "low_bits" => export(|_: &mut Runtime, number: f64| math::low_bits(number)),
        "modulo" => export(|_: &mut Runtime, dividend: f64, divisor: f64| math::modulo(dividend, divisor)),
        "less" => export(|runtime: &mut Runtime, lhs: Value, rhs: Value| runtime.heap.compare(lhs, rhs).is_lt()),
        "equal" => export(|runtime: &mut Runtime, lhs: Value, rhs: Value| runtime.heap.equals(lhs, rhs)),
        "list_get" => export(|runtime: &mut Runtime, list: usize, index: Value| {
            runtime.with_list(list, |heap, list| {
                resolve_index(heap, index, list.items().len()).map_or(Value::EMPTY, |index| list.items()[index])
            })
        }),
        "list_set" => export(|runtime: &mut Runtime, list: usize, index: Value, item: Value| {
            runtime.with_list(list, |heap, list| {
                resolve_index(heap, index, list.items().len()).into_iter().for_each(|index| list.set(index, item));
            });
        }),
        "list_insert" => export(|runtime: &mut Runtime, list: usize, index: Value, item: Value| {
            runtime.with_list(list, |heap, list| {
                resolve_index(heap, index, list.items().len() + 1)
                    .into_iter()
                    .for_each(|index| list.insert(index, item));
            });
        }),
        "list_delete" => export(|runtime: &mut Runtime, list: usize, index: Value| {
            runtime.with_list(list, |heap, list| match resolve_index(heap, index, list.items().len()) {
                Some(index) => list.remove(index),
                None if heap.to_list_index(index) == ListIndex::All => list.clear(),
                None => {}
            });
        }),
        "list_push" => {
            export(|runtime: &mut Runtime, list: usize, item: Value| runtime.with_list(list, |_, list| list.push(item)))
        }
        "list_clear" => export(|runtime: &mut Runtime, list: usize| runtime.with_list(list, |_, list| list.clear())),
        "list_find" => export(|runtime: &mut Runtime, list: usize, item: Value| {
            runtime.with_list(list, |heap, list| list.find(heap, item).map_or(0, |index| index + 1))
        }),
        "list_contents" => {
            export(|runtime: &mut Runtime, list: usize| runtime.with_list(list, |heap, list| list.contents(heap)))
        }
        _ => return None,
    })
}
