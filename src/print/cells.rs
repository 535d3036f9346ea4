//! Working out what one entry of a layout shows for one character.

use super::{Cell, answers, marks};
use crate::{
    diagnostic::one_line,
    evaluate::{Evaluator, Frame, Reach, Standing, effects, explain, walk},
    model::{Each, Formula, Item, Members, Op, Value, ValueId},
};

/// More boxes than this are no help to tick.
const MOST_TICKS: i64 = 20;

/// How much a cell holds. Each has all that the one before it has.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Detail {
    Text,
    /// What to explain and to roll for each figure.
    Marks,
    Explanations,
}

/// What an entry stands in.
#[derive(Clone, Copy, Default)]
pub(super) struct Setting<'a> {
    /// The name of its row, if that is a member's.
    pub row: &'a str,
    pub each: Option<&'a Each>,
    /// The dice of its section.
    pub roll: Option<&'a Formula>,
}

/// One member of an `each`.
pub(super) struct Member {
    pub value: Value,
    index: usize,
}

impl Member {
    pub fn frame(&self) -> Frame<'_> {
        Frame::TOP.at(&self.value, self.index)
    }
}

/// The members that are known, in the order to show them, whether or not they pass the `where`.
pub(super) fn ordered(evaluator: &Evaluator<'_>, members: &Members) -> Vec<Member> {
    let all = walk::members_or_one(evaluator, members.each.as_ref(), &Frame::TOP);
    let known = all.iter().enumerate().filter(|(_, value)| !value.is_unknown());
    let mut known: Vec<_> = known.map(|(index, value)| Member { value: value.clone(), index }).collect();
    known.sort_by_cached_key(|member| evaluator.given(members.order_by.as_ref(), &member.frame()).number());
    known
}

/// The members to show, in order. Without an `each` there is one, which is `none`.
pub(super) fn shown(evaluator: &Evaluator<'_>, members: &Members) -> Vec<Member> {
    let mut shown = ordered(evaluator, members);
    shown.retain(|member| evaluator.holds(members.filter.as_ref(), &member.frame()) == Some(true));
    shown
}

/// The parts of a text, or else the formula alone.
pub(super) fn parts_of(content: &Formula) -> &[Formula] {
    if let Op::Template(parts) = &content.op { parts } else { std::slice::from_ref(content) }
}

pub(super) struct Filler<'a> {
    pub evaluator: &'a Evaluator<'a>,
    detail: Detail,
    /// The situational bonuses met since they were last taken.
    asides: Vec<String>,
}

impl<'a> Filler<'a> {
    pub fn new(evaluator: &'a Evaluator<'a>, detail: Detail) -> Self {
        Self { evaluator, detail, asides: vec![] }
    }

    pub fn take_asides(&mut self) -> Vec<String> {
        std::mem::take(&mut self.asides)
    }

    /// Nothing, if the item does not apply or its value is absent.
    pub fn cell(&mut self, item: &Item, frame: &Frame<'_>, setting: Setting<'_>) -> Option<Cell> {
        let evaluator = self.evaluator;
        if evaluator.holds(item.when.as_ref(), frame) != Some(true) {
            return None;
        }
        let Some(content) = &item.content else { return Some(Cell::space()) };
        let value = evaluator.look(content, frame);
        if value.is_none() || !evaluator.meter.spend(value.size(), &content.span) {
            return None;
        }
        if item.shows_answers {
            return answers::text(evaluator, &value).map(|text| Cell::plain(&text));
        }
        for part in parts_of(content) {
            let Some(id) = part.named_value() else { continue };
            let member = marks::member_of(evaluator, part, frame);
            self.note_situations(id, &member, if setting.row.is_empty() { &item.label } else { setting.row });
        }
        let mut cell = Cell::plain(&evaluator.ruleset.show_as(content, &value));
        if item.ticks
            && let Some(count @ 1..=MOST_TICKS) = value.number().and_then(|number| number.whole())
        {
            cell.ticks = count as usize;
        }
        if self.detail >= Detail::Marks {
            cell.pieces = marks::pieces(evaluator, item, frame, setting);
        }
        if self.detail >= Detail::Explanations
            && let Some(figure) = parts_of(content).iter().find(|part| part.named_value().is_some())
            && evaluator.look(figure, frame).dice().is_some()
        {
            cell.explanation = Some(explain::formula(evaluator, figure, frame, 1).without_sources().to_string());
        }
        Some(cell)
    }

    /// A value, or one member of it, where no entry says how to show it.
    pub fn value_cell(&mut self, id: ValueId, name: &str, member: &Value, result: &Value) -> Cell {
        self.note_situations(id, member, name);
        let mut cell = Cell::plain(&self.evaluator.ruleset.show_value(id, result));
        if self.detail >= Detail::Marks {
            cell.pieces = vec![marks::of_value(self.evaluator, id, member, result)];
        }
        if self.detail >= Detail::Explanations && result.dice().is_some() {
            cell.explanation = Some(explain::value(self.evaluator, id, member, 1).without_sources().to_string());
        }
        cell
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
}
