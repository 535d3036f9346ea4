//! What a choice asks of a player.

use super::{
    document::{Entry, Fact, Role},
    settled::MOST_NAMED,
    tables,
    usage::{Usage, is_printed_in_place},
};
use crate::{
    model::{Access, Bound, Choice, ChoiceId, Formula, Op, Owner, Rulebook, Type, Value},
    print::words::{
        Context, Sense, Text, anchors, bare, clause, constants, demand_on, each_of, english, kind_word, member_word,
        noun, say,
    },
};

/// More choices than this in one option stay in the order of their ids.
const MOST_ORDERED: usize = 20;

/// A top-level choice.
pub(super) fn entry(book: &Rulebook, usage: &Usage<'_>, id: ChoiceId) -> Entry {
    let mut entry = Entry::about(anchors::choice(book, id), &book[id].about);
    let context = Context::new(book, Owner::Ruleset).choosing(id);
    entry.rule("", [Text::joined(sentences(&context, usage, id).into_iter().map(Text::sentence), " ")]);
    entry.add(Fact::new("From", Role::Index, few_options(book, &book[id])));
    add_table(&mut entry, &context, usage, id);
    entry
}

/// The choices that taking an option opens, added to its entry.
pub(super) fn add_own(entry: &mut Entry, context: &Context<'_>, usage: &Usage<'_>, choices: &[ChoiceId]) {
    for id in in_order(context.book, choices) {
        let about = &context.book[id].about;
        let context = context.choosing(id);
        let description =
            Some(Text::from(crate::diagnostic::one_line(&about.description))).filter(|text| !text.is_empty());
        let mut said: Vec<_> = description.into_iter().chain(sentences(&context, usage, id)).collect();
        let options = Text::series(few_options(context.book, &context.book[id]), "and");
        if !options.is_empty() {
            said.push(say!["the options are ", options]);
        }
        entry.rule(&about.name, [Text::joined(said.into_iter().map(Text::sentence), " ")]);
        add_table(entry, &context, usage, id);
    }
}

/// An option's choices, each after those that it reads.
fn in_order(book: &Rulebook, choices: &[ChoiceId]) -> Vec<ChoiceId> {
    let reads = |id: ChoiceId, other: ChoiceId| {
        let is_other =
            |(_, access): &(_, Access)| matches!(access, Access::Parameter(read) if *read == book[other].namesake);
        let names_other = |op: &Op| matches!(op, Op::Field(_, accesses) if accesses.iter().any(is_other));
        id != other && book[id].rules.checking().any(|formula| formula.contains(&names_other))
    };
    if choices.len() > MOST_ORDERED {
        return choices.into();
    }
    let mut waiting = choices.to_vec();
    let mut ordered = Vec::new();
    while !waiting.is_empty() {
        let ready = waiting.iter().position(|&id| waiting.iter().all(|&other| !reads(id, other)));
        ordered.push(waiting.remove(ready.unwrap_or(0)));
    }
    ordered
}

fn own_table<'r>(book: &Rulebook, choice: &'r Choice) -> Option<&'r crate::model::Table> {
    match choice.rules.rows.as_ref()?.as_constant()? {
        Value::Table(table) if is_printed_in_place(book, table) => Some(table),
        _ => None,
    }
}

fn add_table(entry: &mut Entry, context: &Context<'_>, usage: &Usage<'_>, id: ChoiceId) {
    let choice = &context.book[id];
    if let Some(table) = own_table(context.book, choice)
        && let Some(dice) = &choice.rules.roll
    {
        entry.tables.push(tables::rolled(context.book, usage, &choice.about.name, &noun(context, dice).text, table));
    }
}

fn sentences(context: &Context<'_>, usage: &Usage<'_>, id: ChoiceId) -> Vec<Text> {
    let choice = &context.book[id];
    let rules = &choice.rules;
    let said = |formula: &Formula| noun(context, formula).text;
    let mut task = task(context, choice);
    let plain_default =
        if choice.shape.has_entries() { None } else { rules.default.as_ref().and_then(Formula::as_constant) };
    if let Some(default) = plain_default {
        task.push(say![" (", constants::value(context.book, default), " unless you say otherwise)"]);
    }
    let mut sentences = vec![with_conditions(context, choice, task)];
    if let Some(count) = &rules.count
        && fixed_count(choice).is_none()
    {
        let lead = match (&rules.goes_on, &rules.roll) {
            (Some(_), _) => "the most that you can have is ",
            (None, Some(_)) => "that number is ",
            (None, None) => "their number is ",
        };
        sentences.push(say![lead, said(count)]);
    }
    if let Some(test) = &rules.goes_on {
        sentences.push(say!["go on, one at a time, for as long as ", clause(context, test, Sense::PLAIN)]);
    }
    if let Some(numbers) = &rules.arrange {
        sentences.push(say![arranging(context, numbers), if rules.roll.is_some() { " instead" } else { "" }]);
    }
    if let Some(range) = &rules.range
        && !is_range_in_task(choice)
    {
        let lead = if matches!(bare(range).op, Op::Field(..)) { "it must be within " } else { "it can be " };
        sentences.push(say![lead, said(range)]);
    }
    if let Some(options) = usage.allowed.get(&id) {
        let names = options.iter().map(|&option| anchors::option_link(context.book, option));
        let subject = if choice.shape.has_entries() { "each" } else { "it" };
        sentences.push(say![subject, " must be ", Text::series(names, "or")]);
    } else if let Some(filter) = &rules.filter {
        sentences.push(demand_on(context, filter, Bound::Candidate));
    }
    if plain_default.is_none()
        && let Some(default) = &rules.default
    {
        let lead = if choice.is_many() { "you start with " } else { "unless you say otherwise, it is " };
        sentences.push(say![lead, default_words(context, default)]);
    }
    let remarks = [
        (choice.distinct, "no two may be the same"),
        (choice.in_order && rules.goes_on.is_none(), "each is judged by what you had before it"),
        (choice.optional, "you may leave it out"),
        (choice.is_starting, "what you gain later does not change it"),
        (choice.once, "it is settled once, and does not change later"),
    ];
    sentences.extend(remarks.into_iter().filter(|(applies, _)| *applies).map(|(_, remark)| remark.into()));
    sentences
}

