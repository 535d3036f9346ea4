//! One definition as a form.

use super::{
    Entry, Link, MOST_MEMBERS, Reader,
    contents::SECTIONS,
    parts::{self, Keyed, Series},
};
use crate::revise::{Manuscript, Place, edition::per, header, mentions, written::Written};
use serde::Serialize;

#[derive(Debug, Serialize)]
pub(crate) struct Form {
    pub place: Place,
    pub title: String,
    /// The grid that it is a row of.
    pub within: Link,
    pub is_option: bool,
    pub is_added: bool,
    pub is_changed: bool,
    pub keys: Keyed,
    /// An option's fields: first the single ones, and then a group for each `per` field.
    pub groups: Vec<Group>,
    /// Its fields, requirements, effects, grants and choices.
    pub series: Vec<Series>,
    /// The file and the line that it is written at.
    pub source: Option<(String, usize)>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Group {
    pub title: String,
    pub description: String,
    pub is_per: bool,
    pub entries: Vec<Entry>,
}

impl Form {
    /// Nothing, if there is no definition at the place.
    pub fn at(manuscript: &Manuscript, place: &Place) -> Option<Self> {
        let reader = Reader::new(manuscript);
        let [section, _] = &place[..] else { return None };
        reader.now.get(place)?;
        let is_option = reader.now.kind(section).is_some();
        let within = match SECTIONS.iter().find(|(id, ..)| id == section) {
            Some((_, title, ..)) if !is_option => Link { place: place.parent(), name: (*title).into() },
            None if !is_option => return None,
            Some(_) | None => reader.link(&place.parent()),
        };
        let span = mentions::about(reader.now.book(), place).map(|about| &about.span);
        Some(Self {
            place: place.clone(),
            title: reader.link(place).name,
            within,
            is_option,
            is_added: reader.is_added(place),
            is_changed: reader.is_changed(place),
            keys: Keyed::at(&reader, place),
            groups: groups(&reader, place),
            series: if is_option || section == "kind" { parts::series(&reader, place) } else { vec![] },
            source: span.map(|span| (span.source.name.clone(), span.line())),
        })
    }
}

fn groups(reader: &Reader<'_>, option: &Place) -> Vec<Group> {
    let book = reader.now.book();
    let mut groups =
        vec![Group { title: "Figures".into(), description: String::new(), is_per: false, entries: vec![] }];
    for field in reader.now.kind(&option[0]).iter().flat_map(|&kind| &book[kind].fields) {
        let place = option.join(&field.about.id);
        let Some((members, _)) = per(&field.ty).filter(|(members, _)| book[*members].range.len() <= MOST_MEMBERS)
        else {
            groups[0].entries.push(reader.entry(&place, &field.about.name, &field.about.description));
            continue;
        };
        let members = book[members].options().map(|member| &book[member].about);
        groups.push(Group {
            title: field.about.name.clone(),
            description: field.about.description.clone(),
            is_per: true,
            entries: members.map(|member| reader.entry(&place.join(&member.id), &member.name, "")).collect(),
        });
    }
    groups[0].entries.sort_by_key(|entry| entry.input.is_wide());
    groups[1..].sort_by_key(|group| group.entries.iter().any(|entry| entry.input.is_wide()));
    groups.retain(|group| !group.entries.is_empty());
    groups
}

impl Manuscript {
    /// The name and the description of the rules themselves.
    pub fn heading(&self) -> Vec<Entry> {
        let reader = Reader::new(self);
        let file = self.header_text().ok();
        let entry = |key: &str| {
            let mut entry = reader.entry(&Place::new(&["ruleset", key]), &parts::label(key), "");
            let written = file.as_ref().and_then(|file| file.root.at(&entry.place));
            entry.cell.text = written.and_then(Written::text).unwrap_or_default().into();
            entry
        };
        header::KEYS.map(entry).into()
    }
}
