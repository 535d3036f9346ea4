//! `convert`.

use super::{
    advice,
    args::{Convert, With},
    output::{Done, Out, Stop},
    storage::{self, Replace},
};
use crate::{
    Status,
    diagnostic::{Code, Diagnostic},
    front::{Carried, Converted, hanging, table},
    sources::{Request, canonical},
};

pub(super) fn run(args: &Convert, out: &mut Out) -> Done {
    let (file, source) = With::NONE.open(&args.file, out)?;
    // The character's own options go along if the other rules have all that they need.
    let own = file.requests.iter().find(|request| request.is_own());
    let with_own = own.and_then(|own| args.with.load_after(&[Request::typed(&args.to), own.clone()]).ok());
    let target = match with_own {
        Some(target) => target,
        None => args.with.load(&args.to, out)?,
    };
    let Converted { character, carried, dropped } = Converted::of(&file.character(&source)?, &target)?;
    let evaluation = character.evaluate();
    if let Some(path) = &args.output {
        if canonical(path) == canonical(&args.file) {
            let error = Diagnostic::new(Code::FileExists, "`convert` never changes the file that it reads");
            return Err(error.help("choose another name").into());
        }
        storage::save(path, &storage::text_at(path, &character)?, Replace::if_forced(args.force))?;
    }
    if out.is_json() {
        let mut json = advice::character_json(&evaluation);
        json["carried"] = carried.into_iter().map(|carried| carried.choice).collect();
        json["dropped"] = dropped.into();
        out.json(&json)?;
    } else {
        out.line(&format!("Carried from {} to {}", source.name(), target.name()))?;
        out.say(&table(&carried.into_iter().map(row).collect::<Vec<_>>()))?;
        out.say(&format!("Dropped\n{}Still open\n{}", names(&dropped), names(&evaluation.open_in_detail())))?;
        out.diagnostics(evaluation.problems())?;
        match &args.output {
            Some(path) => out.remark(&format!("wrote {0}; `rulesmith edit {0}` goes on with it", path.display())),
            None => out.remark("nothing was saved: add `-o FILE`"),
        }
    }
    if evaluation.status() == Status::Illegal { Err(Stop::Reported) } else { Ok(()) }
}

fn row(Carried { choice, answer, formula }: Carried) -> Vec<String> {
    let source = formula.map_or(String::new(), |formula| format!(" (from `{formula}`)"));
    vec![choice, answer + &source]
}

fn names(names: &[String]) -> String {
    if names.is_empty() { hanging("  ", "nothing") } else { hanging("  ", &names.join(", ")) }
}
