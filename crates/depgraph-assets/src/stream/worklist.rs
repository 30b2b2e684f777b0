//! A queue for searches whose tests no processor could predict.

use super::groups::Group;

/// First in, first out, so that the cache misses of its entries overlap.
#[derive(Default)]
pub(super) struct Worklist {
    room: Vec<Group>,
    next: usize,
    end: usize,
}

impl Worklist {
    /// Adds those of some groups that `keep` chooses, with no branch on its answers.
    #[inline]
    pub fn extend_if(&mut self, groups: &[Group], mut keep: impl FnMut(Group) -> bool) {
        if self.room.len() < self.end + groups.len() {
            self.room.resize(self.end + groups.len(), 0);
        }
        let mut end = self.end;
        for &group in groups {
            self.room[end] = group;
            end += usize::from(keep(group));
        }
        self.end = end;
    }

    #[inline]
    pub fn pop(&mut self) -> Option<Group> {
        if self.next == self.end {
            (self.next, self.end) = (0, 0);
            return None;
        }
        self.next += 1;
        Some(self.room[self.next - 1])
    }
}
