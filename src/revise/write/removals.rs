//! An overlay's `[remove]` section.

use super::{Done, own::OwnFiles};
use crate::revise::{Place, written::Written};

/// What is removed from something: a key, or an entry of a list.
#[derive(Clone, PartialEq)]
struct Removal {
    from: Vec<String>,
    what: Written,
}

impl Removal {
    fn new(from: &[String], what: &Written) -> Self {
        // In a list, dots lead further in.
        match what.text().and_then(|name| name.rsplit_once('.')) {
            Some((inner, key)) if from.len() < 3 => {
                let inner = inner.split('.').map(String::from);
                Self { from: from.iter().cloned().chain(inner).collect(), what: key.into() }
            }
            _ => Self { from: from.into(), what: what.clone() },
        }
    }

    fn path(&self) -> Vec<String> {
        self.from.iter().cloned().chain(self.what.text().map(String::from)).collect()
    }
}

pub(super) struct Removals {
    before: Vec<Removal>,
    all: Vec<Removal>,
}

impl Removals {
    pub fn of(own: &OwnFiles) -> Self {
        let mut all = Vec::new();
        for section in own.all(&["remove"]) {
            gather(&[], section, &mut all);
        }
        Self { before: all.clone(), all }
    }

    pub fn has(&self, place: &Place) -> bool {
        self.all.iter().any(|removal| removal.path() == **place)
    }

    pub fn add(&mut self, place: &Place) {
        self.all.push(Removal { from: place.parent().to_vec(), what: place.key().into() });
    }

    /// Stops removing what is at a place, or anything in it.
    pub fn forget(&mut self, place: &Place) {
        self.all.retain(|removal| !removal.path().starts_with(place));
    }

    pub fn write(&self, own: &mut OwnFiles) -> Done {
        let section = Place::parse("remove");
        if self.all == self.before {
            return Ok(());
        }
        if self.all.is_empty() {
            return own.remove(&section);
        }
        let mut lists = Vec::new();
        lists_of(&self.all.iter().collect::<Vec<_>>(), 1, &mut lists);
        let mut old = Vec::new();
        for written in own.all(&["remove"]) {
            leaves(&section, written, &mut old);
        }
        for stale in old.iter().filter(|old| lists.iter().all(|(place, _)| place != *old)) {
            own.remove(stale)?;
        }
        lists.iter().try_for_each(|(place, list)| own.set(place, list))
    }
}

fn gather(from: &[String], written: &Written, all: &mut Vec<Removal>) {
    match written.keys() {
        Some(keys) => {
            for (key, inner) in keys {
                gather(&[from, std::slice::from_ref(key)].concat(), inner, all);
            }
        }
        None => all.extend(written.items().iter().map(|what| Removal::new(from, what))),
    }
}

fn leaves(place: &Place, written: &Written, found: &mut Vec<Place>) {
    match written.keys().filter(|keys| !keys.is_empty()) {
        Some(keys) => {
            for (key, inner) in keys {
                leaves(&place.join(key), inner, found);
            }
        }
        None => found.push(place.clone()),
    }
}

/// The lists that say some removals, which all agree in their keys before `depth`. A key cannot hold both a list and
/// further keys, so where something is removed, what is removed further in joins its list, with dots.
fn lists_of(removals: &[&Removal], depth: usize, lists: &mut Vec<(Place, Written)>) {
    let mut rest = removals.to_vec();
    while let Some(key) = rest.iter().find_map(|removal| removal.from.get(..depth)) {
        let (alike, others): (Vec<_>, Vec<_>) = rest.iter().partition(|removal| removal.from.starts_with(key));
        rest = others;
        if alike.iter().all(|removal| removal.from.len() > depth) {
            lists_of(&alike, depth + 1, lists);
            continue;
        }
        let entry = |removal: &&Removal| match removal.what {
            Written::Text(_) => Written::Text(removal.path()[depth..].join(".")),
            Written::Number(_) | Written::Flag(_) | Written::List(_) | Written::Table(_) => removal.what.clone(),
        };
        lists.push((Place::new(&[&["remove".into()], key].concat()), Written::List(alike.iter().map(entry).collect())));
    }
}
