//! JSON values as exporters write them.

use alloc::{borrow::Cow, string::String};
use core::fmt;

use serde::de::{self, Deserialize, Deserializer, Unexpected, Visitor};
use serde_json::value::RawValue;

/// An index, count or offset. `1.0` is as good as `1`.
#[derive(Clone, Copy, Default)]
pub(super) struct Whole(pub usize);

/// A number that is finite as an `f32`.
#[derive(Clone, Copy)]
pub(super) struct Real(pub f32);

impl<'de> Deserialize<'de> for Whole {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let expected = Number("a whole number from 0");
        let number = deserializer.deserialize_any(expected)?;
        let whole = number as usize;
        if whole as f64 != number {
            return Err(de::Error::invalid_value(Unexpected::Float(number), &expected));
        }
        Ok(Self(whole))
    }
}

impl<'de> Deserialize<'de> for Real {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = deserializer.deserialize_any(Number("a finite number"))?;
        if !(number as f32).is_finite() {
            return Err(de::Error::custom(format_args!("{number:e} is not a finite 32-bit float")));
        }
        Ok(Self(number as f32))
    }
}

/// Visits any number; holds what to call it in an error.
#[derive(Clone, Copy)]
struct Number(&'static str);

impl Visitor<'_> for Number {
    type Value = f64;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }

    fn visit_f64<E>(self, number: f64) -> Result<f64, E> {
        Ok(number)
    }

    fn visit_i64<E>(self, number: i64) -> Result<f64, E> {
        Ok(number as f64)
    }

    fn visit_u64<E>(self, number: u64) -> Result<f64, E> {
        Ok(number as f64)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<f64, E> {
        let found = if text.starts_with(NON_FINITE) {
            Unexpected::Other("NaN or Infinity")
        } else {
            Unexpected::Str(text)
        };
        Err(E::invalid_value(found, &self))
    }
}

/// Starts the string that stands in for a bare `NaN` or `Infinity`.
const NON_FINITE: char = '\x7f';

/// Quotes the bare `NaN` and `Infinity` that some exporters write in a mesh's bounds, so that they
/// are an error only where they are read. Lines and columns stay as they were.
pub(super) fn quote_non_finite(mut text: Cow<'_, str>) -> Cow<'_, str> {
    const STAND_INS: [(&str, &str); 3] =
        [("NaN", "\"\x7f\""), ("Infinity", "\"\x7f     \""), ("-Infinity", "\"\x7f      \"")];
    if !text.contains("NaN") && !text.contains("Infinity") {
        return text;
    }
    let (mut at, mut quoted) = (0, false);
    while at < text.len() {
        let rest = &text.as_bytes()[at..];
        match rest[0] {
            b'"' => quoted = !quoted,
            b'\\' => at += 1,
            _ if quoted => {}
            _ => {
                let found = STAND_INS.iter().find(|(word, _)| rest.starts_with(word.as_bytes()));
                if let Some((word, stand_in)) = found {
                    text.to_mut().replace_range(at..at + word.len(), stand_in);
                    at += word.len() - 1;
                }
            }
        }
        at += 1;
    }
    text
}

/// A name is only a label, so half a surrogate pair is replaced, and what is no string is no name.
pub(super) fn name(value: Option<&RawValue>) -> Option<String> {
    struct Lossy;

    impl Visitor<'_> for Lossy {
        type Value = String;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a string")
        }

        fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
            Ok(String::from_utf8_lossy(bytes).into_owned())
        }
    }

    value?.deserialize_bytes(Lossy).ok()
}
