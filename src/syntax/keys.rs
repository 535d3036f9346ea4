//! The keys of every section. Loading checks against these, and editors complete from them.

use super::document::Keys;

pub(crate) fn names<'k>(keys: Keys) -> impl Iterator<Item = &'k str> + Clone {
    keys.iter().map(|(name, _)| *name)
}

pub(crate) fn has(keys: Keys, name: &str) -> bool {
    names(keys).any(|known| known == name)
}

/// The fixed keys that a rule file can have under a path, which leaves out the positions in lists.
pub(crate) fn under(path: &[&str]) -> Keys {
    match path {
        [] => SECTIONS,
        ["ruleset"] => RULESET,
        ["sheet"] => SHEET,
        ["test", _] => TEST,
        ["test" | "remove" | "rename" | "convert" | "stacking", ..] => &[],
        ["kind", _, "fields", _] => FIELD,
        ["choice", _] | [.., "choose", _] => CHOICE,
        [.., "effect", _] => EFFECT,
        ["kind", _] => KIND,
        ["table", _] => TABLE,
        ["value", _] => VALUE,
        ["formula", _] => FORMULA,
        ["rule", _] => RULE,
        ["budget", _] => BUDGET,
        ["step", _] => STEP,
        ["sheet", "line"] => LINE_PART,
        ["sheet", "party"] => PARTY_ROW,
        ["sheet", _] => SHEET_SECTION,
        [_, _] => OPTION,
        [.., "columns"] => COLUMN,
        [_, _, "repeat"] => REPETITION,
        [.., "random"] => RANDOM,
        [.., "picks"] => ROUND,
        [.., "show"] => ITEM,
        [.., "requires"] => REQUIREMENT,
        [_, _, "grants"] | [_, _, "at", _] => GRANT,
        _ => &[],
    }
}

const NAME: (&str, &str) = ("name", "The name to show.");
const DESCRIPTION: (&str, &str) = ("description", "A sentence or two for players.");
const EACH: (&str, &str) = ("each", "A kind, or a formula that gives a list: one member for each.");
const AS: (&str, &str) = ("as", "What formulas call the member.");
const WHEN: (&str, &str) = ("when", "A test; this applies only while it holds.");
const REQUIRES: (&str, &str) = ("requires", "A test, or a list of tests, that a character must meet to take it.");
const EFFECTS: (&str, &str) = ("effect", "Named changes to values: `effect.NAME = { to = ..., add = ... }`.");
const GRANTS: (&str, &str) = ("grants", "Options that come with it, free.");
const ADVANCES: (&str, &str) = ("advances", "A formula for the level that it has reached, which `at` follows.");
const AT: (&str, &str) = ("at", "What it grants at each level: `at.3 = [\"subclass\"]`.");
const REMOVES: (&str, &str) = ("removes", "Granted options that it takes away, with all that they brought.");
const INTO: (&str, &str) = ("into", "A list that starts with it, and that the player can then change.");
const GRANTED_FROM: (&str, &str) = ("from", "In place of `id`: a formula for an option, or for a list of them.");
const CHOOSE: (&str, &str) = ("choose", "Further choices that taking it opens: `choose.NAME = { pick = ... }`.");
const REPEAT: (&str, &str) =
    ("repeat", "How often it can be taken: `true`, a number, \"distinct\", or `{ distinct = [...] }`.");
const ROWS: (&str, &str) = ("rows", "The rows, by number or range: `4-5 = -2`.");
const ROWS_FROM: (&str, &str) = ("from", "A CSV file that holds the rows, in place of `rows`.");
const CHANGE: (&str, &str) = ("change", "Rows to alter or add. The others stay as they are.");
const GAPS: (&str, &str) = ("gaps", "`true` if the rows may skip numbers, as for a d66.");
const FORMAT: (&str, &str) = ("format", "The version of the file format: 1.");
const WAIVE: (&str, &str) = ("waive", "Rules that the GM sets aside, each with a reason.");
const LOGGED: (&str, &str) = ("log", "What was gained, spent, given and lost in play, each under `[[log]]`.");
const BONUSES: (&str, &str) = ("bonus", "What the GM adds to values, each under `[[bonus]]`.");
const WHY: (&str, &str) = ("why", "The reason, which the sheet shows.");

