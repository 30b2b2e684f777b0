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

/// What the C ABI gives in place of an id when a call fails. No container has its tag.
pub const FAILED_HANDLE: u64 = u64::MAX;

static NEXT_TAG: AtomicU32 = AtomicU32::new(1);
/// For each tag, the first generation that none of its owners has used, above the bit [`IN_USE`].
static TAGS: [AtomicU32; u16::MAX as usize] = [const { AtomicU32::new(0) }; u16::MAX as usize];
const IN_USE: u32 = 1;

/// A tag that is in use, by a container and its clones. Tags go round, and each owner of a tag starts
/// above the generations of the last, so an old handle never names a new object.
struct Claim {
    tag: usize,
    /// The highest generation that has been issued.
    highest: AtomicU32,
}

/// What a container's handles are made from.
#[derive(Clone)]
struct Source {
    /// Zero if none was free.
    tag: usize,
    first_generation: u64,
    claim: Arc<Claim>,
    keys: Lock<SlotMap<DefaultKey, ()>>,
}

impl Source {
    fn new() -> Self {
        let candidates =
            (0..TAGS.len()).map(|_| NEXT_TAG.fetch_add(1, Relaxed) as usize % TAGS.len());
        let claim = |state: u32| {
            (state & IN_USE == 0 && u64::from(state >> 1) <= LAST_GENERATION / 2)
                .then_some(state | IN_USE)
        };
        let (tag, first) = candidates
            .filter(|&tag| tag != 0)
            .find_map(|tag| Some((tag, TAGS[tag].fetch_update(Relaxed, Relaxed, claim).ok()? >> 1)))
            .unwrap_or_default();
        let claim = Arc::new(Claim { tag, highest: AtomicU32::new(first) });
        Self { tag, first_generation: first.into(), claim, keys: Lock::default() }
    }

    fn key(&self, handle: u64) -> DefaultKey {
        let version = generation(handle).wrapping_sub(self.first_generation) << 1 | 1;
        KeyData::from_ffi(version << 32 | handle & INDEX_MASK).into()
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        TAGS[self.tag].store((*self.highest.get_mut() + 1) << 1, Relaxed);
    }
}

/// Small, and unique among one container's live handles.
#[inline]
pub fn handle_index(handle: u64) -> usize {
    (handle & INDEX_MASK) as usize
}

fn generation(handle: u64) -> u64 {
    handle >> INDEX_BITS & LAST_GENERATION
}

/// Hands out a container's handles, from any thread and with no access to the container.
#[derive(Clone)]
pub struct Issuer(Arc<Source>);

impl PartialEq for Issuer {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Issuer {
    /// A handle that means nothing until it is bound.
    pub fn issue(&self) -> Result<u64, Error> {
        let Source { tag, first_generation, claim, keys } = &*self.0;
        if *tag == 0 {
            let message = "at most 65,534 graphs and scenes can exist at once";
            return Err(Error::new(ErrorKind::Limit, message));
        }
        keys.with(|keys| {
            let key = keys.insert(());
            let bits = key.data().as_ffi();
            let (generation, index) = (first_generation + (bits >> 33), bits & 0xffff_ffff);
            if index > MAX_HANDLES {
                keys.detach(key);
                let message = format!("a graph or scene holds at most {MAX_HANDLES} handles");
                return Err(Error::new(ErrorKind::Limit, message));
            }
            if generation as u32 > claim.highest.load(Relaxed) {
                claim.highest.fetch_max(generation as u32, Relaxed);
            }
            Ok((*tag as u64) << TAG_SHIFT | generation << INDEX_BITS | index)
        })
    }

    /// Whether it has issued a handle, which has not yet ended for good.
    pub fn contains(&self, handle: u64) -> bool {
        handle >> TAG_SHIFT == self.0.tag as u64
            && self.0.keys.with(|keys| keys.contains_key(self.0.key(handle)))
    }

