//! `a.b` and `a[b]`. Either gives `none` when `a` is `none`.

use super::{Checked, Checker, invalid, lists, mismatch, names, terms};
use crate::{
    diagnostic::{Code, Diagnostic},
    model::{About, Access, Formula, KindId, Op, OptionId, Rulebook, Type},
    syntax::expr::{Expr, Name},
};

/// The fields and choices that a dot can reach on options of these kinds.
fn members<'a>(book: &'a Rulebook, kinds: &'a [KindId]) -> impl Iterator<Item = &'a About> + Clone {
    kinds.iter().flat_map(|&kind| {
        let choices = book[kind].parameters.values().filter_map(|same| same.first()).map(|&choice| &book[choice].about);
        book[kind].fields.iter().map(|field| &field.about).chain(choices)
    })
}

pub(super) fn field(checker: &mut Checker<'_>, target: &Expr, name: &Name) -> Checked {
    if let Some(kind) = target.as_name().and_then(|name| names::bare_kind(checker, name)) {
        return option_of_kind(checker, target, kind, name);
    }
    let (formula, ty) = checker.infer(target, &Type::Any);
    let (op, result) = match ty.present() {
        Type::Any => (Op::Column(formula.into(), 0), Type::Any),
        Type::Option(kinds) => option_field(checker, formula, kinds, name),
        Type::Map(key, member) if matches!(**key, Type::Option(_)) => {
            let (op, _) = terms::text(checker, &name.text, &name.span, key);
            (entry(checker.book, formula, Formula { op, span: name.span.clone() }), (**member).clone())
        }
        Type::Row(columns) => column(checker, formula, columns, name),
        Type::List(entry) if let Type::Option(kinds) = &**entry => entries_of_kind(checker, formula, kinds, name),
        other => checker.fail(has_no_fields(checker.book, &formula, other, name)),
    };
    (op, result.maybe_if(ty.is_maybe()))
}

/// `ability.str`
fn option_of_kind(checker: &mut Checker<'_>, target: &Expr, kind: KindId, name: &Name) -> Checked {
    let book = checker.book;
    let id = &book[kind].about.id;
    checker.log.refer(&target.span, &book[kind].about, || "a kind of option".into());
    let is_field = members(book, &[kind]).any(|member| member.id == name.text);
    if is_field && book.options_named(&[kind], &name.text).is_empty() {
        let message = format!("`{id}` is a kind, and nothing here says which {id} is meant");
        let error = Diagnostic::new(Code::UnknownName, message).at(&target.span);
        return checker.fail(error.help(format!("use a choice that picks one, or add `each = \"{id}\"`")));
    }
    terms::text(checker, &name.text, &name.span, &Type::of_kind(kind))
}

/// `progress[level].attack`
fn column(checker: &mut Checker<'_>, row: Formula, columns: &[(String, Type)], name: &Name) -> Checked {
    if let Some(at) = columns.iter().position(|(column, _)| *column == name.text) {
        return (Op::Column(row.into(), at), columns[at].1.clone());
    }
    checker.log.offer(&name.text, columns.iter().map(|(column, ty)| (column, checker.book.describe(ty))));
    let error = Diagnostic::new(Code::UnknownField, format!("`{}` has no `{}`", row.text(), name.text))
        .at(&name.span)
        .label_if(mismatch::definition(checker.book, &row), "it is defined here");
    checker.fail(error.suggest(&name.text, columns.iter().map(|(column, _)| column.as_str())))
}

/// `equipment.weapon`
fn entries_of_kind(checker: &mut Checker<'_>, list: Formula, kinds: &[KindId], name: &Name) -> Checked {
    let book = checker.book;
    let Name { text: name, span } = name;
    if let Some(&kind) = kinds.iter().find(|&&kind| book[kind].about.id == *name) {
        return (Op::OfKind(list.into(), kind), Type::of_kind(kind).list());
    }
    let each = lists::spare_name(book);
    let gathered = format!("{each}.{name} for {each} in {}", mismatch::operand(&list));
    let is_number = |&kind: &KindId| access(book, kind, name).is_some_and(|member| member.types == [Type::Number]);
    let example = if kinds.iter().all(is_number) { format!("sum({gathered})") } else { format!("[{gathered}]") };
    let mut error =
        Diagnostic::new(Code::UnknownField, format!("`{}` is a list, which has no `{name}`", list.text())).at(span);
    error = if kinds.iter().any(|&kind| access(book, kind, name).is_some()) {
        error.help(format!("go through its entries, as in `{example}`"))
    } else {
        checker.log.suggest(error, name, kinds.iter().map(|&kind| &book[kind].about))
    };
    checker.fail(error)
}

fn has_no_fields(book: &Rulebook, formula: &Formula, ty: &Type, name: &Name) -> Diagnostic {
    let message = format!("`{}` is {}, which has no `{}`", formula.text(), book.describe(ty), name.text);
    let help = if matches!(ty, Type::Table(_)) {
        "look up a row first, as in `table[3].column`"
    } else {
        "remove the dot and what follows it"
    };
    Diagnostic::new(Code::UnknownField, message)
        .at(&name.span)
        .label_if(mismatch::definition(book, formula), "it is defined here")
        .help(help)
}

