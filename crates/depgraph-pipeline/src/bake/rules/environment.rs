//! The variables that a step gets. No other variable of the bake's own reaches it.

use std::collections::BTreeMap;
use std::env;

const FIXED: [(&str, &str); 4] = [
    ("LANG", if cfg!(target_os = "linux") { "C.UTF-8" } else { "en_US.UTF-8" }),
    // LeakSanitizer cannot run while it is observed.
    ("LSAN_OPTIONS", "detect_leaks=0"),
    // Python would otherwise change the folders that it reads.
    ("PYTHONDONTWRITEBYTECODE", "1"),
    ("TZ", "UTC"),
];

/// Without these, programs do not start.
const INHERITED: &[&str] =
    if cfg!(windows) { &["COMSPEC", "PATH", "PATHEXT", "SYSTEMROOT", "WINDIR"] } else { &["PATH"] };

/// These only say where files that do not last go, so they are in no key.
const TEMPORARY: &[&str] = if cfg!(windows) { &["TEMP", "TMP"] } else { &["TMPDIR"] };

#[derive(Clone, Debug, Default, serde::Serialize)]
pub struct Environment(BTreeMap<String, String>);

impl Environment {
    /// The fixed variables, and the bake's own values of those that are `passed`.
    pub fn new(passed: &[String]) -> Self {
        let mut all = Self::default();
        FIXED.iter().for_each(|(name, value)| all.set(name, value));
        for name in INHERITED.iter().copied().chain(passed.iter().map(String::as_str)) {
            env::var_os(name).into_iter().for_each(|value| all.set(name, &value.to_string_lossy()));
        }
        all
    }

    pub fn set(&mut self, name: &str, value: &str) {
        let name = if cfg!(windows) { name.to_uppercase() } else { name.to_owned() };
        self.0.insert(name, value.to_owned());
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    /// Each name and value of a process on this machine.
    pub fn here(&self) -> Vec<(String, String)> {
        let unset = TEMPORARY.iter().filter(|name| self.get(name).is_none());
        let temporary = unset.filter_map(|&name| Some((name.to_owned(), env::var(name).ok()?)));
        self.0.clone().into_iter().chain(temporary).collect()
    }

    /// Those for another machine, by name. It has its own of the ones that were only inherited.
    #[cfg(feature = "remote")]
    pub fn elsewhere(&self, is_set: impl Fn(&str) -> bool) -> BTreeMap<String, String> {
        let mut all = self.0.clone();
        all.retain(|name, _| !INHERITED.contains(&name.as_str()) || is_set(name));
        all
    }
}
