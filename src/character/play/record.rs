//! The edits that add to the log and to the bonuses.

use super::{
    Character,
    names::{self, Target},
};
use crate::{
    character::Setting,
    compile::{Log, answers::Reader},
    diagnostic::{Code, Diagnostic, Hint, words},
    evaluate::{
        Path,
        handouts::{Account, Bonus, LogEntry, Sum, Thing},
        place,
    },
    model::{ChoiceId, Pick, Ruleset, Value},
    number::Number,
};

/// What changes hands on one occasion. It becomes one entry of the log.
#[derive(Clone, Debug, Default)]
pub struct Event {
    /// Each is a budget or a number choice, and an amount.
    pub gain: Vec<Setting>,
    pub spend: Vec<Setting>,
    /// Each is a list and some entries, or [`KEEPSAKE`](super::KEEPSAKE) and a name.
    pub give: Vec<Setting>,
    pub lose: Vec<Setting>,
    pub why: String,
}

impl Event {
    /// Whether nothing changes hands.
    pub fn is_empty(&self) -> bool {
        self.gain.is_empty() && self.spend.is_empty() && self.give.is_empty() && self.lose.is_empty()
    }
}

impl Character<'_> {
    pub(in crate::character) fn record(&mut self, event: &Event, reader: &mut Reader<'_>) -> Option<()> {
        let mut entry = LogEntry {
            gained: self.sums(&event.gain, reader.log),
            spent: self.sums(&event.spend, reader.log),
            why: reader.log.keep(names::words_of(&event.why, None))?,
            ..LogEntry::default()
        };
        for setting in &event.lose {
            let lost = self.lose(setting, &entry, reader);
            entry.lost.extend(lost.into_iter().flatten());
        }
        for setting in &event.give {
            entry.given.extend(self.give(setting, reader).into_iter().flatten());
        }
        if !entry.is_empty() || !entry.why.is_empty() {
            self.handouts_mut().log.push(entry);
        }
        self.write_down_gained_defaults();
        Some(())
    }

    pub(in crate::character) fn add_bonus(&mut self, setting: &Setting, why: &str, log: &mut Log) -> Option<()> {
        let target = Target::named(self.ruleset, setting.name.text(), &setting.name, log)?;
        let amount = log.keep(target.amount(self.ruleset, &setting.text_node()))?;
        let why = log.keep(names::words_of(why, None))?;
        let bonus = Bonus { value: target.value, member: target.member, amount, why, span: setting.name.clone() };
        self.handouts_mut().bonuses.push(bonus);
        Some(())
    }

    fn sums(&self, settings: &[Setting], log: &mut Log) -> Vec<Sum> {
        let mut sums = Vec::new();
        for setting in settings {
            let Some(account) = names::account(self.ruleset, setting.name.text(), &setting.name, log) else { continue };
            log.keep(self.sum(account, setting).and_then(|sum| names::add_sum(&mut sums, sum)));
        }
        sums
    }

    fn sum(&self, account: Account, setting: &Setting) -> Result<Sum, Diagnostic> {
        let amount = names::amount(self.ruleset, account, &setting.text_node())?;
        if amount < Number::ZERO {
            let error = Diagnostic::new(Code::BadChoice, format!("{amount} is less than nothing")).at(&setting.value);
            return Err(error.help("leave out the minus sign: gaining raises a figure, and spending lowers it"));
        }
        if !account.applies(&self.evaluator()) {
            let message = format!("this character has no `{}`", account.id(self.ruleset));
            return Err(Diagnostic::new(Code::BadChoice, message)
                .at(&setting.name)
                .help("the rules give it only to other characters"));
        }
        Ok(Sum { account, amount, span: setting.value.clone() })
    }

    fn give(&mut self, setting: &Setting, reader: &mut Reader<'_>) -> Option<Vec<Thing>> {
        if names::means_keepsake(self.ruleset, setting.name.text()) {
            return Some(vec![Thing::Keepsake(
                reader.log.keep(names::keepsake(setting.value.text(), &setting.value))?,
            )]);
        }
        let list = names::list(self.ruleset, setting.name.text(), &setting.name, reader.log)?;
        let earlier = reader.log.take_errors();
        let entries = self.entries_named(setting, reader);
        let mistakes = reader.log.take_errors().into_iter().map(offer_keepsake);
        reader.log.extend(earlier.into_iter().chain(mistakes).collect());
        let entries: Vec<_> = entries?.iter().map(|entry| as_gift(self.ruleset, entry)).collect();
        self.add_entries(setting, &[], reader)?;
        let mut held = self.entries_at(&Path::to(list));
        held.truncate(held.len().saturating_sub(entries.len()));
        self.put(&Path::to(list), held.iter().chain(&entries).cloned().collect());
        Some(entries.into_iter().map(|entry| Thing::Entry(list, entry)).collect())
    }

    /// `so_far` is what the same occasion has already lost.
    fn lose(&mut self, setting: &Setting, so_far: &LogEntry, reader: &mut Reader<'_>) -> Option<Vec<Thing>> {
        let ruleset = self.ruleset;
        if names::means_keepsake(ruleset, setting.name.text()) {
            let held = keepsakes(self.log().iter().chain([so_far]));
            return Some(vec![Thing::Keepsake(reader.log.keep(keepsake_among(&held, setting))?)]);
        }
        let list = names::list(ruleset, setting.name.text(), &setting.name, reader.log)?;
        let mut held = self.entries_at(&Path::to(list));
        let mut lost = Vec::new();
        for wanted in self.entries_named(setting, reader)? {
            let before = held.clone();
            let taken = ruleset.take_from(&mut held, &wanted);
            let is_meant = |entry: &Value| ruleset.with_copies(entry, ruleset.copies(&wanted)).keeps(&wanted);
            if taken.short.is_some() || !taken.entries.iter().all(is_meant) {
                reader.log.push(not_held(ruleset, list, &before, &wanted).at(&setting.value));
                return None;
            }
            lost.extend(taken.entries.into_iter().map(|entry| Thing::Entry(list, entry)));
        }
        self.replace_entries(Path::to(list), held, setting);
        Some(lost)
    }

    /// The entries that a setting names. There must be some.
    fn entries_named(&self, setting: &Setting, reader: &mut Reader<'_>) -> Option<Vec<Value>> {
        let entries = self.read_entries(setting, reader)?.value;
        if !entries.is_known() {
            return None;
        }
        if entries.items().is_empty() {
            let error = Diagnostic::new(Code::BadChoice, "nothing is named here").at(&setting.whole);
            reader.log.push(error.help("say which option, after the `=`"));
            return None;
        }
        Some(entries.items().to_vec())
    }

    /// A default that follows from other choices is written down once something is gained on top of it. Otherwise
    /// experience that starts at what the level needs would rise again with the level that it earns.
    pub(in crate::character) fn write_down_gained_defaults(&mut self) {
        for account in self.handouts.as_ref().map(|handouts| handouts.accounts()).unwrap_or_default() {
            if let Some(path) = moving_default(self.ruleset, account)
                && path.get(self.ruleset, &self.decisions).is_none()
                && account.applies(&self.evaluator())
                && let default @ Value::Number(_) = place::get(&self.evaluator(), &path)
            {
                self.put(&path, default);
            }
        }
    }
}

