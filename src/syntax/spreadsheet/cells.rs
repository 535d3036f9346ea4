//! Reading a cell as a spreadsheet's user would type it, into the node that TOML would have given.
//! What cannot be read here stays text, and is judged as a formula or a name like any other.

use super::{
    Cell, Spreadsheet, is_in_spreadsheet,
    numbers::{self, Mark},
};
use crate::{
    diagnostic::{Code, Diagnostic, Report, Span, words},
    number::{Interval, Number},
    syntax::document::{Data, Node},
};
use rustc_hash::FxHashSet;
use std::borrow::Cow;

/// As much of a type as says how a cell of it is written.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Form {
    Number,
    Dice,
    YesNo,
    Range,
    Text,
    /// The id or name of an option.
    Name,
    /// A formula that holds or does not.
    Test,
    /// Yes, no, a number or a word.
    Setting,
    List(Box<Form>),
    /// The id of a table, whose cells have this form.
    Table(Box<Form>),
}

impl Form {
    pub fn list(self) -> Self {
        Self::List(self.into())
    }
}

pub(crate) struct CellReader<'a> {
    pub report: &'a mut Report,
    /// The layer that the nodes belong to.
    layer: u16,
    /// The decimal mark, if the file leaves no doubt of it.
    mark: Option<Mark>,
    /// The loose names of the options that have a comma in theirs, which a list must not part.
    names_with_commas: &'a FxHashSet<String>,
}

impl<'a> CellReader<'a> {
    pub fn new(layer: u16, names_with_commas: &'a FxHashSet<String>, report: &'a mut Report) -> Self {
        Self { report, layer, mark: None, names_with_commas }
    }

    /// For cells that are typed one at a time, where `1,500` is large.
    pub fn with_decimal_point(self) -> Self {
        Self { mark: Some(Mark::Point), ..self }
    }

    /// Learns whether `1,500` is large or small from a file's other numbers. Semicolons are used with both marks.
    pub fn learn_mark(&mut self, sheet: &Spreadsheet, form_of: impl Fn(usize) -> Option<Form>) {
        let is_numeric: Vec<_> =
            (0..sheet.header.0.len()).map(|at| matches!(form_of(at), Some(Form::Number | Form::Dice))).collect();
        let cells = sheet.rows.iter().flat_map(|row| row.0.iter().zip(&is_numeric)).filter(|(_, is)| **is);
        let usual = (sheet.separator != b';').then_some(Mark::Point);
        let mut marks = cells.filter_map(|(cell, _)| numbers::mark_shown(&cell.text)).chain(usual);
        self.mark = marks.next().filter(|first| marks.all(|mark| mark == *first));
    }

    pub fn node(&self, data: Data, span: &Span) -> Node {
        Node { layer: self.layer, ..Node::new(data, span.clone()) }
    }

    /// Whether a cell holds only the dash that books print for nothing.
    pub fn is_dash(cell: &Cell) -> bool {
        ["-", "–", "—", "−", "--"].contains(&cell.text.as_str())
    }

    /// Whether some cell is a number.
    pub fn is_number(cell: &Cell) -> bool {
        [Mark::Point, Mark::Comma].into_iter().any(|mark| numbers::read(&unguarded(cell).text, mark).is_some())
    }

    pub fn read(&mut self, cell: &Cell, form: &Form) -> Node {
        let plain = if *form == Form::Text { Cow::Borrowed(cell) } else { unguarded(cell) };
        let text = || Data::Text(plain.text.clone());
        let data = match form {
            Form::Number | Form::Dice => self.figure(&plain),
            Form::Range => Ok(Data::Text(self.range(&plain).unwrap_or_else(|| "0".into()))),
            Form::YesNo => Ok(truth(&plain.text).map_or_else(text, Data::Bool)),
            Form::Setting if Self::is_number(&plain) => self.figure(&plain),
            Form::Setting => Ok(truth(&plain.text).map_or_else(text, Data::Bool)),
            Form::Text | Form::Name | Form::Test | Form::Table(_) => Ok(text()),
            Form::List(entry) => {
                let entries = self.entries(&plain, entry);
                Ok(Data::List(entries.iter().map(|part| self.read(part, entry)).collect()))
            }
        };
        // A figure stands in for one that is reported, so that it is not also found missing.
        let data = self.report.keep(data).unwrap_or(Data::Number(Number::ONE));
        self.node(data, &plain.span)
    }

    /// A range as a rule file would have it. Nothing, and a report, if it has been made a date.
    pub fn range(&mut self, cell: &Cell) -> Option<String> {
        let cell = unguarded(cell);
        self.report.keep(check_not_date(&cell))?;
        let end = |text: &str| self.number(text).ok().flatten().and_then(Number::whole);
        if let Some(only) = end(&cell.text) {
            return Some(only.to_string());
        }
        let text = cell.text.replace(['—', '‑'], "-");
        Some(match text.split_once(['-', '–']).map(|(low, high)| (end(low.trim()), high.trim())) {
            // Percentile dice show 100 as 00.
            Some((Some(low @ 1..), "00")) => format!("{low}..100"),
            Some((Some(low), high))
                if let Some(high) = end(high)
                    && Interval::parse(&text).is_none() =>
            {
                format!("{low}..{high}")
            }
            _ => text,
        })
    }

    /// The number that some text is, or if that is in doubt, the larger that it could be.
    fn number(&self, text: &str) -> Result<Option<Number>, Number> {
        match (numbers::read(text, Mark::Point), numbers::read(text, Mark::Comma), self.mark) {
            (Some(point), Some(comma), None) if point != comma => Err(if text.contains(',') { point } else { comma }),
            (point, comma, Some(Mark::Comma)) => Ok(comma.or(point)),
            (point, comma, Some(Mark::Point) | None) => Ok(point.or(comma)),
        }
    }

