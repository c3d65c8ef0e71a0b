//! Checks each fast path against a direct implementation. Scratch's own results are in tests/recorded/values.txt.

use std::f64::consts::PI;

use proptest::prelude::*;
use scratch_value::{Heap, List, ObservedProperties, Units, Value, ValueKind, math, parse_number};

fn numbers() -> impl Strategy<Value = f64> {
    prop_oneof![
        prop::num::f64::ANY,
        (-2_000_000..2_000_000).prop_map(f64::from),
        (-4000..4000).prop_map(|halves| f64::from(halves) / 2.0),
        -1e6..1e6,
        any::<i64>().prop_map(|int| (int >> (int & 15)) as f64),
    ]
}

fn strings() -> impl Strategy<Value = String> {
    prop_oneof![
        "[0-9]{0,8}",
        "[0-9]{13,18}",
        "[iI]nfinity",
        "[-+ .0-9exE]{0,7}",
        "[aAéÉ1 ]{0,9}",
        "(true|TRUE|NaN|Infinity|0x1|ΣΑΣ)",
        "[иИσςΣİi\u{307}kK😀𐐀𐐨]{0,3}",
        ".{0,4}"
    ]
}

#[derive(Clone, Debug)]
enum TestValue {
    Number(f64),
    Bool(bool),
    String(String),
}

impl TestValue {
    fn strategy() -> impl Strategy<Value = Self> {
        let special_numbers = prop::sample::select(vec![0.0, -0.0, 1.0, 11.0, f64::NAN, f64::INFINITY]);
        prop_oneof![
            special_numbers.prop_map(Self::Number),
            any::<bool>().prop_map(Self::Bool),
            strings().prop_map(Self::String)
        ]
    }

    fn value(&self, heap: &mut Heap) -> Value {
        match self {
            Self::Number(number) => Value::number(*number),
            Self::Bool(boolean) => Value::bool(*boolean),
            Self::String(string) => heap.alloc_str(string),
        }
    }
}

/// Returns bits that distinguish -0 from 0, and are the same for every NaN.
fn canonical_bits(number: f64) -> u64 {
    Value::number(number).to_bits()
}

#[test]
fn two_joins_onto_one_string_allocate_linearly() {
    for is_prepend in [false, true] {
        let mut heap = Heap::default();
        let (mut string, letter) = (heap.alloc_str(&"x".repeat(100_000)), heap.alloc_str("a"));
        for _ in 0..10_000 {
            let [left, right] = if is_prepend { [letter, string] } else { [string, letter] };
            heap.join(left, right);
            string = heap.join(left, right);
        }
        assert!(heap.bytes() < 10 << 20, "{} bytes", heap.bytes());
        assert_eq!(heap.to_string(string).matches('a').count(), 10_000);
    }
}

#[test]
fn unread_ropes_count_at_their_full_size() {
    let mut heap = Heap::default();
    heap.set_max_deferred_bytes(4 << 20);
    let string = heap.alloc_str(&"x".repeat(1 << 20));
    let copies = Vec::from_iter((0..50).map(|index| heap.join(string, Value::number(index.into()))));
    assert!(heap.bytes() > 44 << 20);
    heap.collect(|marker| marker.keep(&copies));
    assert!(heap.bytes() > 49 << 20);
}

#[test]
fn a_value_is_one_word() {
    assert_eq!(size_of::<Value>(), 8);
}

#[test]
fn undefined_differs_from_its_string_only_as_in_javascript() {
    for mut heap in [Heap::default(), Heap::for_literals()] {
        let strings = [heap.join(Value::UNDEFINED, Value::EMPTY), heap.join(Value::EMPTY, Value::UNDEFINED)];
        for string in strings {
            assert_eq!([heap.to_string(string), heap.to_string(Value::UNDEFINED)], ["undefined"; 2]);
            assert!(heap.equals(string, Value::UNDEFINED) && !heap.identical(string, Value::UNDEFINED));
            assert!(heap.to_bool(string) && heap.is_int(string));
        }
        assert!(!heap.to_bool(Value::UNDEFINED) && !heap.is_int(Value::UNDEFINED));
        let contents = List::new(vec![Value::TRUE, Value::UNDEFINED, Value::ZERO], usize::MAX).contents(&mut heap);
        assert_eq!(heap.to_string(contents), "true  0");
    }
}

