//! Turning rows into columns, and columns into rows.

use super::codes::Coded;

/// In a column of nodes, no node.
pub(super) const NONE: i64 = -1;

pub(super) fn column<T, U>(rows: &[T], field: impl FnMut(&T) -> U) -> Vec<U> {
    rows.iter().map(field).collect()
}

/// Calls `fill` only if all the columns are of one length, so it may index them.
pub(super) fn rows<T: Default>(
    lengths: &[(&str, usize)],
    mut fill: impl FnMut(&mut T, usize) -> Result<(), String>,
) -> Result<Vec<T>, String> {
    let (first, count) = lengths[0];
    if let Some((name, length)) = lengths.iter().find(|(_, length)| *length != count) {
        return Err(format!("{name} has {length} values, but {first} has {count}"));
    }
    let row = |row| {
        let mut value = T::default();
        fill(&mut value, row).map(|()| value)
    };
    (0..count).map(row).collect()
}

pub(super) fn coded<T: Coded>(name: &str, column: &[u32], row: usize) -> Result<T, String> {
    let code = column[row];
    T::from_code(code).ok_or_else(|| format!("{name}[{row}] is {code}, which is not a known code"))
}

pub(super) fn optional(name: &str, column: &[i64], row: usize) -> Result<Option<u32>, String> {
    let value = column[row];
    let node = (value != NONE).then(|| u32::try_from(value)).transpose();
    node.map_err(|_| format!("{name}[{row}] is {value}, which is neither a node nor {NONE}"))
}
