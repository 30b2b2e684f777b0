//! A Unity project, with files of the kinds, shapes and sizes that the editor writes. Only its
//! images and sounds are smaller than real ones.

use std::fmt::Write;
use std::{fs, io, path::Path};

use super::Random;

pub const FILES: usize = 50_000;
const ASSETS_IN_A_FOLDER: usize = 25;
const HEAD: &str = "%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n";

#[derive(Clone, Copy)]
enum Type {
    Texture,
    Sound,
    Script,
    Shader,
    Material,
    Animation,
    Data,
    Prefab,
    Scene,
}

/// In the order of [`Type`]: the folder, the extension, and how many there are. With a `.meta` for
/// each of these and for each folder, and the build settings, there are [`FILES`].
const TYPES: [(Type, &str, &str, usize); 9] = [
    (Type::Texture, "Textures", "png", 7_476),
    (Type::Sound, "Audio", "wav", 1_500),
    (Type::Script, "Scripts", "cs", 5_000),
    (Type::Shader, "Shaders", "shader", 200),
    (Type::Material, "Materials", "mat", 3_528),
    (Type::Animation, "Animations", "anim", 700),
    (Type::Data, "Data", "asset", 2_000),
    (Type::Prefab, "Prefabs", "prefab", 4_000),
    (Type::Scene, "Scenes", "unity", 100),
];

/// Replaces the folder, and gives the bytes written.
pub fn write(project: &Path) -> io::Result<usize> {
    if project.exists() {
        fs::remove_dir_all(project)?;
    }
    let (mut files, mut bytes) = (0, 0);
    let mut save = |path: &str, content: &[u8]| {
        let path = project.join(path);
        (files, bytes) = (files + 1, bytes + content.len());
        fs::create_dir_all(path.parent().unwrap_or(project)).and_then(|()| fs::write(path, content))
    };
    let (mut writer, mut scenes) =
        (Writer { random: Random(1), text: String::new() }, String::new());
    for (kind, top, extension, count) in TYPES {
        save(&format!("Assets/{top}.meta"), folder_meta(kind, 0).as_bytes())?;
        for index in 0..count {
            let set = index / ASSETS_IN_A_FOLDER;
            let folder = format!("Assets/{top}/{top}Set{set:03}");
            if index % ASSETS_IN_A_FOLDER == 0 {
                save(&format!("{folder}.meta"), folder_meta(kind, set + 1).as_bytes())?;
            }
            let path = format!("{folder}/{}_{index:04}.{extension}", top.trim_end_matches('s'));
            save(&path, &writer.asset(kind, index))?;
            save(&format!("{path}.meta"), writer.meta(kind, index).as_bytes())?;
            if let Type::Scene = kind {
                _ = write!(
                    scenes,
                    "  - enabled: 1\n    path: {path}\n    guid: {}\n",
                    guid(kind, index)
                );
            }
        }
    }
    let settings = format!("{HEAD}--- !u!1045 &1\nEditorBuildSettings:\n  m_Scenes:\n{scenes}");
    save("ProjectSettings/EditorBuildSettings.asset", settings.as_bytes())?;
    assert_eq!(files, FILES);
    Ok(bytes)
}

fn guid(kind: Type, index: usize) -> String {
    let mut random = Random((kind as u64) << 32 | index as u64);
    (0..4).map(|_| format!("{:08x}", random.below(1 << 32))).collect()
}

fn folder_meta(kind: Type, number: usize) -> String {
    let guid = guid(kind, 1 << 20 | number);
    format!("fileFormatVersion: 2\nguid: {guid}\nfolderAsset: yes\nDefaultImporter:\n{META_END}")
}

const META_END: &str =
    "  externalObjects: {}\n  userData: \n  assetBundleName: \n  assetBundleVariant: \n";

struct Writer {
    random: Random,
    text: String,
}

impl Writer {
    fn meta(&mut self, kind: Type, index: usize) -> String {
        let (importer, settings) = match kind {
            Type::Texture => ("TextureImporter", 100),
            Type::Sound => ("AudioImporter", 14),
            Type::Script => ("MonoImporter", 4),
            _ => ("NativeFormatImporter", 1),
        };
        self.text = format!("fileFormatVersion: 2\nguid: {}\n{importer}:\n", guid(kind, index));
        self.fields(settings);
        std::mem::take(&mut self.text) + META_END
    }

