//! Frames give the same results on any job system, however oddly it behaves.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use depgraph_core::{Atom, Context, Graph, Job, JobSystem, Pool, Rayon};

use crate::fixture::{COSTLY, Clockless, Outcome, graph_on};

fn mix(a: u64, b: u64) -> u64 {
    (a.rotate_left(23) ^ b).wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(1)
}

/// Layers of costly, cheap, pinned, on-change and splitting nodes, each hashing two inputs.
/// Every node calls `meanwhile`, as one that waits for something of the engine's would.
fn results(graph: &mut Graph, meanwhile: impl Fn() + Clone + Send + 'static) -> Vec<u64> {
    let mut atoms: Vec<Atom<u64>> = vec![graph.atom("seed", 1)];
    let mut layer = 0..1;
    for (width, cost) in
        [(6, COSTLY), (120, Duration::from_micros(2)), (9, COSTLY), (5, Duration::ZERO)]
    {
        for index in 0..width {
            let [a, b] = [index, index * 7 + 3].map(|i| atoms[layer.start + i % layer.len()]);
            let (own, meanwhile) = (graph.atom("own", index as u64), meanwhile.clone());
            let node = graph.node("node").cost(cost).reads(a).reads(b).writes(own);
            let node = match index % 5 {
                1 => node.on_change(),
                4 => node.pinned(),
                _ => node,
            };
            let body = move |f: &mut Context<'_>| {
                let sum = AtomicUsize::new(0);
                if cost == COSTLY && index % 2 == 0 {
                    f.parallel_for(100, 10, |range, _| _ = sum.fetch_add(range.sum(), Relaxed));
                }
                meanwhile();
                let inputs = mix(*f.get(a), *f.get(b));
                f.set(own, mix(mix(inputs, *f.get(own)), sum.into_inner() as u64));
            };
            node.add(body).unwrap();
            atoms.push(own);
        }
        layer = layer.end..atoms.len();
    }
    (0..5).for_each(|_| graph.run().unwrap());
    atoms.into_iter().map(|atom| *graph.get(atom).unwrap()).collect()
}

fn expected() -> Vec<u64> {
    results(&mut Graph::new(), || {})
}

/// A job system that is a queue and two behaviours.
struct Scripted {
    queue: Mutex<Vec<Job>>,
    offers: AtomicUsize,
    seed: Mutex<u64>,
    on_offer: fn(&Self, Job),
    on_wait: fn(&Self),
}

impl Scripted {
    fn new(seed: u64, on_offer: fn(&Self, Job), on_wait: fn(&Self)) -> Arc<Self> {
        let (queue, offers) = Default::default();
        Arc::new(Self { queue, offers, seed: Mutex::new(seed), on_offer, on_wait })
    }

    fn keep(&self, job: Job) {
        self.queue.lock().unwrap().push(job);
    }

    fn pick(&self) -> Option<Job> {
        let (mut queue, mut seed) = (self.queue.lock().unwrap(), self.seed.lock().unwrap());
        *seed = mix(*seed, 0);
        let index = ((*seed >> 32) as usize).checked_rem(queue.len())?;
        Some(queue.swap_remove(index))
    }

    fn drain(&self) {
        std::iter::from_fn(|| self.pick()).for_each(Job::run);
    }

    #[track_caller]
    fn check(self: &Arc<Self>, meanwhile: impl Fn() + Clone + Send + 'static) -> Graph {
        let mut graph = graph_on(Arc::clone(self));
        assert_eq!(results(&mut graph, meanwhile), expected());
        assert!(self.offers.load(Relaxed) > 0, "the hook was never used");
        graph
    }
}

impl JobSystem for Scripted {
    fn workers(&self) -> usize {
        4
    }

    fn offer(&self, job: Job) {
        self.offers.fetch_add(1, Relaxed);
        (self.on_offer)(self, job);
    }

    fn wait(&self) {
        (self.on_wait)(self);
    }
}

#[test]
fn hook_may_run_every_job_inline() {
    Scripted::new(0, |_, job| job.run(), |_| {}).check(|| {});
}

