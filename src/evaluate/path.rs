//! Places within a character's decisions, such as `scores.str` or `traits.2.save`.

use super::{Evaluator, Key, Path, Place, grants, inner, keyed, place, reading, walk};
use crate::{
    compile::{Log, answers},
    diagnostic::{Code, Diagnostic, Span, words},
    limits,
    model::{ChoiceId, Depth, Pick, Ruleset, Shape, Value},
    syntax::document::Node,
};

impl Key {
    /// The part of an answer that it leads to.
    pub fn find<'v>(self, ruleset: &'v Ruleset, value: &'v Value) -> &'v Value {
        match (self, value.option()) {
            (Self::Position(at), _) => value.part(at),
            (Self::Parameter(id), Some(option)) => {
                let at = ruleset.answered(option).position(|own| own == id);
                let answer = at.map_or(&Value::None, |at| value.answer(at));
                if answer.is_none() { ruleset.settled(id).unwrap_or(answer) } else { answer }
            }
            (Self::Parameter(_), None) => &Value::None,
        }
    }

    /// An answer, at some depth of a choice, with this part replaced. An entry that is taken away leaves no gap.
    pub(crate) fn put(self, ruleset: &Ruleset, old: &Value, new: Value, choice: ChoiceId, depth: Depth) -> Value {
        match (self, old.option()) {
            (Self::Position(at), _)
                if let Value::Map(map) = old
                    && ruleset[choice].shape.is_over_list() =>
            {
                let mut entries = map.entries.clone();
                if let Some((_, answer)) = entries.get_mut(at) {
                    *answer = new;
                }
                Value::map(entries, None)
            }
            (Self::Position(at), _) if depth == Depth::Entries && at == old.parts() && !new.is_none() => {
                let mut entries = Vec::with_capacity(at + 1);
                entries.extend_from_slice(old.items());
                entries.push(new);
                Value::List(entries.into())
            }
            (Self::Position(at), _) => {
                let kind = if depth == Depth::Members { ruleset[choice].shape.kind() } else { None };
                let length = kind.map_or(old.parts().max(at + 1), |kind| ruleset[kind].range.len());
                let mut parts: Vec<_> = (0..length).map(|at| old.part(at).clone()).collect();
                if new.is_none() && kind.is_none() && (depth == Depth::Entries || at + 1 == length) {
                    parts.remove(at);
                } else {
                    parts[at] = new;
                }
                if kind.is_some() { ruleset.by_member(choice, parts) } else { Value::List(parts.into()) }
            }
            (Self::Parameter(id), Some(option)) => {
                let answers = ruleset
                    .answered(option)
                    .enumerate()
                    .map(|(at, own)| if own == id { &new } else { old.answer(at) }.clone());
                Pick::with(option, answers.collect()).into()
            }
            (Self::Parameter(_), None) => old.clone(),
        }
    }
}

impl Path {
    pub fn to(choice: ChoiceId) -> Self {
        Self { choice, keys: vec![] }
    }

    pub fn then(&self, key: Key) -> Self {
        Self { choice: self.choice, keys: self.keys.iter().copied().chain([key]).collect() }
    }

    pub fn prefix(&self, length: usize) -> Self {
        Self { choice: self.choice, keys: self.keys[..length].to_vec() }
    }

    /// Whether another path is this one, or goes on from it.
    pub fn leads_to(&self, other: &Self) -> bool {
        self.choice == other.choice && other.keys.starts_with(&self.keys)
    }

    /// The innermost choice that it is in, and how far into that one's answer.
    pub fn end(&self, ruleset: &Ruleset) -> (ChoiceId, Depth) {
        let (choice, positions) = self.keys.iter().fold((self.choice, 0), |(choice, positions), key| match key {
            Key::Position(_) => (choice, positions + 1),
            Key::Parameter(inner) => (*inner, 0),
        });
        (choice, ruleset[choice].shape.depth(positions))
    }

    pub fn get<'v>(&self, ruleset: &'v Ruleset, decisions: &'v [Value]) -> &'v Value {
        self.keys.iter().fold(&decisions[self.choice.index()], |value, &key| key.find(ruleset, value))
    }

    /// Each key as a file or `--set` writes it.
    pub fn names(&self, ruleset: &Ruleset) -> Vec<String> {
        let name = |(length, key): (usize, &Key)| {
            let (choice, depth) = self.prefix(length).end(ruleset);
            let kind = if depth == Depth::Members { ruleset[choice].shape.kind() } else { None };
            match (key, kind) {
                (Key::Parameter(own), _) => ruleset[*own].about.id.clone(),
                (Key::Position(at), Some(kind)) => {
                    ruleset[kind].options().nth(*at).map_or(String::new(), |member| ruleset[member].about.id.clone())
                }
                (Key::Position(at), None) => (at + 1).to_string(),
            }
        };
        [ruleset[self.choice].about.id.clone()].into_iter().chain(self.keys.iter().enumerate().map(name)).collect()
    }

    pub fn text(&self, ruleset: &Ruleset) -> String {
        self.names(ruleset).join(".")
    }

