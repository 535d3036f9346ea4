//! What a formula gives.

use super::{
    Context, Grip, Noun, Sense, Text, anchors, bare, clause, constants, dice, english, kind_word, lists, lookups, say,
};
use crate::{
    dice::{Arithmetic, Unary},
    model::{Bound, Choice, Circumstance, Formula, Function, Op, OptionId, Value},
    number::{Number, Rounding},
};

pub(crate) fn noun(context: &Context<'_>, formula: &Formula) -> Noun {
    crate::with_stack(|| noun_of(context, formula))
}

fn noun_of(context: &Context<'_>, formula: &Formula) -> Noun {
    let book = context.book;
    match &formula.op {
        Op::Constant(Value::Text(text)) => Noun::firm(format!("“{text}”")),
        Op::Constant(value) => {
            Noun { is_plural: value.parts() > 1, ..Noun::firm(constants::in_sentence(book, value, "and")) }
        }
        Op::Choice(id) => Noun::named(say!["your ", anchors::choice_link(book, *id)], &book[*id].about.name),
        Op::Value(id) => Noun::named(say!["your ", anchors::value_link(book, *id)], &book[*id].about.name),
        Op::Member(id, key) => lookups::member_of_value(context, *id, key),
        Op::Bound(bound) => name(context, *bound),
        Op::Field(owner, accesses) => lookups::field(context, owner, accesses),
        Op::Index(target, key) => lookups::entry(context, target, key),
        Op::Column(row, _) => lookups::column(context, formula, row),
        Op::Arithmetic(operation, a, b) => arithmetic(context, *operation, a, b),
        Op::Otherwise(usual, fallback) => {
            let usual = noun(context, usual);
            let is_nothing = |value: &Value| value.is_nothing() || value.number() == Some(Number::ZERO);
            let rest = match fallback.as_constant() {
                Some(value) if is_nothing(value) => "if any".into(),
                Some(_) | None => say!["or else ", noun(context, fallback)],
            };
            Noun { text: say![usual.inside(), " (", rest, ")"], grip: Grip::Firm, ..usual }
        }
        Op::If(parts) => conditional(context, parts),
        Op::OfKind(list, kind) => {
            let entries = english::plural(&kind_word(book, *kind));
            Noun::named(say!["the ", &entries, " in ", noun(context, list).inside()], &entries)
        }
        Op::Times(option, answers, false) => times(option_with(context, *option, answers)),
        Op::TimesOf(option, _, false) => times(noun(context, option).inside()),
        Op::Taken(kind) => {
            let entries = english::plural(&kind_word(book, *kind));
            Noun::named(say!["your ", Text::link(&entries, anchors::kind(book, *kind))], &entries)
        }
        Op::Kit(own, _) if own.as_constant().is_some_and(Value::is_nothing) => Noun::firm("what your options give you"),
        Op::Kit(own, _) => Noun::loose(say![noun(context, own), ", and what your options give you"]),
        Op::List(items) => list(context, items),
        Op::Map(entries, _) => {
            let entry = |(key, entry): &(Value, Formula)| say![book.show(key), " ", noun(context, entry).inside()];
            Noun::loose(Text::joined(entries.iter().map(entry), ", ")).plural()
        }
        Op::Repeat(repeat) => lists::repetition(context, formula, repeat),
        Op::Pool(pool) => dice::pool(context, pool),
        Op::Group(rolls, selects) => dice::group(context, rolls, selects),
        Op::Template(parts) => template(context, parts),
        Op::Circumstance(Circumstance::Index) => position(context),
        Op::Circumstance(Circumstance::Number(_)) => Noun::firm("the number of times that you have taken it so far"),
        Op::Circumstance(Circumstance::Parent) => Noun::firm("the option that brought it"),
        Op::Earlier(inner, _) | Op::Named(inner, _) => noun(context, inner),
        Op::Call(function, operands) => call(context, formula, *function, operands),
        Op::Compare(..) | Op::And(..) | Op::Or(..) | Op::Is(..) | Op::Times(.., true) | Op::TimesOf(.., true) => {
            whether(context, formula)
        }
    }
}

pub(super) fn whether(context: &Context<'_>, test: &Formula) -> Noun {
    Noun::loose(say!["whether ", clause(context, test, Sense::PLAIN)])
}