pub(crate) const SECTIONS: Keys = &[
    ("ruleset", "The id, the name, what it extends and the order of steps."),
    ("kind", "A kind of option, and its fields."),
    ("table", "A look-up by number."),
    ("choice", "What a player, the GM or the dice decide."),
    ("value", "A number, or anything else, that follows from the choices."),
    ("formula", "A formula with a name and inputs, for other formulas to use."),
    ("rule", "A condition that a character must meet."),
    ("budget", "A total, and what spends it."),
    ("effect", "A change to a value that applies to every character."),
    ("stacking", "The types of bonus, and whether \"all\" or only the \"best\" of each count."),
    ("step", "A step of character creation."),
    ("sheet", "The layout of the character sheet."),
    ("convert", "How a character from another ruleset carries over."),
    ("test", "A character, and what should be true of it."),
    ("remove", "What an overlay takes away."),
    ("rename", "What an overlay gives a new id."),
];

pub(crate) const RULESET: Keys = &[
    FORMAT,
    ("id", "A short name for files and commands."),
    NAME,
    DESCRIPTION,
    ("attribution", "A notice, such as a licence asks for, to put on everything that is printed."),
    ("extends", "The ruleset or overlays that this one changes."),
    ("release", "The release whose games this overlay was written for. Ids that are newer give way to its own."),
    ("added_in", "The ids that a game has gained in each release: `added_in.2 = [\"choice.luck\"]`."),
    ("steps", "The steps and choices of character creation, in order."),
];

/// Some keys, and then those that say what taking an option does. A kind has them too, for all its options.
macro_rules! with_behaviour {
    ($($key:expr,)*) => {
        &[$($key,)* REQUIRES, EFFECTS, GRANTS, ADVANCES, AT, REMOVES, CHOOSE, REPEAT]
    };
}

pub(crate) const KIND: Keys = with_behaviour![
    NAME,
    DESCRIPTION,
    ("fields", "The figures that each option has."),
    ("from", "A CSV file, or a list of them, with an option in each row."),
    ("order", "The ids of its options in the order to show them. The rest follow by id."),
];

pub(crate) const FIELD: Keys = &[
    NAME,
    DESCRIPTION,
    ("type", "number, yes/no, text, dice, range, a kind, \"list of ...\", \"table\" or \"table of ...\"."),
    ("per", "A kind: the field has an entry for each of its options."),
    ("default", "What an option that leaves it out has."),
    ("optional", "`true` if it may be left out, and is then `none`."),
    ("columns", "The names of a table's columns."),
    ("range", "The numbers that it should hold, such as \"0..7\". `check` warns of others."),
];

pub(crate) const COLUMN: Keys = &[("name", "The column's id."), ("type", "The type of its cells.")];

pub(crate) const OPTION: Keys = with_behaviour![
    NAME,
    DESCRIPTION,
    ("like", "Another option of its kind, to start as a copy of."),
    ("aliases", "Other names that it answers to."),
    ("placeholder", "`true` if its figures are invented, to be replaced by the game's own."),
];

/// The keys of an option that a field of the same id takes the place of.
pub(crate) const YIELDING: &[&str] = &["advances", "at", "like", "removes"];

/// A grant can also answer the choices of its option.
pub(crate) const GRANT: Keys = &[("id", "The option that is granted."), GRANTED_FROM, WHEN, INTO];

pub(crate) const GRANT_FROM: Keys = &[GRANTED_FROM, WHEN, INTO];

pub(crate) const REPETITION: Keys =
    &[("distinct", "The choices whose answers must differ each time that it is taken.")];

pub(crate) const REQUIREMENT: Keys = &[("require", "The test."), ("message", "What to say when it fails.")];

pub(crate) const TABLE: Keys = &[
    NAME,
    DESCRIPTION,
    ROWS,
    ROWS_FROM,
    CHANGE,
    GAPS,
    ("type", "The type of the cells. The default is number."),
    ("columns", "The names of the columns, if there are several."),
];

/// A table that is written in a field.
pub(crate) const FIELD_TABLE: Keys = &[ROWS, ROWS_FROM, CHANGE, GAPS];

