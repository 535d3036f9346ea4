//! Filling in a layout for one character.

use super::{Cell, Section, Sheet};
use crate::{
    character::Evaluation,
    diagnostic::{one_line, words},
    evaluate::{Evaluator, Frame, Reach, Standing, effects, explain, walk},
    model::{Item, Op, SheetSection, Step, Style, Value, ValueId},
};

struct Filler<'a> {
    evaluator: &'a Evaluator<'a>,
    explains: bool,
    /// The situational bonuses met in the section in hand.
    asides: Vec<String>,
}

fn label(text: &str) -> Cell {
    Cell { text: one_line(text), ..Cell::default() }
}

pub(super) fn sheet(evaluation: &Evaluation<'_>, explains: bool) -> Sheet {
    let ruleset = evaluation.character.ruleset;
    let layout = &ruleset.layout;
    let evaluator = &evaluation.evaluator();
    let mut filler = Filler { evaluator, explains, asides: vec![] };
    let mut sections = if layout.sections.is_empty() && !layout.is_bare {
        filler.default_sections()
    } else {
        layout.sections.iter().filter_map(|section| filler.section(section)).collect()
    };
    sections.retain(|section| !section.rows.is_empty() || section.style == Style::Notes);
    Sheet {
        title: title(evaluator),
        subtitle: layout.subtitle.as_ref().map_or(String::new(), |text| one_line(&evaluator.text(text, &Frame::TOP))),
        game: one_line(&ruleset.name),
        status: evaluation.status().to_string(),
        notices: notices(evaluation, evaluator).iter().map(|notice| one_line(notice)).collect(),
        sections,
    }
}

/// Without a title in the layout, the first answer that is text will do, unless it is rolled on a table.
fn title(evaluator: &Evaluator<'_>) -> String {
    let ruleset = evaluator.ruleset;
    let mut decisions = ruleset
        .schedule
        .order
        .iter()
        .filter(|&&choice| ruleset[choice].rules.rows.is_none())
        .map(|&choice| evaluator.decision(choice));
    let title = match &ruleset.layout.title {
        Some(title) => evaluator.text(title, &Frame::TOP),
        None => decisions
            .find(|decision| matches!(decision, Value::Text(_)))
            .map_or(String::new(), |text| ruleset.show(text)),
    };
    if title.trim().is_empty() { "Unnamed character".into() } else { one_line(&title) }
}

fn notices(evaluation: &Evaluation<'_>, evaluator: &Evaluator<'_>) -> Vec<String> {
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
    let mut filler = Filler { evaluator: &evaluator, explains: false, asides: vec![] };
    step.show
        .iter()
        .filter_map(|item| Some((one_line(&item.label), filler.cell(item, &Frame::TOP, "")?.text)))
        .collect()
}

