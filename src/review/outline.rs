//! A ruleset as definitions with labelled facts, to list and to compare.

use crate::{
    diagnostic::{Severity, one_line, words},
    limits,
    model::{
        About, Behaviour, Choice, Derived, Each, Effect, Formula, Grant, Kind, Op, Operation, Owner, Repetition, Rule,
        Ruleset, Test, Value,
    },
    number::Rounding,
};
use indexmap::{IndexMap, IndexSet};

/// A fixed figure, or a formula as text.
pub(super) type Facts = IndexMap<String, Value>;

#[derive(Default)]
pub(super) struct Definition<'r> {
    /// A kind, or a section such as `rule`.
    pub section: &'r str,
    pub id: &'r str,
    pub name: &'r str,
    pub description: &'r str,
    pub placeholder: bool,
    pub facts: Facts,
    /// Too fine to list. Each is compared only if both sides have its label.
    pub details: Facts,
    /// The ids of what it puts in order.
    pub order: IndexSet<&'r str>,
    /// Whether its coming and going is news, and not only the echo of another definition's.
    pub stands_alone: bool,
}

impl<'r> Definition<'r> {
    fn new(section: &'r str, About { id, name, description, .. }: &'r About) -> Self {
        Self { section, id, name, description, stands_alone: true, ..Self::default() }
    }

    fn formula(&mut self, label: &str, formula: Option<&Formula>) {
        if let Some(formula) = formula {
            self.facts.insert(label.into(), figure(formula));
        }
    }

    /// Nothing is said of an empty text.
    fn text(&mut self, label: &str, text: &str) {
        if !text.is_empty() {
            self.facts.insert(label.into(), text.into());
        }
    }

    fn each(&mut self, ruleset: &Ruleset, each: Option<&Each>) {
        let Some(each) = each else { return };
        self.text("for each", &each.kind.map_or_else(|| each.source.text(), |kind| ruleset[kind].about.id.clone()));
    }

    fn detail(&mut self, label: &str, value: impl Into<Value>) {
        self.details.insert(label.into(), value.into());
    }

    fn wording(&mut self, label: &str, formula: Option<&Formula>) {
        self.detail(label, formula.map_or(Value::None, figure));
    }

    /// The name and description of one of its parts.
    fn part(&mut self, what: &str, about: &About) {
        self.detail(&format!("name of {what} {}", about.id), about.name.as_str());
        self.detail(&format!("description of {what} {}", about.id), text_or_none(&about.description));
    }
}

fn text_or_none(text: &str) -> Value {
    if text.is_empty() { Value::None } else { text.into() }
}

fn figure(formula: &Formula) -> Value {
    match &formula.op {
        Op::Constant(value) => value.clone(),
        Op::Map(entries, otherwise) => {
            let entries = entries.iter().map(|(key, entry)| (key.clone(), figure(entry))).collect();
            Value::map(entries, otherwise.clone())
        }
        _ => formula.text().as_str().into(),
    }
}

fn joined<T: AsRef<str>>(parts: impl Iterator<Item = T>, between: &str) -> String {
    parts.map(|part| part.as_ref().to_owned()).collect::<Vec<_>>().join(between)
}

pub(super) fn outline(ruleset: &Ruleset) -> Vec<Definition<'_>> {
    let mut all = Vec::new();
    for own in &ruleset.kinds {
        all.push(kind(ruleset, own));
        all.extend(options(ruleset, own));
    }
    all.extend(ruleset.schedule.order.iter().map(|&id| choice(ruleset, &ruleset[id])));
    for (about, _, rows) in &ruleset.tables {
        all.push(Definition { facts: [("rows".into(), rows.clone())].into(), ..Definition::new("table", about) });
    }
    all.extend(ruleset.values.iter().map(|own| value(ruleset, own)));
    for formula in &ruleset.formulas {
        let mut definition = Definition::new("formula", &formula.about);
        definition.text("inputs", &formula.inputs.join(", "));
        definition.text("result", &formula.text());
        all.push(definition);
    }
    all.extend(ruleset.rules.iter().map(|own| rule(ruleset, own)));
    for effect in ruleset.effects.iter().filter(|effect| effect.owner == Owner::Ruleset) {
        let mut definition = Definition::new("effect", &effect.about);
        definition.text("does", &one_line(&effect_in_words(ruleset, effect)));
        all.push(definition);
    }
    all.extend(bonus_types(ruleset));
    all.extend(steps(ruleset));
    all.extend(conversions(ruleset));
    all
}

