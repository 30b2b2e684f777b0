//! One bake at a time in a project. The system lets go of the lock however the process ends.

use std::fs::{File, TryLockError};
use std::{thread, time::Duration};

use crate::bake::{Observer, Stop};
use crate::base::Error;
use crate::base::STATE;
use crate::scan::Workspace;

const FILE: &str = "bake.lock";
const PAUSE: Duration = Duration::from_millis(20);

pub struct Lock(pub File);

fn failed(cause: std::io::Error) -> Error {
    Error::io("lock", format!("{STATE}/{FILE}"), &cause)
}

impl Lock {
    /// Waits for another bake to end. None if stopped first.
    pub fn take(
        project: &Workspace,
        observer: &dyn Observer,
        stop: &Stop,
    ) -> Result<Option<Self>, Error> {
        let path = project.state().map_err(failed)?.join(FILE);
        let file = File::options().create(true).append(true).read(true).open(path);
        let lock = Self(file.map_err(failed)?);
        Ok(lock.acquire(observer, stop)?.then_some(lock))
    }

    /// Returns false if it is stopped first.
    pub fn acquire(&self, observer: &dyn Observer, stop: &Stop) -> Result<bool, Error> {
        let mut pauses = 0;
        while !stop.is_requested() {
            match self.0.try_lock() {
                Ok(()) => return Ok(true),
                Err(TryLockError::Error(cause)) => return Err(failed(cause)),
                Err(TryLockError::WouldBlock) => pauses += 1,
            }
            if pauses == 2 {
                observer.warn("another bake is running in this project; waiting for it to end");
            }
            thread::sleep(PAUSE);
        }
        Ok(false)
    }

    pub fn release(&self) {
        let _ = self.0.unlock();
    }
}

impl Drop for Lock {
    /// Closing would not do while a child that another thread is starting shares the file.
    fn drop(&mut self) {
        self.release();
    }
}
