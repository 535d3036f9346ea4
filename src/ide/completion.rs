//! Completion. The word at the cursor is replaced by a marker, the line is closed off so that it parses,
//! and the loader says what it would have accepted there. So completion knows exactly what `check` knows.

use super::{
    Document, Edit,
    context::{Context, word_at},
    names::Names,
};
use crate::{
    compile::CURSOR,
    diagnostic::{Source, one_line},
    model::{About, Rulebook, Ruleset},
    syntax::document,
};
use std::{collections::HashSet, ops::Range};

/// Something that could stand at the cursor.
pub(crate) struct Completion {
    pub label: String,
    pub detail: String,
    pub slot: Slot,
    pub edit: Edit,
}

#[derive(Clone, Copy)]
pub(crate) enum Slot {
    Key,
    Value,
}

/// A name, and what it is.
type Offer = (String, String);

impl Document<'_> {
    pub fn completions(&self, offset: usize) -> Vec<Completion> {
        const MOST: usize = 2_000;
        if crate::syntax::spreadsheet::is_csv(&self.path) {
            return vec![];
        }
        let word = word_at(&self.source.text, offset);
        let context = Context::after(&self.source.text[..word.start]);
        let mut offers = offers(self, &word, &context);
        let mut seen = HashSet::new();
        offers.retain(|(label, _)| !label.contains(CURSOR) && !label.is_empty() && seen.insert(label.clone()));
        let completion = |(label, detail): Offer| {
            let text =
                if context.is_value && context.quotes.is_none() { format!("\"{label}\"") } else { label.clone() };
            let slot = if context.is_value { Slot::Value } else { Slot::Key };
            Completion { label, detail: one_line(&detail), slot, edit: Edit { range: word.clone(), text } }
        };
        offers.into_iter().take(MOST).map(completion).collect()
    }
}

fn offers(document: &Document<'_>, word: &Range<usize>, context: &Context) -> Vec<Offer> {
    const ATTEMPTS: usize = 6;
    if context.is_comment {
        return vec![];
    }
    if context.is_value && context.is_under(&["extends", "ruleset", "with"]) {
        return Ruleset::shipped().into_iter().map(|id| (id.into(), "shipped with Rulesmith".into())).collect();
    }
    let fixed = if context.is_value { &[] } else { context.keys(document) };
    let attempts = repairs(&document.source.text, word, context).into_iter().take(ATTEMPTS);
    let loaded = attempts.filter_map(|text| from_loader(document, &text, context)).find(|offers| !offers.is_empty());
    fixed.iter().map(|&(key, help)| (key.into(), help.into())).chain(loaded.unwrap_or_default()).collect()
}

/// What the loader offers when the document has this text.
fn from_loader(document: &Document<'_>, text: &str, context: &Context) -> Option<Vec<Offer>> {
    let mut files = document.files.clone();
    files.insert(&document.path, text);
    let repaired = Document::open(&files, &document.path)?;
    let Names { book, log } = Names::of(&repaired);
    let keys = if context.is_value || repaired.is_character() { vec![] } else { own_keys(&book, &context.path) };
    Some([keys, log.offers].concat())
}

/// What would close the quotes and brackets that are open in a formula, and any `if` that lacks its end.
pub(crate) fn formula_endings(formula: &str, is_template: bool) -> Vec<String> {
    let mut open = Vec::new();
    for c in formula.chars() {
        match (c, open.last()) {
            (_, Some(&last)) if c == last => drop(open.pop()),
            (_, Some('\'')) => {}
            ('{', _) => open.push('}'),
            (_, None) if is_template => {}
            ('\'', _) => open.push(c),
            ('(', _) => open.push(')'),
            ('[', _) => open.push(']'),
            _ => {}
        }
    }
    let closing: String = open.into_iter().rev().collect();
    let (inner, outer) = closing.split_at(closing.find('}').unwrap_or(closing.len()));
    ["", " else 0", " then 0 else 0"].map(|rest| format!("{inner}{rest}{outer}")).into()
}

/// Versions of the text with the marker in it, the most faithful first.
fn repairs(text: &str, word: &Range<usize>, context: &Context) -> Vec<String> {
    let line_end = text[word.end..].find('\n').map_or(text.len(), |at| word.end + at);
    let before = &text[..word.start];
    let rest_of_line = &text[word.end..line_end];
    let after = &text[line_end..];
    let closers: Vec<_> = context.brackets.iter().rev().map(|bracket| bracket.closer).collect();
    let is_template = context.is_under(&["message", "text", "help", "title", "subtitle", "situation"]);
    let middles = match context.quotes {
        _ if context.is_heading => vec![format!("{CURSOR}]")],
        Some(quotes) if context.is_value => formula_endings(&before[context.string_start..], is_template)
            .iter()
            .map(|ending| format!("{CURSOR}{ending}{quotes}"))
            .collect(),
        None if context.is_value => vec![format!("\"{CURSOR}\"")],
        quotes => vec![format!("{CURSOR}{} = 0", quotes.unwrap_or(""))],
    };
    let mut all = vec![
        format!("{before}{CURSOR}{rest_of_line}{after}"),
        format!("{before}{CURSOR}{rest_of_line}{}{after}", context.quotes.unwrap_or("")),
    ];
    for middle in middles {
        all.extend(
            (0..=closers.len())
                .rev()
                .map(|count| format!("{before}{middle}{}{after}", String::from_iter(&closers[..count]))),
        );
    }
    all.dedup();
    all.retain(|text| document::parse(&Source::new("", None, text.as_str()), 0).is_ok());
    all
}

/// The keys that the ruleset itself has made: kinds, the ids in a section, and fields.
fn own_keys(ruleset: &Rulebook, path: &[String]) -> Vec<Offer> {
    let offer = |about: &About| {
        (about.id.clone(), if about.description.is_empty() { about.name.clone() } else { about.description.clone() })
    };
    let kind = path.first().and_then(|id| ruleset.kind_ids.get(id)).map(|&kind| &ruleset[kind]);
    match (path, kind) {
        ([], _) => ruleset.kinds.iter().map(|kind| offer(&kind.about)).collect(),
        ([_], Some(kind)) => kind.options().map(|option| offer(&ruleset[option].about)).collect(),
        ([_, _], Some(kind)) => {
            kind.fields.iter().map(|field| (field.about.id.clone(), ruleset.describe(&field.ty))).collect()
        }
        ([section], None) => match section.as_str() {
            "kind" | "remove" | "rename" => ruleset.kinds.iter().map(|kind| offer(&kind.about)).collect(),
            "choice" => ruleset.choice_ids().map(|choice| offer(&ruleset[choice].about)).collect(),
            "value" | "budget" => ruleset
                .values
                .iter()
                .filter(|value| value.budget.is_some() == (section == "budget"))
                .map(|value| offer(&value.about))
                .collect(),
            "formula" => ruleset.formulas.iter().map(|formula| offer(&formula.about)).collect(),
            "rule" => ruleset.rules.iter().map(|rule| offer(&rule.about)).collect(),
            "table" => ruleset.tables.iter().map(|(about, ..)| offer(about)).collect(),
            _ => vec![],
        },
        _ => vec![],
    }
}
