//! The id, shape and type of each `[choice.*]`, and of the choices under `choose` in kinds and options.

use super::{Entry, Loader, each, member_tests, roll_tables, types};
use crate::{
    compile::Log,
    diagnostic::{Code, Diagnostic},
    limits,
    model::{Choice, ChoiceId, ChoiceRules, ChoiceSet, KindId, Over, Rulebook, Shape, Type},
    syntax::{
        document::{Data, Node, Section},
        keys,
    },
};

/// The keys that make an answer a number.
const NUMBERING: [&str; 4] = ["roll", "arrange", "range", "fractions"];

pub(super) fn declare(loader: &mut Loader<'_>) -> Option<()> {
    for &(id, node) in loader.section("choice") {
        loader.within(loader.book.choices.len() + 1, limits::CHOICES, "choices", node)?;
        declare_choice(loader, (id, node), None);
    }
    loader.book.top_level = loader.book.choices.len();
    for kind in loader.book.kind_ids() {
        let shared = declare_parameters(loader, kind, loader.kind_nodes[kind.index()]);
        loader.book.kinds[kind.index()].behaviour.parameters = shared.unwrap_or_default();
        for option in loader.book[kind].options() {
            let own = declare_parameters(loader, kind, loader.option_nodes[option.index()]);
            loader.book.options[option.index()].behaviour.parameters = own.unwrap_or_default();
        }
    }
    Some(())
}

/// The choices of a kind, or of one of its options.
fn declare_parameters<'d>(loader: &mut Loader<'d>, kind: KindId, owner: &'d Node) -> Option<Vec<ChoiceId>> {
    let node = owner.get_as_meant("choose")?;
    if loader.book[kind].fields.iter().any(|field| field.about.id == node.key.text()) {
        return None;
    }
    let count = loader.log.keep(node.table())?.len();
    loader.within(count, limits::FIELDS, "choices in one option", node)?;
    let mut choices = Vec::new();
    for (id, node) in node.entries_by_id() {
        loader.log.keep(check_unused_in_kind(&loader.book, kind, (id, node)));
        let choice = declare_choice(loader, (id, node), Some(kind));
        let alike = loader.book.kinds[kind.index()].parameters.entry(id.into()).or_default();
        alike.push(choice);
        loader.book.choices[choice.index()].namesake = alike[0];
        choices.push(choice);
    }
    Some(choices)
}

fn check_unused_in_kind(book: &Rulebook, kind: KindId, (id, node): Entry<'_>) -> Result<(), Diagnostic> {
    let kind = &book[kind];
    let fields = kind.fields.iter().map(|field| &field.about);
    let shared = kind.behaviour.parameters.iter().map(|&choice| &book[choice].about);
    let other = fields.chain(shared).chain([&kind.about]).find(|about| about.id == id);
    if other.is_none() && !["id", "name", "description"].contains(&id) {
        return Ok(());
    }
    Err(Diagnostic::new(Code::ShadowedName, format!("`{id}` already means something else in every {}", kind.about.id))
        .at(&node.key)
        .label_if(other.map(|about| &about.span), "it is defined here")
        .help("give this choice another id"))
}

fn declare_choice<'d>(loader: &mut Loader<'d>, entry @ (_, node): Entry<'d>, owner: Option<KindId>) -> ChoiceId {
    let id = ChoiceId::new(loader.book.choices.len());
    let about = loader.named(entry);
    let errors = loader.log.errors;
    let section = Section::new(node, "a choice", keys::CHOICE, loader.log);
    let implied = roll_tables::implied_type(loader, node);
    let mut choice = Choice {
        about,
        ty: Type::Any,
        answer: section
            .as_ref()
            .map_or(Type::Any, |section| answer_type(&loader.book, section, implied.clone(), loader.log)),
        takes: node.has("pick") || matches!(implied, Some(Type::Option(_))),
        shape: shape(&loader.book, node, loader.log),
        namesake: id,
        grant: None,
        optional: node.flag("optional", loader.log),
        free: node.flag("free", loader.log),
        fractions: node.flag("fractions", loader.log),
        once: node.flag("once", loader.log),
        is_starting: node.flag("starting", loader.log),
        counts_copies: node.flag("copies", loader.log),
        gift_default: node.has("gift_default").then(|| node.flag("gift_default", loader.log)),
        may_be_nothing: roll_tables::may_be_nothing(loader, node),
        in_order: node.flag("in_order", loader.log) || node.has("while"),
        is_traced: false,
        distinct: node.flag("distinct", loader.log),
        is_asked_by_member: false,
        rules: ChoiceRules::default(),
        reads: ChoiceSet::default(),
    };
    choice.is_asked_by_member = member_tests::names_member(loader, node, choice.shape, owner);
    if let Some(section) = &section {
        check_conflicts(section, &choice, loader.log);
        check_order(section, &choice, loader.log);
        check_marks(section, &choice, owner, loader.log);
    }
    if loader.log.errors == errors {
        choice.ty = whole_type(loader, &choice, node);
    }
    loader.book.choices.push(choice);
    loader.choice_nodes.push(node);
    id
}

