//! The options that only one character has.

use super::{KindId, OptionId, Rulebook};
use crate::syntax::document::Node;

#[derive(Debug)]
pub(crate) struct OwnOption {
    pub option: OptionId,
    /// The game's option that it is a copy of, through any other own ones. The rules take it for that one.
    pub original: Option<OptionId>,
}

impl Rulebook {
    /// Finds the options under `own`, once the kinds have theirs.
    pub(crate) fn find_own_options(&mut self) {
        let mut found = Vec::new();
        for (kind, options) in self.own.iter().flat_map(Node::entries) {
            let Some(&kind) = self.kind_ids.get(kind) else { continue };
            for (id, _) in options.entries() {
                if let [option] = self.options_named(&[kind], id)[..] {
                    found.push(OwnOption { option, original: self.original_of(kind, options, id) });
                }
            }
        }
        self.own_options = found;
    }

    fn original_of<'a>(&'a self, kind: KindId, own: &Node, mut id: &'a str) -> Option<OptionId> {
        for _ in own.entries() {
            let like = own.get(id)?.get("like")?.as_text()?;
            let original = *self.options_named(&[kind], like).first()?;
            id = &self[original].about.id;
            if !own.has(id) {
                return Some(original);
            }
        }
        None
    }

    /// The own options that are copies of one of the game's.
    #[inline]
    pub(crate) fn own_copies_of(&self, original: OptionId) -> impl Iterator<Item = OptionId> {
        self.own_options.iter().filter(move |own| own.original == Some(original)).map(|own| own.option)
    }
}
