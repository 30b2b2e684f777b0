//! Random programs whose nodes read and write several scenes, against a model that works out every
//! position anew in each frame.
//!
//! `DEPGRAPH_CASES` sets how many programs there are, and `DEPGRAPH_SEED` the first one's seed.
//! With only a seed, just that program runs, and prints its edits.

#[path = "../fixture/mod.rs"]
mod fixture;
mod naive;
mod real;

use depgraph_core::SavedState;

use fixture::{Outcome, Random};
use naive::{Naive, SCENES, Sender};
use real::Game;

const ROUNDS: usize = 40;

fn play(seed: u64, workers: usize, is_verbose: bool) -> Outcome {
    let mut random = Random(seed);
    let mut naive = Naive::new(&mut random);
    let mut game = Game::new(&naive, workers, &mut random)?;
    let (mut state, mut saved) = (SavedState::new(), None);
    for round in 0..ROUNDS {
        // The caller's edits come first, and those of each scene's late writer last.
        let mut senders = vec![Sender::Caller; random.below(if round < 3 { 30 } else { 6 })];
        let has_late = random.below(4) == 0;
        for sender in
            [Sender::Early, Sender::Own].into_iter().chain(has_late.then_some(Sender::Late))
        {
            senders.extend(vec![sender; random.below(4)]);
        }
        for sender in senders {
            let Some(edit) = naive.any_edit(sender, &mut random) else { continue };
            if is_verbose {
                println!("round {round}: {sender:?} {edit:?}");
            }
            game.send(sender, &edit, &naive)?;
            naive.apply(&edit);
        }
        // What a late writer does reaches the users of parts in the next frame.
        for _ in 0..=usize::from(has_late) {
            game.frame(&mut random)?;
        }
        let expected = naive.frame();
        assert_eq!(game.drawn(), expected, "round {round}");
        if random.below(3) == 0 {
            assert_eq!(game.frame(&mut random)?, [""; 0], "round {round} woke these for nothing");
            assert_eq!(game.drawn(), expected, "round {round}");
        }
        // A saved state makes nodes run one at a time, so most programs have none.
        match (seed % 3, random.below(6), &saved) {
            (0, 0, _) => saved = Some((naive.clone(), game.save(&mut state)?)),
            (0, 1, Some((old, own))) => {
                game.restore(&state, own)?;
                naive = old.clone();
            }
            (_, 2, _) => game.compact(random.below(SCENES))?,
            _ => {}
        }
    }
    Ok(())
}

#[test]
fn random_programs_draw_every_scene_up_to_date() {
    let seeds = fixture::seeds(150);
    for seed in seeds.clone() {
        for workers in [1, [2, 8][seed as usize % 2]] {
            let program = || play(seed, workers, seeds.end == seeds.start + 1).unwrap();
            if std::panic::catch_unwind(program).is_err() {
                panic!("DEPGRAPH_SEED={seed} fails on {workers} workers");
            }
        }
    }
}
