//! The chapter on making a character: each step, with its choices, and the budgets and rules that it completes.

use super::{
    choices,
    document::{Entry, Fact, Role},
    usage::Usage,
};
use crate::{
    diagnostic::{Severity, one_line},
    model::{ChoiceSet, Formula, Item, Op, Owner, RuleId, Rulebook, Step, Test, Value, ValueId},
    print::words::{Context, Sense, Text, anchors, clause, demand, each_of, member_word, noun, say},
};

/// A rule that takes more characters than this to say is left to its description, if it has one.
const LONGEST_BESIDE_DESCRIPTION: usize = 150;

pub(super) fn chapter(book: &Rulebook, usage: &Usage<'_>) -> Entry {
    let mut chapter = Entry::new(anchors::chapter("steps"), "Making a character");
    let mut steps: Vec<_> = book.steps.iter().map(|step| entry(book, usage, step)).collect();
    let mut place = |reads: &ChoiceSet, entry: Entry| {
        let last = book.steps.iter().rposition(|step| step.choices.iter().any(|&choice| reads.contains(choice)));
        match last {
            Some(step) => steps[step].children.push(entry),
            None => chapter.children.push(entry),
        }
    };
    for id in book.value_ids() {
        if let Some(spending) = &book[id].budget {
            place(if spending.spenders.is_empty() { &book[id].reads } else { &spending.spenders }, budget(book, id));
        }
    }
    for id in book.rule_ids() {
        place(&book[id].reads, rule(book, id));
    }
    steps.retain(Entry::says_anything);
    for (number, step) in (1..).zip(&mut steps) {
        step.tag = format!("Step {number}");
    }
    let order = Text::joined(steps.iter().map(Entry::link), " → ");
    chapter.add(Fact { is_usual: true, ..Fact::new("The order of the steps", Role::Figure, [order]) });
    chapter.children.splice(0..0, steps);
    chapter
}

fn entry(book: &Rulebook, usage: &Usage<'_>, step: &Step) -> Entry {
    let mut entry = Entry::about(anchors::step(&step.about.id), &step.about);
    entry.children = step.choices.iter().map(|&choice| choices::entry(book, usage, choice)).collect();
    if entry.children.iter().any(|choice| choice.description == entry.description) {
        entry.description = Text::default().into();
    }
    let context = Context::new(book, Owner::Ruleset);
    let figure = |item: &Item| {
        let content = item.content.as_ref()?;
        let each = if let Op::Value(id) = content.op { book[id].each.as_ref() } else { None };
        let members = each.map(|each| format!(" for each {}", member_word(book, each)));
        Some(say![noun(&context, content).inside(), members.unwrap_or_default()])
    };
    let figures = Text::series(step.show.iter().filter_map(figure), "and");
    if !figures.is_empty() {
        entry.rule("", [say!["in this step you work out ", figures]]);
    }
    entry
}

fn budget(book: &Rulebook, id: ValueId) -> Entry {
    let value = &book[id];
    let context = &Context::new(book, Owner::Ruleset);
    let mut entry = Entry { tag: "Budget".into(), ..Entry::about(anchors::value(book, id), &value.about) };
    entry.rule("Only if", value.when.iter().map(|when| clause(context, when, Sense::PLAIN)));
    for (label, figure) in ["You have", "You spend"].into_iter().zip(value.formula.parts()) {
        let unit = match figure.as_constant() {
            _ if value.unit.is_empty() => String::new(),
            Some(_) => format!(" {}", value.unit),
            None => format!(", in {}", value.unit),
        };
        entry.rule(label, [say![noun(context, figure), unit]]);
    }
    if value.budget.as_ref().is_some_and(|budget| budget.warns_if_unspent) {
        entry.rule("", ["what you do not spend is lost".into()]);
    }
    entry
}

fn rule(book: &Rulebook, id: RuleId) -> Entry {
    let rule = &book[id];
    let context = &Context::new(book, Owner::Ruleset).within(rule.each.as_ref());
    let mut text = Text::default();
    if let Some(each) = &rule.each {
        text.push(say!["for each ", each_of(context, &member_word(book, each), &each.source), ", "]);
    }
    if let Some(when) = &rule.when {
        text.push(say!["when ", clause(context, when, Sense::PLAIN), ", "]);
    }
    let mut entry = Entry::about(anchors::rule(book, id), &rule.about);
    entry.tag = match rule.severity {
        Severity::Error => "Rule",
        Severity::Warning => "Advice",
        Severity::Note => "Note",
    }
    .into();
    let is_binding = rule.severity == Severity::Error;
    text.push(match &rule.test {
        Test::Formula(formula) if is_binding => demand(context, formula),
        Test::LookAhead(..) if is_binding => test(context, &rule.test, Sense::DEMAND),
        Test::Formula(_) | Test::LookAhead(..) => {
            say!["take note if ", test(context, &rule.test, Sense::PLAIN.opposite())]
        }
    });
    let is_usual = !rule.about.description.is_empty() && text.length() > LONGEST_BESIDE_DESCRIPTION;
    entry.add(Fact { is_usual, ..Fact::new("", Role::Rule, [text.sentence()]) });
    if rule.about.description.is_empty()
        && let Some(message) = rule.message.as_ref().and_then(fixed_text)
    {
        entry.rule(if is_binding { "In short" } else { "That is" }, [message.into()]);
    }
    entry
}

fn test(context: &Context<'_>, test: &Test, sense: Sense) -> Text {
    let book = context.book;
    match test {
        Test::Formula(test) => clause(context, test, sense),
        Test::LookAhead(choices, rules) => {
            let choices = Text::series(choices.iter().map(|&choice| anchors::choice_link(book, choice)), "and");
            let rules = rules.iter().map(|&rule| Text::link(&book[rule].about.name, anchors::rule(book, rule)));
            let verb = Sense { is_negated: false, ..sense }.verb("be", false);
            say![
                "there ",
                verb,
                if sense.is_negated { " no " } else { " some " },
                choices,
                " that would let you meet ",
                Text::series(rules, "and")
            ]
        }
    }
}

/// A message that is the same for every character.
fn fixed_text(message: &Formula) -> Option<String> {
    match message.parts()[..] {
        [only] if let Some(Value::Text(text)) = only.as_constant() => Some(one_line(text)),
        _ => None,
    }
}
