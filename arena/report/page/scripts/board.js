// Drawing a position on a grid, and the helpers that rings.js shares. A hole is one unit across.

// Each seat has a shape as well as a colour.
const EMBLEMS = {
  1: "M-.24 0a.24.24 0 1 0 .48 0a.24.24 0 1 0-.48 0z",
  2: "M0-.26.26 0 0 .26-.26 0z",
  3: "M0-.26.24.16h-.48z",
  4: "M-.19-.19h.38v.38h-.38z",
};
const DISC = 0.41;

const circle = (x, y, r, kind) => svg("circle", { cx: x, cy: y, r, class: kind });
const circlePath = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0z`;
// Text is set large and then shrunk, because WebKit draws no font of less than a pixel.
const caption = (x, y, size, text, kind = "label") =>
  svg("text", { "font-size": 100, transform: `translate(${x} ${y}) scale(${size / 100})`, dy: "0.33em", class: kind }, text);

/** Draw a disc of `seat` centred on (x, y). Returns null if `seat` is none, as for an empty cell. */
function disc(seat, x, y, radius = DISC) {
  if (!EMBLEMS[seat]) return null;
  const place = `translate(${x} ${y}) scale(${radius / DISC})`;
  const face = svg("g", { transform: place }, circle(0, 0, DISC, "face"), svg("path", { d: EMBLEMS[seat] }));
  return svg("g", { class: `disc seat-${seat}` }, face);
}

const holding = (x, y) => svg("g", { class: "held" }, circle(x, y, 0.3, ""), svg("path", { d: `M${x - 0.15} ${y}l.1 .12.2-.24` }));

function drawGrid({ cells, marked, removed, earnedBy, held, line }, moving) {
  const { width, height } = report.board;
  const centre = (cell) => [(cell % (width + 1)) + 0.5, Math.floor(cell / (width + 1)) + 0.5];
  const holes = [...cells.keys()].filter((cell) => cells[cell] !== "/");
  const letterSize = Math.max(0.26, 0.028 * Math.max(width, height));
  const [edge, foot, round] = [0.22, 0.26 + 1.4 * letterSize, 0.36];
  const [across, down] = [width + 2 * edge, height + edge + foot];
  const arc = (dx, dy) => `a${round} ${round} 0 0 1 ${dx * round} ${dy * round}`;
  const [top, side] = [across - 2 * round, down - 2 * round];
  const outline = `M${round - edge} ${-edge}h${top}${arc(1, 1)}v${side}${arc(-1, 1)}h${-top}${arc(-1, -1)}v${-side}${arc(1, -1)}z`;
  const cutOut = holes.map((cell) => circlePath(...centre(cell), DISC - 0.01)).join("");
  // A move that only takes a disc out lets the rest of that column fall.
  const popped = marked.length || !removed.length ? null : removed[0][0];
  const discs = holes.map((cell) => {
    const piece = disc(cells[cell], ...centre(cell));
    const rows = popped === null ? marked.includes(cell) && centre(cell)[1] + 0.5 : centre(cell)[0] === centre(popped)[0] && 1;
    if (piece && moving && rows) {
      piece.classList.add("falling");
      piece.style.setProperty("--height", rows);
    }
    return piece;
  });
  const leaving = removed.map(([cell, seat]) => svg("g", { class: "leaving" }, disc(seat, ...centre(cell))));
  const gone = removed.map(([cell, seat]) => {
    const [x, y] = centre(cell);
    return svg("g", { class: `seat-${seat}` }, circle(x, y, DISC + 0.03, "gone"), disc(seat, x + 0.33, y + 0.33, 0.17));
  });
  const letters = Array.from({ length: width }, (_, x) => caption(x + 0.5, height + 0.43 * foot, letterSize, String.fromCharCode(97 + x)));
  return svg(
    "svg",
    { viewBox: `${-edge} ${-edge} ${across} ${down}`, style: `--across:${across};--down:${down}` },
    svg("rect", { width, height, class: "behind" }),
    discs,
    moving && leaving,
    svg("path", { d: outline + cutOut, class: "frame" }),
    svg("path", { d: cutOut, class: "rims" }),
    letters,
    line.map((cell) => circle(...centre(cell), DISC + 0.01, "winning")),
    earnedBy.map((cell) => circle(...centre(cell), DISC - 0.1, "earned")),
    gone,
    marked.map((cell) => circle(...centre(cell), 0.085, "last")),
    held.map((cell) => holding(...centre(cell))),
  );
}

/** Draw the board after `ply` moves, in its game's shape. With `moving`, the last move is animated. */
function drawBoard(game, ply, moving = false) {
  const board = { grid: drawGrid, rings: drawRings }[report.board.shape](positionAt(game, ply), moving);
  const label = `Game ${game.number} after ${counted(ply, "move")}`;
  return filled(board, { class: "board", role: "img", "aria-label": label }, []);
}
