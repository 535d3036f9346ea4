//! Building a character in any order, with all of a step in view: what to show, as plain types, and what each gesture does.

mod accounts;
pub(crate) mod copies;
mod filters;
mod form;
pub(crate) mod moves;
mod offer;
mod progress;
mod purse;
mod reasons;

pub(crate) use accounts::Accounts;
pub(crate) use form::Form;
pub(crate) use offer::{Offer, Search};
pub(crate) use progress::Progress;
pub(crate) use reasons::{name_of, reasons, with_names};
