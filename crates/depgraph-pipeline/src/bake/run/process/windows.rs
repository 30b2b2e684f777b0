//! Job objects, and pipes that can't be polled.

use std::fs::File;
use std::io::{self, PipeReader, Read};
use std::os::windows::process::CommandExt;
use std::process::{Child, Command};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::{thread, time::Duration};

use windows_sys::Win32::System::Threading::CREATE_SUSPENDED;

use crate::base::windows::Job;

/// The processes of one command. If the bake dies, the system kills them.
pub struct Group(Job);

impl Group {
    pub fn new(_: Option<&File>) -> io::Result<Self> {
        Job::new().map(Self)
    }

    /// Each command gets a job of its own, so this ends what the last one has left.
    pub fn if_alive(self) -> Option<Self> {
        None
    }

    pub fn spawn(&self, mut command: Command, _: &str) -> io::Result<Child> {
        let mut child = command.creation_flags(CREATE_SUSPENDED).spawn()?;
        self.0.adopt(&child).inspect_err(|_| _ = child.kill())?;
        Ok(child)
    }

    /// Closing the job does that.
    pub fn kill(self, _: &mut Child) {}
}

pub struct Output(Receiver<Vec<u8>>);

impl Output {
    pub fn new(mut pipe: PipeReader) -> Self {
        let (sender, receiver) = sync_channel(16);
        thread::spawn(move || {
            let mut buffer = [0; 1 << 13];
            while let Ok(count @ 1..) = pipe.read(&mut buffer)
                && sender.send(buffer[..count].to_vec()).is_ok()
            {}
        });
        Self(receiver)
    }

    pub fn read(&mut self, _: &Child, time: Duration, log: &mut Vec<u8>) -> io::Result<()> {
        match self.0.recv_timeout(time) {
            Ok(bytes) => log.extend(bytes),
            Err(RecvTimeoutError::Disconnected) => thread::sleep(Duration::from_millis(1)),
            Err(RecvTimeoutError::Timeout) => {}
        }
        Ok(())
    }

    pub fn drain(&mut self, log: &mut Vec<u8>) -> io::Result<()> {
        let parts = std::iter::from_fn(|| self.0.recv_timeout(super::TICK).ok());
        log.extend(parts.take(256).flatten());
        Ok(())
    }
}
