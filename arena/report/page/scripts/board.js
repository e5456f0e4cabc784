// Drawing a position in a frame, and the helpers that cells.js and rings.js share. A hole is one unit across.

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

const hatching = (x, y) => svg("path", { d: `M${x - 0.16} ${y - 0.16}l.32.32m0-.32-.32.32`, class: "hatching" });
const holding = (x, y) => svg("g", { class: "held" }, circle(x, y, 0.3, ""), svg("path", { d: `M${x - 0.15} ${y}l.1 .12.2-.24` }));

/** Return how a character of the board is drawn. One that the game does not describe is drawn as itself. */
const pieceOf = (character) => report.board.pieces[character] ?? { look: "text", text: character };

const isFilled = ({ look, colour, seat }) => look === "block" || (look === "empty" && Boolean(colour || seat));
const isCrossed = ({ look, text }) => look === "block" && !text;

/** Give an element the colour of a piece. The arena has checked that this is six hexadecimal digits. */
function painted(element, { seat, colour }) {
  if (seat) element.classList.add(`seat-${seat}`);
  if (!colour) return element;
  const [red, green, blue] = [1, 3, 5].map((at) => Number.parseInt(colour.slice(at, at + 2), 16));
  const ink = 0.3 * red + 0.59 * green + 0.11 * blue > 125 ? "#14204a" : "#fff";
  element.style.setProperty("--seat", colour);
  element.style.setProperty("--shade", `color-mix(in srgb, ${colour} 70%, ${ink})`);
  element.style.setProperty("--writing", ink);
  return element;
}

/** Draw a piece centred on (x, y). A block's own shape is left to the board. Returns null for nothing. */
function drawPiece(piece, x, y, radius = DISC) {
  const { look, seat, text } = piece;
  const size = (look === "disc" ? 1.25 : 1.4) * radius * [1, 0.75, 0.52][[...text].length - 1];
  const writing = text && caption(x, y, size, text, look === "text" ? "glyph" : "writing");
  if (look === "disc" && seat && !text) return painted(disc(seat, x, y, radius), piece);
  if (look === "disc") return painted(svg("g", { class: "disc" }, circle(x, y, radius, "face"), writing), piece);
  return writing ? painted(svg("g", {}, writing), piece) : null;
}

/** Draw what marks the last move, the end of the game and the better moves. `centre` locates a cell. */
function marksOf({ cells, marked, removed, earnedBy, held, line }, centre, radius = DISC) {
  const gone = removed.map(([cell, character]) => {
    const [[x, y], piece] = [centre(cell), pieceOf(character)];
    return painted(svg("g", {}, circle(x, y, radius + 0.03, "gone"), drawPiece(piece, x + 0.33, y + 0.33, 0.17)), piece);
  });
  // The dot stays clear of any writing on the piece.
  const dot = (cell) => circle(...centre(cell).map((each) => each - (pieceOf(cells[cell]).text ? 0.28 : 0)), 0.085, "last");
  // On a cell that holds a piece, the tick is small and sits on the rim.
  const tick = (cell) => {
    const [x, y] = centre(cell);
    if (pieceOf(cells[cell]).look === "empty") return holding(x, y);
    return svg("g", { transform: `translate(${x + 0.33} ${y - 0.33}) scale(0.55)` }, holding(0, 0));
  };
  return [
    ...line.map((cell) => circle(...centre(cell), radius + 0.01, "winning")),
    ...earnedBy.map((cell) => circle(...centre(cell), radius - 0.1, "earned")),
    ...gone,
    ...marked.map(dot),
    ...held.map(tick),
  ];
}

function drawFrame(position, moving) {
  const { cells, marked, removed } = position;
  const { lengths, columns, rows, falls } = report.board;
  const [width, height] = [Math.max(...lengths), lengths.length];
  const places = placesOf(cells);
  const centres = new Map(places.map(({ cell, at }) => [cell, at]));
  const centre = (cell) => centres.get(cell);
  const holes = places.filter(({ piece }) => piece.look !== "absent").map(({ cell }) => cell);
  const filledIn = places.filter(({ piece }) => isFilled(piece));
  const letterSize = Math.max(0.26, 0.028 * Math.max(width, height));
  const [edge, round] = [0.22, 0.36];
  const foot = columns.length ? 0.26 + 1.4 * letterSize : edge;
  const margin = rows.length ? 0.26 + 1.4 * letterSize : edge;
  const [across, down] = [width + margin + edge, height + edge + foot];
  const arc = (dx, dy) => `a${round} ${round} 0 0 1 ${dx * round} ${dy * round}`;
  const [top, side] = [across - 2 * round, down - 2 * round];
  const outline = `M${round - margin} ${-edge}h${top}${arc(1, 1)}v${side}${arc(-1, 1)}h${-top}${arc(-1, -1)}v${-side}${arc(1, -1)}z`;
  const cutOut = holes.map((cell) => circlePath(...centre(cell), DISC - 0.01)).join("");
  // A move that only takes a disc out lets the rest of that column fall.
  const popped = marked.length || !removed.length ? null : removed[0][0];
  const discs = holes.map((cell) => {
    const piece = drawPiece(pieceOf(cells[cell]), ...centre(cell));
    const drop = popped === null ? marked.includes(cell) && centre(cell)[1] + 0.5 : centre(cell)[0] === centre(popped)[0] && 1;
    if (piece && moving && falls && drop) {
      piece.classList.add("falling");
      piece.style.setProperty("--height", drop);
    }
    return piece;
  });
  const leaving = removed.map(([cell, character]) => svg("g", { class: "leaving" }, drawPiece(pieceOf(character), ...centre(cell))));
  return svg(
    "svg",
    { viewBox: `${-margin} ${-edge} ${across} ${down}`, style: `--across:${across};--down:${down}` },
    svg("rect", { width, height, class: "behind" }),
    filledIn.map(({ at, piece }) => painted(circle(...at, DISC, "block"), piece)),
    filledIn.map(({ at: [x, y], piece }) => isCrossed(piece) && hatching(x, y)),
    discs,
    moving && falls && leaving,
    svg("path", { d: outline + cutOut, class: "frame" }),
    svg("path", { d: cutOut, class: "rims" }),
    columns.map((text, x) => caption(x + 0.5, height + 0.43 * foot, letterSize, text)),
    rows.map((text, y) => caption(-0.43 * margin, y + 0.5, letterSize, text)),
    marksOf(position, centre),
  );
}

/** Return the legend's entries for the pieces that the game has named. */
function pieceLegend() {
  return Object.values(report.board.pieces).filter(({ name }) => name).map((piece) => {
    const tile = tileOf(piece, "M-.5-.5h1v1h-1z");
    const picture = svg("svg", { viewBox: "-.5 -.5 1 1", class: "board", "aria-hidden": true }, tile, isCrossed(piece) && hatching(0, 0), drawPiece(piece, 0, 0));
    return html("span", { class: "named" }, picture, html("bdi", {}, piece.name));
  });
}

/** Draw the board after `ply` moves, in its game's shape. With `moving`, the last move is animated. */
function drawBoard(game, ply, moving = false) {
  if (game.text_size) return drawText(game, ply);
  const draw = { frame: drawFrame, squares: drawCells, hexagons: drawCells, rings: drawRings }[report.board.shape];
  const board = draw(positionAt(game, ply), moving);
  const label = `Game ${game.number} after ${counted(ply, "move")}`;
  return filled(board, { class: "board", role: "img", "aria-label": label }, []);
}
