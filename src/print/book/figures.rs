//! The chapter on values: how each is worked out.

use super::{
    behaviours,
    document::{Entry, Fact, Look, Role},
    usage::{Thing, Usage},
};
use crate::{
    dice::{Arithmetic, Unary},
    model::{Derived, Formula, Function, Gives, Op, Owner, Rulebook, Value, ValueId},
    print::words::{
        Context, Sense, Text, anchors, bare, clause, constants, each_of, english, kind_word, member_word, noun,
        rounded, say,
    },
};
use indexmap::IndexSet;

/// The options that change a value are named up to this many.
const MOST_CHANGERS: usize = 20;

pub(super) fn chapter(book: &Rulebook, usage: &Usage<'_>) -> Entry {
    let mut chapter = Entry::new(anchors::chapter("figures"), "Working out your figures");
    let shown = book.value_ids().filter(|&id| book[id].budget.is_none() && usage.shows(Thing::Value(id)));
    chapter.children = shown.map(|id| entry(book, id)).collect();
    chapter.children.sort_by_cached_key(|entry| entry.title.to_lowercase());
    chapter
}

fn entry(book: &Rulebook, id: ValueId) -> Entry {
    let value = &book[id];
    let context = &Context::new(book, Owner::Ruleset).within(value.each.as_ref());
    let mut entry = Entry { look: Look::Brief, ..Entry::about(anchors::value(book, id), &value.about) };
    if let Some(each) = &value.each {
        entry.rule("For each", [each_of(context, &member_word(book, each), &each.source)]);
    }
    entry.rule("Only if", value.when.iter().map(|when| clause(context, when, Sense::PLAIN)));
    let label = if value.effects.is_empty() { "" } else { "Starts as" };
    let is_usual = !value.about.description.is_empty() && is_procedure(&value.formula);
    entry.add(Fact { is_usual, ..Fact::new(label, Role::Rule, cases(context, value).into_iter().map(Text::sentence)) });
    let effects = value.effects.iter().map(|&effect| &book[effect]);
    let shared = effects.clone().filter(|effect| effect.owner == Owner::Ruleset);
    entry.rule("Then", shared.map(|effect| behaviours::effect(book, effect)));
    let owners: IndexSet<_> = effects.map(|effect| effect.owner).collect();
    let mut changers: Vec<_> = owners.into_iter().filter_map(|owner| changer(book, owner)).collect();
    if changers.len() > MOST_CHANGERS {
        let more = changers.split_off(MOST_CHANGERS).len();
        changers.push(format!("and {more} more").into());
    }
    entry.add(Fact::new("Changed by", Role::Index, changers));
    entry
}

/// Whether a formula is steps to go through, which a description says better than any sentence made from them.
fn is_procedure(formula: &Formula) -> bool {
    let Op::Repeat(repeat) = &bare(formula).op else { return false };
    match repeat.gives {
        Gives::Fold(_) => true,
        Gives::List => !matches!(bare(&repeat.body).op, Op::Bound(_)),
        Gives::Decided(_) => false,
    }
}

fn changer(book: &Rulebook, owner: Owner) -> Option<Text> {
    match owner {
        Owner::Ruleset => None,
        Owner::Kind(kind) => Some(Text::link(&english::plural(&kind_word(book, kind)), anchors::kind(book, kind))),
        Owner::Option(option) => Some(anchors::option_link(book, option)),
    }
}

/// A sentence for each branch of an `if`.
fn cases(context: &Context<'_>, value: &Derived) -> Vec<Text> {
    let mut cases = Vec::new();
    let mut rest = bare(&value.formula);
    while let Op::If(parts) = &rest.op {
        let [test, yes, no] = &**parts;
        let lead = if cases.is_empty() { "if " } else { "or else, if " };
        cases.push(say![lead, clause(context, test, Sense::PLAIN), ": ", result(context, value, yes)]);
        rest = bare(no);
    }
    cases.push(say![if cases.is_empty() { "" } else { "otherwise: " }, result(context, value, rest)]);
    cases
}

fn result(context: &Context<'_>, value: &Derived, formula: &Formula) -> Text {
    match formula.as_constant() {
        Some(Value::Number(number)) if number.is_finite() => {
            let figure = if value.signed { constants::signed(*number) } else { constants::number(*number) };
            value.with_unit(figure).into()
        }
        Some(fixed) => constants::in_sentence(context.book, fixed, "and"),
        None if let Op::Choice(id) = bare(formula).op
            && context.book[id].about.name == value.about.name =>
        {
            say!["what you gave as your ", anchors::choice_link(context.book, id)]
        }
        None => say![noun(context, formula), if may_be_fraction(formula) { rounded(value.rounding) } else { "" }],
    }
}

fn may_be_fraction(formula: &Formula) -> bool {
    match &formula.op {
        Op::Call(Function::Unary(Unary::Round(_)), _) | Op::Compare(..) | Op::Index(..) => false,
        Op::Arithmetic(Arithmetic::Divide, ..) | Op::Call(Function::Mean, _) => true,
        Op::Constant(value) => value.number().is_some_and(|number| number.is_finite() && number.whole().is_none()),
        _ => formula.parts().into_iter().any(may_be_fraction),
    }
}
