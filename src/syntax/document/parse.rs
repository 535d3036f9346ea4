//! From bytes to text, and from text to a tree.

use super::{Data, Node, Table, notes, syntax_help};
use crate::{
    diagnostic::{Code, Diagnostic, Source, Span, is_plain, is_unsafe, printable},
    limits,
    number::{self, Number},
};
use std::{path::PathBuf, sync::Arc};
use toml::de::{DeTable, DeValue};

/// Reads UTF-8, or UTF-16 with a byte-order mark.
pub(crate) fn decode(name: String, path: Option<PathBuf>, bytes: &[u8]) -> Result<Arc<Source>, Diagnostic> {
    if bytes.len() > limits::FILE_BYTES {
        let error = Diagnostic::limit(&format!("bytes in `{name}`"), limits::FILE_BYTES);
        return Err(error.at(&Span::new(&Source::new(name, path, ""), 0..0)));
    }
    let (text, _, damaged) = encoding_rs::UTF_8.decode(bytes);
    let source = Source::new(name, path, text);
    let unreadable = if damaged { source.text.find(['\0', '\u{fffd}']) } else { source.text.find('\0') };
    match unreadable {
        None => Ok(source),
        Some(at) => Err(Diagnostic::new(Code::Encoding, "this file is not saved as UTF-8 text")
            .label(&Span::new(&source, at..at + 1), "this character cannot be read")
            .help("in your editor, choose Save As and set the encoding to UTF-8")),
    }
}

/// Only the first syntax error is given, because later ones are mostly its echoes.
pub(crate) fn parse(source: &Arc<Source>, layer: u16) -> Result<Node, Diagnostic> {
    // Parsing takes far more memory for each entry than the entry's bytes, so they are counted first.
    if source.text.len() > limits::FILE_ENTRIES
        && source.text.bytes().filter(|byte| matches!(byte, b',' | b'=' | b'[')).count() > limits::FILE_ENTRIES
    {
        return Err(
            Diagnostic::limit("keys and list entries in one file", limits::FILE_ENTRIES).at(&Span::new(source, 0..0))
        );
    }
    let (mut table, errors) = DeTable::parse_recoverable(&source.text);
    if let Some(first) = errors.iter().min_by_key(|error| error.span().map(|span| source.line_of(span.start))) {
        return Err(syntax_help::explain(source, first));
    }
    notes::take(table.get_mut());
    convert(DeValue::Table(table.into_inner()), Span::new(source, 0..0), layer, 0)
}

/// Reads one TOML value, such as the right side of `--set`.
pub(crate) fn parse_value(span: &Span) -> Result<Node, Diagnostic> {
    let (value, errors) = DeValue::parse_recoverable(span.text());
    if let Some(error) = errors.first() {
        return Err(Diagnostic::new(Code::TomlSyntax, format!("this cannot be read: {}", error.message()))
            .at(span)
            .help("write it as in a character file, such as `[1, 2]` or `{ id = \"name\", quantity = 2 }`"));
    }
    let source = Source::new(span.source.name.clone(), None, span.text());
    convert(value.into_inner(), Span::new(&source, 0..source.text.len()), 0, 0)
}

/// Every string passes through here, so no control character in a file reaches any output.
fn clean(text: std::borrow::Cow<'_, str>) -> String {
    if !is_plain(&text) && text.contains(is_unsafe) {
        printable(&text.replace("\r\n", "\n"))
    } else {
        text.into_owned()
    }
}

fn unusable(fraction: &Span) -> Diagnostic {
    let error = number::overflow().at(fraction);
    match fraction.text().replace('_', "").parse::<f64>() {
        Ok(number) if number.is_nan() => error.reworded(format!("`{}` is not a number", fraction.text())),
        Ok(number) if number.abs() < 1.0 => error.reworded("this number has too many decimal places to work with"),
        _ => error,
    }
}

fn convert(value: DeValue<'_>, span: Span, layer: u16, depth: usize) -> Result<Node, Diagnostic> {
    if depth > limits::NESTING {
        return Err(Diagnostic::limit("levels of nesting", limits::NESTING).at(&span));
    }
    let child = |value: toml::Spanned<DeValue<'_>>| {
        let span = Span::new(&span.source, value.span());
        convert(value.into_inner(), span, layer, depth + 1)
    };
    let data = match value {
        DeValue::String(text) => Data::Text(clean(text)),
        DeValue::Boolean(yes) => Data::Bool(yes),
        DeValue::Integer(digits) => {
            let whole = i64::from_str_radix(digits.as_str(), digits.radix());
            Data::Number(whole.map_err(|_| number::overflow().at(&span))?.into())
        }
        DeValue::Float(digits) => Data::Number(Number::parse(digits.as_str()).ok_or_else(|| unusable(&span))?),
        DeValue::Datetime(_) => Data::Text(span.text().into()),
        DeValue::Array(items) => Data::List(items.into_iter().map(child).collect::<Result<_, _>>()?),
        DeValue::Table(entries) => {
            let mut table = Table::with_capacity_and_hasher(entries.len(), Default::default());
            for (key, value) in entries {
                let node = Node { key: Span::new(&span.source, key.span()), ..child(value)? };
                table.insert(clean(key.into_inner()), node);
            }
            Data::Table(Box::new(table))
        }
    };
    Ok(Node { layer, ..Node::new(data, span) })
}
