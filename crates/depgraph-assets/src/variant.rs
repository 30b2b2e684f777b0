//! Choices of platform, quality, locale and the like.

use std::{fmt, str::FromStr};

use crate::Error;

/// A value for each of some keys, written `locale=de_AT,quality=hd`.
///
/// It says both what a file is for and what is wanted. A value falls back by dropping its last
/// part, so `de_AT` takes a file for `de`, and failing that the default one.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Variant {
    /// Sorted by key.
    pairs: Vec<(String, String)>,
}

impl Variant {
    /// Chooses nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a choice, or replaces the key's. Neither may be empty, or hold `=` or `,`.
    pub fn with(mut self, key: &str, value: &str) -> Result<Self, Error> {
        let (key, value) = (key.trim(), value.trim());
        if [key, value].iter().any(|word| word.is_empty() || word.contains(['=', ','])) {
            return Err(Error::invalid(format!("`{key}={value}` is no variant; write KEY=VALUE")));
        }
        self.set(key, value);
        Ok(self)
    }

    /// The value chosen for a key.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.iter().find(|pair| pair.0 == key).map(|pair| pair.1)
    }

    /// The keys and values, by key.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.pairs.iter().map(|(key, value)| (key.as_str(), value.as_str()))
    }

    /// Whether it chooses nothing.
    pub fn is_empty(&self) -> bool {
        self.pairs.is_empty()
    }

    /// This, with `other`'s values for the keys that it leaves open.
    pub(crate) fn or(&self, other: &Self) -> Self {
        let mut both = other.clone();
        self.iter().for_each(|(key, value)| both.set(key, value));
        both
    }

    /// How well a file for `offered` suits this choice, if at all: for each of our keys in turn,
    /// the length of the value that matched. So an earlier key outranks a later one.
    pub(crate) fn fit(&self, offered: &Self) -> Option<Vec<usize>> {
        let suits = |(key, value)| self.get(key).is_some_and(|wanted| falls_back(wanted, value));
        let lengths = self.iter().map(|(key, _)| offered.get(key).map_or(0, str::len));
        offered.iter().all(suits).then(|| lengths.collect())
    }

    fn set(&mut self, key: &str, value: &str) {
        match self.pairs.binary_search_by(|pair| pair.0.as_str().cmp(key)) {
            Ok(at) => value.clone_into(&mut self.pairs[at].1),
            Err(at) => self.pairs.insert(at, (key.to_owned(), value.to_owned())),
        }
    }
}

/// Case and the kind of separator do not count, as locales are written both `de_AT` and `de-at`.
fn falls_back(wanted: &str, offered: &str) -> bool {
    let mut wanted = wanted.split(['_', '-']);
    offered
        .split(['_', '-'])
        .all(|part| wanted.next().is_some_and(|w| w.eq_ignore_ascii_case(part)))
}

impl FromStr for Variant {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        text.split(',').filter(|pair| !pair.trim().is_empty()).try_fold(Self::new(), |all, pair| {
            let (key, value) = pair.split_once('=').ok_or_else(|| {
                Error::invalid(format!("`{pair}` is no variant; write KEY=VALUE, as in locale=de"))
            })?;
            let (key, value) = (key.trim(), value.trim());
            match all.get(key) {
                Some(first) if first != value => {
                    Err(Error::invalid(format!("`{key}` is given as both {first} and {value}")))
                }
                _ => all.with(key, value),
            }
        })
    }
}

impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, (key, value)) in self.iter().enumerate() {
            write!(f, "{}{key}={value}", if index == 0 { "" } else { "," })?;
        }
        Ok(())
    }
}
