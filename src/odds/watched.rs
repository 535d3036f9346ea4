//! What `--of` asks about: a formula, a kind, or an answer inside an option.

use crate::{
    compile::Log,
    diagnostic::{Code, Diagnostic, Error, Fault, Span, words},
    evaluate::{Evaluator, Frame, Path, place},
    model::{Formula, Global, Op, Ruleset, Type, Value},
};

pub(super) enum Watched {
    Formula(Formula),
    /// The options of a kind that a character has. All the options of the kind would be the same for everyone.
    Taken(Formula),
    /// A path as an edit writes it, which can lead into granted options. It is `none` for a character without that place.
    Answer(Span),
}

impl Watched {
    pub fn read(ruleset: &Ruleset, written: &Span) -> Result<Self, Error> {
        let name = words::loose(written.text());
        if let Some(&kind) = ruleset.kind_ids.get(&name)
            && ruleset.global(&name).is_none()
        {
            return Ok(Self::Taken(Formula { op: Op::Taken(kind), span: written.clone() }));
        }
        let (formula, ty) = match ruleset.formula_as_typed(&written.source.name, written.text(), &Type::Any) {
            Ok(typed) => typed,
            Err(_) if is_path(ruleset, written.text()) => return Ok(Self::Answer(written.clone())),
            Err(error) => return Err(error),
        };
        if matches!(ty.present(), Type::Map(..) | Type::Table(_) | Type::Row(_)) {
            let message = format!("`{}` is {}", formula.text(), ruleset.describe(&ty));
            let error = Diagnostic::new(Code::TypeMismatch, message).at(&formula.span);
            return Err(error.help(format!("say which one, with a dot: `{}.NAME`", formula.text())).into());
        }
        Ok(Self::Formula(formula))
    }

    pub fn in_character(&self, evaluator: &Evaluator<'_>) -> Result<Value, Fault> {
        Ok(match self {
            Self::Formula(formula) => evaluator.checked(formula, &Frame::TOP)?,
            Self::Taken(formula) => match evaluator.checked(formula, &Frame::TOP)?.items() {
                [only] => only.clone(),
                // Without their answers, which would make nearly every result different.
                several => several.iter().filter_map(Value::option).map(Value::from).collect(),
            },
            Self::Answer(written) => {
                let path = Path::parse(evaluator, written, &mut Log::default());
                path.map_or(Value::None, |path| place::get(evaluator, &path))
            }
        })
    }
}

/// Whether some text starts with a choice, and goes on with positions, options and the choices inside them.
fn is_path(ruleset: &Ruleset, text: &str) -> bool {
    let Some((first, rest)) = text.split_once('.') else { return false };
    let kinds: Vec<_> = ruleset.kind_ids().collect();
    let is_inner_choice =
        |part: &str| ruleset.choices[ruleset.top_level..].iter().any(|choice| choice.about.id == words::loose(part));
    let is_step = |part: &str| {
        is_inner_choice(part) || part.parse::<usize>().is_ok() || !ruleset.options_answering(&kinds, part).is_empty()
    };
    matches!(ruleset.global(first), Some(Global::Choice(_)))
        && rest.split('.').all(is_step)
        && rest.split('.').any(is_inner_choice)
}
