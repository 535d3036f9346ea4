//! The commands and their flags.

use super::{output::Format, play::Play};
use clap::{
    Args, Parser, Subcommand, ValueEnum,
    builder::{PossibleValuesParser, TypedValueParser},
};
use std::path::PathBuf;

fn formats(names: &'static [&'static str]) -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(names).try_map(|name| Format::from_str(&name, true))
}

fn at_least_one() -> impl TypedValueParser<Value = u64> {
    clap::value_parser!(u64).range(1..)
}

macro_rules! examples {
    ($($line:literal),*) => { concat!("Examples:", $("\n  rulesmith ", $line),*) };
}

/// Builds and checks tabletop role-playing characters from rules written as data.
#[derive(Parser)]
#[command(name = "rulesmith", version, after_help = examples!("serve", "roll old-school", "new heritage -o ash.toml", "init my-rules.toml --extends old-school", "check my-rules.toml"))]
pub(super) struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Open the character builder and the rules workbench in your browser
    #[command(after_help = examples!("serve", "serve brunna.toml", "serve my-rules.toml --lan"))]
    Serve(super::serve::Serve),
    /// Write the builder and some rules as one HTML file, which works with nothing installed
    #[command(after_help = examples!("publish my-rules.toml -o our-game.html", "publish old-school heritage -o games.html"))]
    Publish(super::publish::Publish),
    /// Show the shipped rulesets, what is in one, or the options of a kind
    #[command(after_help = examples!("list", "list old-school", "list old-school race"))]
    List(List),
    /// Roll legal characters at random
    #[command(after_help = examples!(
        "roll old-school --seed 7",
        "roll old-school --set race=dwarf --set level=3 -o brunna.toml",
        "roll old-school --where \"score.str >= 16 and class == 'fighter'\"",
        "roll heritage --count 6 -o party.html"
    ))]
    Roll(Roll),
    /// Make a character step by step, answering questions
    #[command(after_help = examples!("new old-school -o brunna.toml"))]
    New(New),
    /// Change a saved character, level it up, or go on with an unfinished one
    #[command(after_help = examples!(
        "edit brunna.toml",
        "edit brunna.toml --set level=4",
        "edit brunna.toml --add equipment=dagger --remove equipment=torch",
        "edit brunna.toml --gain gold=200 --gain xp=450 --why \"The goblin hoard\"",
        "edit brunna.toml --give equipment=plate --lose equipment=torch",
        "edit brunna.toml --own Dawn=long_sword --give equipment=dawn --bonus attack.dawn=1",
        "edit brunna.toml --take-back log",
        "edit brunna.toml --set level=11 --waive \"level_limit=blessed by the forge\""
    ))]
    Edit(Edit),
    /// Show saved characters, or print a blank sheet
    #[command(after_help = examples!("sheet brunna.toml", "sheet brunna.toml ash.toml -o sheets.html", "sheet bandits --format line", "sheet heroes --party -o party.html", "sheet --blank old-school -o blank.html"))]
    Sheet(Sheet),
    /// Write the rules out as a booklet for players
    #[command(after_help = examples!("book old-school -o rules.html", "book old-school --with lizardfolk -o our-rules.html", "book heritage -o rules.md"))]
    Book(Book),
    /// Show where a number comes from, or why a rule passes or fails
    #[command(after_help = examples!("explain brunna.toml armor_class", "explain brunna.toml score.con", "explain brunna.toml rule.class_minimum"))]
    Explain(Explain),
    /// Carry a character over to another ruleset
    #[command(after_help = examples!("convert brunna.toml --to heritage -o brunna-heritage.toml"))]
    Convert(Convert),
    /// Find the mistakes in rulesets, overlays and characters
    #[command(after_help = examples!("check my-game", "check my-rules.toml --watch", "check brunna.toml ash.toml"))]
    Check(Check),
    /// Run the tests that are written in a ruleset or overlay
    #[command(after_help = examples!("test my-game", "test old-school --with my-rules.toml"))]
    Test(Test),
    /// Start a ruleset, an overlay, or a copy of a shipped ruleset
    #[command(after_help = examples!("init my-game", "init my-rules.toml --extends old-school", "init my-copy --copy heritage"))]
    Init(Init),
    /// Say what differs between two rulesets, and what that does to saved characters
    #[command(after_help = examples!("diff old-school my-rules.toml", "diff old-school my-copy brunna.toml"))]
    Diff(Diff),
    /// Roll dice, or work out their exact odds
    #[command(after_help = examples!("dice \"250+2d20\"", "dice 4d6kh3 --count 6", "dice 3d6 4d6kh3 --odds -o chart.svg"))]
    Dice(Dice),
    /// Work out what a ruleset's dice lead to
    #[command(after_help = examples!(
        "odds old-school --set method=3d6_in_order --by race,class",
        "odds old-school --of hit_points --set class=fighter --with max-first-hit-die"
    ))]
    Odds(Odds),
    /// Serve errors and completion to an editor, over standard input and output
    #[command(after_help = examples!("lsp"))]
    Lsp {
        /// Accepted because some editors pass it
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Print a script that makes a shell complete commands and flags
    #[command(after_help = examples!("completions bash >> ~/.bashrc", "completions fish > ~/.config/fish/completions/rulesmith.fish"))]
    Completions {
        /// The shell to print it for
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub(super) struct With {
    /// Apply an overlay: a shipped id or a path. Repeat it for several, in order
    #[arg(long = "with", value_name = "OVERLAY")]
    pub overlays: Vec<String>,
}

#[derive(Args)]
pub(super) struct Rules {
    /// A shipped id, a folder or a file
    pub ruleset: String,
    #[command(flatten)]
    pub with: With,
}

#[derive(Args)]
pub(super) struct Settings {
    /// Fix a choice, such as race=elf or scores.str=15. Repeat it for several
    #[arg(long, value_name = "PATH=VALUE")]
    pub set: Vec<String>,
    /// Set a rule aside, with the GM's reason
    #[arg(long, value_name = "RULE=REASON")]
    pub waive: Vec<String>,
    /// Make the dice repeatable
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
}

#[derive(Args)]
pub(super) struct Report {
    /// How to print the result
    #[arg(long, value_parser = formats(&["text", "json"]))]
    pub format: Option<Format>,
}

#[derive(Args)]
pub(super) struct Target {
    /// Write to a file. Its extension picks the format
    #[arg(short, long, value_name = "PATH")]
    pub output: Option<PathBuf>,
    /// Replace the file if it exists
    #[arg(long, requires = "output")]
    pub force: bool,
    /// Start CSV with a byte-order mark, which Excel needs to read names such as Éowyn
    #[arg(long)]
    pub bom: bool,
}

#[derive(Args)]
pub(super) struct List {
    /// A shipped id, a folder or a file
    pub ruleset: Option<String>,
    /// A kind of option; or choice, value, budget, rule or table
    pub kind: Option<String>,
    #[command(flatten)]
    pub with: With,
    #[command(flatten)]
    pub report: Report,
}

#[derive(Args)]
pub(super) struct Roll {
    #[command(flatten)]
    pub rules: Rules,
    #[command(flatten)]
    pub settings: Settings,
    /// Keep only characters for which a formula holds
    #[arg(long = "where", value_name = "FORMULA")]
    pub filter: Option<String>,
    /// How many to roll
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = at_least_one())]
    pub count: u64,
    /// How often to throw the dice for one character before giving up
    #[arg(long, value_name = "N", default_value_t = crate::Generator::DEFAULT_TRIES, value_parser = at_least_one())]
    pub tries: u64,
    /// How to show them. `line` is a stat line each, and `toml` is a character file
    #[arg(long, value_parser = formats(&["text", "json", "html", "markdown", "csv", "line", "toml"]))]
    pub format: Option<Format>,
    #[command(flatten)]
    pub target: Target,
}

