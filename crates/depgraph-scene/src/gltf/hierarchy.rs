//! From glTF nodes to a template.

use alloc::{string::String, vec, vec::Vec};

use glam::{Affine3A, Quat, Vec3};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::document::Document;
use super::error::{Error, Place, refuse};
use super::json::{self, Real, Whole};
use crate::{math::Transform, tree::Template};

#[derive(Default, Deserialize)]
#[serde(expecting = "a node object")]
struct Node<'a> {
    #[serde(borrow)]
    name: Option<&'a RawValue>,
    children: Option<Vec<Option<Whole>>>,
    matrix: Option<Vec<Real>>,
    translation: Option<Vec<Real>>,
    rotation: Option<Vec<Real>>,
    scale: Option<Vec<Real>>,
}

#[derive(Default, Deserialize)]
#[serde(expecting = "a scene object")]
struct Scene {
    nodes: Option<Vec<Option<Whole>>>,
}

/// The template, and each node's name.
pub(super) fn import(document: &Document) -> Result<(Template, Vec<Option<String>>), Error> {
    let nodes = &document.nodes;
    let mut parents = vec![None; nodes.len()];
    let mut locals = Vec::with_capacity(nodes.len());
    let mut names = Vec::with_capacity(nodes.len());
    let mut shared = None;
    for index in 0..nodes.len() {
        let node: Node = nodes.get_or_default(index)?;
        locals.push(node.local().at(format_args!("node {index}"))?);
        names.push(json::name(node.name));
        for Whole(child) in node.children.into_iter().flatten().flatten() {
            nodes.check(child).at(format_args!("node {index}: children"))?;
            if let Some(other) = parents[child].replace(index).filter(|&other| other != index) {
                shared.get_or_insert((child, other, index));
            }
        }
    }
    let template = Template::new(parents.into_iter().zip(locals)).map_err(Error::format)?;
    if let Some((child, first, second)) = shared {
        // An edge back into a tree makes a second parent too, but there the cycle is the fault.
        let mut parents = template.parents().to_vec();
        parents[child] = Some(first);
        Template::new(parents.into_iter().map(|parent| (parent, Transform::IDENTITY)))
            .map_err(Error::format)?;
        refuse!("node {child} has two parents, nodes {first} and {second}; give each its own copy");
    }
    check_scenes(document)?;
    Ok((template, names))
}

/// Scenes are not imported, but a root that does not exist means that nodes were lost.
fn check_scenes(document: &Document) -> Result<(), Error> {
    for index in 0..document.scenes.len() {
        let scene: Scene = document.scenes.get_or_default(index)?;
        for Whole(root) in scene.nodes.into_iter().flatten().flatten() {
            document.nodes.check(root).at(format_args!("scene {index}"))?;
        }
    }
    Ok(())
}

impl Node<'_> {
    fn local(&self) -> Result<Transform, Error> {
        if let Some(matrix) = numbers::<16>("matrix", &self.matrix)? {
            let [x, y, z, w] = [0, 4, 8, 12].map(|i| Vec3::from_slice(&matrix[i..]).into());
            let local = Transform::from_matrix(Affine3A::from_cols(x, y, z, w));
            if !local.scale.is_finite() {
                refuse!("the scale of its matrix is not a finite 32-bit float");
            }
            return Ok(local);
        }
        Ok(Transform::new(
            numbers("translation", &self.translation)?.map_or(Vec3::ZERO, Vec3::from_array),
            numbers("rotation", &self.rotation)?.map_or(Quat::IDENTITY, Quat::from_array),
            numbers("scale", &self.scale)?.map_or(Vec3::ONE, Vec3::from_array),
        ))
    }
}

/// An empty array counts as absent.
fn numbers<const N: usize>(key: &str, list: &Option<Vec<Real>>) -> Result<Option<[f32; N]>, Error> {
    match list.as_deref().unwrap_or_default() {
        [] => Ok(None),
        list if list.len() == N => Ok(Some(core::array::from_fn(|i| list[i].0))),
        list => refuse!("{key} has {} numbers, but needs {N}", list.len()),
    }
}
