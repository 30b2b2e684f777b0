//! Finds GUIDs in any text: runs of exactly 32 hexadecimal digits.

use crate::scanner::Target;

pub(super) const LENGTH: usize = 32;
/// Every run of 32 bytes holds one whole block, so other blocks are passed at a glance.
const BLOCK: usize = 16;

/// The offsets of the GUIDs, but for Unity's own and the null one, which start with 16 zeros.
pub(super) fn find(bytes: &[u8]) -> impl Iterator<Item = usize> {
    let (blocks, mut next) = (bytes.as_chunks::<BLOCK>().0, 0);
    std::iter::from_fn(move || {
        loop {
            let inside = (next + blocks.get(next..)?.iter().position(is_hexadecimal)?) * BLOCK;
            let is_digit = |byte: &&u8| byte.is_ascii_hexdigit();
            let start = inside - bytes[..inside].iter().rev().take_while(is_digit).count();
            let whole = blocks[inside / BLOCK..].iter().take_while(|block| is_hexadecimal(block));
            let tail = inside + whole.count() * BLOCK;
            let end = tail + bytes[tail..].iter().take_while(is_digit).count();
            next = end / BLOCK + 1;
            if end - start == LENGTH && bytes[start..start + 16] != [b'0'; 16] {
                return Some(start);
            }
        }
    })
}

/// With no early exit, so that it compiles to a few vector instructions.
fn is_hexadecimal(block: &[u8; BLOCK]) -> bool {
    let is_digit = |byte: u8| (byte.wrapping_sub(b'0') < 10) | ((byte | 32).wrapping_sub(b'a') < 6);
    block.iter().fold(true, |all, &byte| all & is_digit(byte))
}

pub(super) fn is_guid(text: &str) -> bool {
    text.len() == LENGTH && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// The name that a `.meta` file defines.
pub(super) fn name(guid: &str) -> String {
    let mut name = ["guid:", guid].concat();
    name.make_ascii_lowercase();
    name
}

pub(super) fn target(guid: &str) -> Target {
    Target::name(name(guid))
}

/// The name that `before` ends with, quotes and colons aside, and what comes before that.
pub(super) fn key(before: &str) -> (&str, &str) {
    let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let bytes = before.as_bytes();
    let end =
        bytes.len() - bytes.iter().rev().take_while(|byte| b" \r\n:=\"\\".contains(byte)).count();
    let start = end - bytes[..end].iter().rev().take_while(|byte| is_name(byte)).count();
    (&before[start..end], &before[..start])
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(7),
            ..ProptestConfig::default()
        })]
        #[test]
        fn finds_what_splitting_at_other_bytes_finds(
            runs in prop::collection::vec((prop_oneof![0..70usize, 31..34usize], 0..7usize), 0..12),
        ) {
            let (mut bytes, mut expected) = (Vec::new(), Vec::new());
            for (length, end) in runs {
                expected.extend((length == 32).then_some(bytes.len()));
                bytes.extend(b"09afAF".iter().cycle().take(length));
                bytes.push(b"/:@G`g\xb0"[end]);
            }
            bytes.pop();
            prop_assert_eq!(super::find(&bytes).collect::<Vec<_>>(), expected);
        }
    }
}
