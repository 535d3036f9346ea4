//! The app's templates, which share an environment with the printouts.

use super::fields::Fields;
use crate::print::html;
use include_dir::{Dir, include_dir};
use minijinja::{
    Environment, Value,
    value::{Kwargs, Serde, ValueKind},
};
use std::sync::LazyLock;

static FOLDER: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/src/web/templates");

/// Each template is compiled when it is first used.
static TEMPLATES: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut templates = html::environment();
    templates.set_loader(|name| Ok(FOLDER.get_file(name).and_then(|file| file.contents_utf8()).map(String::from)));
    templates.add_filter("at", at);
    templates
});

/// `here|at(step=2, pick=none)` is the address with those names set or taken away. A list gives a name several values.
fn at(address: &str, changes: Kwargs) -> Result<String, minijinja::Error> {
    let mut fields = Fields::parse(address);
    for name in changes.args() {
        let value: Value = changes.get(name)?;
        let values: Vec<_> = match value.kind() {
            ValueKind::None | ValueKind::Undefined => vec![],
            ValueKind::Seq | ValueKind::Iterable => value.try_iter()?.map(|item| item.to_string()).collect(),
            _ => vec![value.to_string()],
        };
        fields = fields.with_all(name, &values);
    }
    Ok(fields.to_string())
}

pub(super) fn render(name: &str, context: &serde_json::Value) -> String {
    let rendered = TEMPLATES.get_template(name).and_then(|template| template.render(Serde(context)));
    rendered.expect("the built-in templates fit their data")
}
