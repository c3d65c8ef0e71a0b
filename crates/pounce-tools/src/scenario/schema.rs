//! The JSON Schema of a scenario, with which editors complete and validate the file.

use serde_json::{Value, json};

use super::event_log::EventKind;
use super::matcher::OPERATORS;
use super::quantity::{PenMetric, Property};
use crate::formatting::format_json;

/// A key, the name of the definition of its value, and its description.
type Key<'a> = (&'a str, &'a str, &'a str);

const TIMING_KEYS: [Key<'_>; 3] = [
    ("within", "seconds", "Waits for at most this many seconds"),
    ("for", "seconds", "The expectation stays true throughout this many seconds"),
    ("never", "seconds", "The expectation stays false throughout this many seconds"),
];

const ACTION_KEYS: [Key<'_>; 18] = [
    ("wait", "seconds", "Runs for this many seconds"),
    ("press", "keys", "Holds keys for one frame"),
    ("hold", "keys", "Holds keys for `seconds`"),
    ("follow", "location", "Steers the sprite `with` towards this for `seconds`"),
    ("with", "scalar", "The sprite that `follow` steers"),
    ("keys", "keys", "The keys of `follow`: left, right, and optionally up, down"),
    ("seconds", "seconds", "The duration of `hold` or `follow`"),
    ("until", "condition", "Ends `hold` or `follow` early, and fails if it never becomes true"),
    ("click", "location", "Clicks a sprite, \"Stage\", \"green flag\" or a point"),
    ("mouse", "location", "Moves the mouse"),
    ("answer", "answer", "Waits for a question, and answers it"),
    ("set", "scalar", "Sets this variable `to` a value"),
    ("move", "scalar", "Moves this sprite `to` another or a point"),
    ("to", "destination", "The value of `set`, or the destination of `move`"),
    ("broadcast", "scalar", "Broadcasts this message"),
    ("repeat", "count", "Repeats `steps` this many times"),
    ("steps", "steps", "The steps of `repeat`"),
    ("expect", "assertions", "Expectations about what has happened since the action began"),
];

const SUBJECT_KEYS: [Key<'_>; 11] = [
    ("variable", "scalar", "The variable that the comparisons apply to"),
    ("list", "scalar", "The list that `is`, `contains` and `length` apply to"),
    ("length", "matcher", "The number of items"),
    ("sprite", "scalar", "The sprite that the properties apply to"),
    ("touching", "scalar", "A sprite, \"edge\" or a colour such as \"#ff0000\", at any moment of the frame"),
    ("not_touching", "scalar", "A sprite, \"edge\" or a colour, at the end of the frame"),
    ("backdrop", "matcher", "The backdrop's name"),
    ("pen", "pen", "Measurements of the drawing"),
    ("stopped", "boolean", "Whether no script is running"),
    ("picture", "scalar", "An image file that the stage looks like"),
    ("tolerance", "number", "The percentage of pixels that may differ from `picture`"),
];

const SEED_KEYS: [Key<'_>; 2] = [
    ("seed", "seed", "The seed of `pick random`"),
    ("seeds", "seeds", "A list of seeds, or their count; all must pass"),
];

fn refer_to(definition: &str) -> Value {
    json!({"$ref": format!("#/definitions/{definition}")})
}

