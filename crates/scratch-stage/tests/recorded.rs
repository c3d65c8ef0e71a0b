//! Replays `recorded.txt`: what one sprite did in a single frame of Scratch 15.1.1 and, after `=>`,
//! its result.
//!
//! `go X Y` records the fenced position. `sweep Y QUERY` moves from x = -230 in 460 steps of 1,
//! and records each x at which the result changed, starting from false.

mod common;

use common::create_source;
use scratch_stage::{CostumeId, CostumeSource, DrawableId, Effect, Pen, Stage, StageOptions};

struct Replay {
    stage: Stage,
    costumes: Vec<(&'static str, CostumeId)>,
    wall: DrawableId,
    sprite: DrawableId,
    position: [f64; 2],
    direction: f64,
    size: f64,
}

impl Replay {
    fn new() -> Replay {
        let svg = |bytes: &[u8], center| create_source(bytes, true, Some(center));
        let corner = svg(include_bytes!("costumes/corner.svg"), [-20.0, 30.0]);
        let ring = create_source(include_bytes!("costumes/ring.png"), false, Some([32.0, 22.0]));
        let coarse_ring = CostumeSource { bitmap_resolution: 1.0, rotation_center: Some([10.0, 10.0]), ..ring.clone() };
        let mut stage = Stage::new(StageOptions::default());
        let field = stage.add_costume(svg(include_bytes!("costumes/field.svg"), [240.0, 180.0]));
        stage.add_backdrop(field);
        let wall = stage.add_costume(corner.clone());
        let wall = stage.add_sprite(wall);
        stage.set_position(wall, [-30.0, 10.0]);
        stage.set_orientation(wall, 75.0, [120.0; 2]);
        let costumes = [
            ("cross", svg(include_bytes!("costumes/cross.svg"), [30.25, 20.0])),
            ("corner", corner),
            ("unboxed", svg(include_bytes!("costumes/unboxed.svg"), [90.0, 70.0])),
            ("ring", ring),
            ("coarse-ring", coarse_ring),
            ("broken-svg", svg(b"broken", [0.0; 2])),
            ("broken-png", create_source(b"broken", false, Some([0.0; 2]))),
        ]
        .map(|(name, source)| (name, stage.add_costume(source)));
        let sprite = stage.add_sprite(costumes[0].1);
        stage.mark_drawn();
        Replay { stage, costumes: costumes.into(), wall, sprite, position: [0.0; 2], direction: 90.0, size: 100.0 }
    }

    fn move_to(&mut self, position: [f64; 2]) {
        self.position = self.stage.move_fenced(self.sprite, position);
    }

    fn run_step(&mut self, words: &[&str]) -> String {
        let number = |word: &str| word.parse::<f64>().unwrap();
        match *words {
            ["costume", name] => {
                let (_, costume) = self.costumes.iter().find(|c| c.0 == name).unwrap();
                self.stage.set_costume(self.sprite, *costume);
            }
            ["size", size] => self.size = self.stage.clamp_size(self.sprite, number(size)),
            ["point", direction] => self.direction = number(direction),
            ["effect", name, amount] => {
                let effect = Effect::ALL.into_iter().find(|e| format!("{e:?}") == name);
                self.stage.set_effect(self.sprite, effect.unwrap(), number(amount));
            }
            ["stamp"] => self.stage.draw_stamp(self.sprite),
            ["line", color, diameter, x, y] => {
                let pen = Pen { rgb: rgb(color), alpha: 1.0, diameter: number(diameter) as f32 };
                let from = self.position;
                self.stage.draw_pen_line(&pen, from, from);
                self.move_to([x, y].map(number));
                self.stage.draw_pen_line(&pen, from, self.position);
            }
            ["go", x, y] => {
                self.move_to([x, y].map(number));
                return format!("{} {}", self.position[0] + 0.0, self.position[1] + 0.0);
            }
            ["sweep", y, ref query @ ..] => return self.sweep(number(y), query),
            _ => panic!("unknown step {words:?}"),
        }
        self.stage.set_orientation(self.sprite, self.direction, [self.size; 2]);
        String::new()
    }

    fn sweep(&mut self, y: f64, query: &[&str]) -> String {
        self.move_to([-230.0, y]);
        let (mut changes, mut previous) = (Vec::new(), false);
        for x in -230..230 {
            if self.evaluate_query(query) != previous {
                previous = !previous;
                changes.push(x.to_string());
            }
            self.move_to([self.position[0] + 1.0, self.position[1]]);
        }
        if changes.is_empty() { "never".into() } else { changes.join(" ") }
    }

    fn evaluate_query(&mut self, query: &[&str]) -> bool {
        let (stage, sprite) = (&mut self.stage, self.sprite);
        match *query {
            ["wall"] => stage.is_touching_any(sprite, [self.wall].into_iter()),
            ["edge"] => stage.is_touching_edge(sprite),
            ["mouse"] => stage.is_touching_point(sprite, [240.0, 180.0]),
            ["color", color] => stage.is_touching_color(sprite, rgb(color), None),
            ["color", color, mask] => stage.is_touching_color(sprite, rgb(color), Some(rgb(mask))),
            _ => panic!("unknown query {query:?}"),
        }
    }
}

fn rgb(hex: &str) -> [u8; 3] {
    let [_, red, green, blue] = u32::from_str_radix(hex, 16).unwrap().to_be_bytes();
    [red, green, blue]
}

#[test]
fn results_match_scratch() {
    let mut replay = Replay::new();
    let mut differences = Vec::new();
    for (number, line) in (1..).zip(include_str!("recorded.txt").lines()) {
        let (step, expected) = line.split_once(" => ").unwrap_or((line, ""));
        let result = replay.run_step(&step.split(' ').collect::<Vec<_>>());
        if result != expected {
            differences.push(format!("line {number}: {line}, but got {result}"));
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}
