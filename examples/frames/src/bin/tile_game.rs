//! A tile game with no scene graph. Each frame asks the grid for the cells in view, and draws what
//! the game has there by its type's routine. A wall's shape comes from its neighbours, and the
//! door's angle from the time, so nothing is kept in step and what is out of view costs nothing.
//!
//! ```text
//! at 0 s
//! ┌─────┬──────┬─
//! │..$..╵......│.
//! │.....|...╶──┼─
//! │.....╷......│.
//! └─────┴──────┴─
//! at 0.5 s
//! ────┬──────┬───
//! .$..╵......│...
//! ..../...╶──┼──╴
//! ....╷......│...
//! ────┴──────┴───
//! at 1 s
//! ─┬─────────────
//! .╵...........$.
//! ._...╶──┬──╴...
//! .╷......│....._
//! ─┴──────┴──────
//! ```

use depgraph_scene::{Adjacency, Error, Grid};

const MAP: [&str; 5] = [
    "########################",
    "#  $  #      #    $    #",
    "#     D   #######      #",
    "#     #      #     D   #",
    "########################",
];

/// In seconds.
const SWING: f64 = 0.8;

type Cell = [i32; 2];

/// How a type of object is drawn.
type Routine = fn(&Game, Cell, f64) -> char;

struct Game {
    grid: Grid<2>,
    /// All that the doors' animation needs.
    doors_opened_at: f64,
    /// Where a wall has been blown up.
    breach: Option<Cell>,
}

impl Game {
    fn object(&self, cell @ [x, y]: Cell) -> u8 {
        if self.breach == Some(cell) { b' ' } else { MAP[y as usize].as_bytes()[x as usize] }
    }

    fn draw(&self, camera: [f64; 2], time: f64) -> Result<(), Error> {
        let [x, y] = camera;
        let (mut picture, mut row) = (String::new(), None);
        for cell in self.grid.in_box([x - 7.0, y - 2.0], [x + 7.0, y + 2.0])? {
            if row.replace(cell[1]) != Some(cell[1]) {
                picture.push('\n');
            }
            picture.push(routine(self.object(cell))(self, cell, time));
        }
        println!("at {time} s{picture}");
        Ok(())
    }
}

fn routine(object: u8) -> Routine {
    match object {
        b'#' => wall,
        b'D' => door,
        b'$' => |_, _, _| '$',
        _ => |_, _, _| '.',
    }
}

fn wall(game: &Game, cell: Cell, _time: f64) -> char {
    // By mask: 1 is a wall above, 2 to the left, 4 to the right and 8 below.
    const SHAPES: [char; 16] =
        ['□', '╵', '╴', '┘', '╶', '└', '─', '┴', '╷', '│', '┐', '┤', '┌', '├', '┬', '┼'];
    let sides = game.grid.neighbours(cell, Adjacency::Sides).enumerate();
    let walls = sides.filter(|(_, side)| side.is_some_and(|side| game.object(side) == b'#'));
    SHAPES[walls.map(|(bit, _)| 1 << bit).sum::<usize>()]
}

fn door(game: &Game, _cell: Cell, time: f64) -> char {
    let degrees = 90.0 * ((time - game.doors_opened_at) / SWING).clamp(0.0, 1.0);
    ['|', '/', '_'][(degrees / 45.0).round() as usize]
}

fn main() -> Result<(), Error> {
    let last = [MAP[0].len() as i32 - 1, MAP.len() as i32 - 1];
    let grid = Grid::new([0.0, 0.0], [1.0, 1.0], [0, 0]..=last)?;
    let mut game = Game { grid, doors_opened_at: f64::INFINITY, breach: None };
    game.draw([7.5, 2.5], 0.0)?;

    game.doors_opened_at = 0.1;
    game.draw([9.5, 2.5], 0.5)?;

    game.breach = Some([13, 1]);
    game.draw([12.5, 2.5], 1.0)
}
