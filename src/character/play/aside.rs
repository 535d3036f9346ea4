//! The rolls and answers that a lower level has no room for. They stay in the file, and come back with the level.
//!
//! No choice is known to be a level. Any single number that is chosen and not rolled can be one.

use super::{AsideLine, Character, put_aside};
use crate::{
    character::patch,
    compile::{Log, answers, answers::Reader},
    diagnostic::{Code, Diagnostic, Span},
    evaluate::{Key, Path, Place, handouts::Account, keyed, open, place},
    model::{ChoiceId, ChoiceSet, Depth, Global, Ruleset, Shape, Type, Value},
    number::Number,
    syntax::{
        document::{self, Data, Node, Section},
        keys,
    },
};
use indexmap::IndexMap;
use serde_json::{Value as Json, json};

/// What waits for one number to reach a figure.
#[derive(Clone, Debug)]
pub(crate) struct Aside {
    pub(super) level: ChoiceId,
    pub(super) until: Number,
    /// By path, in the order that they come back. They are read only then, since their places may not exist before.
    pub(super) answers: IndexMap<String, Json>,
}

impl Aside {
    pub(super) fn read(ruleset: &Ruleset, node: &Node, log: &mut Log) -> Option<Self> {
        let section = Section::new(node, "what is set aside", keys::ASIDE, log)?;
        let choices = section.require("choices", "{ \"hit_dice.4\" = 6 }", log);
        let (level, until) = read_until(ruleset, section.require("until", "{ level = 4 }", log)?, log)?;
        let mut answers = IndexMap::new();
        for (path, answer) in log.keep(choices?.table())? {
            ruleset.choice_named(path.split('.').next().unwrap_or_default(), &answer.key, log);
            answers.insert(path.clone(), answer.to_json());
        }
        Some(Self { level, until, answers })
    }

    pub(super) fn to_json(&self, ruleset: &Ruleset) -> Json {
        let choices: Json = self.answers.clone().into_iter().collect();
        json!({ "until": { &ruleset[self.level].about.id: ruleset.json(&self.until.into()) }, "choices": choices })
    }

    pub(super) fn line(&self, ruleset: &Ruleset) -> AsideLine {
        let shown = |answer: &Json| {
            let name = answer.get("id").unwrap_or(answer);
            name.as_str().map_or_else(|| patch::toml(name).to_string().replace(['\n', '"'], ""), String::from)
        };
        let answers: Vec<_> = self.answers.iter().map(|(path, answer)| format!("{path} = {}", shown(answer))).collect();
        AsideLine { until: format!("{} {}", ruleset[self.level].about.id, self.until), what: answers.join(", ") }
    }

    fn roots(&self, ruleset: &Ruleset) -> ChoiceSet {
        self.answers.keys().filter_map(|path| root_of(ruleset, path)).collect()
    }
}

fn read_until(ruleset: &Ruleset, node: &Node, log: &mut Log) -> Option<(ChoiceId, Number)> {
    if let [(name, figure)] = node.entries().collect::<Vec<_>>()[..]
        && let Data::Number(until) = figure.data
    {
        let level = ruleset.choice_named(name, &figure.key, log)?;
        if ruleset[level].shape == Shape::Single && ruleset[level].answer == Type::Number {
            return Some((level, until));
        }
    }
    let error = Diagnostic::new(Code::WrongType, "`until` takes one number choice, and the figure that it must reach");
    log.push(error.at(&node.span).help("write it as `until = { level = 4 }`"));
    None
}

fn root_of(ruleset: &Ruleset, path: &str) -> Option<ChoiceId> {
    match ruleset.global(path.split('.').next()?)? {
        Global::Choice(id) => Some(id),
        Global::Value(_) | Global::Table(_) => None,
    }
}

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
        let mut waiting = std::mem::take(&mut self.aside);
        let mut order: Vec<_> = (0..waiting.len()).collect();
        order.sort_by_key(|&at| waiting[at].until);
        for at in order {
            let aside = &mut waiting[at];
            if aside.level != moved.level || aside.until > moved.to {
                continue;
            }
            // A level that was raised by hand has no edit to show for it, but leaves a choice open.
            let is_wanted = |root| !open::within(&self.evaluator(), root).is_empty();
            if aside.until > moved.from {
                self.at_level(moved, aside.until, |character| character.restore(aside, written));
            } else if aside.roots(ruleset).iter().any(is_wanted) {
                self.restore(aside, written);
            }
        }
        waiting.retain(|aside| !aside.answers.is_empty());
        self.aside = waiting;
        self.sort_levels();
    }

    /// Puts back what breaks no further rule. The rest stays aside.
    fn restore(&mut self, aside: &mut Aside, written: &ChoiceSet) {
        let ruleset = self.ruleset;
        self.trim_levels();
        let known = put_aside::Faults::of(self);
        let is_free = |path: &str| root_of(ruleset, path).is_some_and(|root| !written.contains(root));
        let mut together = self.clone();
        if aside.answers.iter().all(|(path, answer)| is_free(path) && together.put_back(path, answer).is_some())
            && known.further(&together).is_empty()
        {
            *self = together;
            return aside.answers.clear();
        }
        aside.answers.retain(|path, answer| {
            let mut trial = self.clone();
            let fits = is_free(path) && trial.put_back(path, answer).is_some() && known.further(&trial).is_empty();
            if fits {
                *self = trial;
            }
            !fits
        });
    }

    fn put_back(&mut self, written: &str, answer: &Json) -> Option<()> {
        let ruleset = self.ruleset;
        let log = &mut Log::default();
        let parse = |text: &str, log: &mut Log| Path::parse(&self.evaluator(), &Span::of_text("aside", text), log);
        let node = document::parse_value(&Span::of_text("aside", &patch::toml(answer).to_string())).ok()?;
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
