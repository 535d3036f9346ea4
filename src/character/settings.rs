//! Edits: the changes that can be made to a character, each a name and a value as someone typed them.

use super::{
    Character,
    play::{Event, Recorded},
};
use crate::{
    compile::{Log, answers::Reader},
    diagnostic::{Code, Diagnostic, Error, Hint, Span},
    evaluate::{Key, Path, place},
    model::{Depth, Global, Shape, Type, Value},
    syntax::document::{self, Data, Node},
};

/// One change to a character.
#[derive(Clone, Debug)]
pub enum Edit {
    /// Answers a choice. An empty value takes the answer away.
    Set(Setting),
    /// Adds entries to a list.
    Add(Setting),
    /// Removes entries from a list.
    Remove(Setting),
    /// Sets a rule aside. The value is the reason.
    Waive(Setting),
    /// Gains, spends, gives and loses, as one entry of the log.
    Record(Event),
    /// Adds an amount to a value, or to one member of a family.
    Bonus {
        /// The value, and the amount.
        setting: Setting,
        /// The reason, which may be empty.
        why: String,
    },
    /// Undoes something that is recorded.
    TakeBack(Recorded),
}

/// `NAME=VALUE`, with the places that messages point at.
#[derive(Clone, Debug)]
pub struct Setting {
    pub(super) whole: Span,
    pub(super) name: Span,
    pub(super) value: Span,
}

impl Setting {
    /// The name is a choice's path, or a rule.
    pub fn new(name: &str, value: &str) -> Self {
        Self::split(Span::of_text("edit", &format!("{name}={value}")), name.len())
    }

    /// Reads a text that messages will call `origin`. It must have an `=`.
    pub fn parse(origin: &str, text: &str) -> Option<Self> {
        Some(Self::split(Span::of_text(origin, text), text.find('=')?))
    }

    /// The value as a file's text.
    pub(super) fn text_node(&self) -> Node {
        Node::new(Data::Text(self.value.text().into()), self.value.clone())
    }

    fn split(whole: Span, equals: usize) -> Self {
        let text = whole.text();
        let name = Span::new(&whole.source, 0..text[..equals].trim_end().len());
        let value = Span::new(&whole.source, text.len() - text[equals + 1..].trim_start().len()..text.trim_end().len());
        Self { whole, name, value }
    }
}

impl Edit {
    /// Whether it takes away the answer at a path.
    pub(crate) fn clears(&self, path: &str) -> bool {
        matches!(self, Self::Set(Setting { name, value, .. }) if name.text().trim() == path && value.text().is_empty())
    }
}

/// A setting that has been matched with a ruleset.
pub(super) struct Answer {
    path: Path,
    node: Node,
    pub value: Value,
}

