//! Values as text and as JSON.

use super::{Formula, Pick, Rulebook, Value};
use crate::dice::signed;
use serde_json::Value as Json;

impl Rulebook {
    /// A value as a sheet or a message shows it.
    pub(crate) fn show(&self, value: &Value) -> String {
        let mut text = String::with_capacity(32);
        self.write(&mut text, value);
        text
    }

    pub(crate) fn write(&self, out: &mut String, value: &Value) {
        let nested = |out: &mut String, value: &Value| match value {
            Value::List(_) | Value::Map(_) => *out += &format!("({})", self.show(value)),
            _ => self.write(out, value),
        };
        match value {
            Value::Unknown => out.push('?'),
            Value::None => *out += "none",
            Value::Bool(yes) => *out += if *yes { "yes" } else { "no" },
            Value::Number(number) if let Some(whole) = number.whole() => *out += itoa::Buffer::new().format(whole),
            Value::Number(number) => *out += &number.to_string(),
            Value::Text(text) => *out += text,
            Value::Dice(dice) => *out += &dice.to_string(),
            Value::Range(range) => *out += &range.to_string(),
            Value::Option(pick) => self.write_pick(out, pick),
            Value::List(items) => write_series(out, items.iter(), nested),
            Value::Map(map) => {
                write_series(out, map.entries.iter().filter(|(_, value)| !value.is_none()), |out, (key, value)| {
                    self.write(out, key);
                    out.push(' ');
                    nested(out, value);
                })
            }
            Value::Table(table) => *out += &format!("table for {}", table.covers()),
        }
    }

    /// An option's name, and its answers to the choices that its kind does not share.
    fn write_pick(&self, out: &mut String, pick: &Pick) {
        let option = &self[pick.option];
        *out += &option.about.name;
        let shared = self[option.kind].behaviour.parameters.len();
        let mut own = pick.answers().iter().skip(shared).filter(|answer| answer.is_there()).peekable();
        if own.peek().is_some() {
            *out += " (";
            write_series(out, own, |out, answer| self.write(out, answer));
            out.push(')');
        }
    }

    /// A formula's result, with the sign and unit of the value that the formula names, if it names one.
    pub(crate) fn show_as(&self, formula: &Formula, result: &Value) -> String {
        formula.named_value().map_or_else(|| self.show(result), |value| self.show_value(value, result))
    }

    /// A value's result, or one member's, with its sign and unit.
    pub(crate) fn show_value(&self, id: crate::model::ValueId, result: &Value) -> String {
        let value = &self[id];
        match result {
            Value::Number(number) if number.is_finite() => {
                value.with_unit(if value.signed { signed(number) } else { number.to_string() })
            }
            Value::Dice(dice) if value.signed => signed(dice),
            Value::Map(_) if value.budget.is_some() => {
                format!("{} of {} left", self.show(result.part(2)), value.with_unit(self.show(result.part(0))))
            }
            Value::Map(map) if value.each.is_some() => {
                let present = map.entries.iter().filter(|(_, member)| !member.is_none());
                let shown: Vec<_> = present
                    .map(|(key, member)| {
                        format!(
                            "{} {}",
                            self.show(key),
                            if member.parts() > 0 { self.show(member) } else { self.show_value(id, member) }
                        )
                    })
                    .collect();
                if shown.is_empty() { "none".into() } else { shown.join(", ") }
            }
            _ => self.show(result),
        }
    }

    /// How a value is written as the key of a map.
    pub(crate) fn key(&self, value: &Value) -> String {
        value.option().map_or_else(|| self.show(value), |option| self[option].about.id.clone())
    }

    /// A value as JSON. Options are ids, or objects if they have answers; dice and `unlimited` are strings.
    pub(crate) fn json(&self, value: &Value) -> Json {
        match value {
            Value::Unknown | Value::None => Json::Null,
            Value::Bool(yes) => (*yes).into(),
            Value::Number(number) if number.is_finite() => {
                number.whole().map_or_else(|| number.to_f64().into(), Json::from)
            }
            Value::Number(_) | Value::Text(_) | Value::Dice(_) => self.show(value).into(),
            Value::Range(range) => range.with_dots().into(),
            Value::Option(pick) => {
                let answers = self.answers_json(pick, &Value::None, &|_, answer| self.json(answer));
                let id = Json::from(self.key(value));
                if answers.is_empty() {
                    id
                } else {
                    Json::Object([("id".into(), id)].into_iter().chain(answers).collect())
                }
            }
            Value::List(items) => items.iter().map(|item| self.json(item)).collect(),
            Value::Map(map) => {
                let mut object = serde_json::Map::new();
                for (at, (key, value)) in map.entries.iter().enumerate() {
                    let key = self.key(key);
                    object.insert(
                        if object.contains_key(&key) { format!("{key}#{}", at + 1) } else { key },
                        self.json(value),
                    );
                }
                Json::Object(object)
            }
            Value::Table(table) => {
                Json::Object(table.rows.iter().map(|(range, row)| (range.to_string(), self.json(row))).collect())
            }
        }
    }
}

/// Items with commas between them, or `none`.
fn write_series<T>(out: &mut String, mut items: impl Iterator<Item = T>, write: impl Fn(&mut String, T)) {
    let Some(first) = items.next() else { return *out += "none" };
    write(out, first);
    for item in items {
        *out += ", ";
        write(out, item);
    }
}
