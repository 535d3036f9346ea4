//! Printouts for the browser and the printer. Each is one element, with a thin page to put around it.
//! None has a script or a `style` attribute, or fetches anything.

use super::Sheet;
use minijinja::{Environment, value::Serde};
use serde::Serialize;
use std::sync::LazyLock;

pub(super) const PAGE_END: &str = "</body>\n</html>\n";

pub(super) const SHEET_STYLE: &str = include_str!("html/sheet.css");
pub(super) const PARTY_STYLE: &str = include_str!("html/party.css");
pub(super) const BOOK_STYLE: &str = include_str!("html/book.css");

/// The colours and fonts, and the style of every printout, for a page that shows them among other things.
pub const STYLES: &str = concat!(
    include_str!("html/base.css"),
    include_str!("html/sheet.css"),
    include_str!("html/party.css"),
    include_str!("html/book.css")
);

/// The printouts' templates, to which more can be added. The `.html` in a name makes every value escaped.
pub fn environment() -> Environment<'static> {
    let mut templates = Environment::new();
    for (name, text) in [
        ("start.html", include_str!("html/start.html")),
        ("sheet.html", include_str!("html/sheet.html")),
        ("book.html", include_str!("html/book.html")),
        ("party.html", include_str!("html/party.html")),
    ] {
        templates.add_template(name, text).expect("the built-in templates are valid");
    }
    templates
}

static TEMPLATES: LazyLock<Environment<'static>> = LazyLock::new(environment);

pub(super) fn render(name: &str, context: &impl Serialize) -> String {
    TEMPLATES
        .get_template(name)
        .and_then(|template| template.render(Serde(context)))
        .expect("the built-in templates fit their data")
        + "\n"
}

pub(super) fn page_start(title: &str, style: &str) -> String {
    let style = [include_str!("html/base.css"), include_str!("html/page.css"), style].concat();
    render("start.html", &serde_json::json!({ "title": title, "style": style }))
}

pub(super) fn page(title: &str, style: &str, fragment: &str) -> String {
    page_start(title, style) + fragment + PAGE_END
}

impl Sheet {
    /// One element of the class `sheet`.
    pub(crate) fn to_fragment(&self) -> String {
        render("sheet.html", self)
    }

    /// A whole web page.
    pub(crate) fn to_page(&self) -> String {
        page(&self.title, SHEET_STYLE, &self.to_fragment())
    }
}
