//! Every target is in this one program, and `FUZZ_TARGET` chooses. `fuzz/run` drives it.

#![no_main]

mod project;
mod runtime;

use std::env;
use std::sync::LazyLock;

use depgraph_pipeline::scanner::Engine;
use libfuzzer_sys::{Corpus, fuzz_target};

static TARGET: LazyLock<fn(&[u8])> =
    LazyLock::new(|| match env::var("FUZZ_TARGET").unwrap_or_default().as_str() {
        "gltf" => runtime::gltf,
        "capture" => runtime::capture,
        "database" => runtime::database,
        "godot" => |input| project::scan(Engine::Godot, input),
        "unity" => |input| project::scan(Engine::Unity, input),
        "formats" => |input| project::scan(Engine::Loose, input),
        "config" => project::config,
        "archive" => project::archive,
        "state" => project::state,
        other => panic!("FUZZ_TARGET is `{other}`, which is no target"),
    });

/// Where a target has several readers, these endings of an input's first line keep it to one.
static ENDINGS: LazyLock<String> = LazyLock::new(|| env::var("FUZZ_ENDINGS").unwrap_or_default());

fuzz_target!(|input: &[u8]| -> Corpus {
    let name = input.split(|&byte| byte == b'\n').next().unwrap_or_default();
    if !ENDINGS.split(',').any(|ending| name.ends_with(ending.as_bytes())) {
        return Corpus::Reject;
    }
    TARGET(input);
    Corpus::Keep
});
