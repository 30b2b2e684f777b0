//! Finding ThreadSanitizer in the program that has linked the library.

// Rust has no weak symbols of its own. Each of these two words is null unless the program has it.
#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
std::arch::global_asm!(
    ".weak __tsan_acquire, __tsan_release",
    ".pushsection .data.rel.ro.depgraph_sanitizer, \"aw\"",
    ".balign 8",
    ".globl depgraph_sanitizer",
    ".hidden depgraph_sanitizer",
    "depgraph_sanitizer: .quad __tsan_acquire, __tsan_release",
    ".popsection",
);

#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
pub(super) fn find_sanitizer() {
    unsafe extern "C" {
        safe static depgraph_sanitizer: [Option<extern "C" fn(*const std::ffi::c_void)>; 2];
    }
    if let [Some(acquire), Some(release)] = depgraph_sanitizer {
        depgraph_core::internal::set_sanitizer([acquire, release]);
    }
}

#[cfg(not(all(target_os = "linux", target_pointer_width = "64")))]
pub(super) fn find_sanitizer() {}
