// Drawing Round Four. The board's text has a row for each ring's top level, then one for each ring's pits.

const INNERMOST = 1.62;
const RING_PITCH = 1.04;

/** Return every hole with its position, its radius, and the cells of its top level and its pit. */
function holesOf(rings) {
  const pitsStart = rings.reduce((sum, ring) => sum + ring.length + 1, 0);
  let rowStart = 0;
  return rings.flatMap((depths, ring) => {
    const [first, distance] = [rowStart, INNERMOST + ring * RING_PITCH];
    rowStart += depths.length + 1;
    const radius = Math.min(DISC, (0.84 * Math.PI * distance) / depths.length);
    return depths.map((depth, index) => ({
      at: pointAt(distance, index / depths.length),
      name: `${String.fromCharCode(97 + ring)}${index + 1}`,
      top: first + index,
      pit: depth > 1 ? pitsStart + first + index : null,
      ring,
      radius,
    }));
  });
}

function pointAt(distance, turns) {
  return [distance * Math.sin(2 * Math.PI * turns), -distance * Math.cos(2 * Math.PI * turns)];
}

function drawHole({ at: [x, y], name, top, pit, radius }, cells, turning) {
  const upper = disc(cells[top], x, y, radius);
  const lower = upper
    ? disc(cells[pit], x + 0.72 * radius, y + 0.72 * radius, 0.36 * radius)
    : disc(cells[pit], x, y, 0.76 * radius);
  lower?.classList.add(upper ? "covered" : "sunk");
  const label = !upper && !lower && radius > 0.3 && caption(x, y, 0.25, name, "label small");
  return svg("g", {}, circle(x, y, radius, pit === null ? "dish" : "pit"), label, turning && upper ? svg("g", { class: "turning", style: turning }, upper) : upper, lower);
}

function drawRings({ cells, marked, held, line }, moving) {
  const { rings, spokes } = report.board;
  const holes = holesOf(rings);
  const holesAt = (chosen) => holes.filter((hole) => chosen.includes(hole.top));
  const played = holesAt(marked);
  const turned = played.length > 1 ? played[0].ring : null;
  const outermost = INNERMOST + (rings.length - 1) * RING_PITCH;
  const reach = outermost + 0.74;
  const bands = rings.map((_, ring) => circle(0, 0, INNERMOST + ring * RING_PITCH, ring === turned ? "band last" : "band"));
  const rays = Array.from({ length: spokes }, (_, spoke) => `M${pointAt(INNERMOST, spoke / spokes)}L${pointAt(outermost, spoke / spokes)}`);
  return svg(
    "svg",
    { viewBox: `${-reach} ${-reach} ${2 * reach} ${2 * reach}`, style: `--across:${2 * reach};--down:${2 * reach}` },
    circle(0, 0, reach, "base"),
    bands,
    svg("path", { d: rays.join(""), class: "spokes" }),
    holesAt(line).map(({ at, radius }) => circle(...at, radius + 0.04, "winning")),
    holes.map((hole) => {
      const turning = moving && hole.ring === turned && `--turn:${-360 / rings[turned].length}deg`;
      return drawHole(hole, cells, turning);
    }),
    holesAt(held).map(({ at }) => holding(...at)),
    turned !== null && [
      svg("path", { d: "M.56.2A.6.6 0 1 1 .42-.42M.46-.7V-.38H.14", class: "turn" }),
      caption(0, 0, 0.5, String.fromCharCode(97 + turned), "label large"),
    ],
    turned === null && played.map(({ at, radius }) => circle(...at, 0.21 * radius, "last")),
  );
}
