//! Following `extends` and the overlays asked for to a list of layers, and merging them into one document.

use super::{
    Entry, Files, Location, Request, additions,
    layer::{Layer, LayerReader},
    merge::{self, Edits},
    own, shipped_games, spreadsheets,
};
use crate::{
    diagnostic::{Code, Diagnostic, Hint, Report, Span},
    limits,
    syntax::document::{Deferred, Node},
};
use std::{collections::BTreeSet, path::PathBuf};

/// A ruleset and its overlays as one document.
pub(crate) struct Merged {
    pub root: Node,
    pub id: String,
    pub name: String,
    pub description: String,
    /// Each layer, in the order that they apply.
    pub credits: Vec<Credit>,
    pub lineage: Vec<String>,
    pub locations: Vec<Location>,
    /// The tests of the overlays that were asked for, or else of the ruleset.
    pub tests: Vec<Deferred>,
    /// A character's own options, as they are written.
    pub own: Option<Node>,
    pub edits: Edits,
    /// The layer of the game itself, which all the others change.
    pub base: u16,
}

/// What a ruleset or overlay says of itself.
#[derive(Debug)]
pub(crate) struct Credit {
    pub name: String,
    pub description: String,
    /// The notice that goes on everything that is printed from it.
    pub attribution: Option<String>,
    pub location: Location,
}

impl Credit {
    fn of(layer: &Layer) -> Self {
        Self {
            name: layer.name.clone(),
            description: layer.description.clone(),
            attribution: layer.attribution.clone(),
            location: layer.location.clone(),
        }
    }
}

/// A layer whose parents are being followed.
struct Visit {
    identity: Location,
    id: String,
    /// The place that asked for it.
    span: Option<Span>,
}

struct Gatherer<'a> {
    reader: LayerReader<'a>,
    /// In the order that they apply.
    layers: Vec<Layer>,
    /// For each layer by number, the layers that it builds on.
    ancestors: Vec<BTreeSet<u16>>,
    trail: Vec<Visit>,
    /// Whether something is missing that would make any further error an echo.
    hopeless: bool,
}

pub(crate) fn gather(requests: &[Request], files: &Files, report: &mut Report) -> Option<Merged> {
    let reader = LayerReader { files, report, bytes: 0 };
    let mut gatherer = Gatherer { reader, layers: vec![], ancestors: vec![], trail: vec![], hopeless: false };
    let asked: Vec<_> =
        requests.iter().filter(|request| !request.is_own()).filter_map(|request| gatherer.follow(request)).collect();
    let Gatherer { layers, ancestors, hopeless: false, reader, .. } = gatherer else { return None };
    let mut sheets = spreadsheets::Reader::new(files, reader.bytes);

    let position = |number: &u16| layers.iter().position(|layer| layer.number == *number);
    let own = position(asked.first()?)?;
    let id = layers[own].id.clone();
    let name = layers[own].name.clone();
    let description = layers[own].description.clone();
    let credits = layers.iter().map(Credit::of).collect();
    let locations = asked.iter().filter_map(position).map(|at| layers[at].location.clone()).collect();
    let lineage = layers[..=own].iter().rev().map(|layer| layer.id.clone()).collect();
    let tests = tests_of(&layers, if asked.len() > 1 { &asked[1..] } else { &asked }, report);

    let folders: Vec<_> = layers.iter().filter_map(|layer| folder(&layer.location, files)).collect();
    let is_parsed = report.unparsed.is_empty();

    let mut layers = layers.into_iter();
    let mut game = layers.next()?;
    let mut edits = Edits::default();
    additions::give_way(&mut game, layers.as_slice(), &mut edits);
    let Layer { mut root, number: base, .. } = game;
    refuse_edits(&mut root, report);
    spreadsheets::expand(&mut root, None, &mut sheets, report)?;
    merge::change_own(&mut root, report);
    for mut layer in layers {
        spreadsheets::expand(&mut layer.root, Some(&root), &mut sheets, report)?;
        let builds_on = |earlier: u16| {
            earlier == base || ancestors[usize::from(layer.number)].contains(&earlier) || earlier == asked[0]
        };
        merge::overlay(&mut root, layer.root, &builds_on, &mut edits, report);
    }
    let own = requests.iter().find_map(|request| request.own.as_deref()).cloned();
    if let Some(own) = &own {
        own::apply(&mut root, own, &mut edits, report)?;
    }
    if is_parsed {
        for folder in folders {
            sheets.warn_of_unread(&folder, report);
        }
    }
    Some(Merged { root, id, name, description, credits, lineage, locations, tests, own, edits, base })
}

fn folder(location: &Location, files: &Files) -> Option<PathBuf> {
    let Location::Path(path, _) = location else { return None };
    (files.entry(path) == Some(Entry::Folder)).then(|| path.clone())
}

