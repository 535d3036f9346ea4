//! What taking an option needs and does.

use super::{choices, document::Entry, usage::Usage};
use crate::{
    dice::Comparison,
    limits,
    model::{
        Behaviour, Bound, Circumstance, Effect, Formula, Grant, Op, Operation, Owner, Repetition, Rulebook, Value,
    },
    number::Number,
    print::words::{
        Context, Sense, Text, anchors, bare, clause, constants, demand, english, member_of_value, member_word, noun,
        relative_clause, say,
    },
};

/// Adds all of it to an entry, but for the grants by level, which go in a table.
pub(super) fn add(entry: &mut Entry, book: &Rulebook, usage: &Usage<'_>, owner: Owner, does: &Behaviour) {
    let context = &Context::new(book, owner);
    choices::add_own(entry, context, usage, &does.parameters);
    entry.rule("Requires", does.requires.iter().map(|requirement| demand(context, &requirement.test)));

    entry.rule("Effect", does.effects.iter().map(|&id| effect(book, &book[id])));
    let grants: Vec<_> = does.grants.iter().map(|&id| &book[id]).filter(|grant| grant.level.is_none()).collect();
    entry.rule("Gives", gifts(context, &grants));
    if !does.removes.is_empty() {
        let removed = does.removes.iter().map(|&option| anchors::option_link(book, option));
        entry.rule("Takes away", [Text::series(removed, "and")]);
    }
    let subject = if matches!(owner, Owner::Kind(_)) { "each" } else { "it" };
    entry.rule(
        "",
        does.repeat.and_then(|repeat| repetition(book, repeat, does)).map(|how| say![subject, " can be taken ", how]),
    );
}

/// One sentence for all that is given outright, one for each list that is given entries, and one for each condition.
fn gifts(context: &Context<'_>, grants: &[&Grant]) -> Vec<Text> {
    let mut outright = indexmap::IndexMap::<_, Vec<_>>::new();
    for grant in grants.iter().filter(|grant| grant.when.is_none()) {
        outright.entry(grant.into).or_default().push(noun(context, &grant.gives).inside());
    }
    let place = |list| match list {
        Some(list) => say![", to start your ", anchors::choice_link(context.book, list), " with"],
        None => Text::default(),
    };
    let mut sentences: Vec<_> =
        outright.into_iter().map(|(list, gifts)| say![Text::series(gifts, "and"), place(list)]).collect();
    sentences.extend(
        grants.iter().filter(|grant| grant.when.is_some()).map(|grant| say![gift(context, grant), place(grant.into)]),
    );
    sentences
}

pub(super) fn gift(context: &Context<'_>, grant: &Grant) -> Text {
    let given = noun(context, &grant.gives).inside();
    match &grant.when {
        Some(when) => say![given, " if ", clause(context, when, Sense::PLAIN)],
        None => given,
    }
}

fn repetition(book: &Rulebook, repeat: Repetition, does: &Behaviour) -> Option<Text> {
    match repeat {
        Repetition::UpTo(..=1) => None,
        Repetition::UpTo(limits::PICKS..) => Some("more than once".into()),
        Repetition::UpTo(2) => Some("twice".into()),
        Repetition::UpTo(most) => Some(say!["up to ", english::counted(most as i64, "time")]),
        Repetition::Distinct => {
            let choices = if does.distinct_by.is_empty() { &does.parameters } else { &does.distinct_by };
            let names = Text::series(choices.iter().map(|&choice| english::lower(&book[choice].about.name)), "or");
            Some(say!["again with a different ", if names.is_empty() { "answer".into() } else { names }])
        }
    }
}

pub(super) fn effect(book: &Rulebook, effect: &Effect) -> Text {
    let value = &book[effect.target];
    let family = if effect.member.is_none() { value.each.as_ref() } else { None };
    let context = &Context::new(book, effect.owner).within(family);
    let mut target = match &effect.member {
        Some(member) => member_of_value(context, effect.target, member).text,
        None => say!["your ", anchors::value_link(book, effect.target)],
    };
    let mut when = effect.when.as_ref();
    let mut scope = Text::default();
    if let Some(each) = family {
        scope = say![" for each ", member_word(book, each)];
        if let Some(test) = when.take_if(|test| test.contains(&|op| matches!(op, Op::Bound(Bound::Member)))) {
            scope.push(relative_clause(context, test, Bound::Member));
        }
    }
    let is_scope_last = matches!(effect.operation, Operation::Add | Operation::Include);
    if is_scope_last {
        target.push(std::mem::take(&mut scope));
    }
    let mut text = change(context, effect, target);
    if !scope.is_empty() {
        text.push(say![",", scope]);
    }
    match when {
        Some(test) if is_first_taking(test) => text.push(" (once, however often you take it)"),
        Some(test) => text.push(say![", while ", clause(context, test, Sense::PLAIN)]),
        None => {}
    }
    if let Some(situation) = &effect.situation {
        text.push(say![", but only ", words_of(context, situation)]);
    }
    match &effect.stacking {
        Some((name, true)) => say![text, " (of ", name.replace('_', " "), " bonuses, only the best counts)"],
        Some((name, false)) => say![text, " (", name.replace('_', " "), " bonus)"],
        None => text,
    }
}

/// `taking == 1`
fn is_first_taking(test: &Formula) -> bool {
    let Op::Compare(Comparison::Equal, figure, count) = &bare(test).op else { return false };
    matches!(bare(figure).op, Op::Circumstance(Circumstance::Number(_)))
        && count.as_constant().and_then(Value::number) == Some(Number::ONE)
}

fn change(context: &Context<'_>, effect: &Effect, target: Text) -> Text {
    let value = &context.book[effect.target];
    let fixed = effect.amount.as_constant().and_then(Value::number).filter(|number| number.is_finite());
    let amount = match fixed {
        Some(number) if effect.operation != Operation::Multiply => value.with_unit(constants::number(number)).into(),
        Some(_) | None => noun(context, &effect.amount).inside(),
    };
    match effect.operation {
        Operation::Add if let Some(number) = fixed => {
            let sign = if number < Number::ZERO { "" } else { "+" };
            say![sign, amount, " to ", target]
        }
        Operation::Add | Operation::Include => say!["add ", amount, " to ", target],
        Operation::Set => say!["set ", target, " to ", amount],
        Operation::Multiply => say!["multiply ", target, " by ", amount],
        Operation::AtLeast => say!["raise ", target, " to at least ", amount],
        Operation::AtMost => say!["limit ", target, " to ", amount],
    }
}

/// An author's text, with its formulas in words.
pub(super) fn words_of(context: &Context<'_>, text: &Formula) -> Text {
    let part = |part: &Formula| match part.as_constant() {
        Some(fixed) => constants::value(context.book, fixed),
        None => noun(context, part).inside(),
    };
    Text::joined(text.parts().into_iter().map(part), "")
}
