//! A sheet to fill in by pencil. It prints only what is the same for every character.

use super::{
    Cell, Section, Sheet, attributions,
    cells::{self, Member, parts_of},
    everything::MOST_BOXES,
    fill,
};
use crate::{
    diagnostic::one_line,
    evaluate::{Evaluator, Frame},
    model::{Access, Formula, Item, KindId, Op, Ruleset, SheetSection, Style, Value},
};
use indexmap::IndexSet;

/// The lines for a list, unless its section says.
const LINES: usize = 6;
/// A kind with more options than this is left for the player to write in.
const MOST_ROWS: usize = 40;
/// The same, where only some of the options will apply.
const MOST_DOUBTFUL_ROWS: usize = 10;
/// A space, where there is only text to draw it with.
pub(super) const SPACE: &str = "______";

fn space() -> Cell {
    Cell { text: SPACE.into(), ..Cell::space() }
}

fn labelled_space(label: &str) -> Vec<Cell> {
    vec![Cell::plain(label), space()]
}

impl Sheet {
    /// The ruleset's sheet, with a space for whatever depends on the character.
    pub(crate) fn blank(ruleset: &Ruleset) -> Self {
        let nobody = Evaluator::new(ruleset, vec![Value::Unknown; ruleset.top_level], vec![]);
        let mut sections = if ruleset.layout.shows_everything() {
            everything(ruleset)
        } else {
            ruleset.layout.sections.iter().filter_map(|layout| section(&nobody, layout)).collect()
        };
        sections.retain(|section| !section.rows.is_empty() || section.lines > 0);
        for section in &mut sections {
            section.is_form = true;
        }
        Self {
            title: one_line(&ruleset.name),
            subtitle: "Character sheet".into(),
            game: String::new(),
            status: String::new(),
            notices: vec![],
            sections,
            attributions: attributions(ruleset).into_iter().collect(),
            is_live: false,
            heading_spaces: heading_spaces(ruleset).into_iter().collect(),
        }
    }
}

/// What the title and the subtitle are made of.
fn heading_spaces(ruleset: &Ruleset) -> IndexSet<String> {
    let layout = &ruleset.layout;
    let mut labels = IndexSet::new();
    if layout.title.is_none() {
        labels.insert("Name".into());
    }
    for part in layout.title.iter().chain(&layout.subtitle).flat_map(parts_of) {
        labels.extend(read_by(ruleset, part));
    }
    labels
}

/// The names of the choices and values that a formula reads.
fn read_by(ruleset: &Ruleset, formula: &Formula) -> Vec<String> {
    match &formula.op {
        Op::Field(_, accesses) if matches!(accesses[..], [(_, Access::Field(_)), ..]) => {
            vec![one_line(&ruleset.label(formula))]
        }
        Op::Choice(_) | Op::Value(_) | Op::Member(..) => vec![one_line(&ruleset.label(formula))],
        _ => formula.parts().into_iter().flat_map(|part| read_by(ruleset, part)).collect(),
    }
}

fn section(nobody: &Evaluator<'_>, layout: &SheetSection) -> Option<Section> {
    if layout.lines == Some(0) || nobody.holds(layout.when.as_ref(), &Frame::TOP) == Some(false) {
        return None;
    }
    let mut section = fill::empty(layout);
    let lines = layout.lines.unwrap_or(LINES);
    if layout.has_row_for_each_item() {
        let possible = layout.items.iter().filter(|item| nobody.holds(item.when.as_ref(), &Frame::TOP) != Some(false));
        section.rows = possible.map(|item| vec![Cell::plain(&item.label), cell(nobody, item, &Frame::TOP)]).collect();
    } else if let Some(members) = fixed_members(nobody, layout) {
        section.rows = members.iter().map(|member| member_row(nobody, layout, member)).collect();
    } else if layout.style == Style::Table {
        section.rows = vec![vec![space(); section.columns.len()]; lines];
    } else {
        section.lines = lines;
    }
    section.rows.retain(|row| !row.is_empty());
    Some(section)
}

