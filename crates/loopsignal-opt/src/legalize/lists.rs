//! List operations.

use rustc_hash::{FxHashMap, FxHashSet};
use scratch_value::{List, Value};

use super::{LegalizeOptions, Legalizer};
use loopsignal_mir::analysis::{ObservedProperties, TypeSet};
use loopsignal_mir::*;

/// Returns each new string that is built directly from an item of a list, with that list. Stored back there, it is
/// likely to be appended to again.
pub(super) fn appended_items(function: &Function, new_strings: &FxHashSet<Val>) -> FxHashSet<(SlotId, Val)> {
    let read = |inst: &Inst| if let Op::ListGet(list) = inst.op { Some((inst.result?, list)) } else { None };
    let items: FxHashMap<_, _> = function.insts().filter_map(read).collect();
    let strings =
        function.insts().filter_map(|inst| Some((inst, inst.result.filter(|string| new_strings.contains(string))?)));
    strings
        .flat_map(|(inst, string)| inst.args.iter().filter_map(|arg| items.get(arg)).map(move |&list| (list, string)))
        .collect()
}

/// Returns the results of `list.get` that are only cast to numbers, where the list holds only numbers and the index needs
/// no helper. Such a read returns 0 if it is out of bounds, and its casts do nothing.
pub(super) fn find_numeric_items(builder: &Builder<'_>, options: &LegalizeOptions<'_>) -> FxHashSet<Val> {
    let mut other_uses = builder.use_counts();
    builder.insts().filter(|inst| inst.op == Op::ToNumber).for_each(|cast| other_uses[cast.args[0]] -= 1);
    let reads_number = |inst: &&Inst| {
        matches!(inst.op, Op::ListGet(list) if options.module_types.facts(list).is_plain_number())
            && is_numeric_index(builder, options, inst.args[0])
    };
    builder.insts().filter(reads_number).filter_map(|inst| inst.result).filter(|&item| other_uses[item] == 0).collect()
}

/// Returns whether `index` is never a string that names an item, such as `last`.
fn is_numeric_index(builder: &Builder<'_>, options: &LegalizeOptions<'_>, index: Val) -> bool {
    builder.type_of(index) == Type::Int || options.types.facts(builder, index).is_number_or_empty()
}

