//! Where results and messages go, and in what format.

use super::{
    advice::advised,
    args::Target,
    storage::{Draft, Replace},
};
use crate::diagnostic::{Diagnostic, Error, is_unsafe, printable, unbroken};
use indicatif::{ProgressBar, ProgressStyle};
use std::io::{self, BufWriter, Stdout, Write};

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub(super) enum Format {
    Text,
    Json,
    Short,
    Html,
    Markdown,
    Csv,
    Line,
    Toml,
    Svg,
}

impl Format {
    pub fn of_path(path: &std::path::Path) -> Option<Self> {
        Some(match path.extension()?.to_str()?.to_lowercase().as_str() {
            "txt" => Self::Text,
            "json" | "jsonl" => Self::Json,
            "html" | "htm" => Self::Html,
            "md" | "markdown" => Self::Markdown,
            "csv" => Self::Csv,
            "toml" => Self::Toml,
            "svg" => Self::Svg,
            _ => return None,
        })
    }
}

/// `text, html or markdown`
fn format_names(formats: &[Format]) -> String {
    let values = formats.iter().filter_map(clap::ValueEnum::to_possible_value);
    crate::diagnostic::words::series(values.map(|value| value.get_name().to_owned()), "or")
}

/// Why a command ends early, or with a status other than 0.
pub(super) enum Stop {
    /// The input is at fault, and this says how.
    Input(Error),
    /// The input is at fault, and that has been said.
    Reported,
    Usage(String),
    Output(io::Error),
}

pub(super) type Done = Result<(), Stop>;

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Input(error)
    }
}

impl From<Diagnostic> for Stop {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Input(diagnostic.into())
    }
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}

pub(super) struct Out {
    pub format: Format,
    is_format_asked: bool,
    stdout: BufWriter<Stdout>,
    /// The file that results go to instead, until it is finished.
    file: Option<Draft>,
    /// What goes before the first result.
    preamble: &'static str,
}

/// One line of JSON, with the characters that a terminal could act on escaped.
pub(super) fn json_line(value: &serde_json::Value) -> String {
    let text = value.to_string();
    let escape = |c: char| if is_unsafe(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() };
    (if text.contains(is_unsafe) { text.chars().map(escape).collect() } else { text }) + "\n"
}

impl Out {
    pub fn new() -> Self {
        Self {
            format: Format::Text,
            is_format_asked: false,
            stdout: BufWriter::new(io::stdout()),
            file: None,
            preamble: "",
        }
    }

    pub fn with_format(&mut self, format: Option<Format>) -> &mut Self {
        self.format = format.unwrap_or(Format::Text);
        self.is_format_asked = format.is_some();
        self
    }

    pub fn is_json(&self) -> bool {
        self.format == Format::Json
    }

    pub fn has_color(&self) -> bool {
        self.file.is_none() && console::colors_enabled()
    }

    /// Sends results to the file that was asked for, if any, in one of the formats that the command can write.
    pub fn redirect(&mut self, target: &Target, formats: &[Format]) -> Done {
        if let Some(path) = &target.output
            && !self.is_format_asked
        {
            let unknown = || {
                Stop::Usage(format!(
                    "this command cannot tell what to write to `{}`: use another extension, or add --format with {}",
                    path.display(),
                    format_names(formats)
                ))
            };
            self.format = Format::of_path(path).filter(|format| formats.contains(format)).ok_or_else(unknown)?;
        }
        if !formats.contains(&self.format) {
            let message = format!("that --format does not go with these flags: use {}", format_names(formats));
            return Err(Stop::Usage(message));
        }
        if target.bom {
            if self.format != Format::Csv {
                return Err(bom_without_csv());
            }
            self.preamble = "\u{feff}";
        }
        self.file =
            target.output.as_ref().map(|path| Draft::new(path, Replace::if_forced(target.force))).transpose()?;
        Ok(())
    }

    /// Puts the file in place, if results went to one.
    pub fn finish(&mut self) -> Done {
        if let Some(file) = self.file.take() {
            let path = file.finish()?;
            self.remark(&format!("wrote {}", path.display()));
        }
        Ok(())
    }

    /// Prints text whose foreign parts are already printable.
    pub fn print(&mut self, text: &str) -> Done {
        for text in [std::mem::take(&mut self.preamble), text] {
            match &mut self.file {
                Some(file) => file.write(text)?,
                None => self.stdout.write_all(text.as_bytes())?,
            }
        }
        Ok(())
    }

    /// Prints text that may hold anything.
    pub fn say(&mut self, text: &str) -> Done {
        self.print(&printable(text))
    }

    /// Prints one line, whatever the names in it hold.
    pub fn line(&mut self, text: &str) -> Done {
        self.say(&(unbroken(text) + "\n"))
    }

    pub fn json(&mut self, value: &serde_json::Value) -> Done {
        self.print(&json_line(value))
    }

    pub fn flush(&mut self) -> Done {
        Ok(self.stdout.flush()?)
    }

    /// A remark that is no part of the result. If it cannot be written, there is nowhere to say so.
    pub fn aside(&self, text: &str) {
        drop(writeln!(io::stderr(), "{}", printable(text)));
    }

    /// An aside of one line, whatever the names in it hold.
    pub fn remark(&self, text: &str) {
        self.aside(&unbroken(text));
    }

    /// Diagnostics that are beside the point of the command, and stay out of its JSON.
    pub fn warnings(&self, diagnostics: &[Diagnostic]) {
        for diagnostic in diagnostics {
            drop(writeln!(io::stderr(), "{}", advised(diagnostic).render(console::colors_enabled_stderr())));
        }
    }

    pub fn diagnostics(&mut self, diagnostics: &[Diagnostic]) -> Done {
        let line: fn(&Diagnostic) -> String = match self.format {
            Format::Json => |diagnostic| json_line(&diagnostic.to_json()),
            Format::Short => short_line,
            Format::Text
            | Format::Html
            | Format::Markdown
            | Format::Csv
            | Format::Line
            | Format::Toml
            | Format::Svg => {
                self.flush()?;
                self.warnings(diagnostics);
                return Ok(());
            }
        };
        for diagnostic in diagnostics {
            self.stdout.write_all(line(&advised(diagnostic)).as_bytes())?;
        }
        Ok(())
    }
}

pub(super) fn bom_without_csv() -> Stop {
    Stop::Usage("--bom goes with CSV: add --format csv, or -o FILE.csv".into())
}

/// `file:line:column: severity[code]: message`, for editors.
fn short_line(found: &Diagnostic) -> String {
    let place = found.span().map_or(String::new(), |span| format!("{}:{}: ", span.place(), span.column()));
    let help = found.advice().map_or(String::new(), |help| format!(" ({help})"));
    unbroken(&format!("{place}{}[{}]: {}{help}", found.severity(), found.code(), found.message())) + "\n"
}

/// A bar on the terminal, which clears itself. Elsewhere it shows nothing.
pub(super) fn progress(length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:40} {human_pos}/{human_len}, {eta} left")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(length).with_style(style).with_finish(indicatif::ProgressFinish::AndClear)
}
