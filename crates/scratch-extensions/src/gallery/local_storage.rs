//! TurboWarp's Local Storage extension.

use scratch_blocks::BlockSet;
use scratch_blocks::inputs::{Any, Exact};
use scratch_runtime::{
    DeviceEvent, Extension, ExtensionInfo, GlobalContext, HostRequest, Input, Program, StorageChange, StorageItems,
    StorageKey, StoredString, StoredValue,
};
use scratch_value::{Value, ValueKind};

/// The namespace of a project that has stored none, for which TurboWarp would generate one.
const DEFAULT_NAMESPACE: &str = "(default)";
/// TurboWarp shows its alert about an empty namespace at most this often, in milliseconds.
const ALERT_INTERVAL: i64 = 3000;

scratch_blocks::blocks! {
    trait StorageBlocks for TurboWarp {
        localstorage_get(Global, KEY: Any) -> Value: "get {} from storage";
        localstorage_set(Global, KEY: Any, VALUE: Exact): "set {} to {} in storage";
        localstorage_remove(Global, KEY: Any): "delete {} from storage";
        localstorage_removeAll(Global): "delete storage";
        localstorage_setProjectId(Global, ID: Any): "set namespace to {}";
    }
    without functions {
        localstorage_whenChanged(): "when another window changes storage" = EventHat;
    }
}

#[derive(Default)]
pub(crate) struct LocalStorage {
    namespace: StoredString,
    /// The items of every namespace.
    items: StorageItems,
    last_alert_time: i64,
}

pub(crate) fn create(_: &Program) -> LocalStorage {
    LocalStorage::default()
}

impl Extension for LocalStorage {
    const INFO: ExtensionInfo = ExtensionInfo {
        id: "localstorage",
        name: "Local Storage",
        path: "local-storage.js",
        differences: "Each project has its own storage, of up to 64 MiB, which other projects cannot reach through its namespace.",
    };
    type TargetState = ();

    fn blocks() -> BlockSet<GlobalContext> {
        Self::bind()
    }

    fn byte_count(&self) -> usize {
        self.items.byte_count() + size_of_val(&self.namespace.0[..])
    }

    fn on_load(context: &mut GlobalContext) {
        let namespace = context.program().settings.storage_namespace.as_deref().unwrap_or(DEFAULT_NAMESPACE).into();
        context.extension_mut::<Self>().namespace = namespace;
    }

    fn on_input(context: &mut GlobalContext, input: &Input) {
        let Input::Device(DeviceEvent::Storage(changes)) = input else { return };
        changes.iter().for_each(|change| apply_change(context, change.clone()));
        if changes.iter().any(|change| change.key.namespace == context.extension::<Self>().namespace) {
            context.start_hats(&localstorage_whenChanged, None);
        }
    }
}

impl LocalStorage {
    /// Iterates over the items of the current namespace.
    fn iter_items(&self) -> impl Iterator<Item = (&StorageKey, &StoredValue)> {
        let first_key = StorageKey { namespace: self.namespace.clone(), key: StoredString::default() };
        self.items.values().range(first_key..).take_while(|(key, _)| key.namespace == self.namespace)
    }
}

/// Returns the name of the item `key`, or `None` if the namespace is empty.
fn resolve_key(context: &mut GlobalContext, key: Value) -> Option<StorageKey> {
    let namespace = context.extension::<LocalStorage>().namespace.clone();
    if !namespace.0.is_empty() {
        return Some(StorageKey { namespace, key: StoredString(context.heap().to_utf16(key)) });
    }
    // A deterministic run counts these reads of the calendar.
    if context.read_calendar().0 - context.extension::<LocalStorage>().last_alert_time > ALERT_INTERVAL {
        context.extension_mut::<LocalStorage>().last_alert_time = context.read_calendar().0;
    }
    None
}

/// Returns what remains of `value` after a round trip through JSON, which has no -0, NaN or infinity.
fn convert_to_saved(value: StoredValue) -> Option<StoredValue> {
    match value {
        StoredValue::Number(number) => number.is_finite().then_some(StoredValue::Number(number + 0.0)),
        value => Some(value),
    }
}

fn apply_change(context: &mut GlobalContext, change: StorageChange) {
    if context.reserve_memory(StorageItems::measure_item(&change.key, change.value.as_ref())) {
        context.extension_mut::<LocalStorage>().items.apply_change(change);
    }
}

fn save_change(context: &mut GlobalContext, change: StorageChange) {
    if !context.settings().deterministic {
        let StorageChange { key, value } = change.clone();
        context.request(HostRequest::Store(StorageChange { key, value: value.and_then(convert_to_saved) }));
    }
    apply_change(context, change);
}

/// Sets the item `key` to `value`, or deletes it.
fn write_item(context: &mut GlobalContext, key: Value, value: Option<StoredValue>) {
    let Some(key) = resolve_key(context, key) else { return };
    save_change(context, StorageChange { key, value });
    // TurboWarp saves a timestamp with a namespace that has items, and a deterministic run counts that read.
    if context.settings().deterministic && context.extension::<LocalStorage>().iter_items().next().is_some() {
        context.read_calendar();
    }
}

impl StorageBlocks<GlobalContext> for LocalStorage {
    fn localstorage_get(context: &mut GlobalContext, key: Value) -> Value {
        let key = resolve_key(context, key);
        match key.and_then(|key| context.extension::<Self>().items.values().get(&key).cloned()) {
            None => Value::EMPTY,
            Some(StoredValue::Bool(boolean)) => Value::bool(boolean),
            Some(StoredValue::Number(number)) => Value::number(number),
            Some(StoredValue::String(string)) => context.alloc_utf16(&string.0).into(),
        }
    }

    fn localstorage_set(context: &mut GlobalContext, key: Value, value: Value) {
        let value = match value.kind() {
            ValueKind::Bool(boolean) => StoredValue::Bool(boolean),
            ValueKind::Number(number) => StoredValue::Number(number),
            _ => StoredValue::String(StoredString(context.heap().to_utf16(value))),
        };
        write_item(context, key, Some(value));
    }

    fn localstorage_remove(context: &mut GlobalContext, key: Value) {
        write_item(context, key, None);
    }

    fn localstorage_removeAll(context: &mut GlobalContext) {
        if resolve_key(context, Value::EMPTY).is_some() {
            let keys = Vec::from_iter(context.extension::<Self>().iter_items().map(|(key, _)| key.clone()));
            keys.into_iter().for_each(|key| save_change(context, StorageChange { key, value: None }));
        }
    }

    /// TurboWarp keeps only the current namespace in memory, and reads the next from its JSON.
    fn localstorage_setProjectId(context: &mut GlobalContext, namespace: Value) {
        let namespace = StoredString(context.heap().to_utf16(namespace));
        context.reserve_memory(size_of_val(&namespace.0[..]));
        let state = context.extension_mut::<Self>();
        let numbers =
            state.iter_items().filter(|(_, value)| matches!(value, StoredValue::Number(number) if !number.is_normal()));
        let changes =
            numbers.map(|(key, value)| StorageChange { key: key.clone(), value: convert_to_saved(value.clone()) });
        Vec::from_iter(changes).into_iter().for_each(|change| state.items.apply_change(change));
        state.namespace = namespace;
    }
}
