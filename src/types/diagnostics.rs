//! Messages on stderr, at the level that `FERROVX_LOG` asks for, and files in the folder `FERROVX_DUMP`.

use std::fmt::Display;
use std::io::Write;
use std::path::Path;
use std::sync::LazyLock;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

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

/// Writes a new file whose name starts with `stem`, if there is a folder for it.
pub fn dump(stem: &str, extension: &str, contents: impl Display) {
    static COUNT: AtomicU32 = AtomicU32::new(0);
    let Some(folder) = std::env::var_os("FERROVX_DUMP") else { return };
    let file = Path::new(&folder).join(format!(
        "{stem}-{}-{}.{extension}",
        std::process::id(),
        COUNT.fetch_add(1, Relaxed)
    ));
    if let Err(cause) =
        std::fs::create_dir_all(&folder).and_then(|()| std::fs::write(&file, contents.to_string()))
    {
        report(Verbosity::Warn, format_args!("FERROVX_DUMP: {file:?} cannot be written: {cause}"));
    }
}

/// Reads a variable of the environment, and warns if it is not `expected`.
pub fn setting<T>(variable: &str, expected: &str, parse: impl FnOnce(&str) -> Option<T>) -> Option<T> {
    let text = std::env::var(variable).ok()?;
    let value = parse(text.trim());
    if value.is_none() {
        report(
            Verbosity::Warn,
            format_args!("{variable} is {text:?}, which is not {expected}; it is ignored"),
        );
    }
    value
}
