//! A character as a file: its text, and the ways in and out.

use super::character::{Opened, address_of, file_stem, free_path};
use crate::{
    character::CharacterFile,
    diagnostic::{Code, Diagnostic, Error},
    web::{
        fields::Fields,
        notice::Notice,
        visit::{Reply, Visit},
    },
};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;
use std::path::{Path, PathBuf};

/// It shows even a file that does not load, so that it can be mended.
pub(super) fn page(visit: &mut Visit<'_>) -> Result<Reply, Error> {
    let name = visit.query.get("file");
    let text = visit.files.read(Path::new(name))?.text.clone();
    let frame = Opened::named(visit).and_then(|opened| Ok(super::character::frame(visit, &opened.evaluation()?)));
    let problems = frame.as_ref().err().map(Notice::all);
    let frame = frame.unwrap_or_else(
        |_| json!({ "file": name, "title": name, "status": "unreadable", "history": visit.history(name) }),
    );
    let mended = Opened::named(visit).ok().and_then(|opened| opened.file.without_strays(&opened.ruleset));
    let context = json!({
        "character": frame,
        "text": text,
        "problems": problems,
        "strays": mended.map(|mended| Vec::from_iter(mended.strays)),
        "games": super::games::all(visit),
    });
    Ok(visit.page("file.html", name, context))
}

/// Takes out what the rules no longer have, and goes on to what that leaves open.
pub(super) fn drop_strays(visit: &mut Visit<'_>) -> Result<(), Error> {
    super::character::rewrite(visit, |_, opened| {
        let text = opened.file.without_strays(&opened.ruleset).map(|mended| mended.text);
        Ok(("Taking out what the rules lack".into(), text.unwrap_or_else(|| opened.file.text().into())))
    })?;
    visit.query = Fields::page("build").with("file", visit.query.get("file"));
    Ok(())
}

/// The text is saved even if it has mistakes. The form gives the text that it started from as `was`.
pub(super) fn rewrite(visit: &mut Visit<'_>) -> Result<(), Error> {
    let name = visit.query.get("file").to_owned();
    visit.pin(Path::new(&name));
    let source = visit.files.read(Path::new(&name))?;
    let in_own_lines =
        |text: &str| text.replace("\r\n", "\n").replace('\n', if source.text.contains("\r\n") { "\r\n" } else { "\n" });
    if in_own_lines(visit.form.get("was")) != in_own_lines(&source.text) {
        let error =
            Diagnostic::new(Code::WriteFailed, format!("`{name}` was changed by something else while you typed"));
        return Err(error
            .help("your text is still in the box; save it again to replace that change, which Undo can bring back")
            .into());
    }
    let text = in_own_lines(visit.form.get("text"));
    visit.save(&name, "Text of the file", vec![(PathBuf::from(&name), Some(text.into()))])?;
    visit.notices.push(Notice::done("Saved"));
    Ok(())
}

pub(super) fn download(visit: &mut Visit<'_>) -> Result<Reply, Error> {
    let path = Path::new(visit.query.get("file"));
    let title = Opened::named(visit).and_then(|opened| Ok(opened.evaluation()?.title()));
    let name = format!("{}.toml", file_stem(&title.unwrap_or_else(|_| visit.files.stem(path))));
    Ok(Reply::Download { name, text: visit.files.read(path)?.text.clone() })
}

/// Each file is saved as it is, under a name that is free.
pub(super) fn import(visit: &mut Visit<'_>) -> Result<(), Error> {
    let form = visit.form.clone();
    for (name, contents) in form.all("upload").into_iter().filter_map(|upload| upload.split_once('/')) {
        let contents = BASE64_STANDARD
            .decode(contents)
            .map_err(|_| Diagnostic::new(Code::Unreadable, format!("`{name}` did not arrive whole")))?;
        let path = free_path(visit, Path::new(""), name.rsplit_once('.').map_or(name, |(stem, _)| stem));
        let mut trial = visit.files.clone();
        trial.insert(&path, &contents);
        CharacterFile::open_from(&trial, &path)?;
        visit.write(vec![(path.clone(), Some(contents))])?;
        visit.notices.push(Notice::done(format!("`{name}` is here now, as `{}`", address_of(&path))));
    }
    Ok(())
}

pub(super) fn delete(visit: &mut Visit<'_>) -> Result<(), Error> {
    let name = visit.query.get("file").to_owned();
    visit.pin(Path::new(&name));
    visit.save(&name, "Delete the character", vec![(PathBuf::from(&name), None)])?;
    visit.query = Fields::default();
    visit.notices.push(Notice::note(format!("`{name}` is deleted")).with_undo(&name));
    Ok(())
}
