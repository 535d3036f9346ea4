//! Filling in a layout for one character.

use super::{
    Cell, Section, Sheet, attributions,
    cells::{self, Detail, Filler, Member, Setting},
    everything, in_play, notes,
};
use crate::{
    character::Evaluation,
    diagnostic::{one_line, words},
    evaluate::{Evaluator, Frame},
    model::{Item, SheetSection, Step, Style, Value},
};

pub(super) const UNNAMED: &str = "Unnamed character";

/// The ruled lines of a section for notes, unless it says.
pub(super) const NOTE_LINES: usize = 3;

pub(super) fn sheet(evaluation: &Evaluation<'_>, detail: Detail) -> Sheet {
    let ruleset = evaluation.character.ruleset;
    let layout = &ruleset.layout;
    let evaluator = &evaluation.evaluator();
    let mut filler = Filler::new(evaluator, detail);
    let mut sections = if layout.shows_everything() {
        everything::sections(&mut filler)
    } else {
        layout.sections.iter().flat_map(|section| groups(&mut filler, section)).collect()
    };
    if layout.player_notes {
        notes::add(&evaluation.character, &mut sections);
    }
    in_play::add(evaluation, &mut sections);
    sections.retain(|section| !section.rows.is_empty() || section.style == Style::Notes);
    Sheet {
        title: title(evaluator),
        subtitle: subtitle(evaluator),
        game: one_line(&ruleset.name),
        status: evaluation.status().to_string(),
        notices: notices(evaluation, evaluator).iter().map(|notice| one_line(notice)).collect(),
        sections,
        attributions: attributions(ruleset).into_iter().collect(),
        is_live: detail == Detail::Marks,
        heading_spaces: vec![],
    }
}

pub(super) fn subtitle(evaluator: &Evaluator<'_>) -> String {
    let subtitle = evaluator.ruleset.layout.subtitle.as_ref();
    subtitle.map_or(String::new(), |text| one_line(&evaluator.text(text, &Frame::TOP)))
}

pub(super) fn title(evaluator: &Evaluator<'_>) -> String {
    given_title(evaluator).unwrap_or_else(|| UNNAMED.into())
}

/// Without a title in the layout, the first answer that is text will do, unless only a table can give it.
pub(super) fn given_title(evaluator: &Evaluator<'_>) -> Option<String> {
    let ruleset = evaluator.ruleset;
    let mut decisions = ruleset
        .schedule
        .order
        .iter()
        .filter(|&&choice| ruleset[choice].rules.rows.is_none() || ruleset[choice].free)
        .map(|&choice| evaluator.decision(choice));
    let title = match &ruleset.layout.title {
        Some(title) => evaluator.text(title, &Frame::TOP),
        None => decisions
            .find(|decision| matches!(decision, Value::Text(_)))
            .map_or(String::new(), |text| ruleset.show(text)),
    };
    (!title.trim().is_empty()).then(|| one_line(&title))
}

pub(super) fn notices(evaluation: &Evaluation<'_>, evaluator: &Evaluator<'_>) -> Vec<String> {
    let mut notices = Vec::new();
    for problem in evaluation.problems() {
        notices.push(format!("{}: {}", words::title(&problem.severity().to_string()), problem.message()));
    }
    for (fault, _) in evaluator.take_faults() {
        if let Some(span) = fault.span()
            && evaluation.problems().iter().all(|known| known.span() != Some(span))
        {
            notices.push(format!("The layout has a fault at {}: {}", span.place(), fault.message()));
        }
    }
    let open = evaluation.open_in_detail();
    if !open.is_empty() {
        notices.push(format!("Still to be decided: {}", open.join(", ")));
    }
    for waiver in &evaluation.character.waivers {
        notices.push(format!("The GM waives {}: {}", waiver.culprit.name(evaluator.ruleset), waiver.reason));
    }
    notices
}

