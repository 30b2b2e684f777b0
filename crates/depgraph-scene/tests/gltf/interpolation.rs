use std::f32::consts::FRAC_1_SQRT_2 as HALF;

use depgraph_scene::Transform;
use depgraph_scene::glam::{Quat, Vec3};
use depgraph_scene::gltf::{Model, Sample};

use crate::fixture::{File, assert_close, pose};

/// The rotation by `degrees` about z.
fn turn(degrees: f32) -> [f32; 4] {
    let (sine, cosine) = (degrees.to_radians() / 2.0).sin_cos();
    [0., 0., sine, cosine]
}

fn turning(from: [f32; 4], to: [f32; 4]) -> File {
    File::animating("rotation", "LINEAR", &[0., 1.], &[from, to].concat())
}

#[test]
fn step_holds_each_key_until_the_next() {
    let file =
        File::animating("scale", "STEP", &[1., 2., 3.], &[[1.; 3], [2.; 3], [5.; 3]].concat());
    let scales = [0., 1.99, 2., 2.99, 3., 9.].map(|time| file.at(time).scale.x);
    assert_eq!(scales, [1., 1., 2., 2., 5., 5.]);
}

#[test]
fn linear_follows_unevenly_spaced_keys() {
    let values = [0., 0., 0., 2., 4., 6., 2., 0., -2.];
    let file = File::animating("translation", "LINEAR", &[0., 1., 5.], &values);
    assert_close(file.at(0.25).translation, [0.5, 1., 1.5]);
    assert_close(file.at(2.).translation, [2., 3., 4.]);
}

#[test]
fn linear_rotation_turns_at_a_constant_rate() {
    assert_close(turning(turn(0.), turn(160.)).at(0.25).rotation, turn(40.));
    assert_close(turning(turn(0.), turn(1.)).at(0.25).rotation, turn(0.25));
}

#[test]
fn linear_rotation_takes_the_short_way() {
    assert_close(turning(turn(0.), turn(280.)).at(0.25).rotation, turn(-20.));
    assert_close(turning(turn(30.), turn(30.).map(|c| -c)).at(0.5).rotation, turn(30.));
}

#[test]
fn rotations_not_of_unit_length_are_kept_except_between_nearly_parallel_keys() {
    let rough = [0., 0., 0.707, 0.707];
    assert_eq!(turning(turn(0.), rough).at(1.).rotation.to_array(), rough);
    assert_eq!(turning(rough, rough).at(0.5).rotation.to_array(), rough);
    assert_close(turning([0., 0., 0., 1.01], [0., 0., 0., 1.02]).at(0.5).rotation, turn(0.));
}

#[test]
fn cubic_scales_tangents_by_the_time_between_keys() {
    // At a quarter of 2 s: 27/32 * 1 + 9/64 * 2 * 4 + 5/32 * 3 - 3/64 * 2 * -8.
    let values = [99., 1., 4., -8., 3., 99.].map(|x| [x, 0., 0.]).concat();
    let file = File::animating("translation", "CUBICSPLINE", &[1., 3.], &values);
    assert_eq!([0., 1.5, 3.].map(|time| file.at(time).translation.x), [1., 3.1875, 3.]);
}

#[test]
fn cubic_with_equal_keys_still_follows_its_tangents() {
    let values = [0., 1., 4., 0., 1., 0.].map(|x| [x; 3]).concat();
    assert_close(
        File::animating("scale", "CUBICSPLINE", &[0., 1.], &values).at(0.5).scale,
        [1.5; 3],
    );
}

#[test]
fn cubic_rotation_is_normalized_and_never_flipped() {
    let halfway = |to| {
        let values = [[0.; 4], turn(0.), [0.; 4], [0.; 4], to, [0.; 4]].concat();
        File::animating("rotation", "CUBICSPLINE", &[0., 1.], &values).at(0.5).rotation
    };
    assert_close(halfway(turn(180.)), [0., 0., HALF, HALF]);
    assert_close(halfway(turn(280.)), turn(140.));
    assert_eq!(halfway([0., 0., 0., -1.]), Quat::IDENTITY);
}

