//! The book, and formulas in words.

use crate::support::*;
use std::collections::HashSet;

const GAME: &str = r#"
[ruleset]
name  = "Tiny"
steps = ["scores", "class", "gear"]

[kind.stat]
order = ["might", "wits"]

[stat]
might = {}
wits  = {}

[kind.class]
advances     = "level"
fields.table = { type = "table", columns = ["xp", "hit"] }

[class.knight]
requires   = ["score.might >= 13", "not has('frail')"]
at         = { 1 = ["vow"], 3 = ["steed"] }
table.rows = { 1-2 = [0, 1], 3 = [500, 2] }

[kind.gift]

[gift]
vow   = { effect.guard = { to = "defence", add = 2, situation = "against fear" } }
steed = { description = "A good horse." }
frail = { effect.weak = { to = "score.might", at_most = 8 } }

[kind.item]
choose.worn = { type = "yes/no", default = false }

[kind.item.fields]
cost  = "number"
heavy = { type = "yes/no", default = false }
usual = { type = "number", default = 77 }

[item]
rope  = { cost = 1 }
anvil = { cost = 9, heavy = true }

[table.edge_for]
rows = { "..8" = -1, 9-12 = 0, "13+" = 1 }

[choice]
scores = { each = "stat", roll = "4d6dl1" }
level  = { range = "1..3", default = 1 }
class  = { pick = "class" }
gear   = { pick = "item", many = true, random.weight = "item.usual" }

[budget.purse]
total = 10
spent = "sum(item.cost for item in gear)"
unit  = "gp"

[value]
score   = { each = "stat", formula = "scores[stat]" }
edge    = { each = "stat", formula = "edge_for[score[stat]]", signed = true }
defence = { formula = "10 + class.table[level].hit" }
"#;

fn tiny() -> Folder {
    folder().with("game.toml", GAME)
}

/// Markdown with each link left as its words.
fn unlinked(markdown: &str) -> String {
    let mut parts = markdown.split("](#");
    let first = parts.next().unwrap().to_owned();
    parts.fold(first, |text, part| text + part.split_once(')').unwrap().1).replace('[', "")
}

#[track_caller]
fn has_lines(book: &str, lines: &[&str]) {
    let book = unlinked(book);
    for line in lines {
        assert!(book.contains(line), "no `{line}` in:\n{book}");
    }
}

fn values_of<'p>(page: &'p str, start: &str) -> Vec<&'p str> {
    page.split(start).skip(1).map(|rest| rest.split('"').next().unwrap()).collect()
}

#[test]
fn a_small_game_reads_as_a_rulebook() {
    let book = tiny().run("book game.toml").ok().out;
    has_lines(
        &book,
        &[
            "For each stat, roll 4d6 (drop the lowest).",
            "Your Might score must be at least 13.\n  You must not have Frail.",
            "| Level | You gain | XP | Hit |",
            "| 2 | – | 0 | 1 |\n| 3 | Steed | 500 | 2 |",
            "+2 to your defence, but only against fear.",
            "Limit your Might score to 8.",
            "| Anvil | 9 gp | Heavy |",
            "| 8 or less | −1 |\n| 9–12 | +0 |\n| 13+ | +1 |",
        ],
    );
    assert!(!book.contains("77"), "what only guides rolling is left out");
}

#[test]
fn a_table_by_another_sort_of_level_stays_out_of_the_table_of_gains() {
    let overlay = "kind.class.fields.upkeep = { type = 'table' }\n\
                   class.knight.upkeep.rows = { 1 = 5, 2 = 9 }\n\
                   choice.spell_level = { range = '1..2' }\n\
                   value.spell_cost = { formula = 'class.upkeep[spell_level]' }\n";
    let book = tiny().with("more.toml", overlay).run("book game.toml --with more.toml").ok().out;
    has_lines(&book, &["| Level | You gain | XP | Hit |\n", "| Spell level | Upkeep |"]);
}

