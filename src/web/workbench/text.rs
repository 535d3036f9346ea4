//! A rule file as text, with its mistakes marked.

use super::bench::Bench;
use crate::{
    diagnostic::{Code, Diagnostic, Error, Source, Span},
    revise::{Manuscript, highlighted, plainly},
    web::{
        locked,
        notice::Notice,
        pages::character::address_of,
        visit::{Reply, Visit},
    },
};
use serde_json::{Value as Json, json};
use std::{
    hash::{DefaultHasher, Hash, Hasher},
    ops::Range,
    path::{Path, PathBuf},
    sync::Arc,
};

/// How many problems are listed at once.
const MOST_PROBLEMS: usize = 30;

/// The file that the address names. Without one, it is the first that has an error, or else the first of all.
pub(super) fn source(visit: &Visit<'_>, manuscript: &Manuscript) -> Result<(PathBuf, Arc<Source>), Diagnostic> {
    let files = manuscript.file_names();
    let errors = manuscript.now.diagnostics().iter().filter(|problem| problem.is_error());
    let path = match visit.query.get("file") {
        "" => errors.filter_map(own_span).find_map(file_of).or(files.first().map(|first| first.to_path_buf())),
        name => Some(plainly(Path::new(name))),
    };
    let path = path.filter(|path| files.contains(&path.as_path()));
    path.and_then(|path| Some((path.clone(), manuscript.source(&path)?))).ok_or_else(|| {
        let name = Some(visit.query.get("file")).filter(|name| !name.is_empty()).unwrap_or("rule file");
        Diagnostic::new(Code::NotFound, format!("these rules have no `{name}` that can be read"))
            .help("it may have been moved or deleted")
    })
}

fn own_span(problem: &Diagnostic) -> Option<&Span> {
    problem.labels().iter().map(|label| &label.span).find(|span| span.source.path.is_some())
}

fn file_of(span: &Span) -> Option<PathBuf> {
    span.source.path.as_deref().map(plainly)
}

/// What tells one text of a file from another.
fn version(source: &Source) -> String {
    let mut hasher = DefaultHasher::new();
    source.text.hash(&mut hasher);
    format!("{:x}", hasher.finish())
}

pub(super) fn page(visit: &mut Visit<'_>, bench: &Bench) -> Result<Reply, Error> {
    let (path, source) = source(visit, &bench.manuscript)?;
    let file = address_of(&path);
    visit.query = visit.query.clone().with("tab", "text").with("file", &file);
    let name = |path: &Path| match path.strip_prefix(&bench.manuscript.path) {
        Ok(inside) if inside.file_name().is_some() => address_of(inside),
        Ok(_) | Err(_) => address_of(path),
    };
    let files: Vec<_> = bench.manuscript.file_names().into_iter().map(|path| (address_of(path), name(path))).collect();
    let context = json!({ "file": file, "files": files, "version": version(&source), "line": visit.query.get("line") });
    Ok(bench.page(visit, "text.html", &file, context))
}

/// The coloured lines and the problems. It has the text too, unless that is what was just sent.
pub(super) fn part(visit: &mut Visit<'_>) -> Result<Reply, Error> {
    let bench = Bench::open(visit)?;
    let (path, source) = source(visit, &bench.manuscript)?;
    let diagnostics = bench.manuscript.now.diagnostics();
    let is_echo = !visit.form.get("do").is_empty() && !visit.is_refused;
    let context = json!({
        "version": version(&source),
        "text": if is_echo { None } else { Some(&source.text) },
        "is_clash": visit.is_refused && visit.form.get("version") != version(&source),
        "has_results": bench.manuscript.sound().is_some(), "is_broken": bench.manuscript.now.ruleset().is_none(), "lines": highlighted(&source, diagnostics),
        "problems": diagnostics.iter().take(MOST_PROBLEMS).map(|found| problem(found, &path)).collect::<Vec<_>>(),
        "more": diagnostics.len().saturating_sub(MOST_PROBLEMS),
        "page": visit.query.clone().with("part", "").with("page", "workbench").with("tab", "text").to_string(),
    });
    Ok(visit.part("workbench/text-part.html", context))
}

/// Columns and lengths are counted as a browser counts them.
pub(super) fn problem(diagnostic: &Diagnostic, open: &Path) -> Json {
    let mut problem = json!({ "notice": Notice::of(diagnostic) });
    let Some(span) = own_span(diagnostic) else { return problem };
    let file = file_of(span).unwrap_or_default();
    let fix = if diagnostic.span() == Some(span) { diagnostic.fix() } else { None };
    let range = fix.as_ref().map_or(span.range(), |(range, _)| range.clone());
    let Range { start, end } = Span::new(&span.source, range).range();
    let text = &span.source.text;
    problem["file"] = address_of(&file).into();
    problem["is_here"] = (file == open).into();
    problem["line"] = span.line().into();
    problem["column"] = text[span.source.line(span.line() - 1).start..start].encode_utf16().count().into();
    problem["length"] = text[start..end].replace('\r', "").encode_utf16().count().into();
    problem["fix"] = fix.map(|(_, text)| text).into();
    problem
}

/// The text is saved even if it has mistakes, but only over the `version` that it was typed from.
pub(super) fn rewrite(visit: &mut Visit<'_>) -> Result<(), Error> {
    let bench = Bench::open(visit)?;
    let (path, source) = source(visit, &bench.manuscript)?;
    let ending = if source.text.contains("\r\n") { "\r\n" } else { "\n" };
    let text = visit.form.get("text").replace("\r\n", "\n").replace('\n', ending);
    if text == source.text {
        return Ok(());
    }
    if visit.form.get("version") != version(&source) {
        return Err(super::bench::changed_elsewhere(&path).into());
    }
    let is_replacing = !visit.form.get("replacing").is_empty();
    let label = format!("{} {}", if is_replacing { "Replace" } else { "Typing in" }, address_of(&path));
    bench.save(visit, &label, &bench.manuscript.with_texts(&[(path, text)]))?;
    if !is_replacing {
        locked(&visit.app.history).join_last(&bench.subject());
    }
    Ok(())
}