fn shape(book: &Rulebook, node: &Node, log: &mut Log) -> Shape {
    let is_list = node.flag("many", log) || node.has("count") || node.has("while");
    let over = node.has("each").then(|| each::kind(book, node).map_or(Over::List, Over::Kind));
    match over {
        None if is_list => Shape::List,
        None => Shape::Single,
        Some(over) if is_list => Shape::FamilyOfLists(over),
        Some(over) => Shape::Family(over),
    }
}

fn check_conflicts(section: &Section<'_>, choice: &Choice, log: &mut Log) {
    if section.node.flag("many", log) {
        section.forbid(&["count"], "`many` allows any number of entries", log);
        section.forbid(&["optional"], "a list of any length can be empty already", log);
    }
    if choice.optional {
        section.forbid(&["default"], "an optional choice that is left out is `none`", log);
    }
    if section.lacks("roll") {
        section.forbid(&["free"], "nothing is rolled", log);
    }
    roll_tables::check_conflicts(section, log);
    if choice.distinct && choice.shape == Shape::Single && section.is_clean() {
        section.forbid(&["distinct"], "there is only one answer; `count`, `many` or `each` makes it a list", log);
    }
    if choice.is_asked_by_member {
        section.forbid(&["arrange"], "`when` leaves some members out, and an arrangement fills them all", log);
    }
    section.forbid_without("each", &["as"], log);
    section.forbid_without("where", &["message"], log);
    if matches!(choice.shape, Shape::Single | Shape::FamilyOfLists(_)) && section.is_clean() {
        section.forbid(&["arrange"], "it needs either `each` or `count`, to have places to arrange numbers in", log);
    }
}

/// The keys that matter only in play.
fn check_marks(section: &Section<'_>, choice: &Choice, owner: Option<KindId>, log: &mut Log) {
    if owner.is_some() {
        section.forbid(&["once"], "only a whole choice of the character can be made once", log);
    }
    let is_one_number = choice.shape == Shape::Single && matches!(choice.answer, Type::Number | Type::Any);
    if owner.is_some() || choice.takes {
        section.forbid(&["starting"], "it marks a figure of the character, such as its money", log);
    }
    if owner.is_none() || !is_one_number {
        section.forbid(&["copies"], "it marks a number that an option asks for, such as `choose.quantity`", log);
    }
    let is_one_yes_or_no = choice.shape == Shape::Single && matches!(choice.answer, Type::Bool | Type::Any);
    if owner.is_none() || !is_one_yes_or_no {
        section.forbid(
            &["gift_default"],
            "it goes on a yes/no that an option asks for, such as `choose.equipped`",
            log,
        );
    }
}

