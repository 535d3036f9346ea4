//! Giving formulas their meaning: resolving names and checking types, in every branch.

mod calls;
pub(super) mod cells;
mod circumstances;
mod facts;
mod lists;
mod members;
mod mismatch;
pub(super) mod named;
mod names;
mod operators;
mod outside;
mod own;
mod scope;
pub(super) mod tables;
mod terms;

pub(crate) use calls::FUNCTIONS;
pub(super) use lists::spare_name;
pub(crate) use scope::Scope;

use super::Log;
use crate::{
    diagnostic::{Code, Diagnostic, Span},
    limits,
    model::{Bound, Formula, Op, Rulebook, Type, Value, operations},
    syntax::{
        document::{Data, Node, Section, Text},
        expr::{Expr, KEYWORDS, Name, Parsed, Piece},
    },
};
use facts::Facts;
use named::Expansion;

/// A formula and its type.
pub(crate) type Typed = (Formula, Type);

/// What an expression does and its type, before it is given its place and folded.
type Checked = (Op, Type);

pub(crate) struct Checker<'a> {
    pub book: &'a Rulebook,
    pub log: &'a mut Log,
    pub scope: Scope,
    /// The formulas that were parsed before their turn came.
    pub parsed: Parsed,
    facts: Facts,
    expansion: Expansion,
    /// Whether unknown names go unreported, as echoes of an earlier mistake.
    excused: bool,
}

impl<'a> Checker<'a> {
    pub fn new(book: &'a Rulebook, log: &'a mut Log, scope: &Scope) -> Self {
        Self {
            book,
            log,
            scope: scope.clone(),
            parsed: Parsed::default(),
            facts: Facts::default(),
            expansion: Expansion::default(),
            excused: false,
        }
    }

    /// A formula in quotes, or a plain number, `true`, `false` or list.
    pub fn infer_node(&mut self, node: &Node, hint: &Type) -> Typed {
        match &node.data {
            Data::Text(text) => self.infer_text(&Text::new(text, &node.span), hint),
            Data::Number(number) => (Formula::constant(*number, &node.span), Type::Number),
            Data::Bool(yes) => (Formula::constant(Value::Bool(*yes), &node.span), Type::Bool),
            Data::List(items) => {
                let ty = cells::entry_type(items, hint).list();
                (cells::cell(self, node, &ty), ty)
            }
            Data::Table(_) => {
                self.log.push(node.expected("a formula").help("write the formula in quotes"));
                (Formula::invalid(&node.span), Type::Any)
            }
        }
    }

    /// Checks a formula of any type. `hint` says what a name in quotes is likely to be.
    pub fn infer_text(&mut self, text: &Text<'_>, hint: &Type) -> Typed {
        match self.log.keep(self.parsed.formula(text)) {
            Some(expr) => self.infer_whole(&expr, hint),
            None => (Formula::invalid(text.span), Type::Any),
        }
    }

    pub fn formula(&mut self, node: &Node, wanted: &Type) -> Formula {
        let typed = self.infer_node(node, wanted);
        self.fit(typed, wanted)
    }

    /// The formula under a key, if the key is there.
    pub fn optional(&mut self, owner: &Node, key: &str, wanted: &Type) -> Option<Formula> {
        owner.get(key).map(|node| self.formula(node, wanted))
    }

    /// The formula under a key that must be there. `example` is a value to show if it is not.
    pub fn required(&mut self, section: &Section<'_>, key: &str, example: &str, wanted: &Type) -> Formula {
        match section.require(key, example, self.log) {
            Some(node) => self.formula(node, wanted),
            None => Formula::invalid(&section.node.key),
        }
    }

    /// The test under a key, which the formulas after it may take to hold.
    pub fn condition(&mut self, owner: &Node, key: &str) -> Option<Formula> {
        owner.get(key).map(|node| self.condition_in(node))
    }

    pub fn condition_in(&mut self, node: &Node) -> Formula {
        let Some(text) = node.as_text() else {
            if !matches!(node.data, Data::Bool(_)) {
                self.facts.vouch_for_all();
            }
            return self.formula(node, &Type::Bool);
        };
        let Some(test) = self.log.keep(self.parsed.formula(&Text::new(text, &node.span))) else {
            self.facts.vouch_for_all();
            return Formula::invalid(&node.span);
        };
        self.log.dice.note_formula(&test);
        self.expansion.reset();
        self.assume(&test)
    }

    /// The text with formulas in curly brackets under a key.
    pub fn message(&mut self, owner: &Node, key: &str) -> Option<Formula> {
        owner.get(key).map(|node| self.message_in(node))
    }

    pub fn message_in(&mut self, node: &Node) -> Formula {
        let Some(text) = self.log.keep(Text::of(node)) else { return Formula::invalid(&node.span) };
        let mut parts = Vec::new();
        for piece in self.log.keep(self.parsed.template(&text)).unwrap_or_default() {
            match piece {
                Piece::Text(words) => parts.push(Formula::constant(words.as_str(), text.span)),
                Piece::Formula(Ok(expr)) => parts.push(self.infer_whole(&expr, &Type::Any).0),
                Piece::Formula(Err(error)) => self.log.push(error),
            }
        }
        Formula { op: Op::Template(parts), span: text.inner() }
    }

    pub fn fit(&mut self, (formula, found): Typed, wanted: &Type) -> Formula {
        if !found.fits(wanted) {
            self.log.push(mismatch::between(self.book, &formula, &found, wanted));
        }
        formula
    }

