//! How a ruleset uses its values, tables and fields, which says whether and how a book prints them.

use super::settled;
use crate::{
    dice::Arithmetic,
    model::{
        Access, ChoiceId, Derived, Formula, Global, Item, KindId, Op, OptionId, PartyRow, Rulebook, Ruleset, Table,
        Type, Value, ValueId,
    },
    print::words::{bare, column_id, constants, english},
};
use rustc_hash::{FxHashMap, FxHashSet};

/// A named table with more rows than this is printed once, and not in each option that has it.
const MOST_REPEATED_ROWS: usize = 100;
/// So is one that would come to more rows than this, if every option had it.
const MOST_ROWS_IN_ALL: usize = 200_000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Thing {
    Value(ValueId),
    Table(usize),
    Field(KindId, usize),
}

/// The heading of the column of levels, as `at` counts them. Tables with this heading can stand side by side.
pub(super) const LEVEL: &str = "Level";

/// What a table is looked up by.
#[derive(Clone)]
pub(super) struct Key {
    pub heading: String,
    /// The option that the key is a figure of, as with the levels in one class.
    pub option: Option<OptionId>,
}

/// A table, a field, or one column of either.
pub(super) type Figure = (Thing, Option<usize>);

pub(super) struct Usage<'r> {
    /// All but what only guides random rolling, or only words the sheet.
    shown: FxHashSet<Thing>,
    pub keys: FxHashMap<Thing, Key>,
    /// The value that is no more than a figure, and so knows its name, sign and unit.
    pub results: FxHashMap<Figure, &'r Derived>,
    /// The fields that are formulas, but give the same for every character.
    pub settled: FxHashMap<(OptionId, usize), Value>,
    /// The choices that always allow the same few options.
    pub allowed: FxHashMap<ChoiceId, Vec<OptionId>>,
    /// How many choices narrow their options by each field.
    pub filters: FxHashMap<Thing, usize>,
}

impl<'r> Usage<'r> {
    pub fn of(book: &'r Ruleset) -> Self {
        let mut usage = Self {
            shown: shown(book),
            keys: FxHashMap::default(),
            results: results(book),
            settled: settled::fields(book),
            allowed: settled::allowed(book),
            filters: FxHashMap::default(),
        };
        let things = all_things(book);
        let formulas = things.iter().flat_map(|&thing| formulas_of(book, thing));
        for formula in formulas.chain(rule_formulas(book)) {
            find_keys(book, formula, &mut usage.keys);
        }
        for choice in &book.choices {
            if let Some(rows) = &choice.rules.rows
                && let Some(dice) = &choice.rules.roll
            {
                let heading = dice.as_constant().map_or("Roll".into(), |dice| constants::value(book, dice).plain());
                for thing in looked_up(book, rows) {
                    usage.keys.entry(thing).or_insert_with(|| Key { heading: heading.clone(), option: None });
                }
            }
        }
        for filter in book.choices.iter().filter_map(|choice| choice.rules.filter.as_ref()) {
            for thing in read_by(book, [filter]) {
                *usage.filters.entry(thing).or_default() += 1;
            }
        }
        usage
    }

    pub fn shows(&self, thing: Thing) -> bool {
        self.shown.contains(&thing)
    }
}

/// Its place among the ruleset's tables, if it stands by itself.
pub(super) fn named_table(book: &Rulebook, table: &Table) -> Option<usize> {
    let &Global::Table(at) = book.names.get(&table.name)? else { return None };
    matches!(&book.tables[at].2, Value::Table(named) if std::ptr::eq(&**named, table)).then_some(at)
}

/// Whether a table that an option or a choice has is printed there, as against linked to.
pub(super) fn is_printed_in_place(book: &Rulebook, table: &Table) -> bool {
    let rows = table.rows.len();
    (rows <= MOST_REPEATED_ROWS && rows * book.options.len() <= MOST_ROWS_IN_ALL) || named_table(book, table).is_none()
}

/// The tables that a field holds: one, or one for each option of a kind.
pub(super) fn tables_in(value: &Value) -> Vec<&Table> {
    match value {
        Value::Table(table) => vec![table],
        Value::Map(map) => map.entries.iter().flat_map(|(_, entry)| tables_in(entry)).collect(),
        _ => vec![],
    }
}

fn all_things(book: &Rulebook) -> Vec<Thing> {
    let fields = book.kind_ids().flat_map(|kind| (0..book[kind].fields.len()).map(move |at| Thing::Field(kind, at)));
    book.value_ids().map(Thing::Value).chain(fields).chain((0..book.tables.len()).map(Thing::Table)).collect()
}

