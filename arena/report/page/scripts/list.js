// The list of games and its filters.

const ROWS_AT_ONCE = 100;
const FILTERS = ["engine", "opponent", "result", "ending"];
const ORDINALS = ["First", "Second", "Third", "Fourth"];
const listing = { games: [], shown: 0 };

const filter = (name) => byId("filters").elements[name];
const chosenFilters = () => (byId("filters") ? FILTERS.map((name) => [name, filter(name).value]).filter(([, value]) => value) : []);

/** Return the choices of the result filter, as [label, test] by value. A test takes a game and the seat of
    the chosen engine. */
function resultChoices(forEngine) {
  const ofEngine = {
    won: ["It won", hasWon],
    lost: ["It lost", (game, seat) => game.scores[seat - 1] === 0],
  };
  const ofSeats = seatsOf(report.games[0] ?? { players: [] }).map((seat) => (
    [`seat${seat}`, [`${ORDINALS[seat - 1]} seat won`, (game) => game.winner === seat]]
  ));
  const graded = report.games.some((game) => game.frames.some((frame) => frame.mistake));
  const erred = (game, seat) => game.frames.some((frame) => frame.mistake && (!seat || frame.seat === seat));
  return {
    "": ["Any", () => true],
    ...(forEngine ? ofEngine : Object.fromEntries(ofSeats)),
    drawn: ["Drawn", (game, seat) => !game.winner && !game.culprit && (!seat || game.scores[seat - 1] > 0)],
    forfeited: [forEngine ? "It forfeited" : "Forfeited", (game, seat) => (seat ? game.culprit === seat : game.culprit)],
    upset: ["Upset", (game) => game.upset],
    ...(graded && { mistake: [forEngine ? "It made a mistake" : "Has a mistake", erred] }),
  };
}

function gameRow(game) {
  const player = (seat) =>
    html("span", { class: hasWon(game, seat) ? "player winner" : "player" }, chip(seat), html("bdi", {}, shortAt(game, seat)));
  const outcome = game.culprit
    ? tag(report.endings[game.end].toLowerCase(), "bad")
    : game.upset ? tag("upset", "upset") : !game.winner && tag("draw");
  const link = html(
    "a",
    { href: `#${new URLSearchParams([...chosenFilters(), ["game", game.number]])}`, "data-game": game.number, tabindex: -1, title: resultOf(game) },
    html("span", { class: "number" }, `${game.number}`),
    html("span", { class: "players" }, seatsOf(game).map(player)),
    html("span", { class: "outcome" }, game.length > 0 && html("span", {}, counted(game.length, "move")), outcome),
  );
  return html("li", {}, link);
}

function showMoreRows(atLeast = 0) {
  const until = Math.max(listing.shown + ROWS_AT_ONCE, atLeast);
  filled(byId("list"), {}, listing.games.slice(listing.shown, until).map(gameRow));
  listing.shown = until;
  byId("more").hidden = until >= listing.games.length;
}

/** Set the filters from `values`, and list the games that pass. A value that a filter lacks is ignored. */
function applyFilters(values) {
  const choose = (name) => {
    filter(name).value = values.get(name) ?? "";
    if (filter(name).selectedIndex < 0) filter(name).value = "";
    return filter(name).value;
  };
  const [engine, opponent, ending] = ["engine", "opponent", "ending"].map(choose);
  const results = resultChoices(engine !== "");
  refill(filter("result"), Object.entries(results).map(([value, [label]]) => html("option", { value }, label)));
  const [, hasResult] = results[choose("result")];
  listing.games = report.games.filter((game) => {
    const seat = engine === "" ? 0 : game.players.indexOf(Number(engine)) + 1;
    const met = opponent === "" || game.players.some((place, index) => place === Number(opponent) && index + 1 !== seat);
    return (engine === "" || seat) && met && (!ending || game.end === ending) && hasResult(game, seat);
  });
  listing.games.sort((one, other) => one.number - other.number);
  const [found, kept] = [listing.games.length, report.complete ? "" : " kept in this report"];
  const total = counted(report.games.length, "game") + kept;
  byId("count").textContent = found === report.games.length ? total : `${found ? found.toLocaleString("en") : "None"} of ${total}`;
  listing.shown = 0;
  refill(byId("list"));
  showMoreRows();
  byId("list").parentElement.scrollTop = 0;
}

function filterTo(values) {
  applyFilters(values);
  if (listing.games.length) openGame(listing.games[0]);
  else showNoGame("No game", "None matches these filters.");
  markOpenGame();
}

/** Highlight and return the open game's row, which becomes the list's one stop for the Tab key. */
function markOpenGame() {
  const index = listing.games.indexOf(viewing.game);
  if (index >= listing.shown) showMoreRows(index + 1);
  const rows = all("a", byId("list"));
  rows.forEach((row, at) => (row.tabIndex = at === Math.max(index, 0) ? 0 : -1));
  makeCurrent(byId("list").parentElement, rows[index]);
  return rows[index];
}

function chooseGame(game) {
  openGame(game);
  history.pushState(null, "", linkTo(game, viewing.ply));
  markOpenGame().focus({ preventScroll: true });
}

function startList() {
  for (const name of ["engine", "opponent"]) {
    filled(filter(name), {}, report.names.map((text, value) => html("option", { value }, text)));
  }
  const onChange = () => {
    const values = new URLSearchParams(chosenFilters());
    filterTo(values);
    history.pushState(null, "", `#${new URLSearchParams(chosenFilters()).toString() || "games"}`);
  };
  byId("filters").addEventListener("change", onChange);
  byId("clear").addEventListener("click", () => {
    byId("filters").reset();
    onChange();
  });
  byId("more").addEventListener("click", () => showMoreRows());
  byId("list").addEventListener("click", (event) => {
    const row = event.target.closest("a");
    if (!row || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    chooseGame(gamesByNumber.get(Number(row.dataset.game)));
    byId("viewer").querySelector(".stage").scrollIntoView({ block: "nearest" });
  });
  byId("list").addEventListener("keydown", (event) => {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const next = listing.games[listing.games.indexOf(viewing.game) + step];
    if (next) chooseGame(next);
  });
  // The first game of the report is its showpiece.
  const [first] = report.games;
  applyFilters(new URLSearchParams());
  if (first) openGame(first);
  // In a large run the showpiece's row may lie far down the list, which is built only as it is read.
  if (listing.games.indexOf(first) < ROWS_AT_ONCE || report.complete) markOpenGame();
}
