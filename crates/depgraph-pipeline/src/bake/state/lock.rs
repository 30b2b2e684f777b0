//! One bake at a time in a project. The system lets go of the lock however the process ends.

use std::fs::{File, TryLockError};
use std::{thread, time::Duration};

use crate::bake::{Observer, Stop};
use crate::project::STATE;
use crate::{Error, Project};

const FILE: &str = "bake.lock";
const PAUSE: Duration = Duration::from_millis(20);

pub struct Lock(pub File);

impl Lock {
    /// Waits for another bake to end. None if stopped first.
    pub fn take(
        project: &Project,
        observer: &dyn Observer,
        stop: &Stop,
    ) -> Result<Option<Self>, Error> {
        let failed = |cause| Error::io("lock", format!("{STATE}/{FILE}"), &cause);
        let path = project.state().map_err(failed)?.join(FILE);
        let file = File::options().create(true).append(true).read(true).open(path);
        let (file, mut pauses) = (file.map_err(failed)?, 0);
        while !stop.is_requested() {
            match file.try_lock() {
                Ok(()) => return Ok(Some(Self(file))),
                Err(TryLockError::Error(cause)) => return Err(failed(cause)),
                Err(TryLockError::WouldBlock) => pauses += 1,
            }
            if pauses == 2 {
                observer.warn("another bake is running in this project; waiting for it to end");
            }
            thread::sleep(PAUSE);
        }
        Ok(None)
    }
}

impl Drop for Lock {
    /// Closing would not do while a child that another thread is starting shares the file.
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}
