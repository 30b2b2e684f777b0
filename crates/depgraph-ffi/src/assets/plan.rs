//! Which files go in which package.

use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::sync::{Arc, OnceLock};

use depgraph_assets::{Database, Overlap, Package, Plan};

use super::database::{create_from, dg_database};
use super::reach::chain;
use super::types::*;
use crate::boundary::*;
use crate::types::*;

/// Packages and their files: those given, in order, and then any shared ones. It keeps its
/// database's content, and any number of threads may use it at the same time.
pub struct dg_plan {
    /// These two borrow from `database`, and so are dropped first.
    plan: Plan<'static>,
    overlaps: OnceLock<Vec<Overlap<'static>>>,
    database: Arc<Database>,
    error: ErrorSlot,
}

/// What to put in one installer or download.
#[repr(C)]
pub struct dg_package_desc {
    size: usize,
    name: dg_string,
    /// Ids, or patterns over them; packed.
    roots: *const dg_string,
    root_count: usize,
    /// The names of the packages that a player has whenever they have this one; packed.
    required: *const dg_string,
    required_count: usize,
    /// The variants that it holds. For a key left open, it holds all.
    variant: dg_string,
    /// Not zero if players cannot get it yet. It then shares with no released package.
    is_unreleased: usize,
}

/// One package of a plan. Set `size` before asking.
#[repr(C)]
pub struct dg_planned {
    size: usize,
    /// The package's name, which is good for as long as the plan is.
    name: dg_string,
    /// The size of its files.
    bytes: u64,
    is_released: usize,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers and pointers.
unsafe impl Descriptor for dg_package_desc {
    const NAME: &str = "dg_package_desc";
}

// SAFETY: as above.
unsafe impl Descriptor for dg_planned {
    const NAME: &str = "dg_planned";
}

/// # Safety
/// C's promises for descriptors and arrays.
unsafe fn read_package(desc: *const dg_package_desc) -> Result<Package, Failure> {
    let texts = |name, start: *const dg_string, count| -> Result<_, Failure> {
        // SAFETY: the caller's promise.
        let strings = unsafe { Array::new(name, start, count, 0) }?.read();
        strings.map(|string| Ok(string.text(name)?.to_owned())).collect()
    };
    // SAFETY: the caller's promise.
    let desc = unsafe { read_descriptor(desc) }?;
    let mut package = Package::new(desc.name.text("name")?).choose(variant_of(desc.variant)?);
    package.roots = texts("roots", desc.roots, desc.root_count)?;
    package.requires = texts("required", desc.required, desc.required_count)?;
    package.is_released = desc.is_unreleased == 0;
    Ok(package)
}

impl dg_plan {
    pub(super) fn overlaps(&self) -> &[Overlap<'_>] {
        self.overlaps.get_or_init(|| self.plan.overlaps())
    }
}

pub(super) fn nth<'a, T>(items: &'a [T], name: &str, index: usize) -> Result<&'a T, Failure> {
    items.get(index).ok_or_else(|| {
        Failure::invalid(format!("there is no {name} {index}: the plan has {}", items.len()))
    })
}

pub(super) fn with_plan(
    plan: Option<&dg_plan>,
    body: impl FnOnce(&dg_plan) -> Result<(), Failure>,
) -> dg_status {
    plan.map_or(DG_ERROR_INVALID, |it| it.error.call(|| body(it)))
}