fn tests_of(layers: &[Layer], tested: &[u16], report: &mut Report) -> Vec<Deferred> {
    let mut tests = Vec::new();
    for node in layers.iter().filter(|layer| tested.contains(&layer.number)).filter_map(|layer| layer.tests.as_ref()) {
        report.keep(node.table());
        tests.extend(node.entries().map(|(id, node)| Deferred { id: id.into(), node: node.clone() }));
    }
    tests
}

/// The game itself has nothing before it to remove or rename.
fn refuse_edits(root: &mut Node, report: &mut Report) {
    for key in ["remove", "rename"] {
        if let Some(node) = root.as_table_mut().and_then(|root| root.shift_remove(key)) {
            let error =
                Diagnostic::new(Code::ConflictingKeys, format!("only an overlay can {key} things")).at(&node.key);
            report.push(error.help("say what this file changes, with `extends` under `[ruleset]`"));
        }
    }
}

impl Gatherer<'_> {
    /// Adds a layer after those that it extends, and gives its number.
    fn follow(&mut self, request: &Request) -> Option<u16> {
        let found = self.find(request);
        self.hopeless |= found.is_none();
        found
    }

    fn refuse(&mut self, error: Diagnostic, request: &Request) -> Option<u16> {
        self.reader.report.push(error.label_if(request.span.as_ref(), ""));
        None
    }

    fn find(&mut self, request: &Request) -> Option<u16> {
        let location = request.locate(self.reader.files, self.reader.report)?;
        let identity = location.identity();
        if let Some(start) = self.trail.iter().position(|visit| visit.identity == identity) {
            self.reader.report.push(circle(&self.trail[start..], request));
            return None;
        }
        if let Some(known) = self.layers.iter().find(|layer| layer.location.identity() == identity) {
            return Some(known.number);
        }
        // An overlay applies to the game in hand, whichever copy of that game it names.
        let is_parent_of_overlay = !self.layers.is_empty() && !self.trail.is_empty();
        if let Location::Shipped(id) = location
            && shipped_games().contains(&id)
        {
            if is_parent_of_overlay {
                return self.same_game(id, request);
            }
            if !self.layers.is_empty() {
                let error = Diagnostic::new(Code::WrongGame, format!("`{id}` is a whole game, not an overlay"));
                return self.refuse(error.hint(Hint::ListOverlays), request);
            }
        }
        // Each overlay can have its own copy of the game read, and set aside.
        if self.ancestors.len() > 2 * limits::LAYERS {
            return self.refuse(Diagnostic::limit("overlays", limits::LAYERS), request);
        }
        let number = self.ancestors.len() as u16;
        self.ancestors.push(BTreeSet::new());
        let layer = self.reader.read(location, number, self.layers.is_empty())?;
        if is_parent_of_overlay && layer.extends.is_empty() && layer.root.get("choice").is_some() {
            return self.same_game(&layer.id, request);
        }
        self.add(layer, request)
    }

    fn add(&mut self, layer: Layer, request: &Request) -> Option<u16> {
        if self.layers.len() + self.trail.len() > limits::LAYERS {
            return self.refuse(Diagnostic::limit("overlays", limits::LAYERS), request);
        }
        self.trail.push(Visit {
            identity: layer.location.identity(),
            id: layer.id.clone(),
            span: request.span.clone(),
        });
        let parents: Vec<_> = layer.extends.iter().filter_map(|parent| self.follow(parent)).collect();
        self.trail.pop();
        let number = layer.number;
        self.ancestors[usize::from(number)] =
            parents.iter().flat_map(|&parent| &self.ancestors[usize::from(parent)]).chain(&parents).copied().collect();
        self.layers.push(layer);
        Some(number)
    }

    /// A copy may have any id, so only two different shipped ids are known to be different games.
    fn same_game(&mut self, wanted: &str, request: &Request) -> Option<u16> {
        let game = self.layers.first()?;
        let in_hand = game.id.as_str();
        if in_hand == wanted || [in_hand, wanted].iter().any(|id| !shipped_games().contains(id)) {
            return Some(game.number);
        }
        let overlay = &self.trail.last()?.id;
        let message = format!("`{overlay}` is an overlay for `{wanted}`, not for `{in_hand}`");
        self.refuse(Diagnostic::new(Code::WrongGame, message).hint(Hint::ListOverlaysByGame), request)
    }
}

/// The last of `visits` has asked for the first again.
fn circle(visits: &[Visit], request: &Request) -> Diagnostic {
    let ids: Vec<_> = visits.iter().chain(&visits[..1]).map(|visit| visit.id.as_str()).collect();
    let error = Diagnostic::new(Code::ExtendsLoop, format!("these extend each other in a circle: {}", ids.join(" → ")));
    let places = request.span.iter().chain(visits[1..].iter().filter_map(|visit| visit.span.as_ref()));
    places.fold(error, Diagnostic::at).help("one of them must extend a whole game instead")
}
