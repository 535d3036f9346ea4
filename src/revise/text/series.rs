//! Adding to and taking from what commas part: a list, or the pairs in curly brackets.

use super::{Splice, indent, line_ending, line_start, next_line};
use std::ops::Range;

pub(super) struct Series<'t> {
    pub text: &'t str,
    /// From the opening bracket to the closing one.
    pub brackets: Range<usize>,
    pub items: Vec<Range<usize>>,
}

impl Series<'_> {
    /// Where the comma after an item ends, if it has one on its line.
    fn comma_after(&self, item: &Range<usize>) -> Option<usize> {
        let rest = self.text[item.end..].trim_start_matches([' ', '\t']).strip_prefix(',')?;
        Some(self.text.len() - rest.len())
    }

    /// Whether nothing but its comma and a comment shares an item's lines.
    fn stands_alone(&self, item: &Range<usize>) -> bool {
        let end = self.comma_after(item).unwrap_or(item.end);
        let rest = self.text[end..next_line(self.text, end)].trim();
        indent(self.text, item.start).is_some() && (rest.is_empty() || rest.starts_with('#'))
    }

    pub fn remove(&self, at: usize) -> Splice {
        let item = &self.items[at];
        let is_same_line = |between: Range<usize>| !self.text[between].contains('\n');
        let previous = at.checked_sub(1).map(|before| &self.items[before]);
        let range = match (previous, self.items.get(at + 1)) {
            _ if self.stands_alone(item) => line_start(self.text, item.start)..next_line(self.text, item.end),
            (_, Some(next)) if is_same_line(item.end..next.start) => item.start..next.start,
            (Some(previous), _) if is_same_line(previous.end..item.start) => previous.end..item.end,
            (None, None) if is_same_line(self.brackets.clone()) => self.brackets.start + 1..self.brackets.end - 1,
            _ => item.start..self.comma_after(item).unwrap_or(item.end),
        };
        Splice::new(range, "")
    }

    /// The new item gets a line to itself if its neighbour has one.
    pub fn insert(&self, at: usize, new: &str) -> Vec<Splice> {
        let Some(neighbour) = self.items.get(at.saturating_sub(1)) else {
            let has_room = self.text[self.brackets.clone()].starts_with("{}");
            return vec![Splice::insert(
                self.brackets.start + 1,
                if has_room { format!(" {new} ") } else { new.into() },
            )];
        };
        if !self.stands_alone(neighbour) {
            return vec![match at {
                0 => Splice::insert(neighbour.start, format!("{new}, ")),
                _ => Splice::insert(neighbour.end, format!(", {new}")),
            }];
        }
        let line = format!("{}{new},{}", indent(self.text, neighbour.start).unwrap_or(""), line_ending(self.text));
        if at == 0 {
            return vec![Splice::insert(line_start(self.text, neighbour.start), line)];
        }
        let comma = if self.comma_after(neighbour).is_some() { "" } else { "," };
        vec![Splice::insert(neighbour.end, comma), Splice::insert(next_line(self.text, neighbour.end), line)]
    }
}