fn arranging(context: &Context<'_>, numbers: &Formula) -> Text {
    let assign = |numbers| say!["assign ", noun(context, numbers).inside(), " as you like"];
    let Op::If(parts) = &bare(numbers).op else { return assign(numbers) };
    let [test, yes, no] = &**parts;
    let first = say!["if ", clause(context, test, Sense::PLAIN), ", ", assign(yes)];
    if no.as_constant().is_some_and(Value::is_none) {
        first
    } else {
        say![first, "; otherwise ", arranging(context, no)]
    }
}

fn default_words(context: &Context<'_>, default: &Formula) -> Text {
    match default.as_constant() {
        Some(value) => constants::value(context.book, value),
        None => noun(context, default).text,
    }
}

/// `if you have Scholar, for each class, choose ...`
fn with_conditions(context: &Context<'_>, choice: &Choice, task: Text) -> Text {
    let rules = &choice.rules;
    let mut text = Text::default();
    if let Some(when) = &rules.when {
        text.push(say!["if ", clause(context, when, Sense::PLAIN), ", "]);
    }
    if let Some(each) = &rules.each {
        text.push(say!["for each ", each_of(context, &member_word(context.book, each), &each.source)]);
        if let Some(when) = &rules.member_when {
            text.push(say![" where ", clause(context, when, Sense::PLAIN)]);
        }
        text.push(", ");
    }
    say![text, task]
}

fn fixed_count(choice: &Choice) -> Option<i64> {
    if choice.rules.goes_on.is_some() { None } else { choice.rules.count.as_ref()?.as_constant()?.number()?.whole() }
}

fn is_range_in_task(choice: &Choice) -> bool {
    let is_plain = |range: &Formula| matches!(bare(range).op, Op::Constant(Value::Range(_)));
    choice.rules.roll.is_none() && choice.rules.range.as_ref().is_some_and(is_plain)
}

fn task(context: &Context<'_>, choice: &Choice) -> Text {
    if let Some(dice) = &choice.rules.roll {
        return rolling(context, choice, dice);
    }
    match &choice.answer {
        Type::Option(_) => picking(context.book, choice),
        Type::Bool => "yes or no".into(),
        Type::Text if choice.shape.has_entries() => say!["write down ", amount(choice, "entry")],
        Type::Text => "write it down in your own words".into(),
        _ => match choice.rules.range.as_ref().and_then(Formula::as_constant) {
            Some(range) if is_range_in_task(choice) => {
                say!["choose ", amount(choice, "number"), ", ", constants::value(context.book, range)]
            }
            _ => say!["choose ", amount(choice, "number")],
        },
    }
}

/// `one skill`, `three skills`, `any number of skills`.
fn amount(choice: &Choice, word: &str) -> String {
    let plural = english::plural(word);
    match fixed_count(choice) {
        Some(count) => english::counted(count, word),
        None if choice.is_many() => format!("any number of {plural}"),
        None if choice.shape.has_entries() => plural,
        None if word == "number" => "a number".into(),
        None => english::counted(1, word),
    }
}

fn rolling(context: &Context<'_>, choice: &Choice, dice: &Formula) -> Text {
    let mut text = say!["roll ", noun(context, dice).inside()];
    match &choice.rules.rows {
        Some(_) if own_table(context.book, choice).is_some() => text.push(" on this table"),
        Some(rows) => text.push(say![" on ", noun(context, rows).inside()]),
        None => {}
    }
    match fixed_count(choice) {
        Some(1) => {}
        Some(2) => text.push(" twice"),
        Some(count) => text.push(format!(" {}", english::counted(count, "time"))),
        None if choice.shape.has_entries() => text.push(" a number of times"),
        None => {}
    }
    say![text, if choice.free { ", or choose" } else { "" }]
}

fn picking(book: &Rulebook, choice: &Choice) -> Text {
    let &[kind] = choice.kinds() else {
        let link = |&kind: &_| Text::link(&english::plural(&kind_word(book, kind)), anchors::kind(book, kind));
        return say![
            "choose ",
            amount(choice, "thing"),
            " from the ",
            Text::series(choice.kinds().iter().map(link), "and")
        ];
    };
    say!["choose ", Text::link(&amount(choice, &kind_word(book, kind)), anchors::kind(book, kind))]
}

/// All that a choice can take, if that is always the same few options.
fn few_options(book: &Rulebook, choice: &Choice) -> Vec<Text> {
    let options = book.options_of(choice.kinds());
    if choice.rules.filter.is_some() || choice.rules.roll.is_some() || options.clone().nth(MOST_NAMED).is_some() {
        return vec![];
    }
    options.map(|option| anchors::option_link(book, option)).collect()
}
