//! A choice, with the formulas that shape it and guide its rolling.

use super::{About, Bound, ChoiceId, ChoiceSet, Each, Formula, GrantId, KindId, Op, Shape, Type};

#[derive(Debug)]
pub(crate) struct Choice {
    pub about: About,
    /// The type that formulas see.
    pub ty: Type,
    /// The type of one answer: number, text, yes/no or option.
    pub answer: Type,
    /// Whether an option given as the answer is taken, and not only named.
    pub takes: bool,
    pub shape: Shape,
    pub optional: bool,
    pub free: bool,
    pub fractions: bool,
    /// Whether it is made once, so that a later change draws a warning.
    pub once: bool,
    /// Whether its default is for a new character, and so sees no gain, spending or bonus.
    pub is_starting: bool,
    /// Whether it says how many of its option one entry stands for.
    pub counts_copies: bool,
    /// Its answer in a gift that does not say, if that is not its `default`.
    pub gift_default: Option<bool>,
    /// Whether it is rolled on a table with a row that gives nothing.
    pub may_be_nothing: bool,
    /// Whether each entry sees the character as it stood before that entry.
    pub in_order: bool,
    /// Whether the options that it takes carry their [`Taking`](super::Taking).
    pub is_traced: bool,
    /// Whether the answers in one list must all differ.
    pub distinct: bool,
    /// Whether its `when` names the member, and so is a test of each one.
    pub is_asked_by_member: bool,
    /// For an option's own choice, the first choice of that id in its kind.
    pub namesake: ChoiceId,
    /// The grant that it is a slot of.
    pub grant: Option<GrantId>,
    pub rules: ChoiceRules,
    /// The choices that its formulas read.
    pub reads: ChoiceSet,
}

#[derive(Debug, Default)]
pub(crate) struct ChoiceRules {
    pub each: Option<Each>,
    pub when: Option<Formula>,
    /// In place of `when`: whether one member is asked.
    pub member_when: Option<Formula>,
    /// With `goes_on`, the most entries.
    pub count: Option<Formula>,
    /// `while`: the test that is asked before each entry.
    pub goes_on: Option<Formula>,
    pub default: Option<Formula>,
    /// An answer that is written down once the other decisions settle it. No evaluation reads it, so it makes no loop.
    pub implied: Option<Formula>,
    pub filter: Option<Formula>,
    pub message: Option<Formula>,
    pub roll: Option<Formula>,
    /// The table that the dice are rolled on.
    pub rows: Option<Formula>,
    pub arrange: Option<Formula>,
    pub range: Option<Formula>,
    pub random: Randomly,
}

/// How the generator fills a choice.
#[derive(Debug, Default)]
pub(crate) struct Randomly {
    /// Whether it does. Unless the ruleset says, it fills what would otherwise stay open.
    pub enabled: Option<bool>,
    pub weight: Option<Formula>,
    pub from: Option<Formula>,
    pub keep: Option<Formula>,
    pub rounds: Vec<Round>,
}

impl Randomly {
    pub fn formulas(&self) -> impl Iterator<Item = &Formula> {
        let rounds = self.rounds.iter().flat_map(|round| [&round.when, &round.filter, &round.weight, &round.count]);
        [&self.weight, &self.from, &self.keep].into_iter().chain(rounds).flatten()
    }
}

/// One line of a shopping list.
#[derive(Debug)]
pub(crate) struct Round {
    pub kinds: Vec<KindId>,
    pub when: Option<Formula>,
    pub filter: Option<Formula>,
    pub weight: Option<Formula>,
    pub count: Option<Formula>,
}

impl Choice {
    /// The kinds that it picks from or names.
    pub fn kinds(&self) -> &[KindId] {
        if let Type::Option(kinds) = &self.answer { kinds } else { &[] }
    }

    /// The kinds that it takes options of.
    pub fn taken_kinds(&self) -> &[KindId] {
        if self.takes { self.kinds() } else { &[] }
    }

    /// Whether it holds a list of any length.
    pub fn is_many(&self) -> bool {
        self.shape.has_entries() && self.rules.count.is_none()
    }

    /// Whether an entry's dice, options or weights depend on its position in the list.
    pub fn reads_index(&self) -> bool {
        let mut formulas = self.rules.numbering().chain(&self.rules.filter).chain(&self.rules.random.weight);
        self.in_order || formulas.any(|formula| formula.contains(&|op| matches!(op, Op::Bound(Bound::Index))))
    }

    /// Whether some answer of the right type does not fit it.
    pub fn is_constrained(&self) -> bool {
        let rules = &self.rules;
        self.answer == Type::Number
            || rules.rows.is_some()
            || rules.when.is_some()
            || rules.count.is_some()
            || rules.filter.is_some()
            || rules.each.is_some()
            || self.distinct
    }

    /// Whether options put entries into it to start with.
    pub fn has_kit(&self) -> bool {
        self.rules.default.as_ref().is_some_and(|default| matches!(default.op, Op::Kit(..)))
    }

    /// Whether a character without it is incomplete.
    pub fn is_required(&self) -> bool {
        !self.optional && self.rules.default.is_none() && !self.is_many()
    }
}

impl ChoiceRules {
    /// The test of whether a place is asked, by how many positions into the answer it is.
    #[inline]
    pub fn condition(&self, positions: usize) -> Option<&Formula> {
        match positions {
            0 => self.when.as_ref(),
            1 => self.member_when.as_ref(),
            _ => None,
        }
    }

    /// The formulas that reading the choice evaluates.
    pub fn shaping(&self) -> impl Iterator<Item = &Formula> {
        [&self.when, &self.member_when, &self.count, &self.goes_on, &self.default]
            .into_iter()
            .flatten()
            .chain(self.each.iter().map(|each| &each.source))
    }

    /// The formulas that say which numbers it can hold, or what its dice can give.
    pub fn numbering(&self) -> impl Iterator<Item = &Formula> {
        [&self.roll, &self.rows, &self.arrange, &self.range].into_iter().flatten()
    }

    /// The formulas that decide whether an answer is legal.
    pub fn checking(&self) -> impl Iterator<Item = &Formula> {
        self.shaping().chain(self.numbering()).chain(&self.filter)
    }
}
