//! Builds and checks tabletop role-playing characters from rules written as data.
//!
//! Load a [`Ruleset`], make a [`Character`] under it, and evaluate that or have a [`Generator`] finish it.
//!
//! ```
//! use rulesmith::{Character, Dice, Generator, Ruleset, Status};
//!
//! let ruleset = Ruleset::load("old-school")?;
//! let mut character = Character::new(&ruleset);
//! character.set("race", "dwarf")?;
//! character.set("scores.con", "15")?;
//!
//! let so_far = character.evaluate();
//! assert_eq!(so_far.status(), Status::Incomplete);
//! assert_eq!(so_far.value("score.con")?, 16);
//!
//! let finished = Generator::new(character)?.generate(7, 0)?;
//! assert_eq!(finished.status(), Status::Legal);
//! println!("{}", finished.sheet().to_text(false));
//!
//! let odds = Dice::parse("3d6")?.distribution()?;
//! assert_eq!(odds.at_least(18).to_string(), "1/216");
//! # Ok::<(), rulesmith::Error>(())
//! ```
//!
//! To build another front end, ask [`Character::questions`] what is open, which answers are allowed,
//! and why the others are not. [`CharacterFile`] reads a saved character and updates its text.
//! Rules and characters are read from the disk, or from [`Files`] held in memory.
//!
//! The default `cli` feature holds the program. Without it, this API is the same, and builds for WebAssembly.

mod character;
#[cfg(feature = "cli")]
#[doc(hidden)]
#[expect(clippy::disallowed_methods, reason = "a front end")]
pub mod cli;
mod compile;
mod diagnostic;
mod dice;
mod evaluate;
#[doc(hidden)]
pub mod front;
mod generate;
mod guide;
#[cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports, reason = "only the language server hovers"))]
mod ide;
mod limits;
#[cfg(feature = "cli")]
#[allow(clippy::disallowed_methods, reason = "a front end")]
mod lsp;
mod model;
mod number;
#[doc(hidden)]
mod odds;
mod print;
mod review;
mod revise;
#[cfg(feature = "cli")]
#[expect(clippy::disallowed_methods, reason = "a front end")]
mod serve;
mod sources;
mod syntax;
#[doc(hidden)]
mod web;

pub use character::{Answers, Candidate, Character, CharacterFile, Evaluation, Question};
pub use diagnostic::{Diagnostic, Error, Label, Severity};
pub use dice::{Dice, Die, Distribution, Fraction, Random, Roll, Throw};
pub use evaluate::{Explanation, Status};
pub use generate::Generator;
pub use model::Ruleset;
pub use print::Sheet;
pub use sources::Files;

/// Runs recursive work, growing the stack first if it is nearly used up.
#[inline]
pub(crate) fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(1 << 20, 8 << 20, work)
}
