// A game's moves in words: times, evaluations, table talk and mistakes.

const VALUES = { 1: "a win", 0: "a draw", "-1": "a loss" };
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

const mistakeIn = ({ grade: [before, after] }) => (
  before === null ? "walks into a forced loss" : after === null ? "misses a forced win" : `turns ${VALUES[before]} into ${VALUES[after]}`
);
const listed = (words) => new Intl.ListFormat("en-GB").format(words);
// A drop is written as one letter, which would read as a slip of the pen on its own.
const isDrop = (move) => report.board.in_columns && move.length === 1;
const nameMoves = (moves) => (
  moves.length > 1 && moves.every(isDrop) ? `columns ${listed(moves)}` : listed(moves.map((move) => (isDrop(move) ? `column ${move}` : move)))
);
const adviceOf = ({ held }) => held && `${nameMoves(held)} would have held`;
// A remark made just before a forfeit has no move of its own, and goes with the last.
const talkAt = (game, ply) => (game.talk ?? []).filter(([at]) => Math.min(at, game.frames.length) === ply);
const scoreOf = (frame) => (frame.said ?? "").split("|")[0].replace("-", "−");

function searchOf(frame) {
  const [, depth, nodes] = (frame.said ?? "").split("|");
  const score = scoreOf(frame);
  const parts = [
    frame.time != null && duration(frame.time),
    score && `${/^(win|loss)/.test(score) ? "sees a" : "evaluation"} ${score}`,
    depth && `depth ${depth}`,
    nodes && `${compact.format(Number(nodes))} ${nodes === "1" ? "node" : "nodes"}`,
  ];
  return parts.filter(Boolean).join(" · ");
}

const remark = ([, seat, text]) => html("span", { class: "remark" }, chip(seat), html("q", { dir: "auto" }, text));

function moveRow(game, frame, ply) {
  const { mistake } = frame;
  const button = html(
    "button",
    { "data-ply": ply, tabindex: -1 },
    html("span", { class: "ply" }, `${ply}`),
    chip(frame.seat),
    html("b", { title: frame.move }, frame.move, mistake && html("abbr", { title: `It ${mistakeIn(frame)}` }, frame.grade[1] < 0 ? "??" : "?")),
    html("span", { class: "said" }, ply === game.deciding ? "deciding" : ply <= game.opening ? "opening" : scoreOf(frame)),
    html("span", { class: "time" }, frame.time != null && duration(frame.time)),
  );
  return html("li", { class: mistake ? `mistake${ply === game.deciding ? " deciding" : ""}` : "" }, button, talkAt(game, ply).map(remark));
}

/** Return the lines under the board, which say what happened at move `ply`. */
function commentary(game, ply, status) {
  const frame = game.frames[ply - 1];
  const broken = ply === game.frames.length && ply < game.length;
  const what = frame
    ? [chip(frame.seat), html("b", {}, `${ply}. ${frame.move}`), frame.mistake && tag(mistakeIn(frame), "bad")]
    : [html("b", {}, "The starting position")];
  const how = [frame && (ply <= game.opening ? "From the opening" : searchOf(frame)), status && `Next: ${status}`];
  return [
    html("span", { class: "what" }, what, talkAt(game, ply).slice(0, 1).map(remark)),
    html("span", { class: "does" }, game.sentences?.[frame?.sentence], frame?.earnedBy && " White rings show the rest of that line.", frame?.held && ` ${isDrop(frame.held[0]) ? adviceOf(frame).replace(/^c/, "C") : adviceOf(frame)}.`),
    html("span", { class: "how" }, broken ? "The next recorded move is not legal, so the replay stops here." : how.filter(Boolean).join(" · ")),
  ];
}

/** Return a stripe for each move, in the colour of the seat that wins from there with perfect play. */
function outlookOf(game) {
  return game.frames.map((frame, index) => {
    const value = frame.grade?.[1];
    const leader = value > 0 ? frame.seat : seatsOf(game).find((seat) => seat !== frame.seat);
    const kind = value == null || (value < 0 && game.players.length > 2) ? "" : value === 0 ? "level" : `seat-${leader}`;
    return html("i", { class: `${kind}${frame.mistake ? " mistake" : ""}`, "data-ply": index + 1 });
  });
}

/** Return the sentence on the move that decided a graded game, with a button that goes to it. */
function decidingMove(game) {
  const frame = game.frames[game.deciding - 1];
  if (!frame) return game.verdict;
  const what = [`${nameMoves([frame.move])} ${mistakeIn(frame)}`, adviceOf(frame)].filter(Boolean).join("; ");
  const button = html("button", { class: "button", "data-ply": game.deciding }, `The deciding move is ${game.deciding}`);
  return [button, " by ", html("bdi", {}, shortAt(game, frame.seat)), `: ${what}.`];
}
