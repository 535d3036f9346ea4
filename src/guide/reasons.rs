//! An explanation as a player reads it: with names in place of ids, and without files and lines.

use crate::{character::Evaluation, diagnostic::Error, evaluate::Explanation, model::Ruleset};

/// How many levels can be unfolded.
const DEPTH: usize = 4;

pub(crate) fn reasons(evaluation: &Evaluation<'_>, figure: &str) -> Result<Explanation, Error> {
    Ok(named(evaluation.character().ruleset(), evaluation.explain(figure, DEPTH)?.without_sources()))
}

/// A message with a name in place of each path that it quotes.
pub(crate) fn with_names(ruleset: &Ruleset, message: &str) -> String {
    let piece = |(at, piece): (usize, &str)| match at % 2 {
        0 => piece.into(),
        _ => name(ruleset, piece).unwrap_or_else(|| format!("`{piece}`")),
    };
    message.split('`').enumerate().map(piece).collect()
}

/// What to call a choice's path or a rule.
pub(crate) fn name_of(ruleset: &Ruleset, id: &str) -> String {
    let rule = ruleset.rule_names.get(id).map(|&rule| ruleset[rule].about.name.clone());
    rule.or_else(|| name(ruleset, id)).unwrap_or_else(|| id.replace('_', " "))
}

fn named(ruleset: &Ruleset, mut line: Explanation) -> Explanation {
    line.name = name(ruleset, &line.name).unwrap_or(line.name);
    line.parts = line.parts.into_iter().map(|part| named(ruleset, part)).collect();
    line
}

/// `score.con` is "Score (Constitution)", and `dwarf.speed` is "Dwarf (speed)". Nothing, for a line that is about neither.
fn name(ruleset: &Ruleset, path: &str) -> Option<String> {
    let kinds: Vec<_> = ruleset.kind_ids().collect();
    let option = |id: &str| {
        let mut named = ruleset.options_named(&kinds, id).into_iter().map(|option| &ruleset[option].about);
        named.find(|about| about.id == id).map(|about| about.name.clone())
    };
    if path.contains(char::is_whitespace) {
        return None;
    }
    let mut keys = path.split(['.', '[', ']']).filter(|key| !key.is_empty());
    let first = keys.next()?;
    let name = ruleset.names.get(first).map(|&global| ruleset.about(global).name.clone()).or_else(|| option(first))?;
    let rest: Vec<_> = keys.map(|key| option(key).unwrap_or_else(|| key.replace('_', " "))).collect();
    Some(if rest.is_empty() { name } else { format!("{name} ({})", rest.join(", ")) })
}
