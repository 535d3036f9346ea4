//! The browser app over files in memory, with no browser.

use rulesmith::{
    CharacterFile,
    front::{App, Host, Memory, Reply, Request, Store},
};
use serde_json::Value as Json;
use std::{cell::Cell, collections::BTreeMap, sync::Arc};

pub struct Tab {
    pub app: Arc<App>,
    pub store: Arc<Memory>,
    entropy: Cell<u64>,
    /// What the app has saved, by path.
    saved: std::cell::RefCell<BTreeMap<String, Option<Vec<u8>>>>,
}

pub fn tab() -> Tab {
    tab_in(Host::Served { targets: vec![] }, None)
}

pub fn tab_in(host: Host, engine: Option<&str>) -> Tab {
    let store = Arc::new(Memory::default());
    let app = Arc::new(App::new(host, store.clone(), engine.map(String::from)));
    Tab { app, store, entropy: Cell::new(1), saved: Default::default() }
}

impl Tab {
    pub fn with(self, path: &str, contents: impl AsRef<[u8]>) -> Self {
        self.write(path, contents);
        self
    }

    /// As another program would.
    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        self.store.put(path, Some(contents.as_ref()));
        self.saved.borrow_mut().insert(path.into(), Some(contents.as_ref().into()));
    }

    pub fn bytes(&self, path: &str) -> Option<Vec<u8>> {
        for change in self.store.take_saved() {
            let path = change.path.to_string_lossy().trim_start_matches("./").replace('\\', "/");
            self.saved.borrow_mut().insert(path, change.after);
        }
        self.saved.borrow().get(path).cloned().flatten()
    }

    pub fn read(&self, path: &str) -> String {
        String::from_utf8(self.bytes(path).unwrap_or_else(|| panic!("there is no {path}"))).unwrap()
    }

    /// A saved character, as `sheet --format json` gives it.
    pub fn character(&self, path: &str) -> Json {
        let file = CharacterFile::open_from(&self.store.files(), path).unwrap();
        file.character(&file.load_ruleset().unwrap()).unwrap().evaluate().to_json()
    }

    pub fn send(&self, query: &str, form: Option<String>) -> Reply {
        self.entropy.set(self.entropy.get().wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1));
        self.app.respond(&Request { query: query.into(), form, entropy: self.entropy.get() })
    }

    pub fn get(&self, query: &str) -> Page {
        Page::of(self.send(query, None))
    }

    pub fn post(&self, query: &str, fields: &[(&str, &str)]) -> Page {
        Page::of(self.send(query, Some(form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish())))
    }
}

/// A page, a part or a download.
#[derive(Default)]
pub struct Page {
    pub html: String,
    /// For a download, its name.
    pub address: String,
    pub stamp: String,
    pub is_refused: bool,
}

impl Page {
    fn of(reply: Reply) -> Self {
        match reply {
            Reply::Page { html, address, stamp, refused, .. } => Self { html, address, stamp, is_refused: refused },
            Reply::Part { html } => Self { html, ..Self::default() },
            Reply::Download { name, text } => Self { html: text, address: name, ..Self::default() },
            Reply::Check { .. } => panic!("that is no page"),
        }
    }

    /// What a reader sees, with single spaces between the elements.
    pub fn text(&self) -> String {
        let pieces = self.html.split('<').map(|piece| piece.split_once('>').map_or(piece, |(_, text)| text));
        let text = pieces.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ");
        let entities =
            [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&#x27;", "'"), ("&#x2f;", "/"), ("&amp;", "&")];
        entities.iter().fold(text, |text, (entity, plain)| text.replace(entity, plain))
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.text().contains(text), "`{text}` is not in: {}", self.text());
        self
    }

    #[track_caller]
    pub fn lacks(self, text: &str) -> Self {
        assert!(!self.text().contains(text), "`{text}` is in: {}", self.text());
        self
    }

    #[track_caller]
    pub fn ok(self) -> Self {
        assert!(!self.is_refused && !self.html.contains("That cannot be shown"), "{}", self.text());
        self
    }

    #[track_caller]
    pub fn refused(self) -> Self {
        assert!(self.is_refused, "{}", self.text());
        self
    }
}
