//! Room for the values that are made in working out a formula, so that every result can be lent.

use crate::model::Value;
use std::{borrow::Cow, cell::OnceCell, mem::ManuallyDrop};

/// It lives on the stack of whoever reads a result, and nearly always holds one value or none.
#[derive(Default)]
pub(super) struct Scratch(ManuallyDrop<OnceCell<Kept>>);

struct Kept {
    value: Value,
    next: OnceCell<Box<Kept>>,
}

impl Scratch {
    #[inline]
    pub fn keep(&self, value: Value) -> &Value {
        let kept = Kept { value, next: OnceCell::new() };
        match self.0.get() {
            None => &self.0.get_or_init(|| kept).value,
            Some(first) => first.append(kept),
        }
    }

    #[inline(never)]
    fn clear(&mut self) {
        self.0.take();
    }

    #[inline]
    pub fn lend<'a>(&'a self, value: Cow<'a, Value>) -> &'a Value {
        match value {
            Cow::Borrowed(value) => value,
            Cow::Owned(value) => self.keep(value),
        }
    }
}

/// The drop that the compiler writes is a call, even when there is nothing to drop.
impl Drop for Scratch {
    #[inline(always)]
    fn drop(&mut self) {
        if self.0.get().is_some() {
            self.clear();
        }
    }
}

impl Kept {
    #[cold]
    fn append(&self, kept: Self) -> &Value {
        match self.next.get() {
            None => &self.next.get_or_init(|| kept.into()).value,
            Some(next) => next.append(kept),
        }
    }
}
