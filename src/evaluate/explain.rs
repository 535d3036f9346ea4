//! Where a result comes from. It is found by walking the formulas again, so evaluation keeps no trace.
//! Each function's `depth` is how many levels of parts to follow.

use super::{
    Contribution, Culprit, Evaluator, Explanation, Frame, Reach, Standing, Wanted, checks, effects, explain_handouts,
    explain_history, grants, rules, walk, wording,
};
use crate::{
    diagnostic::words,
    model::{Access, Check, ChoiceId, Formula, Op, Rule, RuleId, Ruleset, Test, Value, ValueId},
};

/// The most members of a family or a rule that are shown.
const MOST_MEMBERS: usize = 100;

pub(crate) fn formula(evaluator: &Evaluator<'_>, formula: &Formula, frame: &Frame<'_>, depth: usize) -> Explanation {
    reading(evaluator, formula, frame, depth).unwrap_or_else(|| {
        let line = Explanation::new(formula.text(), evaluator.text(formula, frame), None);
        Explanation { formula: None, source: None, ..worked(evaluator, line, formula, frame, depth) }
    })
}

/// A line with the formula that gives its value, and what that reads.
pub(super) fn worked(
    evaluator: &Evaluator<'_>,
    mut line: Explanation,
    formula: &Formula,
    frame: &Frame<'_>,
    depth: usize,
) -> Explanation {
    let written = formula.text();
    let working = wording::filled_in(evaluator, formula, frame);
    let says_more = |text: &str| text != line.value && !text.is_empty();
    if says_more(&working) && working != written && !wording::is_reading(formula) {
        line.working = Some(working);
    }
    if says_more(&written) {
        line.formula = Some(written);
    }
    line.source = Some(formula.span.place());
    if depth > 0 {
        for part in wording::readings(evaluator, formula, frame)
            .into_iter()
            .filter_map(|part| reading(evaluator, part, frame, depth - 1))
        {
            if line.parts.iter().all(|known| known.name != part.name) {
                line.parts.push(part);
            }
        }
    }
    line
}

/// What a formula reads, if that is all that it does.
fn reading(evaluator: &Evaluator<'_>, formula: &Formula, frame: &Frame<'_>, depth: usize) -> Option<Explanation> {
    let ruleset = evaluator.ruleset;
    let shown = evaluator.text(formula, frame);
    match &formula.op {
        Op::Value(id) => Some(value(evaluator, *id, &Value::None, depth)),
        Op::Member(id, key) => Some(evaluator.evaluate(key, frame))
            .filter(|member| member.option().is_some_and(|option| ruleset.has_member(*id, option)))
            .map(|member| value(evaluator, *id, &member, depth)),
        Op::Choice(id) => {
            let line = Explanation::new(formula.text(), shown, None).noting(standing_of(evaluator, *id));
            let mut parts = explain_history::entries(evaluator, *id, depth);
            parts.extend(explain_handouts::gains(evaluator, *id, None));
            Some(Explanation { parts, ..line })
        }
        Op::Field(target, accesses) => {
            let pick = evaluator.look(target, frame);
            let option = pick.option()?;
            let kind = ruleset[option].kind;
            let (_, access) = accesses.iter().find(|(own, _)| *own == kind)?;
            if let Access::Parameter(choice) = access {
                return explain_history::answer(evaluator, &pick, *choice, shown, depth);
            }
            let Access::Field(at) = access else { return None };
            let name = format!("{}.{}", ruleset[option].about.id, ruleset[kind].fields[*at].about.id);
            Some(Explanation::new(name, shown, Some(&ruleset.field(option, *at).span)))
        }
        Op::Named(result, _) => {
            Some(worked(evaluator, Explanation::new(formula.text(), shown, None), result, frame, depth))
        }
        Op::Index(target, key) => look_up(evaluator, target, key, shown, frame, depth),
        Op::Column(row, _) => {
            let whole = reading(evaluator, row, frame, depth)?;
            let name = format!("{}.{}", whole.name, formula.text().rsplit('.').next()?);
            Some(Explanation { name, value: shown, ..whole })
        }
        _ => None,
    }
}

