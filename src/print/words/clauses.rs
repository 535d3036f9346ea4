//! What a test says. A `not` is carried inward, to the verb.

use super::{
    Context, Noun, Sense, Text, anchors, bare, constants, english, kind_word,
    lists::{self, Pass, Taken},
    lookups, noun, nouns, say,
};
use crate::{
    dice::Comparison,
    model::{Bound, Formula, Function, Gives, Op, Repeat, Rulebook, Type, Value, ValueId},
};

/// A yes/no value is said in place of its name if its formula is written in no more bytes than this.
const LONGEST_WRITTEN_OUT: usize = 80;
const MOST_WRITTEN_OUT: usize = 2;

pub(crate) fn clause(context: &Context<'_>, test: &Formula, sense: Sense) -> Text {
    crate::with_stack(|| clause_of(context, bare(test), sense))
}

fn clause_of(context: &Context<'_>, test: &Formula, sense: Sense) -> Text {
    let book = context.book;
    match &test.op {
        Op::Constant(Value::Bool(holds)) => if *holds == sense.is_negated { "never" } else { "always" }.into(),
        Op::Call(Function::Not, inner) => clause(context, &inner[0], sense.opposite()),
        Op::And(..) | Op::Or(..) => compound(context, test, sense),
        Op::Compare(comparison, a, b) => compared(context, *comparison, [a, b], sense),
        Op::Call(Function::In, operands) => within(context, &operands[0], &operands[1], sense),
        Op::Is(option, kind) => {
            let kinds = english::plural(&kind_word(book, *kind));
            says(
                &noun(context, option),
                "be",
                sense,
                say!["one of the ", Text::link(&kinds, anchors::kind(book, *kind))],
            )
        }
        Op::Times(option, answers, _) => says(&you(), "have", sense, nouns::option_with(context, *option, answers)),
        Op::TimesOf(option, ..) => says(&you(), "have", sense, noun(context, option).inside()),
        Op::Field(owner, accesses) => {
            let (verb, rest) = english::predicate(lookups::accessed(book, accesses).0);
            says(&noun(context, owner), &verb, sense, rest.into())
        }
        Op::Repeat(repeat) if let Gives::Decided(is_any) = repeat.gives => quantified(context, repeat, is_any, sense),
        Op::Call(Function::Decided(is_any), list) => {
            let subject = Noun::firm(if *is_any { "at least one of these" } else { "each of these" });
            says(&subject, "be", sense, say!["so: ", lists::tests(context, &list[0], "; ")])
        }
        Op::If(parts) => {
            let [test, yes, no] = &**parts;
            let test = clause(context, test, Sense::PLAIN);
            say!["(if ", test, ", ", clause(context, yes, sense), "; otherwise ", clause(context, no, sense), ")"]
        }
        Op::Otherwise(usual, fallback) if fallback.as_constant() == Some(&Value::Bool(false)) => {
            clause(context, usual, sense)
        }
        Op::Value(id) => value_holds(context, *id, sense),
        Op::Choice(id) => holds(say!["“", anchors::choice_link(book, *id), "”"], sense),
        Op::Member(id, key) => {
            say![holds(say!["“", anchors::value_link(book, *id), "”"], sense), " for ", noun(context, key).inside()]
        }
        _ => holds(noun(context, test).inside(), sense),
    }
}

/// What a rule demands. An `or` that starts with an exception, as `x == none or ...` does, is said with `if`.
pub(crate) fn demand(context: &Context<'_>, test: &Formula) -> Text {
    let is_exception = |first: &Formula| match &bare(first).op {
        Op::Compare(Comparison::Equal, _, other) => other.as_constant().is_some_and(Value::is_none),
        op => matches!(op, Op::Call(Function::Not, _)),
    };
    match &bare(test).op {
        Op::Or(first, rest) if is_exception(first) => {
            say!["if ", clause(context, first, Sense::PLAIN.opposite()), ", ", clause(context, rest, Sense::DEMAND)]
        }
        _ => clause(context, test, Sense::DEMAND),
    }
}

