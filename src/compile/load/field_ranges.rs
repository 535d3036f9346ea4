//! The `range` of a field: `check` warns of a figure outside it. A figure that reads the character is left to a rule.

use super::Loader;
use crate::{
    compile::check::{Scope, cells},
    diagnostic::{Code, Diagnostic},
    limits,
    model::{Formula, KindId, Type, Value},
    number::Interval,
    syntax::document::Node,
};

pub(super) fn remark(loader: &mut Loader<'_>) {
    for kind in loader.book.kind_ids() {
        let Some(fields) = loader.kind_nodes[kind.index()].get("fields") else { continue };
        for at in 0..loader.book[kind].fields.len() {
            let field = fields.get(&loader.book[kind].fields[at].about.id);
            if let Some(node) = field.and_then(|field| field.get("range"))
                && let Some(range) = read(loader, &loader.book[kind].fields[at].ty.clone(), node)
            {
                remark_on_field(loader, kind, at, range, node);
            }
        }
    }
}

fn read(loader: &mut Loader<'_>, field_type: &Type, node: &Node) -> Option<Interval> {
    if !matches!(field_type.present(), Type::Number | Type::Any) {
        let error = Diagnostic::new(Code::UnknownKey, "only a field that holds one number can have a `range`");
        loader.log.push(error.at(&node.key).help("remove it, or check the figures with a `[rule.*]`"));
        return None;
    }
    let Value::Range(range) = cells::constant(&mut loader.checker(&Scope::default()), node, &Type::Range) else {
        return None;
    };
    Some(range)
}

fn remark_on_field(loader: &mut Loader<'_>, kind: KindId, at: usize, range: Interval, node: &Node) {
    let book = &loader.book;
    let field = &book[kind].fields[at];
    let written = book[kind].options().filter_map(|option| book[option].fields.get(at)?.as_ref());
    let outside = |figure: &Formula| {
        let number = figure.as_constant()?.number()?;
        if (range.lowest()..=range.highest()).contains(&number) {
            return None;
        }
        let message = format!("this `{}` is {number}, and should be {range}", field.about.id);
        let warning = Diagnostic::new(Code::OutsideRange, message).warning().at(&figure.span);
        Some(warning.label(&node.span, "the field's range").help("change the figure, or widen the range"))
    };
    let warnings = [&field.default].into_iter().chain(written).filter_map(outside);
    loader.remarks.extend(warnings.take(limits::DIAGNOSTICS));
}