#[test]
fn a_choice_names_the_few_options_that_it_always_allows() {
    let overlay = "gift.steed.choose.load = { type = 'item', where = 'option.cost < 5' }\n\
                   gift.vow.choose.token = { type = 'item', where = 'option.cost < level' }";
    let book = tiny().with("ours.toml", overlay).run("book game.toml --with ours.toml").ok().out;
    has_lines(&book, &["Choose one item. It must be Rope.", "The item’s cost must be less than your level."]);
}

#[test]
fn formulas_are_put_in_words() {
    for (formula, words) in [
        ("(level + 1) / 2", "(Your level + 1) ÷ 2, rounded down."),
        ("max(1, min(level, 2))", "Your level, but at most 2 and at least 1."),
        ("max(level, defence)", "The higher of your level and your defence."),
        ("1 + (if has('vow') then 2 else 0)", "1 + (2, if you have Vow)."),
        ("edge_for[level] + 1", "(What the Edge table gives for your level) + 1."),
        ("level - (defence - 1)", "Your level − (your defence − 1)."),
        ("not (level > 1 and class == 'knight')", "Whether your level is at most 1 or your class is not Knight."),
        ("not (has('vow') or has('steed'))", "Whether you do not have Vow or Steed."),
        ("not any(item.heavy for item in gear)", "Whether every item in your gear is not heavy."),
        (
            "not all(item.cost < 5 for item in gear)",
            "for at least one item in your gear, the item’s cost is at least 5.",
        ),
        ("count(item.heavy for item in gear) <= 1", "there is at most 1 item in your gear that is heavy."),
        ("count(roll < 7 for roll in scores)", "The number of scores of yours that are less than 7."),
        ("level in [1, 3]", "Whether your level is 1 or 3."),
        ("(level)d6kh2", "As many d6 as your level (keep the highest 2)."),
        ("purse.left", "Your purse left."),
    ] {
        let folder = folder().with("game.toml", format!("{GAME}tried = {{ formula = \"{formula}\" }}"));
        has_lines(&folder.run("book game.toml").ok().out, &[words]);
    }
}

#[test]
fn each_change_is_listed_at_the_front_and_marked_beside_the_original() {
    let overlay = r#"
        ruleset               = { name = "Ours", extends = "game.toml" }
        item.anvil.cost       = 12
        item.lamp.cost        = 3
        remove.item           = ["rope"]
        table.edge_for.change = { 12 = 1 }
        class.knight.requires = ["score.might >= 15", "not has('frail')"]
    "#;
    let folder = tiny().with("ours.toml", overlay);
    for command in ["book game.toml --with ours.toml", "book ours.toml"] {
        let book = folder.run(command).ok().out;
        let (front, rest) = book.split_once("\n## Making a character").unwrap();
        has_lines(
            front,
            &[
                "## What is different at our table",
                "| Anvil: cost | 12 gp | 9 gp |",
                "| Lamp | New. Cost: 3 gp. | – |",
                "| Rope | Not used. | Cost: 1 gp. |",
                "| Edge: at score 12 | +1 | +0 |",
                "| Knight: requires | Your Might score must be at least 15. | Your Might score must be at least 13. |",
            ],
        );
        assert_eq!(front.lines().filter(|line| line.starts_with("| ") && !line.starts_with("| -")).count(), 5 + 3);
        has_lines(rest, &["**12 gp** *(was: 9 gp)*", "**Lamp** *(new)*", "~~Rope~~", "| 9–11 | +0 |"]);
    }
    assert!(!folder.run("book game.toml").ok().out.contains("our table"));
}

#[test]
fn an_overlay_that_changes_no_rule_says_so() {
    tiny().with("ours.toml", "item.rope.usual = 1").run("book game.toml --with ours.toml").ok().says("change nothing");
}