fn you() -> Noun {
    Noun::firm("you").plural()
}

/// A subject, its verb and the rest. An empty subject has been said already.
fn says(subject: &Noun, verb: &str, sense: Sense, rest: Text) -> Text {
    let words = [subject.inside(), sense.verb(verb, subject.is_plural).into(), rest];
    Text::joined(words.into_iter().filter(|words| !words.is_empty()), " ")
}

fn holds(subject: Text, sense: Sense) -> Text {
    says(&Noun::firm(subject), "hold", sense, Text::default())
}

fn value_holds(context: &Context<'_>, id: ValueId, sense: Sense) -> Text {
    let value = &context.book[id];
    let is_plain = value.effects.is_empty() && value.when.is_none() && value.formula.as_constant().is_none();
    if is_plain && value.formula.span.range().len() <= LONGEST_WRITTEN_OUT && context.written_out < MOST_WRITTEN_OUT {
        let inside = Context { written_out: context.written_out + 1, ..context.clone() };
        let words = clause(&inside, &value.formula, sense);
        return if is_compound(&value.formula) { say!["(", words, ")"] } else { words };
    }
    holds(say!["“", anchors::value_link(context.book, id), "”"], sense)
}

/// The tests that one run of `and`, or of `or`, joins.
fn joined_tests<'f>(test: &'f Formula, is_and: bool, found: &mut Vec<&'f Formula>) {
    match (&bare(test).op, is_and) {
        (Op::And(a, b), true) | (Op::Or(a, b), false) => {
            joined_tests(a, is_and, found);
            joined_tests(b, is_and, found);
        }
        _ => found.push(bare(test)),
    }
}

fn is_compound(test: &Formula) -> bool {
    match &bare(test).op {
        Op::Call(Function::Not, inner) => is_compound(&inner[0]),
        op => matches!(op, Op::And(..) | Op::Or(..)),
    }
}

fn compound(context: &Context<'_>, test: &Formula, sense: Sense) -> Text {
    let is_and = matches!(test.op, Op::And(..));
    let mut tests = Vec::new();
    joined_tests(test, is_and, &mut tests);
    if let Some(words) = has_several(context, &tests, is_and, sense) {
        return words;
    }
    let part = |test: &&Formula| {
        let words = clause(context, test, sense);
        if is_compound(test) { say!["(", words, ")"] } else { words }
    };
    let mut parts: Vec<_> = tests.iter().map(part).collect();
    parts.dedup();
    let word = if is_and == sense.is_negated { "or" } else { "and" };
    let is_long = parts.iter().map(Text::length).sum::<usize>() > LONGEST_WRITTEN_OUT;
    Text::joined(parts, &format!("{} {word} ", if is_long { "," } else { "" }))
}

/// `you must have Rage or Frenzy`
fn has_several(context: &Context<'_>, tests: &[&Formula], is_and: bool, sense: Sense) -> Option<Text> {
    let option = |test: &&Formula| match &test.op {
        Op::Times(option, answers, _) => Some(nouns::option_with(context, *option, answers)),
        _ => None,
    };
    let options: Vec<_> = tests.iter().map(option).collect::<Option<_>>()?;
    let all = if is_and && sense.is_negated { "all of " } else { "" };
    Some(says(&you(), "have", sense, say![all, Text::series(options, if is_and { "and" } else { "or" })]))
}

/// What goes between `is` and the figure.
pub(super) fn comparison(test: Comparison) -> &'static str {
    match test {
        Comparison::Equal => "",
        Comparison::Unequal => "not ",
        Comparison::Less => "less than ",
        Comparison::AtMost => "at most ",
        Comparison::More => "more than ",
        Comparison::AtLeast => "at least ",
    }
}