fn kind<'r>(ruleset: &'r Ruleset, kind: &'r Kind) -> Definition<'r> {
    let mut definition = Definition::new("kind", &kind.about);
    behaviour(ruleset, &kind.behaviour, &mut definition);
    for field in &kind.fields {
        definition.part("field", &field.about);
        definition.detail(&format!("type of field {}", field.about.id), ruleset.describe(&field.ty).as_str());
    }
    definition.order = kind.options().map(|option| ruleset[option].about.id.as_str()).collect();
    definition
}

fn options<'r>(ruleset: &'r Ruleset, kind: &'r Kind) -> Vec<Definition<'r>> {
    let mut names = vec![Vec::new(); kind.range.len()];
    for (name, options) in &kind.lookup {
        for option in options {
            names[(option.0 - kind.range.start) as usize].push(name.as_str());
        }
    }
    let mut all = Vec::new();
    for (id, mut aliases) in kind.options().zip(names) {
        let option = &ruleset[id];
        let mut definition = Definition::new(&kind.about.id, &option.about);
        definition.placeholder = option.placeholder;
        for (at, field) in kind.fields.iter().enumerate() {
            definition.formula(&field.about.id, Some(ruleset.field(id, at)));
        }
        behaviour(ruleset, &option.behaviour, &mut definition);
        let name = words::loose(&option.about.name);
        aliases.retain(|alias| *alias != option.about.id && *alias != name);
        aliases.sort_unstable();
        definition.detail("aliases", text_or_none(&aliases.join(", ")));
        all.push(definition);
    }
    all
}

fn behaviour(ruleset: &Ruleset, behaviour: &Behaviour, definition: &mut Definition<'_>) {
    definition.text("requires", &joined(behaviour.requires.iter().map(|required| required.test.text()), "; "));
    for required in &behaviour.requires {
        definition.wording(&format!("message for {}", required.test.text()), required.message.as_ref());
    }
    let mut choices = Vec::new();
    for &id in &behaviour.parameters {
        let own = choice(ruleset, &ruleset[id]);
        let facts = joined(own.facts.iter().map(|(label, fact)| format!("{label} {}", ruleset.show(fact))), ", ");
        choices.push(format!("{} ({})", own.id, facts.replacen("answer ", "", 1)));
        definition.part("choice", &ruleset[id].about);
        for (label, detail) in own.details {
            definition.detail(&format!("{label} of choice {}", own.id), detail);
        }
    }
    definition.text("choose", &choices.join("; "));
    match behaviour.repeat {
        None => {}
        Some(Repetition::Distinct) if !behaviour.distinct_by.is_empty() => {
            let ids = behaviour.distinct_by.iter().map(|&choice| &ruleset[choice].about.id);
            definition.text("repeat", &format!("once for each {}", words::series(ids, "and")));
        }
        Some(Repetition::Distinct) => definition.text("repeat", "once for each answer"),
        Some(Repetition::UpTo(most)) if most >= limits::PICKS => definition.text("repeat", "any number of times"),
        Some(Repetition::UpTo(most)) => definition.text("repeat", &format!("up to {most}")),
    }
    grants(ruleset, behaviour, definition);
    let effects = behaviour.effects.iter().map(|&effect| &ruleset[effect]);
    definition.text("effects", &joined(effects.clone().map(|effect| effect_in_words(ruleset, effect)), "; "));
    for effect in effects {
        definition.part("effect", &effect.about);
    }
}

