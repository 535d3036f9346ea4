//! Why a character has an option, or does not.

use super::{Evaluator, Explanation, Frame, grants, holdings, layers::How};
use crate::{
    diagnostic::words,
    model::{Grant, OptionId, Value},
};

/// An option, with each place where it is picked and each grant of it by an option that the character has.
pub(crate) fn option(evaluator: &Evaluator<'_>, option: OptionId) -> Explanation {
    let ruleset = evaluator.ruleset;
    let about = &ruleset[option].about;
    let held = || holdings::all(evaluator).map(|(_, holding)| holding).filter(|holding| holding.counts);
    let mut line = Explanation::new(ruleset.qualified(option), &about.name, Some(&about.span));
    for holding in held().filter(|holding| holding.option == option && holding.how != How::Granted) {
        let place = format!("picked at {}", holdings::path_of(evaluator, holding).text(ruleset));
        line.parts.push(Explanation::new(ruleset.show(&holding.pick), place, None));
    }
    for grant in ruleset.grants.iter().filter(|grant| grant.into.is_none() && grant.options.contains(&option)) {
        let owners = holdings::of_owner(evaluator, grant.owner, &Frame::TOP);
        line.parts.extend(owners.first().and_then(|owner| granting(evaluator, grant, owner, option)));
    }
    line.noting(match held().filter(|holding| holding.option == option).count() {
        0 => "the character does not have it".into(),
        1 => "the character has it".into(),
        times => format!("the character has it {}", words::counted(times, "time")),
    })
}

fn granting(evaluator: &Evaluator<'_>, grant: &Grant, owner: &Value, option: OptionId) -> Option<Explanation> {
    let ruleset = evaluator.ruleset;
    let mut terms = String::from("grants it");
    if let Some(level) = grant.level {
        terms += &format!(" at level {level}");
    }
    if let Some(when) = &grant.when {
        terms += &format!(" when `{}`", when.text());
    }
    let line = Explanation::new(&ruleset[owner.option()?].about.name, terms, Some(&grant.about.span));
    let frame = Frame::TOP.inside(owner);
    let gives_it = |picks: Vec<Value>| picks.iter().any(|pick| pick.option() == Some(option));
    let reason = match grants::is_due(evaluator, grant, &frame) {
        Some(true) if gives_it(grants::given(evaluator, grant, &frame)) => return Some(line),
        Some(true) if gives_it(grants::offered(evaluator, grant, &frame)) => {
            let removers = ruleset.removers_of(option).iter();
            let held = removers.flat_map(|&remover| holdings::of_owner(evaluator, remover, &Frame::TOP));
            format!("not counted: {} takes it away", words::series(held.map(|remover| ruleset.show(&remover)), "and"))
        }
        // A formula that could give it gives something else.
        Some(true) => return None,
        Some(false) => "not counted: it is not due".into(),
        None => "not counted yet: it depends on an open choice".into(),
    };
    Some(Explanation { counted: false, ..line }.noting(reason))
}