/// What a name after a dot reads on the options of one kind.
struct Member<'b> {
    access: Access,
    /// Options that each have a choice of this id may each give it a type.
    types: Vec<Type>,
    /// Its definition and the type given there, unless every option has it.
    definition: Option<(&'b About, &'b Type)>,
}

fn access<'b>(book: &'b Rulebook, kind: KindId, name: &str) -> Option<Member<'b>> {
    let kind = &book[kind];
    if let Some((at, field)) = kind.fields.iter().enumerate().find(|(_, field)| field.about.id == name) {
        let definition = Some((&field.about, &field.ty));
        return Some(Member { access: Access::Field(at), types: vec![field.ty.clone()], definition });
    }
    if let Some(choices) = kind.parameters.get(name) {
        let first = choices[0];
        let is_shared = kind.behaviour.parameters.contains(&first);
        let types = choices.iter().map(|&choice| book[choice].ty.clone().maybe_if(!is_shared)).collect();
        let definition = Some((&book[first].about, &book[first].ty));
        return Some(Member { access: Access::Parameter(first), types, definition });
    }
    if name == "grants" {
        let entry = if kind.granted.is_empty() { Type::Any } else { Type::Option(kind.granted.clone()) };
        return Some(Member { access: Access::Grants, types: vec![entry.list()], definition: None });
    }
    let access = match name {
        "id" => Access::Id,
        "name" => Access::Name,
        "description" => Access::Description,
        _ => return None,
    };
    Some(Member { access, types: vec![Type::Text], definition: None })
}

/// `race.speed`
fn option_field(checker: &mut Checker<'_>, target: Formula, kinds: &[KindId], name: &Name) -> Checked {
    let book = checker.book;
    let mut accesses = Vec::new();
    let mut types = Vec::new();
    for &kind in kinds {
        let Some(member) = access(book, kind, &name.text) else { continue };
        if let Some((about, ty)) = member.definition {
            checker.log.refer(&name.span, about, || book.describe(ty));
        }
        accesses.push((kind, member.access));
        types.extend(member.types);
    }
    if accesses.is_empty() {
        return unknown_field(checker, &target, kinds, name);
    }
    let Some(ty) = types.iter().try_fold(Type::Any, |all, ty| all.join(ty)) else {
        let message = format!("`{}` is not the same sort of thing for every {}", name.text, book.kind_names(kinds));
        let error = Diagnostic::new(Code::TypeMismatch, message).at(&name.span);
        return checker.fail(error.help("give it one type everywhere, or use different names"));
    };
    let some_lack_it = accesses.len() < kinds.len();
    (Op::Field(target.into(), accesses), ty.maybe_if(some_lack_it))
}

fn unknown_field(checker: &mut Checker<'_>, target: &Formula, kinds: &[KindId], name: &Name) -> Checked {
    let book = checker.book;
    let Name { text: name, span } = name;
    let error =
        Diagnostic::new(Code::UnknownField, format!("no {} has a field `{name}`", book.kind_names(kinds))).at(span);
    let error = if book.options_named(kinds, name).len() == 1 {
        error.help(format!("to ask whether it is that option, write `{} == '{name}'`", target.text()))
    } else if let Some(granted) = granted_by(book, kinds, name) {
        let kind = &book[book[granted].kind].about.id;
        error.help(format!(
            "`{name}` is granted; test for it with `has('{name}')`, and find it with its answers among `taken({kind})`"
        ))
    } else {
        checker.log.suggest(error, name, members(book, kinds))
    };
    checker.fail(error)
}

/// The option of this id that some option of these kinds grants.
fn granted_by(book: &Rulebook, kinds: &[KindId], id: &str) -> Option<OptionId> {
    let grants = book.options_of(kinds).flat_map(|option| book.grants_of(option));
    grants.filter_map(|grant| book[grant].options.first().copied()).find(|&granted| book[granted].about.id == id)
}

/// A member of a family over a kind is worked out alone, so members can read one another.
fn entry(book: &Rulebook, target: Formula, key: Formula) -> Op {
    match target.op {
        Op::Value(value) if book[value].kind().is_some() => Op::Member(value, key.into()),
        _ => Op::Index(target.into(), key.into()),
    }
}

pub(super) fn index(checker: &mut Checker<'_>, target: &Expr, key: &Expr, hint: &Type) -> Checked {
    let (formula, ty) = lists::source(checker, target, hint);
    let (wanted, result) = match ty.present() {
        Type::Any => (&Type::Any, &Type::Any),
        Type::Map(key, entry) => (&**key, &**entry),
        Type::Table(entry) | Type::List(entry) => (&Type::Number, &**entry),
        other => {
            checker.wrong_type(&formula, other, "a table, a family or a list", "remove the square brackets");
            return invalid();
        }
    };
    let key = checker.expect(key, wanted);
    (entry(checker.book, formula, key), result.clone().maybe_if(ty.is_maybe()))
}
