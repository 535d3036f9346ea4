//! Advice that each front end words in its own way, since it names a command, a flag or a button.

/// What to do about a diagnostic.
#[derive(Clone, Debug, PartialEq)]
pub enum Hint {
    NameRuleset,
    ListOverlays,
    ListOverlaysByGame,
    StartRuleset,
    ShowCharacter,
    MakeCharacter,
    /// Set the choice at this path, which is no list.
    SetInstead(String),
    /// Waive this rule along with the edit that breaks it.
    AllowEdit(String),
    /// Change the choice, or waive this rule.
    Waive(String),
    /// Answer what is open.
    Finish,
    /// Give the choice at this path, which cannot be rolled.
    Give(String),
    /// Give this choice, or mend the rules so that it can be drawn.
    GiveOrGuide(String),
    /// Give this choice, or add the dice that the rules lack.
    GiveOrAddDice(String),
    AskForLess,
    /// Vary this choice too, or fix it.
    VaryOrFix(String),
    ChooseMethod,
    VaryPicksOnly,
    /// Give this value a bonus, since it cannot be gained.
    BonusInstead(String),
    /// Gain this budget or number, since it can have no bonus.
    GainInstead(String),
    /// Give something of this name as a keepsake, or make it an option of the character's own.
    GiveKeepsake(String),
}

impl Hint {
    /// The advice in words that suit any front end.
    pub(super) fn plainly(&self) -> String {
        match self {
            Self::NameRuleset => "give the path of a folder or a .toml file, or the id of a shipped ruleset".into(),
            Self::ListOverlays => "name one game, and then overlays for it".into(),
            Self::ListOverlaysByGame => "use an overlay that was written for this game".into(),
            Self::StartRuleset => "rule files end in `.toml` and lie directly in the folder".into(),
            Self::ShowCharacter => "give the ruleset here".into(),
            Self::MakeCharacter => "make a character from these rules, and save it".into(),
            Self::SetInstead(path) => format!("set `{path}` instead; an empty value takes the answer away"),
            Self::Waive(rule) => format!("change the choice, or have the GM waive `{rule}`"),
            Self::Finish => "answer these, or have them rolled".into(),
            Self::Give(path) => format!("answer `{path}` first"),
            Self::GiveOrGuide(id) => format!(
                "answer `{id}` first; or in the rules, give it a `default`, a `range` with two ends, or `random.from`"
            ),
            Self::GiveOrAddDice(id) => format!("add the missing entry to the rules, or answer `{id}` first"),
            Self::AskForLess => {
                "it may be impossible, or only very rare: ask for less, answer more choices first, or allow more tries"
                    .into()
            }
            Self::VaryOrFix(id) => format!("vary `{id}` too, or answer it first"),
            Self::ChooseMethod => "choose a way of rolling it first".into(),
            Self::VaryPicksOnly => {
                "only choices that pick a single option can be varied; for anything else, ask how it is spread".into()
            }
            Self::BonusInstead(name) => format!("`{name}` is worked out from other things; give it a bonus instead"),
            Self::GainInstead(name) => format!("gain or spend `{name}` instead"),
            Self::GiveKeepsake(_) => {
                "if it needs no rules, give it as a keepsake; if it does, make it an option of the character's own"
                    .into()
            }
            Self::AllowEdit(rule) => format!("the GM can allow it by waiving `{rule}`"),
        }
    }
}
