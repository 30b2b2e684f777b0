//! The workload of a `core/` scenario. Its results are the high half of each node's value, by id.
//!
//! A node's value is `mix(base + the sum of its inputs)`, and its base starts as its id.

pub struct Workload {
    /// Each after its inputs. Their ids are shuffled.
    pub tasks: Vec<Task>,
    pub frames: Vec<Frame>,
}

#[derive(Clone)]
pub struct Task {
    pub id: u32,
    /// Extra rounds of mixing, for the scenarios with costly nodes.
    pub rounds: u32,
    pub inputs: Vec<u32>,
}

/// What is done, in this order, before the nodes run. No edit closes a cycle.
#[derive(Clone, Default)]
pub struct Frame {
    /// Sources whose base goes up by one.
    pub changes: Vec<u32>,
    /// A node, the input that it drops, and the one that it takes instead.
    pub rewires: Vec<[u32; 3]>,
    pub respawns: Vec<Respawn>,
}

/// A node that is removed, and added anew with the edges that it had.
#[derive(Clone)]
pub struct Respawn {
    pub id: u32,
    pub inputs: Vec<u32>,
    pub dependents: Vec<u32>,
}

#[inline]
pub fn mix(value: u64) -> u64 {
    (value ^ value >> 31).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

impl Workload {
    pub fn into_bytes(self) -> Vec<u8> {
        let mut lists = vec![
            self.tasks.iter().map(|task| task.id).collect(),
            self.tasks.iter().map(|task| task.rounds).collect(),
        ];
        lists.extend(self.tasks.into_iter().map(|task| task.inputs));
        for Frame { changes, rewires, respawns } in self.frames {
            let ids = respawns.iter().map(|respawn| respawn.id).collect();
            lists.extend([changes, rewires.into_flattened(), ids]);
            lists.extend(respawns.into_iter().flat_map(|each| [each.inputs, each.dependents]));
        }
        crate::encode(lists)
    }

    pub fn from_arguments() -> Self {
        let mut lists = crate::read_lists();
        let mut next = || lists.next().expect("a whole workload");
        let tasks = next().into_iter().zip(next());
        let tasks = tasks.map(|(id, rounds)| Task { id, rounds, inputs: next() }).collect();
        let mut frames = Vec::new();
        while let Some(changes) = lists.next() {
            let mut next = || lists.next().expect("a whole frame");
            let (rewires, ids) = (next().as_chunks().0.to_vec(), next());
            let respawn = |id| Respawn { id, inputs: next(), dependents: next() };
            frames.push(Frame {
                changes,
                rewires,
                respawns: ids.into_iter().map(respawn).collect(),
            });
        }
        Self { tasks, frames }
    }
}
