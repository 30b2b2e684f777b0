//! The real executor under loom's model checker. Nodes share loom cells, so a missing ordering
//! between two of them is reported as a race.
//!
//! `RUSTFLAGS="--cfg loom" cargo test -p depgraph-core --release --test loom --target-dir target/loom`
#![cfg(loom)]
#![allow(unsafe_code)]

use std::sync::{Arc, Mutex};
use std::time::Duration;

use depgraph_core::{Graph, Job, JobSystem, Node};
use loom::{cell::UnsafeCell, thread};

const COSTLY: Duration = Duration::from_millis(1);

#[derive(Default)]
struct Cell(UnsafeCell<u32>);

// SAFETY: loom runs one thread at a time, and panics on an access that is not ordered.
unsafe impl Sync for Cell {}

impl Cell {
    fn get(&self) -> u32 {
        // SAFETY: as for `Sync`.
        self.0.with(|value| unsafe { *value })
    }

    fn add(&self, amount: u32) {
        // SAFETY: as for `Sync`.
        self.0.with_mut(|value| unsafe { *value += amount });
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Wait {
    Returns,
    Joins,
    /// Runs the jobs that got no thread.
    Helps,
}

/// Loom cannot see the standard mutex, so the hook adds no ordering that the executor lacks.
struct Hook {
    wait: Wait,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    spare_threads: usize,
    threads: Vec<thread::JoinHandle<()>>,
    kept: Vec<Job>,
    helped: usize,
}

impl Hook {
    fn join(&self) {
        let next = || self.state.lock().unwrap().threads.pop();
        std::iter::from_fn(next).for_each(|thread| thread.join().unwrap());
    }

    fn take_kept(&self) -> Option<Job> {
        self.state.lock().unwrap().kept.pop()
    }
}

impl JobSystem for Hook {
    fn workers(&self) -> usize {
        2
    }

    fn offer(&self, job: Job) {
        let mut state = self.state.lock().unwrap();
        if state.spare_threads == 0 {
            return state.kept.push(job);
        }
        state.spare_threads -= 1;
        drop(state);
        let thread = spawn(job);
        self.state.lock().unwrap().threads.push(thread);
    }

    fn wait(&self) {
        match self.wait {
            Wait::Returns => {}
            Wait::Joins => self.join(),
            Wait::Helps => {
                while let Some(job) = self.take_kept() {
                    self.state.lock().unwrap().helped += 1;
                    job.run();
                }
            }
        }
    }
}

/// Loom's default stack is too small for a job's batch.
fn spawn(job: Job) -> thread::JoinHandle<()> {
    thread::Builder::new().stack_size(1 << 16).spawn(|| job.run()).unwrap()
}

/// Explores the interleavings of `test`, whose first `threads` jobs each get a thread.
fn check(wait: Wait, threads: usize, test: fn(&mut Graph, &Hook)) {
    let mut model = loom::model::Builder::new();
    model.preemption_bound.get_or_insert(2);
    model.max_branches = 100_000;
    model.check(move || {
        let body = move || {
            let state = Mutex::new(State { spare_threads: threads, ..State::default() });
            let (hook, mut graph) = (Arc::new(Hook { wait, state }), Graph::new());
            graph.set_job_system(Arc::clone(&hook)).unwrap();
            test(&mut graph, &hook);
            drop(graph);
            hook.join();
        };
        thread::Builder::new().stack_size(1 << 16).spawn(body).unwrap().join().unwrap();
    });
}

type Adder = (Node, Arc<Cell>);

/// A node that adds one more than the sum of its inputs to its own cell.
fn adder(graph: &mut Graph, cost: Duration, inputs: &[&Adder]) -> Adder {
    let cell = Arc::new(Cell::default());
    let own = Arc::clone(&cell);
    let cells: Vec<_> = inputs.iter().map(|input| Arc::clone(&input.1)).collect();
    let node = inputs.iter().fold(graph.node("adder").cost(cost), |node, on| node.depends_on(on.0));
    let body = node.add(move |_| own.add(1 + cells.iter().map(|cell| cell.get()).sum::<u32>()));
    (body.unwrap(), cell)
}

fn diamond(graph: &mut Graph, _: &Hook) {
    let top = adder(graph, COSTLY, &[]);
    let [left, right] = [(); 2].map(|()| adder(graph, COSTLY, &[&top]));
    let bottom = adder(graph, COSTLY, &[&left, &right]);
    graph.run().unwrap();
    assert_eq!(bottom.1.get(), 5);
}

#[test]
fn diamond_of_costly_nodes_is_ordered() {
    check(Wait::Returns, 1, diamond);
}

#[test]
fn caller_may_sleep_in_the_wait_while_a_job_finishes() {
    check(Wait::Joins, 1, diamond);
}

#[test]
fn shared_level_finishes_before_the_next() {
    check(Wait::Returns, 1, |graph, _| {
        let level = [(); 5].map(|()| adder(graph, Duration::from_micros(9), &[]));
        let sum = adder(graph, Duration::ZERO, &level.each_ref());
        graph.run().unwrap();
        assert_eq!(sum.1.get(), 6);
    });
}

#[test]
fn overtaking_holds_back_what_depends_on_the_running_node() {
    check(Wait::Returns, 1, |graph, _| {
        let [slow, head] = [COSTLY, Duration::ZERO].map(|cost| adder(graph, cost, &[]));
        let [behind, link] = [&slow, &head].map(|input| adder(graph, Duration::ZERO, &[input]));
        let tail = adder(graph, COSTLY, &[&link]);
        graph.run().unwrap();
        assert_eq!((behind.1.get(), tail.1.get()), (2, 3));
    });
}

#[test]
fn pieces_see_their_node_and_are_seen_by_it() {
    check(Wait::Returns, 1, |graph, _| {
        let node = graph.node("split").add(|f| {
            let [cells, scratch] = [(); 2].map(|()| [(); 3].map(|()| Cell::default()));
            cells.iter().for_each(|cell| cell.add(1));
            f.parallel_for(3, 1, |range, worker| {
                cells[range.start].add(1);
                scratch[worker].add(1);
            });
            assert_eq!(cells.map(|cell| cell.get()), [2; 3]);
        });
        node.unwrap();
        graph.run().unwrap();
    });
}

#[test]
fn pinned_node_stays_on_the_caller_whoever_frees_it() {
    check(Wait::Joins, 1, |graph, _| {
        let [_, (input, cell)] = [(); 2].map(|()| adder(graph, COSTLY, &[]));
        let (caller, mut seen) = (thread::current().id(), 0_u32);
        let node = graph.node("pinned").pinned().depends_on(input).add(move |f| {
            assert_eq!(thread::current().id(), caller);
            *f.world::<u32>().unwrap() = cell.get();
        });
        node.unwrap();
        graph.run_with(&mut seen).unwrap();
        assert_eq!(seen, 1);
    });
}

#[test]
fn job_may_start_in_a_later_frame_or_after_the_graph() {
    check(Wait::Returns, 0, |graph, hook| {
        let nodes = [(); 2].map(|()| adder(graph, COSTLY, &[]));
        graph.run().unwrap();
        let late = spawn(hook.take_kept().unwrap());
        graph.run().unwrap();
        assert_eq!(nodes.map(|node| node.1.get()), [2, 2]);
        *graph = Graph::new();
        late.join().unwrap();
    });
}

#[test]
fn job_inside_the_callers_wait_may_use_its_index() {
    use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
    static HAS_HELPED: AtomicBool = AtomicBool::new(false);

    check(Wait::Helps, 1, |graph, hook| {
        let scratch = Arc::new([Cell::default(), Cell::default()]);
        let [_, gate] = [(); 2].map(|()| adder(graph, COSTLY, &[]));
        for _ in 0..2 {
            let scratch = Arc::clone(&scratch);
            let node = graph.node("user").cost(COSTLY).depends_on(gate.0);
            node.add(move |f| scratch[f.worker()].add(1)).unwrap();
        }
        graph.run().unwrap();
        assert_eq!(scratch[0].get() + scratch[1].get(), 2);
        HAS_HELPED.fetch_or(hook.state.lock().unwrap().helped > 0, Relaxed);
    });
    assert!(HAS_HELPED.load(Relaxed), "no interleaving ran a job inside the wait");
}