#[derive(Args)]
pub(super) struct New {
    #[command(flatten)]
    pub rules: Rules,
    #[command(flatten)]
    pub settings: Settings,
    /// The character file to write
    #[arg(short, long, value_name = "FILE")]
    pub output: PathBuf,
    /// Replace the file if it exists
    #[arg(long)]
    pub force: bool,
}

#[derive(Args)]
pub(super) struct Edit {
    /// A character file
    pub file: PathBuf,
    #[command(flatten)]
    pub settings: Settings,
    /// Add an entry to a list
    #[arg(long, value_name = "LIST=VALUE")]
    pub add: Vec<String>,
    /// Remove an entry from a list
    #[arg(long, value_name = "LIST=VALUE")]
    pub remove: Vec<String>,
    /// Fill whatever is open at random
    #[arg(long)]
    pub finish: bool,
    #[command(flatten)]
    pub with: With,
    #[command(flatten)]
    pub report: Report,
    #[command(flatten)]
    pub play: Play,
}

#[derive(Args)]
pub(super) struct Sheet {
    /// Character files, or folders of them. With --blank, a ruleset
    #[arg(required = true)]
    pub files: Vec<PathBuf>,
    /// Put them side by side on one page
    #[arg(long)]
    pub party: bool,
    /// Print a ruleset's sheet with nothing filled in
    #[arg(long, conflicts_with = "party")]
    pub blank: bool,
    #[command(flatten)]
    pub with: With,
    /// How to show them. `line` is a stat line each
    #[arg(long, value_parser = formats(&["text", "json", "html", "markdown", "csv", "line"]))]
    pub format: Option<Format>,
    #[command(flatten)]
    pub target: Target,
}

