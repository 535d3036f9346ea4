//! Undo and redo, for each character and each set of rules.

use super::store::{Change, Store};
use crate::{
    diagnostic::{Code, Diagnostic},
    limits,
};
use rustc_hash::FxHashMap;
use serde::Serialize;

/// What one action did.
#[derive(Debug)]
struct Deed {
    label: String,
    changes: Vec<Change>,
}

#[derive(Debug, Default)]
struct Timeline {
    done: Vec<Deed>,
    undone: Vec<Deed>,
}

/// A subject is whatever its pages call it, such as a character's path.
#[derive(Debug, Default)]
pub(super) struct History(FxHashMap<String, Timeline>);

#[derive(Clone, Copy, Debug)]
pub(crate) enum Direction {
    Undo,
    Redo,
}

/// The labels of what would be undone and redone.
#[derive(Debug, Default, Serialize)]
pub(crate) struct Reach {
    subject: String,
    undo: Option<String>,
    redo: Option<String>,
}

impl History {
    pub fn record(&mut self, subject: &str, label: &str, changes: Vec<Change>) {
        let timeline = self.0.entry(subject.into()).or_default();
        timeline.undone.clear();
        timeline.done.push(Deed { label: label.into(), changes });
        if timeline.done.len() > limits::UNDOS {
            timeline.done.remove(0);
        }
    }

    /// Makes the last two deeds one, if they are alike and the second took up one file where the first left it.
    pub fn join_last(&mut self, subject: &str) {
        let Some(Timeline { done, .. }) = self.0.get_mut(subject) else { return };
        if let [.., first, second] = &mut done[..]
            && first.label == second.label
            && let ([earlier], [later]) = (&mut first.changes[..], &mut second.changes[..])
            && earlier.after == later.before
        {
            earlier.after = later.after.take();
            done.pop();
        }
    }

    /// Gives the label of the deed, if there was one. A file that has since been changed elsewhere is left alone.
    pub fn step(
        &mut self,
        subject: &str,
        direction: Direction,
        store: &dyn Store,
    ) -> Result<Option<String>, Diagnostic> {
        let Some(Timeline { done, undone }) = self.0.get_mut(subject) else { return Ok(None) };
        let [from, to] = match direction {
            Direction::Undo => [done, undone],
            Direction::Redo => [undone, done],
        };
        let Some(deed) = from.last() else { return Ok(None) };
        let label = deed.label.clone();
        let changes: Vec<_> = deed.changes.iter().map(Change::reversed).collect();
        if let Some(overtaken) = changes.iter().find(|change| change.check(&store.files()).is_err()) {
            from.clear();
            let message = format!("since then, `{}` was changed by something else", overtaken.path.display());
            return Err(Diagnostic::new(Code::WriteFailed, message)
                .help("going further would lose that change, so this is where it ends"));
        }
        store.save(&changes)?;
        from.pop();
        to.push(Deed { label: label.clone(), changes });
        Ok(Some(label))
    }

    pub fn reach(&self, subject: &str) -> Reach {
        let timeline = self.0.get(subject);
        let label = |deeds: &[Deed]| deeds.last().map(|deed| deed.label.clone());
        Reach {
            subject: subject.into(),
            undo: timeline.and_then(|timeline| label(&timeline.done)),
            redo: timeline.and_then(|timeline| label(&timeline.undone)),
        }
    }
}
