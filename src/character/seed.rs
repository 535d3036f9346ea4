//! The seed in a character's file, from which each of its dice follows.

use super::CharacterFile;
use crate::{
    diagnostic::{Code, Diagnostic},
    syntax::document::Node,
};

pub(super) fn read(root: &Node) -> Result<Option<u64>, Diagnostic> {
    let Some(node) = root.get("seed") else { return Ok(None) };
    node.span.text().parse().map(Some).map_err(|_| {
        let error = Diagnostic::new(Code::WrongType, "`seed` must be a whole number, in plain digits").at(&node.span);
        error.help("it only decides dice that are not yet rolled, so the line can be deleted")
    })
}

impl CharacterFile {
    pub(crate) fn seed(&self) -> Option<u64> {
        read(&self.root).ok().flatten()
    }

    /// The text of a file that has no seed, with one on the line after its ruleset.
    pub(crate) fn with_seed(&self, seed: u64) -> String {
        let text = self.text();
        let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let ruleset = self.root.get("ruleset").map_or(0, |node| node.span.range().end);
        let end = text[ruleset..].find(['\r', '\n']).map_or(text.len(), |length| ruleset + length);
        format!("{}{line_end}seed = {seed}{}", &text[..end], &text[end..])
    }
}
