//! Carrying the log, the bonuses and the companions to another ruleset, by their ids.

use super::{
    Character, OwnLine,
    aside::Aside,
    names::{self, Target},
};
use crate::{
    character::{
        patch,
        save::{self, Families},
    },
    compile::{Log, answers::Reader},
    evaluate::handouts::{Account, Bonus, LogEntry, Sum, Thing},
    model::{Global, Ruleset},
};

/// How the choices were carried.
pub(in crate::character) enum Route<'a> {
    /// As they were written, between two versions of one game.
    AsWritten,
    /// By formulas. What they read of these accounts includes the gains already.
    ByFormulas { counted: &'a dyn Fn(Account) -> bool },
}

struct Carrier<'a> {
    source: &'a Ruleset,
    target: &'a Character<'a>,
    route: &'a Route<'a>,
    dropped: Vec<String>,
}

/// Gives `target` what it has a place for, and says what it has none for.
pub(in crate::character) fn carry(
    source: &Character<'_>,
    target: &mut Character<'_>,
    route: &Route<'_>,
) -> Vec<String> {
    let mut carrier = Carrier { source: source.ruleset, target, route, dropped: vec![] };
    let log: Vec<_> = source.log().iter().filter_map(|entry| carrier.entry(entry)).collect();
    let bonuses: Vec<_> = source.bonuses().iter().filter_map(|bonus| carrier.bonus(bonus)).collect();
    let aside = source.aside.iter().filter_map(|aside| carrier.aside(aside)).collect();
    let mut dropped = carrier.dropped;
    if target.ruleset.own.is_none() {
        dropped.extend(OwnLine::all(source.ruleset).iter().map(|own| format!("own.{}.{}", own.kind, own.id)));
    }
    if !log.is_empty() || !bonuses.is_empty() {
        target.handouts_mut().log = log;
        target.handouts_mut().bonuses = bonuses;
    }
    target.aside = aside;
    target.companions.clone_from(&source.companions);
    dropped
}

impl Carrier<'_> {
    fn keep<T>(&mut self, carried: Option<T>, name: String) -> Option<T> {
        if carried.is_none() && !self.dropped.contains(&name) {
            self.dropped.push(name);
        }
        carried
    }

    /// An entry that loses all its figures still says what happened.
    fn entry(&mut self, entry: &LogEntry) -> Option<LogEntry> {
        let carried = LogEntry {
            gained: entry.gained.iter().filter_map(|sum| self.sum(sum)).collect(),
            spent: entry.spent.iter().filter_map(|sum| self.sum(sum)).collect(),
            given: entry.given.iter().filter_map(|thing| self.thing(thing)).collect(),
            lost: entry.lost.iter().filter_map(|thing| self.thing(thing)).collect(),
            ..entry.clone()
        };
        (!carried.is_empty() || !carried.why.is_empty()).then_some(carried)
    }

    fn sum(&mut self, sum: &Sum) -> Option<Sum> {
        let target = self.target.ruleset;
        if let Route::ByFormulas { counted } = self.route
            && counted(sum.account)
        {
            return None;
        }
        let id = sum.account.id(self.source);
        let carried = names::account(target, &id, &sum.span, &mut Log::default()).and_then(|account| {
            let amount = names::amount(target, account, &patch::node(&self.source.json(&sum.amount.into()))?).ok()?;
            Some(Sum { account, amount, span: sum.span.clone() })
        });
        self.keep(carried, format!("log.{id}"))
    }

    fn thing(&mut self, thing: &Thing) -> Option<Thing> {
        let Thing::Entry(own, entry) = thing else { return Some(thing.clone()) };
        let target = self.target.ruleset;
        let about = &self.source[*own].about;
        let log = &mut Log::default();
        let carried = names::list(target, &about.id, &about.span, log).and_then(|list| {
            let node = patch::node(&save::written(self.source, *own, entry, Families::ByKey))?;
            let entry = Reader { book: target, log, prefer: &mut |_, _| None }.single(list, &node);
            (log.errors == 0 && self.target.decisions[list.index()].is_there()).then_some(Thing::Entry(list, entry))
        });
        self.keep(carried, format!("log.{}", about.id))
    }

    fn bonus(&mut self, bonus: &Bonus) -> Option<Bonus> {
        let ruleset = self.target.ruleset;
        let id = Target::of(bonus).id(self.source);
        let carried = Target::named(ruleset, &id, &bonus.span, &mut Log::default()).and_then(|target| {
            let amount = target.amount(ruleset, &patch::node(&self.source.json(&bonus.amount))?).ok()?;
            Some(Bonus { value: target.value, member: target.member, amount, ..bonus.clone() })
        });
        self.keep(carried, format!("bonus.{id}"))
    }

    fn aside(&mut self, aside: &Aside) -> Option<Aside> {
        let ruleset = self.target.ruleset;
        let carried = match (self.route, ruleset.global(&self.source[aside.level].about.id)) {
            (Route::AsWritten, Some(Global::Choice(level))) => {
                aside.root(ruleset).map(|_| Aside { level, ..aside.clone() })
            }
            _ => None,
        };
        self.keep(carried, "aside".into())
    }
}