fn name(context: &Context<'_>, bound: Bound) -> Noun {
    match bound {
        Bound::Index => position(context),
        Bound::This => Noun::firm("it"),
        Bound::Member | Bound::Candidate | Bound::Local(_) => {
            context.name(bound).map_or_else(|| Noun::firm("the entry"), |name| name.noun.clone())
        }
    }
}

/// Where a list in order has an entry for each of some number, such as a level, a position in it is one of those.
fn position(context: &Context<'_>) -> Noun {
    let book = context.book;
    let counted_by = |list: &Choice| match bare(list.rules.count.as_ref()?).op {
        Op::Choice(number) if list.in_order => Some(english::lower(&book[number].about.name)),
        _ => None,
    };
    let in_order: Vec<_> = book.choice_ids().filter(|&id| book[id].in_order).collect();
    let list = match (context.list, &in_order[..]) {
        (Some(own), _) if book[own].shape.has_entries() => Some(own),
        (_, [only]) => Some(*only),
        _ => None,
    };
    match list.and_then(|list| counted_by(&book[list])) {
        Some(number) if !english::is_plural(&number) => Noun::firm(format!("the {number} at which you take it")),
        _ => Noun::firm("its place in the list"),
    }
}

/// `Armor Proficiency (Light)`
pub(super) fn option_with(context: &Context<'_>, option: OptionId, answers: &[Formula]) -> Text {
    let name = anchors::option_link(context.book, option);
    if answers.is_empty() {
        return name;
    }
    say![name, " (", Text::joined(answers.iter().map(|answer| noun(context, answer)), ", "), ")"]
}

fn times(option: Text) -> Noun {
    Noun::firm(say!["the number of times that you have taken ", option])
}

fn list(context: &Context<'_>, items: &[Formula]) -> Noun {
    match items {
        [only] => noun(context, only),
        _ => Noun::loose(Text::series(items.iter().map(|item| noun(context, item).inside()), "and")).plural(),
    }
}

fn template(context: &Context<'_>, parts: &[Formula]) -> Noun {
    let part = |part: &Formula| match part.as_constant() {
        Some(Value::Text(text)) => Text::from(&**text),
        _ => say!["[", noun(context, part), "]"],
    };
    Noun::firm(say!["“", Text::joined(parts.iter().map(part), ""), "”"])
}

fn number(formula: &Formula) -> Option<Number> {
    formula.as_constant()?.number()
}

fn conditional(context: &Context<'_>, [test, yes, no]: &[Formula; 3]) -> Noun {
    let only_if = |result: &Formula, sense| say![noun(context, result).inside(), " if ", clause(context, test, sense)];
    let is_absent = |result: &Formula| result.as_constant().is_some_and(|value| value.is_none() || value.is_nothing());
    if is_absent(no) {
        return Noun::loose(only_if(yes, Sense::PLAIN));
    }
    if is_absent(yes) {
        return Noun::loose(only_if(no, Sense::PLAIN.opposite()));
    }
    let rest = if matches!(bare(no).op, Op::If(_)) { "; or else " } else { "; otherwise " };
    Noun::loose(say![only_if(yes, Sense::PLAIN), rest, noun(context, no)])
}

/// In a sum, it goes without saying that what does not apply adds nothing.
fn term(context: &Context<'_>, formula: &Formula) -> Noun {
    let only_if = |result: &Formula, test: &Formula, sense| {
        Noun::loose(say![noun(context, result).inside(), ", if ", clause(context, test, sense)])
    };
    match &bare(formula).op {
        Op::If(parts) if number(&parts[2]) == Some(Number::ZERO) => only_if(&parts[1], &parts[0], Sense::PLAIN),
        Op::If(parts) if number(&parts[1]) == Some(Number::ZERO) => {
            only_if(&parts[2], &parts[0], Sense::PLAIN.opposite())
        }

        _ => noun(context, formula),
    }
}

