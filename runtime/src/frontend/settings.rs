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

/// The variables for real calls, which are the only ones that apply outside tests.
#[derive(Clone, Copy)]
pub(crate) struct RuntimeSettings {
    pub(crate) mode: RuntimeMode,
    pub(crate) prints_stats: bool,
}

impl RuntimeSettings {
    /// Panics with the name of a malformed variable.
    pub(crate) fn get() -> Self {
        static SETTINGS: OnceLock<RuntimeSettings> = OnceLock::new();
        *SETTINGS.get_or_init(|| from_environment(Self::read))
    }

    fn read(var: Lookup<'_>) -> Result<Self, String> {
        let modes = [("panic", RuntimeMode::Panic), ("log", RuntimeMode::Log), ("off", RuntimeMode::Off)];
        let mode = parse(var, "MORPHCHECK_RUNTIME", "`panic`, `log` or `off`", |text| one_of(text, &modes))?;
        let prints_stats = switch(var, "MORPHCHECK_RUNTIME_STATS")?.unwrap_or(false);
        Ok(Self { mode: mode.unwrap_or(RuntimeMode::Panic), prints_stats })
    }
}

#[derive(Debug, Default, PartialEq)]
#[allow(clippy::struct_excessive_bools, reason = "each is a variable that users may set")]
pub(crate) struct Settings {
    pub(crate) save: bool,
    pub(crate) shrink: bool,
    pub(crate) denies_warnings: bool,
    seed: Option<u64>,
    pub(crate) cases: Option<u64>,
    pub(crate) time: Option<Duration>,
    /// The largest size that is tried, whatever it costs.
    pub(crate) size: Option<usize>,
    pub(crate) prints_stats: bool,
    pub(crate) report: Option<PathBuf>,
    pub(crate) observe: Option<PathBuf>,
}

impl Settings {
    /// The settings of tests. Panics with the name of a malformed variable; an empty one counts as unset.
    pub(crate) fn get() -> &'static Self {
        static SETTINGS: OnceLock<Settings> = OnceLock::new();
        SETTINGS.get_or_init(|| from_environment(Self::read))
    }

    /// The seed from `MORPHCHECK_SEED`, or a fresh one that is short enough to type.
    pub(crate) fn seed(&self) -> u64 {
        self.seed.unwrap_or_else(|| RandomState::new().hash_one(()) % 1_000_000_000)
    }

    /// The limits on a test's cases and time. Either variable overrides the test's own `cases` option.
    pub(crate) fn limits(&self, own_cases: Option<u64>) -> (Option<u64>, Option<Duration>) {
        (self.cases.or(own_cases.filter(|_| self.time.is_none())), self.time)
    }

    /// The variables that repeat a run, as a shell's assignments. With a count of cases, no clock ends it early.
    pub(crate) fn to_repeat(&self, seed: u64, cases: u64, size: Option<usize>) -> String {
        let size = size.or(self.size).map_or(String::new(), |size| format!(" MORPHCHECK_SIZE={size}"));
        let others = [
            (self.time.is_some(), " MORPHCHECK_TIME="),
            (!self.shrink, " MORPHCHECK_REDUCE=0"),
            (self.denies_warnings, " MORPHCHECK_WARNINGS=deny"),
        ];
        let others: String = others.into_iter().filter_map(|(is_set, text)| is_set.then_some(text)).collect();
        format!("MORPHCHECK_SEED={seed} MORPHCHECK_CASES={cases}{size}{others}")
    }

    fn read(var: Lookup<'_>) -> Result<Self, String> {
        RuntimeSettings::read(var)?;
        let count = |text: &str| text.parse().ok().filter(|&n| n > 0);
        let seconds =
            |text: &str| Duration::try_from_secs_f64(text.parse().ok()?).ok().filter(|time| !time.is_zero());
        let folder = |name| var(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let levels = [("warn", false), ("deny", true)];
        let denies = parse(var, "MORPHCHECK_WARNINGS", "`warn` or `deny`", |text| one_of(text, &levels))?;
        // The subcommand reads failures as bugs to locate or count, and has its own rules for warnings.
        #[cfg(feature = "_tools")]
        let denies = denies.filter(|_| var(crate::report::protocol::VARIABLE).is_none());
        Ok(Self {
            denies_warnings: denies.unwrap_or(false),
            save: switch(var, "MORPHCHECK_SAVE")?.unwrap_or(true),
            shrink: switch(var, "MORPHCHECK_REDUCE")?.unwrap_or(true),
            seed: parse(var, "MORPHCHECK_SEED", "a whole number below 2^64", |text| text.parse().ok())?,
            cases: parse(var, "MORPHCHECK_CASES", "a whole number above 0", count)?,
            time: parse(var, "MORPHCHECK_TIME", "a number of seconds above 0", seconds)?,
            size: parse(var, "MORPHCHECK_SIZE", "a whole number", |text| text.parse().ok())?,
            prints_stats: switch(var, "MORPHCHECK_STATS")?.unwrap_or(false),
            report: folder("MORPHCHECK_REPORT"),
            observe: folder("MORPHCHECK_OBSERVE"),
        })
    }
}

