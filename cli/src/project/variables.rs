//! The `MORPHCHECK_*` variables that stand in for flags. As in tests, an empty one counts as unset.

use std::env;
use std::ffi::OsStr;
use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use anyhow::{Context, Result};

use super::seconds;

pub(super) const SEED: &str = "MORPHCHECK_SEED";

/// The seed in the environment, or else the one that cargo is configured with.
pub fn seed(configured: Option<&OsStr>) -> Result<Option<u64>> {
    let in_environment = env::var_os(SEED);
    parse(SEED, in_environment.as_deref().or(configured), "a whole number below 2^64", |text| {
        text.parse().ok()
    })
}

/// A random seed that is short enough to type.
pub fn fresh_seed() -> u64 {
    RandomState::new().hash_one(()) % 1_000_000_000
}

/// The value of `--time`, or else of `MORPHCHECK_TIME`.
pub fn time(flag: Option<Duration>) -> Result<Option<Duration>> {
    const TIME: &str = "MORPHCHECK_TIME";
    if flag.is_some() {
        return Ok(flag);
    }
    parse(TIME, env::var_os(TIME).as_deref(), "a number of seconds above 0", |text| seconds(text).ok())
}

fn parse<T>(
    name: &str,
    value: Option<&OsStr>,
    wanted: &str,
    read: fn(&str) -> Option<T>,
) -> Result<Option<T>> {
    let Some(text) = value.filter(|value| !value.is_empty()).map(OsStr::to_string_lossy) else {
        return Ok(None);
    };
    read(text.trim()).map(Some).with_context(|| format!("{name} must be {wanted}, but is {text:?}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_empty_value_is_unset_and_a_bad_one_is_named() {
        let read =
            |value: &str| parse("NAME", Some(value.as_ref()), "a byte", |text| text.parse::<u8>().ok());
        assert_eq!((read("").unwrap(), read(" 7 ").unwrap()), (None, Some(7)));
        assert_eq!(read("x").unwrap_err().to_string(), r#"NAME must be a byte, but is "x""#);
    }
}
