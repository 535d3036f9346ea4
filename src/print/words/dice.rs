//! Dice, with what is done to them in words.

use super::{Context, Noun, Text, noun, say};
use crate::{
    dice::{Comparison, Dice, Modifier, Select, Sides},
    model::{Formula, Pool},
};

/// `4d6dl1` is `4d6 (drop the lowest)`.
pub(super) fn fixed(dice: &Dice) -> String {
    let mut text = dice.to_string();
    if text.contains(['*', '/']) && !text.contains('(') {
        text = text.replace('+', " + ");
    }
    for pool in dice.pools() {
        let done = pool.modifiers().iter().map(|(what, number)| modifier(*what, Some(number.to_string().into())));
        let done = Text::joined(done, ", ");
        if !done.is_empty() {
            text = text.replacen(&pool.to_string(), &format!("{}d{} ({})", pool.count, pool.sides, done.plain()), 1);
        }
    }
    text.replace('*', " × ").replace('/', " ÷ ").replace('-', "−")
}

/// Dice whose number or size is worked out.
pub(super) fn pool(context: &Context<'_>, pool: &Pool) -> Noun {
    let number = |number: &Formula| noun(context, number).inside();
    let count = number(&pool.count);
    let is_one = pool.count.as_constant() == Some(&1.into());
    let thrown = match &pool.sides {
        Sides::Numbered(sides) if sides.as_constant().is_none() => {
            let dice = if is_one { "one die".into() } else { say!["as many dice as ", count, ", each"] };
            say![dice, " with as many sides as ", number(sides)]
        }
        sides => {
            let die = format!("d{}", sides.map(|sides| number(sides).plain()));
            if pool.count.as_constant().is_some() { say![count, die] } else { say!["as many ", die, " as ", count] }
        }
    };
    let done = pool.modifiers.iter().map(|(what, amount)| modifier(*what, amount.as_ref().map(number)));
    let done = Text::joined(done, ", ");
    Noun::loose(if done.is_empty() { thrown } else { say![thrown, " (", done, ")"] })
}

/// Several rolls, of which some are kept.
pub(super) fn group(context: &Context<'_>, rolls: &[Formula], selects: &[(Select, Formula)]) -> Noun {
    let rolls = Text::series(rolls.iter().map(|roll| noun(context, roll).inside()), "and");
    let kept = selects.iter().map(|(what, count)| say![", ", select(*what, Some(noun(context, count).inside()))]);
    Noun::loose(say!["the total of ", rolls, Text::joined(kept, "")])
}

fn select(select: Select, count: Option<Text>) -> Text {
    let words = match select {
        Select::KeepHighest => "keep the highest",
        Select::KeepLowest => "keep the lowest",
        Select::DropHighest => "drop the highest",
        Select::DropLowest => "drop the lowest",
    };
    match count {
        Some(count) if count != "1".into() => say![words, " ", count],
        _ => words.into(),
    }
}

fn modifier(modifier: Modifier, number: Option<Text>) -> Text {
    let face = number.clone().unwrap_or_else(|| "the highest face".into());
    let faces = |test: Comparison| match test {
        Comparison::Equal => face.clone(),
        Comparison::Unequal => say!["anything but ", &face],
        Comparison::Less => say!["less than ", &face],
        Comparison::AtMost => say![&face, " or less"],
        Comparison::More => say!["more than ", &face],
        Comparison::AtLeast => say![&face, " or more"],
    };
    match modifier {
        Modifier::Select(what) => select(what, number),
        Modifier::RerollOnce(test) => say!["reroll ", faces(test), " once"],
        Modifier::Reroll(test) => say!["always reroll ", faces(test)],
        Modifier::Explode(test) => say!["roll another die on ", faces(test)],
        Modifier::Compound(test) => say!["roll again and add on ", faces(test)],
        Modifier::Floor => say!["each die counts at least ", &face],
        Modifier::Ceiling => say!["each die counts at most ", &face],
        Modifier::Successes(test) => say!["count the dice that show ", faces(test)],
        Modifier::Failures(test) => say!["less those that show ", faces(test)],
    }
}
