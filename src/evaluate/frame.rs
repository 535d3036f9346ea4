//! What the surroundings of a formula give its names.

use crate::model::{Bound, ChoiceSet, Circle, Value};

#[derive(Clone, Copy)]
pub(crate) struct Frame<'a> {
    /// The option that the formula is written in.
    pub this: &'a Value,
    pub member: &'a Value,
    /// Counted from 0.
    pub index: usize,
    /// The member's position, which in a list for each member is not `index`.
    pub(super) member_at: u32,
    pub candidate: &'a Value,
    pub(super) locals: Option<&'a Locals<'a>>,
    pub(super) circle: Circle,
    /// Whether this is a whole value's own frame, which is the same each time that the value is worked out.
    pub(super) is_of_value: bool,
    /// The choices that a fault here is charged to. Without them, a fault here is not the character's.
    pub(super) blame: Option<&'a ChoiceSet>,
}

/// What one `for` binds, innermost first: the entry, its position, and the running total.
pub(super) struct Locals<'a> {
    pub values: [&'a Value; 3],
    pub outer: Option<&'a Locals<'a>>,
}

impl<'a> Frame<'a> {
    pub const TOP: Self = Self {
        this: &Value::None,
        member: &Value::None,
        index: 0,
        member_at: 0,
        candidate: &Value::None,
        locals: None,
        circle: Circle::NONE,
        is_of_value: false,
        blame: Some(&ChoiceSet::EMPTY),
    };

    /// Inside an option, where none of the other names are in force.
    #[inline]
    pub fn inside(&self, this: &'a Value) -> Self {
        Self { this, circle: self.circle, blame: self.blame, ..Self::TOP }
    }

    #[inline]
    pub fn at(&self, member: &'a Value, index: usize) -> Self {
        let mut frame = *self;
        frame.move_to(member, index);
        frame
    }

    #[inline]
    pub fn move_to(&mut self, member: &'a Value, index: usize) {
        self.member = member;
        self.index = index;
        self.member_at = index as u32;
    }

    #[inline]
    pub fn considering(&self, candidate: &'a Value) -> Self {
        Self { candidate, ..*self }
    }

    pub fn blaming(&self, choices: &'a ChoiceSet) -> Self {
        Self { blame: Some(choices), ..*self }
    }

    /// For working out what may not apply.
    pub fn quiet(&self) -> Self {
        Self { blame: None, ..*self }
    }

    /// What a name stands for, unless it is `index`.
    #[inline(always)]
    pub(super) fn named(&self, bound: Bound) -> Option<&'a Value> {
        match bound {
            Bound::This => Some(self.this),
            Bound::Member => Some(self.member),
            Bound::Candidate => Some(self.candidate),
            Bound::Local(back) => Some(self.local(back)),
            Bound::Index => None,
        }
    }

    #[inline]
    fn local(&self, mut back: usize) -> &'a Value {
        let mut locals = self.locals;
        while let Some(Locals { values, outer }) = locals {
            if back < values.len() {
                return values[back];
            }
            back -= values.len();
            locals = *outer;
        }
        &Value::Unknown
    }
}
