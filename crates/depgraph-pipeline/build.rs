//! Names the targets on which a step's reads can be observed.

fn main() {
    let is = |key, values: &[&str]| std::env::var(key).is_ok_and(|it| values.contains(&&*it));
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(observes)");
    if is("CARGO_CFG_TARGET_OS", &["linux"])
        && is("CARGO_CFG_TARGET_ENV", &["gnu"])
        && is("CARGO_CFG_TARGET_ARCH", &["x86_64", "aarch64"])
    {
        println!("cargo::rustc-cfg=observes");
    }
}
