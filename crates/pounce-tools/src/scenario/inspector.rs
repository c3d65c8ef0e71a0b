//! Reads the state of a running project by the names in a scenario.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use pounce_core::{Error, Player, Units};
use scratch_ast::{SpriteId, VariableId};
use scratch_runtime::{Obstacle, TargetId, TargetView};

use super::drawing::Drawing;
use super::failure::{Mismatch, TestFailure};
use super::matcher::{format_rounded, parse_scratch_number};
use super::names::Aliases;
use super::observer::Observer;
use super::quantity::{Property, Quantity};

/// The past that an expectation is evaluated against.
#[derive(Clone)]
pub struct Scope {
    /// Speech, broadcasts and sounds count if they happened after this frame.
    pub event_frame: u64,
    /// A contact that has ended counts if it happened after this frame.
    pub contact_frame: u64,
    /// The first value that was read of each quantity whose change is compared. A sprite's are kept for each instance.
    baselines: HashMap<(Quantity, Option<TargetId>), f64>,
}

pub struct Inspector {
    pub player: Player,
    pub aliases: Arc<Aliases>,
    pub observer: Observer,
    variables: HashMap<String, VariableId>,
}

impl Scope {
    /// Returns a scope that begins after `frame`.
    pub fn after(frame: u64) -> Self {
        Self { event_frame: frame, contact_frame: frame, baselines: HashMap::new() }
    }
}

/// Resolves the operand of `touching`: a sprite that `find_sprite` finds, `edge`, or a colour such as `#ff0000`.
pub fn resolve_obstacle(name: &str, find_sprite: impl Fn(&str) -> Result<SpriteId, Error>) -> Result<Obstacle, Error> {
    find_sprite(name).map(Obstacle::Sprite).or_else(|error| match parse_color(name) {
        Some(color) => Ok(Obstacle::Color(color)),
        None if name.trim().eq_ignore_ascii_case("edge") => Ok(Obstacle::Edge),
        None => Err(error),
    })
}

/// Parses `#rrggbb`.
pub fn parse_color(text: &str) -> Option<[u8; 3]> {
    let [_, color @ ..] =
        u32::from_str_radix(text.strip_prefix('#').filter(|hex| hex.len() == 6)?, 16).ok()?.to_be_bytes();
    Some(color)
}

impl Inspector {
    pub fn new(player: Player, aliases: Arc<Aliases>, observer: Observer) -> Self {
        Self { player, aliases, observer, variables: HashMap::new() }
    }

    /// Returns the number of frames that have run.
    pub fn frame(&self) -> u64 {
        self.player.machine().frames()
    }

    pub fn find_sprite(&self, name: &str) -> Result<SpriteId, Error> {
        self.aliases.find_sprite(self.player.machine().program(), name)
    }

    pub fn find_variable(&mut self, name: &str) -> Result<VariableId, Error> {
        if let Some(&variable) = self.variables.get(name) {
            return Ok(variable);
        }
        let variable = self.aliases.find_variable(self.player.machine().program(), name)?;
        self.variables.insert(name.to_owned(), variable);
        Ok(variable)
    }

