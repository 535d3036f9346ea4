//! Any text as requests to the browser app: a line each, with an address, and after a space a form.

#![no_main]

use rulesmith::front::{App, Host, Memory, Request};
use std::sync::Arc;

const GAME: &str = include_str!("../../games/multi-class.toml");

libfuzzer_sys::fuzz_target!(|text: &str| {
    let store = Arc::new(Memory::default());
    store.put("game.toml", Some(GAME.as_bytes()));
    store.put("a.toml", Some(b"ruleset = './game.toml'"));
    let app = App::new(Host::Served { targets: vec![] }, store, Some("AAAA".into()));
    for line in text.lines().take(8) {
        let mut parts = line.splitn(2, ' ').map(String::from);
        app.respond(&Request { query: parts.next().unwrap_or_default(), form: parts.next(), entropy: 7 << 40 });
    }
});
