//! Telling the user how far long work has come.

/// Called from any thread. The methods do nothing by default, and `()` is the silent one.
pub trait Progress: Sync {
    /// A stage begins, which ends the one before. `total` is 0 if it is not known.
    fn begin(&self, stage: &str, total: u64) {
        let _ = (stage, total);
    }

    /// That many more items of the stage are done.
    fn advance(&self, items: u64) {
        let _ = items;
    }

    /// Something that the user should know, though the work goes on.
    fn warn(&self, message: &str) {
        let _ = message;
    }
}

impl Progress for () {}