fn standing_of(evaluator: &Evaluator<'_>, choice: ChoiceId) -> &'static str {
    if evaluator.decision(choice).is_there() {
        "chosen"
    } else if evaluator.choice(choice).is_known() {
        "by default"
    } else {
        "still open"
    }
}

fn look_up(
    evaluator: &Evaluator<'_>,
    target: &Formula,
    key: &Formula,
    shown: String,
    frame: &Frame<'_>,
    depth: usize,
) -> Option<Explanation> {
    let ruleset = evaluator.ruleset;
    let key_value = evaluator.evaluate(key, frame);
    let whole = match &target.op {
        Op::Value(id) if ruleset[*id].each.is_some() => return Some(value(evaluator, *id, &key_value, depth)),
        Op::Value(id) if let Some(entry) = written_entry(evaluator, *id, &key_value) => {
            let line = Explanation::new(format!("{}[{}]", ruleset[*id].about.id, ruleset.key(&key_value)), shown, None);
            return Some(worked(evaluator, line, entry, &Frame::TOP, depth));
        }
        Op::Constant(Value::Table(table)) => Explanation::new(&table.name, "", Some(&table.span)),
        _ => reading(evaluator, target, frame, 0)?,
    };
    let mut parts = Vec::from_iter(if depth > 0 { reading(evaluator, key, frame, depth - 1) } else { None });
    if let Op::Choice(id) = target.op
        && key_value.option().is_some()
    {
        parts.extend(explain_handouts::gains(evaluator, id, key_value.option()));
    }
    Some(Explanation { name: format!("{}[{}]", whole.name, ruleset.key(&key_value)), value: shown, parts, ..whole })
}

/// The formula for one entry of a value that is a list written out, with no effects on it.
fn written_entry<'r>(evaluator: &Evaluator<'r>, id: ValueId, position: &Value) -> Option<&'r Formula> {
    let value = &evaluator.ruleset[id];
    let Op::List(entries) = &value.formula.op else { return None };
    if value.budget.is_some() || value.when.is_some() || !value.effects.is_empty() {
        return None;
    }
    entries.get(usize::try_from(position.number()?.whole()?).ok()?.checked_sub(1)?)
}

/// A value, or a member of a family. Without a member, each of a family's is a part.
pub(crate) fn value(evaluator: &Evaluator<'_>, id: ValueId, member: &Value, depth: usize) -> Explanation {
    let ruleset = evaluator.ruleset;
    let own = &ruleset[id];
    let Some(each) = &own.each else {
        return result(evaluator, id, own.about.id.clone(), evaluator.value(id, None), &Frame::TOP, depth);
    };
    if member.is_none() {
        return family(evaluator, id, depth);
    }
    let name = format!("{}.{}", own.about.id, ruleset.key(member));
    if each.kind.is_some() {
        return result(evaluator, id, name, evaluator.value(id, member.option()), &Frame::TOP.at(member, 0), depth);
    }
    match evaluator.value(id, None) {
        Value::Map(map) if let Some(at) = map.position(member) => {
            result(evaluator, id, name, &map.entries[at].1, &Frame::TOP.at(&map.entries[at].0, at), depth)
        }
        Value::Map(_) => result(evaluator, id, name, &Value::None, &Frame::TOP.at(member, 0), depth),
        unknown => result(evaluator, id, name, unknown, &Frame::TOP.at(member, 0), depth),
    }
}

fn family(evaluator: &Evaluator<'_>, id: ValueId, depth: usize) -> Explanation {
    let own = &evaluator.ruleset[id];
    let mut line =
        Explanation::new(&own.about.id, evaluator.ruleset.show(evaluator.value(id, None)), Some(&own.about.span));
    if depth > 0 {
        let members = walk::members_or_one(evaluator, own.each.as_ref(), &Frame::TOP);
        line.parts = members
            .iter()
            .filter(|member| member.is_there())
            .take(MOST_MEMBERS)
            .map(|member| value(evaluator, id, member, depth - 1))
            .collect();
    }
    line
}

/// One result of a value: its formula, then its effects.
fn result(
    evaluator: &Evaluator<'_>,
    id: ValueId,
    name: String,
    result: &Value,
    frame: &Frame<'_>,
    depth: usize,
) -> Explanation {
    let ruleset = evaluator.ruleset;
    let own = &ruleset[id];
    let mut line = Explanation::new(name, ruleset.show(result), Some(&own.about.span));
    if let Some(when) = &own.when
        && evaluator.holds(Some(when), frame) == Some(false)
    {
        return Explanation { source: Some(when.span.place()), ..line }.noting(only_when(when));
    }
    if own.budget.is_some() {
        if depth > 0 {
            for (at, (label, figure)) in ["total", "spent"].into_iter().zip(own.formula.parts()).enumerate() {
                line.parts.push(worked(
                    evaluator,
                    Explanation::new(label, ruleset.show(result.part(at)), None),
                    figure,
                    frame,
                    depth - 1,
                ));
            }
            line.parts.extend(explain_handouts::budget(evaluator, id));
        }
        return line;
    }
    line = worked(evaluator, line, &own.formula, frame, depth);
    if result.is_unknown() && effects::is_awaiting(evaluator, id, frame) {
        let names = match &grants::awaited(evaluator, id)[..] {
            [] => awaited(ruleset, id),
            choices => words::series(choices.iter().map(|&choice| &ruleset[choice].about.id), "or"),
        };
        line = line.noting(format!("an open choice of {names} may change it"));
    }
    let contributions = effects::contributions(evaluator, id, frame, Reach::All);
    let shown = contributions.iter().filter(|one| depth > 0 || one.standing == Standing::Counted);
    line.parts.extend(shown.map(|one| contribution(evaluator, one, &contributions, frame)));
    line.parts.extend(explain_handouts::bonuses(evaluator, id, frame.member));
    line
}

