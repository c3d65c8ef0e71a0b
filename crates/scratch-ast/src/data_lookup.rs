//! Finds the variables and lists that extensions name by a value, and records how extensions may access each.

use rustc_hash::{FxHashMap, FxHashSet};
use scratch_blocks::{Effects, InputKind, ListId, SpriteId, VariableId};

use crate::program::Program;

/// What blocks with functions may do with a variable or list. The optimiser must allow for it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum DataAccess {
    /// No input names it.
    #[default]
    None,
    /// They may read it.
    Read,
    /// They may read it, and store any value in it.
    Write,
}

/// Maps an id or a name to an index, for each sprite.
type Tables = Vec<FxHashMap<String, u32>>;

/// It is empty in a program whose blocks look nothing up.
#[derive(Default)]
pub(crate) struct DataIndex {
    variable_ids: Tables,
    list_ids: Tables,
    list_names: Tables,
    variable_accesses: Vec<DataAccess>,
    list_accesses: Vec<DataAccess>,
}

fn build_tables<'a>(program: &Program, entries: impl Iterator<Item = (SpriteId, Option<&'a String>)>) -> Tables {
    let mut tables = vec![FxHashMap::default(); program.sprites.len()];
    for (index, (owner, key)) in (0..).zip(entries) {
        if let Some(key) = key {
            tables[owner.0 as usize].entry(key.clone()).or_insert(index);
        }
    }
    tables
}

fn search_tables(tables: &Tables, owners: [SpriteId; 2], key: &str) -> Option<u32> {
    owners.into_iter().find_map(|owner| tables.get(owner.0 as usize)?.get(key).copied())
}

impl Program {
    /// Returns the index of the variable or list that `key` names in an input of `sprite` of this `kind`.
    pub fn find_data(&self, kind: InputKind, sprite: SpriteId, key: &str) -> Option<u32> {
        let (index, own_first) = (&self.data_index, [sprite, SpriteId::STAGE]);
        match kind {
            InputKind::VariableById => search_tables(&index.variable_ids, own_first, key),
            InputKind::ListByIdOrName => search_tables(&index.list_ids, own_first, key)
                .or_else(|| search_tables(&index.list_names, own_first, key)),
            InputKind::ListByName => search_tables(&index.list_names, [SpriteId::STAGE, sprite], key),
            _ => None,
        }
    }

    /// Returns the list of `sprite` with this `id`, for a block that declares `READS_VARIABLES`.
    pub fn find_own_list_by_id(&self, sprite: SpriteId, id: &str) -> Option<ListId> {
        search_tables(&self.data_index.list_ids, [sprite; 2], id).map(ListId)
    }

    /// Returns what blocks with functions may do with `variable`.
    #[inline]
    pub fn get_variable_access(&self, variable: VariableId) -> DataAccess {
        self.data_index.variable_accesses.get(variable.0 as usize).copied().unwrap_or_default()
    }

    /// Returns what blocks with functions may do with `list`.
    #[inline]
    pub fn get_list_access(&self, list: ListId) -> DataAccess {
        self.data_index.list_accesses.get(list.0 as usize).copied().unwrap_or_default()
    }

    /// Builds the index, once every block, variable and list has been added.
    pub(crate) fn index_data(&mut self) {
        let reads_all = self.effects().contains(Effects::READS_VARIABLES);
        let mut inputs = self.nodes.iter().flat_map(|node| node.block.inputs);
        if !reads_all && !inputs.any(|input| input.kind.is_data_lookup()) {
            return;
        }
        let list_names = self.lists.iter().map(|list| (list.owner, (!list.is_internal).then_some(&list.name)));
        self.data_index = DataIndex {
            variable_ids: build_tables(
                self,
                self.variables.iter().map(|variable| (variable.owner, variable.id.as_ref())),
            ),
            list_ids: build_tables(self, self.lists.iter().map(|list| (list.owner, list.id.as_ref()))),
            list_names: build_tables(self, list_names),
            ..DataIndex::default()
        };
        let least_access = if reads_all { DataAccess::Read } else { DataAccess::None };
        (self.data_index.variable_accesses, self.data_index.list_accesses) = self.collect_accesses(least_access);
    }

    /// A constant input accesses what it names, and a computed one everything that it could name.
    fn collect_accesses(&self, least_access: DataAccess) -> (Vec<DataAccess>, Vec<DataAccess>) {
        let (mut variables, mut lists) =
            (vec![least_access; self.variables.len()], vec![least_access; self.lists.len()]);
        let mut computed_inputs = FxHashSet::default();
        for node in &self.nodes {
            let writes = node.block.effects.contains(Effects::WRITES_DATA);
            for (kind, arg) in node.typed_args().filter(|(kind, _)| kind.is_data_lookup()) {
                let (is_variable, owners) =
                    (kind == InputKind::VariableById, [&self[node.sprite], &self[SpriteId::STAGE]]);
                let indexes = match arg.literal() {
                    Some(key) => Vec::from_iter(self.find_data(kind, node.sprite, &self.heap.to_string(key))),
                    None if !computed_inputs.insert((node.sprite, is_variable, writes)) => continue,
                    None if is_variable => owners.iter().flat_map(|owner| &owner.variables).map(|id| id.0).collect(),
                    None => owners.iter().flat_map(|owner| &owner.lists).map(|id| id.0).collect(),
                };
                for index in indexes {
                    let access = &mut (if is_variable { &mut variables } else { &mut lists })[index as usize];
                    *access = if writes { DataAccess::Write } else { DataAccess::Read.max(*access) };
                }
            }
        }
        (variables, lists)
    }
}
