//! What differs between two rulesets.

use super::outline::{Definition, Facts, outline};
use crate::{
    model::{About, Ruleset, Table, Value},
    number::Interval,
};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashSet;
use std::hash::Hash;

/// One figure or fact, as it is shown before and after.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Change {
    pub name: String,
    pub before: String,
    pub after: String,
}

/// A definition that is not the same in both.
#[derive(Clone, Debug, PartialEq)]
pub struct Difference {
    /// A kind, or a section such as `rule`.
    pub section: String,
    pub id: String,
    pub name: String,
    pub fate: Fate,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Fate {
    Added,
    Removed,
    Renamed { id: String, name: String },
    Changed(Vec<Change>),
}

/// The keys of `new`, and then those that only `old` has.
pub(crate) fn all_keys<'m, K: Hash + Eq, V>(
    old: &'m IndexMap<K, V>,
    new: &'m IndexMap<K, V>,
) -> impl Iterator<Item = &'m K> {
    new.keys().chain(old.keys().filter(|key| !new.contains_key(*key)))
}

fn by_id(ruleset: &Ruleset) -> IndexMap<(&str, &str), Definition<'_>> {
    outline(ruleset).into_iter().map(|definition| ((definition.section, definition.id), definition)).collect()
}

/// The option that answers to an id, which may be a former one.
fn heir<'r>(ruleset: &'r Ruleset, section: &str, id: &str) -> Option<&'r About> {
    let kind = *ruleset.kind_ids.get(section)?;
    Some(&ruleset[ruleset.options_named(&[kind], id).pop()?].about)
}

/// The sheet's layout, the tests, and the weights of random picks are not compared.
pub fn differences(before: &Ruleset, after: &Ruleset) -> Vec<Difference> {
    let old = by_id(before);
    let new = by_id(after);
    let gone = old.keys().filter(|key| !new.contains_key(*key));
    let heirs: FxHashSet<_> =
        gone.filter_map(|&(section, id)| Some((section, heir(after, section, id)?.id.as_str()))).collect();
    let mut found = Vec::new();
    for key @ &(section, id) in all_keys(&old, &new) {
        let (definition, fate) = match (old.get(key), new.get(key)) {
            (Some(old), Some(new)) => (new, Fate::Changed(Comparison::of(before, after, old, new))),
            (None, Some(new)) if new.stands_alone && !heirs.contains(key) => (new, Fate::Added),
            (Some(old), None) if old.stands_alone => match heir(after, section, id) {
                Some(heir) => (old, Fate::Renamed { id: heir.id.clone(), name: heir.name.clone() }),
                None => (old, Fate::Removed),
            },
            _ => continue,
        };
        if fate != Fate::Changed(vec![]) {
            found.push(Difference { section: section.into(), id: id.into(), name: definition.name.into(), fate });
        }
    }
    found
}

struct Comparison<'r> {
    before: &'r Ruleset,
    after: &'r Ruleset,
    changes: Vec<Change>,
}

impl<'r> Comparison<'r> {
    fn of(before: &'r Ruleset, after: &'r Ruleset, old: &Definition<'_>, new: &Definition<'_>) -> Vec<Change> {
        let mut comparison = Self { before, after, changes: vec![] };
        comparison.values("name", &old.name.into(), &new.name.into());
        comparison.values("description", &old.description.into(), &new.description.into());
        comparison.facts(&old.facts, &new.facts);
        comparison.values("placeholder", &Value::Bool(old.placeholder), &Value::Bool(new.placeholder));
        for (label, is) in &new.details {
            if let Some(was) = old.details.get(label) {
                comparison.values(label, was, is);
            }
        }
        comparison.order(&old.order, &new.order);
        comparison.changes
    }

    fn facts(&mut self, old: &Facts, new: &Facts) {
        for label in all_keys(old, new) {
            let [was, is] = [old, new].map(|side| side.get(label).unwrap_or(&Value::None));
            self.values(&label.replace('_', " "), was, is);
        }
    }

    /// What only one side has is reported elsewhere.
    fn order(&mut self, old: &IndexSet<&str>, new: &IndexSet<&str>) {
        let shared = |own: &IndexSet<&str>, other| own.intersection(other).copied().collect::<Vec<_>>().join(", ");
        self.values("order", &shared(old, new).as_str().into(), &shared(new, old).as_str().into());
    }

    fn values(&mut self, name: &str, old: &Value, new: &Value) {
        match (old, new) {
            (Value::Table(old), Value::Table(new)) => self.tables(name, old, new),
            (Value::Map(old), Value::Map(new)) => {
                self.entries(name, &old.entries, &new.entries);
                let [was, is] = [old, new].map(|map| map.otherwise.as_ref().unwrap_or(&Value::None));
                self.values(&format!("{name} for any other"), was, is);
            }
            _ if self.are_alike(old, new) => {}
            _ => self.changes.push(Change {
                name: name.into(),
                before: self.before.show(old),
                after: self.after.show(new),
            }),
        }
    }

    /// An option that has been renamed is still the same one.
    fn are_alike(&self, old: &Value, new: &Value) -> bool {
        match (old, new) {
            (Value::List(old), Value::List(new)) => {
                old.len() == new.len() && old.iter().zip(new.iter()).all(|(old, new)| self.are_alike(old, new))
            }
            (Value::Option(was), Value::Option(is)) if was.answers().is_empty() && is.answers().is_empty() => {
                self.key_now(old) == self.after.key(new)
            }
            _ => self.before.json(old) == self.after.json(new),
        }
    }

    /// The key that something of the old rules has in the new.
    fn key_now(&self, old: &Value) -> String {
        let option = old.option().map(|option| &self.before[option]);
        let heir = option.and_then(|option| heir(self.after, &self.before[option.kind].about.id, &option.about.id));
        heir.map_or_else(|| self.before.key(old), |heir| heir.id.clone())
    }

    fn entries(&mut self, name: &str, old: &[(Value, Value)], new: &[(Value, Value)]) {
        let old: IndexMap<_, _> =
            old.iter().map(|(key, entry)| (self.key_now(key), (self.before.show(key), entry))).collect();
        let new: IndexMap<_, _> =
            new.iter().map(|(key, entry)| (self.after.key(key), (self.after.show(key), entry))).collect();
        for key in all_keys(&old, &new) {
            let (label, _) = new.get(key).unwrap_or_else(|| &old[key]);
            let [was, is] = [&old, &new].map(|side| side.get(key).map_or(&Value::None, |(_, entry)| entry));
            self.values(&format!("{name} for {label}"), was, is);
        }
    }

    /// Compares each stretch of numbers over which neither table changes row.
    fn tables(&mut self, name: &str, old: &Table, new: &Table) {
        let ranges = old.rows.iter().chain(&new.rows).map(|(range, _)| range);
        let mut starts: Vec<_> = ranges.flat_map(|range| [i128::from(range.low), i128::from(range.high) + 1]).collect();
        starts.sort_unstable();
        starts.dedup();
        for stretch in starts.windows(2).map(|pair| Interval { low: pair[0] as i64, high: (pair[1] - 1) as i64 }) {
            let [was, is] = [old, new].map(|table| table.get(stretch.low.into()).unwrap_or(&Value::None));
            self.values(&format!("{name} at {stretch}"), was, is);
        }
    }
}