fn only_when(test: &Formula) -> String {
    format!("it applies only when `{}`", test.text())
}

/// The kinds whose options can change a value.
fn awaited(ruleset: &Ruleset, id: ValueId) -> String {
    let influences = ruleset.schedule.influences[id.index()].all.iter().filter(|influence| !influence.is_situational);
    let kinds: std::collections::BTreeSet<_> =
        influences.flat_map(|influence| &ruleset.supplies[influence.supply].kinds).collect();
    words::series(kinds.into_iter().map(|&kind| &ruleset[kind].about.id), "or")
}

fn contribution(
    evaluator: &Evaluator<'_>,
    one: &Contribution<'_>,
    all: &[Contribution<'_>],
    frame: &Frame<'_>,
) -> Explanation {
    let ruleset = evaluator.ruleset;
    let effect = one.effect;
    let bonus_type = effect.stacking.as_ref().map(|(name, _)| name);
    let note = match one.standing {
        Standing::Counted => bonus_type.map(|name| format!("{name} bonus")),
        Standing::Inactive => effect.when.as_ref().map(|when| format!("not counted: only when `{}`", when.text())),
        Standing::Undecided => Some("not counted yet: it depends on an open choice".into()),
        Standing::Situational => Some(format!("not counted: only {}", one.situation(evaluator, frame))),
        Standing::Outranked(by) => bonus_type.map(|name| {
            format!(
                "not counted: {name} bonuses do not stack, and {} gives {}",
                all[by].source(ruleset),
                all[by].change(ruleset)
            )
        }),
    };
    let counted = one.standing == Standing::Counted;
    let formula = (counted && effect.amount.as_constant().is_none()).then(|| effect.amount.text());
    Explanation {
        formula,
        counted,
        note,
        ..Explanation::new(one.source(ruleset), one.change(ruleset), Some(&effect.about.span))
    }
}

fn verdict(passes: Option<bool>) -> &'static str {
    match passes {
        Some(true) => "passes",
        Some(false) => "fails",
        None => "undecided",
    }
}

pub(crate) fn rule(evaluator: &Evaluator<'_>, id: RuleId, depth: usize) -> Explanation {
    let ruleset = evaluator.ruleset;
    let own = &ruleset[id];
    let name = format!("rule.{}", own.about.id);
    let line = if own.each.is_some() {
        each_member(evaluator, id, name, depth)
    } else {
        test(evaluator, own, name, &Frame::TOP, depth)
    };
    if evaluator.waived.contains(&Culprit::Rule(id)) { line.noting("waived") } else { line }
}

/// Where there are too many members to show, those that pass are left out.
fn each_member(evaluator: &Evaluator<'_>, id: RuleId, name: String, depth: usize) -> Explanation {
    let own = &evaluator.ruleset[id];
    let mut unwaived = evaluator.fork();
    unwaived.waived.clear();
    let passes = checks::findings(&unwaived, Check::Rule(id), Wanted::First).passes();
    let mut line = Explanation::new(name, verdict(passes), Some(&own.about.span));
    let members = walk::members_or_one(evaluator, own.each.as_ref(), &Frame::TOP);
    let frames = members
        .iter()
        .enumerate()
        .filter(|(_, member)| member.is_there())
        .map(|(index, member)| Frame::TOP.at(member, index));
    let mut results: Vec<_> = frames.map(|frame| (frame, rules::passes(evaluator, own, &frame))).collect();
    if results.len() > MOST_MEMBERS {
        results.retain(|(_, own)| *own == passes);
        line = line.noting(format!("so for {} of its {} members", results.len(), members.len()));
    }
    for (frame, passes) in results.into_iter().take(MOST_MEMBERS) {
        line.parts.push(test(
            evaluator,
            own,
            evaluator.ruleset.show(frame.member),
            &frame,
            if passes == Some(true) { 0 } else { depth },
        ));
    }
    line
}

fn test(evaluator: &Evaluator<'_>, rule: &Rule, name: String, frame: &Frame<'_>, depth: usize) -> Explanation {
    let ruleset = evaluator.ruleset;
    let line = Explanation::new(name, verdict(rules::passes(evaluator, rule, frame)), Some(&rule.about.span));
    if let Some(when) = &rule.when
        && evaluator.holds(Some(when), frame) == Some(false)
    {
        return line.noting(only_when(when));
    }
    match &rule.test {
        Test::Formula(test) => worked(evaluator, line, test, frame, depth),
        Test::LookAhead(choices, rules) => {
            let choices = words::quoted(choices.iter().map(|&choice| &ruleset[choice].about.id), "and");
            let rules = words::quoted(rules.iter().map(|&rule| &ruleset[rule].about.id), "and");
            line.noting(format!("some {choices} must pass {rules}"))
        }
    }
}
