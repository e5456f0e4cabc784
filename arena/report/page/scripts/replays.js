// The games, as page/replays.py wrote them. Every position is given, so there are no rules here.

const report = JSON.parse(byId("data").textContent);
const gamesByNumber = new Map(report.games.map((game) => [game.number, game]));

const FRAME_FIELDS = ["move", "seat", "changes", "marked", "time", "said", "grade", "bank", "holdings", "status",
  "sentence", "removed", "earnedBy", "held", "heldCells"];

function unpack(game) {
  game.winner = game.scores.indexOf(1) + 1;
  game.frames = game.frames.map((values) => Object.fromEntries(values.map((value, at) => [FRAME_FIELDS[at], value])));
  // The opening's moves were given, so they are nobody's mistakes.
  for (const frame of game.frames.slice(game.opening)) frame.mistake = Boolean(frame.grade) && (frame.grade[1] ?? 0) < (frame.grade[0] ?? 0);
  return game;
}

report.games.forEach(unpack);

const shortAt = (game, seat) => report.short[game.players[seat - 1]];
const nameAt = (game, seat) => report.names[game.players[seat - 1]];
/** Return whether a seat won the game. A forfeit is a win for every other seat. */
const hasWon = (game, seat) => (game.culprit ? game.culprit !== seat : game.winner === seat);
const seatsOf = (game) => game.players.map((_, index) => index + 1);

/** Return the board, marks and clocks after `ply` moves. A cell is an offset in the board's text. */
function positionAt(game, ply) {
  const cells = [...report.board.cells];
  const banks = [...(game.banks ?? [])];
  const spent = game.players.map(() => null);
  let { holdings, status } = report.board;
  let removed = [];
  for (const frame of game.frames.slice(0, ply)) {
    removed = (frame.removed ?? []).map((cell) => [cell, cells[cell]]);
    if (!game.text_size) Object.assign(cells, frame.changes);
    if (frame.bank != null) banks[frame.seat - 1] = frame.bank;
    if (frame.time != null) spent[frame.seat - 1] += frame.time;
    holdings = frame.holdings ?? holdings;
    status = frame.status;
  }
  const last = game.frames[ply - 1];
  const [marked, earnedBy, held] = [last?.marked ?? [], last?.earnedBy ?? [], last?.heldCells ?? []];
  const line = ply === game.frames.length ? game.line ?? [] : [];
  return { cells, marked, removed, earnedBy, held, line, banks, spent, holdings, status };
}

function resultOf(game) {
  if (game.culprit) return `${nameAt(game, game.culprit)} forfeited: ${report.endings[game.end].toLowerCase()}`;
  return game.winner ? `${nameAt(game, game.winner)} won` : game.drawn_by ? `Drawn by ${game.drawn_by}` : "Drawn";
}

function evidenceOf(game) {
  const block = (title, text) => text && html("details", {}, html("summary", {}, title), html("pre", {}, text));
  const stderr = block("Its error output", game.stderr);
  if (stderr) stderr.open = true;
  return [
    game.detail && html("p", { class: "detail" }, game.detail),
    stderr,
    block("The last lines to it (>) and from it (<)", game.exchange),
  ];
}