#[test]
fn time_is_clamped_and_nan_is_the_start() {
    let file = File::sliding();
    let times = [f32::NAN, f32::NEG_INFINITY, -1., 3., f32::INFINITY];
    assert_eq!(times.map(|time| file.at(time).translation.x), [0., 0., 0., 2., 2.]);
}

#[test]
fn keys_before_time_zero_shape_the_start() {
    let file = File::animating("scale", "LINEAR", &[-1., 1.], &[[0.; 3], [4.; 3]].concat());
    assert_close(file.at(-1.).scale, [2.; 3]);
}

#[test]
fn duplicate_key_times_make_a_jump() {
    let values = [0., 1., 5., 7.].map(|x| [x; 3]).concat();
    let file = File::animating("scale", "LINEAR", &[0., 1., 1., 2.], &values);
    assert_eq!([0.5, 1., 1.5].map(|time| file.at(time).scale.x), [0.5, 5., 6.]);
}

#[test]
fn a_single_key_holds_for_all_time() {
    assert_close(File::animating("scale", "LINEAR", &[3.], &[2.; 3]).at(1.).scale, [2.; 3]);
    let cubic = [[9.; 3], [2.; 3], [9.; 3]].concat();
    assert_close(File::animating("scale", "CUBICSPLINE", &[0.], &cubic).at(1.).scale, [2.; 3]);
}

/// Three channels on two timelines, and a constant.
fn busy() -> Model {
    let mut file = File::sliding();
    file.animate(0, "rotation", "LINEAR", &[0., 2.], &[turn(10.), turn(100.)].concat());
    file.animate(1, "scale", "STEP", &[0., 0.5, 4.], &[[1.; 3], [2.; 3], [3.; 3]].concat());
    file.animate(0, "scale", "LINEAR", &[0., 2.], &[5.; 6]);
    file.import().unwrap()
}

#[test]
fn only_targeted_parts_are_overwritten() {
    let expected = Transform::new(Vec3::new(0., 0., 7.), Quat::IDENTITY, Vec3::splat(2.));
    assert_eq!(pose(&busy(), 1.)[1], expected);
}

#[test]
fn targets_past_the_end_of_the_slice_are_ignored() {
    let (model, mut locals) = (busy(), [Transform::IDENTITY]);
    model.clips()[0].sample(1., &mut locals);
    assert_eq!(locals[0], pose(&model, 1.)[0]);
}

#[test]
fn sample_each_visits_every_target_once() {
    let mut samples = Vec::new();
    busy().clips()[0].sample_each(9., |node, sample| samples.push((node, sample)));
    assert_eq!(samples.len(), 4);
    assert!(samples.contains(&(0, Sample::Translation(Vec3::new(2., 4., 6.)))));
    assert!(samples.contains(&(0, Sample::Rotation(Quat::from_array(turn(100.))))));
    assert!(samples.contains(&(0, Sample::Scale(Vec3::splat(5.)))));
    assert!(samples.contains(&(1, Sample::Scale(Vec3::splat(3.)))));
}

#[test]
fn a_sample_does_not_depend_on_earlier_ones_or_on_the_thread() {
    let model = busy();
    let time = |step: usize| step as f32 * 0.1;
    let forward: Vec<_> = (0..50).map(|step| pose(&model, time(step))).collect();
    std::thread::scope(|scope| {
        scope.spawn(|| {
            let mut locals = model.template().locals().to_vec();
            for step in (0..50).map(|i| i * 37 % 50) {
                model.clips()[0].sample(time(step), &mut locals);
                assert_eq!(locals, forward[step]);
            }
        });
    });
}

#[test]
fn slerp_gives_the_same_bits_on_every_target() {
    let rotation = turning([0.5, 0.5, 0.5, 0.5], [0., 0.6, 0., 0.8]).at(0.3).rotation;
    assert_close(rotation, [0.369992, 0.568576, 0.369992, 0.634770]);
    let bits = [0x3ebd_6f9e, 0x3f11_8e2d, 0x3ebd_6f9e, 0x3f22_804c];
    assert_eq!(rotation.to_array().map(f32::to_bits), bits);
}
