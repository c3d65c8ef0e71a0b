//! TurboWarp's Temporary Variables extension.

use scratch_blocks::inputs::{Exact, Name, Number, Stack};
use scratch_blocks::results::{Iterate, StringValue};
use scratch_blocks::{BlockSet, Symbol};
use scratch_runtime::{Extension, ExtensionInfo, GlobalContext, LocalContext, Program, ThreadState};
use scratch_value::Value;

use super::symbol_map::{MapKey, SymbolMap, count_growth, join_names};

scratch_blocks::blocks! {
    trait TemporaryVariableBlocks for TurboWarp {
        lmsTempVars2_setThreadVariable(Local, VAR: Name, STRING: Exact): "set thread var {} to {}";
        lmsTempVars2_changeThreadVariable(Local, VAR: Name, NUM: Number): "change thread var {} by {}";
        lmsTempVars2_getThreadVariable(ReadLocal, VAR: Name) -> Value: "thread var {}";
        lmsTempVars2_threadVariableExists(ReadLocal, VAR: Name) -> bool: "thread var {} exists?";
        lmsTempVars2_forEachThreadVariable(Local, VAR: Name, NUM: Number, SUBSTACK: Stack) -> Iterate: "for {} in {}{}";
        lmsTempVars2_listThreadVariables(Local) -> StringValue: "active thread variables" + IDEMPOTENT;
        lmsTempVars2_setRuntimeVariable(Global, VAR: Name, STRING: Exact): "set runtime var {} to {}";
        lmsTempVars2_changeRuntimeVariable(Global, VAR: Name, NUM: Number): "change runtime var {} by {}";
        lmsTempVars2_getRuntimeVariable(ReadGlobal, VAR: Name) -> Value: "runtime var {}";
        lmsTempVars2_runtimeVariableExists(ReadGlobal, VAR: Name) -> bool: "runtime var {} exists?";
        lmsTempVars2_deleteRuntimeVariable(Global, VAR: Name): "delete runtime var {}";
        lmsTempVars2_deleteAllRuntimeVariables(Global): "delete all runtime variables";
        lmsTempVars2_listRuntimeVariables(Global) -> StringValue: "active runtime variables" + IDEMPOTENT;
    }
}

#[derive(Default)]
pub(crate) struct TemporaryVariables {
    runtime_variables: SymbolMap<Value>,
}

#[derive(Default)]
struct ThreadVariables(SymbolMap<Value>);

impl ThreadState for ThreadVariables {
    fn visit_values_mut(&mut self, visit: &mut dyn FnMut(&mut [Value])) {
        self.0.visit_values_mut(visit);
    }

    fn byte_count(&self) -> usize {
        self.0.byte_count()
    }
}

pub(crate) fn create(_: &Program) -> TemporaryVariables {
    TemporaryVariables::default()
}

impl Extension for TemporaryVariables {
    const INFO: ExtensionInfo = ExtensionInfo {
        id: "lmsTempVars2",
        name: "Temporary Variables",
        path: "Lily/TempVariables2.js",
        differences: "",
    };
    type TargetState = ();

    fn blocks() -> BlockSet<GlobalContext> {
        Self::bind()
    }

    fn visit_values(&self, visit: &mut dyn FnMut(&[Value])) {
        self.runtime_variables.visit_values(visit);
    }

    fn byte_count(&self) -> usize {
        self.runtime_variables.byte_count()
    }

    fn on_stop_all(context: &mut GlobalContext) {
        Self::lmsTempVars2_deleteAllRuntimeVariables(context);
    }
}

impl TemporaryVariableBlocks<GlobalContext> for TemporaryVariables {
    fn lmsTempVars2_setThreadVariable(context: &mut LocalContext, name: Symbol, value: Value) {
        set_thread_variable(context, name, value);
    }

    fn lmsTempVars2_changeThreadVariable(context: &mut LocalContext, name: Symbol, change: f64) {
        let sum = add_change(context, find_thread_variable(context, name), change);
        set_thread_variable(context, name, sum);
    }

