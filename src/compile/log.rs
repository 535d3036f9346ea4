//! What loading notes as it goes: mistakes, which definitions are used, and where names lead.

use crate::{
    diagnostic::{Code, Diagnostic, Report, Span, words},
    model::{About, ChoiceId, Global, KindId, OptionId, Rulebook},
    syntax::{document::Text, spreadsheet::is_in_spreadsheet},
};
use rustc_hash::FxHashSet;
use std::ops::{Deref, DerefMut};

/// The name that an editor puts where the cursor is, to learn what could stand there.
pub(crate) const CURSOR: &str = "word_at_the_cursor";

/// A place where something is named, for editors.
pub(crate) struct Mention {
    pub span: Span,
    pub definition: Option<Span>,
    /// Markdown.
    pub summary: String,
}

#[derive(Default)]
pub(crate) struct Log {
    /// Whether some formula has named `index`, `taking` or `parent` of an option.
    pub(super) has_read_a_taking: bool,
    report: Report,
    /// The definitions that something refers to, by file and offset.
    used: FxHashSet<(usize, usize)>,
    /// Kept only when an editor asks.
    pub mentions: Option<Vec<Mention>>,
    /// What could stand in place of [`CURSOR`], each with what it is.
    pub offers: Vec<(String, String)>,
    pub dice: super::dice::DiceNotes,
    /// Characters that writing out named formulas has added.
    pub(super) written_out: usize,

    /// The headings that are neither a section nor a kind, and the ids under them.
    pub(super) undeclared: FxHashSet<String>,
}

impl Deref for Log {
    type Target = Report;

    fn deref(&self) -> &Report {
        &self.report
    }
}

impl DerefMut for Log {
    fn deref_mut(&mut self) -> &mut Report {
        &mut self.report
    }
}

fn identity(span: &Span) -> (usize, usize) {
    (std::sync::Arc::as_ptr(&span.source) as usize, span.range().start)
}

impl Log {
    /// Notes that `span` refers to a definition. `detail` says what the definition is.
    pub fn refer(&mut self, span: &Span, about: &About, detail: impl FnOnce() -> String) {
        self.used.insert(identity(&about.span));
        self.describe(span, Some(&about.span), || format!("**{}**: {}\n\n{}", about.name, detail(), about.description));
    }

    pub fn refer_to_option(&mut self, span: &Span, book: &Rulebook, option: OptionId) {
        self.refer(span, &book[option].about, || format!("`{}`", book.qualified(option)));
    }

    pub fn refer_to_global(&mut self, span: &Span, book: &Rulebook, global: Global) {
        self.refer(span, book.about(global), || book.summary(global));
    }

    pub fn describe(&mut self, span: &Span, definition: Option<&Span>, summary: impl FnOnce() -> String) {
        if let Some(mentions) = &mut self.mentions {
            mentions.push(Mention {
                span: span.clone(),
                definition: definition.cloned(),
                summary: summary().trim().into(),
            });
        }
    }

    /// Notes what would have been accepted, if `name` is the cursor.
    pub fn offer<A: Into<String>, B: Into<String>>(&mut self, name: &str, accepted: impl IntoIterator<Item = (A, B)>) {
        if name == CURSOR {
            self.offers.extend(accepted.into_iter().map(|(name, detail)| (name.into(), detail.into())));
        }
    }

    pub fn is_used(&self, about: &About) -> bool {
        self.used.contains(&identity(&about.span))
    }