impl Legalizer<'_> {
    pub(super) fn legalize_list_op(&mut self, inst: &Inst) -> Option<Val> {
        let (op, args) = (inst.op, &inst.args);
        let list = op.list()?;
        // Only the check of an index stays deferred, because the bounds check subsumes it.
        let mut args: Vec<_> = args
            .iter()
            .enumerate()
            .map(|(index, &arg)| if index == 0 && op.takes_index() { arg } else { self.emit_check(arg) })
            .collect();
        if let (Op::ListPush(_) | Op::ListSet(_) | Op::ListInsert(_), Some(item)) = (op, args.last_mut()) {
            *item = self.convert_numeric_item(list, *item);
        }
        match op {
            Op::ListLength(_) => Some(self.load_header(list, List::LEN_OFFSET)),
            Op::ListGet(_) => {
                let is_numeric = inst.result.is_some_and(|item| self.numeric_items.contains(&item));
                let default = self.builder.literal(if is_numeric { Value::ZERO } else { Value::EMPTY });
                self.emit_indexed_access(list, Helper::ListGet, &args, Some(default), |legalizer, position| {
                    let (items, region) = legalizer.load_items_address(list);
                    legalizer.builder.push(Op::LoadItem(region), &[items, position])
                })
            }
            Op::ListSet(_) => self.emit_indexed_access(list, Helper::ListSet, &args, None, |legalizer, position| {
                let (items, region) = legalizer.load_items_address(list);
                legalizer.invalidate_search_index(list);
                legalizer.builder.push(Op::StoreItem(region), &[items, position, args[1]])
            }),
            Op::ListDelete(_) => self.emit_with_slow_path(
                |legalizer, cold| legalizer.emit_pop(list, args[0], cold),
                |legalizer| legalizer.call_list_helper(list, Helper::ListDelete, &args),
            ),
            Op::ListPush(_) => self.emit_with_slow_path(
                |legalizer, cold| legalizer.emit_push(list, args[0], cold),
                |legalizer| legalizer.call_list_helper(list, Helper::ListPush, &args),
            ),
            Op::ListInsert(_) => self.call_list_helper(list, Helper::ListInsert, &args),
            Op::ListClear(_) => self.call_list_helper(list, Helper::ListClear, &args),
            Op::ListFind(_) => self.call_list_helper(list, Helper::ListFind, &args),
            _ => self.call_list_helper(list, Helper::ListContents, &args),
        }
    }

    /// Converts a numeric string `item` to a number as it is stored, if `list` allows, which saves a cast at every
    /// load.
    fn convert_numeric_item(&mut self, list: SlotId, item: Val) -> Val {
        let (facts, demand) = (self.facts(item), self.options.module_types.demand(list));
        if !facts.may_be(TypeSet::TEXT)
            || facts.may_be(TypeSet::NUMBER)
            || demand.contains(ObservedProperties::INTEGER_STRING)
            || self.appended_items.contains(&(list, item))
            || self.builder.bits_of(item).is_some()
        {
            return item;
        }
        self.builder.op_int(Helper::Unquote.op(), item, demand.bits().into())
    }

    fn load_header(&mut self, list: SlotId, field: usize) -> Val {
        let (base, offset, id) = self.locate_slot(list);
        self.builder.op(Op::LoadInt(AliasClass::Header(id + field as u32), offset + field as i32), &[base])
    }

    fn store_header(&mut self, list: SlotId, field: usize, value: Val) -> Option<Val> {
        let (base, offset, id) = self.locate_slot(list);
        self.builder.push(Op::Store(AliasClass::Header(id + field as u32), offset + field as i32), &[base, value])
    }

    fn load_items_address(&mut self, list: SlotId) -> (Val, AliasClass) {
        (self.load_header(list, List::ITEMS_OFFSET), AliasClass::Items(self.locate_slot(list).2))
    }

    fn invalidate_search_index(&mut self, list: SlotId) {
        if self.options.summaries.is_searched(list) {
            let zero = self.builder.int(0);
            self.store_header(list, List::INDEX_VALID_OFFSET, zero);
        }
    }

    /// Returns the zero-based position of `index` and the length of `list`, after branching to `cold` if it is out of
    /// bounds.
    fn guard_index(&mut self, list: SlotId, index: Val, cold: BlockId) -> (Val, Val) {
        let raw = self.get_raw(index);
        let int = if self.builder.type_of(index) == Type::Int { index } else { self.builder.op(Op::Truncate, &[raw]) };
        let (position, length) = (self.builder.op_int(Op::IAdd, int, -1), self.load_header(list, List::LEN_OFFSET));
        let in_bounds = self.builder.op(Op::IBelow, &[position, length]);
        self.builder.guard(in_bounds, cold);
        (position, length)
    }

    /// Emits `access` behind a bounds check of the index `args[0]`. The result is `default` if that is out of bounds.
    fn emit_indexed_access(
        &mut self,
        list: SlotId,
        helper: Helper,
        args: &[Val],
        default: Option<Val>,
        access: impl Fn(&mut Self, Val) -> Option<Val>,
    ) -> Option<Val> {
        let index = args[0];
        let try_access = |legalizer: &mut Self, index, cold| {
            let (position, _) = legalizer.guard_index(list, index, cold);
            access(legalizer, position)
        };
        let slow = |legalizer: &mut Self| {
            if !is_numeric_index(&legalizer.builder, &legalizer.options, index) {
                legalizer.call_list_helper(list, helper, args)
            } else if legalizer.is_deferred(index) {
                // Retrying inline keeps calls, which spill registers, out of numeric loops.
                let exact = legalizer.emit_checked(&[index])[0];
                legalizer.emit_with_slow_path(|legalizer, cold| try_access(legalizer, exact, cold), |_| default)
            } else {
                default
            }
        };
        self.emit_with_slow_path(|legalizer, cold| try_access(legalizer, index, cold), slow)
    }

    fn emit_pop(&mut self, list: SlotId, index: Val, cold: BlockId) -> Option<Val> {
        let (position, length) = self.guard_index(list, index, cold);
        let shorter = self.builder.op_int(Op::IAdd, length, -1);
        let is_last = self.builder.op(Op::IEqual, &[position, shorter]);
        self.builder.guard(is_last, cold);
        self.invalidate_search_index(list);
        self.store_header(list, List::LEN_OFFSET, shorter)
    }

    fn emit_push(&mut self, list: SlotId, item: Val, cold: BlockId) -> Option<Val> {
        let [length, capacity] = [List::LEN_OFFSET, List::CAPACITY_OFFSET].map(|field| self.load_header(list, field));
        let has_capacity = self.builder.op(Op::IBelow, &[length, capacity]);
        self.builder.guard(has_capacity, cold);
        let (items, region) = self.load_items_address(list);
        self.builder.push(Op::StoreItem(region), &[items, length, item]);
        let longer = self.builder.op_int(Op::IAdd, length, 1);
        self.store_header(list, List::LEN_OFFSET, longer)
    }

    fn call_list_helper(&mut self, list: SlotId, helper: Helper, args: &[Val]) -> Option<Val> {
        let (base, offset, _) = self.locate_slot(list);
        let mut operands = vec![self.builder.op_int(Op::IAdd, base, offset.into())];
        for &arg in args {
            operands.push(if self.builder.type_of(arg) == Type::Int {
                self.builder.op(Op::ToFloat, &[arg])
            } else {
                arg
            });
        }
        let operands = self.emit_checked(&operands);
        self.builder.push(helper.op(), &operands)
    }
}
