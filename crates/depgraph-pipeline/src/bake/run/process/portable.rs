//! The same where there are no process groups, and pipes can't be polled.

use std::fs::File;
use std::io::{self, PipeReader, Read};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::{thread, time::Duration};

pub struct Group;

impl Group {
    pub fn new(_: Option<&File>) -> io::Result<Self> {
        Ok(Self)
    }

    pub fn if_alive(self) -> Option<Self> {
        Some(self)
    }

    pub fn spawn(&self, mut command: Command, _: &str) -> io::Result<Child> {
        command.spawn()
    }

    pub fn kill(self, child: &mut Child) {
        let mut tree = Command::new("taskkill");
        tree.args(["/F", "/T", "/PID", &child.id().to_string()]);
        let _ = tree.stdout(Stdio::null()).stderr(Stdio::null()).status();
        let _ = child.kill();
    }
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
