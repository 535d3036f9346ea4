//! `book`.

use super::{
    args,
    output::{Done, Format, Out},
};
use crate::{Files, front::Book};

pub(super) fn run(args: &args::Book, out: &mut Out) -> Done {
    if args.format.is_none() {
        out.format = Format::Markdown;
    }
    out.redirect(&args.target, &[Format::Html, Format::Markdown])?;
    let book = Book::new(&args.rules.load(out)?, &Files::disk());
    out.print(&if out.format == Format::Html { book.to_page() } else { book.to_markdown() })?;
    out.finish()
}
