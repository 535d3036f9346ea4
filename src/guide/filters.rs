//! Narrowing a long list of options by their fields.

use crate::{
    model::{OptionId, Ruleset, Value},
    print::book::cards::Cards,
};
use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

/// A field with more values than this makes no filter.
const MOST_VALUES: usize = 16;
const MOST_FILTERS: usize = 6;
/// The filter by kind. No id has a space in it.
const KIND: &str = "of kind";

/// One value of one of an option's fields. A list has several.
pub(super) struct Trait<'r> {
    id: &'r str,
    name: &'r str,
    value: &'r Value,
    pub text: String,
}

#[derive(Serialize)]
pub(crate) struct Filter {
    id: String,
    name: String,
    values: Vec<String>,
    chosen: String,
}

/// Its kind, and the plain values of the fields that players see.
pub(super) fn traits<'r>(ruleset: &'r Ruleset, cards: &Cards<'_>, option: OptionId) -> Vec<Trait<'r>> {
    let kind = ruleset[option].kind;
    let mut traits =
        vec![Trait { id: KIND, name: "Kind", value: &Value::None, text: ruleset[kind].about.name.clone() }];
    for (at, field) in ruleset[kind].fields.iter().enumerate().filter(|(at, _)| cards.shows(kind, *at)) {
        let values = match ruleset.field(option, at).as_constant() {
            None | Some(Value::None | Value::Map(_) | Value::Table(_)) => &[],
            Some(Value::List(items)) => &items[..],
            Some(value) => std::slice::from_ref(value),
        };
        let about = &field.about;
        traits.extend(values.iter().map(|value| Trait {
            id: &about.id,
            name: &about.name,
            value,
            text: ruleset.show(value),
        }));
    }
    traits
}

/// Each filter is a field's id and a value.
pub(super) fn pass(traits: &[Trait<'_>], filters: &[(String, String)]) -> bool {
    filters.iter().all(|(id, text)| traits.iter().any(|own| own.id == id && own.text == *text))
}

/// The fields that sort some options into a few groups, and those that are chosen already.
pub(super) fn among<'a>(traits: impl Iterator<Item = &'a Trait<'a>>, chosen: &[(String, String)]) -> Vec<Filter> {
    let mut fields: IndexMap<&str, IndexMap<&str, &Trait<'_>>> = IndexMap::new();
    for one in traits {
        fields.entry(one.id).or_default().entry(&one.text).or_insert(one);
    }
    let mut filters = Vec::new();
    for (id, values) in fields {
        let mut values: Vec<_> = values.into_values().collect();
        values.sort_by_key(|one| one.value.rank());
        let chosen = chosen.iter().find(|(field, _)| field == id).map(|(_, text)| text.clone());
        let is_useful = (2..=MOST_VALUES).contains(&values.len()) && filters.len() < MOST_FILTERS;
        if is_useful || chosen.is_some() {
            let texts: IndexSet<_> = values.iter().map(|one| one.text.clone()).chain(chosen.clone()).collect();
            let values_shown = texts.into_iter().collect();
            filters.push(Filter {
                id: id.into(),
                name: values[0].name.into(),
                values: values_shown,
                chosen: chosen.unwrap_or_default(),
            });
        }
    }
    filters
}
