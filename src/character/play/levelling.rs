//! Following a level down and up: setting answers aside, and bringing them back.
//!
//! No choice is known to be a level. Any single number that is chosen and not rolled can be one.

use super::{Character, aside::Aside, put_aside};
use crate::{
    character::patch,
    compile::{Log, answers, answers::Reader},
    diagnostic::Span,
    evaluate::{Key, Path, Place, handouts::Account, keyed, open, place},
    model::{ChoiceId, ChoiceSet, Depth, Shape, Type, Value},
    number::Number,
};
use serde_json::Value as Json;

/// How one number has moved in an edit.
pub(super) struct Move {
    pub level: ChoiceId,
    pub from: Number,
    pub to: Number,
}

impl Character<'_> {
    /// To be called after some edits. What they have written themselves is left as it is.
    pub(in crate::character) fn follow_levels(&mut self, before: &Self) {
        let written: ChoiceSet = self.written.iter().skip(before.written.len()).map(|(path, _)| path.choice).collect();
        if before.decisions.iter().all(Value::is_none) {
            return;
        }
        for level in self.ruleset.choice_ids() {
            let Some(moved) = self.movement(before, level) else { continue };
            if moved.to < moved.from {
                put_aside::lower(self, before, &moved, &written);
            } else {
                self.bring_back(&moved, &written);
            }
        }
    }

    /// Nothing, unless a choice is a level that has changed, or that something waits for.
    fn movement(&self, before: &Self, level: ChoiceId) -> Option<Move> {
        let choice = &self.ruleset[level];
        if choice.shape != Shape::Single || choice.answer != Type::Number || choice.rules.roll.is_some() {
            return None;
        }
        let is_gained = |character: &Self| {
            character
                .handouts
                .as_ref()
                .is_some_and(|handouts| handouts.accounts().contains(&Account::Choice(level, None)))
        };
        let is_awaited = self.aside.iter().any(|aside| aside.level == level);
        let is_same = self.decisions[level.index()] == before.decisions[level.index()];
        if is_same && !is_awaited && !is_gained(self) && !is_gained(before) {
            return None;
        }
        let to = self.evaluator().choice(level).number()?;
        Some(Move { level, from: before.evaluator().choice(level).number().unwrap_or(to), to })
    }

    /// Does some work on the character as it is at another level.
    pub(super) fn at_level(&mut self, moved: &Move, figure: Number, work: impl FnOnce(&mut Self)) {
        let evaluator = self.evaluator();
        let answer = place::get(&evaluator, &Path::to(moved.level)).number().unwrap_or(Number::ZERO);
        let Ok(answer) = figure.minus(moved.to).and_then(|shift| answer.plus(shift)) else { return };
        let own = std::mem::replace(&mut self.decisions[moved.level.index()], answer.into());
        work(self);
        self.decisions[moved.level.index()] = own;
    }

    /// Each level's answers come back at that level, so that they find the places that they left.
    fn bring_back(&mut self, moved: &Move, written: &ChoiceSet) {
        let ruleset = self.ruleset;
        let is_due = |aside: &mut Aside| {
            aside.level == moved.level
                && aside.until <= moved.to
                && aside.root(ruleset).is_some_and(|root| !written.contains(root))
        };
        let mut due: Vec<_> = self.aside.extract_if(.., is_due).collect();
        due.sort_by_key(|aside| aside.until);
        let mut refused = Vec::new();
        for run in due.chunk_by(|a, b| a.until == b.until) {
            let mut run = run.to_vec();
            // A level that was raised by hand has no edit to show for it, but leaves a choice open.
            let is_wanted = |root| !open::within(&self.evaluator(), root).is_empty();
            if run[0].until > moved.from {
                self.at_level(moved, run[0].until, |character| character.restore(&mut run));
            } else if run.iter().filter_map(|aside| aside.root(ruleset)).any(is_wanted) {
                self.restore(&mut run);
            }
            refused.append(&mut run);
        }
        self.aside.splice(0..0, refused);
        self.sort_levels();
    }

    /// Puts back what breaks no further rule, and leaves the rest in `waiting`.
    fn restore(&mut self, waiting: &mut Vec<Aside>) {
        self.trim_levels();
        let known = put_aside::Faults::of(self);
        if self.try_putting_back(waiting, &known) {
            return waiting.clear();
        }
        // One answer may fit only once another is back, as a spell does once its class is.
        for _ in 0..2 {
            waiting.retain(|aside| !self.try_putting_back(std::slice::from_ref(aside), &known));
        }
    }

    /// Puts back all of some answers, or none.
    fn try_putting_back(&mut self, answers: &[Aside], known: &put_aside::Faults) -> bool {
        let mut trial = self.clone();
        let fits = answers.iter().all(|aside| trial.put_back(&aside.path, &aside.answer).is_some())
            && known.further(&trial).is_empty();
        if fits {
            *self = trial;
        }
        fits
    }

    fn put_back(&mut self, written: &str, answer: &Json) -> Option<()> {
        let ruleset = self.ruleset;
        let log = &mut Log::default();
        let parse = |text: &str, log: &mut Log| Path::parse(&self.evaluator(), &Span::of_text("aside", text), log);
        let node = patch::node(answer)?;
        let (outer, last) = written.rsplit_once('.').unwrap_or(("", written));
        if let Some(family) = parse(outer, &mut Log::default())
            && let (id, Depth::Members) = family.end(ruleset)
            && ruleset[id].shape.is_over_list()
        {
            let key = answers::member_key(ruleset, id, last, &node.span, log)?;
            let answer = Reader { book: ruleset, log, prefer: &mut |_, _| None }.member(id, &node);
            return if log.errors == 0 { self.put_member(&family, key, answer) } else { None };
        }
        let path = parse(written, log)?;
        let answer = self.value_at(&path, &node, &mut Reader { book: ruleset, log, prefer: &mut |_, _| None });
        if log.errors > 0 {
            return None;
        }
        match put_aside::entry_at(ruleset, &path) {
            Some((list, at)) if at < list.get(ruleset, &self.decisions).parts() => {
                let mut entries = list.get(ruleset, &self.decisions).items().to_vec();
                entries.insert(at, answer);
                self.put(&list, Value::List(entries.into()));
            }
            _ if path.get(ruleset, &self.decisions).is_there() => return None,
            _ => self.put(&path, answer),
        }
        self.trim_levels();
        Some(())
    }

    /// Gives a member of a family over a list its answer, unless it has one.
    fn put_member(&mut self, family: &Path, key: Value, answer: Value) -> Option<()> {
        let evaluator = self.evaluator();
        let given = keyed::by_key(&evaluator, &Place::at(&evaluator, family).spot(self.ruleset));
        let counted = |at: usize| Value::from((at + 1).to_string().as_str());
        if !matches!(given, Value::Map(_))
            && key == counted(given.parts())
            && self.ruleset[family.end(self.ruleset).0].counts_from_one()
        {
            self.put(&family.then(Key::Position(given.parts())), answer);
            return Some(());
        }
        let mut entries = match &given {
            Value::Map(map) => map.entries.clone(),
            _ => given.items().iter().enumerate().map(|(at, answer)| (counted(at), answer.clone())).collect(),
        };
        entries.retain(|(_, answer)| answer.is_there());
        if entries.iter().any(|(known, _)| *known == key) {
            return None;
        }
        entries.push((key, answer));
        self.put(family, Value::map(entries, None));
        Some(())
    }
}
