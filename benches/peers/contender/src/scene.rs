//! The workload of a `scene/` scenario. Its results are each node's world, as four columns of three.

/// The size of the table of poses.
pub const POSES: usize = 1024;

/// Translation, rotation and scale.
pub type Pose = [f32; 10];

pub struct Workload {
    /// Each node's parent, which comes before it; `u32::MAX` for a root.
    pub parents: Vec<u32>,
    pub poses: Vec<Pose>,
    pub frames: Vec<Frame>,
}

/// What is done, in this order, before every world is brought up to date.
#[derive(Clone, Default)]
pub struct Frame {
    /// A node and its new parent.
    pub reparents: Vec<[u32; 2]>,
    /// A leaf to despawn, and the parent of the new node that takes over its index.
    pub respawns: Vec<[u32; 2]>,
    /// The roots of prefabs that are despawned.
    pub leaving: Vec<u32>,
    /// The first node and the size of each prefab that is spawned again, with its first parents.
    pub coming: Vec<[u32; 2]>,
    pub writes_all: bool,
    /// The nodes whose locals are written.
    pub writes: Vec<u32>,
}

impl Frame {
    /// Such a frame is not timed. A peer need not compute its worlds, which moves none of its data.
    pub fn only_ages(&self) -> bool {
        !self.leaving.is_empty() || !self.coming.is_empty()
    }
}

/// The pose that a node is given in a frame. The first nodes are spawned with that of frame 0.
#[inline]
pub fn pose_index(node: usize, frame: usize) -> usize {
    (node + frame) % POSES
}

impl Workload {
    pub fn into_bytes(self) -> Vec<u8> {
        let poses = self.poses.as_flattened().iter().map(|number| number.to_bits()).collect();
        let frames = self.frames.into_iter().flat_map(|frame| {
            let Frame { reparents, respawns, leaving, coming, writes_all, writes } = frame;
            [
                reparents.into_flattened(),
                respawns.into_flattened(),
                leaving,
                coming.into_flattened(),
                vec![writes_all.into()],
                writes,
            ]
        });
        crate::encode([self.parents, poses].into_iter().chain(frames))
    }

    pub fn from_arguments() -> Self {
        let lists: Vec<_> = crate::read_lists().collect();
        let frame =
            |[reparents, respawns, leaving, coming, writes_all, writes]: &[Vec<u32>; 6]| Frame {
                reparents: reparents.as_chunks().0.to_vec(),
                respawns: respawns.as_chunks().0.to_vec(),
                leaving: leaving.clone(),
                coming: coming.as_chunks().0.to_vec(),
                writes_all: writes_all[0] != 0,
                writes: writes.clone(),
            };
        let pose = |pose: &[u32; 10]| pose.map(f32::from_bits);
        Self {
            parents: lists[0].clone(),
            poses: lists[1].as_chunks().0.iter().map(pose).collect(),
            frames: lists[2..].as_chunks().0.iter().map(frame).collect(),
        }
    }
}
