//! The build script. With the `publish` feature, it builds the library once more, for browsers.
#![expect(clippy::disallowed_methods, reason = "it runs while building")]

use flate2::{Compression, write::GzEncoder};
use std::{env, error::Error, fs, io::Write, path::PathBuf, process::Command};

const TARGET: &str = "wasm32-unknown-unknown";
/// Room for the deepest formulas that a ruleset may have.
const STACK: &str = "-Clink-arg=-zstack-size=16777216";

type Outcome<T> = Result<T, Box<dyn Error>>;

fn main() -> Outcome<()> {
    // Whole folders are embedded, and Cargo would not notice a change in them.
    watch(&["rulesets", "src/web/script", "src/web/style", "src/web/templates"]);
    if !cfg!(feature = "publish") {
        return Ok(());
    }
    watch(&["src", "grammar", "Cargo.toml"]);
    if !has_target()? {
        println!("cargo::error=`publish` needs Rust's WebAssembly target: run `rustup target add {TARGET}`");
        return Ok(());
    }
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut packed = GzEncoder::new(Vec::new(), Compression::best());
    packed.write_all(&engine(out.join("target"))?)?;
    Ok(fs::write(out.join("engine.wasm.gz"), packed.finish()?)?)
}

fn watch(paths: &[&str]) {
    for path in paths {
        println!("cargo::rerun-if-changed={path}");
    }
}

fn has_target() -> Outcome<bool> {
    let asked = Command::new(env::var("RUSTC")?).args(["--print=target-libdir", "--target", TARGET]).output()?;
    Ok(PathBuf::from(String::from_utf8(asked.stdout)?.trim()).exists())
}

/// Builds it in a folder of its own, since Cargo has locked the usual one.
fn engine(folder: PathBuf) -> Outcome<Vec<u8>> {
    let mut cargo = Command::new(env::var("CARGO")?);
    cargo.args(["rustc", "--lib", "--crate-type=cdylib", "--no-default-features", "--profile=browser"]);
    cargo.args(["--target", TARGET, "--target-dir"]).arg(&folder).args(["--", STACK]);
    // These are meant for the outer build.
    for (name, _) in env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("CARGO_FEATURE_")) {
        cargo.env_remove(name);
    }
    cargo.env_remove("RUSTC_WORKSPACE_WRAPPER");
    // The engine is handed to others, and would name the home folder of whoever built it.
    let home = env::home_dir().ok_or("there is no home folder")?;
    cargo.env("CARGO_ENCODED_RUSTFLAGS", format!("--remap-path-prefix={}=~", home.display()));
    if !cargo.status()?.success() {
        return Err("the engine for browsers did not build".into());
    }
    Ok(fs::read(folder.join(TARGET).join("browser/rulesmith.wasm"))?)
}
