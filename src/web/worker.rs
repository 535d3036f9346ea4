//! The host inside a published file: three functions that `script/worker.js` calls, with JSON in and out.
#![expect(unsafe_code, reason = "a function is exported under its own name")]

use super::{App, Game, Host, Memory, Request};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::json;
use std::{cell::RefCell, sync::Arc};

#[derive(Deserialize)]
struct Start {
    games: Vec<Game>,
    engine: String,
}

#[derive(Deserialize)]
struct Message {
    /// Only in the first message.
    start: Option<Start>,
    /// The files that have changed since the last message, in base64.
    files: Vec<(String, Option<String>)>,
    query: String,
    form: Option<String>,
    entropy: [u32; 2],
}

#[derive(Default)]
struct Worker {
    store: Arc<Memory>,
    app: Option<App>,
    /// The message, and then the answer.
    buffer: Vec<u8>,
}

thread_local! {
    static WORKER: RefCell<Worker> = RefCell::default();
}

impl Worker {
    fn answer(&mut self) -> Option<String> {
        let Message { start, files, query, form, entropy } = serde_json::from_slice(&self.buffer).ok()?;
        if let Some(Start { games, engine }) = start {
            self.app = Some(App::new(Host::Published { games }, self.store.clone(), Some(engine)));
        }
        for (path, contents) in files {
            self.store.put(path, contents.and_then(|contents| BASE64_STANDARD.decode(contents).ok()).as_deref());
        }
        let entropy = u64::from(entropy[0]) << 32 | u64::from(entropy[1]);
        let reply = self.app.as_ref()?.respond(&Request { query, form, entropy });
        let mut saved = Vec::new();
        for change in self.store.take_saved() {
            let path = super::Store::files(&*self.store).canonical(&change.path);
            saved.push((path, change.after.map(|contents| BASE64_STANDARD.encode(contents))));
        }
        Some(json!({ "reply": reply, "saved": saved }).to_string())
    }
}

/// Makes room for a message.
#[unsafe(no_mangle)]
extern "C" fn reserve(length: usize) {
    WORKER.with_borrow_mut(|worker| worker.buffer = vec![0; length]);
}

/// Where the message is to be written, or the answer read.
#[unsafe(no_mangle)]
extern "C" fn buffer() -> *mut u8 {
    WORKER.with_borrow_mut(|worker| worker.buffer.as_mut_ptr())
}

/// Answers the message, and gives the answer's length.
#[unsafe(no_mangle)]
extern "C" fn respond() -> usize {
    WORKER.with_borrow_mut(|worker| {
        worker.buffer = worker.answer().unwrap_or_default().into_bytes();
        worker.buffer.len()
    })
}
