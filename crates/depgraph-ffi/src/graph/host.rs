//! A graph as C holds it, and the ways into it.

use std::ffi::c_void;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed, Ordering::SeqCst, fence};

use depgraph_core::internal::{Issuer, Lock};
use depgraph_core::{Error, Graph, Node};

use super::attached::AttachedObjects;
use crate::boundary::*;
use crate::types::*;

/// Nodes, what they depend on, and the order that follows from it.
pub struct dg_graph {
    graph: Object<Graph>,
    pub(crate) issuer: Issuer,
    pub(crate) attached: AttachedObjects,
    pub(crate) workers: Workers,
    pub(crate) error: ErrorSlot,
    /// A pull's targets, kept so that a frame does not allocate.
    pub(crate) targets: Object<Vec<Node>>,
    /// What the last `dg_why` points to.
    pub(crate) answer: Object<(String, Vec<dg_node>)>,
    /// The thread that is running a frame, or zero.
    runner: AtomicUsize,
    /// The first call that was refused to that thread outside any node.
    refusal: Lock<Option<Error>>,
    /// What other threads have discarded while it was running.
    discards: Lock<Vec<Discard>>,
    is_destroyed: AtomicBool,
}

type Discard = Box<dyn FnOnce(&mut Graph) -> Result<(), Error> + Send>;

// SAFETY: the gate, the locks and the workers' indices give each part to one thread at a time.
unsafe impl Send for dg_graph {}
// SAFETY: as above.
unsafe impl Sync for dg_graph {}

impl dg_graph {
    pub(crate) fn new(user: *mut c_void) -> Arc<Self> {
        let (graph, workers) = (Graph::new(), Workers::new(user));
        let (issuer, graph) = (graph.issuer().clone(), Object::new(graph));
        let (targets, answer) = (Object::new(Vec::new()), Object::new(Default::default()));
        let (attached, error, runner, refusal, discards, is_destroyed) = Default::default();
        let host = Arc::new(Self {
            graph,
            issuer,
            attached,
            workers,
            error,
            targets,
            answer,
            runner,
            refusal,
            discards,
            is_destroyed,
        });
        host.try_enter(|graph| {
            graph.set_host(&HOST, (&raw const host.workers).cast_mut().cast());
            graph.removed_bodies();
        });
        host
    }

    /// Keeps it in memory, even if C destroys it.
    pub(crate) fn share(&self) -> Arc<Self> {
        // SAFETY: every graph lies in an `Arc`, of which the caller's reference shows one to be left.
        unsafe {
            Arc::increment_strong_count(self);
            Arc::from_raw(self)
        }
    }

    /// For a call that releases no user data.
    #[inline]
    pub(crate) fn enter<R>(
        &self,
        body: impl FnOnce(&mut Graph) -> Result<R, Failure>,
    ) -> Result<R, Failure> {
        self.graph.enter(body).inspect_err(|failure| self.tell_frame(failure))
    }

    /// For a call that has another way if the graph is busy.
    pub(crate) fn try_enter<R>(&self, body: impl FnOnce(&mut Graph) -> R) -> Option<R> {
        self.graph.enter(|graph| Ok(body(graph))).ok()
    }

    /// Has the frame report that one of its own callbacks was refused as busy.
    #[cold]
    fn tell_frame(&self, failure: &Failure) {
        if failure.status != DG_ERROR_BUSY {
            return;
        }
        if let Some(context) = self.workers.running_here() {
            context.tell_frame(failure);
        } else if self.runner.load(Relaxed) == this_thread() {
            self.keep_refusal(failure.error.clone().at("a call between the nodes was refused"));
        }
    }

    fn keep_refusal(&self, error: Error) {
        self.refusal.with(|first| _ = first.get_or_insert(error));
    }

    pub(crate) fn is_running(&self) -> bool {
        self.runner.load(Relaxed) != 0
    }

