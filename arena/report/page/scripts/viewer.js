// The replay viewer.

const AUTOPLAY_MS = 650;
const viewing = { game: null, ply: 0, timer: null };

const linkTo = (game, ply) => `#${new URLSearchParams([...chosenFilters(), ["game", game.number], ["move", ply]])}`;

/** Show a game in the viewer after `ply` moves, or by default at its end. */
function openGame(game, ply = game.frames.length) {
  pause();
  viewing.game = game;
  const viewer = byId("viewer");
  viewer.classList.remove("absent");
  viewer.classList.toggle("moveless", !game.frames.length && !(report.board && game.culprit));
  refill(byId("game-title"), `Game ${game.number}`, game.round > 0 && html("small", {}, ` round ${game.round}`));
  refill(byId("moves"), game.frames.map((frame, index) => moveRow(game, frame, index + 1)));
  refill(byId("evidence"), evidenceOf(game));
  refill(byId("outlook"), outlookOf(game));
  byId("outlook").classList.toggle("long", game.frames.length > 150);
  refill(byId("deciding"), decidingMove(game));
  for (const id of ["outlook", "deciding", "grade-key"]) byId(id).hidden = !game.frames.some((frame) => frame.grade);
  byId("seats").classList.toggle("wordy", report.board?.holdings[0]?.length > 16);
  byId("seats").classList.toggle("holds", Boolean(report.board?.holdings[0]));
  const removes = game.frames.some((frame) => frame.removed);
  const legend = report.board && !game.text_size ? pieceLegend() : [];
  refill(byId("board-key"), legend, report.board?.key, removes && report.board.key && " ", removes && "A dashed ring with a small disc shows what has just left the board.");
  byId("slider").max = game.frames.length;
  showMove(ply);
}

function showNoGame(title, reason) {
  pause();
  viewing.game = null;
  byId("viewer").classList.add("absent");
  refill(byId("game-title"), title);
  refill(byId("game-result"), reason);
}

function seatCard(game, seat, position, ply) {
  const over = ply === game.frames.length && Boolean(game.end);
  const [bank, spent] = [position?.banks[seat - 1], position?.spent[seat - 1]];
  const clock = game.banks?.[seat - 1] ? clockFace(bank) : spent != null && `${duration(spent)} used`;
  const score = game.scores[seat - 1];
  return html(
    "li",
    { class: (over ? score === 1 : game.frames[ply]?.seat === seat) ? "active" : "" },
    filled(chip(seat), { "data-seat": seat }, []),
    html("b", { dir: "auto", title: nameAt(game, seat) }, shortAt(game, seat)),
    html("span", { class: "points" }, over && ({ 0.5: "½", 0.25: "¼" }[score] ?? `${Number(score.toFixed(2))}`)),
    html("small", {}, html("span", { class: "clock" }, clock), html("span", {}, position?.holdings[seat - 1])),
  );
}

function showMove(wanted, moving = false) {
  const { game } = viewing;
  const ply = (viewing.ply = Math.min(Math.max(wanted, 0), game.frames.length));
  const position = report.board && positionAt(game, ply);
  const isUnderWay = !game.end || (byId("live") && ply < game.frames.length);
  const isReplay = game.end && !document.querySelector("main.show");
  refill(byId("game-result"), isUnderWay ? (isReplay ? "Replay" : "Under way") : resultOf(game), game.upset && tag("upset", "upset"));
  refill(byId("seats"), seatsOf(game).map((seat) => seatCard(game, seat, position, ply)));
  const { scrollLeft, scrollTop } = byId("board").querySelector(".sheet") ?? {};
  refill(byId("board"), position && drawBoard(game, ply, moving));
  byId("board").querySelector(".sheet")?.scrollTo(scrollLeft, scrollTop);
  refill(byId("now"), commentary(game, ply, position?.status));
  showLog(game, ply);
  byId("slider").value = ply;
  byId("slider").setAttribute("aria-valuetext", `Move ${ply} of ${game.frames.length}`);
  // On a contest's site the link leads to the public replay, even from the owner's private one.
  byId("permalink").href = (byId("replay")?.dataset.address ?? "") + linkTo(game, ply);
  for (const id of ["first", "back"]) byId(id).setAttribute("aria-disabled", ply === 0);
  for (const id of ["forward", "last"]) byId(id).setAttribute("aria-disabled", ply === game.frames.length);
  makeCurrent(byId("moves"), byId("moves").children[ply - 1]);
  if (ply === 0) byId("moves").scrollTop = 0;
}

let addressTimer;

/** Go to the move that the reader asked for, pausing the replay and updating the address. */
function goTo(ply) {
  pause();
  if (!viewing.game) return;
  showMove(ply, ply === viewing.ply + 1 && ply <= viewing.game.frames.length);
  // Browsers refuse to rewrite the address as fast as a held key repeats.
  addressTimer = setTimeout(() => history.replaceState(null, "", linkTo(viewing.game, viewing.ply)), 150);
}

function pause() {
  clearTimeout(addressTimer);
  clearInterval(viewing.timer);
  viewing.timer = null;
  byId("play").setAttribute("aria-pressed", false);
}

function playOrPause() {
  if (viewing.timer) return goTo(viewing.ply);
  if (viewing.ply === viewing.game.frames.length) showMove(0);
  byId("play").setAttribute("aria-pressed", true);
  viewing.timer = setInterval(() => {
    if (viewing.ply < viewing.game.frames.length) showMove(viewing.ply + 1, true);
    else pause();
  }, AUTOPLAY_MS);
}

const STEPS = {
  first: () => goTo(0),
  back: () => goTo(viewing.ply - 1),
  forward: () => goTo(viewing.ply + 1),
  last: () => goTo(Infinity),
};

function onViewerKey(event) {
  if (event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
  if (event.target.matches("select, input")) return;
  if (event.target.id === "log" && ["Home", "End"].includes(event.key)) return;
  // Home and End belong to the page, unless the reader is working in the games.
  const focused = byId("viewer").closest("section").contains(event.target);
  const { top, bottom } = byId("board").getBoundingClientRect();
  const step = { ArrowLeft: "back", ArrowRight: "forward", ...(focused && { Home: "first", End: "last" }) }[event.key];
  if (step && (focused || (bottom > 0 && top < window.innerHeight))) {
    event.preventDefault();
    STEPS[step]();
  }
}

function startViewer() {
  for (const [id, step] of Object.entries(STEPS)) byId(id).addEventListener("click", step);
  byId("play").addEventListener("click", playOrPause);
  byId("slider").addEventListener("input", (event) => goTo(event.target.valueAsNumber));
  byId("viewer").addEventListener("click", (event) => {
    const row = event.target.closest("[data-ply]");
    if (row) goTo(Number(row.dataset.ply));
  });
  byId("permalink").addEventListener("click", (event) => {
    event.preventDefault();
    copy(event.target.href, event.target);
  });
  document.addEventListener("keydown", onViewerKey);
}
