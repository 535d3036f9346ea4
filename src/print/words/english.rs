//! The little grammar that it takes to put an author's names into sentences.

/// A name as a heading. One of two letters, such as `Xp`, is short for something.
pub(crate) fn heading(name: &str) -> String {
    const WORDS: [&str; 8] = ["At", "By", "In", "No", "Of", "On", "To", "Up"];
    if name.len() == 2 && !WORDS.contains(&name) { name.to_uppercase() } else { name.into() }
}

/// Whether a name ends with its unit, as `Cost (gp)` does.
pub(crate) fn has_unit(name: &str) -> bool {
    name.ends_with(')') && name.contains(" (")
}

/// A name inside a sentence, without its unit. It keeps its capital if it has more, as a game's own terms do.
pub(crate) fn lower(name: &str) -> String {
    let name = match name.rsplit_once(" (") {
        Some((head, _)) if has_unit(name) => heading(head),
        Some(_) | None => heading(name),
    };
    if name.chars().skip(1).any(char::is_uppercase) { name } else { name.to_lowercase() }
}

fn last_word(name: &str) -> String {
    let head = name.split(" of ").next().unwrap_or(name);
    head.rsplit(' ').next().unwrap_or(head).to_lowercase()
}

pub(crate) fn is_plural(name: &str) -> bool {
    let word = last_word(&lower(name));
    word == "dice" || (word.ends_with('s') && !["ss", "us", "is"].iter().any(|end| word.ends_with(end)))
}

/// Whether it is something that there is more or less of, as against one or two.
fn is_uncounted(name: &str) -> bool {
    [
        "armor",
        "armour",
        "gear",
        "equipment",
        "magic",
        "metamagic",
        "training",
        "clothing",
        "ammunition",
        "lore",
        "cyberware",
    ]
    .contains(&last_word(name).as_str())
}

pub(crate) fn plural(name: &str) -> String {
    if is_plural(name) || is_uncounted(name) || !name.ends_with(|c: char| c.is_ascii_alphabetic()) {
        return name.into();
    }
    if let Some((head, rest)) = name.split_once(" of ") {
        return format!("{} of {rest}", plural(head));
    }
    match name.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'i', 'o', 'u']) => format!("{stem}ies"),
        _ if ["s", "x", "z", "ch", "sh"].iter().any(|end| name.ends_with(end)) => format!("{name}es"),
        _ => format!("{name}s"),
    }
}

/// One of what a plural names, where taking off its `s` gives that.
pub(crate) fn singular(name: &str) -> Option<&str> {
    let is_regular = is_plural(name) && !["ies", "ses", "xes", "hes"].iter().any(|end| name.ends_with(end));
    if is_regular && !name.contains(" of ") { name.strip_suffix('s') } else { None }
}

/// `one skill`, `three skills`.
pub(crate) fn counted(count: i64, name: &str) -> String {
    const NUMBERS: [&str; 11] = ["no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];
    let word = usize::try_from(count).ok().and_then(|count| NUMBERS.get(count));
    let number = word.map_or(count.to_string(), |&word| word.into());
    format!("{number} {}", if count == 1 { name.into() } else { plural(name) })
}

/// How a clause is put.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sense {
    pub is_negated: bool,
    /// Whether it says what must be, as against what is.
    pub is_demand: bool,
}

impl Sense {
    pub const PLAIN: Self = Self { is_negated: false, is_demand: false };
    pub const DEMAND: Self = Self { is_negated: false, is_demand: true };

    pub fn opposite(self) -> Self {
        Self { is_negated: !self.is_negated, ..self }
    }

    /// The form of a verb that goes with a subject.
    pub fn verb(self, base: &str, is_plural: bool) -> String {
        let not = if self.is_negated { " not" } else { "" };
        match base {
            _ if self.is_demand => format!("must{not} {base}"),
            "be" => format!("{}{not}", if is_plural { "are" } else { "is" }),
            _ if self.is_negated => format!("{} not {base}", if is_plural { "do" } else { "does" }),
            _ if is_plural => base.into(),
            "have" => "has".into(),
            _ => format!("{base}s"),
        }
    }
}

/// What the name of a yes/no says of its owner: a verb, and the words after it.
pub(crate) fn predicate(name: &str) -> (String, String) {
    const ADJECTIVES: [&str; 15] =
        ["ed", "al", "ble", "ive", "ous", "ic", "ant", "ful", "ing", "ial", "ile", "sy", "vy", "ght", "rn"];
    let name = lower(name);
    let (first, rest) = name.split_once(' ').unwrap_or((&name, ""));
    match first {
        "is" => ("be".into(), rest.into()),
        "has" => ("have".into(), rest.into()),
        "can" => ("be".into(), format!("able to {rest}")),
        "for" | "in" | "on" | "at" => ("be".into(), name.clone()),
        _ if is_plural(first) && !first.ends_with("ies") && !rest.is_empty() => {
            (first.trim_end_matches('s').into(), rest.into())
        }
        _ if ADJECTIVES.iter().any(|end| name.ends_with(end)) => ("be".into(), name.clone()),
        _ => ("be".into(), format!("marked “{name}”")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plurals() {
        let names = ["Class", "Ability", "Species", "Armor", "Magic item", "School of magic", "Day", "Cost (gp)"];
        let plurals =
            ["Classes", "Abilities", "Species", "Armor", "Magic items", "Schools of magic", "Days", "Cost (gp)"];
        assert_eq!(names.map(plural), plurals);
    }

    #[test]
    fn a_name_keeps_its_capitals_only_if_it_has_several() {
        assert_eq!(
            ["Hit points", "Trait Points", "Xp", "Cost (gp)"].map(lower),
            ["hit points", "Trait Points", "XP", "cost"]
        );
    }
}
