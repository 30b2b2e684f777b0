//! Graphs on several worker counts, and ways to see what their nodes did.

use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use depgraph_core::{Context, Error, ErrorKind, Graph, Job, JobSystem, Node, Pool};

pub type Outcome = Result<(), Error>;

/// A hint that makes a node worth a thread.
pub const COSTLY: Duration = Duration::from_millis(1);

/// Hides a clock, which would find out that the tests' nodes are not as costly as they claim.
pub struct Clockless<J>(pub J);

impl<J: JobSystem> JobSystem for Clockless<J> {
    fn workers(&self) -> usize {
        self.0.workers()
    }

    fn offer(&self, job: Job) {
        self.0.offer(job);
    }
}

pub fn graph_on(job_system: impl JobSystem) -> Graph {
    let mut graph = Graph::new();
    graph.set_job_system(job_system).unwrap();
    graph
}

pub fn threaded(workers: usize) -> Graph {
    graph_on(Clockless(Pool::new(workers).unwrap()))
}

pub fn on_any_workers(test: impl Fn(Graph) -> Outcome) {
    insta::allow_duplicates! {
        for workers in [1, 2, 8] {
            println!("on {workers} workers");
            test(threaded(workers)).unwrap();
        }
    }
}

#[track_caller]
pub fn kind<T>(result: Result<T, Error>) -> ErrorKind {
    result.err().expect("the call should be refused").kind()
}

pub fn idle(graph: &mut Graph, name: &str) -> Node {
    graph.node(name).add(|_| {}).unwrap()
}

/// The names of the nodes that ran.
#[derive(Clone, Default)]
pub struct Log(Arc<Mutex<Vec<&'static str>>>);

impl Log {
    pub fn push(&self, name: &'static str) {
        self.0.lock().unwrap().push(name);
    }

    pub fn body(&self, name: &'static str) -> impl FnMut(&mut Context<'_>) + Send + use<> {
        let log = self.clone();
        move |_| log.push(name)
    }

    pub fn every_frame(&self, graph: &mut Graph, name: &'static str) -> Node {
        graph.node(name).cost(COSTLY).add(self.body(name)).unwrap()
    }

    pub fn on_change(&self, graph: &mut Graph, name: &'static str) -> Node {
        graph.node(name).cost(COSTLY).on_change().add(self.body(name)).unwrap()
    }

    pub fn take(&self) -> Vec<&'static str> {
        std::mem::take(&mut self.0.lock().unwrap())
    }

    /// Runs a frame, and gives its names as they ran.
    #[track_caller]
    pub fn frame(&self, graph: &mut Graph) -> String {
        graph.run().unwrap();
        self.take().join(" ")
    }

    /// For nodes that may run in any order.
    pub fn sorted(&self) -> String {
        let mut names = self.take();
        names.sort_unstable();
        names.join(" ")
    }
}

/// Shows that threads overlap without measuring time: a party waits until all have arrived.
#[derive(Clone)]
pub struct Rendezvous(Arc<(Mutex<usize>, Condvar)>);

impl Rendezvous {
    pub fn of(parties: usize) -> Self {
        Self(Arc::new((Mutex::new(parties), Condvar::new())))
    }

    /// Panics if the others never come, so that a fault fails the test instead of hanging it.
    pub fn meet(&self) {
        let (missing, arrived) = &*self.0;
        let mut missing = missing.lock().unwrap();
        *missing = missing.saturating_sub(1);
        arrived.notify_all();
        let patience = Duration::from_secs(60);
        let (missing, _) = arrived.wait_timeout_while(missing, patience, |n| *n > 0).unwrap();
        assert_eq!(*missing, 0, "the other parties never came");
    }
}
