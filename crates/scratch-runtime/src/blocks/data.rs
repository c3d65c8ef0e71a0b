//! Shows and hides monitors.

use scratch_ast::{ListId, Subject, VariableId};
use scratch_blocks::data::DataBlocks;

use crate::context::GlobalContext;

pub(super) struct Data;

impl DataBlocks<GlobalContext> for Data {
    fn data_showvariable(context: &mut GlobalContext, variable: VariableId) {
        set_monitors_visible(context, &Subject::Variable(variable), true);
    }

    fn data_hidevariable(context: &mut GlobalContext, variable: VariableId) {
        set_monitors_visible(context, &Subject::Variable(variable), false);
    }

    fn data_showlist(context: &mut GlobalContext, list: ListId) {
        set_monitors_visible(context, &Subject::List(list), true);
    }

    fn data_hidelist(context: &mut GlobalContext, list: ListId) {
        set_monitors_visible(context, &Subject::List(list), false);
    }
}

fn set_monitors_visible(context: &mut GlobalContext, subject: &Subject, is_visible: bool) {
    let state = context.state_mut();
    for (monitor, is_monitor_visible) in state.world.program.monitors.iter().zip(&mut state.is_monitor_visible) {
        if monitor.subject.is_same_data(subject) {
            *is_monitor_visible = is_visible;
        }
    }
}
