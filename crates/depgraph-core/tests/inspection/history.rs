//! Captures, and the profiler.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use depgraph_core::capture::{Capture, Obstacle};
use depgraph_core::{ErrorKind, Graph, Node, Profiler};
use insta::assert_snapshot;

use crate::fixture::{COSTLY, Outcome, Rendezvous, idle, kind, threaded};

fn name(capture: &Capture, index: impl Into<Option<u32>>) -> &str {
    index.into().map_or("-", |index| &capture.nodes[index as usize].name)
}

#[test]
fn capture_has_the_graph_and_the_last_frames() -> Outcome {
    let mut graph = Graph::new();
    graph.set_history(2)?;
    let car = graph.atom("car", 0);
    let drive = graph.node("drive").writes(car).pinned().add(move |f| f.set(car, 1))?;
    let camera = graph.node("camera").reads(car).on_change().add(|_| {})?;
    let shake = graph.node("shake").depends_on(camera).depends_on(camera).add(|_| {})?;
    graph.close_loop("rig", camera, shake, 2)?;
    let (spark, asleep) = (idle(&mut graph, "spark"), idle(&mut graph, "asleep"));
    graph.set_caller(spark, Some(drive))?;
    graph.lock(asleep)?;
    (0..3).try_for_each(|_| graph.run())?;
    graph.remove(spark)?;
    idle(&mut graph, "heir");
    graph.run()?;

    let (capture, mut text) = (graph.capture(), String::new());
    for node in &capture.nodes {
        let notes = [
            (node.is_on_change, " on change"),
            (node.is_pinned, " pinned"),
            (node.is_removed, " removed"),
        ];
        let notes: String = notes.iter().filter(|note| note.0).map(|note| note.1).collect();
        text +=
            &format!("{:?} {} in {}{notes}\n", node.kind, node.name, name(&capture, node.group));
    }
    for edge in &capture.edges {
        text += &format!(
            "{} -> {}: {:?}\n",
            name(&capture, edge.from),
            name(&capture, edge.to),
            edge.kind
        );
    }
    for frame in &capture.frames {
        text += &format!(
            "frame {}, unsettled {}\n",
            frame.number,
            name(&capture, frame.unsettled.first().copied())
        );
        for run in &frame.runs {
            let [node, by, through] =
                [Some(run.node), run.by, run.through].map(|it| name(&capture, it));
            text += &format!("  {node}: {:?} by {by} through {through}\n", run.reason);
            assert!(
                frame.start_ns <= run.start_ns
                    && run.start_ns + run.duration_ns <= frame.start_ns + frame.duration_ns
            );
        }
        for skip in &frame.skips {
            text += &format!("  not {}: {:?}\n", name(&capture, skip.node), skip.reason);
        }
    }
    assert_snapshot!(text, @"
    Atom car in -
    Node drive in - pinned
    Node camera in rig on change
    Node shake in rig
    Loop rig in -
    Node asleep in -
    Node heir in -
    Node spark in - removed
    car -> camera: Read
    drive -> car: Write
    camera -> shake: Depend
    shake -> camera: Feedback
    frame 2, unsettled rig
      drive: EveryFrame by - through -
      spark: EveryFrame by - through -
      camera: Changed by shake through -
      shake: EveryFrame by - through -
      camera: Changed by shake through -
      shake: EveryFrame by - through -
      not asleep: Locked
    frame 3, unsettled rig
      drive: EveryFrame by - through -
      heir: EveryFrame by - through -
      camera: Changed by shake through -
      shake: EveryFrame by - through -
      camera: Changed by shake through -
      shake: EveryFrame by - through -
      not asleep: Locked
    ");
    Ok(())
}

#[test]
fn runs_have_their_worker_and_their_time() -> Outcome {
    let (mut graph, together) = (threaded(2), Rendezvous::of(2));
    graph.set_history(1)?;
    for together in [together.clone(), together] {
        graph.node("half").cost(COSTLY).add(move |_| {
            together.meet();
            std::thread::sleep(COSTLY);
        })?;
    }
    graph.run()?;
    let capture = graph.capture();
    let [a, b] = capture.frames[0].runs[..] else { panic!("{capture:?}") };
    assert!(capture.workers == 2 && a.worker + b.worker == 1);
    assert!(a.duration_ns.min(b.duration_ns) >= COSTLY.as_nanos() as u64);
    Ok(())
}

#[test]
fn failure_in_a_tick_names_what_it_held_back() -> Outcome {
    let mut graph = Graph::new();
    graph.set_history(1)?;
    let step = graph.add_fixed_step("physics", Duration::from_secs(1), 2)?;
    let broken = graph.node("broken").group(step).add(|f| f.fail("no"))?;
    graph.node("behind").group(step).depends_on(broken).add(|_| {})?;
    graph.advance(step, Duration::from_secs(2))?;
    graph.run().unwrap_err();
    let capture = graph.capture();
    let [skip] = capture.frames[0].skips[..] else { panic!("{capture:?}") };
    assert_eq!(
        (name(&capture, skip.node), skip.reason, name(&capture, skip.by)),
        ("behind", Obstacle::Failure, "broken")
    );
    assert_eq!(capture.frames[0].runs.len(), 2);
    Ok(())
}

#[test]
fn history_is_empty_when_off_and_is_set_only_between_frames() -> Outcome {
    let mut graph = Graph::new();
    idle(&mut graph, "node");
    graph.set_history(5)?;
    (0..3).try_for_each(|_| graph.run())?;
    graph.set_history(1)?;
    assert_eq!(graph.capture().frames.iter().map(|frame| frame.number).collect::<Vec<_>>(), [2]);
    graph.set_history(0)?;
    graph.run()?;
    assert!(graph.capture().frames.is_empty() && graph.capture().nodes.len() == 1);
    graph.begin()?;
    let refused = [
        graph.set_history(1),
        graph.set_audit(true),
        graph.set_shuffle(None),
        graph.set_profiler(None),
    ];
    assert_eq!(refused.map(kind), [ErrorKind::Invalid; 4]);
    graph.end()
}

struct Listener(Arc<Mutex<Vec<String>>>);

impl Profiler for Listener {
    fn begin(&self, _: Node, name: &str, worker: usize) {
        self.0.lock().unwrap().push(format!("begin {name} on {worker}"));
    }

    fn end(&self, _: Node, name: &str, _: usize) {
        self.0.lock().unwrap().push(format!("end {name}"));
        assert_ne!(name, "first", "a profiler's panic must not stop the frame");
    }
}

#[test]
fn profiler_hears_of_each_run_and_of_a_failed_one_too() -> Outcome {
    let (mut graph, heard) = (Graph::new(), Arc::default());
    graph.set_profiler(Some(Box::new(Listener(Arc::clone(&heard)))))?;
    idle(&mut graph, "first");
    graph.node("second").add(|f| f.fail("no"))?;
    graph.run().unwrap_err();
    graph.set_profiler(None)?;
    graph.run().unwrap_err();
    assert_eq!(
        *heard.lock().unwrap(),
        ["begin first on 0", "end first", "begin second on 0", "end second"]
    );
    Ok(())
}
