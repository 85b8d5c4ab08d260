//! Looking into values by name, as models and discovery do.

use super::{Record, Value};
use crate::support::CollectVec;

impl Value {
    pub(crate) fn record(name: &'static str, members: Vec<(&'static str, Self)>) -> Self {
        let (labels, fields) = members.into_iter().map(|(label, field)| (label.into(), field)).unzip();
        Self::Record(Box::new(Record { name: name.into(), labels, fields, ty: None }))
    }

    /// The field of a record or a tuple with this name or number.
    pub(crate) fn member(&self, name: &str) -> Option<&Self> {
        match self {
            Self::Record(record) if !record.labels.is_empty() => {
                record.fields.get(record.labels.iter().position(|label| label == name)?)
            }
            Self::Record(_) | Self::Tuple(_) => self.children().get(name.parse::<usize>().ok()?),
            _ => None,
        }
    }

    /// The fields of a record or a tuple, each with its name or number.
    pub fn members(&self) -> Vec<(String, &Self)> {
        match self {
            Self::Record(record) if !record.labels.is_empty() => {
                record.labels.iter().map(ToString::to_string).zip(&record.fields).collect_vec()
            }
            Self::Record(_) | Self::Tuple(_) => {
                (0..).map(|number: usize| number.to_string()).zip(self.children()).collect_vec()
            }
            _ => Vec::new(),
        }
    }

    /// The name of its struct or variant.
    pub fn variant(&self) -> Option<&str> {
        if let Self::Record(record) = self { Some(&record.name) } else { None }
    }

    /// `true`, `false`, `Some`, `None`, `Ok` or `Err`, if it is one of those.
    pub fn outcome(&self) -> Option<&str> {
        match self {
            Self::Bool(flag) => Some(if *flag { "true" } else { "false" }),
            _ => self.variant().filter(|name| matches!(*name, "Some" | "None" | "Ok" | "Err")),
        }
    }

    /// What is inside any `Some` or `Ok`. `None` for a `None` or an `Err`.
    pub fn unwrapped(&self) -> Option<&Self> {
        match (self.variant(), self.children()) {
            (Some("Some" | "Ok"), [inside]) => inside.unwrapped(),
            (Some("None"), []) | (Some("Err"), [_]) => None,
            _ => Some(self),
        }
    }

    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Int(n) => Some(n.value.to_f64()),
            Self::Float(x) => Some(x.value),
            _ => None,
        }
    }

    pub fn is_text(&self) -> bool {
        matches!(self, Self::List(super::ListKind::Text, _))
    }
}
