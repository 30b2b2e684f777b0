//! Update scheduling for games.
#![no_std]
