//! What the names and amounts in a log or a bonus stand for. Files and edits are read alike.

use crate::{
    compile::Log,
    diagnostic::{Code, Diagnostic, Hint, Span, printable, words},
    dice::Dice,
    evaluate::handouts::{Account, Bonus, Sum},
    limits,
    model::{ChoiceId, Global, Over, Ruleset, Shape, Type, Value, ValueId},
    number::Number,
    syntax::document::{Data, Node},
};

/// What stands in place of a list, to give or lose something that has only a name.
pub const KEEPSAKE: &str = "keepsake";
const KEEPSAKES: [&str; 2] = [KEEPSAKE, "keepsakes"];

/// An author's list of the same id wins.
pub(super) fn means_keepsake(ruleset: &Ruleset, name: &str) -> bool {
    let is_list = matches!(ruleset.global(name), Some(Global::Choice(id)) if ruleset[id].shape == Shape::List);
    !is_list && KEEPSAKES.contains(&words::loose(name).as_str())
}

pub(super) fn keepsake_key(ruleset: &Ruleset) -> &'static str {
    KEEPSAKES.into_iter().find(|key| means_keepsake(ruleset, key)).unwrap_or(KEEPSAKE)
}

/// `score.str` and `score[str]` both give `score` and `str`.
fn split_member(name: &str) -> (&str, Option<&str>) {
    match name.split_once(['.', '[']) {
        Some((whole, member)) => (whole, Some(member.trim_end_matches(']').trim().trim_matches(['\'', '"']))),
        None => (name, None),
    }
}

/// Every budget, and every number that is chosen.
pub(super) fn accounts(ruleset: &Ruleset) -> Vec<Account> {
    let budgets = ruleset.value_ids().filter(|&id| ruleset[id].budget.is_some());
    let mut accounts: Vec<_> = budgets.map(Account::Budget).collect();
    for &id in ruleset.schedule.order.iter().filter(|&&id| ruleset[id].answer == Type::Number) {
        match ruleset[id].shape {
            Shape::Single => accounts.push(Account::Choice(id, None)),
            Shape::Family(Over::Kind(kind)) => {
                accounts.extend(ruleset[kind].options().map(|member| Account::Choice(id, Some(member))));
            }
            Shape::List | Shape::Family(Over::List) | Shape::FamilyOfLists(_) => {}
        }
    }
    accounts
}

pub(super) fn account(ruleset: &Ruleset, name: &str, span: &Span, log: &mut Log) -> Option<Account> {
    let (whole, member) = split_member(name);
    let global = ruleset.global(whole);
    match (global, member) {
        (Some(Global::Value(id)), None) if ruleset[id].budget.is_some() => return Some(Account::Budget(id)),
        (Some(Global::Choice(id)), None)
            if ruleset[id].answer == Type::Number && ruleset[id].shape == Shape::Single =>
        {
            return Some(Account::Choice(id, None));
        }
        (Some(Global::Choice(id)), Some(member))
            if ruleset[id].answer == Type::Number
                && let Shape::Family(Over::Kind(kind)) = ruleset[id].shape =>
        {
            return Some(Account::Choice(id, Some(log.option(ruleset, &[kind], member, span)?)));
        }
        _ => {}
    }
    let ids: Vec<_> = accounts(ruleset).into_iter().map(|account| account.id(ruleset)).collect();
    log.offer(name, ids.iter().map(|id| (id, "can be gained and spent")));
    let error = match global {
        Some(_) => Diagnostic::new(Code::WrongType, format!("`{name}` cannot be gained or spent")),
        None => Diagnostic::new(Code::UnknownName, format!("no budget or number choice is called `{name}`")),
    };
    log.push(match global {
        Some(Global::Value(id)) if takes_bonuses(ruleset, id) => error.at(span).hint(Hint::BonusInstead(name.into())),
        _ if ids.is_empty() => error.at(span).help("this ruleset has no budget, and no number that is chosen"),
        _ => error.at(span).suggest(name, ids.iter().map(String::as_str)),
    });
    None
}

fn number(node: &Node) -> Option<Number> {
    let number = match &node.data {
        Data::Number(number) => Some(*number),
        Data::Text(text) => Number::parse(text.trim()),
        Data::Bool(_) | Data::List(_) | Data::Table(_) => None,
    };
    number.filter(|number| number.is_finite())
}

pub(super) fn amount(ruleset: &Ruleset, account: Account, node: &Node) -> Result<Number, Diagnostic> {
    let amount =
        number(node).ok_or_else(|| node.expected("a number").help("write it in figures alone, such as 1200"))?;
    match account {
        Account::Choice(id, _) if !ruleset[id].fractions && amount.whole().is_none() => {
            let message = format!("`{}` is counted in whole numbers, and this is {amount}", account.id(ruleset));
            Err(Diagnostic::new(Code::BadChoice, message).at(&node.span).help("round it"))
        }
        Account::Choice(..) | Account::Budget(_) => Ok(amount),
    }
}

/// One entry of a log has one sum for each account.
pub(super) fn add_sum(sums: &mut Vec<Sum>, new: Sum) -> Result<(), Diagnostic> {
    match sums.iter_mut().find(|sum| sum.account == new.account) {
        Some(known) => known.amount = known.amount.plus(new.amount).map_err(|fault| fault.at(&new.span))?,
        None => sums.push(new),
    }
    Ok(())
}

