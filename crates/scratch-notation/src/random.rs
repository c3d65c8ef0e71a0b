//! Generates random projects for differential testing.
//!
//! Every frame terminates: warp loops are counted, and recursion carries a depth argument that decreases.

use rand_xoshiro::Xoshiro128PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

const VARIABLES: [&str; 6] = ["a", "b", "c", "d", "mine", "yours"];
const LISTS: [&str; 3] = ["L", "M", "own"];
const MESSAGES: [&str; 4] = [r#""one""#, r#""two""#, r#""ONE""#, r#""three""#];
#[rustfmt::skip]
const NUMBERS: [&str; 18] = [
    "0", "1", "2", "3", "-1", "-4", "5", "7", "8", "10", "16", "256", "0.5", "-2.5", "1000000", "65521", "4294967296", "0.1",
];
/// The exponents of the powers of two at which an integer representation or a range rule changes.
const LIMIT_EXPONENTS: [u32; 12] = [31, 32, 49, 50, 52, 53, 53, 53, 54, 55, 57, 63];
const SPECIAL_NUMBERS: [&str; 5] = ["(0 * -1)", "(1 / 0)", "(-1 / 0)", "(1 / 0 - 1 / 0)", "(-1 / 1e308 / 1e308)"];
/// Statements on `count` and `offset`, which nothing else writes, so that type inference finds them to be integers.
#[rustfmt::skip]
const COUNTER_STATEMENTS: [&str; 12] = [
    "repeat 6 { count += 1; & = count % 7 }", "repeat 6 { count += -1; & = floor(count / 3) }", "repeat 5 { count += 3; & = count % 8 }",
    "count = `; repeat 7 { count += 1; addtolist(|[count - ` + 2], own) }", "offset = `; repeat 4 { offset += 2; count += 1; & = |[count - offset] }",
    "for at in 4 { & = |[(` + at) - (` + 1)] }", "for at in 4 { & = |[at * ` + at - at * `] }", "for at in 3 { |[count * 4 + at - offset] = at }",
    "repeat 3 { offset += -4; & = (count + offset) % ` }", "repeat 4 { count += 1; if count + 1 > ` { & = floor(count / 16) % 256 } }",
    "repeat 3 { count += 1; & = (count * 3 + 1 == count * 3) }", "for at in 3 { & = floor((` - at) / 7) + (0 - at) % ` }",
];
#[rustfmt::skip]
const EDGE_VALUES: [&str; 28] = [
    r#""""#, r#"" ""#, r#""apple""#, r#""APPLE""#, r#""a longer piece of text""#, r#""A Longer Piece Of Text""#, r#""last""#,
    r#""random""#, r#""all""#, r#""true""#, r#""false""#, r#""Infinity""#, r#""-Infinity""#, r#""NaN""#, r#""0x10""#, r#""1e21""#,
    r#""1e-7""#, r#""1.0""#, r#"" 3 ""#, r#""-0""#, r#""é""#, r#""日本""#, r#""K""#, r#""\u212a""#, "true", "false", "(0 / 0)", "9007199254740993",
];
const PROCEDURE_COUNT: usize = 4;
/// Substrings of the patterns that keep a script from running in parallel.
#[rustfmt::skip]
const SHARED_STATE_MARKERS: [&str; 18] = [
    "broadcast", "say", "counter", "clone", "other scripts", r#""all""#, "volume", "play", "backdrop", "rest", "front", "layers", "towards",
    "reset", "random(", r#"of("mine""#, "touching", ", M)",
];

struct Generator {
    random: Xoshiro128PlusPlus,
    /// How often a value is not an ordinary number. At 0, type inference proves the most.
    edge_percentage: usize,
    /// The exponent that most limits share, so that they cancel in differences.
    limit_exponent: u32,
    /// The index of the custom block being generated.
    procedure: Option<usize>,
    uses_turbowarp: bool,
    /// Whether the scripts being generated may access only their own target's state.
    is_parallel_safe: bool,
}

/// Returns the project for `seed`, in the text notation. With `uses_turbowarp` it uses TurboWarp's blocks too, and has
/// clones whose scripts can run in parallel.
pub fn random_project(seed: u64, uses_turbowarp: bool) -> String {
    let mut generator = Generator {
        random: Xoshiro128PlusPlus::seed_from_u64(seed),
        edge_percentage: 0,
        limit_exponent: 0,
        procedure: None,
        uses_turbowarp,
        is_parallel_safe: false,
    };
    generator.edge_percentage = generator.pick(&[0, 0, 3, 10, 40]);
    generator.limit_exponent = generator.pick(&LIMIT_EXPONENTS);
    generator.generate_project()
}

impl Generator {
    fn draw_below(&mut self, bound: usize) -> usize {
        self.random.next_u32() as usize % bound
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.draw_below(choices.len())]
    }

    fn draw_edge_case(&mut self) -> bool {
        self.draw_below(100) < self.edge_percentage
    }

    /// Returns an integer literal at or next to a power of two in [`LIMIT_EXPONENTS`], usually the project's own.
    fn pick_limit(&mut self) -> String {
        let exponent = if self.draw_below(4) == 0 { self.pick(&LIMIT_EXPONENTS) } else { self.limit_exponent };
        let magnitude = (1i128 << exponent) + self.pick(&[-5, -3, -2, -1, 0, 0, 1, 2, 12_345]);
        (magnitude * self.pick(&[1, 1, 1, -1])).to_string()
    }

    fn generate_project(&mut self) -> String {
        let saved = self.expand_pattern(&["0", "`", "`", r#""-0""#, r#""Infinity""#], 0);
        let mut text = format!("var a = 1\nvar b = \"2\"\nvar c\nvar d = {saved}\nlist L = [1, \"2\", 3]\n");
        text += "list M = [2, 3, 3, 5, 1, 8, 8, 8, 9, 10, 12, 16, 0, 256, 7]\n";
        text += "costume \"day\" 480 360 \"white\"\ncostume \"night\" 480 360 \"black\"\n";
        for &sprite in &["A", "B", "Private"][..if self.uses_turbowarp { 3 } else { 2 }] {
            self.is_parallel_safe = sprite == "Private";
            text += &format!("sprite {sprite}\nvar mine\nvar yours = 5\nvar at\nlist own = [4]\nsound \"beep\" 0.1\n");
            text += &self.expand_pattern(&["var count = `\nvar offset = `\n", "var count = `\nvar offset\n"], 0);
            text += &format!(
                "costume \"box\" 20 30 \"red\"\ncostume \"{}\" 40 10 \"blue\"\n",
                self.pick(&["1", "2", "wide"])
            );
            for procedure in 0..PROCEDURE_COUNT {
                self.procedure = Some(procedure);
                text +=
                    &format!("def p{procedure}(depth, x) {} {}\n", self.pick(&["", "warp"]), self.generate_stack(2));
            }
            self.procedure = None;
            if self.is_parallel_safe {
                text += r#"on whenflagclicked() { repeat 5 { yours += 1; create_clone_of("_myself_") } }"#;
                text += &format!("\non start_as_clone() {{ repeat 20 {} }}\n", self.generate_stack(3));
                text += &format!("on whenbroadcastreceived({}) {}\n", MESSAGES[0], self.generate_stack(3));
                continue;
            }
            text += &format!("on whenflagclicked() {}\n", self.generate_stack(3));
            for _ in 0..=self.draw_below(4) {
                let hat = self.expand_pattern(
                    &[
                        "whenflagclicked()",
                        "whenbroadcastreceived(@)",
                        "whenbroadcastreceived(@)",
                        "start_as_clone()",
                        "start_as_clone()",
                        r#"whenbackdropswitchesto("night")"#,
                        r#"whengreaterthan("timer", 0.1)"#,
                    ],
                    0,
                );
                text += &format!("on {hat} {}\n", self.generate_stack(3));
            }
        }
        text
    }

    /// Picks one of `patterns` and expands its placeholders: `$` a value, `~` a small number, `?` a condition,
    /// `&` a variable, `|` a list, `^` an index, `@` a message, `:` a stack, `'` a call, a backtick a limit.
    fn expand_pattern(&mut self, patterns: &[&str], depth: usize) -> String {
        let inner = depth.saturating_sub(1);
        let is_allowed =
            |pattern: &&str| !self.is_parallel_safe || !SHARED_STATE_MARKERS.iter().any(|word| pattern.contains(word));
        let pattern = self.pick(&patterns.iter().copied().filter(is_allowed).collect::<Vec<_>>());
        let expand = |placeholder| match placeholder {
            '$' => self.generate_value(inner),
            '~' => format!("({} % {})", self.generate_value(inner), self.pick(&["3", "4", "5"])),
            '?' => self.generate_condition(inner),
            '&' => self.pick(&VARIABLES[if self.is_parallel_safe { 4 } else { 0 }..]).to_owned(),
            '|' => self.pick(&LISTS[if self.is_parallel_safe { 2 } else { 0 }..]).to_owned(),
            '^' => self.expand_pattern(&["1", "2", "~ + 1", "&", "#|", r#""last""#, "$"], inner),
            '@' => self.pick(&MESSAGES).to_owned(),
            ':' => self.generate_stack(inner),
            '\'' => self.generate_call(inner),
            '`' => self.pick_limit(),
            other => other.to_string(),
        };
        pattern.chars().map(expand).collect()
    }

    fn generate_call(&mut self, depth: usize) -> String {
        let budget = if self.procedure.is_some() { "depth - 1" } else { self.pick(&["1", "2"]) };
        format!("p{}({budget}, {})", self.draw_below(PROCEDURE_COUNT), self.generate_value(depth))
    }

    fn generate_stack(&mut self, depth: usize) -> String {
        let statements: Vec<_> = (0..=self.draw_below(5)).map(|_| self.generate_statement(depth)).collect();
        format!("{{\n{}\n}}", statements.join(";\n"))
    }

    #[rustfmt::skip]
    fn generate_statement(&mut self, depth: usize) -> String {
        let in_procedure = self.procedure.is_some();
        match self.draw_below(100) {
            0..18 if depth > 0 => self.expand_pattern(&["if ? :", "if ? :", "if ? : else :", "repeat 3 :", "repeat ~ :", "for & in 3 :"], depth),
            // Loops that run zero times, by a count that is constant or only known at run time.
            18..22 if depth > 0 => self.expand_pattern(&["repeat 0 :", "repeat 0 - ~ :", "for & in 0 :", "until at == at :", "repeat #| - 1000000 :"], depth),
            22..25 if depth > 0 && !in_procedure => self.expand_pattern(&["until ? :", "while ? :", "if ? { forever : }"], depth),
            25..34 if in_procedure => self.expand_pattern(&["if depth > 0 { ' }"], 2),
            25..34 => self.expand_pattern(&["'"], 2),
            34..38 if self.uses_turbowarp => self.expand_pattern(if in_procedure { &["if depth > 0 { & = & + ' }", "if ? { return $ }"] } else { &["& = ($ < ') + '"] }, 2),
            38..48 => self.expand_pattern(&[
                "wait(0)", "wait(0.05)", "wait_until(? or timer() > 0.3)", "broadcast(@)", "broadcast(@)", "broadcastandwait(@)", "sayforsecs($, 0.04)",
                r#"if counter_is_low { incr_counter(); create_clone_of("_myself_") }"#, r#"if counter_is_low { incr_counter(); create_clone_of("B") }"#,
                "if ? { delete_this_clone() }", r#"if ? { stop("this script") }"#, r#"if ? { stop("other scripts in sprite") }"#,
                r#"if ? and ? and ? { stop("all") }"#, "setvolumeto($)", r#"playuntildone("beep")"#, "nextbackdrop()",
                r#"switchbackdroptoandwait("day")"#, "glidesecstoxy(0.07, ~, 9)", "restForBeats(0.03)",
            ], 2).replace("counter_is_low", "get_counter() < 6"),
            48..56 => self.expand_pattern(&[
                "say($)", "say($)", "gotoxy(~ * 50, $ % 300)", "movesteps(~)", "turnright($ % 1000)", "switchcostumeto($)", "nextcostume()", "hide()", "show()",
                r#"gotofrontback("front")"#, r#"goforwardbackwardlayers("backward", ~)"#, "setsizeto(~ * 60)", r#"changeeffectby("ghost", ~)"#,
                r#"pointtowards("A")"#, "resettimer()",
            ], 2),
            56..72 => self.expand_pattern(&["addtolist($, |)", "addtolist($, |)", "|[^] = $", "deleteoflist(^, |)", "insertatlist($, ^, |)", "if #| > 9 { deletealloflist(|) }"], 3),
            // Input for range refinement, search loop unrolling and if-conversion.
            72..78 => self.expand_pattern(&[
                "at = ~; until at > 20 or |[at] > & { at += 1 }", "at = #|; until at < 1 or !(|[at] > &) { at += -1; & = at }",
                r#"at = 0; repeat 12 { at += 2; if |[at] == $ { stop("this script") } }"#, "if |[^] < & { & = $ }", "if & < |[^] { & += 1 } else { & = |[^] }",
                "if |[^] > |[^] { addtolist(&, M) } else { addtolist(~, M) }", "at = $; if at < 9 and at > -3 { & = at * at % 7 }",
                "at = $; if !(at > &) { & = floor(at / 10) }",
            ], 2),
            78..85 => self.expand_pattern(&COUNTER_STATEMENTS, 2),
            _ => self.expand_pattern(&["& = $", "& = $", "& = ~", "& += 1", "& += $", "& = 0"], 4),
        }
    }

    #[rustfmt::skip]
    fn generate_value(&mut self, depth: usize) -> String {
        match (depth, self.draw_edge_case(), self.draw_below(10)) {
            (0, true, _) | (_, true, 0..3) => self.pick(&EDGE_VALUES).to_owned(),
            (0, _, 0) if self.draw_below(3) == 0 => self.pick_limit(),
            (0, _, 1) if self.draw_below(8) == 0 => self.pick(&SPECIAL_NUMBERS).to_owned(),
            (0, _, 0..4) | (_, _, 0) => self.pick(&NUMBERS).to_owned(),
            (0, _, 4) | (_, _, 1) if self.procedure.is_some() => "x".to_owned(),
            (0, ..) | (_, _, 1..3) => self.pick(&VARIABLES).to_owned(),
            // Only short strings are joined, so that none grows without bound.
            (_, true, _) => self.expand_pattern(&[
                "join(letter_of(~, $), ~)", r#"join("a longer piece ", letter_of(2, $))"#, "join(~, ~)", "letter_of($, $)", "?", "length(|)", "sqrt($)",
                "ln($)", r#"costumenumbername("name")"#, r#"of("mine", "B")"#, "random($, $)", "tan(~ * 90)",
            ], depth),
            (_, _, 3) if self.uses_turbowarp => self.expand_pattern(&[
                "bitwiseAnd($, $)", "bitwiseXor($, $)", "bitwiseLeftShift($, $)", "bitwiseRightShift($, $)", "bitwiseLogicalRightShift($, $)",
                "bitwiseCircularLeftShift($, $)", "ternaryOperator(?, $, $)", "ternaryOperator($, 0x10, $)", "identical($, $)", "L[^]",
            ], depth),
            _ => self.expand_pattern(&[
                "($ + $)", "($ + $)", "($ - $)", "($ * $)", "($ * $)", "($ / $)", "(1 / $)", "($ % $)", "($ % 8)", "($ % 7)", "floor($ / 4)", "floor($ / 3)", "floor($)",
                "ceiling($)", "round($)", "abs($)", "|[^]", "|[^]", "#|", "itemnumoflist($, |)", "random(1, 10)", "random(-2, ~)", "length($)", "sin(~ * 30)",
                "xposition()", "get_counter()",
            ], depth),
        }
    }

    fn generate_condition(&mut self, depth: usize) -> String {
        if depth > 0 && self.draw_below(3) == 0 {
            return self.expand_pattern(
                &["(? and ?)", "(? or ?)", "!?", "listcontainsitem(|, $)", "contains($, $)", r#"touchingobject("B")"#],
                depth,
            );
        }
        self.expand_pattern(&["($ < $)", "($ > $)", "($ == $)", "(~ == 1)"], depth)
    }
}
