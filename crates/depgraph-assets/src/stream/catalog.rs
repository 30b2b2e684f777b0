//! What each id means, by the mounted databases and the variant.

use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::quality::FixedState;

use super::lists::{Lists, Search};
use crate::format::Index;
use crate::hash::HashMap;
use crate::query::{Offers, components};
use crate::{Asset, Database, Edge, EdgeKind, Error, Variant};

/// The number of an id. It stays the same whatever is mounted.
pub(super) type Slot = u32;

/// A mount's place in the list, and the number of an asset or an edge in it.
type Place = (u32, Index);

/// What a copy in memory is held against.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Version {
    /// A hash of its file's content, or 0 if it has no file.
    pub content: u64,
    /// A hash of what it needs.
    pub needs: u64,
    pub bytes: u64,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Definition {
    pub version: Version,
    file: Option<Place>,
    pub is_found: bool,
}

struct Mount {
    name: String,
    database: Arc<Database>,
    /// By asset.
    slots: Vec<Slot>,
    serial: u64,
}

/// Every id that has been seen. One that is flattened into another has a second slot for that.
#[derive(Default)]
struct Names {
    all: Vec<(Arc<str>, bool)>,
    slots: [HashMap<Arc<str>, Slot>; 2],
}

impl Names {
    fn slot(&mut self, id: &str, is_flattened: bool) -> Slot {
        let slots = &mut self.slots[usize::from(is_flattened)];
        slots.get(id).copied().unwrap_or_else(|| {
            let (id, slot) = (Arc::<str>::from(id), self.all.len() as Slot);
            self.all.push((id.clone(), is_flattened));
            slots.insert(id, slot);
            slot
        })
    }
}

/// The mounted databases, laid over each other.
#[derive(Default)]
struct Layers {
    mounts: Vec<Mount>,
    variant: Variant,
    /// By slot, the asset that counts for that id.
    owners: Vec<Option<Place>>,
    /// The variant edges of all the mounts, the latest mount's first.
    offers: HashMap<Slot, Vec<Place>>,
}

impl Layers {
    fn index(&mut self, count: usize) {
        (self.owners, self.offers) = (vec![None; count], HashMap::default());
        let mut ranks = vec![0; count];
        for (number, mount) in self.mounts.iter().enumerate().rev() {
            for (asset, &slot) in mount.database.assets().zip(&mount.slots) {
                // What is in another package has edges here only if it is flattened, or shares its file.
                let has_edges = || asset.deps().any(|edge| edge.kind() != EdgeKind::Variant);
                let rank = asset.elsewhere().map_or(3, |_| 1 + u8::from(has_edges()));
                if rank > ranks[slot as usize] {
                    (ranks[slot as usize], self.owners[slot as usize]) =
                        (rank, Some((number as u32, asset.index)));
                }
                for edge in asset.deps().filter(|edge| edge.kind() == EdgeKind::Variant) {
                    self.offers.entry(slot).or_default().push((number as u32, edge.index));
                }
            }
        }
    }

    fn owner(&self, slot: Slot) -> Option<Asset<'_>> {
        let (mount, index) = (*self.owners.get(slot as usize)?)?;
        Some(self.mounts[mount as usize].database.at(index))
    }

    /// The asset whose file stands for a slot, and the assets whose edges are its own.
    fn resolve<'a>(
        &'a self,
        names: &Names,
        slot: Slot,
    ) -> Result<(Option<Place>, Vec<Place>), Error> {
        let (id, is_flattened) = &names.all[slot as usize];
        let slot_of = |asset: Asset| names.slots[0].get(asset.id()).copied().unwrap_or(slot);
        let itself =
            if *is_flattened { names.slots[0].get(id).copied().unwrap_or(slot) } else { slot };
        let unknown = || Error::not_found(format!("`{id}` is in no mounted package"));
        let asset = self.owner(itself).ok_or_else(unknown)?;
        let edge = |&(mount, index): &Place| self.mounts[mount as usize].database.edge(index);
        let offers = |asset: Asset<'a>| {
            Offers::among(self.offers.get(&slot_of(asset)).into_iter().flatten().map(edge))
        };
        let target = |edge: Edge<'a>| self.owner(slot_of(edge.to())).unwrap_or(edge.to());
        let (holder, owners) = asset.resolve_with(&self.variant, offers, target)?;
        // A package says by a source edge that another has an asset's file under another id.
        let twin = |asset: Asset<'a>| {
            asset.elsewhere().and_then(|_| asset.deps().find(|it| it.kind() == EdgeKind::Source))
        };
        let holder = holder.filter(|_| !is_flattened).map(|it| twin(it).map_or(it, target));
        if let Some((holder, package)) = holder.and_then(|it| Some((it.id(), it.elsewhere()?))) {
            return Err(Error::not_found(match package {
                "" => format!("`{holder}` is in no mounted package"),
                _ => format!("`{holder}` is in the package `{package}`, which is not mounted"),
            }));
        }
        let place = |asset: Asset<'a>| self.owners[slot_of(asset) as usize];
        Ok((holder.and_then(place), owners.into_iter().filter_map(place).collect()))
    }

    /// The edges of some assets, each with the slot of its target.
    fn edges<'a>(&'a self, owners: &'a [Place]) -> impl Iterator<Item = (Edge<'a>, Slot)> {
        owners.iter().flat_map(|&(mount, index)| {
            let Mount { database, slots, .. } = &self.mounts[mount as usize];
            database.at(index).deps().map(|edge| (edge, slots[edge.to().index()]))
        })
    }

    /// With no digest to go by, the file of another mount counts as another file.
    fn content(&self, (mount, index): Place) -> (u64, u64) {
        let mount = &self.mounts[mount as usize];
        let asset = mount.database.at(index);
        let origin = (asset.digest() == 0).then_some((mount.serial, index));
        (
            FixedState::default().hash_one((asset.digest(), asset.bytes(), origin)).max(1),
            asset.bytes(),
        )
    }
}

