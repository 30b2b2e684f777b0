//! Hash tables with a fixed seed. A random one comes from thread-local storage, which the C ABI
//! promises not to use.

use foldhash::fast::FixedState;

pub(crate) type HashMap<K, V> = std::collections::HashMap<K, V, FixedState>;
pub(crate) type HashSet<T> = std::collections::HashSet<T, FixedState>;