#[test]
fn every_link_leads_somewhere_and_no_formula_is_raw() {
    let games = entries("tests/games").into_iter().map(|path| format!("\"{}\"", path.display()));
    let shipped = ["old-school --with lizardfolk", "heritage --with merged-alertness", "fifth-edition --with duelist"];
    for game in games.chain(shipped.map(String::from)) {
        let page = run(&format!("book {game} --format html")).ok().out;
        let body = page.split("</style>").last().unwrap();
        let ids = values_of(body, " id=\"");
        let known: HashSet<_> = ids.iter().collect();
        assert_eq!(known.len(), ids.len(), "{game} has an id twice");
        assert_eq!(values_of(body, " href=\"#").iter().find(|target| !known.contains(target)), None, "{game}");
        let text: String = body.split('<').filter_map(|tag| Some(tag.split_once('>')?.1)).collect();
        let raw = ["==", "!=", "&gt;=", "&lt;=", "has(", "sum(", "max(", "_"];
        assert_eq!(raw.iter().find(|code| text.contains(**code)), None, "{game}");
        assert!(["<script", " style=", " src=", "href=\"http"].iter().all(|outside| !body.contains(outside)));
    }
}

#[test]
fn every_house_rule_shows_what_it_changes() {
    for path in entries("rulesets/house-rules") {
        let book = run(&format!("book {}", path.file_stem().unwrap().display())).ok().out;
        assert!(book.contains("| What | At our table | In the game itself |"), "{}", path.display());
    }
}

#[test]
fn an_authors_text_stays_text() {
    let evil = "<script>x</script> | *b* [a](b)";
    let overlay = format!(
        "ruleset.name = '{evil}'\nkind.item.name = '{evil}'\nitem.rope = {{ name = '{evil}', description = '{evil}' }}\n\
         value.defence.name = '{evil}'\ntable.edge_for.name = '{evil}'\ngift.steed.description = \"1. a\\n# b\\u001b\""
    );
    let folder = tiny().with("ours.toml", overlay);
    assert!(!folder.run("book game.toml --with ours.toml --format html").ok().out.contains("<script"));
    let markdown = folder.run("book game.toml --with ours.toml").ok().out;
    assert!(["<", "[a](b)", " *b* ", "\n# b", "\u{1b}"].iter().all(|markup| !markdown.contains(markup)), "{markdown}");
}

#[test]
fn the_extension_picks_the_format() {
    let folder = tiny();
    for (name, start) in [("a.html", "<!DOCTYPE"), ("a.md", "# Tiny\n")] {
        folder.run(&format!("book game.toml -o {name}")).ok();
        assert!(folder.read(name).starts_with(start));
    }
    folder.run("book game.toml -o a.md").ends(1);
    folder.run("book game.toml -o a.pdf").ends(2);
    folder.with("empty.toml", "[ruleset]").run("book empty.toml").ok().says("# Empty");
}

#[test]
fn an_exception_is_said_with_if() {
    let overlay = "kind.class.fields.arms = { type = 'list of item', optional = true, name = 'Arms list' }\n\
                   rule.arms = { each = 'gear', require = 'class.arms == none or item in class.arms' }\n\
                   gift.steed.requires = \"not has('frail') or level > 2\"";
    let book = tiny().with("ours.toml", overlay).run("book game.toml --with ours.toml").ok().out;
    has_lines(
        &book,
        &[
            "if your class has an arms list, that item must be in your class’s arms list.",
            "If you have Frail, your level must be more than 2.",
        ],
    );
}

#[test]
fn a_description_stands_for_a_knotted_rule_until_a_house_rule_changes_it() {
    let test = "score.might + score.wits + edge.might + edge.wits + defence + level + class.table[level].xp";
    let game = format!("{GAME}[rule.knot]\ndescription = 'Keep it modest.'\nrequire = '{test} < 901'");
    let folder = folder().with("game.toml", game).with("ours.toml", format!("rule.knot.require = '{test} < 902'"));
    let book = folder.run("book game.toml").ok().says("Keep it modest.").out;
    assert!(!book.contains("901"), "{book}");
    folder.run("book game.toml --with ours.toml").ok().says("less than 901").says("less than 902");
}

#[test]
fn the_shipped_books_spare_a_player_the_workings() {
    for game in ["old-school", "heritage"] {
        let book = unlinked(&run(&format!("book {game}")).ok().out);
        for words in ["for each entry", "For each entry", "the result so far", "taken it so far", "must have no list"] {
            assert!(!book.contains(words), "`{words}` is in the book of {game}");
        }
    }
}