impl Filler<'_> {
    /// Nothing, if the item does not apply or its value is absent.
    fn cell(&mut self, item: &Item, frame: &Frame<'_>, row: &str) -> Option<Cell> {
        let evaluator = self.evaluator;
        if evaluator.holds(item.when.as_ref(), frame) != Some(true) {
            return None;
        }
        let Some(content) = &item.content else { return Some(Cell { blank: true, ..Cell::default() }) };
        let value = evaluator.look(content, frame);
        if value.is_none() || !evaluator.meter.spend(value.size(), &content.span) {
            return None;
        }
        let parts =
            if let Op::Template(parts) = &content.op { parts.as_slice() } else { std::slice::from_ref(content) };
        for part in parts {
            let Some(id) = part.named_value() else { continue };
            let member = if let Op::Member(_, key) | Op::Index(_, key) = &part.op {
                evaluator.evaluate(key, frame)
            } else {
                Value::None
            };
            self.note_situations(id, &member, if row.is_empty() { &item.label } else { row });
        }
        let mut cell = label(&evaluator.ruleset.show_as(content, &value));
        if self.explains
            && let Some(figure) = parts.iter().find(|part| part.named_value().is_some())
            && evaluator.look(figure, frame).dice().is_some()
        {
            cell.explanation = Some(explain::formula(evaluator, figure, frame, 1).without_sources().to_string());
        }
        Some(cell)
    }

    fn note_situations(&mut self, id: ValueId, member: &Value, name: &str) {
        let ruleset = self.evaluator.ruleset;
        if ruleset[id].effects.iter().all(|&effect| ruleset[effect].situation.is_none()) {
            return;
        }
        let frame = Frame::TOP.at(member, 0);
        for one in effects::contributions(self.evaluator, id, &frame, Reach::All) {
            if one.standing != Standing::Situational || one.amount == 0.into() {
                continue;
            }
            let aside = one_line(&format!("{name} {} {}", one.change(ruleset), one.situation(self.evaluator, &frame)));
            if !self.asides.contains(&aside) {
                self.asides.push(aside);
            }
        }
    }

    fn section(&mut self, layout: &SheetSection) -> Option<Section> {
        if self.evaluator.holds(layout.when.as_ref(), &Frame::TOP) != Some(true) {
            return None;
        }
        let rows = if layout.members.each.is_none() && layout.style != Style::Table {
            layout
                .items
                .iter()
                .filter_map(|item| Some(vec![label(&item.label), self.cell(item, &Frame::TOP, "")?]))
                .collect()
        } else {
            self.member_rows(layout)
        };
        let mut section = self.finish(&layout.about.name, layout.style, rows);
        section.half_width = layout.half_width;
        section.columns = layout.items.iter().map(|item| one_line(&item.label)).collect();
        if layout.style == Style::Table {
            drop_empty_columns(&mut section);
        }
        Some(section)
    }

    fn member_rows(&mut self, layout: &SheetSection) -> Vec<Vec<Cell>> {
        let evaluator = self.evaluator;
        let members = walk::members_or_one(evaluator, layout.members.each.as_ref(), &Frame::TOP);
        let known = members.iter().enumerate().filter(|(_, member)| !member.is_unknown());
        let mut frames: Vec<_> = known.map(|(index, member)| Frame::TOP.at(member, index)).collect();
        frames.sort_by_cached_key(|frame| evaluator.given(layout.members.order_by.as_ref(), frame).number());
        frames.retain(|frame| {
            !layout.items.is_empty() && evaluator.holds(layout.members.filter.as_ref(), frame) == Some(true)
        });
        let row = |frame: &Frame<'_>| {
            let name = if frame.member.is_none() { String::new() } else { evaluator.ruleset.show(frame.member) };
            layout.items.iter().map(|item| self.cell(item, frame, &name).unwrap_or_default()).collect()
        };
        frames.iter().map(row).collect()
    }

    fn finish(&mut self, name: &str, style: Style, rows: Vec<Vec<Cell>>) -> Section {
        Section {
            name: one_line(name),
            style,
            half_width: false,
            columns: vec![],
            rows,
            asides: std::mem::take(&mut self.asides),
        }
    }

    fn value_row(&mut self, id: ValueId, name: &str, member: &Value, result: &Value) -> Vec<Cell> {
        self.note_situations(id, member, name);
        let mut cell = label(&self.evaluator.ruleset.show_value(id, result));
        if self.explains && result.dice().is_some() {
            cell.explanation = Some(explain::value(self.evaluator, id, member, 1).without_sources().to_string());
        }
        vec![label(name), cell]
    }

    /// The choices, then a section for each family, then the single values.
    fn default_sections(&mut self) -> Vec<Section> {
        const MOST_BOXES: usize = 8;
        let evaluator = self.evaluator;
        let ruleset = evaluator.ruleset;
        let chosen = ruleset.schedule.order.iter().filter(|&&id| !evaluator.choice(id).is_none());
        let rows = chosen.map(|&id| vec![label(&ruleset[id].about.name), label(&ruleset.show(evaluator.choice(id)))]);
        let mut sections = vec![self.finish("Choices", Style::Facts, rows.collect())];
        for id in ruleset.value_ids().filter(|&id| ruleset[id].each.is_some()) {
            let Value::Map(members) = evaluator.value(id, None) else { continue };
            let present = members.entries.iter().filter(|(_, result)| !result.is_none());
            let are_figures =
                members.entries.len() <= MOST_BOXES && present.clone().all(|(_, result)| result.dice().is_some());
            let rows =
                present.map(|(member, result)| self.value_row(id, &ruleset.show(member), member, result)).collect();
            sections.push(self.finish(
                &ruleset[id].about.name,
                if are_figures { Style::Boxes } else { Style::Facts },
                rows,
            ));
        }
        let singles =
            ruleset.value_ids().filter(|&id| ruleset[id].each.is_none() && !evaluator.value(id, None).is_none());
        let rows = singles
            .map(|id| self.value_row(id, &ruleset[id].about.name, &Value::None, evaluator.value(id, None)))
            .collect();
        sections.push(self.finish("Figures", Style::Facts, rows));
        sections.push(self.finish("Notes", Style::Notes, vec![]));
        sections
    }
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
