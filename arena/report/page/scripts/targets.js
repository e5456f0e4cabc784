// The parts of a drawn board that can be clicked. The server says at which cell each legal move is made.

/** Return a shape for each cell or column at which a move is made. A click gives `choose` its moves. */
function targetsOf(cells, legal, choose) {
  const { shape, falls, rings, lengths, columns } = report.board;
  const places = shape === "rings" ? holesOf(rings).map((hole) => ({ ...hole, cell: hole.top })) : placesOf(cells);
  const byCell = new Map(places.map((place) => [place.cell, place]));
  const groups = new Map();
  for (const move of legal) {
    const place = byCell.get(move.cell);
    if (!place) continue;
    const key = falls ? place.column : place.cell;
    if (!groups.has(key)) groups.set(key, { place, moves: [] });
    groups.get(key).moves.push(move);
  }
  return [...groups.values()].map(({ place: { at: [x, y], column, radius }, moves }) => {
    const plain = moves.filter(({ label }) => falls && label === columns[column]);
    const meant = plain.length ? plain : moves;
    const box = falls ? { y: 0, height: lengths.length } : { y: y - 0.5, height: 1 };
    const isRound = shape === "rings" || shape === "hexagons";
    const target = isRound ? circle(x, y, 1.19 * (radius ?? DISC), "target") : svg("rect", { x: x - 0.5, width: 1, ...box, class: "target" });
    target.addEventListener("click", () => choose(meant));
    return filled(target, { "data-move": meant[0].move }, [svg("title", {}, meant.map(({ label }) => label).join(", "))]);
  });
}