#[test]
fn every_number_that_joins_inline_is_formatted_correctly() {
    let heap = Heap::default();
    let joined =
        |number: f64| Heap::try_join_inline(Value::number(number), Value::EMPTY).map(|string| heap.to_string(string));
    (0..1_000_000).for_each(|integer| assert_eq!(joined(integer.into()), Some(integer.to_string())));
    assert_eq!(joined(-0.0).as_deref(), Some("0"));
    [1e6, -1.0, 0.5, -0.25, 1e-300, f64::NAN, f64::INFINITY]
        .into_iter()
        .for_each(|number| assert_eq!(joined(number), None));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 4000, failure_persistence: None, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_number_round_trips_through_its_string(number in numbers()) {
        let mut heap = Heap::default();
        let string = heap.alloc_str(&heap.to_string(Value::number(number)));
        prop_assert_eq!(canonical_bits(heap.numeric(string)), canonical_bits(number + 0.0));
    }

    #[test]
    fn inline_and_general_parsers_agree(string in strings()) {
        let mut heap = Heap::default();
        let (value, units) = (heap.alloc_str(&string), string.encode_utf16().collect::<Vec<_>>());
        prop_assert_eq!(canonical_bits(heap.numeric(value)), canonical_bits(parse_number(Units::Utf16(&units))));
    }

    #[test]
    fn a_number_replaces_only_its_canonical_string(string in prop_oneof![strings(), numbers().prop_map(|number| number.to_string()), "-0\\.000001[1-9]{16}"]) {
        let mut heap = Heap::default();
        let value = heap.alloc_str(&string);
        let number = heap.numeric(value);
        let is_canonical = !number.is_nan() && heap.to_string(Value::number(number)) == string;
        prop_assert_eq!(ObservedProperties::empty().try_convert_to_number(&heap, value), is_canonical.then_some(number));
        prop_assert_eq!(ObservedProperties::TEXT.try_convert_to_number(&heap, value), None);
    }

    #[test]
    fn comparison_is_by_number_or_else_by_lower_case(a in TestValue::strategy(), b in TestValue::strategy()) {
        let mut heap = Heap::default();
        let (a, b) = (a.value(&mut heap), b.value(&mut heap));
        let lower = |value| heap.to_string(value).to_lowercase().encode_utf16().collect::<Vec<_>>();
        let expected = heap.numeric(a).partial_cmp(&heap.numeric(b)).unwrap_or_else(|| lower(a).cmp(&lower(b)));
        prop_assert_eq!((heap.compare(a, b), heap.equals(a, b)), (expected, expected.is_eq()));
    }

    #[test]
    fn a_letter_is_the_unit_at_its_position(string in "[a1é日\\x00]{0,12}", halves in -4..30) {
        let mut heap = Heap::default();
        let (value, position) = (heap.alloc_str(&string), f64::from(halves) / 2.0);
        let expected = String::from_iter(string.chars().nth((halves / 2 - 1) as usize));
        for letter in heap.try_letter_fast(position, value).into_iter().chain([heap.letter(position, value)]) {
            prop_assert_eq!(&heap.to_string(letter), &expected);
        }
    }

    #[test]
    fn a_number_has_the_letters_of_its_string(number in numbers(), position in -1..27i32) {
        let (mut heap, value, formatted) = (Heap::default(), Value::number(number), ryu_js::Buffer::new().format(number).to_owned());
        let letter = heap.letter(position.into(), value);
        prop_assert_eq!(heap.to_string(letter), String::from_iter(formatted.chars().nth((position - 1) as usize)));
        prop_assert!(heap.try_letter_fast(position.into(), value).is_some_and(|again| again.same_bits(letter)));
        prop_assert_eq!([heap.length(value), Heap::default().length(value)], [formatted.len(); 2]);
    }

    #[test]
    fn contains_ignores_case(haystack in "[aAbéÉ@`]{0,100}|[aиИΣσİ]{0,9}", part in "[aAbBé@`]{0,5}|[Иσςi]{1,2}") {
        let mut heap = Heap::default();
        let values = [&haystack, &part].map(|string| heap.alloc_str(string));
        prop_assert_eq!(heap.contains(values[0], values[1]), haystack.to_lowercase().contains(&part.to_lowercase()));
    }

    #[test]
    fn joined_values_are_their_strings_in_order(parts in prop::array::uniform4(prop_oneof![TestValue::strategy(), numbers().prop_map(TestValue::Number)])) {
        let mut heap = Heap::default();
        let [a, b, c, d] = parts.map(|part| part.value(&mut heap));
        let (head, tail) = (heap.join(a, b), heap.join(c, d));
        let (joined, strings) = (heap.join(head, tail), [a, b, c, d].map(|part| heap.to_string(part)));
        let fresh = heap.alloc_str(&strings.concat());
        prop_assert_eq!(heap.to_string(joined), strings.concat());
        // Generated code relies on short strings being inline.
        prop_assert!(joined.same_bits(fresh) || matches!(fresh.kind(), ValueKind::HeapString(_)));

        let are_letters = [a, b, c, d].iter().all(|&part| part.is_string() && heap.length(part) == 1);
        let contents = List::new(vec![a, b, c, d], usize::MAX).contents(&mut heap);
        prop_assert_eq!(heap.to_string(contents), strings.join(if are_letters { "" } else { " " }));
    }

    #[test]
    fn a_number_is_formatted_as_in_javascript(number in numbers()) {
        prop_assert_eq!(Heap::default().to_string(Value::number(number)), ryu_js::Buffer::new().format(number).to_owned());
    }

    #[test]
    fn rounding_is_exact(number in numbers()) {
        prop_assert_eq!(canonical_bits(math::floor(number)), canonical_bits(number.floor()));
        prop_assert_eq!(math::is_whole(number), number.floor() == number);
        let rounded = if number - number.floor() >= 0.5 { number.ceil() } else { number.floor() };
        prop_assert_eq!(canonical_bits(math::round(number)), canonical_bits(rounded));
    }

    #[test]
    fn modulo_follows_the_remainder(number in numbers(), divisor in numbers()) {
        let remainder = number % divisor;
        let expected = if remainder / divisor < 0.0 { remainder + divisor } else { remainder };
        prop_assert_eq!(canonical_bits(math::modulo(number, divisor)), canonical_bits(expected));
    }

    #[test]
    fn sines_match_std_to_ten_decimals(degrees in numbers()) {
        let rounded = |number: f64| math::to_fixed(number, 10).parse::<f64>().unwrap();
        prop_assert_eq!(canonical_bits(math::sin(degrees)), canonical_bits(rounded((PI * degrees / 180.0).sin())));
        prop_assert_eq!(canonical_bits(math::cos(degrees)), canonical_bits(rounded((PI * degrees / 180.0).cos())));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn joins_and_collections_change_no_string(steps in prop::collection::vec((0..4usize, 0..4usize, 0..6, "[aé😀]{0,30}|[a7и]{0,3}|[bé]{0,80}"), 0..60)) {
        let mut heap = Heap::default();
        let (mut values, mut model) = ([Value::EMPTY; 4], [const { String::new() }; 4]);
        for (to, from, action, string) in steps {
            let addition = heap.alloc_str(&string);
            match action {
                0 | 1 => (values[to], model[to]) = (heap.join(values[from], addition), format!("{}{string}", model[from])),
                2 | 3 => (values[to], model[to]) = (heap.join(addition, values[from]), format!("{string}{}", model[from])),
                4 if model[to].len() < 500 => {
                    (values[to], model[to]) = (heap.join(values[to], values[from]), format!("{}{}", model[to], model[from]));
                }
                _ => heap.collect(|marker| marker.keep(&values)),
            }
            prop_assert_eq!(&values.map(|value| heap.to_string(value)), &model);
        }
    }

    #[test]
    fn long_strings_survive_joins_and_collections_until_they_are_read(steps in prop::collection::vec((0..3usize, 0..3usize, 0..9, "[aé😀]{0,9}|[b7]{0,80}"), 0..80)) {
        let (mut heap, mut model) = (Heap::default(), ["xy".repeat(1100), "и".repeat(2100), String::new()]);
        let mut values = model.each_ref().map(|string| heap.alloc_str(string));
        for (to, from, action, string) in steps {
            let addition = heap.alloc_str(&string);
            match action {
                0..4 => (values[to], model[to]) = (heap.join(values[from], addition), format!("{}{string}", model[from])),
                4..6 => (values[to], model[to]) = (heap.join(addition, values[from]), format!("{string}{}", model[from])),
                6 if model[to].len() < 9000 => {
                    (values[to], model[to]) = (heap.join(values[to], values[from]), format!("{}{}", model[to], model[from]));
                }
                7 => prop_assert_eq!(&heap.to_string(values[to]), &model[to]),
                _ => heap.collect(|marker| marker.keep(&values)),
            }
        }
        prop_assert_eq!(values.map(|value| heap.length(value)), model.each_ref().map(|string| string.encode_utf16().count()));
        prop_assert_eq!(values.map(|value| heap.to_string(value)), model);
    }

    #[test]
    fn a_list_acts_as_a_vector_searched_item_by_item(
        start in prop_oneof![
            prop::collection::vec(TestValue::strategy(), 0..150),
            prop::collection::vec((-9..30).prop_map(|integer| TestValue::Number(f64::from(integer))), 0..150),
        ],
        steps in prop::collection::vec((0..30, any::<prop::sample::Index>(), TestValue::strategy()), 0..300),
    ) {
        let mut heap = Heap::default();
        let mut model: Vec<_> = start.iter().map(|item| item.value(&mut heap)).collect();
        let mut list = List::new(model.clone(), usize::MAX);
        for (action, random_index, item) in steps {
            let (item, index) = (item.value(&mut heap), random_index.index(model.len().max(1)));
            match action {
                0 => { list.insert(index, item); model.insert(index, item) }
                1 if index < model.len() => { list.remove(index); model.remove(index); }
                2 if index < model.len() => { list.set(index, item); model[index] = item }
                3..=6 => { list.push(item); model.push(item) }
                _ => prop_assert_eq!(list.find(&heap, item), model.iter().position(|&other| heap.equals(other, item))),
            }
        }
        prop_assert!(list.items().iter().map(|item| item.to_bits()).eq(model.iter().map(|item| item.to_bits())));
    }
}
