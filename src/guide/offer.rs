//! The answers to one pick: searched, filtered, and each tried on the character.

use super::{
    filters::{self, Filter, Trait},
    form::{Control, Field, Form},
};
use crate::{
    character::{Candidate, Evaluation, judge},
    diagnostic::words,
    evaluate::{Evaluator, Path, Place, Spot, place, rolled},
    limits,
    model::{Ruleset, Value},
    print::book::cards::{Card, Cards},
};
use serde::Serialize;

/// This many answers can be taken in at a glance.
const FEW: usize = 16;
/// How many are tried at first, and then each time that more are asked for.
const PAGE: usize = 24;

#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Search {
    pub text: String,
    /// Each a field's id, and its value as it is shown.
    pub filters: Vec<(String, String)>,
    /// How often more have been asked for.
    pub more: usize,
}

#[derive(Serialize)]
pub(crate) struct Offer {
    answers: Vec<Offered>,
    /// Whether there are so many that they can be searched.
    is_long: bool,
    filters: Vec<Filter>,
    /// How many more match the search, and how many of those the choice itself allows.
    unlisted: usize,
    unlisted_allowed: usize,
}

#[derive(Serialize)]
struct Offered {
    value: String,
    name: String,
    description: String,
    #[serde(flatten)]
    card: Card,
    cost: Option<String>,
    refusal: Option<String>,
    /// What it would break among the answers that come later.
    clash: Option<String>,
    dead_end: Option<String>,
    is_chosen: bool,
    /// Whether it is refused, and not worth a place beside the rest.
    is_folded: bool,
}

/// An answer that has not been tried yet.
struct Possible<'r> {
    answer: Value,
    traits: Vec<Trait<'r>>,
    /// Whether it gets past the choice's `where`, which is quick to ask.
    is_likely: bool,
}

impl Form {
    /// The picks whose answers are in view: the short ones at the top, and either the one that is asked for or the first that is open.
    pub fn picks_in_view(&self, asked: &str) -> Vec<&Field> {
        let mut picks = self.all();
        picks.retain(|field| matches!(field.control, Control::Pick { .. }));
        let is_short = |field: &Field| {
            field.place.keys.is_empty()
                && matches!(field.control, Control::Pick { among: ..=FEW, .. })
                && (field.is_open || field.is_prompted || field.has_answer())
        };

        let first = picks
            .iter()
            .find(|field| field.is_named(asked))
            .or_else(|| picks.iter().find(|field| field.is_open && !is_short(field)));
        let first = first.map(|field| field.path.clone());
        picks.retain(|field| is_short(field) || Some(&field.path) == first.as_ref());
        picks
    }
}

impl Offer {
    pub fn at(evaluation: &Evaluation<'_>, path: &Path, search: &Search) -> Self {
        let mut evaluator = evaluation.evaluator();
        evaluator.meter.allow(limits::SEARCH_STEPS);
        evaluator.cut_short(path.choice);
        let place = Place::at(&evaluator, path);
        let ruleset = evaluator.ruleset;
        let cards = Cards::new(ruleset, ruleset[place.id].kinds());
        let mut possible = possible(&evaluator, &cards, &place.spot(ruleset));
        let is_long = possible.len() > 4 * FEW || possible.iter().filter(|one| one.is_likely).count() > FEW;
        let mut filters = vec![];
        if is_long {
            let likely = possible.iter().filter(|one| one.is_likely);
            filters = filters::among(likely.flat_map(|one| &one.traits), &search.filters);
            possible.retain(|one| filters::pass(&one.traits, &search.filters) && is_found(ruleset, one, &search.text));
        }
        let typed = words::loose(&search.text);
        possible.sort_by_cached_key(|one| (!one.is_likely, !words::loose(&ruleset.show(&one.answer)).contains(&typed)));
        let wanted = search.more.saturating_add(1).saturating_mul(PAGE);
        let mut unlisted = possible;
        let mut answers = Vec::new();
        while wants_more(&answers, &unlisted, wanted) {
            answers.extend(tried(&evaluator, &cards, path, unlisted.drain(..unlisted.len().min(PAGE)).collect()));
        }
        for answer in &mut answers {
            answer.is_folded |= is_long && answer.refusal.is_some() && !answer.is_chosen;
        }
        let unlisted_allowed = unlisted.iter().filter(|one| one.is_likely).count();
        Self { answers, is_long, filters, unlisted: unlisted.len(), unlisted_allowed }
    }
}