    /// Runs an export's body, and then releases the user data that it has freed.
    #[inline]
    fn call(
        &self,
        is_long: bool,
        body: impl FnOnce(&mut Graph) -> Result<(), Failure>,
    ) -> dg_status {
        let mut bodies = Vec::new();
        let inside = |graph: &mut Graph| {
            let result = body(graph);
            if !graph.removed_bodies().is_empty() {
                bodies = std::mem::take(graph.removed_bodies());
            }
            result
        };
        let result =
            if is_long { self.graph.enter_for_long(inside) } else { self.graph.enter(inside) };
        let others = self.workers.releases.take();
        // A release function may destroy the graph.
        let _kept = (!bodies.is_empty() || !others.is_empty()).then(|| self.share());
        drop((bodies, others));
        result
            .inspect_err(|failure| self.tell_frame(failure))
            .map_or_else(|failure| self.error.keep(failure), |()| DG_OK)
    }

    /// Removes something now, or as soon as the graph has stopped running. A frame reports a failure.
    pub(crate) fn discard(
        &self,
        discard: impl FnOnce(&mut Graph) -> Result<(), Error> + Send + 'static,
    ) {
        self.discards.with(|discards| discards.push(Box::new(discard)));
        self.catch_up_if_free();
    }

    /// Does what is waiting, unless the graph is running.
    pub(crate) fn catch_up_if_free(&self) {
        let bodies = self.try_enter(|graph| {
            self.catch_up(graph);
            std::mem::take(graph.removed_bodies())
        });
        drop(bodies);
    }

    pub(super) fn catch_up(&self, graph: &mut Graph) {
        for discard in self.discards.with(std::mem::take) {
            discard(graph).unwrap_or_else(|error| self.keep_refusal(error));
        }
        self.attached.free_disowned(graph);
    }

    /// Ends it now, or else when the call that is running returns.
    pub(crate) fn destroy(&self) {
        self.is_destroyed.store(true, Relaxed);
        self.end_if_destroyed();
    }

    fn end_if_destroyed(&self) {
        fence(SeqCst);
        if self.is_destroyed.load(Relaxed) {
            let _ = self.graph.enter_last(|graph| {
                graph.abandon_frame();
                self.attached.detach_all(graph);
                drop(std::mem::take(graph));
                drop(self.workers.releases.take());
            });
        }
    }
}

/// Runs an export's body on a graph.
#[inline]
pub(crate) fn with_graph(
    graph: Option<&dg_graph>,
    body: impl FnOnce(&mut Graph, &dg_graph) -> Result<(), Failure>,
) -> dg_status {
    graph.map_or(DG_ERROR_INVALID, |host| host.call(false, |graph| body(graph, host)))
}

/// The same for a body that calls the engine back, or that enters a scene. Others find it busy.
pub(crate) fn with_busy_graph(
    graph: Option<&dg_graph>,
    body: impl FnOnce(&mut Graph, &dg_graph) -> Result<(), Failure>,
) -> dg_status {
    let Some(host) = graph.map(dg_graph::share) else { return DG_ERROR_INVALID };
    let status = host.call(true, |graph| body(graph, &host));
    host.end_if_destroyed();
    status
}

/// The same for a frame, or a part of one.
pub(crate) fn with_running_graph(
    graph: Option<&dg_graph>,
    body: impl FnOnce(&mut Graph, &dg_graph) -> Result<(), Failure>,
) -> dg_status {
    with_busy_graph(graph, |graph, host| {
        host.catch_up(graph);
        host.runner.store(this_thread(), Relaxed);
        let result = guard(|| body(graph, host));
        host.runner.store(0, Relaxed);
        host.catch_up(graph);
        match (host.refusal.with(Option::take), result) {
            (Some(refusal), Ok(())) => Err(Failure { status: DG_ERROR_FRAME, error: refusal }),
            (Some(refusal), Err(failure)) => {
                Err(failure.at(format_args!("{refusal}; and besides")))
            }
            (None, result) => result,
        }
    })
}
