//! Frustums.

use depgraph_scene::glam::camera::rh::proj::{directx, opengl};
use depgraph_scene::glam::camera::rh::view::look_to_mat4;
use depgraph_scene::glam::{BVec3, Mat4, Vec3, Vec4};
use depgraph_scene::{Aabb, Depth, Frustum};

fn point(at: Vec3) -> Aabb {
    Aabb::new(at, at)
}

fn corners(aabb: Aabb) -> impl Iterator<Item = Vec3> {
    let ends = |n: u8| BVec3::new(n & 1 != 0, n & 2 != 0, n & 4 != 0);
    (0..8).map(move |n| Vec3::select(ends(n), aabb.max, aabb.min))
}

fn ahead() -> Frustum {
    Frustum::from_matrix(directx::perspective(1.0, 1.0, 1.0, 100.0), Depth::ZeroToOne).unwrap()
}

#[test]
fn a_box_with_a_nan_or_inside_out_is_unseen() {
    let good = point(Vec3::NEG_Z * 5.0);
    assert!(ahead().intersects(good));
    for axis in 0..3 {
        let (mut low, mut high, mut inverted) = (good, good, good);
        (low.min[axis], high.max[axis]) = (f32::NAN, f32::NAN);
        inverted.min[axis] += 0.5;
        for bad in [low, high, inverted] {
            assert!(!ahead().intersects(bad), "{bad:?}");
        }
    }
}

#[test]
fn a_box_around_the_whole_frustum_is_in_view() {
    for reach in [1e3, f32::MAX, f32::INFINITY] {
        assert!(ahead().intersects(Aabb::new(Vec3::splat(-reach), Vec3::splat(reach))));
    }
}

#[test]
fn every_kind_of_projection_keeps_what_lands_in_clip_space() {
    let view = look_to_mat4(Vec3::new(1.0, 2.0, 3.0), Vec3::new(0.48, -0.6, 0.64), Vec3::Y);
    for (projection, depth) in [
        (directx::perspective(1.0, 1.5, 2.0, 9.0), Depth::ZeroToOne),
        (directx::perspective(1.0, 1.5, 9.0, 2.0), Depth::ZeroToOne),
        (directx::perspective_infinite(1.0, 1.5, 2.0), Depth::ZeroToOne),
        (directx::perspective_infinite_reverse(1.0, 1.5, 2.0), Depth::ZeroToOne),
        (directx::orthographic(-3.0, 5.0, -2.0, 4.0, -1.0, 9.0), Depth::ZeroToOne),
        (opengl::perspective(1.0, 1.5, 2.0, 9.0), Depth::MinusOneToOne),
        (opengl::orthographic(-3.0, 5.0, -2.0, 4.0, -1.0, 9.0), Depth::MinusOneToOne),
    ] {
        let (frustum, mut seen) = (Frustum::from_matrix(projection * view, depth).unwrap(), 0);
        assert_eq!(Frustum::from_planes(frustum.planes()), Ok(frustum));
        for n in 0..27_000 {
            let at = Vec3::from([n % 30, n / 30 % 30, n / 900].map(|it| it as f32 - 14.7));
            let clip = projection * view * at.extend(1.0);
            let above = if depth == Depth::ZeroToOne { clip.z } else { clip.z + clip.w };
            let inside = (clip.w - clip.x.abs().max(clip.y.abs()).max(clip.z)).min(above);
            if inside.abs() > 1e-4 {
                assert_eq!(frustum.intersects(point(at)), inside > 0.0, "{at} in {projection}");
                seen += usize::from(inside > 0.0);
            }
            let aabb = Aabb::new(at, at + Vec3::new(1.0, 3.0, 2.0));
            let hides = |plane: &Vec4| corners(aabb).all(|it| plane.dot(it.extend(1.0)) < 0.0);
            assert_eq!(frustum.intersects(aabb), !frustum.planes().iter().any(hides), "{aabb:?}");
        }
        assert!(seen > 100);
    }
}

#[test]
fn a_camera_far_from_the_origin_is_not_degenerate() {
    let eye = Vec3::new(3e7, 0.0, 4e7);
    let forward = Vec3::new(0.6, 0.0, 0.8);
    let matrix = directx::perspective_infinite(1.0, 1.0, 0.1) * look_to_mat4(eye, forward, Vec3::Y);
    let frustum = Frustum::from_matrix(matrix, Depth::ZeroToOne).unwrap();
    assert!(frustum.intersects(point(eye + forward * 500.0)));
    assert!(!frustum.intersects(point(eye - forward * 500.0)));
}

#[test]
fn a_matrix_that_is_degenerate_or_not_finite_is_refused_by_name() {
    let message = |matrix| Frustum::from_matrix(matrix, Depth::ZeroToOne).unwrap_err().to_string();
    let camera = directx::perspective(1.0, 1.0, 1.0, 100.0);
    assert!(message(Mat4::NAN).contains("NaN"));
    assert!(message(Mat4::from_scale(Vec3::INFINITY)).contains("infinity"));
    assert!(message(Mat4::ZERO).contains("degenerate"));
    assert!(message(Mat4::from_cols_array(&[0.3; 16])).contains("degenerate"));
    for axis in Vec3::AXES {
        assert!(message(camera * Mat4::from_scale(Vec3::ONE - axis)).contains("degenerate"));
    }
    assert!(Frustum::from_planes([Vec4::NAN; 6]).unwrap_err().message().contains("plane 0"));
}
