//! Random programs of parts, constraints and reparenting, on a naive model and on real graphs.
//!
//! `DEPGRAPH_CASES` sets how many programs there are, and `DEPGRAPH_SEED` the first one's seed.
//! With only a seed, just that program runs, and prints its steps.

mod cast;
#[path = "../fixture/mod.rs"]
mod fixture;
mod frames;
mod generator;
mod lockstep;
mod naive;
mod real;
mod rules;
mod tree;

use std::collections::BTreeMap;

const STEPS: usize = 70;

#[test]
fn random_programs_agree_with_the_naive_model() {
    let (seeds, mut met) = (fixture::seeds(250), BTreeMap::<_, usize>::new());
    for seed in seeds.clone() {
        for workers in [1, 2, 8] {
            let program = || {
                let mut generator = generator::Generator::new(seed);
                let mut both = lockstep::Lockstep::new(workers);
                for _ in 0..STEPS {
                    let step = generator.next(&both.naive);
                    if seeds.end == seeds.start + 1 {
                        println!("{step:?}");
                    }
                    both.take(step);
                }
                both.naive.met
            };
            let Ok(events) = std::panic::catch_unwind(program) else {
                panic!("DEPGRAPH_SEED={seed} fails on {workers} workers");
            };
            events.into_iter().for_each(|event| *met.entry(event).or_default() += 1);
        }
    }
    println!("{met:#?}");
    let events = ["cycle", "lap", "reparented in a tick", "slept", "woke", "worlds counted"];
    for event in events.into_iter().filter(|_| seeds.end - seeds.start >= 250) {
        assert!(met.contains_key(event), "no program met this: {event}");
    }
}
