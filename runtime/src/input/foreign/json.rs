//! The `Value`, `Map` and `Number` of `serde_json`.

use serde_json::{Map, Number};

use crate::draw::Chooser;
use crate::input::number_types::{NoNumbers, leaves};
use crate::input::{Drawable, NumberMap, Size, Survey, listed};
use crate::value::Value;

#[derive(Clone, Debug, crate::Input)]
#[input(crate = crate)]
enum Json {
    Null,
    Bool(bool),
    Number(JsonNumber),
    String(String),
    Array(Vec<Json>),
    Object(Vec<(String, Json)>),
}

#[derive(Clone, Debug, crate::Input)]
#[input(crate = crate)]
enum JsonNumber {
    Int(i64),
    Float(f64),
    /// Beyond an `i64`.
    Large(#[input(in 1 << 63..=u64::MAX)] u64),
}

impl JsonNumber {
    fn number(&self) -> Option<Number> {
        match *self {
            Self::Int(n) => Some(n.into()),
            Self::Float(x) => Number::from_f64(x),
            Self::Large(n) => Some(n.into()),
        }
    }

    fn of(number: &Number) -> Self {
        let whole = number.as_i64().map(Self::Int).or(number.as_u64().map(Self::Large));
        whole.unwrap_or_else(|| Self::Float(number.as_f64().unwrap_or_default()))
    }
}

impl Json {
    fn value(self) -> serde_json::Value {
        match self {
            Self::Null => serde_json::Value::Null,
            Self::Bool(flag) => flag.into(),
            Self::Number(number) => number.number().into(),
            Self::String(text) => text.into(),
            Self::Array(items) => items.into_iter().map(Self::value).collect(),
            Self::Object(entries) => entries.into_iter().map(|(key, value)| (key, value.value())).collect(),
        }
    }

    fn of(value: &serde_json::Value) -> Self {
        match value {
            serde_json::Value::Null => Self::Null,
            serde_json::Value::Bool(flag) => Self::Bool(*flag),
            serde_json::Value::Number(number) => Self::Number(JsonNumber::of(number)),
            serde_json::Value::String(text) => Self::String(text.clone()),
            serde_json::Value::Array(items) => Self::Array(items.iter().map(Self::of).collect()),
            serde_json::Value::Object(map) => {
                Self::Object(map.iter().map(|(key, value)| (key.clone(), Self::of(value))).collect())
            }
        }
    }

    /// The value within `json!`.
    fn literal(&self) -> String {
        match self {
            Self::Null => "null".to_owned(),
            Self::Bool(flag) => flag.to_string(),
            Self::Number(JsonNumber::Int(n)) if i32::try_from(*n).is_ok() => n.to_string(),
            Self::Number(JsonNumber::Int(n)) => format!("{n}_i64"),
            Self::Number(JsonNumber::Large(n)) => format!("{n}_u64"),
            Self::Number(JsonNumber::Float(x)) => format!("{x:?}"),
            Self::String(text) => format!("{text:?}"),
            Self::Array(items) => listed("[", items.iter().map(Self::literal), "]"),
            Self::Object(entries) => {
                listed("{", entries.iter().map(|(key, value)| format!("{key:?}: {}", value.literal())), "}")
            }
        }
    }
}

impl Drawable for serde_json::Value {
    fn draw(chooser: &mut Chooser) -> Self {
        // Most code that takes a document looks into an object.
        if chooser.sometimes(3) { Json::Object(Vec::draw(chooser)) } else { Json::draw(chooser) }.value()
    }

    fn encode(&self) -> Value {
        Json::of(self).encode()
    }

    fn decode(value: &Value) -> Option<Self> {
        Json::decode(value).map(Json::value)
    }

    fn code(&self) -> String {
        format!("serde_json::json!({})", Json::of(self).literal())
    }

    fn measure(&self, size: &mut Size) -> bool {
        size.nested::<Self>(&mut |size| match self {
            Self::String(text) => text.measure(size),
            Self::Array(items) => items.measure(size),
            Self::Object(map) => map.measure(size),
            _ => true,
        })
    }

    fn survey(survey: &mut Survey) {
        survey.is_new = true;
    }
}

drawn_as! {
    [] Map<String, serde_json::Value> as Vec<(String, serde_json::Value)>: |map| map.into_iter().collect(),
        &map.clone().into_iter().collect(), "serde_json::Map::from_iter({})",
        size = |size| size.rebuilt(map.len()) && size.entries(map.iter()), survey = [is_new];
}

from_parts! {
    impl Number as Number(number: JsonNumber) {
        make = number.number(),
        parts = |number| (JsonNumber::of(number),),
        written = |number| format!("{}.as_number().unwrap().clone()", serde_json::Value::from(number).code()),
    }
}

leaves!(NoNumbers: serde_json::Value, Map<String, serde_json::Value>, Number);
