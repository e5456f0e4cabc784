// The live view. It follows one game at a pace that people can watch, however fast that was played.

const PAUSE_AT_THE_END_MS = 3000;
const SCOREBOARD_MS = 2000;
const LONGEST_ANSWER_MS = 15000;
const STATES = {
  starting: "The site is starting. The standings will be here in a moment.",
  playing: "",
  resting: "The site is resting: no game is being played just now.",
  unreachable: "The arena cannot be reached, so this page may be out of date. It keeps trying.",
};

/** Fetch `path` as "json" or "text". Returns null if the arena does not answer, as during a restart. */
async function fetched(path, as) {
  try {
    const response = await fetch(path, { signal: AbortSignal.timeout(LONGEST_ANSWER_MS) });
    return response.ok ? await response[as]() : null;
  } catch {
    return null;
  }
}

async function followGames() {
  showNoGame("Between games", "The next one will be shown here.");
  for (;;) {
    const { game, ply } = viewing;
    if (game && ply < game.frames.length) {
      showMove(ply + 1, true);
      await wait(AUTOPLAY_MS * (game.end || game.frames.length - ply < 3 ? 1 : 0.6));
      continue;
    }
    await wait(game?.end ? PAUSE_AT_THE_END_MS : 200);
    const next = await fetched(`api/live?${game?.end ? "after" : "game"}=${game?.number}`, "json");
    const isSame = next?.game.number === game?.number;
    // With nothing new to show, the last position stays.
    if (!next || (!isSame && next.game.end && shownGames.has(next.game.number))) continue;
    Object.assign(report, { names: next.names, short: next.short });
    shownGames.add(next.game.number);
    openGame(unpack(next.game), isSame ? ply : next.game.opening ?? 0);
  }
}

const shownGames = new Set();

function showState(state) {
  if (byId("state").textContent !== STATES[state]) refill(byId("state"), STATES[state]);
  // Nobody knows whether an unfinished game is still under way.
  if (byId("live")) byId("game-result").hidden = state === "unreachable" && !viewing.game?.end;
}

async function followState(root = "") {
  for (; ; await wait(SCOREBOARD_MS)) showState((await fetched(`${root}api/state`, "json"))?.state ?? "unreachable");
}

/** Keep the element with this id filled with what the site gives at `path`. */
async function follow(id, path) {
  for (let shown = null; ; await wait(SCOREBOARD_MS)) {
    // The server's templates have escaped this markup, and the page's policy would run no script in it.
    const markup = await fetched(path, "text");
    if (markup !== null && markup !== shown) byId(id).innerHTML = shown = markup;
  }
}
