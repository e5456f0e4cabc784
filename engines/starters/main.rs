// A Connect Four bot for the arena, which compiles it for you.
// Try it with `arena check FILE`, then `arena run FILE greedy`.

/// Rows from the top. A cell is b'.', b'1' or b'2'.
type Board = Vec<Vec<u8>>;

/// Would a disc of `player`, dropped into `column`, make four in a row?
fn wins(board: &Board, column: usize, player: u8) -> bool {
    let row = board.iter().rposition(|cells| cells[column] == b'.').unwrap();
    let cell = |r: isize, c: isize| board.get(r as usize)?.get(c as usize).copied();
    let run = |down: isize, right: isize| {
        (1..).take_while(|n| cell(row as isize + n * down, column as isize + n * right) == Some(player)).count()
    };
    [(0, 1), (1, 0), (1, 1), (1, -1)].iter().any(|&(down, right)| 1 + run(down, right) + run(-down, -right) >= 4)
}

/// Your ideas go here. This one wins if it can, blocks if it must, and otherwise plays at random.
/// A move is a column, from "a" on the left. In any other game it plays at random.
fn choose<'a>(game: &str, board: &Board, me: u8, legal: &'a [String], seed: &mut u64) -> &'a str {
    for player in [me, if me == b'1' { b'2' } else { b'1' }] {
        for word in legal {
            if game == "connect4" && wins(board, (word.as_bytes()[0] - b'a') as usize, player) {
                return word;
            }
        }
    }
    *seed = *seed * 48271 % 2147483647;
    &legal[*seed as usize % legal.len()]
}

/// The conversation with the arena. Debug with eprintln!.
fn main() {
    let (mut board, mut me, mut legal, mut seed) = (Board::new(), b'1', Vec::new(), 1);
    let mut game = String::from("connect4");
    for line in std::io::stdin().lines().map_while(Result::ok) {
        match line.split_whitespace().collect::<Vec<_>>().as_slice() {
            ["ugi"] => {
                // Assist asks for the board, the seat and the legal moves before each `go`.
                println!("option name Assist type check default true");
                println!("option name Game type string default connect4");
                println!("option name Seed type spin default 1 min 1 max 2147483646");
                println!("ugiok");
            }
            ["isready"] => println!("readyok"),
            ["setoption", "name", "Game", "value", spec] => game = spec.to_string(),
            ["setoption", "name", "Seed", "value", value] => seed = value.parse().unwrap(),
            ["board", rows @ ..] => board = rows.join(" ").split('/').map(|row| row.bytes().collect()).collect(),
            ["seat", seat] => me = seat.as_bytes()[0],
            ["legal", moves @ ..] => legal = moves.iter().map(|word| word.to_string()).collect(),
            // The other words are the limit, such as `movetime 100`.
            ["go", ..] => println!("bestmove {}", choose(&game, &board, me, &legal, &mut seed)),
            ["quit"] => break,
            _ => {}
        }
    }
}
