//! Tells the tests which target to compile their C and C++ for.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    for name in ["TARGET", "HOST"] {
        println!("cargo::rustc-env=DEPGRAPH_{name}={}", std::env::var(name).unwrap_or_default());
    }
}
