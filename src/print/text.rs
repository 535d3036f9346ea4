//! A sheet for the terminal.

use super::{
    Cell, Section, Sheet,
    columns::{WIDTH, hanging, pad, table_with_notes},
};
use crate::{diagnostic::Tone, model::Style};
use unicode_width::UnicodeWidthStr;

/// A fact narrower than this shares its line with others.
const SHORT: usize = WIDTH / 2 - 5;

impl Sheet {
    /// The sheet in 80 columns, with terminal colours if asked.
    pub fn to_text(&self, color: bool) -> String {
        let styled =
            |tone: Tone, text: String| text.lines().map(|line| tone.paint(line, color) + "\n").collect::<String>();
        let mut out = styled(Tone::Strong, hanging("", &self.title));
        out += &hanging("", &self.byline());
        out += &format!("{}\n", "─".repeat(WIDTH));
        let spaces = self.heading_spaces.iter().map(|label| Fact { label, value: "_".repeat(SHORT / 2) });
        out += &facts(spaces);
        out.extend(self.notices.iter().map(|notice| styled(Tone::Warning, hanging("! ", notice))));
        for (at, section) in self.written_sections().enumerate() {
            if at > 0 || !self.notices.is_empty() || !self.heading_spaces.is_empty() {
                out.push('\n');
            }
            if !section.is_continued {
                out += &styled(Tone::Note, hanging("", &section.name));
            }
            if !section.group.is_empty() {
                out += &styled(Tone::Strong, hanging("  ", &section.group));
            }
            out += &section.to_text();
            out.extend(section.asides.iter().map(|aside| hanging("  * ", aside)));
            if section.is_form {
                out += &format!("  {}\n", "_".repeat(WIDTH - 2)).repeat(section.lines);
            }
        }
        out.extend(self.attributions.iter().map(|notice| format!("\n{}", hanging("", notice))));
        out
    }
}

impl Section {
    fn to_text(&self) -> String {
        let rows = self.written_rows().into_iter();
        match self.style {
            Style::Table => {
                let mut texts = vec![self.columns.clone()];
                let mut notes = vec![""];
                for row in rows {
                    texts.push(row.iter().map(|cell| cell.text.clone()).collect());
                    notes.push(&row[0].note);
                }
                table_with_notes(&texts, &notes)
            }
            Style::List | Style::Cards => rows.map(bullet).collect(),
            Style::Facts | Style::Boxes | Style::Notes => facts(rows.map(Fact::of)),
        }
    }
}

fn bullet(row: &[Cell]) -> String {
    let label = &row[0].text;
    let rest = Section::rest(row, "; ");
    let colon = if label.is_empty() || rest.is_empty() { "" } else { ": " };
    hanging("  - ", &format!("{label}{colon}{rest}"))
}

struct Fact<'a> {
    label: &'a str,
    value: String,
}

impl<'a> Fact<'a> {
    fn of(row: &'a [Cell]) -> Self {
        Self { label: &row[0].text, value: Section::fact(row) }
    }
}

/// Facts one above another.
struct Stack<'a> {
    facts: &'a [Fact<'a>],
    label_width: usize,
    value_width: usize,
}

impl<'a> Stack<'a> {
    fn of(facts: &'a [Fact<'a>]) -> Self {
        let label_width = facts.iter().map(|fact| fact.label.width()).max().unwrap_or(0);
        let value_width = facts.iter().map(|fact| fact.value.width()).max().unwrap_or(0);
        Self { facts, label_width, value_width }
    }

    fn line(&self, line: usize) -> Option<String> {
        let fact = self.facts.get(line)?;
        Some(format!("  {}  {}  ", pad(fact.label, self.label_width), pad(&fact.value, self.value_width)))
    }
}

/// Short facts go in as many columns as fit, read downwards. Long ones follow, a line each.
fn facts<'a>(facts: impl Iterator<Item = Fact<'a>>) -> String {
    let (short, long): (Vec<_>, Vec<_>) = facts.partition(|fact| fact.label.width() + fact.value.width() < SHORT);
    let split = |columns| short.chunks(short.len().div_ceil(columns).max(1)).map(Stack::of).collect::<Vec<_>>();
    let fits = |stacks: &Vec<Stack<'_>>| {
        stacks.iter().map(|stack| stack.label_width + stack.value_width + 6).sum::<usize>() <= WIDTH + 2
    };
    let stacks = [3, 2].into_iter().map(split).find(fits).unwrap_or_else(|| split(1));
    let mut out = String::new();
    for line in 0..stacks.first().map_or(0, |stack| stack.facts.len()) {
        out += stacks.iter().filter_map(|stack| stack.line(line)).collect::<String>().trim_end();
        out.push('\n');
    }
    let indent = Stack::of(&long).label_width.max(stacks.first().map_or(0, |stack| stack.label_width));
    for Fact { label, value } in &long {
        out += &if indent > SHORT {
            hanging("  ", &format!("{label}: {value}"))
        } else {
            hanging(&format!("  {}  ", pad(label, indent)), value)
        };
    }
    out
}
