//! An explanation as a player reads it: with names in place of ids, and without files and lines.

use crate::{
    character::Evaluation,
    diagnostic::Error,
    evaluate::Explanation,
    model::{Global, Ruleset},
};

/// How many levels can be unfolded.
const DEPTH: usize = 4;

pub(crate) fn reasons(evaluation: &Evaluation<'_>, figure: &str) -> Result<Explanation, Error> {
    Ok(named(evaluation.character().ruleset(), evaluation.explain(figure, DEPTH)?.without_sources()))
}

fn named(ruleset: &Ruleset, mut line: Explanation) -> Explanation {
    line.name = name(ruleset, &line.name).unwrap_or(line.name);
    line.parts = line.parts.into_iter().map(|part| named(ruleset, part)).collect();
    line
}

/// `score.con` is "Score (Constitution)". Nothing, for a line that is not about a definition.
fn name(ruleset: &Ruleset, path: &str) -> Option<String> {
    let mut keys = path.split(['.', '[', ']']).filter(|key| !key.is_empty());
    let id = keys.next()?;
    let global = ruleset.names.get(id).copied()?;
    let kind = match global {
        Global::Value(value) => ruleset[value].kind(),
        Global::Choice(choice) => ruleset[choice].shape.kind(),
        _ => None,
    };
    let member = |key: &str| match ruleset.options_named(kind.as_slice(), key)[..] {
        [option] => ruleset[option].about.name.clone(),
        _ => key.replace('_', " "),
    };
    let members: Vec<_> = keys.map(member).collect();
    let name = &ruleset.about(global).name;
    Some(if members.is_empty() { name.clone() } else { format!("{name} ({})", members.join(", ")) })
}