    /// Adds the nearest definition to an error about an unknown name. The definition is labelled,
    /// since the misspelling may be there.
    pub fn suggest<'a>(
        &mut self,
        error: Diagnostic,
        name: &str,
        known: impl Iterator<Item = &'a About> + Clone,
    ) -> Diagnostic {
        let detail = |about: &'a About| if about.description.is_empty() { &about.name } else { &about.description };
        self.offer(name, known.clone().map(|about| (&about.id, detail(about))));
        if !self.can_compare(known.size_hint().0.max(100)) {
            return error.or_help("check the spelling");
        }
        let nearest_by = |key: fn(&About) -> &str| {
            let near = words::nearest(name, known.clone().map(key))?;
            known.clone().find(|about| key(about) == near)
        };
        match nearest_by(|about| &about.id).or_else(|| nearest_by(|about| &about.name)) {
            Some(near) => error.did_you_mean_this(&near.id, Some(&near.span)),
            None if known.clone().next().is_none() => error.or_help("define it first"),
            None => error.or_help(format!("use {}", words::quoted(known.map(|about| &about.id), "or"))),
        }
    }

    /// Reports a name that is none of the known ones.
    pub fn unknown_name<'a>(&mut self, message: &str, name: &Text<'_>, known: impl Iterator<Item = &'a About> + Clone) {
        let error = self.suggest(Diagnostic::new(Code::UnknownName, message).at(name.span), name.value, known);
        self.push(error);
    }

    /// Finds the one option that a name means, or reports why not.
    pub fn option(&mut self, book: &Rulebook, kinds: &[KindId], name: &str, span: &Span) -> Option<OptionId> {
        let error = match book.options_named(kinds, name)[..] {
            [option] => {
                self.refer_to_option(span, book, option);
                return Some(option);
            }
            [] => self.unknown_option(book, kinds, name, span),
            ref several => {
                let names = words::quoted(several.iter().map(|&option| book.qualified(option)), "or");
                Diagnostic::new(Code::AmbiguousName, format!("several options are called `{name}`"))
                    .at(span)
                    .help(format!("write {names}"))
            }
        };
        self.push(error);
        None
    }

    fn unknown_option(&mut self, book: &Rulebook, kinds: &[KindId], name: &str, span: &Span) -> Diagnostic {
        let what = if kinds.len() > 4 { "option".into() } else { book.kind_names(kinds) };
        let error = Diagnostic::new(Code::UnknownOption, format!("no {what} is called `{name}`")).at(span);
        if let Some(removal) = book.removal(kinds, name) {
            return error
                .label(removal, "it is removed here")
                .help("use another, or take this out; to change a line of the game, replace it in the overlay");
        }
        if !self.can_compare(kinds.iter().map(|&kind| book[kind].range.len()).sum()) {
            return error.help("check the spelling");
        }
        let qualified = name.split_once('.').and_then(|(kind, id)| Some((&book[*book.kind_ids.get(kind)?], id)));
        let Some((kind, id)) = qualified else {
            return self.suggest(error, name, book.options_of(kinds).map(|option| &book[option].about));
        };
        let error = self.suggest(error, id, kind.options().map(|option| &book[option].about));
        match error.fix().map(|(_, near)| format!("{}.{near}", kind.about.id)) {
            Some(near) => error.did_you_mean(&near),
            None => error,
        }
    }

    pub fn kind(&mut self, book: &Rulebook, name: &str, span: &Span) -> Option<KindId> {
        let found = book.kind_ids.get(&words::loose(name)).copied();
        match found {
            Some(kind) => self.refer(span, &book[kind].about, || "a kind of option".into()),
            None => {
                let error = Diagnostic::new(Code::UnknownKind, format!("no kind is called `{name}`")).at(span);
                let error = self.suggest(error, name, book.kinds.iter().map(|kind| &kind.about));
                self.push(error);
            }
        }
        found
    }

    /// The value, unless there was an error.
    pub fn into_result<T>(self, value: T) -> Result<T, crate::diagnostic::Error> {
        if self.errors == 0 { Ok(value) } else { Err(crate::diagnostic::Error(self.finish())) }
    }

    /// The diagnostics, without echoes.
    pub fn finish(mut self) -> Vec<Diagnostic> {
        let unparsed = std::mem::take(&mut self.report.unparsed);
        let mut all = self.report.finish();
        all.retain(|diagnostic| !is_echo(diagnostic, &unparsed, &self.undeclared));
        once_for_each_mistake(all)
    }
}

pub(super) fn is_about_a_name(diagnostic: &Diagnostic) -> bool {
    use Code::{UnknownField, UnknownFunction, UnknownKey, UnknownKind, UnknownName, UnknownOption};
    matches!(diagnostic.kind(), UnknownName | UnknownField | UnknownOption | UnknownKind | UnknownKey | UnknownFunction)
}