    /// Runs a check, then forgets the names that it bound and the facts that it learnt.
    pub fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let names = self.scope.len();
        let facts = self.facts.len();
        let result = check(self);
        self.scope.truncate(names);
        self.facts.truncate(facts);
        result
    }

    /// Whether a name stands for a choice, a value, a table or something that the surroundings give.
    pub fn knows(&self, name: &str) -> bool {
        self.scope.has(name) || self.book.names.contains_key(name) || self.expansion.input(self.book, name).is_some()
    }

    /// Whether a name could ask about the taking of the option that the formula is in.
    pub fn is_circumstance(&self, name: &str) -> bool {
        self.scope.taken.is_some() && circumstances::NAMES.iter().any(|(known, _)| *known == name)
    }

    /// Reports a new name that would hide one already in use.
    pub fn check_free(&mut self, name: &str, span: &Span, help: &str) {
        if self.knows(name) || KEYWORDS.contains(&name) {
            let global = self.book.names.get(name).map(|&global| &self.book.about(global).span);
            let error = Diagnostic::new(Code::ShadowedName, format!("`{name}` already means something else here"));
            self.log.push(error.at(span).label_if(global, "it is defined here").help(help));
        }
    }

    /// Lets formulas read `index`, unless the ruleset has a meaning of its own for it.
    pub fn add_index(&mut self) {
        if !self.knows("index") {
            self.scope.add("index", Type::Number, Bound::Index);
        }
    }

    /// After a mistake that may have left a name unbound or a test unread, what follows from it is an echo.
    pub fn excuse_unknown_names(&mut self) {
        self.excused = true;
        self.facts.vouch_for_all();
    }

    /// Checks something that `for` or `each` goes through.
    pub fn collection(&mut self, (formula, ty): Typed) -> Collection {
        if let Type::Maybe(_) = ty {
            self.log.push(mismatch::may_be_none(self.book, &formula, &ty));
        }
        let (key, entry) = ty.present().entries().unwrap_or_else(|| {
            self.log.push(mismatch::not_a_list(self.book, &formula, &ty));
            (Type::Any, Type::Any)
        });
        Collection { formula, key, entry }
    }

    /// Checks an expression that is not part of another.
    fn infer_whole(&mut self, expr: &Expr, hint: &Type) -> Typed {
        self.log.dice.note_formula(expr);
        self.expansion.reset();
        self.infer(expr, hint)
    }

    fn infer(&mut self, expr: &Expr, hint: &Type) -> Typed {
        self.expansion.depth += 1;
        let (op, ty) = crate::with_stack(|| terms::check(self, expr, hint));
        self.expansion.depth -= 1;
        if ty.depth() > limits::NESTING {
            self.log.push(Diagnostic::limit("lists inside lists", limits::NESTING).at(&expr.span));
            return (Formula::invalid(&expr.span), Type::Any);
        }
        (self.fold(Formula { op, span: expr.span.clone() }), self.facts.narrowed(expr, ty))
    }

    fn expect(&mut self, expr: &Expr, wanted: &Type) -> Formula {
        let typed = self.infer(expr, wanted);
        self.fit(typed, wanted)
    }

    /// Checks a test, and from then on takes it to hold.
    fn assume(&mut self, test: &Expr) -> Formula {
        let errors = self.log.errors;
        let formula = self.expect(test, &Type::Bool);
        self.facts.learn(self.book, test, true);
        if self.log.errors > errors {
            self.facts.vouch_for_all();
        }
        formula
    }

    /// Checks an expression that is only reached when a test has this result.
    fn given(&mut self, test: &Expr, result: bool, expr: &Expr, hint: &Type) -> Typed {
        self.scoped(|checker| {
            checker.facts.learn(checker.book, test, result);
            checker.infer(expr, hint)
        })
    }

    /// Binds the next `for` name, or only takes its place on the evaluator's stack.
    fn bind(&mut self, name: Option<&Name>, ty: Type) {
        if let Some(name) = name {
            self.check_free(&name.text, &name.span, "give it another name");
        }
        self.scope.add_local(name.map_or("", |name| &name.text), ty);
    }

    /// The type of two things that stand in each other's place.
    fn join(&mut self, first: &Type, (formula, second): &Typed, help: &str) -> Type {
        first.join(second).unwrap_or_else(|| {
            self.wrong_type(formula, second, &self.book.describe(first.present()), help);
            Type::Any
        })
    }

    fn wrong_type(&mut self, formula: &Formula, found: &Type, wanted: &str, help: &str) {
        self.log.push(mismatch::wrong_type(self.book, formula, found, wanted).help(help));
    }

    fn fail(&mut self, error: Diagnostic) -> Checked {
        self.log.push(error);
        invalid()
    }

    /// Works out an operation on constants now, so that `d0` and `1/0` are found at load.
    pub fn fold(&mut self, formula: Formula) -> Formula {
        let Some(result) = operations::fold(&formula, &|part| part.as_constant().cloned()) else { return formula };
        if result.is_err() && self.expansion.is_inside() {
            return formula;
        }
        let folded = self.log.keep(result.map_err(|fault| fault.at(&formula.span))).unwrap_or(Value::Unknown);
        if let Value::Dice(dice) = &folded {
            self.log.dice.note_fixed(&formula.span, dice);
        }
        Formula::constant(folded, &formula.span)
    }
}

/// Something to go through, with the types of its keys and entries.
pub(crate) struct Collection {
    pub formula: Formula,
    pub key: Type,
    pub entry: Type,
}

fn invalid() -> Checked {
    (Op::Constant(Value::Unknown), Type::Any)
}
