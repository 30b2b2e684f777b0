//! One module a format.

use crate::Error;
use crate::config::Config;
use crate::scanner::Scanner;

/// The first to give a file a role decides it.
pub(crate) fn all(_config: &Config) -> Result<Vec<Box<dyn Scanner>>, Error> {
    Ok(vec![])
}