fn arithmetic(context: &Context<'_>, operation: Arithmetic, a: &Formula, b: &Formula) -> Noun {
    let sum = |symbol: &str, right: Grip| Noun {
        grip: Grip::Sum,
        ..Noun::firm(say![term(context, a).leading(Grip::Sum), symbol, term(context, b).held(right)])
    };
    let product = |symbol: &str| Noun {
        grip: Grip::Product,
        ..Noun::firm(say![noun(context, a).leading(Grip::Product), symbol, noun(context, b).held(Grip::OpenEnded)])
    };
    match operation {
        Arithmetic::Add => sum(" + ", Grip::Sum),
        Arithmetic::Subtract => sum(" − ", Grip::Product),
        Arithmetic::Multiply => product(" × "),
        Arithmetic::Divide => product(" ÷ "),
        Arithmetic::Min => extreme(context, [a, b], "at most", "lower"),
        Arithmetic::Max => extreme(context, [a, b], "at least", "higher"),
    }
}

fn extreme(context: &Context<'_>, [a, b]: [&Formula; 2], bound: &str, winner: &str) -> Noun {
    let bounded = |figure: &Formula, limit: &Formula| {
        let is_bounded = matches!(&bare(figure).op, Op::Arithmetic(Arithmetic::Min | Arithmetic::Max, a, b)
            if number(a).or(number(b)).is_some());
        let joint = if is_bounded { " and " } else { ", but " };
        Noun::loose(say![noun(context, figure), joint, bound, " ", noun(context, limit)])
    };
    match (number(a), number(b)) {
        (Some(_), _) => bounded(b, a),
        (_, Some(_)) => bounded(a, b),
        (None, None) => {
            let both = Text::series([a, b].map(|figure| noun(context, figure).inside()), "and");
            Noun::loose(say!["the ", winner, " of ", both])
        }
    }
}

fn call(context: &Context<'_>, whole: &Formula, function: Function, operands: &[Formula]) -> Noun {
    let first = &operands[0];
    let last = &operands[operands.len() - 1];
    let inside = |operand| noun(context, operand).inside();
    let firm = |operand| noun(context, operand).held(Grip::OpenEnded);
    match function {
        Function::Not | Function::In | Function::Decided(_) => whether(context, whole),
        Function::CompareDice(test) => Noun::loose(say![
            "1 if ",
            inside(first),
            " is ",
            super::clauses::comparison(test),
            inside(last),
            ", or else 0"
        ]),
        Function::Unary(operation) => unary(context, operation, first),
        Function::Reduce(operation) => lists::reduced(context, operation, first),
        Function::Count => lists::count(context, first),
        Function::CountYes => lists::count_of_yes(context, first),
        Function::Highest if lookups::is_table(context.book, first) => {
            Noun::firm(say!["the last row of ", lookups::table(context, first)])
        }
        Function::Highest => Noun::firm(say!["the highest number in ", firm(first)]),
        Function::Lowest => Noun::firm(say!["the lowest number in ", firm(first)]),
        Function::Mean => Noun::firm(say!["the average of ", firm(first)]),
        Function::Sides => Noun::firm(say!["the number of sides on ", firm(first)]),
        Function::Remainder => {
            Noun::loose(say!["what is left over when ", inside(first), " is divided by ", inside(last)])
        }
        Function::Swapped => {
            Noun::loose(say![inside(first), ", or the other of ", inside(last), " if it is one of those"])
        }
        Function::Power => {
            Noun { grip: Grip::Product, ..Noun::firm(say![firm(first), " to the power of ", firm(last)]) }
        }
        Function::Sorted => Noun::firm(say![inside(first), " in rising order"]).plural(),
        Function::Distinct => Noun::firm(say![inside(first), " (without repeats)"]).plural(),
        Function::First => lists::first(context, first),
        Function::List | Function::Join | Function::Original | Function::Signed => noun(context, first),
        Function::Through => Noun { grip: Grip::Sum, ..Noun::firm(say![inside(first), " to ", inside(last)]) },
    }
}

fn unary(context: &Context<'_>, operation: Unary, operand: &Formula) -> Noun {
    let operand = noun(context, operand);
    match operation {
        Unary::Negate => Noun { grip: Grip::Product, ..Noun::firm(say!["minus ", operand.held(Grip::OpenEnded)]) },
        Unary::Abs => Noun::loose(say![operand.inside(), ", ignoring its sign"]),
        Unary::Round(rounding) => Noun::loose(say![operand.inside(), rounded(rounding)]),
    }
}

pub(crate) fn rounded(rounding: Rounding) -> &'static str {
    match rounding {
        Rounding::Down => ", rounded down",
        Rounding::Up => ", rounded up",
        Rounding::Nearest => ", rounded to the nearest",
        Rounding::None => "",
    }
}
