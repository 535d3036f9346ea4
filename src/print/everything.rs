//! The sheet of a ruleset that lays out no sections.

use super::{Cell, Section, cells::Filler, fill::NOTE_LINES};
use crate::{
    evaluate::{Evaluator, holdings},
    model::{Style, Value, ValueId},
};

/// A family with more members than this is a list of facts.
pub(super) const MOST_BOXES: usize = 8;

/// The choices, what they grant, a section for each family, and then the single values.
pub(super) fn sections(filler: &mut Filler<'_>) -> Vec<Section> {
    let evaluator = filler.evaluator;
    let ruleset = evaluator.ruleset;
    let mut choices = Section::new("Choices", Style::Facts);
    for &id in ruleset.schedule.order.iter().filter(|&&id| !evaluator.choice(id).is_none()) {
        choices.rows.push(vec![Cell::plain(&ruleset[id].about.name), Cell::plain(&ruleset.show(evaluator.choice(id)))]);
    }
    let mut sections = vec![choices, granted(evaluator)];
    sections.extend(ruleset.value_ids().filter(|&id| ruleset[id].each.is_some()).filter_map(|id| family(filler, id)));
    sections.push(single_values(filler));
    sections.push(Section { lines: NOTE_LINES, ..Section::new("Notes", Style::Notes) });
    sections
}

/// A line for each kind of option that the character has without picking it.
fn granted(evaluator: &Evaluator<'_>) -> Section {
    let ruleset = evaluator.ruleset;
    let mut section = Section::new("Granted", Style::Facts);
    for kind in ruleset.kind_ids() {
        let is_of_kind = |pick: &&Value| pick.option().is_some_and(|option| ruleset[option].kind == kind);
        let picks: Value = holdings::granted(evaluator).filter(is_of_kind).cloned().collect();
        if picks.parts() > 0 {
            section.rows.push(vec![Cell::plain(&ruleset[kind].about.name), Cell::plain(&ruleset.show(&picks))]);
        }
    }
    section
}

fn family(filler: &mut Filler<'_>, id: ValueId) -> Option<Section> {
    let evaluator = filler.evaluator;
    let ruleset = evaluator.ruleset;
    let Value::Map(members) = evaluator.value(id, None) else { return None };
    let present = members.entries.iter().filter(|(_, result)| !result.is_none());
    let are_figures = members.entries.len() <= MOST_BOXES && present.clone().all(|(_, result)| result.dice().is_some());
    let mut section = Section::new(&ruleset[id].about.name, if are_figures { Style::Boxes } else { Style::Facts });
    for (member, result) in present {
        let name = ruleset.show(member);
        section.rows.push(vec![Cell::plain(&name), filler.value_cell(id, &name, member, result)]);
    }
    section.asides = filler.take_asides();
    Some(section)
}

fn single_values(filler: &mut Filler<'_>) -> Section {
    let evaluator = filler.evaluator;
    let ruleset = evaluator.ruleset;
    let mut section = Section::new("Figures", Style::Facts);
    for id in ruleset.value_ids().filter(|&id| ruleset[id].each.is_none() && !evaluator.value(id, None).is_none()) {
        let name = &ruleset[id].about.name;
        section
            .rows
            .push(vec![Cell::plain(name), filler.value_cell(id, name, &Value::None, evaluator.value(id, None))]);
    }
    section.asides = filler.take_asides();
    section
}
