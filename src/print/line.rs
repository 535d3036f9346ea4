//! A character on one line.

use super::{
    fill,
    summary::{self, Group},
};
use crate::{
    character::Evaluation,
    diagnostic::one_line,
    evaluate::{Evaluator, Status},
    model::{Part, Style},
};

/// The most figures on a line that the author has not written.
const MOST_FIGURES: usize = 24;

impl Evaluation<'_> {
    /// The character as its game's stat line, with no line end.
    pub(crate) fn stat_line(&self) -> String {
        let evaluator = &self.evaluator();
        let parts = &evaluator.ruleset.layout.line;
        let mut line = if parts.is_empty() {
            usual(evaluator)
        } else {
            parts.iter().filter_map(|part| written(evaluator, part)).collect::<Vec<_>>().join("; ")
        };
        // A line such as `{name}: fighter` must not start with its colon for want of a name.
        if line.is_empty() || line.starts_with([':', ',']) {
            line.insert_str(0, &fill::title(evaluator));
        }
        if self.status() != Status::Legal {
            line += &format!(" [{}]", self.status());
        }
        one_line(&line)
    }
}

fn written(evaluator: &Evaluator<'_>, part: &Part) -> Option<String> {
    let figure = summary::joined(evaluator, part)?;
    Some(if part.is_labelled { format!("{} {}", figure.label, figure.cell.text) } else { figure.cell.text })
}

/// The title and subtitle, then the sheet's boxes; or if it has none of its own, its first facts.
fn usual(evaluator: &Evaluator<'_>) -> String {
    let mut groups = summary::usual(evaluator);
    let is_boxes = |group: &Group| group.style == Style::Boxes;
    if !evaluator.ruleset.layout.sections.is_empty() && groups.iter().any(is_boxes) {
        groups.retain(is_boxes);
    }
    let mut parts = vec![fill::subtitle(evaluator)];
    let mut room = MOST_FIGURES;
    let mut labels = Vec::new();
    for group in &groups {
        let figures = &group.figures[..group.figures.len().min(room)];
        room -= figures.len();
        let texts: Vec<_> = figures.iter().map(|figure| format!("{} {}", figure.label, figure.cell.text)).collect();
        let is_repeat = figures.iter().any(|figure| labels.contains(&&figure.label));
        labels.extend(figures.iter().map(|figure| &figure.label));
        parts.push(if is_repeat { format!("{}: {}", group.heading, texts.join(", ")) } else { texts.join(", ") });
    }
    parts.retain(|part| !part.is_empty());
    let figures = Some(parts.join("; ")).filter(|figures| !figures.is_empty());
    fill::given_title(evaluator).into_iter().chain(figures).collect::<Vec<_>>().join(": ")
}
