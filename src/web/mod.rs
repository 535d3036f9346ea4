//! The browser app: a request in, a page or a part of one out.
//!
//! It does no I/O, so it has two hosts: `serve`, over a folder, and a published file, over the browser's storage.

mod assets;
mod cache;
mod fields;
mod history;
mod notice;
mod pages;
mod publication;
mod routes;
mod store;
mod templates;
mod visit;
mod workbench;
#[cfg(target_arch = "wasm32")]
mod worker;

pub use assets::Document;
pub use publication::{Game, Publication};
pub use store::{Change, Memory, Store};
pub use visit::{Reply, Request};

use crate::{model::Ruleset, print::companions::Companions};
use cache::{Memo, Stamps};
use history::History;
use std::{
    path::PathBuf,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};
use visit::Visit;
use workbench::Manuscripts;

/// What the app is running in.
#[derive(Clone, Debug)]
pub enum Host {
    /// It offers the shipped games, what is in its folder, and these targets.
    Served { targets: Vec<PathBuf> },
    /// It offers these games, and what has been made from them.
    Published { games: Vec<Game> },
}

/// It answers many requests at once. All that must last is in the store.
pub struct App {
    host: Host,
    store: Arc<dyn Store>,
    /// This app as gzipped WebAssembly in base64, from which a players' file is made.
    engine: Option<String>,
    rulesets: Memo<Ruleset>,
    companions: Memo<Companions>,
    manuscripts: Manuscripts,
    stamps: Stamps,
    history: Mutex<History>,
}

impl App {
    pub fn new(host: Host, store: Arc<dyn Store>, engine: Option<String>) -> Self {
        Self {
            host,
            store,
            engine,
            rulesets: Memo::new(),
            companions: Memo::new(),
            manuscripts: Manuscripts::default(),
            stamps: Stamps::default(),
            history: Mutex::default(),
        }
    }

    /// Does what the request's form asks, if it has one, and then gives what its address names.
    pub fn respond(&self, request: &Request) -> Reply {
        crate::with_stack(|| routes::follow(Visit::new(self, request)))
    }

    /// The address that opens a character in the builder, or rules in the workbench.
    pub fn address_of(&self, target: &std::path::Path) -> String {
        routes::address_of(target, &self.store.files()).to_string()
    }
}

/// What a request that panicked has left behind is still whole, since each change is a single step.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
