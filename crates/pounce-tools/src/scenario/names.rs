//! Finds a project's sprites, variables, lists and messages by the names in a scenario.

use std::collections::HashMap;

use pounce_core::Error;
use scratch_ast::{ListId, Program, SpriteId, VariableId};
use scratch_blocks::MessageId;

/// The alternatives for each name, by its normalized form.
#[derive(Default)]
pub struct Aliases(HashMap<String, Vec<String>>);

/// An object that a name may refer to.
struct Candidate<'a, Id> {
    id: Id,
    name: &'a String,
    /// The name of the sprite that owns a variable or list. Such a candidate ranks below one without an owner.
    owner: Option<&'a str>,
}

fn normalize_name(name: &str) -> String {
    name.trim().to_lowercase()
}

impl Aliases {
    pub fn add(&mut self, name: &str, alternatives: Vec<String>) {
        self.0.entry(normalize_name(name)).or_default().extend(alternatives);
    }

    /// Returns the candidate that matches `name`, or else its first alias that matches any. For each spelling, an exact
    /// match is preferred to one that differs in case or outer spaces.
    fn select<Id: Copy>(&self, kind: &'static str, name: &str, candidates: &[Candidate<'_, Id>]) -> Result<Id, Error> {
        let aliases = self.0.get(&normalize_name(name)).into_iter().flatten().map(String::as_str);
        for spelling in std::iter::once(name).chain(aliases) {
            let normalized = normalize_name(spelling);
            let rank = |candidate: &Candidate<'_, Id>| (candidate.name != spelling, candidate.owner.is_some());
            let matching = candidates.iter().filter(|candidate| normalize_name(candidate.name) == normalized);
            let Some(best) = matching.clone().min_by_key(|candidate| rank(candidate)) else { continue };
            let mut rivals = matching.filter(|other| rank(other) == rank(best));
            if rivals.any(|other| (other.name, other.owner) != (best.name, best.owner)) {
                let example = best.owner.map_or(best.name.clone(), |owner| format!("{owner}/{}", best.name));
                return Err(Error::Ambiguous { kind, name: name.to_owned(), example });
            }
            return Ok(best.id);
        }
        Err(Error::not_found(kind, name, candidates.iter().map(|candidate| candidate.name)))
    }

    /// Finds `name` among `target_names`, which begin with the stage's. A sprite is preferred to the stage.
    pub fn find_target<'a>(
        &self,
        name: &str,
        target_names: impl Iterator<Item = &'a String>,
    ) -> Result<SpriteId, Error> {
        let targets = (0..).map(SpriteId).zip(target_names).map(|(id, name)| Candidate { id, name, owner: None });
        let targets = Vec::from_iter(targets);
        let (stage, sprites) = targets.split_at(1);
        self.select("sprite", name, sprites).or_else(|error| self.select("sprite", name, stage).map_err(|_| error))
    }

    pub fn find_sprite(&self, program: &Program, name: &str) -> Result<SpriteId, Error> {
        self.find_target(name, program.sprites.iter().map(|sprite| &sprite.info.name))
    }

    /// Finds `name`, which may be qualified as `Sprite/name`, among the ids, names and owners in `declarations`.
    fn find_data<'a, Id: Copy>(
        &self,
        program: &'a Program,
        kind: &'static str,
        name: &str,
        declarations: impl Iterator<Item = (Id, &'a String, SpriteId)> + Clone,
    ) -> Result<Id, Error> {
        let list_candidates = |sprite: Option<SpriteId>| {
            let owned = declarations.clone().filter(|&(_, _, owner)| sprite.is_none_or(|sprite| sprite == owner));
            Vec::from_iter(owned.map(|(id, name, owner)| Candidate {
                id,
                name,
                owner: (owner != SpriteId::STAGE).then_some(&program[owner].info.name),
            }))
        };
        let find_qualified = |(index, _)| {
            let sprite = self.find_sprite(program, &name[..index]).ok()?;
            self.select(kind, &name[index + 1..], &list_candidates(Some(sprite))).ok()
        };
        self.select(kind, name, &list_candidates(None))
            .or_else(|error| name.match_indices('/').find_map(find_qualified).ok_or(error))
    }

    pub fn find_variable(&self, program: &Program, name: &str) -> Result<VariableId, Error> {
        let variables = (0..).map(VariableId).zip(&program.variables).filter(|(_, variable)| !variable.is_internal);
        self.find_data(program, "variable", name, variables.map(|(id, variable)| (id, &variable.name, variable.owner)))
    }

    pub fn find_list(&self, program: &Program, name: &str) -> Result<ListId, Error> {
        let lists = (0..).map(ListId).zip(&program.lists).filter(|(_, list)| !list.is_internal);
        self.find_data(program, "list", name, lists.map(|(id, list)| (id, &list.name, list.owner)))
    }

    /// Finds `name` among the messages that some script receives.
    pub fn find_message(&self, program: &Program, name: &str) -> Result<MessageId, Error> {
        if let Some(message) = program.find_message(name) {
            return Ok(message);
        }
        let mut messages = Vec::from_iter(program.messages.iter().map(|(name, &id)| (name.to_lowercase(), id)));
        messages.sort();
        let candidates = Vec::from_iter(messages.iter().map(|&(ref name, id)| Candidate { id, name, owner: None }));
        self.select("received message", name, &candidates)
    }
}
