//! Grids, forms, highlighting and help with formulas.

use super::*;
use crate::revise::{Contents, Form, Grid, highlighted, view::InputKind};

fn grid(manuscript: &Manuscript, place: &str) -> Grid {
    Grid::at(manuscript, &Place::parse(place)).unwrap()
}

#[test]
fn a_grid_has_typed_columns_defaults_and_originals() {
    let edited =
        after(&own_game(), &[set("folk/giant/least/wits", "5"), copy("folk/giant", "Troll"), remove("folk/pixie")]);
    let grid = grid(&edited, "folk");
    let columns: Vec<_> = grid.columns.iter().map(|column| (column.keys.as_str(), column.input.kind)).collect();
    assert_eq!(
        columns[..3],
        [("speed", InputKind::Number), ("least/might", InputKind::Number), ("least/wits", InputKind::Number)]
    );
    let [giant, sprite, troll] = &grid.rows[..] else { panic!("{:?}", grid.rows) };
    assert_eq!((giant.cells[2].text.as_str(), giant.cells[2].was.as_deref()), ("5", Some("3")));
    assert_eq!((giant.cells[4].text.as_str(), giant.cells[4].was.as_deref()), ("Rope, Lantern", None));
    assert_eq!((sprite.cells[1].text.as_str(), sprite.cells[1].default.as_str()), ("", "2"));
    assert!(troll.is_added && !sprite.is_changed);
    assert_eq!(grid.removed[0].name, "Pixie");
}

/// So a cell that is opened and left, or copied and pasted, changes nothing.
#[test]
fn every_cell_of_every_shipped_game_reads_back_as_it_shows() {
    for game in crate::sources::shipped_games() {
        let manuscript = overlay_on(game);
        let typist = crate::revise::typing::Typist::new(manuscript.now.book());
        let Contents { kinds, sections } = Contents::of(&manuscript);
        for chapter in kinds.iter().chain(&sections) {
            let grid = grid(&manuscript, &chapter.place.to_string());
            assert_eq!(grid.rows.len(), chapter.count);
            assert!(grid.rows.first().is_none_or(|row| Form::at(&manuscript, &row.place).is_some()));
            for row in &grid.rows {
                for (column, cell) in grid.columns.iter().zip(&row.cells).filter(|(_, cell)| cell.table.is_none()) {
                    let shape = crate::revise::shape::shape_at(&manuscript.now, &row.place.join(&column.keys));
                    let read = typist.read(&cell.text, &shape).unwrap();
                    let shown = read.map(|read| typist.show(&read, &shape)).unwrap_or_default();
                    assert_eq!(
                        (shown.as_str(), &cell.was),
                        (cell.text.trim(), &None),
                        "{game} {} {}",
                        row.place,
                        column.keys
                    );
                }
            }
        }
    }
}

#[test]
fn text_is_coloured_and_its_errors_marked() {
    let broken =
        own_game().with_texts(&[("game/rules.toml".into(), "[ruleset] # é\n[value.a]\nformula = \"1 + bb\"\n".into())]);
    let source = broken.source(Path::new("game/rules.toml")).unwrap();
    let lines = highlighted(&source, broken.now.diagnostics());
    let pieces = |line: usize| {
        lines[line]
            .iter()
            .map(|piece| format!("{:?}{:?} {}", piece.token, piece.mark.as_slice(), piece.text))
            .collect::<Vec<_>>()
    };
    assert_eq!(pieces(0), ["Heading[] [ruleset] ", "Comment[] # é"]);
    assert_eq!(pieces(2), ["Key[] formula", "Plain[]  = ", "Text[] \"1 + ", "Text[Error] bb", "Text[] \""]);
}

#[test]
fn formulas_are_completed_and_tried_where_they_stand() {
    let game = own_game();
    let offers = |place: &str, text: &str| {
        game.assist(&Place::parse(place), text, text.len())
            .completions
            .offers
            .into_iter()
            .map(|offer| offer.text)
            .collect::<Vec<_>>()
    };
    assert_eq!(offers("value/pace/formula", "max(1, folk.sp"), ["speed"]);
    assert_eq!(offers("rule/strong/message", "needs {rolls.w"), ["wits"]);
    assert_eq!(offers("folk/giant/kit", "Rope, "), ["Iron pot", "Lantern"]);
    assert_eq!(offers("gear/rope/heavy", "yes"), ["no"]);
    assert_eq!(
        game.assist(&Place::parse("gear/iron_pot/cost"), "gear.bonus.might + rank", 0).trial.unwrap().result,
        "2"
    );
    let problem = game.assist(&Place::parse("value/pace/formula"), "rnak", 4).problem.unwrap();
    assert_eq!(problem.advice(), Some("did you mean `rank`?"));
}
