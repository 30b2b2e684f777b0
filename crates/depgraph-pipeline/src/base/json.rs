//! JSON files that users give.

use std::{fs, path::Path};

use serde::de::DeserializeOwned;

use crate::base::Error;
use crate::base::text::decode;

pub(crate) fn read<T: DeserializeOwned>(path: &Path) -> Result<T, Error> {
    let bytes = fs::read(path).map_err(|cause| Error::io("read", path, &cause))?;
    serde_json::from_str(&decode(&bytes))
        .map_err(|cause| Error::invalid(cause.to_string()).within(path.display()))
}
