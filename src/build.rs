//! The build script. With the `publish` feature, it builds the library once more, for browsers.
#![allow(clippy::disallowed_methods, reason = "it runs while building")]

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // Whole folders are embedded, and Cargo would not notice a change in them.
    for folder in ["rulesets", "src/web/script", "src/web/style", "src/web/templates"] {
        println!("cargo::rerun-if-changed={folder}");
    }
    #[cfg(feature = "publish")]
    engine::build()?;
    Ok(())
}

#[cfg(feature = "publish")]
mod engine {
    use flate2::{Compression, write::GzEncoder};
    use std::{env, error::Error, fs, io::Write, path::PathBuf, process::Command};

    const TARGET: &str = "wasm32-unknown-unknown";
    /// Room for the longest chain of values that a ruleset may have.
    const STACK: &str = "-Clink-arg=-zstack-size=16777216";

    pub fn build() -> Result<(), Box<dyn Error>> {
        for source in ["src", "grammar", "Cargo.toml", "Cargo.lock"] {
            println!("cargo::rerun-if-changed={source}");
        }
        if !has_target()? {
            println!("cargo::error=`publish` needs Rust's WebAssembly target: run `rustup target add {TARGET}`");
            return Ok(());
        }
        let out = PathBuf::from(env::var("OUT_DIR")?);
        let mut cargo = Command::new(env::var("CARGO")?);
        cargo.args(["rustc", "--lib", "--crate-type=cdylib", "--no-default-features", "--profile=browser"]);
        cargo.args(["--target", TARGET, "--target-dir"]).arg(out.join("target")).args(["--", STACK]);
        // These are meant for the outer build.
        for (name, _) in env::vars().filter(|(name, _)| name.starts_with("CARGO_FEATURE_")) {
            cargo.env_remove(name);
        }
        cargo.env_remove("RUSTC_WORKSPACE_WRAPPER").env("CARGO_ENCODED_RUSTFLAGS", without_paths()?);
        if !cargo.status()?.success() {
            return Err("the engine for browsers did not build".into());
        }
        let mut packed = GzEncoder::new(fs::File::create(out.join("engine.wasm.gz"))?, Compression::best());
        packed.write_all(&fs::read(out.join(format!("target/{TARGET}/browser/rulesmith.wasm")))?)?;
        packed.finish()?;
        Ok(())
    }

    fn has_target() -> Result<bool, Box<dyn Error>> {
        let asked = Command::new(env::var("RUSTC")?).args(["--print=target-libdir", "--target", TARGET]).output()?;
        Ok(PathBuf::from(String::from_utf8(asked.stdout)?.trim()).exists())
    }

    /// The engine is handed to others, and would name the home folder of whoever built it.
    fn without_paths() -> Result<String, Box<dyn Error>> {
        Ok(format!("--remap-path-prefix={}=~", env::home_dir().ok_or("there is no home folder")?.display()))
    }
}
