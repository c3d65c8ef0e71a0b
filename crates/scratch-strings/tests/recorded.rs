//! Compares every function with the results in `recorded.jsonl`, which `record.js` writes.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use scratch_strings as strings;
use serde_json::Value;

#[derive(Debug, PartialEq)]
enum BlockResult {
    String(Vec<u16>),
    Number(f64),
    Boolean(bool),
}

fn encode(string: &str) -> Vec<u16> {
    let encode_character = |character: char| match u32::from(character) {
        lone_surrogate @ 0x10_D800..0x10_E000 => vec![lone_surrogate as u16],
        _ => character.encode_utf16(&mut [0; 2]).to_vec(),
    };
    string.chars().flat_map(encode_character).collect()
}

fn run_block(patterns: &mut strings::Patterns, opcode: &str, inputs: &[Value]) -> BlockResult {
    use BlockResult::{Boolean, Number, String};
    let string = |index: usize| encode(inputs[index].as_str().unwrap());
    let number = |index: usize| inputs[index].as_f64().unwrap();
    let mut random_numbers = [0.0, 0.25, 0.5, 0.75].into_iter().cycle();
    match opcode {
        "letters_of" => String(strings::letters_of(&string(0), number(1), number(2))),
        "letters" => String(strings::slice_code_units(&string(0), number(1), number(2))),
        "repeat" => String(strings::repeat(&string(0), number(1), 100).unwrap()),
        "unicodeof" => String(strings::unicode_of(&string(0), usize::MAX).unwrap()),
        "reverse" => String(strings::reverse(&string(0))),
        "trim" => String(strings::trim(&string(0), &string(1))),
        "isCase" => Boolean(strings::is_case(&string(0), &string(1))),
        "toCase" => String(strings::to_case(&string(0), &string(1), &mut || random_numbers.next().unwrap())),
        "posWith" => Boolean(strings::starts_or_ends_with(&string(0), &string(1), &string(2))),
        "indexof" => Number(strings::index_of(&string(0), &string(1))),
        "parseJSON" => String(strings::json_path(&string(0), &string(1))),
        "count" => Number(patterns.count(&string(0), &string(1))),
        "split" => String(patterns.split(&string(0), &string(1), number(2))),
        "replace" => String(patterns.replace(&string(0), &string(1), &string(2), usize::MAX).unwrap()),
        "replaceRegex" => {
            String(patterns.replace_regex(&string(0), &string(1), &string(2), &string(3), usize::MAX).unwrap())
        }
        "matchRegex" => String(patterns.match_regex(&string(0), &string(1), &string(2), number(3))),
        "matchRegexJSON" => String(patterns.match_regex_json(&string(0), &string(1), &string(2), usize::MAX).unwrap()),
        "countRegex" => Number(patterns.count_regex(&string(0), &string(1), &string(2))),
        "testRegex" => Boolean(patterns.test_regex(&string(0), &string(1), &string(2))),
        _ => panic!("unknown opcode {opcode}"),
    }
}

#[test]
fn results_match_the_recording() {
    let mut patterns = strings::Patterns::default();
    let mut failures = Vec::new();
    for line in include_str!("recorded.jsonl").lines() {
        let (opcode, inputs, result): (String, Vec<Value>, Value) = serde_json::from_str(line).unwrap();
        let expected = match result {
            Value::String(string) => BlockResult::String(encode(&string)),
            Value::Bool(boolean) => BlockResult::Boolean(boolean),
            number => BlockResult::Number(number.as_f64().unwrap()),
        };
        match run_block(&mut patterns, &opcode, &inputs) {
            actual if actual == expected => {}
            BlockResult::String(string) => {
                failures.push(format!("{line} returned {:?}", String::from_utf16_lossy(&string)))
            }
            actual => failures.push(format!("{line} returned {actual:?}")),
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn repeat_stops_at_the_limit() {
    assert_eq!(strings::repeat(&encode("ab"), 3.0, 6), Some(encode("ababab")));
    assert_eq!(strings::repeat(&encode("ab"), 4.0, 7), None);
    assert_eq!(strings::repeat(&encode("ab"), 1e300, usize::MAX), None);
    assert_eq!(strings::repeat(&encode("ab"), f64::INFINITY, 7), Some(Vec::new()));
}

#[test]
fn malformed_json_returns_an_error_message() {
    for json in ["[1,]", "{\"a\":1,}", "01", "1.e1", "'a'", "\"\n\"", "\"\\x\"", "[] []", &"[".repeat(100_000)] {
        let message = String::from_utf16_lossy(&strings::json_path(&[], &encode(json)));
        assert!(message.starts_with("Unexpected token"), "{json:.20} returned {message}");
    }
}

#[test]
fn patterns_move_between_threads() {
    let mut patterns = strings::Patterns::default();
    let thread = std::thread::spawn(move || patterns.count_regex(&encode("abc"), &encode("("), &[]));
    assert_eq!(thread.join().unwrap(), 0.0);
}

#[test]
fn a_search_over_the_inline_budget_finds_every_match() {
    let (string, regex) = (encode(&format!("c1 {}b c2 c3", "a".repeat(21))), encode("(a+)+$|c\\d"));
    let mut patterns = strings::Patterns::default();
    assert_eq!(patterns.match_regex_json(&string, &regex, &[], usize::MAX).unwrap(), encode(r#"["c1","c2","c3"]"#));
    assert!(
        patterns
            .replace_regex(&string[3..], &regex, &[], &encode("x"), usize::MAX)
            .unwrap()
            .ends_with(&encode("b x c3"))
    );
}

#[test]
fn an_exponential_search_is_interrupted() {
    let poll_count = AtomicUsize::new(0);
    let mut patterns = strings::Patterns::with_interrupt_check(move || poll_count.fetch_add(1, Ordering::Relaxed) >= 3);
    assert!(!patterns.test_regex(&encode(&format!("{}b", "a".repeat(100))), &encode("^(a+)+$"), &[]));
}

#[test]
fn an_interrupted_search_is_not_cached() {
    let remaining_polls = Arc::new(AtomicUsize::new(2));
    let polls = Arc::clone(&remaining_polls);
    let mut patterns = strings::Patterns::with_interrupt_check(move || {
        polls.try_update(Ordering::Relaxed, Ordering::Relaxed, |count| count.checked_sub(1)).is_err()
    });
    assert_eq!(patterns.count_regex(&encode("aaaa"), &encode("a"), &[]), 0.0);
    remaining_polls.store(usize::MAX, Ordering::Relaxed);
    assert_eq!(patterns.count_regex(&encode("aaaa"), &encode("a"), &[]), 4.0);
}

#[test]
fn results_over_max_length_are_refused() {
    let (mut patterns, string, a) = (strings::Patterns::default(), encode("aab"), encode("a"));
    for (excess, expected) in [(0, true), (1, false)] {
        assert_eq!(patterns.replace(&string, &a, &encode("$'"), 4 - excess).is_some(), expected);
        assert_eq!(patterns.replace_regex(&string, &a, &[], &string, 5 - excess).is_some(), expected);
        assert_eq!(patterns.match_regex_json(&string, &a, &[], 9 - excess).is_some(), expected);
        assert_eq!(strings::unicode_of(&string, 8 - excess).is_some(), expected);
    }
}