/// The members, if they are few and the same for everyone.
fn fixed_members(nobody: &Evaluator<'_>, layout: &SheetSection) -> Option<Vec<Member>> {
    let filter = layout.members.filter.as_ref();
    let mut members = cells::ordered(nobody, &layout.members);
    members.retain(|member| nobody.holds(filter, &member.frame()) != Some(false));
    let are_certain = members.iter().all(|member| nobody.holds(filter, &member.frame()).is_some());
    let most = match layout.style {
        _ if are_certain => MOST_ROWS,
        Style::Facts | Style::Boxes | Style::Table => MOST_DOUBTFUL_ROWS,
        Style::List | Style::Cards | Style::Notes => 0,
    };
    let is_fixed = layout.members.each.as_ref().is_none_or(|each| is_the_same_for_all(&each.source));
    (is_fixed && (1..=most).contains(&members.len())).then_some(members)
}

fn member_row(nobody: &Evaluator<'_>, layout: &SheetSection, member: &Member) -> Vec<Cell> {
    let columns = layout.items.iter().filter(|item| !item.is_note || layout.style != Style::Table);
    let mut row: Vec<_> = columns.map(|item| cell(nobody, item, &member.frame())).collect();
    if let Some(label) = row.first_mut().filter(|label| label.blank)
        && !member.value.is_none()
    {
        *label = Cell::plain(&nobody.ruleset.show(&member.value));
    }
    if layout.style == Style::Facts {
        row.truncate(2);
    }
    row
}

fn cell(nobody: &Evaluator<'_>, item: &Item, frame: &Frame<'_>) -> Cell {
    let Some(content) = item.content.as_ref().filter(|content| is_the_same_for_all(content)) else { return space() };
    let is_known = parts_of(content).iter().all(|part| nobody.look(part, frame).is_known());
    if item.shows_answers || !is_known || nobody.holds(item.when.as_ref(), frame) != Some(true) {
        return space();
    }
    let value = nobody.look(content, frame);
    if value.is_none() { Cell::default() } else { Cell::plain(&nobody.ruleset.show(&value)) }
}

/// Even a value that no choice changes can be changed in play.
fn is_the_same_for_all(formula: &Formula) -> bool {
    !formula.contains(&|op| {
        matches!(op, Op::Choice(_) | Op::Value(_) | Op::Member(..) | Op::Times(..) | Op::TimesOf(..) | Op::Taken(_))
    })
}

/// As the sheet of a ruleset without sections: the single choices, each family and list, and the single values.
fn everything(ruleset: &Ruleset) -> Vec<Section> {
    let mut choices = Section::new("Choices", Style::Facts);
    let mut families = Vec::new();
    let mut lists = Vec::new();
    for choice in ruleset.schedule.order.iter().map(|&id| &ruleset[id]) {
        if choice.shape.has_members() {
            families.push(family(ruleset, &choice.about.name, choice.shape.kind()));
        } else if choice.shape.has_entries() && !choice.kinds().is_empty() {
            lists.push(family(ruleset, &choice.about.name, None));
        } else if !heading_spaces(ruleset).contains(&choice.about.name) {
            choices.rows.push(labelled_space(&choice.about.name));
        }
    }
    let mut figures = Section::new("Figures", Style::Facts);
    for value in &ruleset.values {
        if value.each.is_some() {
            families.push(family(ruleset, &value.about.name, value.kind()));
        } else {
            figures.rows.push(labelled_space(&value.about.name));
        }
    }
    let notes = Section { lines: LINES, ..Section::new("Notes", Style::Notes) };
    [vec![choices], families, vec![figures], lists, vec![notes]].concat()
}

fn family(ruleset: &Ruleset, name: &str, kind: Option<KindId>) -> Section {
    let Some(options) = kind.map(|kind| ruleset[kind].options()).filter(|options| options.len() <= MOST_ROWS) else {
        return Section { lines: LINES, half_width: true, ..Section::new(name, Style::List) };
    };
    let style = if options.len() <= MOST_BOXES { Style::Boxes } else { Style::Facts };
    let rows = options.map(|option| labelled_space(&ruleset[option].about.name)).collect();
    Section { rows, ..Section::new(name, style) }
}
