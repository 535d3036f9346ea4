//! What a layer, and those under it, declare about fields and tables. Spreadsheets and changes to rows need it
//! before the layer is merged. Mistakes in the declarations are passed over here, and reported when they are compiled.

use crate::{
    limits,
    syntax::{document::Node, spreadsheet::Form},
};

#[derive(Clone, Copy)]
pub(super) struct Declared<'a> {
    pub layer: &'a Node,
    /// The layers before it, merged.
    pub base: Option<&'a Node>,
}

/// A field of a kind, or a column of a table.
#[derive(Clone)]
pub(super) struct Field {
    pub id: String,
    pub name: Option<String>,
    pub form: Form,
    pub is_per: bool,
}

/// A place in a layer that holds a table's rows, or changes them.
pub(super) struct TableSite {
    pub path: Vec<String>,
    pub columns: Option<Vec<Field>>,
    /// The form of its cells, if a type is given.
    pub cell: Option<Form>,
    /// For a table in a field, where the field's default is.
    pub default: Option<Vec<String>>,
}

pub(super) fn descend<'n>(root: &'n Node, path: &[impl AsRef<str>]) -> Option<&'n Node> {
    path.iter().try_fold(root, |node, key| node.get(key.as_ref()))
}

pub(super) fn descend_mut<'n>(root: &'n mut Node, path: &[String]) -> Option<&'n mut Node> {
    path.iter().try_fold(root, |node, key| node.as_table_mut()?.get_mut(key))
}

fn owned(path: &[&str]) -> Vec<String> {
    path.iter().map(|&key| key.into()).collect()
}

impl<'a> Declared<'a> {
    /// The newest first.
    pub fn roots(self) -> impl Iterator<Item = &'a Node> {
        std::iter::once(self.layer).chain(self.base)
    }

    pub fn get(self, path: &[&str]) -> Option<&'a Node> {
        self.roots().find_map(|root| descend(root, path))
    }

    fn form(self, ty: &str) -> Form {
        self.nested_form(ty.trim(), limits::NESTING)
    }

    fn nested_form(self, ty: &str, room: usize) -> Form {
        match ty.split_once(" of ") {
            Some(("list", inner)) if room > 0 => self.nested_form(inner.trim(), room - 1).list(),
            Some(("table", inner)) if room > 0 => Form::Table(self.nested_form(inner.trim(), room - 1).into()),
            _ if self.get(&["kind", ty]).is_some() => Form::Name,
            _ => match ty.to_ascii_lowercase().as_str() {
                "number" => Form::Number,
                "dice" => Form::Dice,
                "yes/no" => Form::YesNo,
                "range" => Form::Range,
                "table" => Form::Table(Form::Number.into()),
                _ => Form::Text,
            },
        }
    }

    /// The `fields` of a kind in each document that has any, the newest first.
    fn field_lists(self, kind: &str) -> impl Iterator<Item = &'a Node> {
        self.roots().filter_map(move |root| root.get("kind")?.get(kind)?.get_as_meant("fields"))
    }

    fn field_setting(self, kind: &str, field: &str, key: &str) -> Option<&'a Node> {
        let setting =
            |field: &'a Node| if key == "type" && field.as_text().is_some() { Some(field) } else { field.get(key) };
        self.field_lists(kind).find_map(|fields| setting(fields.get(field)?))
    }

    fn field(self, kind: &str, id: &str) -> Field {
        let text = |key| self.field_setting(kind, id, key).and_then(Node::as_text);
        Field {
            id: id.into(),
            name: text("name").map(String::from),
            form: self.form(text("type").unwrap_or("")),
            is_per: text("per").is_some(),
        }
    }

    pub fn fields(self, kind: &str) -> Vec<Field> {
        let lists = self.field_lists(kind).flat_map(|fields| fields.entries().take(limits::FIELDS + 1));
        let mut ids: Vec<_> = lists.map(|(id, _)| id).collect();
        ids.sort_unstable();
        ids.dedup();
        ids.into_iter().map(|id| self.field(kind, id)).collect()
    }

    fn columns(self, columns: &Node) -> Vec<Field> {
        let column = |node: &Node| Field {
            id: node.get("name").unwrap_or(node).as_text().unwrap_or("").into(),
            name: None,
            form: node.get("type").and_then(Node::as_text).map_or(Form::Number, |ty| self.form(ty)),
            is_per: false,
        };
        columns.one_or_more().iter().take(limits::FIELDS + 1).map(column).collect()
    }

    /// The tables of the layer that have one of these keys.
    pub fn table_sites(self, keys: &[&str]) -> Vec<TableSite> {
        self.table_sites_where(&|node| keys.iter().any(|key| node.has(key)))
    }

    /// The tables of the layer that pass a test.
    pub fn table_sites_where(self, is_wanted: &dyn Fn(&Node) -> bool) -> Vec<TableSite> {
        let mut sites = Vec::new();
        for (section, definitions) in self.layer.entries() {
            let has_options = self.get(&["kind", section]).is_some();
            for (id, node) in definitions.entries() {
                if ["table", "choice"].contains(&section) && is_wanted(node) {
                    sites.push(self.own_site(&[section, id]));
                }
                if has_options || section == "kind" {
                    let choices = node.get("choose").into_iter().flat_map(Node::entries);
                    for (choice, _) in choices.filter(|(_, choice)| is_wanted(choice)) {
                        sites.push(self.own_site(&[section, id, "choose", choice]));
                    }
                }
                if has_options {
                    self.add_field_sites([section, id], node, is_wanted, &mut sites);
                }
            }
        }
        for (kind, node) in self.layer.get("kind").into_iter().flat_map(Node::entries) {
            let fields = node.get("fields").into_iter().flat_map(Node::entries);
            for (field, _) in fields.filter(|(_, field)| field.get("default").is_some_and(is_wanted)) {
                sites.extend(self.field_site(kind, field, &["kind", kind, "fields", field, "default"]));
            }
        }
        sites
    }

    /// A table or a choice, which gives its own type.
    fn own_site(self, path: &[&str]) -> TableSite {
        let setting = |key| self.roots().find_map(|root| descend(root, path)?.get(key));
        let cell = setting("type").and_then(Node::as_text).map(|ty| self.form(ty));
        TableSite {
            path: owned(path),
            columns: setting("columns").map(|columns| self.columns(columns)),
            cell,
            default: None,
        }
    }

    fn add_field_sites(
        self,
        [kind, option]: [&str; 2],
        node: &Node,
        is_wanted: &dyn Fn(&Node) -> bool,
        sites: &mut Vec<TableSite>,
    ) {
        for (field, value) in node.entries().filter(|(_, value)| value.as_table().is_some()) {
            if self.field_setting(kind, field, "per").is_some() {
                for (member, _) in value.entries().filter(|(_, member)| is_wanted(member)) {
                    sites.extend(self.field_site(kind, field, &[kind, option, field, member]));
                }
            } else if is_wanted(value) {
                sites.extend(self.field_site(kind, field, &[kind, option, field]));
            }
        }
    }

    /// Nothing, unless the field holds a table.
    fn field_site(self, kind: &str, field: &str, path: &[&str]) -> Option<TableSite> {
        let Form::Table(cell) = self.field(kind, field).form else { return None };
        Some(TableSite {
            path: owned(path),
            columns: self.field_setting(kind, field, "columns").map(|columns| self.columns(columns)),
            cell: Some(*cell),
            default: Some(owned(&["kind", kind, "fields", field, "default"])),
        })
    }
}