    /// A number, or else dice or a formula.
    fn figure(&self, cell: &Cell) -> Result<Data, Diagnostic> {
        let text = &cell.text;
        let doubt = |message: String| Diagnostic::new(Code::WrongType, message).at(&cell.span);
        let number = self.number(text).map_err(|large| {
            // Any number of decimals but three is plain.
            let shorter = text.trim_end_matches('0').trim_end_matches(['.', ',']);
            let small = if text.ends_with('0') { shorter.into() } else { format!("{text}0") };
            doubt(format!("`{text}` can be read as thousands or as decimals"))
                .help(format!("write `{large}` for the one, or `{small}` for the other"))
        })?;
        if let Some(number) = number {
            return Ok(Data::Number(number));
        }
        check_not_date(cell)?;
        if let Some(inner) = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'))
            && self.number(inner) != Ok(None)
        {
            return Err(
                doubt(format!("`{text}` can be read as {inner} or as -{inner}")).help("write it without brackets")
            );
        }
        if !text.contains(' ') && Interval::parse(text).is_some() {
            let error = doubt(format!("`{text}` is a range, but one figure is needed here"));
            return Err(error.help("write one number, or make the field's type \"range\" or \"dice\""));
        }
        Ok(Data::Text(text.clone()))
    }

    /// Semicolons and line breaks part a list. So do commas, but in text and figures only where there is no other.
    fn entries(&self, cell: &Cell, entry: &Form) -> Vec<Cell> {
        if Self::is_dash(cell) {
            return vec![];
        }
        let parts = split(cell, &[';', '\n'], entry);
        match entry {
            Form::Name => parts.iter().flat_map(|part| self.names(part)).collect(),
            Form::List(_) => parts,
            _ if cell.text.contains([';', '\n']) => parts,
            _ => split(cell, &[','], entry),
        }
    }

    /// Parts names at commas, except where two or three parts together are one option's name.
    fn names(&self, cell: &Cell) -> Vec<Cell> {
        if !cell.text.contains(',') {
            return vec![cell.clone()];
        }
        let parts = split(cell, &[','], &Form::Name);
        let mut names = Vec::new();
        let mut rest = &parts[..];
        while let Some(first) = rest.first() {
            let joined =
                |count: usize| rest[..count].iter().map(|part| part.text.as_str()).collect::<Vec<_>>().join(", ");
            let is_name = |count: &usize| self.names_with_commas.contains(&words::loose(&joined(*count)));
            let count = (2..=rest.len().min(3)).rev().find(is_name).unwrap_or(1);
            names.push(Cell { text: joined(count), span: first.span.to(&rest[count - 1].span) });
            rest = &rest[count..];
        }
        names
    }
}

/// Parts a cell at the separators that are outside brackets, and in a formula outside quotes.
fn split(cell: &Cell, separators: &[char], entry: &Form) -> Vec<Cell> {
    let has_quotes = !matches!(entry, Form::Text | Form::Name);
    let mut parts = Vec::new();
    let mut start = 0;
    let mut depth = 0_usize;
    let mut is_quoted = false;
    for (at, c) in cell.text.char_indices() {
        match c {
            '\'' if has_quotes => is_quoted = !is_quoted,
            _ if is_quoted => {}
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth = depth.saturating_sub(1),
            _ if depth == 0 && separators.contains(&c) => {
                parts.push(cell.part(start..at));
                start = at + 1;
            }
            _ => {}
        }
    }
    parts.push(cell.part(start..cell.text.len()));
    parts.retain(|part| !part.is_empty());
    parts
}

/// Without the `'` or `="..."` that keeps a spreadsheet from making a date of it.
fn unguarded(cell: &Cell) -> Cow<'_, Cell> {
    let text = &cell.text;
    if text.len() > 3 && text.starts_with("=\"") && text.ends_with('"') {
        Cow::Owned(cell.part(2..text.len() - 1))
    } else if text.starts_with('\'') && text.matches('\'').count() == 1 {
        Cow::Owned(cell.part(1..text.len()))
    } else {
        Cow::Borrowed(cell)
    }
}

fn truth(text: &str) -> Option<bool> {
    match text.to_lowercase().as_str() {
        "yes" | "y" | "true" | "x" | "1" | "✓" | "✔" => Some(true),
        "no" | "n" | "false" | "0" => Some(false),
        _ => None,
    }
}

/// Words in a cell are read as a formula, but were more likely meant as a figure. This gives advice that suits.
pub(crate) fn with_advice_for_cells(error: Diagnostic) -> Diagnostic {
    let is_unreadable = matches!(error.kind(), Code::UnknownName | Code::FormulaSyntax);
    let is_short = error.span().is_some_and(|span| span.text().len() < 4);
    if !is_unreadable || !error.span().is_some_and(is_in_spreadsheet) || (error.fix().is_some() && !is_short) {
        return error;
    }
    error.help("this cell takes a number, dice, yes or no, or a formula, as its column needs; put units and remarks in another column")
}

fn check_not_date(cell: &Cell) -> Result<(), Diagnostic> {
    if !numbers::is_date(&cell.text) {
        return Ok(());
    }
    let message =
        format!("`{}` is a date: the spreadsheet has probably made it out of a range or a fraction", cell.text);
    Err(Diagnostic::new(Code::WrongType, message)
        .at(&cell.span)
        .help("type it again as `1..3` or `0.5`, which spreadsheets leave alone, or format the column as text first"))
}
