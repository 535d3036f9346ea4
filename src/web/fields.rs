//! The names and values of an address or a form.

use std::fmt;

/// It is shown as an address: `?page=book&game=heritage`.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Fields(Vec<(String, String)>);

impl Fields {
    pub fn parse(encoded: &str) -> Self {
        Self(form_urlencoded::parse(encoded.trim_start_matches('?').as_bytes()).into_owned().collect())
    }

    /// The address of a page.
    pub fn page(name: &str) -> Self {
        Self::default().with("page", name)
    }

    /// The last value under a name, or an empty text. So a tick box can follow a hidden field of the same name.
    pub fn get(&self, name: &str) -> &str {
        self.all(name).pop().unwrap_or_default()
    }

    pub fn all(&self, name: &str) -> Vec<&str> {
        self.pairs().filter(|(key, _)| *key == name).map(|(_, value)| value).collect()
    }

    pub fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// With one value in place of those under a name. An empty value takes the name away.
    pub fn with(self, name: &str, value: &str) -> Self {
        self.with_all(name, &[value])
    }

    pub fn with_all(mut self, name: &str, values: &[impl AsRef<str>]) -> Self {
        self.0.retain(|(key, _)| key != name);
        let values = values.iter().map(AsRef::as_ref).filter(|value| !value.is_empty());
        self.0.extend(values.map(|value| (name.into(), value.into())));
        self
    }
}

impl fmt::Display for Fields {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "?{}", form_urlencoded::Serializer::new(String::new()).extend_pairs(&self.0).finish())
    }
}
