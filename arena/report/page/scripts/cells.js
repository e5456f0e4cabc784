// Drawing a board of squares or hexagons, and a position as text. A cell is one unit across.

const HEXAGON_RADIUS = 1 / Math.sqrt(3);
// The corners go clockwise. A hexagon's start at the top, and a square's at the top left.
const CORNERS = {
  hexagons: [0, 1, 2, 3, 4, 5].map((corner) => [HEXAGON_RADIUS * Math.sin((corner * Math.PI) / 3), -HEXAGON_RADIUS * Math.cos((corner * Math.PI) / 3)]),
  squares: [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]],
};
const SIDE_CORNERS = {
  hexagons: { top: [5, 0, 1], bottom: [4, 3, 2], left: [5, 4], right: [1, 2] },
  squares: { top: [0, 1], bottom: [3, 2], left: [0, 3], right: [1, 2] },
};

/** Return every cell of the board's text, with its row, its column, its centre and its piece. */
function placesOf(cells) {
  const { shape, lengths, indents } = report.board;
  const pitch = shape === "hexagons" ? 1.5 * HEXAGON_RADIUS : 1;
  let cell = -2;
  return lengths.flatMap((length, row) => {
    cell += 1;
    return Array.from({ length }, (_, column) => (
      { cell: (cell += 1), row, column, at: [column + 0.5 + indents[row] / 2, 0.5 + row * pitch] }
    ));
  }).map((place) => ({ ...place, piece: pieceOf(cells[place.cell]) }));
}

const tileOf = (piece, d) => (isFilled(piece) ? painted(svg("path", { d, class: "block" }), piece) : svg("path", { d, class: "tile" }));

function drawCells(position) {
  const { shape, lengths, columns, rows, sides } = report.board;
  const places = placesOf(position.cells);
  const present = places.filter(({ piece }) => piece.look !== "absent");
  const centres = new Map(places.map(({ cell, at }) => [cell, at]));
  const corner = ([x, y], index, scale = 1) => [x + scale * CORNERS[shape][index][0], y + scale * CORNERS[shape][index][1]];
  const outline = (at, scale) => `M${CORNERS[shape].map((_, index) => corner(at, index, scale)).join("L")}z`;
  const radius = shape === "hexagons" ? 0.39 : 0.38;
  const size = Math.max(0.26, 0.034 * Math.max(lengths.length, ...places.map(({ at }) => at[0])));
  const rim = Object.keys(sides).length ? 0.2 : 0.07;

  const onSide = {
    top: ({ row }) => row === 0,
    bottom: ({ row }) => row === lengths.length - 1,
    left: ({ column }) => column === 0,
    right: ({ row, column }) => column === lengths[row] - 1,
  };
  const borders = Object.entries(sides).map(([side, seat]) => {
    const points = places.filter(onSide[side]).flatMap(({ at }) => SIDE_CORNERS[shape][side].map((index) => corner(at, index)));
    return svg("path", { d: `M${points.join("L")}`, class: `side seat-${seat}` });
  });

  // The columns' labels go below, as on a chessboard, unless the rows are counted from the top.
  const isBelow = !["0", "1"].includes(rows[0]);
  const away = CORNERS[shape][0][1] - rim - 0.75 * size;
  const labels = [
    ...columns.map((text, column) => {
      const [x, y] = places.filter((place) => place.column === column).at(isBelow ? -1 : 0).at;
      return [x, y + (isBelow ? -away : away), text];
    }),
    ...rows.map((text, row) => {
      const [x, y] = places.find((place) => place.row === row).at;
      return [x - 0.5 - rim - size * (0.45 + 0.3 * text.length), y, text];
    }),
  ];
  const reach = rim + 0.02 - CORNERS[shape][0][1];
  const bounds = [
    ...places.flatMap(({ at: [x, y] }) => [[x - 0.52 - rim, y - reach], [x + 0.52 + rim, y + reach]]),
    ...labels.flatMap(([x, y, text]) => [[x - 0.4 * size * text.length, y - 0.7 * size], [x + 0.4 * size * text.length, y + 0.7 * size]]),
  ];
  const [left, top] = [0, 1].map((axis) => Math.min(...bounds.map((point) => point[axis])));
  const [across, down] = [left, top].map((least, axis) => Math.max(...bounds.map((point) => point[axis])) - least);
  return svg(
    "svg",
    { viewBox: `${left} ${top} ${across} ${down}`, style: `--across:${across};--down:${down}` },
    borders,
    svg("path", { d: present.map(({ at }) => outline(at, 1)).join(""), class: "plate" }),
    present.map(({ at, piece }) => tileOf(piece, outline(at, 0.93))),
    present.map(({ at, piece }) => isCrossed(piece) && hatching(...at)),
    present.map(({ at, piece }) => drawPiece(piece, ...at, radius)),
    labels.map(([x, y, text]) => caption(x, y, size, text, "label outside")),
    marksOf(position, (cell) => centres.get(cell), radius),
  );
}

/** Show a position as text. The block is as large as the game's largest text, so that it keeps still. */
function drawText(game, ply) {
  const characters = [...report.board.text];
  for (const { changes } of game.frames.slice(0, ply)) {
    for (const [start, length, text] of changes) characters.splice(start, length, ...text);
  }
  const [across, down] = game.text_size;
  return html("div", { class: "as-text", style: `--across:${across};--down:${down}` }, html("div", { class: "sheet", dir: "ltr" }, html("code", {}, characters.join(""))));
}