pub(crate) const CHOICE: Keys = &[
    NAME,
    DESCRIPTION,
    ("pick", "The kind, or kinds, to take an option from."),
    ("roll", "The dice that decide it."),
    ("rows", "What each roll gives: `{ 1-3 = \"this\", 4-6 = [] }`, or the id of a table."),
    CHANGE,
    GAPS,
    ("type", "number, text or yes/no; or a kind, to name an option without taking it."),
    ("arrange", "A list of numbers that the answers must be a rearrangement of."),
    ("range", "The numbers allowed, such as \"3..18\"."),
    ("free", "`true` if a rolled choice may also be chosen freely."),
    ("fractions", "`true` if the number need not be whole."),
    ("where", "A test that the option must pass."),
    ("message", "What to say when `where` fails."),
    ("count", "Makes it a list of this many entries."),
    ("many", "`true` makes it a list of any length."),
    ("in_order", "`true` if each entry of the list sees the character as it stood before that entry."),
    ("while", "Makes it a list in order that goes on while this test holds. It is asked before each entry."),
    ("most", "With `while`: the most entries that the list can have."),
    ("distinct", "`true` if no answer may be in the list twice."),
    EACH,
    AS,
    WHEN,
    ("default", "The answer when none is given."),
    ("implied", "A formula for the answer, which is written down if the choice is left out and the others settle it."),
    ("optional", "`true` if it may be left out, and is then `none`."),
    ("once", "`true` if it is made once, so that changing it later draws a warning."),
    ("starting", "`true` if its `default` is for a new character, and does not follow what is gained in play."),
    ("copies", "`true` if it says how many of its option one entry stands for, as a quantity does."),
    ("gift_default", "On a yes/no that an option asks for: its answer in a gift, in place of `default`."),
    ("random", "How `roll` fills it: `true`, `false`, or `weight`, `from`, `picks` and `keep`."),
];

pub(crate) const RANDOM: Keys = &[
    ("weight", "How likely each option is; or, for an arrangement, which members get the highest numbers."),
    ("from", "Dice to roll, a list to draw from, or the answer itself."),
    ("picks", "A shopping list for a list of options, followed in order."),
    ("keep", "A test that each pick must leave true."),
];

pub(crate) const ROUND: Keys = &[
    ("pick", "The kind to take from. The default is any that the choice allows."),
    WHEN,
    ("where", "A test that the option must pass."),
    ("weight", "How likely each option is."),
    ("count", "How many to take, at most: a number, dice or \"unlimited\". The default is 1."),
];

pub(crate) const VALUE: Keys = &[
    NAME,
    DESCRIPTION,
    ("formula", "How it is worked out."),
    ("text", "Text with formulas in curly brackets, in place of `formula`."),
    EACH,
    AS,
    WHEN,
    ("type", "Its type, where the formula alone does not tell."),
    ("round", "\"down\" (the default), \"up\", \"nearest\" or \"none\"."),
    ("signed", "`true` to show it with a plus sign."),
    ("unit", "What to show after it, such as \"ft\"."),
];

pub(crate) const FORMULA: Keys = &[
    NAME,
    DESCRIPTION,
    ("inputs", "The names of what it is given, in order."),
    ("result", "How it is worked out from them."),
];

pub(crate) const RULE: Keys = &[
    NAME,
    DESCRIPTION,
    ("require", "The test that a character must pass."),
    ("message", "What to say when it fails, with formulas in curly brackets."),
    ("help", "How to mend it."),
    ("severity", "\"error\" (the default), \"warning\", or \"note\" for a reminder such as that a level is due."),
    ("reroll", "`true` if `roll` should avoid it even as a warning."),
    EACH,
    AS,
    WHEN,
    ("try", "Choices to vary, in place of `require`."),
    ("passes", "The rules that some setting of the `try` choices must pass."),
];

pub(crate) const BUDGET: Keys = &[
    NAME,
    DESCRIPTION,
    ("total", "What there is to spend."),
    ("spent", "What has been spent."),
    WHEN,
    ("unspent", "\"keep\" (the default), or \"warn\" if what is left is lost."),
    ("capacity", "`true` if it measures what is held, such as a load, so that gifts count against it."),
    ("unit", "What it is counted in, such as \"gp\"."),
    ("message", "What to say when it is overspent."),
];

pub(crate) const EFFECT: Keys = &[
    NAME,
    DESCRIPTION,
    ("to", "The value, or the member of a family, that it changes."),
    ("as", "What its formulas call the member, when `to` is a whole family."),
    ("set", "Replaces the value."),
    ("include", "Adds to a list."),
    ("add", "Adds a number or dice."),
    ("multiply", "Multiplies."),
    ("at_least", "Raises the value to this."),
    ("at_most", "Caps the value at this."),
    WHEN,
    ("type", "The type of bonus, from `[stacking]`."),
    ("situation", "When it counts, such as \"against poison\". It is shown beside the number, not in it."),
];

pub(crate) const STEP: Keys =
    &[NAME, DESCRIPTION, ("choices", "The choices made in it."), ("show", "What to show when it is done.")];

const SHOWN_WHERE: (&str, &str) = ("where", "A test that a member must pass to be shown.");
const ORDER_BY: (&str, &str) = ("order_by", "A number for each member. The lowest is shown first.");
const SHOWN_VALUE: (&str, &str) = ("value", "A formula.");
const SHOWN_TEXT: (&str, &str) = ("text", "Text with formulas in curly brackets.");
const ANSWERS: (&str, &str) = ("answers", "In place of `value`: an option, whose own answers are shown.");
const BLANK: (&str, &str) = ("blank", "`true` for a space to write in.");
const BETWEEN: (&str, &str) = ("between", "What goes between the members. The default is a comma.");