fn define_table(groups: &[&[Key<'_>]]) -> Value {
    let properties = groups.concat().into_iter().map(|(key, definition, description)| {
        (key, json!({"description": description, "allOf": [refer_to(definition)]}))
    });
    json!({"type": "object", "properties": Value::from_iter(properties), "additionalProperties": false})
}

fn define_array(definition: &str) -> Value {
    json!({"type": "array", "items": refer_to(definition)})
}

/// Returns the JSON Schema of a scenario file.
pub fn format_schema() -> String {
    let mut comparisons = Vec::from_iter(OPERATORS.map(|(_, key, _)| (key, "operand", "A comparison")));
    comparisons.push(("matches", "scalar", "A regular expression; case is ignored"));
    comparisons.push(("change", "matcher", "The difference since the step began"));
    let list_comparisons = [("is", "items", "A value, or a list's items"), ("contains", "item", "A text, or an item")];
    let properties = Property::BY_KEY.map(|(key, _)| (key, "matcher", "A property of the sprite"));
    let events = EventKind::BY_KEY.map(|(key, _)| (key, "matcher", "A line of speech, a message or a sound"));
    let condition = [&SUBJECT_KEYS[..], &comparisons, &list_comparisons, &properties, &events].concat();
    let rule =
        [("when", "condition", "Begins `expect` each time it becomes true"), ("expect", "assertions", "What follows")];
    let pen_metrics = PenMetric::BY_KEY.map(|(key, _)| (key, "matcher", "A measurement of the whole drawing"));
    let pen_parts =
        [("length", "matcher", "The length of every line"), ("angle", "matcher", "The angle of every corner")];
    let source = [
        ("variable", "scalar", "A variable"),
        ("sprite", "scalar", "A sprite"),
        ("property", "property", "Its property"),
    ];
    let answer_rule = [
        ("formula", "scalar", "Arithmetic on `result`, the calculation in the question, and on $1, $2, its numbers"),
        ("matches", "scalar", "A regular expression whose groups become $1, $2"),
        ("table", "table", "Answers by a keyword of the question"),
    ];
    let mut test = define_table(&[
        &SEED_KEYS,
        &[
            ("name", "string", "The name in reports"),
            ("hint", "string", "Advice for a pupil whose project does not pass"),
            ("points", "number", "The points for passing"),
            ("steps", "steps", "Actions and expectations, in order"),
            ("always", "invariants", "Rules that are true in every frame"),
            ("never", "conditions", "Expectations that are false in every frame"),
        ],
    ]);
    test["required"] = json!(["steps"]);
    let mut schema = define_table(&[
        &SEED_KEYS,
        &[
            ("version", "version", "The version of the format"),
            ("aliases", "aliases", "Other names for variables, lists, sprites and messages"),
            ("test", "tests", "The tests"),
        ],
    ]);
    schema["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    schema["title"] = json!("pounce scenario");
    let define_union = |first: &str, second: Value| json!({"anyOf": [refer_to(first), second]});
    let key_names = ["space", "left arrow", "right arrow", "up arrow", "down arrow", "enter"];
    let definitions = [
        ("version", json!({"const": 1})),
        ("boolean", json!({"type": "boolean"})),
        ("string", json!({"type": "string"})),
        ("number", json!({"type": "number", "minimum": 0})),
        ("seconds", json!({"type": "number", "minimum": 0, "maximum": 86_400})),
        ("count", json!({"type": "integer", "minimum": 1, "maximum": 10_000})),
        ("seed", json!({"type": "integer", "minimum": 0})),
        ("seeds", define_union("count", define_array("seed"))),
        ("scalar", json!({"type": ["string", "number", "boolean"]})),
        ("scalars", define_union("scalar", define_array("scalar"))),
        ("key", define_union("scalar", json!({"enum": key_names}))),
        ("keys", define_union("key", define_array("key"))),
        ("point", json!({"type": "array", "items": {"type": "number"}, "minItems": 2, "maxItems": 2})),
        ("location", define_union("string", refer_to("point"))),
        ("destination", define_union("scalar", refer_to("point"))),
        ("table", json!({"type": "object", "additionalProperties": refer_to("scalar")})),
        ("aliases", json!({"type": "object", "additionalProperties": refer_to("scalars")})),
        ("property", json!({"enum": Property::BY_KEY.map(|(key, _)| key)})),
        ("operand", define_union("scalar", define_table(&[&source]))),
        ("matcher", define_union("scalar", define_table(&[&comparisons]))),
        ("items", define_union("operand", define_array("scalar"))),
        ("item", define_union("operand", refer_to("matcher"))),
        ("answer", define_union("scalar", define_table(&[&answer_rule]))),
        ("pen", define_table(&[&pen_metrics, &pen_parts])),
        ("condition", define_table(&[&condition])),
        ("conditions", define_array("condition")),
        ("assertion", define_table(&[&condition, &TIMING_KEYS])),
        ("assertions", define_union("assertion", define_array("assertion"))),
        ("invariant", define_table(&[&condition, &rule])),
        ("invariants", define_array("invariant")),
        ("step", define_table(&[&ACTION_KEYS, &condition, &TIMING_KEYS])),
        ("steps", define_array("step")),
        ("test", test),
        ("tests", define_array("test")),
    ];
    schema["definitions"] = Value::from_iter(definitions);
    format_json(&schema)
}
