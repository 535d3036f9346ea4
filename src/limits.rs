//! The limits that keep a stranger's rule file from exhausting time or memory.
//! `docs/limits.md` states each one.

/// Bytes in one file.
pub(crate) const FILE_BYTES: usize = 8_000_000;
/// Commas, equals signs and opening square brackets in one file.
pub(crate) const FILE_ENTRIES: usize = 700_000;
/// Bytes in all the files of a ruleset and its overlays.
pub(crate) const RULESET_BYTES: usize = 32_000_000;
/// Rulesets and overlays loaded together.
pub(crate) const LAYERS: usize = 100;
/// Tables and lists inside one another in a file, and lists inside lists in a formula's result.
pub(crate) const NESTING: usize = 32;
/// Characters in a formula, a message or a text answer.
pub(crate) const FORMULA_LENGTH: usize = 10_000;
/// Bytes in a text with its formulas filled in.
pub(crate) const TEXT_BYTES: usize = 4 * FORMULA_LENGTH;
/// Characters that writing out named formulas adds to a whole ruleset.
pub(crate) const WRITTEN_OUT: usize = 2_000_000;
/// Operations inside one another in a formula. Each term of a long sum is one level.
pub(crate) const FORMULA_DEPTH: usize = 200;
/// Dice thrown for one roll, before rerolls and explosions.
pub(crate) const DICE_PER_ROLL: i64 = 10_000;
/// Dice thrown for one group of dice, rerolls and explosions included.
pub(crate) const THROWS_PER_ROLL: usize = 1_000_000;
/// Sides on a die.
pub(crate) const SIDES: i64 = 1_000_000;
/// Terms in a dice value, which formulas can build from other dice values.
pub(crate) const DICE_TERMS: usize = 500;
/// Kinds in a ruleset.
pub(crate) const KINDS: usize = 500;
/// Fields of one kind.
pub(crate) const FIELDS: usize = 100;
/// Top-level choices in a ruleset.
pub(crate) const CHOICES: usize = 512;
/// Members of one family, and entries in one list.
pub(crate) const FAMILY: usize = 100_000;
/// Members of all the families in a ruleset.
pub(crate) const MEMBERS: usize = 500_000;
/// Links from a value, or a member of a family, to what it reads.
pub(crate) const DEPENDENCIES: usize = 3_000_000;
/// Values that each read the next.
pub(crate) const CHAIN: usize = 2_000;
/// Entries in one choice, and options that one character has, grants included.
pub(crate) const PICKS: usize = 2_000;
/// Evaluation steps for one character.
pub(crate) const STEPS: u64 = 5_000_000;
/// Evaluation steps for one search for a character.
pub(crate) const SEARCH_STEPS: u64 = 50_000_000;
/// Cells that are pasted into a grid at once.
pub(crate) const PASTED_CELLS: usize = 2_000;
/// Expressions on the workbench's chart of dice.
pub(crate) const CHARTED_DICE: usize = 6;
/// Combinations in one table of odds.
pub(crate) const COMBINATIONS: usize = 10_000;
/// Machine-word operations for one exact distribution.
pub(crate) const ODDS_WORK: u64 = 400_000_000;
/// Totals times digits, in odds that are written out as fractions.
#[cfg(feature = "cli")]
pub(crate) const ODDS_DIGITS: u64 = 4_000_000;
/// Different results in one exact distribution.
pub(crate) const OUTCOMES: u64 = 1_000_000;
/// Diagnostics reported in one run.
pub(crate) const DIAGNOSTICS: usize = 1_000;
/// Entries in a character's log, and likewise its bonuses and what is set aside.
pub(crate) const LOG: usize = 5_000;
/// Options that only one character has.
pub(crate) const OWN_OPTIONS: usize = 500;
/// Companions of one character.
pub(crate) const COMPANIONS: usize = 100;
/// Bytes in one request to the server.
#[cfg(feature = "cli")]
pub(crate) const REQUEST_BYTES: usize = 32_000_000;
/// Files and folders that the first page looks through.
pub(crate) const SURVEYED: usize = 2_000;
/// Steps that can be undone, for one character or one set of rules.
pub(crate) const UNDOS: usize = 200;
/// Stat lines on one page.
pub(crate) const STAT_LINES: u64 = 100;
