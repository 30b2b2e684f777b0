//! A limit on the steps that run on this machine, while more than that wait for a server.

use std::sync::{Condvar, Mutex};

use crate::bake::locked;

pub struct Gate {
    free: Mutex<usize>,
    freed: Condvar,
}

pub struct Pass<'a>(&'a Gate);

impl Gate {
    pub fn new(places: usize) -> Self {
        Self { free: Mutex::new(places), freed: Condvar::new() }
    }

    pub fn enter(&self) -> Pass<'_> {
        let free = self.freed.wait_while(locked(&self.free), |free| *free == 0);
        *free.unwrap_or_else(std::sync::PoisonError::into_inner) -= 1;
        Pass(self)
    }
}

impl Drop for Pass<'_> {
    fn drop(&mut self) {
        *locked(&self.0.free) += 1;
        self.0.freed.notify_one();
    }
}
