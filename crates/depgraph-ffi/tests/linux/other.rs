//! Another Rust static library, which allocates and unwinds.

#[unsafe(no_mangle)]
extern "C" fn other_count() -> usize {
    let thrown = std::panic::catch_unwind(|| std::panic::resume_unwind(Box::new(vec![0_u8; 42])));
    thrown.unwrap_err().downcast::<Vec<u8>>().map_or(0, |bytes| bytes.len())
}