    fn retire(&self, handle: u64) {
        self.0.keys.with(|keys| {
            // A slot whose generations are used up is never used again, so no handle returns.
            if generation(handle) == LAST_GENERATION {
                keys.detach(self.0.key(handle));
            } else {
                keys.remove(self.0.key(handle));
            }
        });
    }
}

/// The index, of type `T`, that each live handle of one container stands for.
pub struct Handles<T> {
    /// By a handle's index: that handle, with its value in place of the index. So one subtraction
    /// checks tag and generation, and gives the value.
    entries: Vec<u64>,
    issuer: Issuer,
    /// Those that were removed in this frame. Their entries keep the tag and the generation.
    removed: Vec<u64>,
    values: PhantomData<T>,
}

impl<T> Default for Handles<T> {
    fn default() -> Self {
        let issuer = Issuer(Arc::new(Source::new()));
        Self { entries: Vec::new(), issuer, removed: Vec::new(), values: PhantomData }
    }
}

/// A clone takes the same handles, and goes on to issue the same ones.
impl<T> Clone for Handles<T> {
    fn clone(&self) -> Self {
        let issuer = Issuer(Arc::new(Source::clone(&self.issuer.0)));
        Self {
            entries: self.entries.clone(),
            issuer,
            removed: self.removed.clone(),
            values: PhantomData,
        }
    }

    /// With the same tag it keeps its issuer, which others may hold.
    fn clone_from(&mut self, other: &Self) {
        let (own, others) = (&self.issuer.0, &other.issuer.0);
        if own.tag != others.tag {
            return *self = other.clone();
        }
        own.keys.with(|own| others.keys.with(|others| own.clone_from(others)));
        self.entries.clone_from(&other.entries);
        self.removed.clone_from(&other.removed);
    }
}

impl<T: From<u32> + Into<u32>> Handles<T> {
    /// The 16 bits that tell this container from every other live one.
    pub fn tag(&self) -> u64 {
        self.issuer.0.tag as u64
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
        self.get(handle).is_none() && !self.was_removed(handle) && self.issuer.contains(handle)
    }

    /// Ends a handle of this container for good, bound or not.
    pub fn remove(&mut self, handle: u64) {
        self.unbind(handle);
        self.issuer.retire(handle);
    }

    /// Ends a handle during a frame. Edits that were queued before then may still name it.
    pub fn remove_in_frame(&mut self, handle: u64) {
        self.bind(handle, T::from(0));
        self.entries[handle_index(handle)] |= VACANT;
        self.removed.push(handle);
    }

    /// Whether a handle was removed in this frame.
    #[inline]
    pub fn was_removed(&self, handle: u64) -> bool {
        handle >> TAG_SHIFT != 0
            && self.entries.get(handle_index(handle)) == Some(&(handle | VACANT))
    }

    /// Ends the handles that were removed in this frame for good.
    #[inline]
    pub fn end_frame(&mut self) {
        for handle in self.removed.drain(..) {
            self.entries[handle_index(handle)] = VACANT;
            self.issuer.retire(handle);
        }
    }

    /// Why `handle` does not resolve, for a `thing` such as "node" in a `container`.
    #[cold]
    pub fn refusal(&self, handle: u64, thing: &str, container: &str) -> Error {
        let (kind, cause) = if handle == 0 {
            (ErrorKind::Stale, "is null".into())
        } else if handle == FAILED_HANDLE {
            (ErrorKind::Stale, "comes from a call that failed".into())
        } else if handle >> TAG_SHIFT != self.tag() {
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
        assert!((0..70_000).all(|_| Handles::<u32>::default().tag() != kept.tag()));
    }

    #[test]
    fn a_handle_does_not_come_back_when_its_tag_does() {
        let first = || Handles::<u32>::default().issuer().issue().unwrap();
        let old = first();
        let later: Vec<_> = (0..200_000).map(|_| first()).collect();
        assert!(later.iter().any(|handle| handle >> TAG_SHIFT == old >> TAG_SHIFT));
        assert!(!later.contains(&old));
    }
}