/// Whether an error is about something that a file with a syntax error, or an undeclared heading, may define.
fn is_echo(diagnostic: &Diagnostic, unparsed: &str, undeclared: &FxHashSet<String>) -> bool {
    let Some(span) = diagnostic.span() else { return false };
    let name = words::loose(span.unquoted());
    let may_be_unparsed = !unparsed.is_empty() && unparsed.contains(&name);
    match diagnostic.kind() {
        Code::UnknownKey | Code::MissingKey | Code::MissingEntry => may_be_unparsed,
        // A field of two kinds seems optional if one of them declares it in the part that was skipped.
        Code::MayBeNone => span.unquoted().rsplit_once('.').is_some_and(|(_, field)| unparsed.contains(field)),
        _ => is_about_a_name(diagnostic) && (may_be_unparsed || undeclared.contains(&name)),
    }
}

/// Whether two errors are one mistake: the same unknown name, or blank cells in the same column of a spreadsheet.
fn are_alike(first: &Diagnostic, other: &Diagnostic) -> bool {
    let is_blank_cell = || {
        let Some((place, other_place)) = first.span().zip(other.span()) else { return false };
        matches!(first.kind(), Code::MissingKey | Code::MissingEntry)
            && is_in_spreadsheet(place)
            && place.source.name == other_place.source.name
    };
    first.message() == other.message() && (is_about_a_name(first) || is_blank_cell())
}

/// A mistake that shows in several places is reported once, at the first three.
fn once_for_each_mistake(all: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let mut kept: Vec<(Diagnostic, Vec<Span>)> = Vec::new();
    for diagnostic in all {
        let alike = kept.iter_mut().find(|(first, _)| are_alike(first, &diagnostic));
        match (alike, diagnostic.span()) {
            (Some((_, others)), Some(place)) => others.push(place.clone()),
            _ => kept.push((diagnostic, vec![])),
        }
    }
    let with_places = |(first, others): (Diagnostic, Vec<Span>)| {
        let more = format!("also here; {} places in all", others.len() + 1);
        others.iter().take(2).fold(first, |error, place| error.label(place, &more))
    };
    kept.into_iter().map(with_places).collect()
}

/// What loading, and reading a character, ask of a book that may be unfinished.
impl Rulebook {
    /// Where an overlay removed the option of this name.
    pub(crate) fn removal(&self, kinds: &[KindId], name: &str) -> Option<&Span> {
        if self.removed.is_empty() {
            return None;
        }
        let name = words::loose(name);
        self.removed
            .get(&name)
            .or_else(|| kinds.iter().find_map(|&kind| self.removal_from(&[&self[kind].about.id], &name)))
    }

    /// Where an overlay removed this id from one of these sections.
    pub(crate) fn removal_from(&self, sections: &[&str], id: &str) -> Option<&Span> {
        sections.iter().find_map(|section| self.removed.get(&format!("{section}.{id}")))
    }

    /// Whether a name meant an option that is gone. A mention of it in a list or as a key goes with it.
    pub(crate) fn is_removed(&self, kinds: &[KindId], name: &str) -> bool {
        self.removal(kinds, name).is_some() && self.options_named(kinds, name).is_empty()
    }

    /// What a name is, for an editor.
    pub(crate) fn summary(&self, global: Global) -> String {
        match global {
            Global::Choice(choice) => format!("a choice, {}", self.describe(&self[choice].ty)),
            Global::Table(table) => self.describe(&self.tables[table].1),
            Global::Value(value) if self[value].budget.is_some() => "a budget, with `total`, `spent` and `left`".into(),
            Global::Value(value) => {
                format!("a value, {}\n\n`{}`", self.describe(&self[value].ty), self[value].formula.text())
            }
        }
    }

    /// A top-level choice as a person named it.
    pub(crate) fn choice_named(&self, name: &str, span: &Span, log: &mut Log) -> Option<ChoiceId> {
        log.offer(name, self.choice_ids().map(|choice| (&self[choice].about.id, &self[choice].about.name)));
        let global = self.global(name);
        if let Some(global @ Global::Choice(choice)) = global {
            log.refer_to_global(span, self, global);
            return Some(choice);
        }
        let ids = self.steps.iter().flat_map(|step| &step.choices).map(|&choice| self[choice].about.id.as_str());
        let error = Diagnostic::new(Code::UnknownName, format!("`{}` has no choice `{name}`", self.id)).at(span);
        log.push(match global {
            Some(other) => error
                .label(&self.about(other).span, "this is worked out, not chosen")
                .help("set the choices that it follows from")
                .suggest(name, ids),
            None => error.suggest(name, ids).or_help("this ruleset has no choices"),
        });
        None
    }
}
