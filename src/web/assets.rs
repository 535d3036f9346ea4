//! The document around every page: its styles, its script, and the policy that lets nothing else run or load.

use super::templates;
use crate::print::html;
use base64::prelude::{BASE64_STANDARD, Engine};
use include_dir::{Dir, include_dir};
use serde_json::{Value as Json, json};
use sha2::{Digest, Sha256};
use std::sync::LazyLock;

static STYLES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/src/web/style");
static MODULES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/src/web/script");

const WORKER: &str = "worker.js";
const MAIN: &str = "main.js";

static STYLE: LazyLock<String> = LazyLock::new(|| {
    let sheets = STYLES.files().filter_map(|file| file.contents_utf8());
    [html::STYLES].into_iter().chain(sheets).flat_map(str::lines).collect::<Vec<_>>().join("\n")
});

/// A page that is opened from a disk cannot import, so the modules are joined into one, and share their names.
static SCRIPT: LazyLock<String> = LazyLock::new(|| {
    let names = MODULES.files().filter_map(|file| file.path().to_str());
    let modules = names.filter(|name| name.ends_with(".js") && ![WORKER, MAIN].contains(name)).chain([MAIN]);
    modules
        .flat_map(|name| module(name).lines())
        .filter(|line| !line.starts_with("import "))
        .collect::<Vec<_>>()
        .join("\n")
});

fn module(name: &str) -> &'static str {
    MODULES.get_file(name).and_then(|file| file.contents_utf8()).unwrap_or_default()
}

/// A whole HTML document, with the content security policy that it is meant to run under.
#[derive(Clone, Debug)]
pub struct Document {
    pub html: String,
    pub policy: String,
}

impl Document {
    /// Around a page that the server has made.
    pub fn served(title: &str, page: &str, address: &str, stamp: &str) -> Self {
        let policy = policy("", "connect-src 'self'; form-action 'self'");
        Self::new(policy, json!({ "title": title, "page": page, "address": address, "stamp": stamp }))
    }

    /// `contents` is what the engine starts from.
    pub(super) fn published(title: &str, contents: &Json, engine: &str) -> Self {
        let policy = policy(" 'wasm-unsafe-eval'", "worker-src blob:; form-action 'none'");
        // Only this character could end the element that holds the JSON.
        let contents = contents.to_string().replace('<', "\\u003c");
        Self::new(policy, json!({ "title": title, "contents": contents, "engine": engine, "worker": module(WORKER) }))
    }

    fn new(policy: String, mut context: Json) -> Self {
        context["policy"] = policy.as_str().into();
        context["style"] = STYLE.as_str().into();
        context["script"] = SCRIPT.as_str().into();
        Self { html: templates::render("document.html", &context), policy }
    }
}

fn policy(more_script: &str, more: &str) -> String {
    let hash = |text: &str| format!("'sha256-{}'", BASE64_STANDARD.encode(Sha256::digest(text)));
    let script = hash(&SCRIPT);
    let style = hash(&STYLE);
    format!(
        "default-src 'none'; base-uri 'none'; img-src data:; style-src {style}; script-src {script}{more_script}; {more}"
    )
}