    /// Iterates over the original of `sprite`, then its clones.
    pub fn iterate_instances(&self, sprite: SpriteId) -> impl Iterator<Item = TargetView<'_>> {
        self.player.machine().targets().filter(move |target| target.sprite_id() == sprite)
    }

    fn get_original(&self, sprite: SpriteId) -> TargetView<'_> {
        self.iterate_instances(sprite).next().expect("an original is never deleted")
    }

    /// Returns the oldest visible instance of the sprite `name`, or else its original.
    pub fn find_visible_instance(&self, name: &str) -> Result<TargetView<'_>, Error> {
        let sprite = self.find_sprite(name)?;
        Ok(self.iterate_instances(sprite).find(|target| target.is_visible()).unwrap_or(self.get_original(sprite)))
    }

    /// Converts the items of the list `name` to strings one at a time.
    pub fn iterate_items(&self, name: &str) -> Result<impl ExactSizeIterator<Item = String> + Clone + use<'_>, Error> {
        let machine = self.player.machine();
        let list = self.aliases.find_list(machine.program(), name)?;
        Ok(machine.list(list).iter().map(|&item| machine.heap().to_string(item)))
    }

    pub fn measure_drawing(&mut self) -> Result<Drawing, TestFailure> {
        self.player.stage_mut().get_pen_log().map(Drawing::new).ok_or_else(|| {
            let (expected, actual) = ("a drawing that can be measured".into(), "too many lines or stamps".into());
            TestFailure::NeedsReview(Mismatch { expected, actual })
        })
    }

    fn read_property(&self, target: TargetView<'_>, property: Property) -> String {
        match property {
            Property::X => format_rounded(target.position()[0]),
            Property::Y => format_rounded(target.position()[1]),
            Property::Direction => format_rounded(target.direction()),
            Property::Size => format_rounded(target.size()),
            Property::Costume => target.sprite().info.costumes[target.costume()].name.clone(),
            Property::CostumeNumber => (target.costume() + 1).to_string(),
            Property::Visible => target.is_visible().to_string(),
            Property::Says => Units::Utf16(target.bubble()).to_string_lossy(),
            Property::Clones => (self.iterate_instances(target.sprite_id()).count() - 1).to_string(),
        }
    }

    pub fn read_quantity(&mut self, quantity: &Quantity) -> Result<String, TestFailure> {
        Ok(match quantity {
            Quantity::Variable(name) => {
                let (variable, machine) = (self.find_variable(name)?, self.player.machine());
                machine.heap().to_string(machine.variable(variable))
            }
            Quantity::ListLength(name) => self.iterate_items(name)?.len().to_string(),
            Quantity::Property { sprite, property } => {
                self.read_property(self.get_original(self.find_sprite(sprite)?), *property)
            }
            Quantity::Backdrop => self.read_property(self.get_original(SpriteId::STAGE), Property::Costume),
            Quantity::Pen(metric) => self.measure_drawing()?.measure(*metric),
        })
    }

    /// Returns the difference between `quantity` and its baseline in `scope`, which the first call sets. As in Scratch,
    /// text counts as 0.
    pub fn read_change(&mut self, quantity: &Quantity, scope: &mut Scope) -> Result<String, TestFailure> {
        let (instance, value) = match quantity {
            Quantity::Property { sprite, property } if *property != Property::Clones => {
                let target = self.find_visible_instance(sprite)?;
                (Some(target.id()), self.read_property(target, *property))
            }
            _ => (None, self.read_quantity(quantity)?),
        };
        let number = parse_scratch_number(&value).unwrap_or(0.0);
        let change = number - *scope.baselines.entry((quantity.clone(), instance)).or_insert(number);
        let is_angle = matches!(quantity, Quantity::Property { property: Property::Direction, .. });
        Ok(format_rounded(if is_angle { 180.0 - (180.0 - change).rem_euclid(360.0) } else { change }))
    }

    /// Returns whether an instance of the sprite `name` touches `other` now, or did at any moment after `frame`.
    pub fn has_touched_after(&mut self, name: &str, other: &str, frame: u64) -> Result<bool, Error> {
        let (sprite, obstacle) = (self.find_sprite(name)?, resolve_obstacle(other, |name| self.find_sprite(name))?);
        let contact =
            self.observer.contacts.iter().find(|contact| (contact.sprite, contact.obstacle) == (sprite, obstacle));
        Ok(contact.is_some_and(|contact| contact.last_frame.load(Relaxed) > frame)
            || self.is_touching(sprite, obstacle))
    }

    fn is_touching(&mut self, sprite: SpriteId, obstacle: Obstacle) -> bool {
        let instances = Vec::from_iter(self.iterate_instances(sprite).map(TargetView::id));
        instances.into_iter().any(|target| self.player.is_touching_obstacle(target, obstacle))
    }

    /// Records the present contacts as contacts of `frame`, which has just run. If `has_green_flag`, discards its
    /// earlier ones, which stem from where the sprites were before their scripts placed them.
    pub fn record_contacts(&mut self, frame: u64, has_green_flag: bool) {
        for contact in Arc::clone(&self.observer.contacts).iter() {
            if has_green_flag {
                contact.last_frame.store(0, Relaxed);
            }
            if contact.last_frame.load(Relaxed) != frame && self.is_touching(contact.sprite, contact.obstacle) {
                contact.last_frame.store(frame, Relaxed);
            }
        }
    }
}
