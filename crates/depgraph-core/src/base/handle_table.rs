//! Generational 64-bit handles that carry the tag of their container.
//!
//! A handle is 16 bits of tag, 22 of generation and 26 of index. The tag is never zero.

use alloc::{format, sync::Arc, vec::Vec};
use core::marker::PhantomData;
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::{Error, ErrorKind};
use crate::storage::{Lock, prefetch, reserve_sparingly};

use slotmap::{DefaultKey, Key, KeyData, SlotMap};

const INDEX_BITS: u32 = 26;
const TAG_SHIFT: u32 = 48;
const INDEX_MASK: u64 = (1 << INDEX_BITS) - 1;
/// Well below the mask, because a value must fit in the index bits too, and holes push values up.
const MAX_HANDLES: u64 = 1 << 24;
/// An entry that no handle matches.
const VACANT: u64 = INDEX_MASK;
const LAST_GENERATION: u64 = (1 << (TAG_SHIFT - INDEX_BITS)) - 1;

static NEXT_TAG: AtomicU32 = AtomicU32::new(1);
static TAGS_IN_USE: [AtomicU32; 2048] = [const { AtomicU32::new(0) }; 2048];

/// Tags go round, and skip those of live containers. Past 65,535 of those, they are shared.
#[derive(Debug)]
struct Tag {
    value: u16,
    owned: bool,
}

impl Tag {
    fn new() -> Self {
        let candidates = (0..=u16::MAX).map(|_| NEXT_TAG.fetch_add(1, Relaxed) as u16);
        let free = candidates.filter(|&tag| tag != 0).find(|&tag| {
            let bit = 1 << (tag % 32);
            TAGS_IN_USE[usize::from(tag / 32)].fetch_or(bit, Relaxed) & bit == 0
        });
        let shared = || (NEXT_TAG.fetch_add(1, Relaxed) as u16).max(1);
        Self { value: free.unwrap_or_else(shared), owned: free.is_some() }
    }
}

impl Drop for Tag {
    fn drop(&mut self) {
        if self.owned {
            TAGS_IN_USE[usize::from(self.value / 32)].fetch_and(!(1 << (self.value % 32)), Relaxed);
        }
    }
}

/// Small, and unique among one container's live handles.
#[inline]
pub fn handle_index(handle: u64) -> usize {
    (handle & INDEX_MASK) as usize
}

fn key(handle: u64) -> DefaultKey {
    let version = (handle >> INDEX_BITS & LAST_GENERATION) << 1 | 1;
    KeyData::from_ffi(version << 32 | handle & INDEX_MASK).into()
}

/// Hands out a container's handles, from any thread and with no access to the container.
#[derive(Clone)]
pub struct Issuer(Arc<(Tag, Lock<SlotMap<DefaultKey, ()>>)>);

impl PartialEq for Issuer {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Issuer {
    /// A handle that means nothing until it is bound.
    pub fn issue(&self) -> Result<u64, Error> {
        let (tag, keys) = &*self.0;
        keys.with(|keys| {
            let key = keys.insert(());
            let bits = key.data().as_ffi();
            let (generation, index) = (bits >> 33, bits & 0xffff_ffff);
            if index > MAX_HANDLES {
                keys.remove(key);
                let message = format!("a graph or scene holds at most {MAX_HANDLES} handles");
                return Err(Error::new(ErrorKind::Limit, message));
            }
            Ok(u64::from(tag.value) << TAG_SHIFT | generation << INDEX_BITS | index)
        })
    }

    fn retire(&self, handle: u64) {
        self.0.1.with(|keys| {
            // A slot whose generations are used up is never used again, so no handle returns.
            if handle >> INDEX_BITS & LAST_GENERATION == LAST_GENERATION {
                keys.detach(key(handle));
            } else {
                keys.remove(key(handle));
            }
        });
    }
}

/// The index, of type `T`, that each live handle of one container stands for.
pub struct Handles<T> {
    tag: u64,
    /// By a handle's index: that handle, with its value in place of the index. So one subtraction
    /// checks tag and generation, and gives the value.
    entries: Vec<u64>,
    issuer: Issuer,
    values: PhantomData<T>,
}

impl<T> Default for Handles<T> {
    fn default() -> Self {
        let tag = Tag::new();
        Self {
            tag: tag.value.into(),
            entries: Vec::new(),
            issuer: Issuer(Arc::new((tag, Lock::new(SlotMap::new())))),
            values: PhantomData,
        }
    }
}

impl<T: From<u32> + Into<u32>> Handles<T> {
    /// The 16 bits that tell this container from every other live one.
    pub fn tag(&self) -> u64 {
        self.tag
    }

