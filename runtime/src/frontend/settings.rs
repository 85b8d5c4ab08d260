//! The `MORPHCHECK_*` variables.

use std::env;
use std::ffi::OsString;
use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::Duration;

/// What a violation by a real call does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum RuntimeMode {
    Panic,
    Log,
    Off,
}

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Settings {
    pub(crate) save: bool,
    pub(crate) reduce: bool,
    seed: Option<u64>,
    pub(crate) cases: Option<u64>,
    pub(crate) time: Option<Duration>,
    pub(crate) report: Option<PathBuf>,
}

impl Settings {
    /// The settings of tests. Panics with the name of a malformed variable; an empty one counts as unset.
    pub(crate) fn get() -> &'static Self {
        static SETTINGS: OnceLock<Settings> = OnceLock::new();
        SETTINGS
            .get_or_init(|| Self::read(&|name| env::var_os(name)).unwrap_or_else(|error| panic!("{error}")))
    }

    /// The only variable that a program reads, likewise.
    pub(crate) fn runtime_mode() -> RuntimeMode {
        static MODE: OnceLock<RuntimeMode> = OnceLock::new();
        *MODE
            .get_or_init(|| runtime_mode(&|name| env::var_os(name)).unwrap_or_else(|error| panic!("{error}")))
    }

    /// The stated seed, or a fresh one that is short enough to type.
    pub(crate) fn seed(&self) -> u64 {
        self.seed.unwrap_or_else(|| RandomState::new().hash_one(()) % 1_000_000_000)
    }

    /// The most cases and the most time of a test. Either variable overrides the `cases` that the test states.
    pub(crate) fn limits(&self, stated: Option<u64>) -> (Option<u64>, Option<Duration>) {
        (self.cases.or(stated.filter(|_| self.time.is_none())), self.time)
    }

    fn read(var: &dyn Fn(&str) -> Option<OsString>) -> Result<Self, String> {
        let var = |name: &str| var(name).filter(|value| !value.is_empty());
        let seconds =
            |text: &str| Duration::try_from_secs_f64(text.parse().ok()?).ok().filter(|time| !time.is_zero());
        runtime_mode(&var)?;
        let switch = |text: &str| [("0", false), ("1", true)].into_iter().find(|known| known.0 == text);
        Ok(Self {
            save: parse(&var, "MORPHCHECK_SAVE", "0 or 1", switch)?.is_none_or(|known| known.1),
            reduce: parse(&var, "MORPHCHECK_REDUCE", "0 or 1", switch)?.is_none_or(|known| known.1),
            seed: parse(&var, "MORPHCHECK_SEED", "a whole number below 2^64", |text| text.parse().ok())?,
            cases: parse(&var, "MORPHCHECK_CASES", "a whole number above 0", |text| {
                text.parse().ok().filter(|&n| n > 0)
            })?,
            time: parse(&var, "MORPHCHECK_TIME", "a number of seconds above 0", seconds)?,
            report: var("MORPHCHECK_REPORT").map(PathBuf::from),
        })
    }
}

fn parse<T>(
    var: &dyn Fn(&str) -> Option<OsString>,
    name: &str,
    wanted: &str,
    read: impl Fn(&str) -> Option<T>,
) -> Result<Option<T>, String> {
    let Some(value) = var(name).filter(|value| !value.is_empty()) else { return Ok(None) };
    let text = value.to_string_lossy();
    read(text.trim()).map(Some).ok_or_else(|| format!("{name} must be {wanted}, but is {text:?}"))
}

fn runtime_mode(var: &dyn Fn(&str) -> Option<OsString>) -> Result<RuntimeMode, String> {
    let modes = [("panic", RuntimeMode::Panic), ("log", RuntimeMode::Log), ("off", RuntimeMode::Off)];
    let mode = |text: &str| modes.into_iter().find(|known| known.0 == text).map(|known| known.1);
    Ok(parse(var, "MORPHCHECK_RUNTIME", "`panic`, `log` or `off`", mode)?.unwrap_or(RuntimeMode::Panic))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(name: &str, value: &str) -> Result<Settings, String> {
        Settings::read(&|asked| (asked == name).then(|| value.into()))
    }

    #[test]
    fn values_are_read() {
        assert_eq!(with("MORPHCHECK_SEED", " 7 ").unwrap().seed, Some(7));
        assert_eq!(with("MORPHCHECK_TIME", "0.5").unwrap().time, Some(Duration::from_millis(500)));
        assert_eq!(
            with("MORPHCHECK_CASES", "").unwrap(),
            Settings { save: true, reduce: true, ..Settings::default() }
        );
    }

    #[test]
    fn either_variable_overrides_stated_cases() {
        assert_eq!(Settings::default().limits(Some(50)), (Some(50), None));
        assert_eq!(with("MORPHCHECK_CASES", "7").unwrap().limits(Some(50)), (Some(7), None));
        assert_eq!(
            with("MORPHCHECK_TIME", "2").unwrap().limits(Some(50)),
            (None, Some(Duration::from_secs(2)))
        );
    }

    #[test]
    fn an_error_names_the_variable_and_its_value() {
        for (name, value) in [
            ("SEED", "-1"),
            ("SEED", "x"),
            ("CASES", "0"),
            ("CASES", "1e3"),
            ("TIME", "NaN"),
            ("TIME", "0"),
            ("TIME", "5s"),
            ("SAVE", "no"),
            ("REDUCE", "2"),
            ("RUNTIME", "warn"),
        ] {
            let name = format!("MORPHCHECK_{name}");
            let error = with(&name, value).unwrap_err();
            assert!(error.contains(&name) && error.contains(value), "{error}");
        }
    }
}