#[derive(Args)]
pub(super) struct Book {
    #[command(flatten)]
    pub rules: Rules,
    /// How to write it. Without -o, the default is markdown
    #[arg(long, value_parser = formats(&["html", "markdown"]))]
    pub format: Option<Format>,
    #[command(flatten)]
    pub target: Target,
}

#[derive(Args)]
pub(super) struct Explain {
    /// A character file
    pub file: PathBuf,
    /// A value, a member of one, any formula, or rule.ID
    pub value: String,
    /// How many levels to follow
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = clap::value_parser!(u8).range(0..=8))]
    pub depth: u8,
    #[command(flatten)]
    pub with: With,
    #[command(flatten)]
    pub report: Report,
}

#[derive(Args)]
pub(super) struct Convert {
    /// A character file. It is never changed
    pub file: PathBuf,
    /// The ruleset to carry it to. `--with` applies to this one
    #[arg(long, value_name = "RULESET")]
    pub to: String,
    #[command(flatten)]
    pub with: With,
    /// The character file to write
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Replace the file if it exists
    #[arg(long, requires = "output")]
    pub force: bool,
    #[command(flatten)]
    pub report: Report,
}

#[derive(Args)]
pub(super) struct Check {
    /// Rulesets, overlays, character files and folders of characters
    #[arg(required = true)]
    pub targets: Vec<String>,
    #[command(flatten)]
    pub with: With,
    /// Check again whenever a file is saved
    #[arg(long)]
    pub watch: bool,
    /// How to print what is found. `short` is one line each, for editors
    #[arg(long, value_parser = formats(&["text", "json", "short"]))]
    pub format: Option<Format>,
}

#[derive(Args)]
pub(super) struct Test {
    #[command(flatten)]
    pub rules: Rules,
    #[command(flatten)]
    pub report: Report,
}

#[derive(Args)]
pub(super) struct Init {
    /// A new folder, or a new file whose name ends in .toml
    pub path: PathBuf,
    /// Write an overlay on this ruleset
    #[arg(long, value_name = "RULESET", conflicts_with = "copy")]
    pub extends: Option<String>,
    /// Write an editable copy of this shipped ruleset or overlay
    #[arg(long, value_name = "RULESET")]
    pub copy: Option<String>,
    #[command(flatten)]
    pub report: Report,
}

#[derive(Args)]
pub(super) struct Diff {
    /// The rules before
    pub before: String,
    /// The rules after. `--with` applies to these
    pub after: String,
    /// Character files, or folders of them, to work out under both
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub with: With,
    #[command(flatten)]
    pub report: Report,
}

#[derive(Args)]
pub(super) struct Dice {
    /// Dice, such as 4d6kh3. Several are rolled in turn, or compared
    #[arg(required = true, value_name = "EXPR", allow_negative_numbers = true)]
    pub expressions: Vec<String>,
    /// Make the dice repeatable
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// How many times to roll
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = at_least_one(), conflicts_with_all = ["odds", "sample"])]
    pub count: u64,
    /// Show the chance of each total, and roll nothing
    #[arg(long)]
    pub odds: bool,
    /// Estimate the odds from this many rolls, for dice too large to work out exactly
    #[arg(long, value_name = "N", value_parser = at_least_one())]
    pub sample: Option<u64>,
    /// How to print the result. `svg` is a chart of the odds
    #[arg(long, value_parser = formats(&["text", "json", "csv", "svg"]))]
    pub format: Option<Format>,
    #[command(flatten)]
    pub target: Target,
}

#[derive(Args)]
#[command(group = clap::ArgGroup::new("question").required(true).args(["by", "of"]))]
pub(super) struct Odds {
    #[command(flatten)]
    pub rules: Rules,
    #[command(flatten)]
    pub settings: Settings,
    /// The chance that one set of rolls qualifies for each combination of these choices
    #[arg(long, value_name = "CHOICE", value_delimiter = ',')]
    pub by: Vec<String>,
    /// How a value, or any formula, is spread over rolled characters
    #[arg(long, value_name = "VALUE")]
    pub of: Option<String>,
    /// With --of, count only characters for which a formula holds
    #[arg(long = "where", value_name = "FORMULA", conflicts_with = "by")]
    pub filter: Option<String>,
    /// How many to roll where the odds must be estimated
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = at_least_one())]
    pub sample: u64,
    /// How to print the result. `svg` is a chart, for --of
    #[arg(long, value_parser = formats(&["text", "json", "csv", "svg"]))]
    pub format: Option<Format>,
    #[command(flatten)]
    pub target: Target,
}
