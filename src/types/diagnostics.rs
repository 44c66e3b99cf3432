//! Messages on stderr, at the level that `FERROVX_LOG` asks for.

use std::fmt::Display;
use std::io::Write;
use std::sync::LazyLock;

#[derive(Clone, Copy, PartialEq, PartialOrd, strum::EnumString, strum::Display)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Verbosity {
    Off,
    /// Every refused call.
    Error,
    /// A setting that was not understood.
    Warn,
    /// Choices that the library made.
    Info,
    /// Every compiled plan.
    Debug,
}

static VERBOSITY: LazyLock<Verbosity> = LazyLock::new(|| {
    std::env::var("FERROVX_LOG").ok().and_then(|level| level.parse().ok()).unwrap_or(Verbosity::Off)
});

pub fn report(level: Verbosity, message: impl Display) {
    if level <= *VERBOSITY {
        // A closed stderr is no reason to fail the application's call.
        let _ = writeln!(std::io::stderr(), "ferrovx {level}: {message}");
    }
}
