use std::fs;

use depgraph_scene::gltf::{Error, ErrorKind, Model};
use serde_json::json;
use tempfile::tempdir;

use crate::fixture::{File, assert_fails, assert_refused, assert_slides, glb, import};

/// Opens `file` with its buffer at `uri`, beside one other file.
fn open_beside(file: &File, uri: &str, name: &str, content: &[u8]) -> Result<Model, Error> {
    let folder = tempdir().unwrap();
    let (model, other) = (folder.path().join("model.gltf"), folder.path().join(name));
    fs::create_dir_all(other.parent().unwrap()).unwrap();
    fs::write(other, content).unwrap();
    fs::write(&model, file.gltf_at(uri)).unwrap();
    Model::open(model)
}

#[test]
fn external_buffers_are_found_however_the_uri_is_spelled() {
    let file = File::sliding();
    for (uri, name) in [
        ("./keys.bin", "keys.bin"),
        ("my%20caf%C3%A9+1.bin", "my café+1.bin"),
        ("caf%E9.bin", "café.bin"),
        ("my café #1.bin", "my café #1.bin"),
        ("data\\keys.bin", "data/keys.bin"),
        ("100%.bin", "100%.bin"),
        ("a%20b.bin", "a%20b.bin"),
    ] {
        assert_slides(open_beside(&file, uri, name, &file.binary));
    }
}

#[test]
fn data_uris_are_decoded_however_they_are_spelled() {
    let file = File::sliding();
    let base64 = file.base64();
    let escaped: String = file.binary.iter().map(|byte| format!("%{byte:02x}")).collect();
    for uri in [
        format!("data:application/gltf-buffer;base64,{base64}"),
        format!("DATA:;BASE64,{}", base64.trim_end_matches('=')),
        format!("data:;base64,{}\r\n{}", &base64[..8], base64[8..].replace('=', "%3D")),
        format!("data:application/octet-stream,{escaped}"),
    ] {
        assert_slides(import(file.gltf_at(&uri)));
    }
    assert_refused(import(file.gltf_at("data:;base64,!!!!")), &["buffer 0", "base64"]);
}

#[test]
fn the_content_tells_the_format_whatever_the_extension() {
    let (folder, file) = (tempdir().unwrap(), File::sliding());
    for (name, content) in
        [("a.gltf", file.glb()), ("B.GLB", file.gltf().into()), ("c", file.glb())]
    {
        fs::write(folder.path().join(name), content).unwrap();
        assert_slides(Model::open(folder.path().join(name)));
    }
}

#[test]
fn a_missing_buffer_matters_only_if_an_animation_needs_it() {
    let model = open_beside(&File::new(), "gone.bin", "other", b"").unwrap();
    assert_eq!(model.template().len(), 2);
    let model = open_beside(&File::sliding(), "gone.bin", "other", b"");
    assert_fails(model, ErrorKind::Io, &["model.gltf: ", "buffer 0 (\"gone.bin\")", "missing"]);
}

#[test]
fn an_external_buffer_needs_a_folder() {
    assert_fails(import(File::sliding().gltf_at("a.bin")), ErrorKind::Io, &["a.bin", "no folder"]);
}

#[test]
fn a_uri_with_a_scheme_is_not_followed() {
    let model = open_beside(&File::sliding(), "asset://keys.bin", "other", b"");
    assert_fails(model, ErrorKind::Io, &["asset://keys.bin", "only local paths"]);
}

#[test]
fn a_buffer_without_its_data_is_refused() {
    let file = File::sliding();
    let short = open_beside(&file, "a.bin", "a.bin", &file.binary[..20]);
    assert_refused(short, &["a.bin", "truncated: it declares 32 bytes, but has 20"]);
    let pointer =
        open_beside(&file, "a.bin", "a.bin", b"version https://git-lfs.github.com/spec/v1");
    assert_refused(pointer, &["a.bin", "Git LFS"]);
    let no_chunk = glb(&[(b"JSON", file.json.to_string().as_bytes())]);
    assert_refused(import(no_chunk), &["buffer 0: it has no data"]);
}

#[test]
fn a_buffer_may_declare_padding_that_it_lacks() {
    assert_slides(File::sliding_with("/buffers/0/byteLength", json!(35)).import());
}

#[test]
fn a_model_that_cannot_be_read_is_named() {
    let folder = tempdir().unwrap();
    assert_fails(Model::open(folder.path().join("gone.glb")), ErrorKind::Io, &["gone.glb"]);
    assert_fails(Model::open(folder.path()), ErrorKind::Io, &["not a regular file"]);
}

#[cfg(unix)]
#[test]
fn a_fifo_is_refused_without_waiting_for_a_writer() {
    let folder = tempdir().unwrap();
    let fifo = folder.path().join("keys.bin");
    assert!(std::process::Command::new("mkfifo").arg(&fifo).status().unwrap().success());
    let text = File::sliding().gltf_at("keys.bin");
    let model = Model::from_bytes(text.as_bytes(), Some(folder.path()));
    assert_fails(model, ErrorKind::Io, &["keys.bin", "not a regular file"]);
    assert_fails(Model::open(fifo), ErrorKind::Io, &["not a regular file"]);
}
