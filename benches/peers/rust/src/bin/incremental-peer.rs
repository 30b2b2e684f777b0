//! `incremental`: a variable for each source, and an observer on each node that nothing reads.
//!
//! Its nodes hold their values themselves, so it touches no user object. The third argument says
//! how a node takes its inputs: `map` (`map` to `map5`) or `fold`.

use contender::graph::{Workload, mix};
use contender::serve;
use incremental::{Incr, IncrState};

fn map(base: u64, inputs: &[Incr<u64>]) -> Incr<u64> {
    let work = move |values: &[u64]| mix(values.iter().fold(base, |a, b| a.wrapping_add(*b)));
    match inputs {
        [a] => a.map(move |&a| work(&[a])),
        [a, b] => a.map2(b, move |&a, &b| work(&[a, b])),
        [a, b, c] => a.map3(b, c, move |&a, &b, &c| work(&[a, b, c])),
        [a, b, c, d] => a.map4(b, c, d, move |&a, &b, &c, &d| work(&[a, b, c, d])),
        [a, b, c, d, e] => a.map5(b, c, d, e, move |&a, &b, &c, &d, &e| work(&[a, b, c, d, e])),
        _ => panic!("a node has 1 to 5 inputs"),
    }
}

/// The last step mixes, so that no second node is needed for that.
fn fold(state: &IncrState, base: u64, inputs: Vec<Incr<u64>>) -> Incr<u64> {
    let (count, mut step) = (inputs.len(), 0);
    state.fold(inputs, base, move |sum, &value| {
        step = (step + 1) % count;
        if step == 0 { mix(sum.wrapping_add(value)) } else { sum.wrapping_add(value) }
    })
}

fn main() {
    let Workload { tasks, frames } = Workload::from_arguments();
    let folds = std::env::args().nth(3).expect("an option") == "fold";
    let state = IncrState::new();
    let mut sources = vec![None; tasks.len()];
    let mut nodes: Vec<Option<Incr<u64>>> = vec![None; tasks.len()];
    let mut is_read = vec![false; tasks.len()];
    for task in &tasks {
        let (id, base) = (task.id as usize, u64::from(task.id));
        task.inputs.iter().for_each(|&input| is_read[input as usize] = true);
        let inputs: Vec<_> =
            task.inputs.iter().flat_map(|&at| nodes[at as usize].clone()).collect();
        nodes[id] = Some(match inputs[..] {
            [] => sources[id].insert((base, state.var(mix(base)))).1.watch(),
            _ if folds => fold(&state, base, inputs),
            _ => map(base, &inputs),
        });
    }
    let nodes: Vec<_> = nodes.into_iter().flatten().collect();
    let ends = nodes.iter().zip(is_read).filter(|(_, is_read)| !is_read);
    let _observers: Vec<_> = ends.map(|(node, _)| node.observe()).collect();

    serve(
        sources,
        |sources, frame| {
            for &id in &frames[frame].changes {
                let (base, variable) = sources[id as usize].as_mut().expect("a source");
                *base += 1;
                variable.set(mix(*base));
            }
            state.stabilise();
        },
        |_| {
            let (observers, before): (Vec<_>, _) =
                (nodes.iter().map(Incr::observe).collect(), state.stats().recomputed);
            state.stabilise();
            assert_eq!(state.stats().recomputed, before, "the frames left work undone");
            observers.iter().map(|observer| observer.value() >> 32).collect()
        },
    );
}