fn formulas_of(book: &Rulebook, thing: Thing) -> Vec<&Formula> {
    match thing {
        Thing::Table(_) => vec![],
        Thing::Field(kind, at) => {
            let own = book[kind].options().filter_map(|option| book[option].fields.get(at)?.as_ref());
            own.chain([&book[kind].fields[at].default]).collect()
        }
        Thing::Value(id) => {
            let value = &book[id];
            let mut formulas = vec![&value.formula];
            formulas.extend(value.when.iter().chain(value.each.iter().map(|each| &each.source)));
            for effect in value.effects.iter().map(|&effect| &book[effect]) {
                formulas.push(&effect.amount);
                formulas.extend([&effect.member, &effect.when, &effect.situation].into_iter().flatten());
            }
            formulas
        }
    }
}

/// The formulas that say what a character may be.
fn rule_formulas(book: &Rulebook) -> Vec<&Formula> {
    let mut formulas: Vec<_> = book.choices.iter().flat_map(|choice| choice.rules.checking()).collect();
    for rule in &book.rules {
        formulas.extend(rule.formula().into_iter().chain(&rule.when).chain(rule.each.iter().map(|each| &each.source)));
    }
    for does in book.all_behaviours() {
        formulas.extend(does.requires.iter().map(|requirement| &requirement.test).chain(&does.advances));
    }
    for grant in &book.grants {
        formulas.extend([&grant.gives].into_iter().chain(&grant.when));
    }
    formulas.extend(book.steps.iter().flat_map(|step| &step.show).filter_map(|item| item.content.as_ref()));
    formulas
}

fn sheet_formulas(book: &Rulebook) -> Vec<&Formula> {
    let layout = &book.layout;
    let party = layout.party.iter().filter_map(|row| match row {
        PartyRow::Heading(_) => None,
        PartyRow::Figures(part) => Some(&**part),
    });
    let mut items: Vec<&Item> = layout.line.iter().chain(party).map(|part| &part.item).collect();
    let mut formulas: Vec<_> = layout.title.iter().chain(&layout.subtitle).collect();
    for section in &layout.sections {
        items.extend(&section.items);
        formulas.extend(&section.group_by);
    }
    formulas.extend(items.into_iter().flat_map(|item| item.content.iter().chain(&item.when)));
    formulas
}

/// What some formulas name directly.
fn read_by<'f>(book: &Rulebook, formulas: impl IntoIterator<Item = &'f Formula>) -> Vec<Thing> {
    let mut things = Vec::new();
    let mut waiting: Vec<_> = formulas.into_iter().collect();
    while let Some(formula) = waiting.pop() {
        match &formula.op {
            Op::Value(id) | Op::Member(id, _) => things.push(Thing::Value(*id)),
            Op::Field(..) => things.extend(fields_of(formula)),
            Op::Constant(value) => {
                things.extend(
                    tables_in(value).into_iter().filter_map(|table| named_table(book, table)).map(Thing::Table),
                );
            }
            _ => {}
        }
        waiting.extend(formula.parts());
    }
    things
}

fn fields_of(formula: &Formula) -> Vec<Thing> {
    let Op::Field(_, accesses) = &formula.op else { return vec![] };
    let field = |(kind, access): &(KindId, Access)| match access {
        Access::Field(at) => Some(Thing::Field(*kind, *at)),
        Access::Parameter(_) | Access::Grants | Access::Id | Access::Name | Access::Description => None,
    };
    accesses.iter().filter_map(field).collect()
}

/// Some things, and all that they read.
fn reached(book: &Rulebook, mut waiting: Vec<Thing>) -> FxHashSet<Thing> {
    let mut reached = FxHashSet::default();
    while let Some(thing) = waiting.pop() {
        if reached.insert(thing) {
            waiting.extend(read_by(book, formulas_of(book, thing)));
        }
    }
    reached
}

fn shown(book: &Rulebook) -> FxHashSet<Thing> {
    let random = book.choices.iter().flat_map(|choice| choice.rules.random.formulas());
    let for_rolling = reached(book, read_by(book, random));
    let for_the_sheet = reached(book, read_by(book, sheet_formulas(book)));
    let is_wording = |thing: Thing| match thing {
        Thing::Value(id) => matches!(book[id].formula.op, Op::Template(_)),
        Thing::Table(_) => true,
        Thing::Field(..) => false,
    };
    let stands_alone = |thing: &Thing| match thing {
        Thing::Value(id) if book[*id].budget.is_some() => true,
        _ if for_the_sheet.contains(thing) => !is_wording(*thing),
        _ => !for_rolling.contains(thing),
    };
    let mut roots = read_by(book, rule_formulas(book));
    roots.extend(all_things(book).into_iter().filter(stands_alone));
    let mut shown = reached(book, roots);
    for at in only_in_place(book) {
        shown.remove(&Thing::Table(at));
    }
    shown
}

