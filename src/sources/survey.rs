//! The characters and rules that are in a folder, for a program that offers them.

use super::{Entry, Files, is_character};
use crate::{diagnostic::Report, limits, syntax::document};
use std::path::{Path, PathBuf};

/// What lies in the working folder, and in the folders directly inside it.
#[derive(Debug, Default)]
pub(crate) struct Survey {
    pub characters: Vec<PathBuf>,
    /// Files and folders that can be named as a ruleset.
    pub rules: Vec<PathBuf>,
    /// Files that are too broken to tell what they are.
    pub unreadable: Vec<PathBuf>,
    /// Whether there were too many files to look at them all.
    pub is_cut_short: bool,
    files_seen: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Character,
    /// Rules with a `[ruleset]` section.
    Head,
    /// Rules without one, or another program's file.
    Part,
    Unreadable,
}

impl Survey {
    /// The targets are included wherever they are.
    pub fn of(files: &Files, targets: &[PathBuf]) -> Self {
        let mut survey = Self::default();
        survey.add_folder(files, Path::new(""));
        let folders = files.names(Path::new("")).into_iter().map(PathBuf::from);
        for folder in folders.filter(|path| files.entry(path) == Some(Entry::Folder)) {
            survey.add_folder(files, &folder);
        }
        for target in targets {
            let mut known = survey.characters.iter().chain(&survey.rules).chain(&survey.unreadable);
            if known.any(|path| files.canonical(path) == files.canonical(target)) {
                continue;
            }
            match files.entry(target) {
                Some(Entry::Folder) => survey.add_folder(files, target),
                Some(Entry::File) => survey.add_file(target.clone(), sort_of(files, target)),
                None => {}
            }
        }
        survey
    }

    fn add_folder(&mut self, files: &Files, folder: &Path) {
        let paths = files.toml_files(folder, &mut Report::default());
        self.files_seen += 1 + paths.len();
        if self.files_seen > limits::SURVEYED {
            self.is_cut_short = true;
            return;
        }
        let mut sorted: Vec<_> = paths.into_iter().map(|path| (sort_of(files, &path), path)).collect();
        if is_one_ruleset(folder, &sorted) {
            self.rules.push(if folder == Path::new("") { ".".into() } else { folder.into() });
            sorted.retain(|(sort, _)| *sort == Sort::Character);
        }
        for (sort, path) in sorted {
            self.add_file(path, sort);
        }
    }

    fn add_file(&mut self, path: PathBuf, sort: Sort) {
        let list = match sort {
            Sort::Character => &mut self.characters,
            Sort::Head => &mut self.rules,
            Sort::Unreadable => &mut self.unreadable,
            Sort::Part => return,
        };
        if !list.contains(&path) {
            list.push(path);
        }
    }
}

fn sort_of(files: &Files, path: &Path) -> Sort {
    match files.read(path).and_then(|source| document::parse(&source, 0)) {
        Ok(root) if is_character(&root) => Sort::Character,
        Ok(root) if root.get("ruleset").is_some() => Sort::Head,
        Ok(_) => Sort::Part,
        // The workbench saves rules with their mistakes.
        Err(_) if files.read(path).is_ok_and(|source| source.text.lines().any(|line| line.trim() == "[ruleset]")) => {
            Sort::Head
        }
        Err(_) => Sort::Unreadable,
    }
}

/// Parts belong with the one head beside them. The working folder holds all sorts, so there the head must be named as one.
fn is_one_ruleset(folder: &Path, sorted: &[(Sort, PathBuf)]) -> bool {
    let count = |wanted| sorted.iter().filter(|(sort, _)| *sort == wanted).count();
    let has_one_head = count(Sort::Head) == 1 || (count(Sort::Head) == 0 && count(Sort::Unreadable) > 0);
    let is_named = sorted.iter().any(|(_, path)| path.ends_with("ruleset.toml") || path.ends_with("rules.toml"));
    count(Sort::Part) > 0 && has_one_head && (is_named || folder != Path::new(""))
}
