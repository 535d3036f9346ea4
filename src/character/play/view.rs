//! What has happened to a character in play, in words for a sheet or a page.

use super::{aside, names::Target, record::keepsakes};
use crate::{
    character::{Evaluation, patch},
    dice::signed,
    evaluate::{
        Evaluator,
        handouts::{Account, Bonus, LogEntry, Sum, Thing},
    },
    model::{OwnOption, Ruleset},
    syntax::document::Node,
};
use serde::Serialize;
use serde_json::{Value as Json, json};

/// A position in `log` or `bonuses` is that of [`Recorded`](super::Recorded). The sheet counts them from 1.
#[derive(Clone, Debug, Default, Serialize)]
pub struct InPlay {
    /// Each budget and number that the log has changed.
    pub purse: Vec<Balance>,
    pub log: Vec<LogLine>,
    pub bonuses: Vec<BonusLine>,
    pub keepsakes: Vec<String>,
    pub own: Vec<OwnLine>,
    pub aside: Vec<AsideLine>,
    pub companions: Vec<CompanionLine>,
}

/// A number, or what is left of a budget.
#[derive(Clone, Debug, Serialize)]
pub struct Balance {
    pub id: String,
    pub name: String,
    /// Null while it is unknown.
    pub amount: Json,
    /// With its unit.
    pub shown: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct LogLine {
    pub what: String,
    pub why: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct BonusLine {
    pub to: String,
    pub name: String,
    /// With its sign.
    pub add: String,
    pub why: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct OwnLine {
    pub kind: String,
    pub id: String,
    pub name: String,
    /// The name of the option that it is a copy of.
    pub like: Option<String>,
    /// All that the file says of it, as `damage = "1d8+1"`.
    pub keys: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct AsideLine {
    /// Such as `level 4`.
    pub until: String,
    /// As settings, such as `hit_dice.4 = 6`.
    pub what: String,
    /// The same for a player, such as `Hit dice 4: 6`.
    pub in_words: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct CompanionLine {
    /// As the character's file names it.
    pub file: String,
    /// Absent until the companions are introduced.
    pub line: Option<String>,
}

impl InPlay {
    pub fn of(evaluation: &Evaluation<'_>) -> Self {
        let character = &evaluation.character;
        let ruleset = character.ruleset;
        if !character.is_in_play() {
            return Self::default();
        }
        let evaluator = evaluation.evaluator();
        let accounts = character.handouts.iter().flat_map(|handouts| handouts.accounts());
        let companions = character.companions.iter();
        Self {
            purse: accounts.filter_map(|account| Balance::of(&evaluator, account)).collect(),
            log: character.log().iter().map(|entry| LogLine::of(ruleset, entry)).collect(),
            bonuses: character.bonuses().iter().map(|bonus| BonusLine::of(ruleset, bonus)).collect(),
            keepsakes: keepsakes(character.log()),
            own: OwnLine::all(ruleset),
            aside: aside::lines(ruleset, &character.aside),
            companions: companions
                .map(|one| CompanionLine { file: one.written.clone(), line: one.line.clone() })
                .collect(),
        }
    }
}

impl Evaluation<'_> {
    /// Adds a key for each thing that the character has of these.
    pub(in crate::character) fn add_play_to(&self, json: &mut Json) {
        let InPlay { purse, keepsakes, companions, .. } = InPlay::of(self);
        let records = self.character.records().map(|(key, entries)| (key, Json::from(entries)));
        let others = [
            ("purse", purse.into_iter().map(|balance| (balance.id, balance.amount)).collect()),
            ("keepsakes", json!(keepsakes)),
            ("own", self.character.ruleset.own.as_ref().map_or(json!({}), |own| own.to_json())),
            ("companions", json!(companions)),
        ];
        for (key, value) in records.into_iter().chain(others) {
            if value != json!([]) && value != json!({}) {
                json[key] = value;
            }
        }
    }
}

fn name_of(ruleset: &Ruleset, account: Account) -> String {
    match account {
        Account::Budget(budget) => ruleset[budget].about.name.clone(),
        Account::Choice(choice, None) => ruleset[choice].about.name.clone(),
        Account::Choice(choice, Some(member)) => {
            format!("{} ({})", ruleset[choice].about.name, ruleset[member].about.name)
        }
    }
}

impl Balance {
    /// Nothing, if the character does not have it.
    pub(super) fn of(evaluator: &Evaluator<'_>, account: Account) -> Option<Self> {
        let ruleset = evaluator.ruleset;
        if !account.applies(evaluator) {
            return None;
        }
        let amount = account.balance(evaluator);
        let shown = match account {
            Account::Budget(budget) => ruleset[budget].with_unit(ruleset.show(amount)),
            Account::Choice(..) => ruleset.show(amount),
        };
        Some(Self { id: account.id(ruleset), name: name_of(ruleset, account), amount: ruleset.json(amount), shown })
    }
}

impl LogLine {
    fn of(ruleset: &Ruleset, entry: &LogEntry) -> Self {
        let sums = |sums: &[Sum]| sums.iter().map(|sum| shown_sum(ruleset, sum)).collect::<Vec<_>>();
        let things = |things: &[Thing]| things.iter().map(|thing| thing.shown(ruleset)).collect::<Vec<_>>();
        let parts = [
            ("gained", sums(&entry.gained)),
            ("spent", sums(&entry.spent)),
            ("was given", things(&entry.given)),
            ("lost", things(&entry.lost)),
        ];
        let said = parts.iter().filter(|(_, items)| !items.is_empty());
        let what = said.map(|(verb, items)| format!("{verb} {}", items.join(", "))).collect::<Vec<_>>().join("; ");
        let mut letters = what.chars();
        let what = letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect();
        Self { what, why: entry.why.clone() }
    }
}

fn shown_sum(ruleset: &Ruleset, sum: &Sum) -> String {
    match sum.account {
        Account::Budget(budget) if !ruleset[budget].unit.is_empty() => {
            ruleset[budget].with_unit(sum.amount.to_string())
        }
        Account::Budget(_) | Account::Choice(..) => format!("{} {}", sum.amount, name_of(ruleset, sum.account)),
    }
}

impl BonusLine {
    fn of(ruleset: &Ruleset, bonus: &Bonus) -> Self {
        let target = Target::of(bonus);
        let add = ruleset[bonus.value].with_unit(signed(ruleset.show(&bonus.amount)));
        Self { to: target.id(ruleset), name: target.name(ruleset), add, why: bonus.why.clone() }
    }
}

impl OwnLine {
    pub(crate) fn all(ruleset: &Ruleset) -> Vec<Self> {
        let line = |own: &OwnOption| {
            let option = &ruleset[own.option];
            let kind = &ruleset[option.kind].about.id;
            let written = ruleset.own.as_ref().and_then(|all| all.get(kind)?.get(&option.about.id));
            let keys = written
                .into_iter()
                .flat_map(Node::entries)
                .map(|(key, node)| format!("{key} = {}", patch::toml(&node.to_json())));
            Self {
                kind: kind.clone(),
                id: option.about.id.clone(),
                name: option.about.name.clone(),
                like: own.original.map(|original| ruleset[original].about.name.clone()),
                keys: keys.collect::<Vec<_>>().join(", "),
            }
        };
        ruleset.own_options.iter().map(line).collect()
    }
}
