//! Making each call on the interpreter and on one graph for each pool, and comparing them.

use std::mem::take;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use depgraph_core::{Error, ErrorKind, Pool};

use crate::coverage::Coverage;
use crate::interpreter::{Interpreter, Verdict};
use crate::listing::{Listing, is_cycle};
use crate::program::{Call, Id};
use crate::subject::Subject;
use crate::world::Kind;

/// An error's kind and nodes. A node that was refused may never have had a handle.
type Reported = (ErrorKind, Vec<Option<Id>>);

pub struct Lockstep {
    pub rules: Interpreter,
    subjects: Vec<Subject>,
    order: String,
}

impl Lockstep {
    pub fn new(seed: u64, pools: &[Arc<Pool>]) -> Self {
        let subjects = pools.iter().map(Subject::new).collect();
        Self { rules: Interpreter::new(seed), subjects, order: String::new() }
    }

    pub fn into_coverage(self) -> Coverage {
        let mut coverage = self.rules.coverage;
        self.subjects.iter().for_each(|it| coverage.absorb(take(&mut it.stage.state().coverage)));
        coverage
    }

    pub fn call(&mut self, call: &Call) -> Result<(), String> {
        let verdict = self.rules.call(call);
        if matches!(call, Call::Script(..)) {
            return Ok(());
        }
        let compared = catch_unwind(AssertUnwindSafe(|| self.compare(call, &verdict)));
        compared.unwrap_or_else(|_| Err("the call panicked".into())).map_err(|fault| {
            let acts = verdict
                .acts
                .iter()
                .map(|act| format!("{} {:?} {:?}\n", act.node, act.ending, act.writes));
            format!(
                "{fault}\n\nthe order:\n{}\nthe runs that the rules call for:\n{}",
                self.order,
                acts.collect::<String>()
            )
        })
    }

    fn compare(&mut self, call: &Call, verdict: &Verdict) -> Result<(), String> {
        let mut outcomes = Vec::new();
        for subject in &mut self.subjects {
            let workers = subject.graph.workers();
            let errors = play(subject, &self.rules, call, verdict)
                .map_err(|fault| format!("{workers} workers: {fault}"))?;
            outcomes.push((errors, subject.graph.order().to_string()));
            same!(
                format!("the errors and order of {workers} workers"),
                outcomes.last(),
                outcomes.first()
            );
        }
        let (errors, order) = outcomes.swap_remove(0);
        if matches!(call, Call::Edit(_)) && !errors.is_empty() {
            same!("the order after a refused edit", order, self.order);
        }
        (self.rules.listing, self.order) = (Listing::parse(&order), order);
        let is_canonical = matches!(call, Call::Compact) && !self.rules.is_in_frame;
        self.rules.listing.check(&self.rules.world, is_canonical)
    }
}

fn play(
    subject: &mut Subject,
    rules: &Interpreter,
    call: &Call,
    verdict: &Verdict,
) -> Result<Vec<Reported>, String> {
    let stage = Arc::clone(&subject.stage);
    let bodies_before = {
        let mut state = stage.state();
        state.acts = verdict.acts.iter().map(|act| ((act.node, act.nth), act.clone())).collect();
        if matches!(call, Call::Run | Call::Begin) {
            state.finished.clear();
            let outermost = rules.listing.members(None).into_iter();
            state.levels = outermost.map(|id| (id, rules.listing.numbers[&id])).collect();
        }
        state.bodies.clone()
    };
    let result = subject.call(call);
    {
        let mut state = stage.state();
        ensure!(state.faults.is_empty(), "{}", state.faults.join("; "));
        ensure!(state.acts.is_empty(), "these runs did not happen: {:?}", state.acts.keys());
        let started = take(&mut state.started);
        if subject.graph.workers() == 1 && !verdict.is_shuffled {
            same!(
                "the sequence",
                started,
                verdict.acts.iter().map(|act| act.node).collect::<Vec<_>>()
            );
        }
        if rules.is_in_frame {
            ensure!(state.bodies.is_superset(&bodies_before), "a body was released in a frame");
        } else {
            same!(
                "the bodies",
                Vec::from_iter(state.bodies.clone()),
                rules.world.ids(|_, node| node.kind == Kind::Plain)
            );
        }
    }
    let errors = match &result {
        Err(error) if error.kind() == ErrorKind::Frame => error.problems(),
        result => result.as_ref().err().map_or(&[][..], std::slice::from_ref),
    };
    let report =
        |error: &Error| (error.kind(), error.nodes().iter().map(|&it| stage.id(it)).collect());
    let errors: Vec<_> = errors.iter().map(report).collect();
    check_errors(errors.clone(), verdict).map_err(|fault| format!("{fault}\n{result:?}"))?;
    check_state(subject, rules, call)?;
    Ok(errors)
}

fn check_errors(mut errors: Vec<Reported>, verdict: &Verdict) -> Result<(), String> {
    // Failures are in the order of the nodes, and so are refusals. How the two mix is left open.
    let key = |kind, node: Option<Id>| {
        (kind == ErrorKind::Failed).then(|| node.filter(|_| verdict.is_shuffled))
    };
    let mut problems = verdict.problems.clone();
    errors.sort_by_key(|error| key(error.0, error.1.first().copied().flatten()));
    problems.sort_by_key(|problem| key(problem.kind, problem.node));
    let kinds: Vec<_> = errors.iter().map(|error| error.0).collect();
    same!("the errors", kinds, problems.iter().map(|problem| problem.kind).collect::<Vec<_>>());
    for ((kind, nodes), problem) in errors.into_iter().zip(problems) {
        let nodes: Vec<_> = nodes.into_iter().filter_map(|id| id.or(problem.node)).collect();
        if kind == ErrorKind::Cycle {
            ensure!(is_cycle(&nodes, &problem.edges), "{nodes:?} is no cycle");
        } else {
            same!("the nodes of an error", nodes, Vec::from_iter(problem.node));
        }
    }
    Ok(())
}

fn check_state(subject: &mut Subject, rules: &Interpreter, call: &Call) -> Result<(), String> {
    let world = &rules.world;
    for (&id, atom) in &world.atoms {
        same!(format!("the value of {id}"), subject.value(id), Ok(atom.value));
    }
    let Subject { graph, stage } = subject;
    for id in world.ids(|_, node| node.kind == Kind::FixedStep) {
        let (ticks, clock) = (graph.ticks(stage.node(id)).unwrap(), world.nodes[&id].clock);
        let left_over = (ticks.fraction * clock.period as f32).round() as u64;
        same!(
            format!("the ticks of {id}"),
            (ticks.total, ticks.in_frame, left_over),
            (clock.total, clock.in_frame, clock.left_over)
        );
    }
    let mut unsettled = world.ids(|id, _| rules.unsettled.contains(&id));
    unsettled.sort_by_key(|id| world.nodes[id].born);
    same!("the unsettled loops", graph.unsettled().collect::<Vec<_>>(), stage.nodes(&unsettled));
    if let Call::Unneeded(targets) = call
        && rules.all_exist(targets)
    {
        let (needed, mut unneeded) = (world.needed(targets), rules.listing.lines.clone());
        unneeded.retain(|&id| !needed.contains(&world.outermost(id)));
        same!("the unneeded", graph.unneeded(&stage.nodes(targets)), Ok(stage.nodes(&unneeded)));
    }
    Ok(())
}
