//! `added_in`: the ids that a game has gained since its first release.
//!
//! An older overlay may have used one of them for something of its own. The game's then takes another id, before
//! anything is merged, so that each goes on meaning what its author meant.

mod renaming;

use super::{Edits, layer::Layer};
use crate::{
    diagnostic::{Code, Diagnostic, Report, words},
    syntax::document::{Data, Node},
};

/// Counts the releases in which a shipped game has gained ids, the first included. A new overlay is marked with it.
pub(crate) const RELEASE: i64 = 2;

/// The sections whose ids stand alone in formulas, and so can be taken for one another.
const NAMES: [&str; 5] = ["choice", "value", "table", "budget", "kind"];

/// A definition that a game has not always had.
pub(super) struct Addition {
    release: i64,
    home: Home,
    id: String,
}

enum Home {
    /// A section such as `choice`, or a kind for one of its options.
    Section(String),
    /// The fields of a kind.
    Fields(String),
}

/// Something of an overlay's own that has the id of an addition.
struct Claim<'n> {
    node: &'n Node,
    /// Whether it could also be read as a change to the game's.
    may_be_a_change: bool,
}

pub(super) fn read_release(node: &Node) -> Result<i64, Diagnostic> {
    if let Data::Number(number) = node.data
        && let Some(release @ 1..) = number.whole()
    {
        return Ok(release);
    }
    Err(node.expected("a whole number, from 1").help(format!("write `release = {RELEASE}`")))
}

pub(super) fn read(added_in: &Node, report: &mut Report) -> Vec<Addition> {
    report.keep(added_in.table());
    let mut additions = Vec::new();
    for (key, list) in added_in.entries() {
        let Ok(release) = key.parse() else {
            let error = Diagnostic::new(Code::UnknownKey, format!("`{key}` is not the number of a release"));
            report.push(error.at(&list.key).help("write a line such as `added_in.2 = [\"choice.luck\"]`"));
            continue;
        };
        additions.extend(list.one_or_more().iter().filter_map(|path| report.keep(Addition::read(release, path))));
    }
    additions
}

/// Moves the game's additions out of the way of the overlays' own ids.
pub(super) fn give_way(game: &mut Layer, overlays: &[Layer], edits: &mut Edits) {
    let mut claimed = renaming::Ids::default();
    for overlay in overlays {
        for addition in game.additions.iter().filter(|addition| addition.release > overlay.release.unwrap_or(1)) {
            let Some(claim) = addition.claim_in(&overlay.root, &game.root) else {
                if matches!(&addition.home, Home::Section(section) if section == "rule") {
                    edits.newer_rules.push(addition.id.clone());
                }
                continue;
            };
            if claimed.add(addition) && claim.may_be_a_change && overlay.release.is_none() {
                edits.remarks.push(addition.remark(claim.node));
            }
        }
    }
    claimed.rename(&mut game.root, &game.additions);
}

impl Addition {
    fn read(release: i64, path: &Node) -> Result<Self, Diagnostic> {
        let keys: Vec<_> = path.text()?.split('.').collect();
        match keys[..] {
            [section, id] => Ok(Self { release, home: Home::Section(section.into()), id: id.into() }),
            ["kind", kind, "fields", id] => Ok(Self { release, home: Home::Fields(kind.into()), id: id.into() }),
            _ => Err(path
                .expected("the heading of a definition")
                .help("write it like \"choice.luck\", \"gear.rope\" or \"kind.gear.fields.bulk\"")),
        }
    }

    fn claim_in<'n>(&self, overlay: &'n Node, game: &Node) -> Option<Claim<'n>> {
        let (same, other) = match &self.home {
            Home::Fields(kind) => (self.own_field(overlay, kind), self.own_inner_choice(overlay, kind)),
            Home::Section(section) => {
                (self.own_definition(overlay, game, section), self.namesake(overlay, game, section))
            }
        };
        match other {
            Some(node) => Some(Claim { node, may_be_a_change: false }),
            None => same.map(|node| Claim { node, may_be_a_change: true }),
        }
    }

    fn own_field<'n>(&self, overlay: &'n Node, kind: &str) -> Option<&'n Node> {
        let field = overlay.get("kind")?.get(kind)?.get("fields")?.get(&self.id)?;
        (field.as_text().is_some() || field.has("type")).then_some(field)
    }

    /// A choice inside an option is read with a dot, as a field is.
    fn own_inner_choice<'n>(&self, overlay: &'n Node, kind: &str) -> Option<&'n Node> {
        let options = overlay.get(kind).into_iter().flat_map(Node::entries).map(|(_, option)| option);
        let declaration = overlay.get("kind").and_then(|kinds| kinds.get(kind));
        options.chain(declaration).find_map(|owner| owner.get("choose")?.get(&self.id))
    }

    /// A definition in the same section that would load by itself. A part of one is a change to the game's.
    fn own_definition<'n>(&self, overlay: &'n Node, game: &Node, section: &str) -> Option<&'n Node> {
        let has_any = |node: &Node, keys: &[&str]| keys.iter().any(|key| node.has(key));
        let is_whole = |id: &str, node: &Node| match section {
            "choice" => has_any(node, &["pick", "roll", "range", "type"]),
            "value" => has_any(node, &["formula", "text"]),
            "rule" => has_any(node, &["require", "try"]),
            "sheet" => {
                has_any(node, &["show", "style"]) && node.get("show").is_none_or(|show| show.as_table().is_none())
            }
            "table" => node.has("rows"),
            "budget" => node.has("total"),
            "kind" => overlay.has(id),
            // Two options of one kind and one id are the same thing, with the overlay's figures.
            _ => id != self.id,
        };
        // Without a name, an id that is close to the game's would be taken for a misspelling of it.
        let is_close = |id: &str, node: &Node| {
            let is_known = game.get(section).is_some_and(|known| known.has(id));
            !is_known && !node.has("name") && words::nearest(id, [self.id.as_str()]).is_some()
        };
        let mut entries = overlay.get(section)?.entries();
        let (_, node) = entries.find(|&(id, node)| (id == self.id || is_close(id, node)) && is_whole(id, node))?;
        Some(node)
    }

    /// What has the id in another section that it could be confused with, or is given the id by `[rename]`.
    fn namesake<'n>(&self, overlay: &'n Node, game: &Node, home: &str) -> Option<&'n Node> {
        let is_kind = |section: &str| game.get("kind").is_some_and(|kinds| kinds.has(section));
        let is_rival = |section: &str| {
            section == home
                || (NAMES.contains(&section) && NAMES.contains(&home))
                || (is_kind(section) && is_kind(home))
        };
        let defined = overlay
            .entries()
            .filter(|&(section, _)| is_rival(section) && !game.get(section).is_some_and(|known| known.has(&self.id)))
            .find_map(|(_, definitions)| definitions.get(&self.id));
        let renames = overlay.get("rename").into_iter().flat_map(Node::entries);
        let mut new_ids = renames.filter(|&(section, _)| is_rival(section)).flat_map(|(_, ids)| ids.entries());
        defined.or_else(|| new_ids.find(|(_, new)| new.as_text() == Some(&self.id)).map(|(_, new)| new))
    }

    fn remark(&self, own: &Node) -> Diagnostic {
        let id = &self.id;
        let message = format!("this is taken for your own, so the game's `{id}` is now `{}`", renaming::moved(id));
        Diagnostic::new(Code::OverlayClash, message).warning().at(&own.key).help(format!(
            "under `[ruleset]`, write `release = 1` if that is right, or `release = {}` to change the game's `{id}` instead",
            self.release
        ))
    }
}