/// The keys of a list in order.
fn check_order(section: &Section<'_>, choice: &Choice, log: &mut Log) {
    let id = &choice.about.id;
    let mut report = |code, node: &Node, message: String, help: &str| {
        log.push(Diagnostic::new(code, message).at(&node.key).help(help));
    };
    if let Some(test) = section.get("while") {
        if let Some(length) = section.get("count").or(section.get("many")) {
            let message = format!("`{}` does not belong here: `while` decides how long the list is", length.key.text());
            report(Code::ConflictingKeys, length, message, "write the most entries that it can have as `most = 7`");
        } else if section.lacks("most") {
            let message = format!("`{id}` does not say where it must stop");
            report(Code::MissingKey, test, message, "add the most entries that it can have, such as `most = 7`");
        }
        if let Some(order) = section.get("in_order").filter(|order| matches!(order.data, Data::Bool(false))) {
            report(Code::ConflictingKeys, order, "a list with `while` is always in order".into(), "remove `in_order`");
        }
    } else if let Some(most) = section.get("most")
        && section.lacks("while")
    {
        let help = "add `while`; for a list that may be shorter, use `count` with `optional = true`";
        report(Code::ConflictingKeys, most, "`most` does not belong here: there is no `while`".into(), help);
    } else if let Some(order) = section.get("in_order")
        && choice.in_order
        && !choice.shape.has_entries()
        && section.is_clean()
    {
        let message = format!("`in_order` does not belong here: `{id}` is not a list");
        report(Code::ConflictingKeys, order, message, "make it one with `count`, `many = true` or `while`");
    }
    if choice.in_order {
        section.forbid(&["arrange"], "the numbers of an arrangement are placed all at once, not in order", log);
    }
}

/// The type that formulas see.
fn whole_type(loader: &Loader<'_>, choice: &Choice, node: &Node) -> Type {
    let answer = choice.answer.clone().maybe_if(choice.may_be_nothing);
    let member = if choice.shape.has_entries() {
        answer.list()
    } else {
        answer.maybe_if(choice.optional || choice.is_asked_by_member)
    };
    let whole = match choice.shape {
        Shape::List => return member,
        Shape::Single => member,
        Shape::Family(over) | Shape::FamilyOfLists(over) => match over {
            Over::Kind(kind) => member.keyed_by(Type::of_kind(kind)),
            Over::List if has_misspelt_each(loader, node) => Type::Any,
            Over::List => member.list(),
        },
    };
    whole.maybe_if(node.has("when") && !choice.is_asked_by_member)
}

/// A figure, a list with no `as`, or a lone word that is no kind and no other name is a mistake, which is reported later.
fn has_misspelt_each(loader: &Loader<'_>, node: &Node) -> bool {
    let Some(each) = node.get("each") else { return false };
    let Some(each) = each.as_text() else { return !(each.is_list() && node.has("as")) };
    let is_defined = ["choice", "value"].iter().any(|section| loader.sections.find(section, each).is_some());
    each.chars().all(|c| c.is_alphanumeric() || c == '_') && !is_defined
}

/// The type of one answer. Keys that do not go with it are reported.
fn answer_type(book: &Rulebook, section: &Section<'_>, implied: Option<Type>, log: &mut Log) -> Type {
    let ty = implied.or_else(|| stated_type(book, section, log)).unwrap_or(Type::Any);
    let is_on_table = section.node.has("rows") || (section.node.has("roll") && section.is_misspelt("rows"));
    if !is_on_table && !matches!(ty, Type::Any | Type::Number) {
        let reason = if section.node.has("pick") {
            "the answer is an option; to roll for one, add `rows` that say which option each roll gives"
        } else {
            "the answer is not a number"
        };
        section.forbid(&NUMBERING, reason, log);
    }
    if !matches!(ty, Type::Any | Type::Option(_)) {
        section.forbid(&["where"], "the answer is not an option; use `range`, or a `[rule.*]`", log);
    }
    ty
}

fn stated_type(book: &Rulebook, section: &Section<'_>, log: &mut Log) -> Option<Type> {
    if let Some(pick) = section.get("pick") {
        section.forbid(&["type"], "`pick` says what the answer is", log);
        return types::kinds(book, pick, log).map(Type::Option);
    }
    if let Some(node) = section.get("type") {
        let ty = types::named(book, node, log);
        if matches!(ty, Type::Any | Type::Number | Type::Text | Type::Bool | Type::Option(_)) {
            return Some(ty);
        }
        let error = Diagnostic::new(Code::WrongType, "a choice is a number, text, yes/no or an option").at(&node.span);
        log.push(error.help("for a list, add `many = true` or a `count`; to roll dice, use `roll`"));
    } else if NUMBERING.iter().any(|key| section.node.has(key)) {
        return Some(Type::Number);
    } else if section.is_clean() {
        let key = &section.node.key;
        let error = Diagnostic::new(Code::MissingKey, format!("`{}` does not say what is chosen", key.text())).at(key);
        log.push(error.help("add `pick = \"a kind\"`, `roll = \"dice\"` or `type = \"number\"`"));
    }
    None
}