    fn lmsTempVars2_getThreadVariable(context: &LocalContext, name: Symbol) -> Value {
        replace_undefined(find_thread_variable(context, name))
    }

    fn lmsTempVars2_threadVariableExists(context: &LocalContext, name: Symbol) -> bool {
        find_thread_variable(context, name).is_some()
    }

    fn lmsTempVars2_forEachThreadVariable(
        context: &mut LocalContext,
        name: Symbol,
        count: f64,
        index: usize,
    ) -> Iterate {
        let has_more = (index as f64) < count;
        if has_more {
            set_thread_variable(context, name, Value::number(index as f64 + 1.0));
        }
        Iterate(has_more)
    }

    fn lmsTempVars2_listThreadVariables(context: &mut LocalContext) -> StringValue {
        let variables = context.find_thread_state::<ThreadVariables>();
        let names = variables.map(|variables| variables.0.list_names(context.heap(), &context.program().symbols));
        join_names(context, &names.unwrap_or_default())
    }

    fn lmsTempVars2_setRuntimeVariable(context: &mut GlobalContext, name: Symbol, value: Value) {
        let key = MapKey::new(context.heap(), name);
        let growth = context.extension_mut::<Self>().runtime_variables.set(key, value);
        count_growth(context, growth);
    }

    fn lmsTempVars2_changeRuntimeVariable(context: &mut GlobalContext, name: Symbol, change: f64) {
        let sum = add_change(context, find_runtime_variable(context, name), change);
        Self::lmsTempVars2_setRuntimeVariable(context, name, sum);
    }

    fn lmsTempVars2_getRuntimeVariable(context: &GlobalContext, name: Symbol) -> Value {
        replace_undefined(find_runtime_variable(context, name))
    }

    fn lmsTempVars2_runtimeVariableExists(context: &GlobalContext, name: Symbol) -> bool {
        find_runtime_variable(context, name).is_some()
    }

    fn lmsTempVars2_deleteRuntimeVariable(context: &mut GlobalContext, name: Symbol) {
        let key = MapKey::new(context.heap(), name);
        context.extension_mut::<Self>().runtime_variables.remove(&key);
    }

    fn lmsTempVars2_deleteAllRuntimeVariables(context: &mut GlobalContext) {
        context.extension_mut::<Self>().runtime_variables = SymbolMap::default();
    }

    fn lmsTempVars2_listRuntimeVariables(context: &mut GlobalContext) -> StringValue {
        let names =
            context.extension::<Self>().runtime_variables.list_names(context.heap(), &context.program().symbols);
        join_names(context, &names)
    }
}

/// Sets the running thread's variable called `name` to `value`.
#[inline(always)]
pub(super) fn set_thread_variable(context: &mut LocalContext, name: Symbol, value: Value) {
    let key = MapKey::new(context.heap(), name);
    let growth = context.thread_state::<ThreadVariables>().map_or(0, |variables| variables.0.set(key, value));
    count_growth(context, growth);
}

#[inline(always)]
fn find_thread_variable(context: &LocalContext, name: Symbol) -> Option<Value> {
    context.find_thread_state::<ThreadVariables>()?.0.get(context.heap(), name)
}

#[inline(always)]
fn find_runtime_variable(context: &GlobalContext, name: Symbol) -> Option<Value> {
    context.extension::<TemporaryVariables>().runtime_variables.get(context.heap(), name)
}

#[inline(always)]
fn add_change(context: &LocalContext, previous: Option<Value>, change: f64) -> Value {
    Value::number(previous.map_or(0.0, |previous| context.heap().to_number(previous)) + change)
}

#[inline(always)]
fn replace_undefined(value: Option<Value>) -> Value {
    value.filter(|value| !value.same_bits(Value::UNDEFINED)).unwrap_or(Value::EMPTY)
}
