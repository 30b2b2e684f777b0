//! Saves a [`Capture`], opens it again, and shows it as DOT, as a trace or as a page.
//!
//! The goals, in order: every later release opens the file; a bad file gets a clear error; any
//! name shows as text. `docs/captures.md` specifies the file.
//!
//! ```
//! use depgraph_capture::{Capture, from_bytes, to_bytes, to_dot};
//!
//! let mut capture = Capture::default();
//! capture.nodes.push(Default::default());
//! capture.nodes[0].name = "camera".into();
//!
//! assert_eq!(from_bytes(&to_bytes(&capture))?, capture);
//! assert!(to_dot(&capture).contains(r#"label="camera""#));
//! # Ok::<(), depgraph_capture::Error>(())
//! ```
//!
//! | Feature | Gives |
//! |---|---|
//! | `page` | `to_page` |

mod dot;
mod error;
mod file;
mod format;
#[cfg(feature = "page")]
mod page;
mod trace;

pub use depgraph_core::capture::Capture;
pub use dot::to_dot;
pub use error::{Error, ErrorKind};
#[doc(hidden)]
pub use file::write_file;
pub use file::{open, save};
pub use format::{from_bytes, to_bytes};
#[cfg(feature = "page")]
pub use page::to_page;
pub use trace::to_trace;
