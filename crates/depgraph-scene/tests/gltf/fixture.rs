//! Makes glTF files, and asserts on what they import as.

use base64::{Engine, engine::general_purpose::STANDARD};
use depgraph_scene::Transform;
use depgraph_scene::gltf::{Error, ErrorKind, Model};
use serde_json::{Value, json};

/// A document and its one buffer.
pub struct File {
    pub json: Value,
    pub binary: Vec<u8>,
}

impl File {
    /// Two nodes, and an animation with no channels.
    pub fn new() -> Self {
        let json = json!({
            "asset": {"version": "2.0"},
            "nodes": [{"name": "root", "children": [1]}, {"translation": [0, 0, 7]}],
            "animations": [{"name": "move", "channels": [], "samplers": []}],
            "accessors": [], "bufferViews": [], "buffers": [{"byteLength": 0}],
        });
        Self { json, binary: Vec::new() }
    }

    /// Node 0 has one channel, with times in accessor 0 and values in accessor 1.
    pub fn animating(path: &str, interpolation: &str, times: &[f32], values: &[f32]) -> Self {
        let mut file = Self::new();
        file.animate(0, path, interpolation, times, values);
        file
    }

    /// Node 0 moves from the origin to (2, 4, 6) in two seconds.
    pub fn sliding() -> Self {
        Self::animating("translation", "LINEAR", &[0., 2.], &[0., 0., 0., 2., 4., 6.])
    }

    /// [`File::sliding`], with one value set.
    pub fn sliding_with(pointer: &str, value: Value) -> Self {
        let mut file = Self::sliding();
        file.set(pointer, value);
        file
    }

    pub fn set(&mut self, pointer: &str, value: Value) {
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        match self.json.pointer_mut(parent).unwrap() {
            Value::Array(array) => array[key.parse::<usize>().unwrap()] = value,
            object => object[key] = value,
        }
    }

    pub fn push(&mut self, pointer: &str, value: Value) -> usize {
        let array = self.json.pointer_mut(pointer).unwrap().as_array_mut().unwrap();
        array.push(value);
        array.len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len()});
        self.binary.extend(bytes);
        self.set("/buffers/0/byteLength", json!(self.binary.len()));
        self.push("/bufferViews", view)
    }

    pub fn accessor(&mut self, width: usize, values: &[f32]) -> usize {
        let view = self.view(&bytes(values));
        let (shape, count) = (["SCALAR", "VEC2", "VEC3", "VEC4"][width - 1], values.len() / width);
        let accessor =
            json!({"bufferView": view, "componentType": 5126, "type": shape, "count": count});
        self.push("/accessors", accessor)
    }

    pub fn channel(&mut self, target: Value, sampler: Value) {
        let sampler = self.push("/animations/0/samplers", sampler);
        self.push("/animations/0/channels", json!({"sampler": sampler, "target": target}));
    }

    pub fn animate(&mut self, node: usize, path: &str, how: &str, times: &[f32], values: &[f32]) {
        let input = self.accessor(1, times);
        let output = self.accessor(if path == "rotation" { 4 } else { 3 }, values);
        let sampler = json!({"input": input, "output": output, "interpolation": how});
        self.channel(json!({"node": node, "path": path}), sampler);
    }

    pub fn base64(&self) -> String {
        STANDARD.encode(&self.binary)
    }

    /// The JSON, with the buffer at `uri`.
    pub fn gltf_at(&self, uri: &str) -> String {
        let mut json = self.json.clone();
        json["buffers"][0]["uri"] = json!(uri);
        serde_json::to_string_pretty(&json).unwrap()
    }

    /// The JSON, with the buffer embedded.
    pub fn gltf(&self) -> String {
        self.gltf_at(&format!("data:application/octet-stream;base64,{}", self.base64()))
    }

    pub fn glb(&self) -> Vec<u8> {
        glb(&[(b"JSON", self.json.to_string().as_bytes()), (b"BIN\0", &self.binary)])
    }

    pub fn import(&self) -> Result<Model, Error> {
        import(self.glb())
    }

    /// Node 0's local at `time`.
    pub fn at(&self, time: f32) -> Transform {
        pose(&self.import().unwrap(), time)[0]
    }
}

pub fn bytes(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

pub fn glb(chunks: &[(&[u8; 4], &[u8])]) -> Vec<u8> {
    let mut body = Vec::new();
    for (kind, data) in chunks {
        let len = data.len().next_multiple_of(4);
        body.extend([&(len as u32).to_le_bytes(), *kind, *data].concat());
        body.resize(body.len() + len - data.len(), if *kind == b"JSON" { b' ' } else { 0 });
    }
    [b"glTF\x02\0\0\0", &(body.len() as u32 + 12).to_le_bytes()[..], &body].concat()
}

pub fn import(bytes: impl AsRef<[u8]>) -> Result<Model, Error> {
    Model::from_bytes(bytes.as_ref(), None)
}

/// The locals at `time` in animation 0.
pub fn pose(model: &Model, time: f32) -> Vec<Transform> {
    let mut locals = model.template().locals().to_vec();
    model.clips()[0].sample(time, &mut locals);
    locals
}

#[track_caller]
pub fn assert_close<const N: usize>(actual: impl Into<[f32; N]>, expected: [f32; N]) {
    let actual = actual.into();
    let close = actual.iter().zip(expected).all(|(a, e)| (a - e).abs() < 2e-6);
    assert!(close, "{actual:?} is not {expected:?}");
}

/// It imported, and moves as [`File::sliding`] does.
#[track_caller]
pub fn assert_slides(model: Result<Model, Error>) {
    assert_close(pose(&model.unwrap(), 1.0)[0].translation, [1., 2., 3.]);
}

#[track_caller]
pub fn assert_fails(model: Result<Model, Error>, kind: ErrorKind, words: &[&str]) {
    let error = model.expect_err("it imported");
    for word in words {
        assert!(error.to_string().contains(word), "no {word:?} in: {error}");
    }
    assert_eq!(error.kind(), kind, "{error}");
}

#[track_caller]
pub fn assert_refused(model: Result<Model, Error>, words: &[&str]) {
    assert_fails(model, ErrorKind::Format, words);
}
