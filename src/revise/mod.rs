//! Changing rules where they are read, and seeing what follows. Nothing here touches a file: an edit gives a new
//! [`Manuscript`], and the front end saves the bytes that differ.
//!
//! An [`Edit`] is first made on plain copies of the definitions that it touches (`revision`). Then `write` finds the
//! least that the user's files must say for them to load so, and `text` changes just those bytes.

mod additions;
mod assist;
mod consequences;
mod edit;
mod edition;
mod header;
mod highlight;

mod manuscript;
mod mentions;
mod paste;
mod place;
mod refusal;
mod renaming;
mod revision;
mod shape;
#[cfg(test)]
mod tests;
mod text;
mod typing;
mod view;
mod write;
mod written;

pub(crate) use assist::Assistance;
pub(crate) use consequences::{Consequences, DiceChart};
pub(crate) use edit::Edit;
pub(crate) use header::blank_overlay;
pub(crate) use highlight::highlighted;

pub(crate) use manuscript::{Manuscript, plainly};
pub(crate) use paste::Paste;
pub(crate) use place::Place;
pub(crate) use view::{Contents, Form, Grid};
