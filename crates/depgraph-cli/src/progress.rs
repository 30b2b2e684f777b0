//! A progress bar on standard error, shown only to a terminal and only once work proves long.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use depgraph_pipeline::Progress;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

const PATIENCE: Duration = Duration::from_millis(300);

/// It clears itself when dropped.
pub(crate) struct Bar {
    bar: ProgressBar,
    started: Instant,
}

impl Bar {
    pub fn new() -> Self {
        Self { bar: ProgressBar::hidden(), started: Instant::now() }
    }

    pub fn clear(&self) {
        self.bar.finish_and_clear();
    }

    /// Writes on standard error, in one piece and clear of the bar.
    pub fn print(&self, text: &str) {
        let _ = self.bar.suspend(|| io::stderr().write_all(text.as_bytes()));
    }
}

impl Progress for Bar {
    fn begin(&self, stage: &str, total: u64) {
        let template = if total == 0 { "{msg} {pos}" } else { "{msg} [{bar:30}] {pos}/{len}" };
        if let Ok(style) = ProgressStyle::with_template(template) {
            self.bar.set_style(style.progress_chars("=> "));
        }
        self.bar.reset();
        self.bar.set_message(stage.to_owned());
        self.bar.set_length(total);
        self.bar.set_position(0);
    }

    fn advance(&self, items: u64) {
        if self.started.elapsed() > PATIENCE && self.bar.is_hidden() {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        self.bar.inc(items);
    }

    fn warn(&self, message: &str) {
        self.print(&format!("warning: {}\n", crate::report::printable(message)));
    }
}

impl depgraph_pipeline::bake::Observer for Bar {}

impl Drop for Bar {
    fn drop(&mut self) {
        self.clear();
    }
}
