//! Which files go in which package.

use super::cycles::components;
use crate::hash::{HashMap, HashSet};
use crate::{Asset, Database, Error, Reach, Variant};

/// What to put in one installer or download.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Package {
    /// Its name, which no other package has.
    pub name: String,
    /// Ids, or patterns over them.
    pub roots: Vec<String>,
    /// The packages that a player has whenever they have this one.
    pub requires: Vec<String>,
    /// The variants that it holds. For a key left open, it holds all.
    pub variant: Variant,
    /// Whether players can get it. An unreleased package shares with no released one.
    pub is_released: bool,
}

impl Package {
    /// A released package that holds nothing yet.
    pub fn new(name: &str) -> Self {
        let (name, variant) = (name.to_owned(), Variant::new());
        Self { name, roots: Vec::new(), requires: Vec::new(), variant, is_released: true }
    }

    /// Adds an id or a pattern.
    pub fn root(mut self, root: &str) -> Self {
        self.roots.push(root.to_owned());
        self
    }

    /// Adds a package whose files this one need not hold.
    pub fn require(mut self, package: &str) -> Self {
        self.requires.push(package.to_owned());
        self
    }

    /// Chooses its variants.
    pub fn choose(self, variant: Variant) -> Self {
        Self { variant, ..self }
    }

    /// Marks it as not for players yet.
    pub fn unreleased(self) -> Self {
        Self { is_released: false, ..self }
    }
}

/// Packages and their files.
#[non_exhaustive]
pub struct Plan<'a> {
    /// In the order given, and then any shared ones.
    pub packages: Vec<Planned<'a>>,
}

/// One package of a [`Plan`].
#[non_exhaustive]
pub struct Planned<'a> {
    /// Its name.
    pub name: String,
    /// The packages that it requires directly, shared ones included.
    pub requires: Vec<String>,
    /// Whether players can get it.
    pub is_released: bool,
    /// One asset for each file that it holds, by file.
    pub files: Vec<Asset<'a>>,
    /// All that its roots ship, and why. A shared package has no roots, and so none.
    pub reach: Option<Reach<'a>>,
}

impl Planned<'_> {
    /// The size of its files.
    pub fn bytes(&self) -> u64 {
        total_bytes(&self.files)
    }
}

pub(super) fn total_bytes(files: &[Asset]) -> u64 {
    files.iter().fold(0, |sum, file| sum.saturating_add(file.bytes()))
}

impl Database {
    /// Gives each package what its roots ship, less what the packages that it requires hold,
    /// directly or not. Fails on a name that is empty, unknown or repeated, on packages that require each
    /// other, and on a released one that requires an unreleased one.
    pub fn plan(&self, packages: &[Package]) -> Result<Plan<'_>, Error> {
        let (requires, order) = requirements(packages)?;
        let mut planned =
            packages.iter().map(|p| self.closure(p)).collect::<Result<Vec<_>, _>>()?;
        let mut below = vec![HashSet::default(); packages.len()];
        for package in order {
            let indirect = requires[package].iter().flat_map(|&required| &below[required]);
            below[package] = requires[package].iter().chain(indirect).copied().collect();
            let held = below[package].iter().flat_map(|&required| &planned[required].files);
            let held: HashSet<_> = held.map(|asset| asset.file()).collect();
            planned[package].files.retain(|asset| !held.contains(&asset.file()));
        }
        Ok(Plan { packages: planned })
    }

    fn closure(&self, package: &Package) -> Result<Planned<'_>, Error> {
        let named = |error: Error| error.within(format!("package `{}`", package.name));
        let roots = package.roots.iter().map(|root| self.select(root));
        let roots = roots.collect::<Result<Vec<_>, _>>().map_err(named)?;
        let reach = self.shipped(roots.concat(), &package.variant).map_err(named)?;
        let mut files: Vec<_> = reach.assets().collect();
        files.sort_by_key(|asset| asset.file());
        files.dedup_by_key(|asset| asset.file());
        let Package { name, requires, is_released, .. } = package.clone();
        Ok(Planned { name, requires, is_released, files, reach: Some(reach) })
    }
}

/// What each package requires, and an order that puts those first.
fn requirements(packages: &[Package]) -> Result<(Vec<Vec<usize>>, Vec<usize>), Error> {
    let mut numbers = HashMap::default();
    for (number, package) in packages.iter().enumerate() {
        if package.name.is_empty() {
            return Err(Error::invalid(format!("package {} has no name", number + 1)));
        }
        if numbers.insert(package.name.as_str(), number).is_some() {
            return Err(Error::invalid(format!("two packages are named `{}`", package.name)));
        }
    }
    let number = |package: &Package, required: &String| {
        let start = format!("package `{}` requires `{required}`", package.name);
        match numbers.get(required.as_str()) {
            None => Err(Error::not_found(format!("{start}, and there is no such package"))),
            Some(&number) if package.is_released && !packages[number].is_released => {
                Err(Error::invalid(format!("{start}, which is unreleased")))
            }
            Some(&number) => Ok(number),
        }
    };
    let requires = packages.iter().map(|p| p.requires.iter().map(|name| number(p, name)).collect());
    let requires: Vec<Vec<usize>> = requires.collect::<Result<_, _>>()?;

    let knot = components(packages.len(), |package| requires[package].iter().copied());
    let is_knotted = |p: &usize| requires[*p].iter().any(|&required| knot[required] == knot[*p]);
    let mut order: Vec<_> = (0..packages.len()).collect();
    if let Some(first) = order.iter().copied().find(is_knotted) {
        order.retain(|&package| knot[package] == knot[first]);
        let names: Vec<_> = order.iter().map(|&package| packages[package].name.as_str()).collect();
        return Err(Error::invalid(format!("packages require each other: {}", names.join(", "))));
    }
    order.sort_by_key(|&package| knot[package]);
    Ok((requires, order))
}