    /// The closest that a file comes to this place, starting from the node that its first `skip` keys lead to.
    pub fn find<'n>(&self, ruleset: &Ruleset, mut node: &'n Node, skip: usize) -> &'n Node {
        for (key, name) in self.keys.iter().zip(&self.names(ruleset)[1..]).skip(skip) {
            let inner = match (key, node.list()) {
                (Key::Position(at), Ok(items)) => items.get(*at),
                _ => node.entries().find(|(key, _)| words::loose(key) == *name).map(|(_, inner)| inner),
            };
            let Some(inner) = inner else { break };
            node = inner;
        }
        node
    }

    /// Reads a path. An entry of a list goes by its position, or by the option that it holds.
    pub fn parse(evaluator: &Evaluator<'_>, span: &Span, log: &mut Log) -> Option<Self> {
        let mut start = span.range().start;
        let mut parts = span.text().split('.').map(|part| {
            start += part.len() + 1;
            Span::new(&span.source, start - part.len() - 1..start - 1)
        });
        let first = parts.next()?;
        if let Some(error) = inner::misnamed(evaluator, &first) {
            log.push(error);
            return None;
        }
        let mut path = Self::to(evaluator.ruleset.choice_named(first.text(), &first, log)?);
        for part in parts.take(3 * limits::NESTING) {
            let key = path.key_named(evaluator, &part, log)?;
            path.keys.push(key);
            path.go_home(evaluator);
        }
        Some(path)
    }

    /// One level of a class can be named through any taking of the class, and is kept by one of them.
    fn go_home(&mut self, evaluator: &Evaluator<'_>) {
        if let [Key::Position(at), Key::Parameter(slot)] = &mut self.keys[..]
            && let Some(level) = evaluator.ruleset.level_of(*slot)
            && evaluator.ruleset[self.choice].shape == Shape::List
        {
            let entries = evaluator.choice(self.choice).items();
            let home = entries.get(*at).and_then(|entry| grants::home(entries, entry.option()?, level));
            *at = home.unwrap_or(*at);
        }
    }

    fn key_named(&self, evaluator: &Evaluator<'_>, part: &Span, log: &mut Log) -> Option<Key> {
        let ruleset = evaluator.ruleset;
        let (choice, depth) = self.end(ruleset);
        let name = part.text().trim();
        let here = place::get(evaluator, self);
        let error = |message: String| Diagnostic::new(Code::UnknownField, message).at(part);
        let key = match (depth, ruleset[choice].shape.kind(), here.option()) {
            (Depth::Members, Some(kind), _) => {
                Ok(Key::Position(ruleset.position(log.option(ruleset, &[kind], name, part)?)))
            }
            (Depth::Answer, _, Some(option)) if ruleset[choice].takes => {
                let ids = ruleset.answered(option).map(|own| ruleset[own].about.id.as_str());
                let found = ruleset.choice_keyed(&ruleset.answered(option).collect::<Vec<_>>(), &words::loose(name));
                found.map(Key::Parameter).ok_or_else(|| {
                    error(format!("`{}` has no choice `{name}`", ruleset.key(&here)))
                        .suggest(name, ids)
                        .or_help("it has no choices of its own")
                })
            }
            (Depth::Answer, ..) => Err(error(format!("`{}` has no part `{name}`", self.text(ruleset)))
                .help(format!("set `{}` itself first", self.text(ruleset)))),
            (Depth::Members, ..) => self.member_named(evaluator, part).map(Key::Position),
            (Depth::Entries, ..) => {
                let entries = match &ruleset[choice].rules.default {
                    Some(_) => reading::answer(evaluator, &Place::at(evaluator, self).spot(ruleset)).items().to_vec(),
                    None => here.items().to_vec(),
                };
                let named = ruleset.options_answering(ruleset[choice].kinds(), name);
                let held =
                    || entries.iter().position(|item| item.option().is_some_and(|option| named.contains(&option)));
                let at = name
                    .parse::<usize>()
                    .ok()
                    .and_then(|at| at.checked_sub(1))
                    .or_else(held)
                    .filter(|&at| at <= entries.len());
                let message = format!(
                    "`{}` has {}, and none is `{name}`",
                    self.text(ruleset),
                    words::counted(entries.len(), "entry")
                );
                at.map(Key::Position).ok_or_else(|| {
                    error(message)
                        .help("entries are counted from 1 and filled in order; a whole list is written `[a, b]`")
                })
            }
        };
        log.keep(key)
    }

    /// A member of a family over a list goes by its position, by the option that answers it, or by its own name.
    fn member_named(&self, evaluator: &Evaluator<'_>, part: &Span) -> Result<usize, Diagnostic> {
        let ruleset = evaluator.ruleset;
        let name = part.text().trim();
        let place = Place::at(evaluator, self);
        let spot = place.spot(ruleset);
        let members = walk::members_or_one(evaluator, spot.choice.rules.each.as_ref(), &spot.frame);
        let ordered = keyed::lined_up(evaluator, &spot, &members);
        let keys = match &ordered {
            Some(Value::Map(map)) => map.entries.iter().map(|(key, _)| key.clone()).collect(),
            _ => keyed::keys(ruleset, &spot, &members),
        };
        let position = name.parse::<usize>().ok().and_then(|at| at.checked_sub(1));
        let is_within = |at: &usize| *at < members.len() || (ordered.is_none() && *at <= spot.given.parts());
        let answers = reading::answer(evaluator, &spot);
        let named = ruleset.options_answering(spot.choice.kinds(), name);
        let held =
            || answers.items().iter().position(|item| item.option().is_some_and(|option| named.contains(&option)));
        let wanted = answers::member_key(ruleset, spot.id, name, part, &mut Log::default());
        let own = || keys.iter().position(|key| Some(key) == wanted.as_ref());
        position.filter(is_within).or_else(held).or_else(own).ok_or_else(|| {
            let error = Diagnostic::new(Code::UnknownField, format!("`{}` has no member `{name}`", self.text(ruleset)))
                .at(part);
            let known: Vec<_> = keys.iter().map(|key| ruleset.show(key)).filter(|key| !key.starts_with('?')).collect();
            error
                .suggest(name, known.iter().map(String::as_str))
                .or_help("first set the choices that say what its members are")
        })
    }
}