type Lookup<'a> = &'a dyn Fn(&str) -> Option<OsString>;
type Parsed<T> = Result<Option<T>, String>;

fn from_environment<T>(read: fn(Lookup<'_>) -> Result<T, String>) -> T {
    read(&|name| env::var_os(name)).unwrap_or_else(|error| panic!("{error}"))
}

fn parse<T>(var: Lookup<'_>, name: &str, wanted: &str, read: impl Fn(&str) -> Option<T>) -> Parsed<T> {
    let Some(value) = var(name).filter(|value| !value.is_empty()) else { return Ok(None) };
    let text = value.to_string_lossy();
    read(text.trim()).map(Some).ok_or_else(|| format!("{name} must be {wanted}, but is {text:?}"))
}

fn one_of<T: Copy>(text: &str, meanings: &[(&str, T)]) -> Option<T> {
    meanings.iter().find(|known| known.0 == text).map(|known| known.1)
}

fn switch(var: Lookup<'_>, name: &str) -> Parsed<bool> {
    parse(var, name, "0 or 1", |text| one_of(text, &[("0", false), ("1", true)]))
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
        let unset = Settings { save: true, shrink: true, ..Settings::default() };
        assert_eq!(with("MORPHCHECK_CASES", "").unwrap(), unset);
    }

    #[test]
    #[cfg(feature = "_tools")]
    fn a_task_of_the_subcommand_does_not_deny_warnings() {
        assert!(with("MORPHCHECK_WARNINGS", "deny").unwrap().denies_warnings);
        let names = ["MORPHCHECK_WARNINGS", crate::report::protocol::VARIABLE];
        assert!(
            !Settings::read(&|name| names.contains(&name).then(|| "deny".into())).unwrap().denies_warnings
        );
    }

    #[test]
    fn either_variable_overrides_the_cases_option() {
        assert_eq!(Settings::default().limits(Some(50)), (Some(50), None));
        assert_eq!(with("MORPHCHECK_CASES", "7").unwrap().limits(Some(50)), (Some(7), None));
        let timed = with("MORPHCHECK_TIME", "2").unwrap().limits(Some(50));
        assert_eq!(timed, (None, Some(Duration::from_secs(2))));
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
            ("SIZE", "large"),
            ("STATS", "2"),
            ("SAVE", "no"),
            ("REDUCE", "2"),
            ("RUNTIME", "warn"),
            ("RUNTIME_STATS", "yes"),
            ("WARNINGS", "error"),
        ] {
            let name = format!("MORPHCHECK_{name}");
            let error = with(&name, value).unwrap_err();
            assert!(error.contains(&name) && error.contains(value), "{error}");
        }
    }
}