#[test]
fn hook_may_run_jobs_in_any_order_inside_its_wait() {
    for seed in 0..20 {
        let hook = Scripted::new(seed, Scripted::keep, Scripted::drain);
        hook.check(|| {});
        assert!(hook.pick().is_none(), "a pull that offered jobs must end in a wait");
    }
}

#[test]
fn hook_may_help_while_a_node_waits() {
    for seed in 0..20 {
        let hook = Scripted::new(seed, Scripted::keep, Scripted::drain);
        let helping = Arc::clone(&hook);
        hook.check(move || helping.drain());
    }
}

#[test]
fn job_may_run_after_its_frame_or_its_graph() -> Outcome {
    let hook = Scripted::new(0, Scripted::keep, |_| {});
    let mut graph = hook.check(|| {});
    let runs = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&runs);
    graph.node("count").cost(COSTLY).add(move |_| _ = counter.fetch_add(1, Relaxed))?;
    hook.pick().unwrap().run();
    assert_eq!(runs.load(Relaxed), 0);
    graph.run()?;
    drop(graph);
    hook.pick().unwrap().run();
    assert_eq!(runs.load(Relaxed), 1);
    Ok(())
}

#[test]
fn hook_may_drop_its_jobs_and_is_offered_more() -> Outcome {
    let hook = Scripted::new(0, |_, job| drop(job), |_| {});
    let mut graph = hook.check(|| {});
    let before = hook.offers.load(Relaxed);
    graph.run()?;
    assert!(hook.offers.load(Relaxed) > before);
    Ok(())
}

#[test]
fn hook_may_panic() {
    // Unlike `panic!`, this prints nothing.
    fn explode() {
        std::panic::resume_unwind(Box::new(()));
    }
    Scripted::new(0, |_, _| explode(), |_| {}).check(|| {});
    Scripted::new(0, |_, job| _ = std::thread::spawn(|| job.run()), |_| explode()).check(|| {});
}

#[test]
fn wait_may_return_before_the_jobs_do() {
    let hook = Scripted::new(0, |_, job| _ = std::thread::spawn(|| job.run()), |_| {});
    hook.check(std::thread::yield_now);
}

#[test]
fn pool_gives_the_same_results_on_any_worker_count() {
    for workers in [0, 1, 2, 8] {
        let pool = || Pool::new(workers).unwrap();
        assert_eq!(results(&mut graph_on(pool()), || {}), expected());
        assert_eq!(results(&mut graph_on(Clockless(pool())), std::thread::yield_now), expected());
    }
}

#[test]
fn rayon_gives_the_same_results_from_outside_and_inside_its_pool() {
    assert_eq!(results(&mut graph_on(Rayon::global()), || {}), expected());
    for workers in [1, 2, 8] {
        let pool = Arc::new(rayon::ThreadPoolBuilder::new().num_threads(workers).build().unwrap());
        let own = || graph_on(Clockless(Rayon::new(Arc::clone(&pool))));
        // Rayon runs other jobs on a thread that waits, as in a node's own `join`.
        let help = || _ = rayon::join(rayon::yield_now, rayon::yield_now);
        assert_eq!(results(&mut own(), || {}), expected());
        assert_eq!(pool.install(|| results(&mut own(), help)), expected());
        assert_eq!(pool.install(|| results(&mut graph_on(Rayon::global()), help)), expected());
    }
}

#[test]
fn nested_graphs_share_one_pool() -> Outcome {
    for workers in [2, 8] {
        let pool = Arc::new(Clockless(Pool::new(workers).unwrap()));
        let mut outer = graph_on(Arc::clone(&pool));
        let outputs = [(); 6].map(|()| outer.atom("output", Vec::new()));
        for output in outputs {
            let mut inner = graph_on(Arc::clone(&pool));
            let node = outer.node("level").cost(COSTLY).writes(output);
            node.add(move |f| f.set(output, results(&mut inner, || {})))?;
        }
        outer.run()?;
        for output in outputs {
            assert_eq!(outer.get(output)?, &expected());
        }
    }
    Ok(())
}
