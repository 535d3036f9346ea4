//! From a merged document to a checked ruleset. A broken definition is reported and stands in as an
//! unknown value, so that checking goes on and one mistake gives one message.
//!
//! Each section has a module, with a `declare` that gives ids and types and a `define` that checks formulas.

mod behaviours;
mod choice_rules;
mod choices;
mod each;
mod effects;
mod field_ranges;
mod fields;
mod formulas;
mod grants;
mod kinds;
mod layout;
mod literals;
mod long_texts;
mod member_tests;
mod names;
mod options;
mod random;
mod removals;
mod roll_tables;
mod rules;
mod sections;
mod slips;
mod slots;
mod steps;
mod tables;
mod types;
mod unused;
mod values;

use super::{
    Draft, Log,
    check::{Checker, Scope},
    schedule,
};
use crate::{
    diagnostic::{Diagnostic, Span, words},
    limits,
    model::{About, Rulebook},
    sources::{Edits, Merged, Renames, with_copies},
    syntax::{
        document::{Deferred, Node},
        spreadsheet::with_advice_for_cells,
    },
};
use sections::Sections;
use std::cell::LazyCell;

/// A definition's id and contents.
type Entry<'d> = (&'d str, &'d Node);

struct Loader<'d> {
    book: Rulebook,
    log: &'d mut Log,
    root: &'d Node,
    sections: &'d Sections<'d>,
    renames: Renames<'d>,
    /// The game's rules that are newer than an overlay on it.
    newer_rules: &'d [String],
    /// Where each kind, option and choice is written, by its id.
    kind_nodes: Vec<&'d Node>,
    option_nodes: Vec<&'d Node>,
    choice_nodes: Vec<&'d Node>,
    grant_nodes: Vec<grants::Formulas<'d>>,
    /// Whether a formula has a mistake if each doubtful use of a kind's name means all its options.
    is_wrong_with_whole_kinds: &'d dyn Fn(&Span) -> bool,
    /// The warnings that only `check` gives.
    remarks: Vec<Diagnostic>,
}

pub(super) fn load(merged: Merged, log: &mut Log) -> Draft {
    let Merged { root, id, name, description, credits, lineage, locations, tests, own, edits, base } = merged;
    let book = Rulebook { id, name, description, credits, lineage, locations, tests, own, ..Rulebook::default() };
    let errors_in_files = log.take_errors();
    let Built { mut book, remarks } = build(book, &root, &edits, base, log);
    let is_hopeless = log.errors > limits::DIAGNOSTICS;
    if log.errors > 0 && log.offers.is_empty() {
        let errors_of = |root: &Node| {
            let mut log = Log::default();
            build(Rulebook::default(), root, &edits, base, &mut log);
            log.take_errors()
        };
        let errors = slips::without_echoes(&root, log.take_errors(), &errors_of);
        let errors = literals::without_echoes(&root, errors, &errors_of);
        log.extend(errors.into_iter().map(with_advice_for_cells).collect());
    }
    log.extend(errors_in_files);
    let Some(mut unused) = remarks else { return Draft { book, ..Draft::default() } };
    unused.extend(edits.remarks);
    unused.extend(unused::find(&book, log));
    unused.extend(log.dice.take_doubts().into_iter().map(|doubt| doubt.warning));
    let schedule = if is_hopeless { None } else { schedule::plan(&mut book, log) };
    Draft { book, schedule, unused }
}

struct Built {
    book: Rulebook,
    /// The warnings that only `check` gives. Absent if a mistake stopped the reading early.
    remarks: Option<Vec<Diagnostic>>,
}

/// Fills a book that has only its heading. `base` is the layer of the game itself.
fn build(book: Rulebook, root: &Node, edits: &Edits, base: u16, log: &mut Log) -> Built {
    let errors_with_whole_kinds = LazyCell::new(|| {
        let mut trial = Log::default();
        build_knowing(&|_| false, Rulebook::default(), root, edits, base, &mut trial);
        trial.take_errors()
    });
    let is_wrong = |formula: &Span| {
        errors_with_whole_kinds.iter().filter_map(Diagnostic::span).any(|place| formula.contains(place))
    };
    build_knowing(&is_wrong, book, root, edits, base, log)
}

fn build_knowing(
    is_wrong_with_whole_kinds: &dyn Fn(&Span) -> bool,
    mut book: Rulebook,
    root: &Node,
    edits: &Edits,
    base: u16,
    log: &mut Log,
) -> Built {
    book.removed = edits.removed.iter().cloned().collect();
    let renames = edits.renames();
    let root = &*with_copies(root, &renames, log);
    let sections = Sections::sort(root, base, log);
    let mut loader = Loader {
        book,
        log,
        root,
        sections: &sections,
        renames,
        newer_rules: &edits.newer_rules,
        kind_nodes: vec![],
        option_nodes: vec![],
        choice_nodes: vec![],
        grant_nodes: vec![],
        is_wrong_with_whole_kinds,
        remarks: vec![],
    };
    if loader.declare().is_none() {
        return Built { book: loader.book, remarks: None };
    }
    loader.define();
    Built { book: loader.book, remarks: Some(loader.remarks) }
}

impl<'d> Loader<'d> {
    /// Gives everything its id and type, so that a formula can name what comes after it.
    /// Nothing, if a mistake makes the rest not worth reading.
    fn declare(&mut self) -> Option<()> {
        self.sections.check_twins(self.log)?;
        kinds::declare(self)?;
        self.book.find_own_options();
        fields::declare(self)?;
        choices::declare(self)?;
        values::declare(self)?;
        tables::declare(self);
        names::declare(self);
        formulas::declare(self);
        grants::declare(self);
        Some(())
    }

    fn define(&mut self) {
        tables::define(self);
        values::define(self);
        options::define(self);
        field_ranges::remark(self);
        choice_rules::define(self);
        roll_tables::remark(self);
        behaviours::define(self);
        grants::define(self);
        slots::define(self);
        rules::define(self);
        steps::define(self);
        layout::define(self);
        formulas::check_unused(self);
        long_texts::check(&self.book, self.log);
        for &(id, node) in self.section("convert") {
            self.book.conversions.push(Deferred { id: id.into(), node: node.clone() });
        }
    }

    fn section(&self, name: &str) -> &'d [Entry<'d>] {
        self.sections.get(name)
    }

    fn checker(&mut self, scope: &Scope) -> Checker<'_> {
        Checker::new(&self.book, self.log, scope)
    }

    /// Reads what every definition has. Whether `node` is a table is checked with its other keys.
    fn about(&mut self, (id, node): Entry<'_>) -> About {
        let mut text = |key| self.log.keep(node.get(key)?.text()).map(str::to_owned);
        let name = text("name").map_or_else(|| words::title(id), |name| crate::diagnostic::unbroken(&name));
        let description = text("description").unwrap_or_default();
        About { id: id.into(), name, description, span: node.key.clone() }
    }

    /// As [`Self::about`], for something whose id stands alone in formulas.
    fn named(&mut self, entry: Entry<'_>) -> About {
        self.log.keep(names::check_name(entry));
        self.about(entry)
    }

    /// As [`Self::about`], for something whose id follows a dot or goes in quotes.
    fn identified(&mut self, entry: Entry<'_>) -> About {
        self.log.keep(names::check_id(entry));
        self.about(entry)
    }

    /// Nothing, and a report, if there are more of something than its limit allows.
    fn within(&mut self, count: usize, limit: usize, what: &str, node: &Node) -> Option<()> {
        if count > limit {
            self.log.push(Diagnostic::limit(what, limit).at(&node.key));
            return None;
        }
        Some(())
    }
}