/// A page is filled with answers that are allowed, unless those are so rare that finding them would take long.
fn wants_more(answers: &[Offered], unlisted: &[Possible<'_>], wanted: usize) -> bool {
    let Some(next) = unlisted.first() else { return false };
    let allowed = answers.iter().filter(|answer| answer.refusal.is_none()).count();
    answers.len() < wanted || (next.is_likely && allowed < wanted / 2 && answers.len() / 4 < wanted)
}

fn possible<'r>(evaluator: &Evaluator<'r>, cards: &Cards<'_>, spot: &Spot<'_>) -> Vec<Possible<'r>> {
    let options = || {
        evaluator
            .ruleset
            .options_of(spot.choice.kinds())
            .map(Value::from)
            .chain(spot.choice.may_be_nothing.then(Value::nothing))
            .collect()
    };
    let possible = |answer: Value| Possible {
        traits: answer.option().map(|option| filters::traits(evaluator.ruleset, cards, option)).unwrap_or_default(),
        is_likely: evaluator.holds(spot.choice.rules.filter.as_ref(), &spot.frame.considering(&answer)) != Some(false),
        answer,
    };
    rolled::answers(evaluator, spot).unwrap_or_else(options).into_iter().map(possible).collect()
}

/// Each word of the search must be somewhere in its name, its summary or its figures.
fn is_found(ruleset: &Ruleset, one: &Possible<'_>, text: &str) -> bool {
    if text.trim().is_empty() {
        return true;
    }
    let fields: Vec<_> = one.traits.iter().map(|own| own.text.as_str()).collect();
    let summary = one.answer.option().map_or("", |option| &ruleset[option].about.description);
    let all = words::loose(&format!("{} {summary} {}", ruleset.show(&one.answer), fields.join(" ")));
    text.split_whitespace().all(|word| all.contains(&words::loose(word)))
}

fn tried(evaluator: &Evaluator<'_>, cards: &Cards<'_>, path: &Path, possible: Vec<Possible<'_>>) -> Vec<Offered> {
    let current = place::get(evaluator, path);
    let candidates = judge(evaluator, path, possible.iter().map(|one| one.answer.clone()));
    let refused = possible.iter().zip(&candidates).filter(|(_, candidate)| candidate.refusal.is_some());
    let mut by_itself =
        without_later(evaluator, path, refused.map(|(one, _)| one.answer.clone()).collect()).into_iter();
    let mut offered = Vec::new();
    for (one, Candidate { value, name, description, cost, mut refusal, mut dead_end }) in
        possible.into_iter().zip(candidates)
    {
        let mut clash = None;
        if refusal.is_some()
            && let Some(alone) = by_itself.next()
        {
            clash = if alone.refusal.is_none() { refusal } else { None };
            refusal = alone.refusal;
            dead_end = alone.dead_end;
        }
        let [refusal, clash] = [refusal, clash].map(|message| Some(super::with_names(evaluator.ruleset, &message?)));
        let is_chosen = current.option().map_or(current == one.answer, |option| one.answer.option() == Some(option));
        offered.push(Offered {
            is_folded: refusal.is_some() && !one.is_likely && !is_chosen,
            value,
            name,
            description,
            card: one.answer.option().map(|option| cards.of(option)).unwrap_or_default(),
            cost,
            refusal,
            clash,
            dead_end,
            is_chosen,
        });
    }
    offered
}

/// Tries some answers on the character as it would be had it only come this far. Nothing, if it has come no further.
fn without_later(evaluator: &Evaluator<'_>, path: &Path, answers: Vec<Value>) -> Vec<Candidate> {
    let order = &evaluator.ruleset.schedule.order;
    let later = order.iter().skip_while(|&&choice| choice != path.choice).skip(1);
    let answered: Vec<_> = later.filter(|&&choice| evaluator.decision(choice).is_there()).collect();
    if answered.is_empty() || answers.is_empty() {
        return vec![];
    }
    let mut earlier = evaluator.fork();
    for &choice in answered {
        earlier.decide(choice, Value::None);
    }
    judge(&earlier, path, answers)
}
