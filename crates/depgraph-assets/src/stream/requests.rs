//! What each handle stands for.

use super::catalog::Slot;
use crate::hash::HashMap;

type Listener = Box<dyn FnMut() + Send>;

pub(super) struct Request {
    /// The asset that was named.
    pub slot: Slot,
    /// What it keeps: that asset, or for a prefetch its soft references.
    pub roots: Vec<Slot>,
    pub is_prefetch: bool,
    pub priority: i32,
    pub serial: u64,
    pub label: String,
    /// The size of all that it keeps, once that has been asked for.
    pub bytes: Option<u64>,
}

#[derive(Default)]
pub(super) struct Requests {
    all: Vec<Option<Request>>,
    vacant: Vec<usize>,
    added: u64,
    /// Those that have yet to be scheduled.
    pub new: Vec<usize>,
    /// By asset, each with its request.
    pub listeners: HashMap<Slot, Vec<(usize, Listener)>>,
}

impl Requests {
    pub fn add(&mut self, slot: Slot, roots: Vec<Slot>, is_prefetch: bool) -> usize {
        let index = self.vacant.pop().unwrap_or_else(|| {
            self.all.push(None);
            self.all.len() - 1
        });
        let (label, serial) = (String::new(), self.added);
        self.all[index] = Some(Request {
            slot,
            roots,
            is_prefetch,
            priority: -i32::from(is_prefetch),
            serial,
            label,
            bytes: None,
        });
        self.added += 1;
        self.new.push(index);
        index
    }

    pub fn remove(&mut self, index: usize) -> Option<Request> {
        let request = self.all[index].take()?;
        self.vacant.push(index);
        if let Some(listeners) = self.listeners.get_mut(&request.slot) {
            listeners.retain(|it| it.0 != index);
            if listeners.is_empty() {
                self.listeners.remove(&request.slot);
            }
        }
        Some(request)
    }

    pub fn get(&self, index: usize) -> Option<&Request> {
        self.all[index].as_ref()
    }

    pub fn get_mut(&mut self, index: usize) -> Option<&mut Request> {
        self.all[index].as_mut()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Request> {
        self.all.iter_mut().flatten()
    }

    /// The most urgent first, and then the oldest.
    pub fn in_order(&self) -> Vec<&Request> {
        let mut all = Vec::from_iter(self.all.iter().flatten());
        all.sort_unstable_by_key(|it| (std::cmp::Reverse(it.priority), it.serial));
        all
    }
}
