//! 10,000 agents think in turn, shout for help, and stop while the game is paused. One of them waits for
//! a path search on another thread.
//!
//! ```text
//! frame 0: 1000 thoughts, 10 shouts heard
//! frame 1: 2000 thoughts, 20 shouts heard
//! frame 2: 2000 thoughts, 20 shouts heard, paused
//! the scout has a path of 37 steps
//! frame 3: 2000 thoughts, 20 shouts heard, paused
//! frame 4: 3000 thoughts, 30 shouts heard
//! frame 5: 4000 thoughts, 40 shouts heard
//! ```

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{sync::mpsc, thread};

use depgraph_core::{Graph, Pool};

static THOUGHTS: AtomicUsize = AtomicUsize::new(0);

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut graph = Graph::new();
    graph.set_job_system(Pool::new(0)?)?;
    let (agents, is_paused) = (graph.add_set("agents")?, graph.atom("paused", false));
    let (shouts, heard) = (graph.events::<usize>("shouts"), graph.atom("heard", 0));
    graph.run_if(agents, is_paused, |is_paused| !is_paused)?;

    for agent in 0..10_000 {
        graph.node("think").in_set(agents).every(10).writes(shouts).add(move |f| {
            THOUGHTS.fetch_add(1, Relaxed);
            if agent % 1000 < 10 {
                f.send(shouts, agent);
            }
        })?;
    }
    graph.node("listen").reads(shouts).writes(heard).on_change().add(move |f| {
        *f.get_mut(heard) += f.receive(shouts).count();
    })?;

    let (sender, paths) = mpsc::channel::<Vec<u32>>();
    let scout = graph.node("scout").on_change().add(move |_| {
        paths.try_iter().for_each(|path| println!("the scout has a path of {} steps", path.len()));
    })?;

    for frame in 0..6 {
        let pauses = (2..4).contains(&frame);
        graph.set_if_changed(is_paused, pauses)?;
        graph.run()?;
        let (thoughts, state) = (THOUGHTS.load(Relaxed), if pauses { ", paused" } else { "" });
        println!("frame {frame}: {thoughts} thoughts, {} shouts heard{state}", graph.get(heard)?);
        if frame == 2 {
            let (sender, handle) = (sender.clone(), graph.wake_handle(scout)?);
            let search =
                thread::spawn(move || sender.send((0..37).collect()).map(|()| handle.wake()));
            // A game would not wait. This one does, so that it prints the same each time.
            search.join().expect("the search does not panic")?;
        }
    }
    Ok(())
}
