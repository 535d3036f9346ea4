//! What checking finds. A search asks only whether a check fails, so messages are built on request.

use super::{Evaluator, Path};
use crate::{
    diagnostic::{Code, Diagnostic, Span, words},
    model::{ChoiceId, Global, OptionId, RuleId, Ruleset, ValueId},
};

/// What a problem is charged to, and what a waiver names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Culprit {
    Rule(RuleId),
    /// A budget, or a value that effects disagree about.
    Value(ValueId),
    Choice(ChoiceId),
    Option(OptionId),
}

impl Culprit {
    /// A plain id means the rule, so a choice or budget that shares one says which it is.
    pub fn name(self, ruleset: &Ruleset) -> String {
        let beside_rules = |section: &str, id: &String| {
            if ruleset.rule_names.contains_key(id) { format!("{section}.{id}") } else { id.clone() }
        };
        match self {
            Self::Rule(rule) => ruleset[rule].about.id.clone(),
            Self::Value(id) if ruleset[id].budget.is_some() => beside_rules("budget", &ruleset[id].about.id),
            Self::Value(id) => ruleset[id].about.id.clone(),
            Self::Choice(choice) => beside_rules("choice", &ruleset[choice].about.id),
            Self::Option(option) => ruleset.qualified(option),
        }
    }

    /// What a waiver or a test means by a name.
    pub fn named(ruleset: &Ruleset, name: &str) -> Option<Self> {
        let loose = words::loose(name);
        let id_in = |section: &str| loose.strip_prefix(section).unwrap_or(&loose);
        if let Some(&rule) = ruleset.rule_names.get(id_in("rule.")) {
            return Some(Self::Rule(rule));
        }
        if let Some(Global::Value(id)) = ruleset.global(id_in("budget."))
            && ruleset[id].budget.is_some()
        {
            return Some(Self::Value(id));
        }
        if let Some(Global::Choice(choice)) = ruleset.global(id_in("choice.")) {
            return Some(Self::Choice(choice));
        }
        match ruleset.options_named(&ruleset.kind_ids().collect::<Vec<_>>(), name)[..] {
            [option] => Some(Self::Option(option)),
            _ => None,
        }
    }

    pub fn span(self, ruleset: &Ruleset) -> &Span {
        match self {
            Self::Rule(rule) => &ruleset[rule].about.span,
            Self::Value(budget) => &ruleset[budget].about.span,
            Self::Choice(choice) => &ruleset[choice].about.span,
            Self::Option(option) => &ruleset[option].about.span,
        }
    }

    pub fn all(ruleset: &Ruleset) -> impl Iterator<Item = Self> + Clone {
        let budgets = ruleset.value_ids().filter(|&value| ruleset[value].budget.is_some()).map(Self::Value);
        ruleset
            .rule_ids()
            .map(Self::Rule)
            .chain(budgets)
            .chain(ruleset.choice_ids().map(Self::Choice))
            .chain(ruleset.option_ids().map(Self::Option))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Failure {
    pub culprit: Culprit,
    /// Its labels are in the rules. Where the character says so is added from `places`.
    pub diagnostic: Diagnostic,
    /// The decisions concerned, the likeliest first.
    pub places: Vec<Path>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Wanted {
    /// Whether anything fails.
    First,
    /// How many things fail.
    Count,
    Words,
}

/// The outcome of one or more checks.
pub(crate) struct Findings {
    wanted: Wanted,
    /// The one member or entry of a top-level choice to look at, when the others are known to fit.
    pub focus: Option<(ChoiceId, usize)>,
    pub failed: usize,
    pub first: Option<Culprit>,
    /// The position of the last member that failed a rule.
    pub member: Option<usize>,
    /// The position of the member at which a rule starts. It goes on round to those before.
    pub starts_at: usize,
    pub is_undecided: bool,
    pub failures: Vec<Failure>,
}

impl Findings {
    pub fn new(wanted: Wanted) -> Self {
        Self {
            wanted,
            focus: None,
            failed: 0,
            first: None,
            member: None,
            starts_at: 0,
            is_undecided: false,
            failures: vec![],
        }
    }

    pub fn is_done(&self) -> bool {
        self.wanted == Wanted::First && self.failed > 0
    }

    /// Whether all that was checked passes, if that is known.
    pub fn passes(&self) -> Option<bool> {
        if self.failed > 0 { Some(false) } else { (!self.is_undecided).then_some(true) }
    }

    /// Takes in the result of a test, and says whether it is a failure to report.
    #[inline]
    pub(super) fn fails(&mut self, holds: Option<bool>) -> bool {
        self.is_undecided |= holds.is_none();
        holds == Some(false)
    }

    pub(super) fn skips(&self, choice: ChoiceId, position: usize) -> bool {
        self.focus.is_some_and(|(own, at)| own == choice && at != position)
    }

    /// Notes a failure, unless it is waived. `describe` gives its message, and the decisions concerned.
    pub(super) fn report(
        &mut self,
        evaluator: &Evaluator<'_>,
        culprit: Culprit,
        describe: impl FnOnce() -> (Diagnostic, Vec<Path>),
    ) {
        const MOST: usize = 200;
        if evaluator.waived.contains(&culprit) {
            return;
        }
        self.failed += 1;
        self.first.get_or_insert(culprit);
        if self.wanted == Wanted::Words && self.failures.len() < MOST {
            let (mut diagnostic, places) = describe();
            if diagnostic.kind() != Code::ConflictingEffects {
                diagnostic = diagnostic.for_rule(&culprit.name(evaluator.ruleset));
            }
            self.failures.push(Failure { culprit, diagnostic, places });
        }
    }
}
