//! Files that several packages of a plan hold.

use std::mem::MaybeUninit;

use super::plan::{dg_plan, nth, with_plan};
use super::types::dg_asset;
use crate::boundary::*;
use crate::types::*;

/// Says how many sets of packages there are that each hold a copy of the same files.
#[unsafe(no_mangle)]
pub extern "C" fn dg_plan_overlap_count(
    plan: Option<&dg_plan>,
    count: Option<&mut MaybeUninit<usize>>,
) -> dg_status {
    with_plan(plan, |plan| Ok(put(count, plan.overlaps().len())))
}

/// Lists the packages of an overlap, by their places in the plan.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_plan_overlap_packages(
    plan: Option<&dg_plan>,
    overlap: usize,
    packages: *mut usize,
    capacity: usize,
    stride: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> dg_status {
    with_plan(plan, |plan| {
        let overlap = nth(plan.overlaps(), "overlap", overlap)?;
        // SAFETY: C's promise for results.
        unsafe { put_list(overlap.packages.iter().copied(), (packages, capacity, stride), count) }
    })
}

/// Lists the files that exactly those packages hold, by file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_plan_overlap_files(
    plan: Option<&dg_plan>,
    overlap: usize,
    files: *mut dg_asset,
    capacity: usize,
    stride: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> dg_status {
    with_plan(plan, |plan| {
        let overlap = nth(plan.overlaps(), "overlap", overlap)?;
        // SAFETY: C's promise for results.
        unsafe {
            put_list(overlap.files.iter().map(|&it| it.into()), (files, capacity, stride), count)
        }
    })
}
