//! The frame's rules, one named behaviour a test, through the public API.
#![cfg(not(loom))]

mod access;
mod atoms;
mod cycles;
mod edges;
mod failures;
mod fixture;
mod groups;
mod handles;
mod hooks;
mod in_frame;
mod large;
mod order;
mod parallel_for;
mod pulls;
mod rollback;
mod scaling;
mod schedule;
mod sets;
mod threads;
mod time;
