//! The few figures that stand for a character, on a stat line or a party page.

use super::{
    Cell, Section,
    cells::{self, Detail, Filler, Member, Setting},
    everything, fill,
};
use crate::{
    diagnostic::one_line,
    evaluate::{Evaluator, Frame},
    model::{Choice, Part, Ruleset, SheetSection, Style, Type, Value},
};

/// Text longer than this is something to read, and no figure to look up.
const LONGEST: usize = 60;

pub(super) struct Figure {
    pub label: String,
    pub cell: Cell,
}

/// Figures under a heading.
pub(super) struct Group {
    pub heading: String,
    pub style: Style,
    pub figures: Vec<Figure>,
}

/// What a part shows for each of its members, labelled by the member.
pub(super) fn of_members(evaluator: &Evaluator<'_>, part: &Part) -> Vec<Figure> {
    if evaluator.holds(part.item.when.as_ref(), &Frame::TOP) != Some(true) {
        return vec![];
    }
    let mut filler = Filler::new(evaluator, Detail::Text);
    let figure = |member: &Member| {
        if part.item.content.as_ref().is_some_and(|content| evaluator.look(content, &member.frame()).is_nothing()) {
            return None;
        }
        let cell = filler.cell(&part.item, &member.frame(), Setting::default())?;
        let label = one_line(&evaluator.ruleset.show(&member.value));
        (cell.blank || !cell.text.is_empty()).then_some(Figure { label, cell })
    };
    cells::shown(evaluator, &part.members).iter().filter_map(figure).collect()
}

/// All that a part shows, under its own label.
pub(super) fn joined(evaluator: &Evaluator<'_>, part: &Part) -> Option<Figure> {
    let members = of_members(evaluator, part);
    let texts: Vec<_> = members.iter().map(|member| member.cell.text.as_str()).collect();
    let cell = if members.first()?.cell.blank { Cell::space() } else { Cell::plain(&texts.join(&part.between)) };
    Some(Figure { label: one_line(&part.item.label), cell })
}

/// Where the author has not chosen: the boxes and short facts of the sheet.
pub(super) fn usual(evaluator: &Evaluator<'_>) -> Vec<Group> {
    let layout = &evaluator.ruleset.layout;
    let mut filler = Filler::new(evaluator, Detail::Text);
    let sections: Vec<_> = if layout.sections.is_empty() {
        let values = everything::sections(&mut filler).into_iter().skip(1);
        [telling_choices(evaluator)].into_iter().chain(values).collect()
    } else {
        layout.sections.iter().flat_map(|section| as_figures(&mut filler, section)).collect()
    };
    sections.iter().map(group).filter(|group| !group.figures.is_empty()).collect()
}

/// Everyone has the same rows in a table over a whole kind, so it is their figures that tell.
fn as_figures(filler: &mut Filler<'_>, layout: &SheetSection) -> Vec<Section> {
    let mut sections = fill::groups(filler, layout);
    let members = &layout.members;
    let is_whole_kind = members.filter.is_none() && members.each.as_ref().is_some_and(|each| each.kind.is_some());
    if is_whole_kind && layout.style == Style::Table {
        for section in &mut sections {
            section.style = Style::Facts;
        }
    }
    sections
}

fn group(section: &Section) -> Group {
    let figures = match section.style {
        Style::Boxes | Style::Facts => section.rows.iter().filter_map(|row| fact(row)).collect(),
        Style::Table | Style::List | Style::Cards => names(section).into_iter().collect(),
        Style::Notes => vec![],
    };
    Group { heading: section.name.clone(), style: section.style, figures }
}

fn fact(row: &[Cell]) -> Option<Figure> {
    let text = Section::fact(row);
    let is_short = (1..=LONGEST).contains(&text.chars().count());
    (is_short && text != "none").then(|| Figure { label: row[0].text.clone(), cell: Cell::plain(&text) })
}

/// What a list or a table has rows for.
fn names(section: &Section) -> Option<Figure> {
    let names: Vec<_> = section.rows.iter().map(|row| row[0].text.as_str()).filter(|name| !name.is_empty()).collect();
    let label = if section.group.is_empty() { &section.name } else { &section.group };
    (!names.is_empty()).then(|| Figure { label: label.clone(), cell: Cell::plain(&names.join(", ")) })
}

/// The choices that say something by themselves.
fn telling_choices(evaluator: &Evaluator<'_>) -> Section {
    let ruleset = evaluator.ruleset;
    let title = fill::title(evaluator);
    let mut section = Section::new("Choices", Style::Facts);
    for &id in ruleset.schedule.order.iter().filter(|&&id| !is_raw_material(ruleset, &ruleset[id])) {
        let name = Cell::plain(&ruleset[id].about.name);
        match evaluator.choice(id) {
            Value::None | Value::Unknown => {}
            Value::Map(members) => {
                let given = members.entries.iter().filter(|(_, answer)| answer.is_there());
                let row = |(member, answer): &(Value, Value)| {
                    vec![Cell::plain(&ruleset.show(member)), Cell::plain(&ruleset.show(answer))]
                };
                section.rows.extend(given.map(row));
            }
            answer if one_line(&ruleset.show(answer)) == title => {}
            answer => section.rows.push(vec![name, Cell::plain(&ruleset.show(answer))]),
        }
    }
    section
}

/// Whether a choice is a list of rolls, or a family of numbers that some value goes on to adjust.
fn is_raw_material(ruleset: &Ruleset, choice: &Choice) -> bool {
    let is_adjusted = |kind| ruleset.values.iter().any(|value| value.kind() == Some(kind));
    choice.answer == Type::Number && (choice.shape.has_entries() || choice.shape.kind().is_some_and(is_adjusted))
}
