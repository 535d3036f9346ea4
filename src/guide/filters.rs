//! An option's fields as a player compares them, and as filters for a long list.

use crate::{
    evaluate::{Evaluator, Frame},
    model::{OptionId, Value},
};
use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

/// A figure longer than this belongs in the book.
const LONGEST: usize = 44;
/// A field with more values than this makes no filter.
const MOST_VALUES: usize = 16;
const MOST_FILTERS: usize = 6;
/// The filter by kind. No id has a space in it.
const KIND: &str = "of kind";

#[derive(Serialize)]
pub(crate) struct Figure {
    name: String,
    /// Empty for a yes, where the name says all.
    text: String,
}

/// What is known of one option.
#[derive(Default)]
pub(super) struct Figures {
    pub shown: Vec<Figure>,
    traits: Vec<Trait>,
}

/// One value of one field. A list has several.
struct Trait {
    id: String,
    name: String,
    value: Value,
    text: String,
}

#[derive(Serialize)]
pub(crate) struct Filter {
    id: String,
    name: String,
    values: Vec<String>,
    chosen: String,
}

impl Figures {
    pub fn of(evaluator: &Evaluator<'_>, option: OptionId) -> Self {
        let ruleset = evaluator.ruleset;
        let kind = &ruleset[ruleset[option].kind];
        let this = Value::from(option);
        let of_kind = Trait { id: KIND.into(), name: "Kind".into(), value: Value::None, text: kind.about.name.clone() };
        let mut figures = Self { shown: vec![], traits: vec![of_kind] };
        for (at, field) in kind.fields.iter().enumerate() {
            let value = evaluator.evaluate(ruleset.field(option, at), &Frame::TOP.inside(&this));
            if !value.is_there() || !value.is_known() || has_table(&value) {
                continue;
            }
            let name = &field.about.name;
            let text = ruleset.show(&value);
            let is_said = ruleset[option].fields[at].is_some() && value.truth() != Some(false) && text != "none";
            if is_said && text.len() <= LONGEST {
                figures.shown.push(Figure {
                    name: name.clone(),
                    text: if value.truth().is_some() { String::new() } else { text },
                });
            }
            let values = if let Value::List(items) = &value { items } else { std::slice::from_ref(&value) };
            for value in values.iter().filter(|value| value.parts() == 0) {
                figures.traits.push(Trait {
                    id: field.about.id.clone(),
                    name: name.clone(),
                    value: value.clone(),
                    text: ruleset.show(value),
                });
            }
        }
        figures
    }

    pub fn passes(&self, filters: &[(String, String)]) -> bool {
        filters.iter().all(|(id, text)| self.traits.iter().any(|own| own.id == *id && own.text == *text))
    }

    /// What a search looks through, beside the name and the summary.
    pub fn words(&self) -> String {
        self.shown
            .iter()
            .map(|figure| if figure.text.is_empty() { &figure.name } else { &figure.text }.as_str())
            .collect::<Vec<_>>()
            .join(" ")
    }
}

fn has_table(value: &Value) -> bool {
    matches!(value, Value::Table(_)) || (0..value.parts()).any(|at| has_table(value.part(at)))
}

/// The fields that sort some options into a few groups.
pub(super) fn filters<'a>(options: impl Iterator<Item = &'a Figures>, chosen: &[(String, String)]) -> Vec<Filter> {
    let mut fields: IndexMap<&str, IndexMap<&str, &Trait>> = IndexMap::new();
    for one in options.flat_map(|figures| &figures.traits) {
        fields.entry(&one.id).or_default().entry(&one.text).or_insert(one);
    }
    let mut filters = Vec::new();
    for (id, values) in fields {
        let mut values: Vec<_> = values.into_values().collect();
        values.sort_by(|a, b| a.value.rank().cmp(&b.value.rank()));
        let chosen = chosen.iter().find(|(field, _)| field == id).map(|(_, text)| text.clone());
        let is_useful = (2..=MOST_VALUES).contains(&values.len()) && filters.len() < MOST_FILTERS;
        if is_useful || chosen.is_some() {
            let texts: IndexSet<_> = values.iter().map(|one| one.text.clone()).chain(chosen.clone()).collect();
            filters.push(Filter {
                id: id.into(),
                name: values[0].name.clone(),
                values: texts.into_iter().collect(),
                chosen: chosen.unwrap_or_default(),
            });
        }
    }
    filters
}