/// A top-level list, whose entries can be given and lost.
pub(super) fn list(ruleset: &Ruleset, name: &str, span: &Span, log: &mut Log) -> Option<ChoiceId> {
    let global = ruleset.global(split_member(name).0);
    if let Some(Global::Choice(id)) = ruleset.global(name)
        && ruleset[id].shape == Shape::List
    {
        return Some(id);
    }
    let lists = ruleset.choice_ids().filter(|&id| ruleset[id].shape == Shape::List && ruleset[id].is_many());
    let ids = lists.map(|id| ruleset[id].about.id.as_str()).chain([keepsake_key(ruleset)]);
    log.offer(name, ids.clone().map(|id| (id, "can be given to")));
    let error = match global {
        Some(_) => {
            Diagnostic::new(Code::WrongType, format!("`{name}` is not a list that things are given to and lost from"))
        }
        None => Diagnostic::new(Code::UnknownName, format!("no list is called `{name}`")),
    };
    log.push(match global {
        Some(_) => error.at(span).help(format!("use {}", words::quoted(ids, "or"))),
        None => error.at(span).suggest(name, ids),
    });
    None
}

pub(super) fn takes_bonuses(ruleset: &Ruleset, id: ValueId) -> bool {
    ruleset[id].budget.is_none() && matches!(ruleset[id].member_type().present(), Type::Number | Type::Dice)
}

/// What a bonus goes to.
#[derive(Clone, PartialEq)]
pub(super) struct Target {
    pub value: ValueId,
    /// `none` for the whole value.
    pub member: Value,
}

impl Target {
    pub fn of(bonus: &Bonus) -> Self {
        Self { value: bonus.value, member: bonus.member.clone() }
    }

    pub fn named(ruleset: &Ruleset, name: &str, span: &Span, log: &mut Log) -> Option<Self> {
        let (whole, member) = split_member(name.trim());
        let value = value_named(ruleset, whole, name, span, log)?;
        let Some(member) = member else { return Some(Self { value, member: Value::None }) };
        let error = Diagnostic::new(Code::UnknownField, format!("`{whole}` has no member `{member}`")).at(span);
        let member = match ruleset[value].each.as_ref().map(|each| each.ty.present()) {
            Some(Type::Option(kinds)) => log.option(ruleset, kinds, member, span)?.into(),
            Some(Type::Text) => member.into(),
            Some(Type::Number) => log.keep(Number::parse(member).ok_or(error.help("its members are numbers")))?.into(),
            _ => log.keep(Err(error.help(format!("give the bonus to `{whole}` itself"))))?,
        };
        Some(Self { value, member })
    }

    /// As a file writes it.
    pub fn id(&self, ruleset: &Ruleset) -> String {
        let value = &ruleset[self.value];
        let member = match (&self.member, value.each.as_ref().map(|each| each.ty.present())) {
            (Value::None, _) => return value.about.id.clone(),
            (Value::Option(pick), Some(Type::Option(kinds)))
                if ruleset.options_named(kinds, &ruleset.key(&self.member)).len() > 1 =>
            {
                ruleset.qualified(pick.option)
            }
            (member, _) => ruleset.key(member),
        };
        format!("{}.{member}", value.about.id)
    }

    pub fn name(&self, ruleset: &Ruleset) -> String {
        let name = &ruleset[self.value].about.name;
        match &self.member {
            Value::None => name.clone(),
            Value::Option(pick) => format!("{name} ({})", ruleset[pick.option].about.name),
            member => format!("{name} ({})", ruleset.show(member)),
        }
    }

    /// A number; or dice, for a value that is dice.
    pub fn amount(&self, ruleset: &Ruleset, node: &Node) -> Result<Value, Diagnostic> {
        if let Some(number) = number(node) {
            return Ok(number.into());
        }
        if *ruleset[self.value].member_type().present() != Type::Dice {
            return Err(node.expected("a number").help("write it in figures alone, such as 2 or -1"));
        }
        let dice = node.as_text().and_then(|text| Dice::parse(text.trim().trim_start_matches('+')).ok());
        dice.map(Value::from).ok_or_else(|| node.expected("a number or dice").help("write it as 2, -1 or 1d6"))
    }
}

/// The value that a bonus names, or a report of why it can have none.
fn value_named(ruleset: &Ruleset, whole: &str, name: &str, span: &Span, log: &mut Log) -> Option<ValueId> {
    let global = ruleset.global(whole);
    if let Some(Global::Value(id)) = global
        && takes_bonuses(ruleset, id)
    {
        return Some(id);
    }
    let values = ruleset.value_ids().filter(|&id| takes_bonuses(ruleset, id)).map(|id| &ruleset[id].about);
    let error = match global {
        None => {
            let error = Diagnostic::new(Code::UnknownName, format!("no value is called `{whole}`")).at(span);
            log.suggest(error, whole, values)
        }
        Some(_) if account(ruleset, name, span, &mut Log::default()).is_some() => {
            let message = format!("a bonus goes to a value that is worked out, and `{name}` is not one");
            Diagnostic::new(Code::WrongType, message).at(span).hint(Hint::GainInstead(name.into()))
        }
        Some(_) => {
            let message = format!("`{whole}` is not a number that is worked out, so it cannot have a bonus");
            log.suggest(Diagnostic::new(Code::WrongType, message).at(span), whole, values)
        }
    };
    log.push(error);
    None
}

/// A reason or a keepsake's name, as a file would give it back.
pub(super) fn words_of(text: &str, span: Option<&Span>) -> Result<String, Diagnostic> {
    if text.chars().count() > limits::FORMULA_LENGTH {
        return Err(Diagnostic::limit("characters in a text", limits::FORMULA_LENGTH).label_if(span, ""));
    }
    Ok(printable(&text.replace("\r\n", "\n")).trim().into())
}

pub(super) fn keepsake(text: &str, span: &Span) -> Result<String, Diagnostic> {
    let name = words_of(text, Some(span))?;
    if name.is_empty() {
        return Err(Diagnostic::new(Code::BadChoice, "this keepsake has no name").at(span).help("say what it is"));
    }
    Ok(name)
}
