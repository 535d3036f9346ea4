//! A part of a file as plain data, without its places.

use super::{Data, Node};
use serde_json::Value as Json;

impl Node {
    pub fn to_json(&self) -> Json {
        match &self.data {
            Data::Text(text) => text.as_str().into(),
            Data::Number(number) if !number.is_finite() => number.to_string().into(),
            Data::Number(number) => number.whole().map_or_else(|| number.to_f64().into(), Json::from),
            Data::Bool(yes) => (*yes).into(),
            Data::List(items) => items.iter().map(Self::to_json).collect(),
            Data::Table(_) => self.entries().map(|(key, node)| (key, node.to_json())).collect(),
        }
    }
}