/// The keys of `[sheet]` that a section of the same id takes the place of.
pub(crate) const YIELDING_TO_SECTIONS: &[&str] = &["line", "party", "player_notes"];

pub(crate) const SHEET: Keys = &[
    ("title", "The heading, with formulas in curly brackets."),
    ("subtitle", "The line under the heading."),
    ("sections", "The sections in order. The rest follow by id. An empty list shows none."),
    ("line", "The stat line: text with formulas in curly brackets, or a list of such parts."),
    ("party", "The rows of the party page: formulas, `{ label = ..., value = ... }` or `{ heading = ... }`."),
    ("player_notes", "`true` to print the `notes` of a character's file."),
];

pub(crate) const SHEET_SECTION: Keys = &[
    NAME,
    ("style", "\"facts\", \"boxes\", \"table\", \"list\", \"cards\" or \"notes\"."),
    ("width", "\"full\" (the default) or \"half\", on paper."),
    ("show", "What to show: formulas, or `{ label = ..., value = ... }`."),
    EACH,
    AS,
    SHOWN_WHERE,
    ORDER_BY,
    ("group_by", "Text with formulas in curly brackets: the heading that each member goes under."),
    WHEN,
    ("roll", "The dice that its signed numbers are added to, such as \"d20\"."),
    ("lines", "How many lines it has to write on. With 0, it is left off the blank sheet."),
    ("new_page", "`true` if it starts a new page on paper."),
];

pub(crate) const ITEM: Keys = &[
    ("label", "The label, or the column's heading."),
    SHOWN_VALUE,
    SHOWN_TEXT,
    BLANK,
    WHEN,
    ANSWERS,
    ("roll", "The dice that it is added to, or `false` for none."),
    ("ticks", "`true` to draw its number as boxes to tick."),
    ("note", "`true` for small print under its row, in place of a column."),
];

pub(crate) const LINE_PART: Keys = &[
    ("label", "What goes before it."),
    SHOWN_VALUE,
    SHOWN_TEXT,
    ANSWERS,
    WHEN,
    EACH,
    AS,
    SHOWN_WHERE,
    ORDER_BY,
    BETWEEN,
];

pub(crate) const PARTY_ROW: Keys = &[
    ("heading", "A heading for the rows that follow."),
    ("label", "The row's label. With `each` and no label, each member has a row."),
    SHOWN_VALUE,
    SHOWN_TEXT,
    ANSWERS,
    BLANK,
    WHEN,
    EACH,
    AS,
    SHOWN_WHERE,
    ORDER_BY,
    BETWEEN,
];

pub(crate) const TEST: Keys = &[
    DESCRIPTION,
    ("choices", "The character's choices, as in a character file."),
    WAIVE,
    LOGGED,
    BONUSES,
    ("status", "\"legal\", \"incomplete\" or \"illegal\"."),
    ("values", "Values, and what each should be."),
    ("fails", "Exactly the rules that should fail, warnings included."),
    ("holds", "Tests that should be true."),
];

pub(crate) const CHARACTER: Keys = &[
    FORMAT,
    ("ruleset", "The id of a shipped ruleset, or a path from this file."),
    ("with", "Overlays to apply, in order."),
    ("seed", "What the dice that are still to be rolled follow from."),
    ("choices", "What was decided and rolled."),
    WAIVE,
    LOGGED,
    BONUSES,
    ("own", "Options that only this character has: `[own.KIND.ID]`."),
    ("companions", "The files of hirelings and familiars, as paths from this one."),
    ("aside", "Rolls and answers that wait for a higher level."),
    ("notes", "Anything you like. Rulesmith keeps it, and a sheet can print it."),
];

pub(crate) const LOG: Keys = &[
    ("gain", "Budgets and number choices, each with an amount: `{ gold = 200 }`."),
    ("spend", "The same, for what is spent on nothing that a list holds."),
    ("give", "Lists, each with the entries that cost nothing; or `keepsake`, with names."),
    ("lose", "Lists, each with the entries that are gone and not refunded; or `keepsake`."),
    WHY,
];

pub(crate) const BONUS: Keys = &[
    ("to", "A value, a family, or one member of a family."),
    ("add", "A number, or dice for a value that is dice."),
    WHY,
];

pub(crate) const ASIDE: Keys =
    &[("until", "The number that they wait for: `{ level = 4 }`."), ("choices", "The answers, each under its path.")];