/// What a step shows when it is done, as labels and texts.
pub(crate) fn step_summary(evaluator: Evaluator<'_>, step: &Step) -> Vec<(String, String)> {
    let mut filler = Filler::new(&evaluator, Detail::Text);
    step.show
        .iter()
        .filter_map(|item| Some((one_line(&item.label), filler.cell(item, &Frame::TOP, Setting::default())?.text)))
        .collect()
}

/// A section with its headings, and no rows yet.
pub(super) fn empty(layout: &SheetSection) -> Section {
    let is_column = |item: &&Item| !(item.is_note && layout.style == Style::Table);
    Section {
        half_width: layout.half_width,
        new_page: layout.new_page,
        columns: layout.items.iter().filter(is_column).map(|item| one_line(&item.label)).collect(),
        lines: if layout.style == Style::Notes { layout.lines.unwrap_or(NOTE_LINES) } else { 0 },
        ..Section::new(&layout.about.name, layout.style)
    }
}

/// A section, in one piece for each of its groups. One that does not apply has none.
pub(super) fn groups(filler: &mut Filler<'_>, layout: &SheetSection) -> Vec<Section> {
    let evaluator = filler.evaluator;
    if evaluator.holds(layout.when.as_ref(), &Frame::TOP) != Some(true) {
        return vec![];
    }
    let mut groups = vec![empty(layout)];
    if layout.has_row_for_each_item() {
        let setting = Setting { roll: layout.roll.as_ref(), ..Setting::default() };
        let row = |item: &Item| Some(vec![Cell::plain(&item.label), filler.cell(item, &Frame::TOP, setting)?]);
        groups[0].rows = layout.items.iter().filter_map(row).collect();
    } else if !layout.items.is_empty() {
        for member in cells::shown(evaluator, &layout.members) {
            let heading = layout.group_by.as_ref().map(|text| one_line(&evaluator.text(text, &member.frame())));
            let row = member_row(filler, layout, &member);
            group_called(&mut groups, layout, heading.unwrap_or_default()).rows.push(row);
        }
    }
    for group in groups.iter_mut().filter(|group| group.style == Style::Table) {
        drop_empty_columns(group);
    }
    let last = groups.len() - 1;
    groups[last].asides = filler.take_asides();
    groups
}

fn group_called<'g>(groups: &'g mut Vec<Section>, layout: &SheetSection, heading: String) -> &'g mut Section {
    if groups[0].rows.is_empty() {
        groups[0].group.clone_from(&heading);
    }
    let at = groups.iter().position(|group| group.group == heading).unwrap_or(groups.len());
    if at == groups.len() {
        groups.push(Section { group: heading, is_continued: true, new_page: false, ..empty(layout) });
    }
    &mut groups[at]
}

fn member_row(filler: &mut Filler<'_>, layout: &SheetSection, member: &Member) -> Vec<Cell> {
    let name = if member.value.is_none() { String::new() } else { filler.evaluator.ruleset.show(&member.value) };
    let setting = Setting { row: &name, each: layout.members.each.as_ref(), roll: layout.roll.as_ref() };
    let mut row = Vec::new();
    let mut notes = Vec::new();
    for item in &layout.items {
        // A row of a table has several figures, so a note on one must say which.
        let figure = format!("{name} {}", item.label.to_lowercase());
        let setting = if layout.style == Style::Table { Setting { row: &figure, ..setting } } else { setting };
        let cell = filler.cell(item, &member.frame(), setting).unwrap_or_default();
        if !item.is_note || layout.style != Style::Table {
            row.push(cell);
        } else if !cell.text.is_empty() {
            notes.push(cell.text);
        }
    }
    if row.is_empty() {
        row.push(Cell::plain(&name));
    }
    row[0].note = notes.join(" · ");
    row
}

fn drop_empty_columns(table: &mut Section) {
    for at in (1..table.columns.len()).rev() {
        if table.rows.iter().all(|row| row[at].text.is_empty() && !row[at].blank) {
            table.columns.remove(at);
            for row in &mut table.rows {
                row.remove(at);
            }
        }
    }
}
