//! The parts together: physics in a fixed step, a camera that does not shake, bullets that come and
//! go in mid-frame, a display that is redrawn on change, and a draw list.
//!
//! ```text
//! ammo 5
//! 1 drawn, the player at 0.0 and 0.0 from the camera
//! ammo 4
//! 2 drawn, the player at 0.4 and 0.0 from the camera
//! 2 drawn, the player at 1.1 and 0.0 from the camera
//! 1 drawn, the player at 2.8 and 0.0 from the camera
//! ```

use std::time::Duration;

use depgraph_core::{Attached, Context, Graph, Pool};
use depgraph_scene::glam::Vec3;
use depgraph_scene::{
    Follow, Representation, Scene, SceneNode, SceneParts, Transform, View, Viewer,
};

type Outcome = Result<(), Box<dyn std::error::Error>>;

/// Moves a node along x, by a tick's worth of a speed.
fn advance(f: &Context, scene: Attached<Scene>, node: SceneNode, speed: f32) -> Outcome {
    let (parts, seconds) = (f.parts(scene), f.period().unwrap_or_default().as_secs_f32());
    Ok(parts.set_translation(node, parts.translation(node)? + Vec3::X * speed * seconds)?)
}

fn fire(f: &Context, scene: Attached<Scene>, gun: SceneNode) -> Outcome {
    let bullet = f.queue(scene).spawn(None, Transform::from_matrix(f.parts(scene).world(gun)?))?;
    f.queue(scene).edit(move |scene| scene.set_representations(bullet, [Representation::new(2)]));
    let (step, mut ticks_left) = (f.step().ok_or("a gun fires in a step")?, 1);
    f.node("bullet").group(step).writes(scene.translation(bullet)).try_add(move |f| {
        if ticks_left == 0 {
            f.queue(scene).despawn(bullet);
            f.remove(f.this());
        }
        ticks_left -= 1;
        advance(f, scene, bullet, 500.0)
    })?;
    Ok(())
}

fn main() -> Outcome {
    let mut nodes = Scene::new();
    let player = nodes.spawn(None, Transform::IDENTITY)?;
    let gun = nodes.spawn(Some(player), Transform::from_translation(Vec3::Y))?;
    let camera = nodes.spawn(None, Transform::IDENTITY)?;
    nodes.set_representations(player, [Representation::new(1)])?;
    nodes.set_interpolated(player, true)?;

    let mut graph = Graph::new();
    graph.set_job_system(Pool::new(0)?)?;
    let step = graph.add_fixed_step("physics", Duration::from_secs(1) / 100, 4)?;
    let scene = graph.attach("scene", nodes)?;
    graph.get_mut(scene)?.set_fixed_step(Some(step))?;
    let (trigger, ammo) = (graph.atom("trigger", false), graph.atom("ammo", 5));

    let walk = graph.node("walk").group(step).writes(scene.translation(player));
    walk.try_add(move |f| advance(f, scene, player, 100.0))?;
    let shoot = graph.node("shoot").group(step).reads(trigger).writes(ammo);
    shoot.reads(scene.world(gun)).try_add(move |f| {
        if *f.get(trigger) {
            *f.get_mut(ammo) -= 1;
            fire(f, scene, gun)?;
        }
        Ok(())
    })?;
    // Outside the step, it follows the player as that is drawn.
    Follow::new(camera, player).offset(Vec3::Z * 5.0).add(graph.node("chase"), scene)?;

    let show = graph.node("display").reads(ammo).on_change();
    let display = show.add(move |f| println!("ammo {}", f.get(ammo)))?;
    let mut viewer = Viewer::new();
    graph.node("draw").reads(scene).depends_on(display).try_add(move |f| {
        let mut view = View::default();
        view.fraction = f.ticks(step)?.fraction;
        let mut seen = f.get(scene).view(&view, &mut viewer)?;
        let [x, eye] = [seen.world(player)?, seen.world(camera)?].map(|it| it.translation.x);
        println!(
            "{} drawn, the player at {x:.1} and {:.1} from the camera",
            seen.cull().count(),
            x - eye
        );
        Ok(())
    })?;

    for frame in 0..4 {
        graph.set_if_changed(trigger, frame == 1)?;
        graph.advance(step, Duration::from_millis(7 + 10 * u64::from(frame == 3)))?;
        graph.run()?;
    }
    Ok(())
}