/// The assets as they would load from those that nothing needs. With slots in that order, what loads
/// together lies together in the loader's tables.
fn in_load_order(database: &Database) -> Vec<usize> {
    let is_hard = |edge: &Edge| edge.kind() == EdgeKind::Hard;
    let (tops, rest): (Vec<_>, Vec<_>) =
        database.assets().partition(|it| !it.users().any(|edge| is_hard(&edge)));
    let assets = [tops, rest].concat();
    let mut places = vec![0; assets.len()];
    assets.iter().enumerate().for_each(|(place, asset)| places[asset.index()] = place);
    let needs =
        |place: usize| assets[place].deps().filter(is_hard).map(|it| places[it.to().index()]);
    let ranks = components(assets.len(), needs);
    let mut order = Vec::from_iter(0..assets.len());
    order.sort_by_key(|&index| ranks[places[index]]);
    order
}

#[derive(Default)]
pub(super) struct Catalog {
    names: Names,
    layers: Layers,
    mounted: u64,
    /// By slot, as of the last [`update`](Self::update).
    definitions: Vec<Definition>,
    pub needs: Lists,
}

impl Catalog {
    pub fn mount(&mut self, name: &str, database: Arc<Database>) {
        let known = |asset: Asset<'_>| self.names.slots[0].get(asset.id()).copied();
        let slots = database.assets().map(known).collect::<Option<_>>().unwrap_or_else(|| {
            let mut slots = vec![0; database.assets().len()];
            self.names.slots[0].reserve(slots.len().saturating_sub(self.names.all.len()));
            for index in in_load_order(&database) {
                slots[index] = self.names.slot(database.at(index as Index).id(), false);
            }
            slots
        });
        self.mounted += 1;
        let (mounts, mount) = (
            &mut self.layers.mounts,
            Mount { name: name.into(), database, slots, serial: self.mounted },
        );
        match mounts.iter_mut().find(|it| it.name == name) {
            Some(old) => *old = mount,
            None => mounts.push(mount),
        }
    }

    pub fn unmount(&mut self, name: &str) -> bool {
        self.layers.mounts.extract_if(.., |it| it.name == name).count() > 0
    }

    pub fn database(&self, name: &str) -> Option<&Database> {
        self.layers.mounts.iter().find(|it| it.name == name).map(|it| &*it.database)
    }

    /// Says whether it is another.
    pub fn set_variant(&mut self, variant: Variant) -> bool {
        std::mem::replace(&mut self.layers.variant, variant) != self.layers.variant
    }

    pub fn find(&self, id: &str) -> Option<Slot> {
        self.names.slots[0].get(id).copied()
    }

    /// An id that no mount has gets a slot too, as it may yet appear.
    pub fn add(&mut self, id: &str) -> Slot {
        let slot = self.names.slot(id, false);
        if slot as usize == self.definitions.len() {
            self.definitions.push(Definition::default());
            self.needs.push([]);
        }
        slot
    }

    /// Works out every definition anew, and gives what each slot needed before.
    pub fn update(&mut self) -> Lists {
        self.layers.index(self.names.all.len());
        let old = std::mem::take(&mut self.needs);
        self.definitions.clear();
        while self.definitions.len() < self.names.all.len() {
            let slot = self.definitions.len() as Slot;
            let resolved = self.layers.resolve(&self.names, slot).ok();
            let (is_found, (file, owners)) = (resolved.is_some(), resolved.unwrap_or_default());
            self.needs.push(self.layers.edges(&owners).filter_map(
                |(edge, target)| match edge.kind() {
                    EdgeKind::Hard => Some(target),
                    EdgeKind::Inline => Some(self.names.slot(edge.to().id(), true)),
                    _ => None,
                },
            ));
            let (content, bytes) = file.map(|it| self.layers.content(it)).unwrap_or_default();
            let needs = FixedState::default().hash_one(self.needs.get(slot));
            self.definitions.push(Definition {
                version: Version { content, needs, bytes },
                file,
                is_found,
            });
        }
        old
    }

    #[inline]
    pub fn definition(&self, slot: Slot) -> &Definition {
        &self.definitions[slot as usize]
    }

    pub fn id(&self, slot: Slot) -> &str {
        &self.names.all[slot as usize].0
    }

    /// The name of the mount that has a slot's file, and that file.
    pub fn file(&self, slot: Slot) -> Option<(&str, &str)> {
        let (mount, index) = self.definition(slot).file?;
        let mount = &self.layers.mounts[mount as usize];
        Some((&mount.name, mount.database.at(index).file()?))
    }

    /// Why a slot is not found.
    pub fn lack(&self, slot: Slot) -> Option<Error> {
        self.layers.resolve(&self.names, slot).err()
    }

    /// What a slot and all that it needs refer to softly.
    pub fn soft_targets(&self, root: Slot) -> Vec<Slot> {
        let needed = Search::new(&[root], |slot| self.needs.get(slot).iter().copied());
        let owners = Vec::from_iter(
            needed.iter().flat_map(|it| self.layers.resolve(&self.names, it)).flat_map(|it| it.1),
        );
        self.layers
            .edges(&owners)
            .filter(|it| it.0.kind() == EdgeKind::Soft)
            .map(|it| it.1)
            .collect()
    }
}
