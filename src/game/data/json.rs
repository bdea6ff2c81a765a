//! Plain data as `serde` sees it, by the rules that `json` has for the heap.

use super::{
    plain::{Data, Scalar},
    value::{Outline, Value},
};
use crate::{Encoding, json};
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;
use std::{borrow::Cow, collections::BTreeMap};

pub struct Json<'a>(pub &'a Data, pub Encoding);

impl Serialize for Json<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(data, encoding) = *self;
        match data.outline() {
            Outline::Nil | Outline::Function => serializer.serialize_unit(),
            Outline::Boolean(truth) => serializer.serialize_bool(truth),
            Outline::Number(number) => json::Number(number).serialize(serializer),
            Outline::String(bytes) => serializer.serialize_str(&encoding.decode(bytes).0),
            Outline::Table => match json::length_of_array(data.pairs().map(|(key, _)| key.number())) {
                Some(length) => serializer
                    .collect_seq((1..=length).map(|key| Json(data.get(&Scalar::index(key)), encoding))),
                None => serializer
                    .collect_map(data.members(encoding).map(|(name, value)| (name, Json(value, encoding)))),
            },
        }
    }
}

impl Data {
    /// The name that `key` of this table has in JSON, if it has one.
    pub fn key_name<'a>(&self, key: &'a Scalar, encoding: Encoding) -> Option<Cow<'a, str>> {
        match key {
            Scalar::String(bytes) => Some(encoding.decode(bytes).0),
            Scalar::Number(_) | Scalar::Boolean(_) => {
                let is_taken = |name: &[u8]| !self.get(&Scalar::string(name)).is_nil();
                let name = json::name_of_key(key.number(), *key == Scalar::Boolean(true), is_taken);
                Some(String::from_utf8_lossy(&name).into_owned().into())
            }
            Scalar::Opaque(_) => None,
        }
    }

    /// The pairs that an object shows, in its order.
    fn members(&self, encoding: Encoding) -> impl Iterator<Item = (Cow<'_, str>, &Self)> {
        let is_data = |(_, value): &(_, &Self)| !matches!(value, Self::Scalar(Scalar::Opaque(_)));
        let mut pairs: Vec<_> = self.pairs().filter(is_data).collect();
        pairs.sort_by_key(|(key, _)| json::member_order(key.number()));
        pairs.into_iter().filter_map(move |(key, value)| Some((self.key_name(key, encoding)?, value)))
    }

    pub fn to_json(&self, encoding: Encoding) -> Box<RawValue> {
        serde_json::value::to_raw_value(&Json(self, encoding)).expect("the names of members are strings")
    }

    /// The table as an object, whatever its keys. Any other value gives an empty one.
    pub fn to_object<Any>(
        &self,
        encoding: Encoding,
        convert: impl Fn(&Self) -> Any,
    ) -> BTreeMap<String, Any> {
        let mut object = BTreeMap::new();
        object.extend(self.members(encoding).map(|(name, value)| (name.into_owned(), convert(value))));
        object
    }
}
