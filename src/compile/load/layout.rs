//! `[sheet]`, and the `show` of its sections and of steps.

mod parts;

use super::{Entry, Loader, each, names, removals::unless_removed};
use crate::{
    compile::check::{Checker, Scope},
    diagnostic::{Code, Diagnostic, words},
    model::{Access, AddedTo, Formula, Item, Members, Op, Rulebook, SheetSection, Style, Type},
    sources::BUILT_IN,
    syntax::{
        document::{Data, Node, Section, Text},
        keys,
    },
};

/// The most lines to write on that a section can ask for.
const MOST_LINES: i64 = 100;

const STYLES: [(&str, Style); 6] = [
    ("facts", Style::Facts),
    ("boxes", Style::Boxes),
    ("table", Style::Table),
    ("list", Style::List),
    ("cards", Style::Cards),
    ("notes", Style::Notes),
];

pub(super) fn define(loader: &mut Loader<'_>) {
    let Some(sheet) = loader.root.get("sheet") else { return };
    let entries = loader.section("sheet").iter().filter(|&&entry| is_section(entry));
    let mut waiting: Vec<_> = entries.filter_map(|&entry| section(loader, entry)).collect();
    for name in sheet.names("sections", loader.log) {
        place(loader, &name, &mut waiting);
    }
    match sheet.get("sections") {
        Some(listed) if listed.one_or_more().is_empty() => {
            loader.book.layout.is_bare = true;
            loader.remarks.extend(waiting.iter().filter_map(|section| never_shown(section, listed)));
        }
        _ => loader.book.layout.sections.append(&mut waiting),
    }
    loader.book.layout.title = loader.checker(&Scope::default()).message(sheet, "title");
    loader.book.layout.subtitle = loader.checker(&Scope::default()).message(sheet, "subtitle");
    let setting = |key| sheet.get(key).filter(|&node| !is_section((key, node)));
    if let Some(line) = setting("line") {
        loader.book.layout.line = parts::line(&mut loader.checker(&Scope::default()), line);
    }
    if let Some(party) = setting("party") {
        loader.book.layout.party = parts::party(&mut loader.checker(&Scope::default()), party);
    }
    if let Some(is_wanted) = setting("player_notes") {
        loader.book.layout.player_notes = loader.log.keep(is_wanted.bool()).unwrap_or(false);
    }
}

fn is_section((id, node): Entry<'_>) -> bool {
    !keys::has(keys::SHEET, id) || (keys::YIELDING_TO_SECTIONS.contains(&id) && node.as_table().is_some())
}

/// A warning of a section that an empty `sections` hides, unless it is in a shipped file.
fn never_shown(SheetSection { about, .. }: &SheetSection, listed: &Node) -> Option<Diagnostic> {
    about.span.source.path.as_ref()?;
    let warning = Diagnostic::new(Code::Unused, format!("the section `{}` is never shown", about.id)).warning();
    let warning = warning.at(&about.span).label(&listed.span, "an empty list shows no section");
    Some(warning.help("remove `sections` to show them all, in the order of their ids"))
}

/// Puts the section that a name means next on the sheet.
fn place(Loader { book, log, sections, .. }: &mut Loader<'_>, name: &Text<'_>, waiting: &mut Vec<SheetSection>) {
    if book.removal_from(&["sheet"], name.value).is_some() {
        return;
    }
    if let Some(at) = waiting.iter().position(|section| section.about.id == name.value) {
        book.layout.sections.push(waiting.remove(at));
    } else if sections.find("sheet", name.value).is_some() {
        log.push(names::listed_twice(name));
    } else {
        let known = waiting.iter().map(|section| &section.about);
        log.unknown_name(&format!("the sheet has no section `{}`", name.value), name, known);
    }
}

fn section(loader: &mut Loader<'_>, (id, node): Entry<'_>) -> Option<SheetSection> {
    if node.as_table().is_none() {
        let error = Diagnostic::new(Code::UnknownKey, format!("`[sheet]` has no key `{id}`")).at(&node.key);
        loader.log.push(error.suggest(id, keys::names(keys::SHEET)));
        return None;
    }
    let section = Section::new(node, "a section of the sheet", keys::SHEET_SECTION, loader.log)?;
    let about = loader.about((id, node));
    let usual = if node.has("each") { Style::Table } else { Style::Facts };
    let style = section.word("style", &STYLES, loader.log);
    let half_width = section.word("width", &[("full", false), ("half", true)], loader.log).unwrap_or(false);
    if style.map_or(section.lacks("style"), |style| style != Style::Notes) {
        section.require("show", "[\"a_value\"]", loader.log);
    }
    section.forbid_without("each", &["as", "where", "order_by", "group_by"], loader.log);
    let new_page = node.flag("new_page", loader.log);
    let lines = node.get("lines").and_then(|lines| loader.log.keep(number_of_lines(lines)));
    let checker = &mut loader.checker(&Scope::default());
    each::allow_for_slips(checker, &section);
    Some(SheetSection {
        about,
        style: style.unwrap_or(usual),
        half_width,
        new_page,
        lines,
        when: checker.condition(node, "when"),
        roll: checker.optional(node, "roll", &Type::Dice),
        members: members(checker, node),
        group_by: checker.message(node, "group_by"),
        items: items(checker, node),
    })
}

