//! What every contender shares with the driver. `cpp/contender.hpp` is the same for C++.
//!
//! A contender is a process, so that each has its own compiler flags and threads. Its first
//! argument is a workload: a file of lists of 32-bit words, each list after its length. It answers
//! each line on its input with one line:
//!
//! - `time FIRST COUNT`: runs those frames, and prints the microseconds that each took.
//! - `results`: prints the numbers that must be equal on all sides.

pub mod game;
pub mod graph;
pub mod scene;

use std::{env, fs, io, time::Instant};

/// The bytes of a workload file.
pub fn encode(lists: impl IntoIterator<Item = Vec<u32>>) -> Vec<u8> {
    let words = lists.into_iter().flat_map(|list| [list.len() as u32].into_iter().chain(list));
    words.flat_map(u32::to_ne_bytes).collect()
}

/// The lists in the file that the first argument names.
fn read_lists() -> impl Iterator<Item = Vec<u32>> {
    let bytes = fs::read(env::args().nth(1).expect("a workload")).expect("a readable workload");
    let words: Vec<_> = bytes.as_chunks().0.iter().map(|&word| u32::from_ne_bytes(word)).collect();
    let mut words = words.into_iter();
    std::iter::from_fn(move || {
        let len = words.next()?;
        Some(words.by_ref().take(len as usize).collect())
    })
}

/// Answers the driver until it hangs up.
pub fn serve<S, N: ToString>(
    mut state: S,
    frame: impl Fn(&mut S, usize),
    results: impl Fn(&mut S) -> Vec<N>,
) {
    for line in io::stdin().lines().map_while(Result::ok) {
        let numbers: Vec<usize> = line.split(' ').filter_map(|word| word.parse().ok()).collect();
        if let [first, count] = numbers[..] {
            let time = |index| {
                let start = Instant::now();
                frame(&mut state, index);
                start.elapsed().as_secs_f32() * 1e6
            };
            answer((first..first + count).map(time).collect());
        } else {
            answer(results(&mut state));
        }
    }
}

fn answer(numbers: Vec<impl ToString>) {
    println!("{}", numbers.iter().map(ToString::to_string).collect::<Vec<_>>().join(" "));
}
