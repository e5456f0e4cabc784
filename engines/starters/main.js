// A Connect Four bot for the arena. Try it with `arena check FILE`, then `arena run FILE greedy`.

// Would a disc of `player`, dropped into `column`, make four in a row?
// `board` is the rows from the top. A cell is ".", "1" or "2".
function wins(board, column, player) {
  const row = board.map((cells) => cells[column]).lastIndexOf(".");
  const run = (down, right) => {
    let length = 0;
    while (board[row + down * (length + 1)]?.[column + right * (length + 1)] === player) length++;
    return length;
  };
  return [[0, 1], [1, 0], [1, 1], [1, -1]].some(([down, right]) => 1 + run(down, right) + run(-down, -right) >= 4);
}

// Your ideas go here. This one wins if it can, blocks if it must, and otherwise plays at random.
// A move is a column, from "a" on the left. In any other game it plays at random.
function choose(board, me, legal) {
  for (const player of game === "connect4" ? [me, me === "1" ? "2" : "1"] : []) {
    const move = legal.find((move) => wins(board, "abcdefg".indexOf(move), player));
    if (move) return move;
  }
  return legal[Math.floor(random() * legal.length)];
}

// Math.random cannot be seeded, and with the arena's seed a run can be repeated.
let seed = 1;
function random() {
  seed = (seed * 48271) % 2147483647;
  return seed / 2147483647;
}

// The conversation with the arena, which provides readline(). Debug with console.error.
let game = "connect4", board, me, legal;
for (;;) {
  const [command, ...words] = readline().trim().split(/\s+/);
  if (command === "ugi") {
    // Assist asks for the board, the seat and the legal moves before each `go`.
    console.log("option name Assist type check default true");
    console.log("option name Game type string default connect4");
    console.log("option name Seed type spin default 1 min 1 max 2147483646");
    console.log("ugiok");
  } else if (command === "isready") console.log("readyok");
  else if (command === "setoption" && words[1] === "Game") game = words[3];
  else if (command === "setoption" && words[1] === "Seed") seed = Number(words[3]);
  else if (command === "board") board = words.join(" ").split("/");
  else if (command === "seat") me = words[0];
  else if (command === "legal") legal = words;
  else if (command === "go") console.log("bestmove " + choose(board, me, legal)); // `words` is the limit.
  else if (command === "quit") break;
}