    fn asset(&mut self, kind: Type, index: usize) -> Vec<u8> {
        self.text = HEAD.into();
        let size = self.random.below(100);
        match kind {
            Type::Texture | Type::Sound => {
                return (0..4096).map(|_| self.random.below(256) as u8).collect();
            }
            Type::Script => self.script(index, 2 + size / 4),
            Type::Shader => {
                self.text = format!("Shader \"Game/S{index}\" {{\n#include \"UnityCG.cginc\"\n");
                self.text += &"    o.color = tex2D(_MainTex, i.uv) * _Tint;\n".repeat(20 + size);
            }
            Type::Material => {
                self.document(21, "Material", 90);
                self.pointers("m_Shader", Type::Shader, index, 1);
                self.pointers("m_Texture", Type::Texture, index * 2, 1 + size % 4);
            }
            Type::Animation => self.document(74, "AnimationClip", 100 + size * 25),
            Type::Data => self.behaviour(index, 10 + size),
            Type::Prefab => (0..1 + size * size / 800).for_each(|_| self.object(index)),
            Type::Scene => {
                for _ in 0..20 + size * 2 {
                    self.object(index * 40);
                    self.instance(index * 40);
                }
            }
        }
        std::mem::take(&mut self.text).into_bytes()
    }

    /// One in ten loads something, by a name that it is given.
    fn script(&mut self, index: usize, methods: usize) {
        self.text =
            format!("using UnityEngine;\n\npublic class Script_{index:04} : MonoBehaviour\n{{\n");
        for method in 0..methods {
            _ = write!(
                self.text,
                "    // Moves towards the target, and says when it is there.\n    \
                 public void Step{method}(Transform target, float speed)\n    {{\n        \
                 var offset = target.position - transform.position;\n        \
                 transform.position += offset.normalized * speed * Time.deltaTime;\n        \
                 if (offset.sqrMagnitude < 0.01f) Debug.Log($\"{{name}} is at \" + target.name);\n    }}\n\n"
            );
        }
        if index.is_multiple_of(10) {
            self.text += "    Sprite Icon(string path) => Resources.Load<Sprite>(path);\n";
        }
        self.text += "}\n";
    }

    fn object(&mut self, near: usize) {
        self.document(1, "GameObject", 10);
        self.document(4, "Transform", 9);
        self.document(33, "MeshFilter", 1);
        self.text += "  m_Mesh: {fileID: 10202, guid: 0000000000000000e000000000000000, type: 0}\n";
        self.document(23, "MeshRenderer", 32);
        self.pointers("m_Material", Type::Material, near, 1);
        self.behaviour(near, 8);
    }

    fn behaviour(&mut self, near: usize, fields: usize) {
        self.document(114, "MonoBehaviour", fields);
        self.pointers("m_Script", Type::Script, near, 1);
        let kind = [Type::Texture, Type::Sound, Type::Animation, Type::Data][self.random.below(4)];
        self.pointers("item", kind, near, 1);
    }

    fn instance(&mut self, near: usize) {
        let (prefab, id) = (self.pick(Type::Prefab, near), self.random.below(1 << 62));
        self.document(1001, "PrefabInstance", 1);
        self.text += "  m_Modification:\n    m_Modifications:\n";
        for change in 0..11 {
            _ = write!(
                self.text,
                "    - target: {{fileID: {id}, guid: {prefab},\n        type: 3}}\n      \
                 propertyPath: m_Local.{change}\n      value: 0\n      objectReference: {{fileID: 0}}\n"
            );
        }
        _ = writeln!(self.text, "  m_SourcePrefab: {{fileID: 100100000, guid: {prefab}, type: 3}}");
    }

    fn document(&mut self, class: u32, name: &str, fields: usize) {
        _ = write!(
            self.text,
            "--- !u!{class} &{}\n{name}:\n  m_CorrespondingSourceObject: {{fileID: 0}}\n  \
             m_PrefabInstance: {{fileID: 0}}\n  m_PrefabAsset: {{fileID: 0}}\n",
            self.random.below(1 << 62)
        );
        self.fields(fields);
    }

    fn fields(&mut self, count: usize) {
        const NAMES: [&str; 5] =
            ["Enabled", "LocalScale", "RenderingLayerMask", "Father", "Quality"];
        for field in 0..count {
            let value = match self.random.below(8) {
                0 => format!("{{x: {}, y: 0, z: 1}}", self.random.between(-99.0, 99.0)),
                1 => format!("{{fileID: {}}}", self.random.below(1 << 62)),
                small => small.to_string(),
            };
            _ = writeln!(self.text, "  m_{}{field}: {value}", NAMES[field % NAMES.len()]);
        }
    }

    fn pointers(&mut self, field: &str, kind: Type, near: usize, count: usize) {
        for _ in 0..count {
            let guid = self.pick(kind, near);
            _ = writeln!(self.text, "  {field}: {{fileID: 11500000, guid: {guid}, type: 3}}");
        }
    }

    /// An asset mostly uses a few that belong with it, and now and then any.
    fn pick(&mut self, kind: Type, near: usize) -> String {
        let count = TYPES[kind as usize].3;
        let spread = if self.random.below(4) == 0 { count } else { 30 };
        guid(kind, (near + self.random.below(spread)) % count)
    }
}