/// An entry with the answers that the rules give to a gift, where it has none of its own.
fn as_gift(ruleset: &Ruleset, entry: &Value) -> Value {
    let Some(option) = entry.option() else { return entry.clone() };
    let answer = |(at, choice): (usize, ChoiceId)| match ruleset[choice].gift_default {
        Some(default) if !entry.answer(at).is_there() => Value::Bool(default),
        Some(_) | None => entry.answer(at).clone(),
    };
    Pick::with(option, ruleset.answered(option).enumerate().map(answer).collect()).into()
}

/// The place of an account whose default is a formula.
pub(super) fn moving_default(ruleset: &Ruleset, account: Account) -> Option<Path> {
    let path = account.path(ruleset)?;
    ruleset[path.choice].rules.default.as_ref()?.as_constant().is_none().then_some(path)
}

/// A name that is near none of the options may be meant as a keepsake, but it becomes one only on purpose.
fn offer_keepsake(error: Diagnostic) -> Diagnostic {
    match error.span() {
        Some(name) if error.kind() == Code::UnknownOption && error.fix().is_none() => {
            let hint = Hint::GiveKeepsake(name.unquoted().into());
            error.hint(hint)
        }
        _ => error,
    }
}

fn not_held(ruleset: &Ruleset, list: ChoiceId, held: &[Value], wanted: &Value) -> Diagnostic {
    let name = &ruleset[list].about.id;
    let alike: Vec<_> = held.iter().filter(|entry| entry.equals(wanted) == Some(true)).collect();
    if alike.is_empty() {
        let names = words::series(held.iter().map(|entry| ruleset.show_stack(entry)), "and");
        let help = if held.is_empty() { "it is empty".into() } else { format!("it holds {names}") };
        return Diagnostic::new(Code::BadChoice, format!("`{name}` does not hold {}", ruleset.show(wanted))).help(help);
    }
    let written = |entry: &Value| crate::character::patch::toml(&ruleset.json(entry)).to_string();
    Diagnostic::new(Code::BadChoice, format!("`{name}` does not hold `{}`", written(wanted)))
        .help(format!("it holds {}", words::quoted(alike.into_iter().map(written), "and")))
}

/// The keepsakes that have been given and not lost.
pub(super) fn keepsakes<'l>(log: impl IntoIterator<Item = &'l LogEntry>) -> Vec<String> {
    let mut held: Vec<String> = Vec::new();
    for entry in log {
        for name in entry.lost.iter().filter_map(Thing::keepsake) {
            if let Some(at) = held.iter().rposition(|known| known == name) {
                held.remove(at);
            }
        }
        held.extend(entry.given.iter().filter_map(Thing::keepsake).map(String::from));
    }
    held
}

fn keepsake_among(held: &[String], setting: &Setting) -> Result<String, Diagnostic> {
    let name = setting.value.text();
    held.iter().rfind(|known| words::loose(known) == words::loose(name)).cloned().ok_or_else(|| {
        Diagnostic::new(Code::BadChoice, format!("this character has no keepsake called `{name}`"))
            .at(&setting.value)
            .suggest(name, held.iter().map(String::as_str))
            .or_help("it has none")
    })
}