fn opposite(test: Comparison) -> Comparison {
    match test {
        Comparison::Equal => Comparison::Unequal,
        Comparison::Unequal => Comparison::Equal,
        Comparison::Less => Comparison::AtLeast,
        Comparison::AtMost => Comparison::More,
        Comparison::More => Comparison::AtMost,
        Comparison::AtLeast => Comparison::Less,
    }
}

fn compared(context: &Context<'_>, test: Comparison, [a, b]: [&Formula; 2], sense: Sense) -> Text {
    let test = if sense.is_negated { opposite(test) } else { test };
    let sense = Sense { is_negated: false, ..sense };
    if b.as_constant().is_some_and(Value::is_none) {
        return exists(context, a, if test == Comparison::Equal { sense.opposite() } else { sense });
    }
    if let Some(count) = b.as_constant().and_then(Value::number).and_then(|count| count.whole())
        && let Some(words) = there_are(context, a, test, count, sense)
    {
        return words;
    }
    let other = noun(context, b).inside();
    match test {
        Comparison::Unequal => says(&noun(context, a), "be", sense.opposite(), other),
        _ => says(&noun(context, a), "be", sense, say![comparison(test), other]),
    }
}

/// `there must be at most 1 armor in your equipment that is equipped`
fn there_are(context: &Context<'_>, figure: &Formula, test: Comparison, count: i64, sense: Sense) -> Option<Text> {
    let entries = lists::counted(context, figure, if count == 1 { Taken::Singly } else { Taken::Together })?;
    let amount = match (test, count) {
        (Comparison::Equal | Comparison::AtMost, 0) => "no".into(),
        (Comparison::More | Comparison::Unequal, 0) => "some".into(),
        (Comparison::Equal, _) => format!("exactly {count}"),
        (Comparison::Unequal, _) => format!("more or fewer than {count}"),
        (Comparison::Less, _) => format!("fewer than {count}"),
        (Comparison::AtMost | Comparison::More | Comparison::AtLeast, _) => format!("{}{count}", comparison(test)),
    };
    Some(says(&Noun { is_plural: count != 1, ..Noun::firm("there") }, "be", sense, say![amount, " ", entries]))
}

/// That something is not `none`.
fn exists(context: &Context<'_>, thing: &Formula, sense: Sense) -> Text {
    let book = context.book;
    let having = |owner: &Noun, name: &str, words: Text| {
        let article = match name {
            _ if sense.is_negated => "no ",
            _ if english::plural(name) == name => "",
            _ if name.starts_with(['a', 'e', 'i', 'o', 'A', 'E', 'I', 'O']) => "an ",
            _ => "a ",
        };
        says(owner, "have", Sense { is_negated: false, ..sense }, say![article, words])
    };
    match &bare(thing).op {
        Op::Choice(id) => having(&you(), &book[*id].about.name, anchors::choice_link(book, *id)),
        Op::Value(id) => having(&you(), &book[*id].about.name, anchors::value_link(book, *id)),
        Op::Field(owner, accesses) => {
            let (name, ty) = lookups::accessed(book, accesses);
            let is_list = matches!(ty.present(), Type::List(_));
            let name = english::lower(name);
            let name = if is_list && !name.ends_with("list") { format!("list of {name}") } else { name };
            having(&noun(context, owner), &name, Text::from(&name))
        }
        _ => says(&noun(context, thing), "be", sense, "given".into()),
    }
}

