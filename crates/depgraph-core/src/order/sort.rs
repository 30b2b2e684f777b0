//! Topological sorting of any adjacency over `0..count`.

use alloc::{vec, vec::Vec};

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    Unseen,
    OnPath,
    Done,
}

/// Every index before its successors, or else one cycle, in the direction of its edges.
pub(crate) fn sort<I: Iterator<Item = usize>>(
    count: usize,
    successors: impl Fn(usize) -> I,
) -> Result<Vec<usize>, Vec<usize>> {
    let mut visits = vec![Visit::Unseen; count];
    let mut finished = Vec::with_capacity(count);
    let mut path = Vec::new();
    for start in 0..count {
        if visits[start] == Visit::Unseen {
            visits[start] = Visit::OnPath;
            path.push((start, successors(start)));
        }
        while let Some((current, rest)) = path.last_mut() {
            match rest.find(|&next| visits[next] != Visit::Done) {
                None => {
                    visits[*current] = Visit::Done;
                    finished.push(*current);
                    path.pop();
                }
                Some(next) if visits[next] == Visit::OnPath => {
                    let indices = path.into_iter().map(|(index, _)| index);
                    return Err(indices.skip_while(|&index| index != next).collect());
                }
                Some(next) => {
                    visits[next] = Visit::OnPath;
                    path.push((next, successors(next)));
                }
            }
        }
    }
    finished.reverse();
    Ok(finished)
}