/// Gives each package what its roots ship, less what the packages that it requires hold. If `share`
/// is not zero, each overlap moves to a package of its own, which its holders then require.
/// `packages` has a pointer to each descriptor, as those may grow.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_database_plan(
    database: Option<&dg_database>,
    packages: *const *const dg_package_desc,
    count: usize,
    stride: usize,
    share: u32,
    plan: Option<&mut MaybeUninit<*mut dg_plan>>,
) -> dg_status {
    create_from(database, plan, |shared| {
        // SAFETY: C's promise for arrays.
        let given = unsafe { Array::new("packages", packages, count, stride) }?.read().enumerate();
        let packages = given.map(|(index, desc)| {
            // SAFETY: C's promise for descriptors.
            unsafe { read_package(desc) }.map_err(|it| it.at(format_args!("packages[{index}]")))
        });
        // SAFETY: the result keeps the database alive, and lends its borrow only within a call.
        let database = unsafe { &*Arc::as_ptr(shared) };
        let mut plan = database.plan(&packages.collect::<Result<Vec<_>, _>>()?)?;
        if share != 0 {
            plan.share();
        }
        let (overlaps, error) = Default::default();
        Ok(dg_plan { plan, overlaps, database: shared.clone(), error })
    })
}

/// Frees a plan.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_plan_destroy(plan: *mut dg_plan) -> dg_status {
    // SAFETY: C's promise for objects.
    unsafe { destroy(plan, |_| DG_OK) }
}

/// Copies the message of the plan's last failed call, and returns its length.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_plan_error(
    plan: Option<&dg_plan>,
    buffer: *mut c_char,
    capacity: usize,
) -> usize {
    // SAFETY: C's promise for results.
    unsafe { ErrorSlot::copy_message(plan.map(|plan| &plan.error), buffer, capacity) }
}

/// Says how many packages there are.
#[unsafe(no_mangle)]
pub extern "C" fn dg_plan_package_count(
    plan: Option<&dg_plan>,
    count: Option<&mut MaybeUninit<usize>>,
) -> dg_status {
    with_plan(plan, |it| Ok(put(count, it.plan.packages.len())))
}

/// Describes a package.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_plan_package(
    plan: Option<&dg_plan>,
    package: usize,
    planned: *mut dg_planned,
) -> dg_status {
    with_plan(plan, |it| {
        let package = nth(&it.plan.packages, "package", package)?;
        let (name, is_released) = (dg_string::of(&package.name), package.is_released.into());
        let value = dg_planned { size: 0, name, bytes: package.bytes(), is_released };
        // SAFETY: C's promise for descriptors.
        unsafe { write_descriptor(planned, value) }
    })
}

/// Lists the names of the packages that one requires directly, shared ones included.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_plan_required(
    plan: Option<&dg_plan>,
    package: usize,
    names: *mut dg_string,
    capacity: usize,
    stride: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> dg_status {
    with_plan(plan, |it| {
        let required = nth(&it.plan.packages, "package", package)?.requires.iter();
        // SAFETY: C's promise for results.
        unsafe {
            put_list(required.map(|name| dg_string::of(name)), (names, capacity, stride), count)
        }
    })
}

/// Lists one asset for each file that a package holds, by file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_plan_files(
    plan: Option<&dg_plan>,
    package: usize,
    files: *mut dg_asset,
    capacity: usize,
    stride: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> dg_status {
    with_plan(plan, |it| {
        let held = nth(&it.plan.packages, "package", package)?.files.iter();
        // SAFETY: C's promise for results.
        unsafe { put_list(held.map(|&asset| asset.into()), (files, capacity, stride), count) }
    })
}

/// Lists the edges from a package's roots to an asset, as `dg_reach_why` does. A shared package has no
/// roots, so ask about one that requires it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_plan_why(
    plan: Option<&dg_plan>,
    package: usize,
    id: dg_string,
    edges: *mut dg_edge,
    capacity: usize,
    stride: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> dg_status {
    with_plan(plan, |it| {
        let package = nth(&it.plan.packages, "package", package)?;
        let reach = package.reach.as_ref().ok_or_else(|| {
            Failure::invalid(format!(
                "`{}` is shared; ask a package that requires it",
                package.name
            ))
        })?;
        let chain = chain(reach, it.database.find(id.text("id")?)?)?;
        // SAFETY: C's promise for results.
        unsafe { put_list(chain.into_iter().map(Into::into), (edges, capacity, stride), count) }
    })
}
