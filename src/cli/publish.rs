//! `publish`.

use super::{
    args::With,
    output::{Done, Out},
    storage::{self, Replace},
};
use crate::{sources::Files, web::Publication};
use base64::prelude::{BASE64_STANDARD, Engine};
use std::path::PathBuf;

/// The app as gzipped WebAssembly, which the build script makes.
#[cfg(feature = "publish")]
const ENGINE: Option<&[u8]> = Some(include_bytes!(concat!(env!("OUT_DIR"), "/engine.wasm.gz")));
#[cfg(not(feature = "publish"))]
const ENGINE: Option<&[u8]> = None;

#[derive(clap::Args)]
pub(super) struct Publish {
    /// Shipped ids, folders or files
    #[arg(required = true, value_name = "RULESET")]
    rulesets: Vec<String>,
    #[command(flatten)]
    with: With,
    /// The HTML file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
}

pub(super) fn engine() -> Option<String> {
    ENGINE.map(|engine| BASE64_STANDARD.encode(engine))
}

pub(super) fn run(args: &Publish, out: &mut Out) -> Done {
    let publication = Publication::of(&args.rulesets, &args.with.overlays, &Files::disk())?;
    let html = publication.document(engine().as_deref())?.html;
    storage::save(&args.output, &html, Replace::if_forced(args.force))?;
    out.remark(&format!("wrote {} ({:.1} MB); open it in a browser", args.output.display(), html.len() as f64 / 1e6));
    Ok(())
}