    /// The source of this container's handles.
    pub fn issuer(&self) -> &Issuer {
        &self.issuer
    }

    /// Gives an issued handle its value, or a new value.
    #[inline]
    pub fn bind(&mut self, handle: u64, value: T) {
        let (index, value) = ((handle & INDEX_MASK) as usize, u64::from(value.into()));
        assert!(value < VACANT);
        if index >= self.entries.len() {
            reserve_sparingly(&mut self.entries, index + 1);
            self.entries.resize(index + 1, VACANT);
        }
        self.entries[index] = handle & !INDEX_MASK | value;
    }

    /// The value of a live handle of this container.
    #[inline]
    pub fn get(&self, handle: u64) -> Option<T> {
        self.lookup()(handle)
    }

    /// [`get`](Self::get) for a loop, which can keep the table's bounds in registers.
    #[inline]
    pub fn lookup(&self) -> impl Fn(u64) -> Option<T> {
        let entries = self.entries.as_slice();
        move |handle| {
            let value =
                entries.get((handle & INDEX_MASK) as usize)?.wrapping_sub(handle & !INDEX_MASK);
            (value < VACANT).then(|| T::from(value as u32))
        }
    }

    /// Starts to load what [`get`](Self::get) will need.
    #[inline]
    pub fn prefetch(&self, handle: u64) {
        prefetch(self.entries.as_ptr().wrapping_add(handle_index(handle)));
    }

    /// Takes the value from a handle, which can be bound again.
    pub fn unbind(&mut self, handle: u64) {
        if self.get(handle).is_some() {
            self.entries[(handle & INDEX_MASK) as usize] = VACANT;
        }
    }

    /// Whether the handle is issued but not yet bound.
    pub fn is_pending(&self, handle: u64) -> bool {
        handle >> TAG_SHIFT == self.tag
            && self.get(handle).is_none()
            && self.issuer.0.1.with(|keys| keys.contains_key(key(handle)))
    }

    /// Ends a handle of this container for good, bound or not.
    pub fn remove(&mut self, handle: u64) {
        self.unbind(handle);
        self.issuer.retire(handle);
    }

    /// Why `handle` does not resolve, for a `thing` such as "node" in a `container`.
    #[cold]
    pub fn refusal(&self, handle: u64, thing: &str, container: &str) -> Error {
        let (kind, cause) = if handle == 0 {
            (ErrorKind::Stale, "is null".into())
        } else if handle >> TAG_SHIFT != self.tag {
            (ErrorKind::Foreign, format!("belongs to something other than this {container}"))
        } else if self.is_pending(handle) {
            (ErrorKind::Stale, "cannot be used now: its creation or removal is under way".into())
        } else {
            (ErrorKind::Stale, "is stale: what it named was removed".into())
        };
        Error::new(kind, format!("{thing} handle {handle:#x} {cause}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_handle_does_not_come_back_when_its_generations_run_out() {
        let mut handles = Handles::<u32>::default();
        let first = handles.issuer().issue().unwrap();
        handles.remove(first);
        for _ in 0..=LAST_GENERATION + 1 {
            let handle = handles.issuer().issue().unwrap();
            handles.bind(handle, 7);
            assert_eq!((handles.get(handle), handles.get(first)), (Some(7), None));
            handles.remove(handle);
        }
    }

    #[test]
    fn a_live_container_keeps_its_tag_to_itself_when_tags_go_round() {
        let kept = Handles::<u32>::default();
        assert!((0..70_000).all(|_| Handles::<u32>::default().tag != kept.tag));
    }
}