/// The named tables that options and choices print as their own, and that no formula names.
fn only_in_place(book: &Rulebook) -> FxHashSet<usize> {
    let things = all_things(book);
    let mut tables = FxHashSet::default();
    let mut others = Vec::new();
    for formula in things.iter().flat_map(|&thing| formulas_of(book, thing)).chain(rule_formulas(book)) {
        match formula.as_constant() {
            Some(value) => {
                let in_place = tables_in(value).into_iter().filter(|table| is_printed_in_place(book, table));
                tables.extend(in_place.filter_map(|table| named_table(book, table)));
            }
            None => others.push(formula),
        }
    }
    let named: FxHashSet<_> = read_by(book, others).into_iter().collect();
    tables.retain(|&at| !named.contains(&Thing::Table(at)));
    tables
}

/// The tables or fields that a formula takes its result from, by one look-up or more.
fn looked_up(book: &Rulebook, formula: &Formula) -> Vec<Thing> {
    let formula = bare(formula);
    match &formula.op {
        Op::Constant(Value::Table(table)) => named_table(book, table).map(Thing::Table).into_iter().collect(),
        Op::Index(target, _) | Op::Otherwise(target, _) => looked_up(book, target),
        _ => fields_of(formula),
    }
}

fn find_keys(book: &Rulebook, formula: &Formula, keys: &mut FxHashMap<Thing, Key>) {
    if let Op::Index(target, key) = &formula.op
        && let Some(key) = key_of(book, key)
    {
        let is_by_option = |thing: &Thing| {
            let is_per =
                matches!(*thing, Thing::Field(kind, at) if matches!(book[kind].fields[at].ty.present(), Type::Map(..)));
            is_per && matches!(bare(target).op, Op::Field(..))
        };
        for thing in looked_up(book, target).into_iter().filter(|thing| !is_by_option(thing)) {
            let known = keys.entry(thing).or_insert_with(|| key.clone());
            if known.option != key.option {
                known.option = None;
            }
        }
    }
    for part in formula.parts() {
        crate::with_stack(|| find_keys(book, part, keys));
    }
}

fn key_of(book: &Rulebook, key: &Formula) -> Option<Key> {
    let key = bare(key);
    let plain = |heading: String| Some(Key { heading: english::heading(&heading), option: None });
    match &key.op {
        Op::Member(id, member) if let Some(option) = member.as_constant().and_then(Value::option) => {
            let heading = format!("{} {}", book[option].about.name, english::lower(&book[*id].about.name));
            Some(Key { heading, option: Some(option) })
        }
        Op::Value(id) | Op::Member(id, _) if is_count_of_takings(&book[*id]) => plain(LEVEL.into()),
        Op::Choice(_) | Op::Value(_) | Op::Member(..) | Op::Field(..) | Op::Index(..) => plain(book.label(key)),
        Op::Bound(_) => plain(crate::diagnostic::words::title(column_id(key))),
        Op::Times(..) | Op::TimesOf(..) => plain(LEVEL.into()),
        _ => key.parts().into_iter().find_map(|part| key_of(book, part)),
    }
}

fn is_count_of_takings(value: &Derived) -> bool {
    value.effects.is_empty() && matches!(bare(&value.formula).op, Op::Times(..) | Op::TimesOf(..))
}

fn results(book: &Rulebook) -> FxHashMap<Figure, &Derived> {
    let mut results = FxHashMap::default();
    // A budget comes first, since it knows best what a cost is counted in.
    for value in book.values.iter().filter(|value| value.budget.is_some()).chain(&book.values) {
        let mut formula = bare(&value.formula);
        if value.budget.is_some() {
            formula = price(formula.parts().last().copied().unwrap_or(formula));
        } else if !value.unit.is_empty() && formula.contains(&|op| matches!(op, Op::Repeat(_))) {
            formula = price(formula);
        }
        if let Op::Otherwise(usual, _) = &formula.op {
            formula = bare(usual);
        }
        let (whole, column) = if let Op::Column(row, at) = &formula.op { (&**row, Some(*at)) } else { (formula, None) };
        for thing in looked_up(book, whole) {
            results.entry((thing, column)).or_insert(value);
        }
    }
    results
}

/// What a budget adds up: the `item.cost` of `sum(item.cost * item.quantity for item in equipment)`.
fn price(spent: &Formula) -> &Formula {
    match &bare(spent).op {
        Op::Call(_, operands) => price(&operands[0]),
        Op::Repeat(repeat) => price(&repeat.body),
        Op::Arithmetic(Arithmetic::Multiply | Arithmetic::Add, first, _) | Op::Otherwise(first, _) => price(first),
        Op::If(parts) => price(if parts[1].as_constant().is_some() { &parts[2] } else { &parts[1] }),
        _ => bare(spent),
    }
}
