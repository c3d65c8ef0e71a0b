//! Variables and lists.

use scratch_value::Value;

use crate::inputs::{Any, List, Number, Variable};

crate::blocks! {
    /// The functions of the blocks that show and hide monitors.
    pub trait DataBlocks for Scratch {
        data_showvariable(Global, VARIABLE: Variable): "show variable {}";
        data_hidevariable(Global, VARIABLE: Variable): "hide variable {}";
        data_showlist(Global, LIST: List): "show list {}";
        data_hidelist(Global, LIST: List): "hide list {}";
    }
    without functions {
        data_setvariableto(VARIABLE: Variable, VALUE: Any): "set {} to {}" = Inline(SetVariable);
        data_changevariableby(VARIABLE: Variable, VALUE: Number): "change {} by {}" = Inline(ChangeVariable);
        data_addtolist(ITEM: Any, LIST: List): "add {} to {}" = Inline(Append);
        data_deleteoflist(INDEX: Any, LIST: List): "delete {} of {}" = Inline(Delete);
        data_deletealloflist(LIST: List): "delete all of {}" = Inline(DeleteAll);
        data_insertatlist(ITEM: Any, INDEX: Any, LIST: List): "insert {} at {} of {}" = Inline(Insert);
        data_replaceitemoflist(INDEX: Any, LIST: List, ITEM: Any): "replace item {} of {} with {}" = Inline(Replace);
        data_itemoflist(INDEX: Any, LIST: List) -> Value: "item {} of {}" = Inline(Item);
        data_itemnumoflist(ITEM: Any, LIST: List) -> u32: "item # of {} in {}" = Inline(ItemNumber);
        data_lengthoflist(LIST: List) -> u32: "length of {}" = Inline(Length);
        data_listcontainsitem(LIST: List, ITEM: Any) -> bool: "{} contains {} ?" = Inline(Contains);
    }
}
