// The page of `arena board`, and of a person who plays their bot on a contest's site.
// It keeps the line of play, and asks the server about every position.

const LEAST_MS_BETWEEN_ENGINES = 300;
const MOST_OTHER_LINES = 12;
const MOVES_IN_VIEW = 24;
/** `line` and `ply` are where the person wants to be. `shown` is that position, once it has arrived. */
const table = { line: [], ply: 0, shown: null, running: true, others: [], stored: null, visit: new AbortController() };
/** What an engine said of each move that it made, by the moves up to and including that one. */
const notes = new Map();

const movesSoFar = () => table.line.slice(0, table.ply);
const startsWith = (line, moves) => moves.every((move, at) => line[at] === move);
const engineAt = (seat) => all(".player")[seat - 1].value;
const seatName = (seat) => (engineAt(seat) ? `Seat ${seat} (${report.short[engineAt(seat)]})` : `Seat ${seat}`);

function button(action, attributes, ...children) {
  const made = html("button", { class: "button", ...attributes }, ...children);
  made.addEventListener("click", action);
  return made;
}

/** Ask the server. It throws if the position has been left meanwhile, so no stale answer is ever shown. */
async function request(kind, question, { signal } = table.visit) {
  const secret = byId("top").dataset.secret ?? location.hash.slice(1);
  const options = { method: "POST", headers: { "X-Secret": secret }, body: JSON.stringify(question), signal };
  const response = await fetch(`api/${kind}`, options).catch(() => null);
  const answer = await response?.json().catch(() => null);
  signal?.throwIfAborted();
  if (!response) throw new Error("The arena cannot be reached. Is it still running?");
  if (response.headers.has("Retry-After")) {
    complain(new Error(answer?.error ?? "The site is busy."));
    await wait(1000 * (Number(response.headers.get("Retry-After")) || 5));
    const later = await request(kind, question, { signal });
    byId("problem").hidden = true;
    return later;
  }
  if (!response.ok) throw new Error(answer?.error ?? "The board could not do that.");
  return answer;
}

function complain(error) {
  if (error.name === "AbortError") return;
  byId("problem").hidden = false;
  refill(byId("problem"), error.message);
}

/** Go to the position after `ply` moves of `line`. A line that is left is kept among the others. */
async function go(line, ply, { running = false, moving = false } = {}) {
  if (!startsWith(line, table.line) && table.labels) table.others.unshift({ line: table.line, labels: table.labels });
  if (line !== table.line) table.labels = null;
  table.others = table.others.filter((other) => !startsWith(line, other.line)).slice(0, MOST_OTHER_LINES);
  table.visit.abort();
  Object.assign(table, { line, ply: Math.max(0, Math.min(ply, line.length)), running, shown: null, visit: new AbortController() });
  try {
    const shown = await request("position", { moves: line, ply: table.ply });
    const labels = unpack(shown.replay).frames.map((frame) => frame.move);
    Object.assign(table, { shown, labels, drawn: { line, ply: table.ply, shown, labels } });
    showPosition(moving);
    await Promise.all([moveEngine(), byId("solving")?.checked && solve()]);
  } catch (error) {
    // If the position could not be had, play goes on from the one that is still drawn.
    if (error.name !== "AbortError" && !table.shown && table.drawn) {
      Object.assign(table, table.drawn, { running: false });
      showTurn();
    }
    complain(error);
  }
}

function play(move, running = true) {
  if (!table.shown) return;
  const moves = [...movesSoFar(), move];
  const isKnown = startsWith(table.line, moves) && !(running && all(".player").some((each) => each.value));
  go(isKnown ? table.line : moves, moves.length, { running, moving: true });
}

/** Play the move that a click on the board means, or point at its buttons if it could mean several. */
function choose(moves) {
  if (isEngineDue()) return;
  if (moves.length === 1) return play(moves[0].move);
  for (const each of all("#legal button")) each.classList.toggle("offered", moves.some(({ move }) => move === each.value));
  all("#legal .offered")[0].focus();
}

const isEngineDue = () => Boolean(table.running && table.shown && !table.shown.scores && engineAt(table.shown.seat));

function showTurn() {
  const { replay, seat, scores } = table.shown;
  const { status } = positionAt(replay, table.ply);
  const winner = scores ? scores.indexOf(1) + 1 : 0;
  const ending = winner ? [chip(winner), ` ${seatName(winner)} wins`] : scores && (new Set(scores).size > 1 ? `Scores: ${scores.map((each) => Number(each.toFixed(2))).join(", ")}` : "A draw");
  refill(byId("turn"), ending || [chip(seat), ` ${seatName(seat)} ${isEngineDue() ? "is thinking" : "to move"}`, status && `: ${status}`]);
  byId("go").hidden = Boolean(scores) || !engineAt(seat);
  refill(byId("go"), table.running ? "Pause" : "Let engines play");
  for (const each of all("#legal button")) each.setAttribute("aria-disabled", isEngineDue());
}