fn within(context: &Context<'_>, one: &Formula, all: &Formula, sense: Sense) -> Text {
    let book = context.book;
    let subject = noun(context, one);
    let is = |rest: Text| says(&subject, "be", sense, rest);
    let field_type =
        if let Op::Field(_, accesses) = &bare(all).op { lookups::accessed(book, accesses).1 } else { &Type::Any };
    match (&bare(all).op, field_type.present()) {
        (Op::Constant(Value::Range(_)) | Op::Call(Function::Through, _), _) => is(say!["from ", noun(context, all)]),
        (Op::Constant(list @ Value::List(_)), _) if constants::whole_kind(book, list).is_none() => {
            is(constants::in_sentence(book, list, "or"))
        }
        (Op::List(items), _) => is(Text::series(items.iter().map(|item| noun(context, item).inside()), "or")),
        (_, Type::Map(..)) => says(&noun(context, all), "have", sense, say!["an entry for ", subject.inside()]),
        _ if one.as_constant().is_some() => says(&noun(context, all), "include", sense, subject.inside()),
        (Op::Index(..), _) | (_, Type::Range) => is(say!["within ", noun(context, all).inside()]),
        _ => {
            let all = noun(context, all);
            is(say![if all.is_plural { "among " } else { "in " }, all.inside()])
        }
    }
}

/// `any` and `all`. That not every entry passes is that some entry fails.
fn quantified(context: &Context<'_>, repeat: &Repeat, is_any: bool, sense: Sense) -> Text {
    let pass = Pass::new(context, repeat);
    let amount = if is_any == sense.is_negated { "every " } else { "at least one " };
    let entries = pass.entries(Taken::Singly);
    match pass.said_of_entries(&repeat.body, Taken::Singly, sense) {
        Some(predicate) => say![amount, entries, " ", predicate],
        None => say!["for ", amount, entries, ", ", clause(&pass.inside, &repeat.body, sense)],
    }
}

/// Whether each clause of a test has a name as its subject, and nowhere else.
pub(super) fn is_about(book: &Rulebook, test: &Formula, name: Bound) -> bool {
    let is_it = |formula: &Formula| matches!(bare(formula).op, Op::Bound(bound) if bound == name);
    let is_apart = |formula: &Formula| {
        !formula.contains(&|op| matches!(op, Op::Repeat(_)) || matches!(op, Op::Bound(bound) if *bound == name))
    };
    let is_keyed = |formula: &Formula| matches!(&bare(formula).op, Op::Field(_, accesses) if matches!(lookups::accessed(book, accesses).1.present(), Type::Map(..)));
    match &bare(test).op {
        Op::And(a, b) | Op::Or(a, b) => is_about(book, a, name) && is_about(book, b, name),
        Op::Call(Function::Not, inner) => is_about(book, &inner[0], name),
        Op::Field(owner, _) | Op::Is(owner, _) => is_it(owner),
        Op::Compare(_, a, b) if b.as_constant().is_some_and(Value::is_none) => {
            is_it(a) || matches!(&bare(a).op, Op::Field(owner, _) if is_it(owner))
        }
        Op::Compare(_, a, b) => is_it(a) && is_apart(b),
        Op::Call(Function::In, operands) => is_it(&operands[0]) && is_apart(&operands[1]) && !is_keyed(&operands[1]),
        _ => false,
    }
}

/// A test that [`is_about`] a name, with that name left out.
pub(super) fn predicate_of(context: &Context<'_>, test: &Formula, name: Bound, is_plural: bool, sense: Sense) -> Text {
    let mut context = context.clone();
    if let Some(name) = context.name_mut(name) {
        name.noun = Noun { is_plural, ..Noun::default() };
    }
    clause(&context, test, sense)
}

/// A test as it follows the thing that a name stands for: ` that is ranged`, or ` where` and a whole clause.
pub(crate) fn relative_clause(context: &Context<'_>, test: &Formula, name: Bound) -> Text {
    if is_about(context.book, test, name) {
        say![" that ", predicate_of(context, test, name, false, Sense::PLAIN)]
    } else {
        say![", where ", clause(context, test, Sense::PLAIN)]
    }
}

/// What a test demands of the thing that a name stands for.
pub(crate) fn demand_on(context: &Context<'_>, test: &Formula, name: Bound) -> Text {
    match context.name(name) {
        Some(subject) if is_about(context.book, test, name) => {
            say![&subject.noun.text, " ", predicate_of(context, test, name, false, Sense::DEMAND)]
        }
        Some(_) | None => clause(context, test, Sense::DEMAND),
    }
}
