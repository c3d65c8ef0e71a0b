//! The items of local storage. Their serialized forms are part of the formats of saved data and input recordings.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// A string that may contain lone surrogates, as compressed data does. It then serializes as an array of code units.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "SerializedString", into = "SerializedString")]
pub struct StoredString(pub Vec<u16>);

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum SerializedString {
    Unicode(String),
    CodeUnits(Vec<u16>),
}

impl From<&str> for StoredString {
    fn from(string: &str) -> Self {
        Self(string.encode_utf16().collect())
    }
}

impl From<SerializedString> for StoredString {
    fn from(string: SerializedString) -> Self {
        match string {
            SerializedString::Unicode(string) => string.as_str().into(),
            SerializedString::CodeUnits(units) => Self(units),
        }
    }
}

impl From<StoredString> for SerializedString {
    fn from(StoredString(units): StoredString) -> Self {
        String::from_utf16(&units).map_or(Self::CodeUnits(units), Self::Unicode)
    }
}

/// The value of an item.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
#[allow(missing_docs, reason = "each is named after its JavaScript type")]
pub enum StoredValue {
    Bool(bool),
    String(StoredString),
    #[serde(with = "exact_number")]
    Number(f64),
}

/// Serializes a number other than an integer as `{"number": "0.1"}`, because a JSON parser may round its last digit.
mod exact_number {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    #[derive(Serialize, Deserialize)]
    #[serde(untagged)]
    enum SerializedNumber {
        Plain(f64),
        Quoted { number: String },
    }

    pub fn serialize<S: Serializer>(&number: &f64, serializer: S) -> Result<S::Ok, S::Error> {
        if number as i64 as f64 == number {
            serializer.serialize_i64(number as i64)
        } else {
            SerializedNumber::Quoted { number: format!("{number:?}") }.serialize(serializer)
        }
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
        match SerializedNumber::deserialize(deserializer)? {
            SerializedNumber::Plain(number) => Ok(number),
            SerializedNumber::Quoted { number } => number.parse().map_err(D::Error::custom),
        }
    }
}

/// The name of an item.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct StorageKey {
    /// The namespace that the project had selected.
    pub namespace: StoredString,
    /// The key within `namespace`.
    pub key: StoredString,
}

/// Sets or deletes an item.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StorageChange {
    /// The item's name.
    #[serde(flatten)]
    pub key: StorageKey,
    /// Its new value, or `None` to delete it.
    pub value: Option<StoredValue>,
}

/// A set of items.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StorageItems {
    values: BTreeMap<StorageKey, StoredValue>,
    byte_count: usize,
}

impl StorageItems {
    /// Returns the memory that an item with `key` and `value` uses, which is 0 if `value` is `None`.
    pub fn measure_item(key: &StorageKey, value: Option<&StoredValue>) -> usize {
        let value_length = match value {
            None => return 0,
            Some(StoredValue::String(string)) => string.0.len(),
            Some(_) => 0,
        };
        size_of::<StorageChange>() + size_of::<u16>() * (key.namespace.0.len() + key.key.0.len() + value_length)
    }

    /// Returns the items, in the order of their keys.
    pub fn values(&self) -> &BTreeMap<StorageKey, StoredValue> {
        &self.values
    }

    /// Returns the memory that the items use.
    pub fn byte_count(&self) -> usize {
        self.byte_count
    }

    /// Applies `change`.
    pub fn apply_change(&mut self, StorageChange { key, value }: StorageChange) {
        self.byte_count += Self::measure_item(&key, value.as_ref());
        self.byte_count -= Self::measure_item(&key, self.values.remove(&key).as_ref());
        self.values.extend(value.map(|value| (key, value)));
    }
}

impl FromIterator<StorageChange> for StorageItems {
    fn from_iter<I: IntoIterator<Item = StorageChange>>(changes: I) -> Self {
        let mut items = Self::default();
        changes.into_iter().for_each(|change| items.apply_change(change));
        items
    }
}
