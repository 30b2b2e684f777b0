//! `depgraph pose`: the world transform of each node of a glTF file.

use std::io::{self, Write};
use std::path::PathBuf;

use depgraph_scene::glam::{Affine3A, Mat4};
use depgraph_scene::gltf::{Clip, Model};
use depgraph_scene::{Error, Scene, Template, Transform};
use serde::Serialize;

use crate::Failure;
use crate::report::{Report, printable};

/// One longer name does not widen every row.
const WIDEST_NAME: usize = 48;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A .gltf or .glb file
    file: PathBuf,
    /// The animation to play, by its glTF index [default: the rest pose]
    #[arg(long, value_name = "INDEX", allow_negative_numbers = true)]
    animation: Option<usize>,
    /// The time in the animation, clamped to its duration [default: 0]
    #[arg(long, value_name = "SECONDS", requires = "animation")]
    #[arg(allow_hyphen_values = true, value_parser = seconds)]
    time: Option<f32>,
}

#[derive(Serialize)]
pub(crate) struct Pose {
    /// Column-major, by glTF node index.
    world: Vec<[f32; 16]>,
    #[serde(skip)]
    model: Model,
}

pub(crate) fn run(args: &Args) -> Result<Pose, Failure> {
    let file = args.file.display();
    let model = Model::open(&args.file)?;
    let template = model.template();
    let mut locals = template.locals().to_vec();
    if let Some(index) = args.animation {
        let clips = model.clips();
        let clip = clips
            .get(index)
            .ok_or_else(|| format!("{file}: there is no animation {index}; {}", choices(clips)))?;
        clip.sample(args.time.unwrap_or(0.0), &mut locals);
    }
    let worlds = worlds(template, locals)?;
    if let Some(node) = template.parents_first().iter().find(|&&node| !worlds[node].is_finite()) {
        return Err(format!(
            "{file}: node {node}: its world transform overflows 32-bit floats and is not finite; \
             check its scale and translation, and its ancestors'"
        )
        .into());
    }
    let world = worlds.into_iter().map(|world| Mat4::from(world).to_cols_array()).collect();
    Ok(Pose { world, model })
}

fn worlds(template: &Template, locals: Vec<Transform>) -> Result<Vec<Affine3A>, Error> {
    let mut scene = Scene::new();
    let nodes = scene.instantiate(template, None)?;
    scene.set_locals(nodes.iter().copied().zip(locals))?;
    let scene = scene.checkpoint();
    nodes.into_iter().map(|node| scene.world(node)).collect()
}

fn seconds(text: &str) -> Result<f32, &'static str> {
    let seconds = text.parse().ok().filter(|seconds: &f32| !seconds.is_nan());
    seconds.ok_or("expected a number of seconds, such as 0.5")
}

fn choices(clips: &[Clip]) -> String {
    if clips.is_empty() {
        return "the file has no animations, so leave out --animation".into();
    }
    let lines = clips.iter().enumerate().map(|(index, clip)| {
        let name = printable(clip.name().unwrap_or("-"));
        format!("\n  {index}  {name} ({} s)", clip.duration())
    });
    format!("choose one of:{}", lines.collect::<String>())
}

impl Report for Pose {
    fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        let name = |node| printable(self.model.node_name(node).unwrap_or("-"));
        let widths = (0..self.world.len()).map(|node| name(node).chars().count());
        let width = widths.fold("name".len(), usize::max).min(WIDEST_NAME);
        let mut row = |index: &str, name: &str, parent: &str, [x, y, z]: [String; 3]| {
            writeln!(out, "{index:>5}  {name:<width$}  {parent:>6}  {x:>11}  {y:>11}  {z:>11}")
        };
        row("index", "name", "parent", ["x", "y", "z"].map(String::from))?;
        for (node, parent) in self.model.template().parents().iter().enumerate() {
            let parent = parent.map_or("-".into(), |parent| parent.to_string());
            let position = [12, 13, 14].map(|i| coordinate(self.world[node][i]));
            row(&node.to_string(), &name(node), &parent, position)?;
        }
        Ok(())
    }
}

/// Rounding noise would otherwise show as `-0.0000`.
fn coordinate(value: f32) -> String {
    format!("{:.4}", if value.abs() < 0.00005 { 0.0 } else { value })
}
