//! The party page: a column for each character, and a row for each figure that a referee looks up.

mod draw;

use super::{
    Cell, attributions, fill,
    summary::{self, Figure, Group},
};
use crate::{
    character::Evaluation,
    diagnostic::one_line,
    evaluate::Evaluator,
    model::{PartyRow, Style},
};
use indexmap::IndexSet;
use serde::Serialize;

/// Characters side by side, of one game or of several.
#[derive(Debug, Default, Serialize)]
pub struct Party {
    games: Vec<String>,
    members: Vec<Member>,
    blocks: Vec<Block>,
    /// Broken rules, open choices and waivers, each with whose it is.
    notices: Vec<String>,
    attributions: Vec<String>,
}

#[derive(Debug, Serialize)]
struct Member {
    name: String,
    subtitle: String,
    game: String,
    status: String,
}

#[derive(Debug, Serialize)]
struct Block {
    heading: String,
    rows: Vec<Row>,
}

#[derive(Debug, Serialize)]
struct Row {
    label: String,
    /// One for each member, who may have no such figure.
    cells: Vec<Option<Cell>>,
}

impl Party {
    pub fn of(characters: &[Evaluation<'_>]) -> Self {
        let mut party = Self::default();
        let mut notices = IndexSet::new();
        for (column, evaluation) in characters.iter().enumerate() {
            let evaluator = &evaluation.evaluator();
            let member = Member {
                name: fill::title(evaluator),
                subtitle: fill::subtitle(evaluator),
                game: one_line(&evaluator.ruleset.name),
                status: evaluation.status().to_string(),
            };
            party.add(&groups(evaluator), Column { at: column, of: characters.len() });
            let own = fill::notices(evaluation, evaluator);
            party.notices.extend(own.iter().map(|notice| one_line(&format!("{} · {notice}", member.name))));
            notices.extend(attributions(evaluator.ruleset));
            if !party.games.contains(&member.game) {
                party.games.push(member.game.clone());
            }
            party.members.push(member);
        }
        party.blocks.retain(|block| !block.rows.is_empty());
        party.attributions = notices.into_iter().collect();
        party
    }

    /// Fills one character's column. A new heading or row goes after the one that it follows for this character.
    fn add(&mut self, groups: &[Group], column: Column) {
        let mut next_block = 0;
        for group in groups {
            let known = self.blocks.iter().position(|block| block.heading == group.heading);
            let block = known.unwrap_or(next_block);
            if known.is_none() {
                self.blocks.insert(block, Block { heading: group.heading.clone(), rows: vec![] });
            }
            next_block = next_block.max(block + 1);
            let mut next_row = 0;
            for figure in &group.figures {
                if let Some(row) = self.row_elsewhere(groups, block, figure, column) {
                    row.cells[column.at] = Some(figure.cell.clone());
                } else {
                    next_row = next_row.max(self.blocks[block].put(figure, next_row, column) + 1);
                }
            }
        }
    }

    /// The row that another game has for the same figure under another heading, if the label leaves no doubt.
    fn row_elsewhere(&mut self, own: &[Group], block: usize, figure: &Figure, column: Column) -> Option<&mut Row> {
        let namesakes = own.iter().flat_map(|group| &group.figures).filter(|other| other.label == figure.label);
        if namesakes.count() > 1 || self.blocks[block].rows.iter().any(|row| row.label == figure.label) {
            return None;
        }
        let others = self.blocks.iter_mut().filter(|block| own.iter().all(|group| group.heading != block.heading));
        let mut rows = others.flat_map(|block| &mut block.rows).filter(|row| row.is_free_for(figure, column));
        let only = rows.next()?;
        if rows.next().is_none() { Some(only) } else { None }
    }
}

/// A character's place among the columns.
#[derive(Clone, Copy)]
struct Column {
    at: usize,
    of: usize,
}

impl Block {
    /// Gives the row that the figure went into, which is a new one at `next` if none has its label.
    fn put(&mut self, figure: &Figure, next: usize, column: Column) -> usize {
        let known = self.rows.iter().position(|row| row.is_free_for(figure, column));
        let at = known.unwrap_or(next);
        if known.is_none() {
            self.rows.insert(at, Row { label: figure.label.clone(), cells: vec![None; column.of] });
        }
        self.rows[at].cells[column.at] = Some(figure.cell.clone());
        at
    }
}

impl Row {
    fn is_free_for(&self, figure: &Figure, column: Column) -> bool {
        self.label == figure.label && self.cells[column.at].is_none()
    }
}

/// The figures that the game's `party` asks for, or else the usual ones.
fn groups(evaluator: &Evaluator<'_>) -> Vec<Group> {
    let rows = &evaluator.ruleset.layout.party;
    if rows.is_empty() {
        return usual_groups(evaluator);
    }
    let headed = |heading: &str| Group { heading: one_line(heading), style: Style::Facts, figures: vec![] };
    let mut groups = Vec::new();
    let mut group = headed("");
    for row in rows {
        match row {
            PartyRow::Heading(heading) => groups.push(std::mem::replace(&mut group, headed(heading))),
            PartyRow::Figures(part) if part.members.each.is_some() && !part.is_labelled => {
                group.figures.extend(summary::of_members(evaluator, part));
            }
            PartyRow::Figures(part) => group.figures.extend(summary::joined(evaluator, part)),
        }
    }
    groups.push(group);
    groups
}

/// The sheet's lists are a row each, so they share one heading.
fn usual_groups(evaluator: &Evaluator<'_>) -> Vec<Group> {
    let mut groups = Vec::new();
    let mut lists = Group { heading: "Other".into(), style: Style::List, figures: vec![] };
    for group in summary::usual(evaluator) {
        match group.style {
            Style::Facts | Style::Boxes => groups.push(group),
            Style::Table | Style::List | Style::Cards | Style::Notes => lists.figures.extend(group.figures),
        }
    }
    groups.push(lists);
    groups
}
