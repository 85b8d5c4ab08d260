//! The `MORPHCHECK_*` variables.

use std::env;
use std::ffi::OsString;
use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;
use std::time::Duration;

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Settings {
    pub(crate) seed: Option<u64>,
    pub(crate) cases: Option<u64>,
    pub(crate) time: Option<Duration>,
    pub(crate) report: Option<PathBuf>,
}

impl Settings {
    /// The error names the malformed variable. An empty one counts as unset.
    pub(crate) fn from_env() -> Result<Self, String> {
        Self::read(&|name| env::var_os(name))
    }

    fn read(var: &dyn Fn(&str) -> Option<OsString>) -> Result<Self, String> {
        let var = |name: &str| var(name).filter(|value| !value.is_empty());
        let seconds =
            |text: &str| Duration::try_from_secs_f64(text.parse().ok()?).ok().filter(|time| !time.is_zero());
        Ok(Self {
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
    let Some(value) = var(name) else { return Ok(None) };
    let text = value.to_string_lossy();
    read(text.trim()).map(Some).ok_or_else(|| format!("{name} must be {wanted}, but is {text:?}"))
}

/// A seed that is short enough to type.
pub(super) fn fresh_seed() -> u64 {
    RandomState::new().hash_one(()) % 1_000_000_000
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
        assert_eq!(with("MORPHCHECK_CASES", "").unwrap(), Settings::default());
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
        ] {
            let name = format!("MORPHCHECK_{name}");
            let error = with(&name, value).unwrap_err();
            assert!(error.contains(&name) && error.contains(value), "{error}");
        }
    }
}