fn number_of_lines(node: &Node) -> Result<usize, Diagnostic> {
    if let Data::Number(number) = node.data
        && let Some(lines @ 0..=MOST_LINES) = number.whole()
    {
        return Ok(lines as usize);
    }
    Err(node.expected(&format!("a whole number from 0 to {MOST_LINES}")).help("write a line such as `lines = 6`"))
}

/// Reads `each`, and binds the member's name for what follows.
fn members(checker: &mut Checker<'_>, owner: &Node) -> Members {
    Members {
        each: each::read(checker, owner),
        order_by: checker.optional(owner, "order_by", &Type::Number),
        filter: checker.condition(owner, "where"),
    }
}

pub(super) fn items(checker: &mut Checker<'_>, owner: &Node) -> Vec<Item> {
    let read = |node: &Node| {
        // A release may add to what a shipped game shows, so an overlay cannot be asked to clear it all away.
        if node.span.source.name.starts_with(BUILT_IN) {
            unless_removed(checker, |checker| item(checker, node))
        } else {
            checker.scoped(|checker| item(checker, node))
        }
    };
    owner.listed("show").iter().filter_map(read).collect()
}

fn item(checker: &mut Checker<'_>, node: &Node) -> Option<Item> {
    if node.as_table().is_none() {
        return Some(formula_item(checker, node));
    }
    let section = Section::new(node, "an entry of `show`", keys::ITEM, checker.log).filter(Section::is_clean)?;
    let when = checker.condition(node, "when");
    Some(Item {
        when,
        roll: added_to(checker, node),
        ticks: node.flag("ticks", checker.log),
        is_note: node.flag("note", checker.log),
        ..labelled_item(checker, &section)?
    })
}

fn formula_item(checker: &mut Checker<'_>, node: &Node) -> Item {
    let content = checker.infer_node(node, &Type::Any).0;
    Item { label: checker.book.label(&content), content: Some(content), ..Item::default() }
}

/// An entry's label, and what it shows.
fn labelled_item(checker: &mut Checker<'_>, section: &Section<'_>) -> Option<Item> {
    let node = section.node;
    let is_blank = node.get("blank").map_or(Some(false), |blank| checker.log.keep(blank.bool()))?;
    let content = if is_blank {
        section.forbid(&["value", "text", "answers"], "the space is left blank", checker.log);
        None
    } else if let Some(text) = checker.message(node, "text") {
        section.forbid(&["value", "answers"], "there is a `text`", checker.log);
        Some(text)
    } else if let Some(option) = node.get("answers") {
        section.forbid(&["value"], "there is an `answers`", checker.log);
        Some(answered_option(checker, option))
    } else {
        let value = section.require("value", "\"a_value\"", checker.log)?;
        Some(checker.infer_node(value, &Type::Any).0)
    };
    let label = section.text("label", checker.log).or_else(|| Some(checker.book.label(content.as_ref()?)));
    Some(Item { label: label.unwrap_or_default(), content, shows_answers: node.has("answers"), ..Item::default() })
}

fn answered_option(checker: &mut Checker<'_>, node: &Node) -> Formula {
    let (option, ty) = checker.infer_node(node, &Type::Any);
    if !matches!(ty.present(), Type::Option(_) | Type::Any) {
        let message = format!("`{}` is {}, but only an option has answers", option.text(), checker.book.describe(&ty));
        let error = Diagnostic::new(Code::TypeMismatch, message).at(&option.span);
        checker.log.push(error.help("name one option, such as the member of an `each`; or use `value`"));
    }
    option
}

fn added_to(checker: &mut Checker<'_>, entry: &Node) -> AddedTo {
    match entry.get("roll") {
        None => AddedTo::Usual,
        Some(Node { data: Data::Bool(false), .. }) => AddedTo::Nothing,
        Some(dice) => AddedTo::Dice(checker.formula(dice, &Type::Dice)),
    }
}

impl Rulebook {
    /// What to call a formula's result when the author does not say.
    pub(crate) fn label(&self, formula: &Formula) -> String {
        match &formula.op {
            Op::Choice(choice) => self[*choice].about.name.clone(),
            Op::Member(_, key) if let Some(member) = key.as_constant().and_then(|key| key.option()) => {
                self[member].about.name.clone()
            }
            Op::Value(value) | Op::Member(value, _) => self[*value].about.name.clone(),
            Op::Index(target, _) => self.label(target),
            Op::Taken(kind) => self[*kind].about.name.clone(),
            Op::Field(_, accesses) if let Some((kind, Access::Field(at))) = accesses.first() => {
                self[*kind].fields[*at].about.name.clone()
            }
            Op::Template(_) => String::new(),
            _ => words::title(formula.text().rsplit('.').next().unwrap_or("")),
        }
    }
}
