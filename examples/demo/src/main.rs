//! Links the C++ engine in `engine/`, which has the `main`, with the C ABI.
#![no_main]

use depgraph_ffi as _;