fn grants(ruleset: &Ruleset, behaviour: &Behaviour, definition: &mut Definition<'_>) {
    let grants: Vec<_> = behaviour.grants.iter().map(|&grant| &ruleset[grant]).collect();

    for alike in grants.chunk_by(|a, b| a.level == b.level) {
        let label = alike[0].level.map_or("grants".into(), |level| format!("at {level}"));
        definition.text(&label, &joined(alike.iter().map(|grant| grant_in_words(ruleset, grant)), "; "));
    }
    if let Some(advances) = &behaviour.advances {
        definition.text("advances by", &advances.text());
    }
    if !behaviour.removes.is_empty() {
        definition.text(
            "takes away",
            &joined(behaviour.removes.iter().map(|&option| ruleset[option].about.name.clone()), "; "),
        );
    }
}

fn grant_in_words(ruleset: &Ruleset, grant: &Grant) -> String {
    let mut text = grant.gives.as_constant().map_or_else(|| grant.gives.text(), |options| ruleset.show(options));
    if let Some(list) = grant.into {
        text += &format!(" into {}", ruleset[list].about.name);
    }
    if let Some(when) = &grant.when {
        text += &format!(" when {}", when.text());
    }
    text
}

fn effect_in_words(ruleset: &Ruleset, effect: &Effect) -> String {
    let mut text = ruleset[effect.target].about.name.clone();
    if let Some(member) = &effect.member {
        text += &format!(" ({})", ruleset.show(&figure(member)));
    }
    let verb = match effect.operation {
        Operation::Set => "becomes",
        Operation::Include => "gains",
        Operation::Add => "plus",
        Operation::Multiply => "times",
        Operation::AtLeast => "at least",
        Operation::AtMost => "at most",
    };
    text += &format!(" {verb} {}", ruleset.show(&figure(&effect.amount)));
    if let Some((name, _)) = &effect.stacking {
        text += &format!(" ({name} bonus)");
    }
    if let Some(situation) = &effect.situation {
        text += &format!(" {}", situation.text());
    }
    if let Some(when) = &effect.when {
        text += &format!(" when {}", when.text());
    }
    text
}

fn choice<'r>(ruleset: &'r Ruleset, choice: &'r Choice) -> Definition<'r> {
    let rules = &choice.rules;
    let mut definition = Definition::new("choice", &choice.about);
    let mut answer =
        if choice.kinds().is_empty() { ruleset.describe(&choice.answer) } else { ruleset.kind_names(choice.kinds()) };
    for (applies, note) in [
        (choice.is_many(), ", any number"),
        (choice.in_order, ", in order"),
        (choice.optional, ", optional"),
        (choice.free, ", may be chosen freely"),
        (choice.distinct, ", all different"),
        (choice.once, ", made once"),
        (choice.is_starting, ", a starting figure"),
    ] {
        if applies {
            answer += note;
        }
    }
    definition.text("answer", &answer);
    definition.each(ruleset, rules.each.as_ref());
    definition.formula("when", rules.when.as_ref().or(rules.member_when.as_ref()));
    definition.formula(if rules.goes_on.is_some() { "most" } else { "count" }, rules.count.as_ref());
    definition.formula("while", rules.goes_on.as_ref());
    definition.formula("default", rules.default.as_ref());
    definition.formula("implied", rules.implied.as_ref());
    definition.formula("roll", rules.roll.as_ref());
    match rules.rows.as_ref().map(|rows| (rows, rows.as_constant())) {
        Some((_, Some(table))) => definition.detail("rows", table.clone()),
        Some((rows, None)) => definition.formula("rows", Some(rows)),
        None => {}
    }
    definition.formula("arrange", rules.arrange.as_ref());
    definition.formula("range", rules.range.as_ref());
    definition.formula("where", rules.filter.as_ref());
    definition.wording("message", rules.message.as_ref());
    definition.detail("fractions", Value::Bool(choice.fractions));
    if !choice.kinds().is_empty() {
        definition.detail("takes the option", Value::Bool(choice.takes));
    }
    definition
}

