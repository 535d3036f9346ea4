//! The stable code of each diagnostic. `docs/errors.md` explains them.

macro_rules! codes {
    ($($variant:ident $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the program meets files and terminals"))]
        pub(crate) enum Code { $($variant,)* }

        impl Code {
            #[cfg(test)]
            const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }
        }
    };
}

codes! {
    NotFound "not-found",
    Unreadable "unreadable",
    Encoding "encoding",
    NotLoaded "not-loaded",
    WrongFile "wrong-file",
    TomlSyntax "toml-syntax",
    CsvSyntax "csv-syntax",
    Duplicate "duplicate",
    NewerFormat "newer-format",
    Limit "limit",
    ExtendsLoop "extends-loop",
    WrongGame "wrong-game",
    OverlayClash "overlay-clash",
    UnknownKey "unknown-key",
    MissingKey "missing-key",
    ConflictingKeys "conflicting-keys",
    WrongType "wrong-type",
    BadId "bad-id",
    MissingEntry "missing-entry",
    BackwardsRange "backwards-range",
    TableGap "table-gap",
    TableOverlap "table-overlap",
    FewerRows "fewer-rows",
    FormulaSyntax "formula-syntax",
    BadDice "bad-dice",
    AmbiguousDice "ambiguous-dice",
    FixedDice "fixed-dice",
    UnknownName "unknown-name",
    UnknownField "unknown-field",
    UnknownOption "unknown-option",
    UnknownKind "unknown-kind",
    UnknownFunction "unknown-function",
    AmbiguousName "ambiguous-name",
    ShadowedName "shadowed-name",
    WrongArguments "wrong-arguments",
    TypeMismatch "type-mismatch",
    MayBeNone "may-be-none",
    Loop "loop",
    DivisionByZero "division-by-zero",
    Overflow "overflow",
    FailedLookup "failed-lookup",
    ConflictingEffects "conflicting-effects",
    Impossible "impossible",
    UncoveredLookup "uncovered-lookup",
    OutsideRange "outside-range",
    Unused "unused",
    RuleFailed "rule-failed",
    BadChoice "bad-choice",
    UnmetRequirement "unmet-requirement",
    AlreadyGranted "already-granted",
    Budget "budget",
    MadeOnce "made-once",
    Reminder "reminder",
    Incomplete "incomplete",
    TestFailed "test-failed",
    CannotRoll "cannot-roll",
    SearchRanOut "search-ran-out",
    NoConversion "no-conversion",
    FileExists "file-exists",
    WriteFailed "write-failed",
    NoTerminal "no-terminal",
    CannotListen "cannot-listen",
    NotBuiltIn "not-built-in",
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_manual_lists_exactly_the_codes() {
        let page = include_str!("../../docs/errors.md");
        let mut listed: Vec<_> = page.lines().filter_map(|line| line.strip_prefix("| `")?.split('`').next()).collect();
        let mut codes: Vec<_> = super::Code::ALL.iter().map(|code| code.name()).collect();
        listed.sort_unstable();
        codes.sort_unstable();
        assert_eq!(listed, codes);
    }
}
