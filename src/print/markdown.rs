//! A sheet for notes and chat.

use super::{Cell, Section, Sheet};
use crate::model::Style;

/// Text that stays text: nothing in it can start a tag, a link, a table cell or emphasis.
fn escaped(text: &str) -> String {
    let escape = |c: char| match c {
        '<' => "&lt;".into(),
        '>' => "&gt;".into(),
        '&' => "&amp;".into(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '#' | '~' | '$' | '@' => format!("\\{c}"),
        _ => String::from(c),
    };
    text.chars().map(escape).collect()
}

fn table_row<'a>(cells: impl Iterator<Item = &'a str>) -> String {
    format!("| {} |\n", cells.map(escaped).collect::<Vec<_>>().join(" | "))
}

fn bullet(row: &[Cell], between: &str) -> String {
    let label = escaped(&row[0].text);
    let rest = escaped(&Section::rest(row, between));
    if label.is_empty() || rest.is_empty() {
        format!("- **{label}{rest}**\n")
    } else {
        format!("- **{label}:** {rest}\n")
    }
}

impl Sheet {
    /// The sheet as Markdown.
    pub fn to_markdown(&self) -> String {
        let mut out = format!("# {}\n\n*{}*\n", escaped(&self.title), escaped(&self.byline()));
        out.extend(self.notices.iter().map(|notice| format!("\n> {}\n", escaped(notice))));
        for section in self.written_sections() {
            out += &format!("\n## {}\n\n{}", escaped(&section.name), section.to_markdown());
            out.extend(section.asides.iter().map(|aside| format!("\n*{}*\n", escaped(aside))));
        }
        out
    }
}

impl Section {
    fn to_markdown(&self) -> String {
        let rows = self.written_rows().into_iter();
        match self.style {
            Style::Table => {
                let mut out = table_row(self.columns.iter().map(String::as_str));
                out += &table_row(self.columns.iter().map(|_| "---"));
                out.extend(rows.map(|row| table_row(row.iter().map(|cell| cell.text.as_str()))));
                out
            }
            Style::List | Style::Cards => rows.map(|row| bullet(row, "; ")).collect(),
            Style::Facts | Style::Boxes | Style::Notes => rows.map(|row| bullet(row, ", ")).collect(),
        }
    }
}
