//! A sheet for notes and chat.

use super::{Cell, Section, Sheet, blank::SPACE};
use crate::model::Style;

/// Text that stays text: nothing in it can start a tag, a link, a table cell or emphasis.
pub(super) fn escaped(text: &str) -> String {
    let escape = |c: char| match c {
        '<' => "&lt;".into(),
        '>' => "&gt;".into(),
        '&' => "&amp;".into(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '#' | '~' | '$' | '@' => format!("\\{c}"),
        _ => String::from(c),
    };
    text.chars().map(escape).collect()
}

pub(super) fn table_row<'a>(cells: impl Iterator<Item = &'a str>) -> String {
    format!("| {} |\n", cells.map(escaped).collect::<Vec<_>>().join(" | "))
}

/// A table has no place for small print, so that follows the row's label.
fn row_with_note(row: &[Cell]) -> String {
    let mut cells: Vec<_> = row.iter().map(|cell| escaped(&cell.text)).collect();
    if !row[0].note.is_empty() {
        cells[0] += &format!(" *({})*", escaped(&row[0].note));
    }
    format!("| {} |\n", cells.join(" | "))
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

/// A paragraph of notes is not a name, to be set in bold.
fn note(row: &[Cell]) -> String {
    if row[0].text.is_empty() { format!("- {}\n", escaped(&Section::rest(row, ", "))) } else { bullet(row, ", ") }
}

impl Sheet {
    /// The sheet as Markdown.
    pub fn to_markdown(&self) -> String {
        let mut out = format!("# {}\n\n*{}*\n", escaped(&self.title), escaped(&self.byline()));
        out.extend(self.notices.iter().map(|notice| format!("\n> {}\n", escaped(notice))));
        if !self.heading_spaces.is_empty() {
            out.push('\n');
            out.extend(
                self.heading_spaces.iter().map(|label| format!("- **{}:** {}\n", escaped(label), escaped(SPACE))),
            );
        }
        for section in self.written_sections() {
            if !section.is_continued {
                out += &format!("\n## {}\n", escaped(&section.name));
            }
            if !section.group.is_empty() {
                out += &format!("\n### {}\n", escaped(&section.group));
            }
            out += &format!("\n{}", section.to_markdown());
            if section.is_form {
                out += &format!("- {}\n", escaped(&SPACE.repeat(4))).repeat(section.lines);
            }
            out.extend(section.asides.iter().map(|aside| format!("\n*{}*\n", escaped(aside))));
        }
        out.extend(self.attributions.iter().map(|notice| format!("\n*{}*\n", escaped(notice))));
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
                out.extend(rows.map(row_with_note));
                out
            }
            Style::List | Style::Cards => rows.map(|row| bullet(row, "; ")).collect(),
            Style::Notes => rows.map(note).collect(),
            Style::Facts | Style::Boxes => rows.map(|row| bullet(row, ", ")).collect(),
        }
    }
}
