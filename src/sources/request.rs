//! A ruleset or overlay as someone named it, and where that leads.

use super::{Files, files::Backing, folder_of, shipped_id, shipped_ids};
use crate::{
    diagnostic::{Code, Diagnostic, Hint, Report, Span, words},
    syntax::document::Node,
};
use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Location {
    Shipped(&'static str),
    Path(PathBuf, Backing),
}

impl Location {
    pub fn of(path: &Path, files: &Files) -> Self {
        Self::Path(path.into(), files.backing)
    }

    /// How a file in `folder` refers to it.
    pub fn written_in(&self, folder: &Path) -> String {
        match self {
            Self::Shipped(id) => (*id).into(),
            Self::Path(path, backing) => {
                let path = backing.canonical(path);
                let relative = pathdiff::diff_paths(&path, backing.canonical(folder)).unwrap_or(path);
                let text = relative.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
                // The `./` keeps it a path even if a later release ships a ruleset of that name.
                if relative.has_root() || text.starts_with("..") { text } else { format!("./{text}") }
            }
        }
    }

    /// What to ask for, to load it again.
    pub fn request(&self) -> Request {
        match self {
            Self::Shipped(id) => Request::typed(id),
            // The `./` keeps it a path even if a ruleset of that name is shipped.
            Self::Path(path, _) if shipped_id(&path.to_string_lossy()).is_some() => {
                Request::typed(&Path::new(".").join(path).to_string_lossy())
            }
            Self::Path(path, _) => Request::typed(&path.to_string_lossy()),
        }
    }

    /// The same for every way of naming one place.
    pub(crate) fn identity(&self) -> Self {
        match self {
            Self::Shipped(_) => self.clone(),
            Self::Path(path, backing) => Self::Path(backing.canonical(path), *backing),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Request {
    name: String,
    /// Where a file names it. A path is then relative to that file.
    pub(super) span: Option<Span>,
    /// In place of a name: the `[own]` of a character, which applies after all other requests.
    pub(super) own: Option<Arc<Node>>,
}

impl Request {
    pub fn typed(name: &str) -> Self {
        Self { name: name.into(), span: None, own: None }
    }

    pub fn written(name: &str, span: &Span) -> Self {
        Self { name: name.replace('\\', "/"), span: Some(span.clone()), own: None }
    }

    pub fn own(options: &Node) -> Self {
        Self { name: String::new(), span: None, own: Some(Arc::new(options.clone())) }
    }

    pub fn is_own(&self) -> bool {
        self.own.is_some()
    }

    /// Some requests, then overlays that were typed.
    pub fn followed_by(requests: &[Self], overlays: &[impl AsRef<str>]) -> Vec<Self> {
        requests.iter().cloned().chain(overlays.iter().map(|name| Self::typed(name.as_ref()))).collect()
    }

    pub fn locate(&self, files: &Files, report: &mut Report) -> Option<Location> {
        let name = &self.name;
        if let Some(id) = shipped_id(name) {
            if self.span.is_none() && files.entry(Path::new(name)).is_some() {
                let message = format!("using the shipped `{id}`, not the one in this folder");
                let warning = Diagnostic::new(Code::NotLoaded, message).warning();
                report.push(warning.help(format!("write `./{name}` to use your own")));
            }
            return Some(Location::Shipped(id));
        }
        let path = self.path(files);
        report.keep(files.check_reach(&path).map_err(|error| error.label_if(self.span.as_ref(), "")))?;
        files.announce(&path);
        if name.trim().is_empty() || files.entry(&path).is_none() {
            report.push(self.not_found(&path, files));
            return None;
        }
        Some(Location::of(&path, files))
    }

    /// A linked file is read from where it really is, or if that leads nowhere, from where the link is.
    fn path(&self, files: &Files) -> PathBuf {
        let from = |folder: &Path| folder.join(&self.name).components().collect::<PathBuf>();
        let Some(file) = self.span.as_ref().and_then(|span| span.source.path.as_deref()) else {
            return from(Path::new(""));
        };
        let real = from(&files.home_of(file));
        let beside = from(folder_of(file));
        if files.entry(&real).is_none() && files.entry(&beside).is_some() { beside } else { real }
    }

    fn not_found(&self, path: &Path, files: &Files) -> Diagnostic {
        let name = &self.name;
        let error = Diagnostic::new(Code::NotFound, format!("cannot find the ruleset or overlay `{name}`"))
            .label_if(self.span.as_ref(), format!("there is nothing at {}", path.display()));
        let beside = files.neighbours(path, name);
        match words::nearest(name, shipped_ids().into_iter().chain(beside.iter().map(String::as_str))) {
            Some(near) => error.did_you_mean(near),
            None => error.hint(Hint::NameRuleset),
        }
    }
}