function showPosition(moving) {
  const { ply, line, shown: { replay, legal } } = table;
  const [position, focused] = [positionAt(replay, ply), document.activeElement];
  const [wasInLegal, wasInLine] = ["legal", "line"].map((id) => byId(id).contains(focused));
  const board = drawBoard(replay, ply, moving);
  if (!replay.text_size) filled(board, { "aria-label": `The board after ${counted(ply, "move")}` }, targetsOf(position.cells, legal, choose));
  refill(byId("board"), board);
  byId("board").dataset.ply = ply;
  // In a long list, the moves that no click on the board can make come first.
  const listed = legal.length > MOVES_IN_VIEW ? legal.toSorted((one, other) => (other.cell === null) - (one.cell === null)) : legal;
  refill(byId("legal"), listed.map((each) => button(() => choose([each]), { value: each.move }, each.label, html("small"))));
  byId("legal").classList.toggle("valued", Boolean(byId("solving")?.checked));
  refill(byId("line"), replay.frames.map(({ move, seat }, at) => button(() => go(line, at + 1), { class: "" }, html("small", {}, `${at + 1} `), chip(seat), ` ${move}`)));
  makeCurrent(byId("line"), byId("line").children[ply - 1]);
  // The buttons are new, so the keyboard's place among them is given back.
  if (wasInLegal) (all("#legal button").find((each) => each.value === focused.value) ?? all("#legal button")[0] ?? byId("take-back")).focus({ preventScroll: true });
  if (wasInLine) byId("line").children[Math.max(ply - 1, 0)]?.focus({ preventScroll: true });
  refill(byId("does"), replay.sentences?.[replay.frames[ply - 1]?.sentence]);
  all(".holds").forEach((each, at) => refill(each, position.holdings[at]));
  refill(byId("others"), table.others.map(otherLine));
  byId("others").parentElement.hidden = !table.others.length;
  for (const id of ["to-start", "step-back", "take-back"]) byId(id).setAttribute("aria-disabled", ply === 0);
  for (const id of ["step-on", "to-end"]) byId(id).setAttribute("aria-disabled", ply === line.length);
  for (const each of all("#answers, #verdict")) refill(each);
  byId("problem").hidden = true;
  showStored();
  showNote();
  showTurn();
}

function otherLine({ line, labels }) {
  const fork = Math.max(0, line.findIndex((move, at) => move !== table.line[at]));
  return button(() => go(line, fork + 1), {}, `${fork + 1}. ${labels.slice(fork, fork + 8).join(" ")}${line.length > fork + 8 ? " …" : ""}`);
}

/** Show what the engine that made the last move said of it, here or in the stored game. */
function showNote() {
  const { stored, ply, shown } = table;
  const last = shown.replay.frames[ply - 1];
  const isStored = last && stored && ply > stored.opening && startsWith(stored.moves, movesSoFar());
  const note = isStored ? { ...stored.notes[ply - 1], name: stored.names[last.seat - 1] } : notes.get(movesSoFar().join(" "));
  refill(byId("note"), note && answerOf(`${note.name} played ${last.move}`, note, table.line.slice(0, ply - 1)));
}

/** Return an engine's score, line and log. `moves` lead to the position that it was set. */
function answerOf(heading, { time, said, line, log }, moves) {
  const score = said?.mate != null ? `${said.mate > 0 ? "wins" : "loses"} in ${Math.abs(said.mate)}` : said?.score != null && `score ${said.score > 0 ? "+" : ""}${said.score}`;
  const figures = [score, said?.depth != null && `depth ${said.depth}`, said?.nodes != null && counted(said.nodes, "node"), time != null && duration(time)];
  return [
    html("p", {}, html("b", {}, heading), " ", html("span", { class: "quiet" }, figures.filter(Boolean).join(", "))),
    line?.length > 1 && lineOf("It expects", line, moves),
    log && html("details", {}, html("summary", {}, "Log"), html("pre", { tabindex: 0 }, log)),
  ];
}

function lineOf(heading, line, moves, ending = "") {
  const follow = () => go([...moves, ...line.map(([move]) => move)], moves.length + 1, { moving: true });
  return html("p", {}, `${heading}: ${line.map(([, label]) => label).join(" ")}${ending} `, button(follow, {}, "Step through"));
}

async function moveEngine() {
  if (!isEngineDue()) return;
  const [engine, moves, visit] = [Number(engineAt(table.shown.seat)), movesSoFar(), table.visit];
  const isWatched = all(".player").every((each) => each.value);
  try {
    const [answer] = await Promise.all([request("ask", { engine, moves }), wait(isWatched ? LEAST_MS_BETWEEN_ENGINES : 0)]);
    visit.signal.throwIfAborted();
    notes.set([...moves, answer.move].join(" "), { name: report.short[engine], ...answer });
    play(answer.move);
  } catch (error) {
    if (visit.signal.aborted) return;
    table.running = false;
    showTurn();
    complain(error);
  }
}