impl Character<'_> {
    /// Answers a choice, as `--set PATH=VALUE` does. An empty value takes the answer away.
    ///
    /// # Errors
    /// When there is no such choice or option. An answer that breaks a rule is accepted, and shows when evaluated.
    pub fn set(&mut self, path: &str, value: &str) -> Result<(), Error> {
        self.edit(&[Edit::Set(Setting::new(path, value))])
    }

    /// Adds an entry to a list choice.
    ///
    /// # Errors
    /// As for [`Character::set`].
    pub fn add(&mut self, path: &str, value: &str) -> Result<(), Error> {
        self.edit(&[Edit::Add(Setting::new(path, value))])
    }

    /// Removes an entry from a list choice, with all that it brought.
    ///
    /// # Errors
    /// When the list does not hold it.
    pub fn remove(&mut self, path: &str, value: &str) -> Result<(), Error> {
        self.edit(&[Edit::Remove(Setting::new(path, value))])
    }

    /// Sets a rule aside for this character. The reason shows on the sheet.
    ///
    /// # Errors
    /// When there is no such rule, or no reason.
    pub fn waive(&mut self, rule: &str, reason: &str) -> Result<(), Error> {
        self.edit(&[Edit::Waive(Setting::new(rule, reason))])
    }

    /// Makes all the edits, or none.
    pub(crate) fn edit(&mut self, edits: &[Edit]) -> Result<(), Error> {
        let book = self.ruleset;
        let mut changed = self.clone();
        changed.decisions = self.keyed_decisions().into_owned();
        changed.write_down_gained_defaults();
        let mut log = Log::default();
        changed.resolving_names(&mut log, |character, log, prefer| {
            let reader = &mut Reader { book, log, prefer };
            for (at, edit) in edits.iter().enumerate() {
                match edit {
                    Edit::Set(setting) => character.set_answer(setting, reader),
                    Edit::Add(setting) => character.add_entries(setting, &edits[at + 1..], reader),
                    Edit::Remove(setting) => character.remove_entries(setting, reader),
                    Edit::Waive(Setting { name, value, .. }) => {
                        reader.log.keep(character.add_waiver(name.text(), value.text(), name))
                    }
                    Edit::Record(event) => character.record(event, reader),
                    Edit::Bonus { setting, why } => character.add_bonus(setting, why, reader.log),
                    Edit::TakeBack(recorded) => reader.log.keep(character.take_back(*recorded)),
                };
            }
        });
        let mut changed = log.into_result(changed)?;
        changed.fit_levels(self);
        changed.strike_removed_gifts(self);
        changed.follow_levels(self);
        *self = changed;
        Ok(())
    }

    fn set_answer(&mut self, setting: &Setting, reader: &mut Reader<'_>) -> Option<()> {
        let path = Path::parse(&self.evaluator(), &setting.name, reader.log)?;
        let Answer { path, node, value } = self.read_answer(path, &setting.value, reader)?;
        self.put(&path, value);
        self.written.push((path, node));
        Some(())
    }

    /// The character once the single answers among some edits are set. Their mistakes are reported in their own turn.
    pub(super) fn with_single_answers(&self, edits: &[Edit]) -> Self {
        let ruleset = self.ruleset;
        let mut character = self.clone();
        let reader = &mut Reader { book: ruleset, log: &mut Log::default(), prefer: &mut |_, _| None };
        for edit in edits {
            if let Edit::Set(setting) = edit
                && let Some(Global::Choice(choice)) = ruleset.global(setting.name.text())
                && ruleset[choice].shape == Shape::Single
            {
                character.set_answer(setting, reader);
            }
        }
        character
    }

    pub(super) fn add_entries(&mut self, setting: &Setting, later: &[Edit], reader: &mut Reader<'_>) -> Option<()> {
        let Answer { path, node, value } = self.read_entries(setting, reader)?;
        let items = self.levels_before(&path, value.parts(), later).unwrap_or_else(|| self.entries_at(&path));
        for (at, entry) in node.one_or_more().iter().enumerate() {
            self.written.push((path.then(Key::Position(items.len() + at)), entry.clone()));
        }
        self.put(&path, items.iter().chain(value.items()).cloned().collect());
        Some(())
    }

    fn remove_entries(&mut self, setting: &Setting, reader: &mut Reader<'_>) -> Option<()> {
        let ruleset = self.ruleset;
        let Answer { path, value, .. } = self.read_entries(setting, reader)?;
        let mut items = self.entries_at(&path);
        for gone in value.items().iter().filter(|gone| gone.is_there()) {
            let Some(at) = last_position(&items, gone) else {
                let message = format!("`{}` does not hold {}", setting.name.text(), ruleset.show(gone));
                let help = format!("it holds {}", ruleset.show(path.get(ruleset, &self.decisions)));
                reader.log.push(Diagnostic::new(Code::BadChoice, message).at(&setting.value).help(help));
                return None;
            };
            items.remove(at);
        }
        self.replace_entries(path, items, setting);
        Some(())
    }

    /// Gives a list what is left of it after a setting has taken some entries away.
    pub(super) fn replace_entries(&mut self, path: Path, items: Vec<Value>, setting: &Setting) {
        self.put(&path, Value::List(items.into()));
        self.written.push((path, Node::new(Data::Text(String::new()), setting.whole.clone())));
    }

    /// A list that has not been given holds its default.
    pub(super) fn entries_at(&self, path: &Path) -> Vec<Value> {
        place::get(&self.evaluator(), path).items().to_vec()
    }

    pub(super) fn read_entries(
        &self,
        Setting { name, value, .. }: &Setting,
        reader: &mut Reader<'_>,
    ) -> Option<Answer> {
        let path = Path::parse(&self.evaluator(), name, reader.log)?;
        if path.end(self.ruleset).1 != Depth::Entries {
            let error = Diagnostic::new(Code::BadChoice, format!("`{}` is not a list", name.text())).at(name);
            reader.log.push(error.hint(Hint::SetInstead(name.text().into())));
            return None;
        }
        self.read_answer(path, value, reader)
    }

    fn read_answer(&self, path: Path, written: &Span, reader: &mut Reader<'_>) -> Option<Answer> {
        let (choice, depth) = path.end(self.ruleset);
        let node = reader.log.keep(node_of(written, depth, &self.ruleset[choice].answer))?;
        let value = if written.text().is_empty() { Value::None } else { self.value_at(&path, &node, reader) };
        Some(Answer { path, node, value })
    }

    /// Reads what is to stand at a path.
    pub(super) fn value_at(&self, path: &Path, node: &Node, reader: &mut Reader<'_>) -> Value {
        match path.end(self.ruleset) {
            (choice, Depth::Members) => reader.answer(choice, node),
            (choice, Depth::Entries) => reader.member(choice, node),
            (choice, Depth::Answer) => reader.single(choice, node),
        }
    }
}

/// An option that is named without its answers stands for any entry of that option.
fn last_position(items: &[Value], wanted: &Value) -> Option<usize> {
    let is_plain = matches!(wanted, Value::Option(pick) if pick.answers().is_empty());
    let exact = items.iter().rposition(|item| item == wanted);
    exact.or_else(|| items.iter().rposition(|item| is_plain && item.equals(wanted) == Some(true)))
}

/// A value is written as in a file, except that quotes may be left out, and a list's brackets too.
fn node_of(value: &Span, depth: Depth, answer: &Type) -> Result<Node, Diagnostic> {
    let text = |span: Span| Node::new(Data::Text(span.text().into()), span);
    let written = value.text();
    if depth == Depth::Answer && (*answer == Type::Text || !written.starts_with(['{', '"'])) {
        return Ok(text(value.clone()));
    }
    let in_brackets = written.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    let bare_list = in_brackets.filter(|inner| !inner.is_empty() && !inner.contains(['"', '\'', '{', '[']));
    if written.starts_with(['[', '{', '"']) && bare_list.is_none() {
        return document::parse_value(value);
    }
    let mut start = value.range().start + usize::from(bare_list.is_some());
    let mut entries = Vec::new();
    for entry in bare_list.unwrap_or(written).split(',') {
        let first = start + entry.len() - entry.trim_start().len();
        start += entry.len() + 1;
        if !entry.trim().is_empty() {
            entries.push(text(Span::new(&value.source, first..first + entry.trim().len())));
        }
    }
    Ok(Node::new(Data::List(entries.into_iter().collect()), value.clone()))
}
