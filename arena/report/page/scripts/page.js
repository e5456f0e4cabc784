// Links within the page, copying and printing. This file comes last, and starts everything.

/** Show what the address names: `#game=17&move=12` opens a game, `#engine=0&result=lost` filters the list,
    and anything else is an anchor. */
function followAddress() {
  const values = new URLSearchParams(location.hash.slice(1));
  const target = byId(location.hash.slice(1));
  if (target?.matches("details")) target.open = true;
  if (!byId("games")) return;
  if (values.has("game")) {
    const number = Number.parseInt(values.get("game"), 10) || 0;
    const game = gamesByNumber.get(number);
    const ply = Number.parseInt(values.get("move"), 10);
    applyFilters(values);
    if (!listing.games.includes(game)) applyFilters(new URLSearchParams());
    if (game) openGame(game, Number.isNaN(ply) ? undefined : ply);
    else showNoGame(`Game ${number}`, report.complete ? "There is no such game." : "It is not among the games kept in this report.");
    markOpenGame();
    byId(values.get("show") === "evidence" && byId("evidence").firstChild ? "evidence" : "viewer").scrollIntoView();
    byId("viewer").focus({ preventScroll: true });
  } else if (FILTERS.some((name) => values.has(name))) {
    filterTo(values);
    byId("filters").scrollIntoView();
    byId("list").querySelector("a")?.focus({ preventScroll: true });
  } else if (["", "#games"].includes(location.hash) && chosenFilters().length) {
    filterTo(values);
  }
}

function startLinks() {
  window.addEventListener("hashchange", followAddress);
  // An address of `#games` means no filters, and the bar's link is only meant to scroll.
  document.querySelector('.bar a[href="#games"]')?.addEventListener("click", (event) => {
    if (!chosenFilters().length) return;
    event.preventDefault();
    history.pushState(null, "", `#${new URLSearchParams(chosenFilters())}`);
    byId("games").scrollIntoView();
  });
  // A link to where the address already points changes nothing, so the browser would not report it.
  document.addEventListener("click", (event) => {
    if (!event.defaultPrevented && event.target.closest("a")?.hash === location.hash) followAddress();
  });
  followAddress();
}

function fillPlaceholders() {
  for (const place of all("[data-board]")) {
    const game = gamesByNumber.get(Number(place.dataset.board));
    place.append(drawBoard(game, Number(place.dataset.move ?? game.frames.length)));
  }
  for (const place of all("[data-evidence]")) refill(place, evidenceOf(gamesByNumber.get(Number(place.dataset.evidence))));
}

function startCopying() {
  for (const button of all("[data-copy]")) {
    button.addEventListener("click", () => copy(button.previousElementSibling.textContent, button));
  }
}

/** Sign in with the token that an invitation has after its `#`, a part that no server is sent. The token is
    taken out of the address at once. */
function takeInvitation() {
  const token = location.hash.match(/^#([0-9a-f]{8,})/)?.[1];
  if (!token) return;
  history.replaceState(null, "", location.pathname);
  byId("sign-in").elements.token.value = token;
  byId("sign-in").submit();
}

function startPrinting() {
  let closed = [];
  window.addEventListener("beforeprint", () => {
    closed = all(".engine:not([open])");
    for (const section of closed) section.open = true;
  });
  window.addEventListener("afterprint", () => {
    for (const section of closed) section.open = false;
  });
}

startTables();
startTheme();
startCopying();
startPrinting();
fillPlaceholders();
if (byId("games")) {
  startViewer();
  startList();
} else if (byId("replay")) {
  startViewer();
  openGame(report.games[0], Number(new URLSearchParams(location.hash.slice(1)).get("move") ?? Infinity));
} else if (document.querySelector("main.show")) {
  runShow();
} else if (byId("live")) {
  followGames();
  follow("scoreboard", "api/scoreboard");
  followState();
} else if (byId("history")) {
  follow("history", `${location.search || "?"}&part`);
  followState("../");
}
if (byId("sign-in")) {
  window.addEventListener("hashchange", takeInvitation);
  takeInvitation();
}
startLinks();
