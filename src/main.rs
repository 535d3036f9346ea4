//! The `rulesmith` program.

fn main() -> std::process::ExitCode {
    rulesmith::cli::main()
}
