//! The smallest extension: one number, which readers may see only once it is settled.

use depgraph_core::internal::{Attachment, Edits, WriteAccess};
use depgraph_core::{Extension, internal::Issuer};

#[derive(Default)]
pub struct Scene {
    pub value: u64,
    settled: u64,
}

impl Extension for Scene {
    type View<'a> = u64;
    type Guard<'a> = WriteAccess<'a, Self>;
    type Queue<'a> = Edits<'a, Self>;

    fn view(&self) -> Option<u64> {
        (self.settled == self.value).then_some(self.value)
    }

    fn guard(loan: WriteAccess<'_, Self>) -> WriteAccess<'_, Self> {
        loan
    }

    fn queue<'a>(_: Option<&'a Issuer>, edits: Edits<'a, Self>) -> Edits<'a, Self> {
        edits
    }
}

impl Attachment for Scene {
    fn settle(&mut self) -> u64 {
        self.settled = self.value;
        self.value
    }
}
