//! The property: any program does on any number of workers what the rules say.

use std::sync::Arc;

use depgraph_core::Pool;

use crate::coverage::Coverage;
use crate::generator::Generator;
use crate::lockstep::Lockstep;
use crate::program::Call;
use crate::world::World;

const CASES: u64 = 400;

struct Case {
    generator: Generator,
    lockstep: Lockstep,
    program: Vec<Call>,
}

impl Case {
    fn call(&mut self, call: Call) -> Result<(), String> {
        self.program.push(call.clone());
        self.lockstep.call(&call)
    }

    fn choose(
        &mut self,
        count: usize,
        choose: impl Fn(&mut Generator, &World) -> Call,
    ) -> Result<(), String> {
        (0..count).try_for_each(|_| {
            let call = choose(&mut self.generator, &self.lockstep.rules.world);
            self.call(call)
        })
    }

    fn below(&mut self, bound: usize) -> usize {
        self.generator.random.below(bound)
    }

    fn play(&mut self) -> Result<(), String> {
        let size = 8 + self.below(40);
        self.choose(size, Generator::growth)?;
        (0..10).try_for_each(|_| self.frame())
    }

    fn frame(&mut self) -> Result<(), String> {
        let edits = self.below(6);
        self.choose(edits, |generator, world| generator.interlude(world, false))?;
        for call in self.generator.preparation(&self.lockstep.rules.world) {
            self.call(call)?;
        }
        if self.below(5) < 3 {
            return self.call(Call::Run);
        }
        self.call(Call::Begin)?;
        for _ in 0..self.below(5) {
            self.choose(1, |generator, world| Call::Pull(generator.targets(world)))?;
            let edits = self.below(3);
            self.choose(edits, |generator, world| generator.interlude(world, true))?;
        }
        for _ in 0..self.generator.random.one_of([0, 1, 1, 2]) {
            self.call(Call::PullRest)?;
        }
        self.call(Call::End)
    }
}

/// Drops every call that the fault does not need. Frames stay, as they seed what the nodes do.
fn shrink(seed: u64, pools: &[Arc<Pool>], mut program: Vec<Call>, mut fault: String) -> String {
    for index in (0..3).flat_map({
        let len = program.len();
        move |_| (0..len).rev()
    }) {
        if matches!(program.get(index), None | Some(Call::Run | Call::Begin | Call::End)) {
            continue;
        }
        let (mut shorter, mut lockstep) = (program.clone(), Lockstep::new(seed, pools));
        shorter.remove(index);
        let mut results = shorter.iter().map(|call| lockstep.call(call)).enumerate();
        if let Some((last, Err(again))) = results.find(|(_, result)| result.is_err()) {
            shorter.truncate(last + 1);
            (program, fault) = (shorter, again);
        }
    }
    let lines: String = program.iter().map(|call| format!("{call:?}\n")).collect();
    format!("DEPGRAPH_SEED={seed} fails at the last call of:\n{lines}\n{fault}")
}

#[test]
fn random_programs_follow_the_rules_on_any_number_of_workers() {
    let pools = [1, 2, 8].map(|workers| Arc::new(Pool::new(workers).unwrap()));
    let (mut coverage, seeds) = (Coverage::default(), crate::seeds(CASES));
    for seed in seeds.clone() {
        let (generator, lockstep) = (Generator::new(seed), Lockstep::new(seed, &pools));
        let mut case = Case { generator, lockstep, program: Vec::new() };
        if let Err(fault) = case.play() {
            // Shrinking takes a while, and a broken graph may hang in it.
            eprintln!(
                "DEPGRAPH_SEED={seed} breaks the rules: {}",
                fault.lines().next().unwrap_or("")
            );
            assert!(std::env::var_os("DEPGRAPH_NO_SHRINK").is_none(), "{fault}");
            panic!("{}", shrink(seed, &pools, case.program, fault));
        }
        coverage.absorb(case.lockstep.into_coverage());
    }
    println!("{coverage:#?}");
    if seeds.end - seeds.start >= CASES {
        assert_eq!(coverage.gaps(), [""; 0], "the programs hardly reach these features");
    }
}
