//! What a program needs to keep a character's companions from one reading of its file to the next.

use super::CharacterFile;
use crate::{sources::Files, syntax::document::Node};

impl CharacterFile {
    /// All that decides who its companions are, beside their own files.
    pub(crate) fn companions_key(&self) -> String {
        format!("{:?}", (self.path(), self.root.get("companions").map(Node::to_json)))
    }

    /// The same file, with what it names looked for in other files.
    pub(crate) fn among(&self, files: &Files) -> Self {
        Self { root: self.root.clone(), requests: self.requests.clone(), files: files.clone() }
    }
}