async function ask(engine) {
  if (!table.shown) return;
  const [moves, name, box] = [movesSoFar(), report.short[engine], html("div", { "data-engine": engine })];
  all(`#answers [data-engine="${engine}"]`)[0]?.remove();
  byId("answers").append(filled(box, {}, [html("p", { class: "quiet" }, `${name} is thinking.`)]));
  try {
    const answer = await request("ask", { engine, moves });
    refill(box, answerOf(`${answer.name ?? name} would play ${answer.label}`, answer, moves), button(() => play(answer.move, false), {}, `Play ${answer.label}`));
  } catch (error) {
    box.remove();
    complain(error);
  }
}

/** Show what the solver proves, the quickest first: values, a mistake, lengths, and then the refutation. */
async function solve() {
  const [moves, visit, { legal, scores }] = [movesSoFar(), table.visit, table.shown];
  const progress = html("p", { class: "quiet" }, "Solving.");
  const showValues = async (weak) => {
    const values = await request("values", { moves, weak }, visit);
    for (const each of all("#legal button").filter(({ value }) => values[value])) {
      const [value, plies] = values[each.value];
      each.classList.add(value);
      refill(each.lastChild, plies ? `${value} in ${plies}` : value);
    }
    return Object.keys(values).length === legal.length;
  };
  refill(byId("verdict"), progress);
  const hasValues = await showValues(true);
  const mistake = await request("mistake", { moves }, visit);
  if (mistake) progress.before(html("p", {}, tag("Mistake", "bad"), ` ${mistake}`));
  const isExact = hasValues && (await showValues(false));
  if (mistake && !scores) {
    const { line, whole } = await request("line", { moves }, visit);
    progress.before(line.length ? lineOf("Refutation", line, moves, whole ? "" : " …") : html("p", {}, "The refutation was not found in time."));
  }
  const meaning = "Values are for the seat to move. A number counts both seats' moves to the end.";
  refill(progress, !scores && (isExact ? meaning : `Not everything was solved in time. ${meaning}`));
}

async function openStored(event) {
  event.preventDefault();
  const stored = await request("game", { game: Number(byId("game-id").value) }, {}).catch(complain);
  if (!stored) return;
  table.stored = stored;
  go(stored.moves, stored.moves.length);
}

/** Describe the stored game. Its result is shown only while the board follows its moves. */
function showStored() {
  if (!table.stored) return;
  const { id, moves, names, result, deciding } = table.stored;
  const fork = table.line.findIndex((move, at) => move !== moves[at]);
  const inGame = [html("p", {}, html("b", {}, result)), deciding > 0 && html("p", {}, button(() => go(moves, deciding), {}, `Go to the deciding move, ${deciding}`))];
  const offGame = html("p", {}, `This line leaves that game at move ${fork + 1}. `, button(() => go(moves, fork), {}, "Back to the game"));
  refill(byId("stored"), html("p", {}, `Game ${id}: `, ...names.map((name, at) => [chip(at + 1), " ", html("bdi", {}, name), " "])), fork < 0 ? inGame : offGame);
}

function takeBack() {
  if (!table.shown) return;
  const turn = table.shown.replay.frames.slice(0, table.ply).findLastIndex(({ seat }) => !engineAt(seat));
  go(table.line, turn < 0 ? table.ply - 1 : turn);
}

const STEPS = [["to-start", "Home", -Infinity], ["step-back", "ArrowLeft", -1], ["step-on", "ArrowRight", 1], ["to-end", "End", Infinity]];
const stay = (running) => go(table.line, table.ply, { running });

for (const [id, key, step] of STEPS) {
  byId(id).addEventListener("click", () => go(table.line, table.ply + step));
  document.addEventListener("keydown", (event) => {
    if (event.key !== key || event.altKey || event.ctrlKey || event.metaKey || event.target.matches("select, input[type=number], pre")) return;
    event.preventDefault();
    byId(id).click();
  });
}
byId("take-back").addEventListener("click", takeBack);
byId("go").addEventListener("click", () => stay(!table.running));
byId("open")?.addEventListener("submit", openStored);
for (const each of all(".player, #solving")) each.addEventListener("change", () => stay(table.running));
for (const each of all(".ask")) each.addEventListener("click", () => ask(Number(each.value)));
startTheme();
// Following the link to the top would replace the secret in the address.
all("a.mark")[0].addEventListener("click", (event) => {
  event.preventDefault();
  window.scrollTo(0, 0);
});
window.addEventListener("hashchange", () => stay(table.running));
refill(byId("board-key"), report.board.shape !== "text" && pieceLegend(), report.board.key);
stay(true);