fn value<'r>(ruleset: &'r Ruleset, value: &'r Derived) -> Definition<'r> {
    let mut definition = Definition::new(if value.budget.is_some() { "budget" } else { "value" }, &value.about);
    if let Some(budget) = &value.budget {
        for (label, part) in ["total", "spent"].into_iter().zip(value.formula.parts()) {
            definition.formula(label, Some(part));
        }
        definition.wording("message", budget.message.as_ref());
        definition.detail("warns if unspent", Value::Bool(budget.warns_if_unspent));
        if budget.is_capacity {
            definition.detail("capacity", Value::Bool(true));
        }
    } else {
        definition.formula("formula", Some(&value.formula));
    }
    definition.formula("when", value.when.as_ref());
    definition.each(ruleset, value.each.as_ref());
    if value.budget.is_none() && value.rounding != Rounding::Down {
        definition.text("round", &format!("{:?}", value.rounding).to_lowercase());
    }
    definition.detail("signed", Value::Bool(value.signed));
    definition.detail("unit", text_or_none(&value.unit));
    definition
}

fn rule<'r>(ruleset: &'r Ruleset, rule: &'r Rule) -> Definition<'r> {
    let mut definition = Definition::new("rule", &rule.about);
    if let Test::Formula(test) = &rule.test {
        definition.formula("require", Some(test));
    }
    definition.formula("when", rule.when.as_ref());
    definition.formula("message", rule.message.as_ref());
    if let Test::LookAhead(choices, rules) = &rule.test {
        definition.text("try", &joined(choices.iter().map(|&id| &ruleset[id].about.id), ", "));
        definition.text("passes", &joined(rules.iter().map(|&id| &ruleset[id].about.id), ", "));
    }
    definition.each(ruleset, rule.each.as_ref());
    if rule.severity != Severity::Error {
        definition.text("severity", &format!("{}{}", rule.severity, if rule.reroll { ", rerolled" } else { "" }));
    }
    definition.wording("help", rule.help.as_ref());
    definition
}

/// The types of `[stacking]`.
fn bonus_types(ruleset: &Ruleset) -> impl Iterator<Item = Definition<'_>> {
    ruleset.bonus_types.iter().map(|(id, is_best_only)| {
        let mut definition = Definition { section: "stacking", id, name: id, ..Definition::default() };
        definition.text("bonuses that count", if *is_best_only { "best" } else { "all" });
        definition
    })
}

fn steps(ruleset: &Ruleset) -> Vec<Definition<'_>> {
    let order = ruleset.steps.iter().flat_map(|step| &step.choices).map(|&id| ruleset[id].about.id.as_str()).collect();
    let mut all = vec![Definition { section: "ruleset", id: "steps", name: "Steps", order, ..Definition::default() }];
    // A choice that is a step by itself has already been compared.
    let is_own = |about: &About| ruleset.global(&about.id).is_none_or(|same| ruleset.about(same).span != about.span);
    for step in ruleset.steps.iter().filter(|step| is_own(&step.about)) {
        all.push(Definition { stands_alone: false, ..Definition::new("step", &step.about) });
    }
    all
}

fn conversions(ruleset: &Ruleset) -> impl Iterator<Item = Definition<'_>> {
    ruleset.conversions.iter().map(|mapping| {
        let id = &mapping.id;
        let mut definition =
            Definition { section: "convert", id, name: id, stands_alone: true, ..Definition::default() };
        for (choice, formula) in mapping.node.entries() {
            definition.text(choice, &one_line(formula.as_text().unwrap_or(formula.span.text())));
        }
        definition
    })
}
