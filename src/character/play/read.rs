//! Reading `[[log]]` and `[[bonus]]`.

use super::{
    Character, Companion, aside,
    names::{self, Target},
};
use crate::{
    compile::{Log, answers::Reader},
    diagnostic::Diagnostic,
    evaluate::handouts::{Bonus, LogEntry, Sum, Thing},
    limits,
    model::Ruleset,
    syntax::{
        document::{Node, Section},
        keys,
    },
};

impl Character<'_> {
    /// Reads what a file or a test has beyond its choices and waivers.
    pub(in crate::character) fn read_play(&mut self, owner: &Node, log: &mut Log) {
        let ruleset = self.ruleset;
        for node in entries(owner, "log", log) {
            self.handouts_mut().log.extend(log_entry(ruleset, node, log));
        }
        for node in entries(owner, "bonus", log) {
            self.handouts_mut().bonuses.extend(bonus(ruleset, node, log));
        }
        for node in entries(owner, "aside", log) {
            self.aside.extend(aside::read(ruleset, node, log).into_iter().flatten());
        }
        self.companions = Companion::listed_in(owner, log);
        let things: usize = self.log().iter().map(|entry| entry.given.len() + entry.lost.len()).sum();
        for (count, key, what) in
            [(things, "log", "things given and lost"), (self.aside.len(), "aside", "answers set aside")]
        {
            if count > limits::LOG {
                log.push(Diagnostic::limit(what, limits::LOG).label_if(owner.get(key).map(|node| &node.key), ""));
            }
        }
    }
}

fn entries<'n>(owner: &'n Node, key: &str, log: &mut Log) -> &'n [Node] {
    let entries = owner.listed(key);
    if let Some(extra) = entries.get(limits::LOG) {
        log.push(Diagnostic::limit(&format!("entries under `{key}`"), limits::LOG).at(&extra.span));
        return &[];
    }
    entries
}

fn why(node: &Node, log: &mut Log) -> String {
    let Some(why) = node.get("why") else { return String::new() };
    log.keep(why.text().and_then(|text| names::words_of(text, Some(&why.key)))).unwrap_or_default()
}

fn log_entry(ruleset: &Ruleset, node: &Node, log: &mut Log) -> Option<LogEntry> {
    Section::new(node, "an entry of the log", keys::LOG, log)?;
    Some(LogEntry {
        gained: sums(ruleset, node.get("gain"), log),
        spent: sums(ruleset, node.get("spend"), log),
        given: things(ruleset, node.get("give"), log),
        lost: things(ruleset, node.get("lose"), log),
        why: why(node, log),
        span: Some(node.span.clone()),
    })
}

/// The keys of a table, with `example` as the help if it is none.
fn keys_of<'n>(node: Option<&'n Node>, example: &str, log: &mut Log) -> Vec<(&'n str, &'n Node)> {
    let Some(node) = node else { return vec![] };
    log.keep(node.table().map_err(|error| error.help(format!("write `{} = {example}`", node.key.text()))));
    node.entries().collect()
}

fn sums(ruleset: &Ruleset, node: Option<&Node>, log: &mut Log) -> Vec<Sum> {
    let mut named = Vec::new();
    for (name, node) in keys_of(node, "{ NAME = 200 }", log) {
        if node.entries().next().is_none() {
            named.push((name.to_owned(), node));
        }
        // Without quotes around it, `scores.str` is a table.
        named.extend(node.entries().map(|(member, node)| (format!("{name}.{member}"), node)));
    }
    let mut sums = Vec::new();
    for (name, node) in named {
        let Some(account) = names::account(ruleset, &name, &node.key, log) else { continue };
        let Some(amount) = log.keep(names::amount(ruleset, account, node)) else { continue };
        log.keep(names::add_sum(&mut sums, Sum { account, amount, span: node.span.clone() }));
    }
    sums
}

fn things(ruleset: &Ruleset, node: Option<&Node>, log: &mut Log) -> Vec<Thing> {
    let mut things = Vec::new();
    for (name, node) in keys_of(node, "{ LIST = [\"option\"] }", log) {
        if names::means_keepsake(ruleset, name) {
            for keepsake in node.one_or_more() {
                let name = keepsake.text().and_then(|text| names::keepsake(text, &keepsake.span));
                things.extend(log.keep(name).map(Thing::Keepsake));
            }
        } else if let Some(list) = names::list(ruleset, name, &node.key, log) {
            let entries = Reader { book: ruleset, log, prefer: &mut |_, _| None }.member(list, node);
            things.extend(entries.items().iter().map(|entry| Thing::Entry(list, entry.clone())));
        }
    }
    things
}

fn bonus(ruleset: &Ruleset, node: &Node, log: &mut Log) -> Option<Bonus> {
    let section = Section::new(node, "a bonus", keys::BONUS, log)?;
    let why = why(node, log);
    let add = section.require("add", "1", log);
    let to = section.require("to", "\"a_value\"", log)?;
    let target = Target::named(ruleset, log.keep(to.text())?, &to.span, log)?;
    let amount = log.keep(target.amount(ruleset, add?))?;
    Some(Bonus { value: target.value, member: target.member, amount, why, span: to.span.clone() })
}
