//! What is remembered between requests for as long as the files behind it stay the same.

use super::locked;
use crate::{diagnostic::Error, sources::Files};
use indexmap::IndexMap;
use std::{
    collections::BTreeSet,
    hash::{DefaultHasher, Hash, Hasher},
    path::PathBuf,
    sync::{Arc, Mutex},
};

/// Some paths, and a digest of what was at them.
#[derive(Clone, Debug)]
struct Sources {
    paths: BTreeSet<PathBuf>,
    digest: u64,
}

impl Sources {
    fn of(paths: BTreeSet<PathBuf>, files: &Files) -> Self {
        Self { digest: digest(&paths, files), paths }
    }

    fn are_unchanged(&self, files: &Files) -> bool {
        digest(&self.paths, files) == self.digest
    }
}

fn digest(paths: &BTreeSet<PathBuf>, files: &Files) -> u64 {
    let mut hasher = DefaultHasher::new();
    for path in paths {
        (path, files.contents(path), files.names(path)).hash(&mut hasher);
    }
    hasher.finish()
}

/// Forgets the oldest entry of a full map.
fn remember<V>(map: &Mutex<IndexMap<String, V>>, key: &str, value: V, room: usize) {
    let mut map = locked(map);
    map.shift_remove(key);
    map.insert(key.into(), value);
    if map.len() > room {
        map.shift_remove_index(0);
    }
}

type Made<T> = Result<Arc<T>, Error>;

/// Things that are slow to make from files, such as rulesets, and the errors of those that cannot be made.
pub(super) struct Memo<T>(Mutex<IndexMap<String, (Sources, Made<T>)>>);

impl<T> Memo<T> {
    const ROOM: usize = 24;

    pub fn new() -> Self {
        Self(Mutex::default())
    }

    /// `key` must tell apart all that `make` depends on, except what it reads from the files.
    pub fn get(&self, key: &str, files: &Files, make: impl FnOnce(&Files) -> Result<T, Error>) -> Made<T> {
        let known = locked(&self.0).get(key).cloned();
        if let Some((sources, made)) = known
            && sources.are_unchanged(files)
        {
            return made;
        }
        let (made, paths) = files.noting(make);
        let made = made.map(Arc::new);
        remember(&self.0, key, (Sources::of(paths, files), made.clone()), Self::ROOM);
        made
    }
}

/// What each recent page was made from, so that it can ask whether it is out of date.
#[derive(Default)]
pub(super) struct Stamps(Mutex<IndexMap<String, Sources>>);

impl Stamps {
    const ROOM: usize = 200;

    pub fn issue(&self, paths: BTreeSet<PathBuf>, files: &Files) -> String {
        let sources = Sources::of(paths, files);
        let stamp = format!("{:x}", sources.digest);
        remember(&self.0, &stamp, sources, Self::ROOM);
        stamp
    }

    pub fn is_current(&self, stamp: &str, files: &Files) -> bool {
        let sources = locked(&self.0).get(stamp).cloned();
        sources.is_some_and(|sources| sources.are_unchanged(files))
    }
}
