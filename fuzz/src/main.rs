//! Every target is in this one program, and `FUZZ_TARGET` chooses. `fuzz/run` drives it.

#![no_main]

mod project;
mod runtime;

use std::env;
use std::sync::LazyLock;

use depgraph_pipeline::scanner::Engine;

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

libfuzzer_sys::fuzz_target!(|input: &[u8]| TARGET(input));
