//! What can be said about a ruleset: design warnings, its outline, how it differs from another, and its own tests.

mod coverage;
mod design;
mod impossible;
mod prover;
mod pushes;

#[doc(hidden)]
pub(crate) mod diff;
#[doc(hidden)]
pub(crate) mod findings;
#[doc(hidden)]
pub(crate) mod listing;
mod outline;
pub(crate) mod testing;
