//! The cells around a cell.

use super::Grid;

/// Which cells count as a cell's neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Adjacency {
    /// Those that share a side with it: 4 in 2D, and 6 in 3D.
    Sides,
    /// Those that share a side, an edge or a corner: 8 in 2D, and 26 in 3D.
    SidesAndCorners,
}

/// In ascending order, as is `AROUND`. The middle of each is the list for 2D.
const SIDES: [[i8; 3]; 6] = [[0, 0, -1], [0, -1, 0], [-1, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]];

const AROUND: [[i8; 3]; 26] = {
    let (mut steps, mut i) = ([[0; 3]; 26], 0);
    while i < 26 {
        // The cell itself is number 13 of the 27.
        let place = if i < 13 { i } else { i + 1 } as i8;
        steps[i] = [place % 3 - 1, place / 3 % 3 - 1, place / 9 - 1];
        i += 1;
    }
    steps
};

impl<const N: usize> Grid<N> {
    /// A cell's neighbours, with `None` in the place of each that is off the grid. So a neighbour's
    /// position in the list can be its bit in a mask.
    ///
    /// They come in the order of [`Cells`](super::Cells). In 2D the sides are -y, -x, +x and +y; in
    /// 3D, -z comes before those and +z after. The list read backwards gives each one's opposite.
    #[inline]
    pub fn neighbours(
        &self,
        cell: [i32; N],
        adjacency: Adjacency,
    ) -> impl ExactSizeIterator<Item = Option<[i32; N]>> + DoubleEndedIterator + Clone + use<N>
    {
        let steps: &[[i8; 3]] = match (adjacency, N) {
            (Adjacency::Sides, 2) => &SIDES[1..5],
            (Adjacency::Sides, _) => &SIDES,
            (Adjacency::SidesAndCorners, 2) => &AROUND[9..17],
            (Adjacency::SidesAndCorners, _) => &AROUND,
        };
        let grid = *self;
        steps.iter().map(move |step| {
            let mut neighbour = cell;
            for (index, &step) in neighbour.iter_mut().zip(step) {
                *index = index.checked_add(step.into())?;
            }
            grid.contains(neighbour).then_some(neighbour)
        })
    }
}
