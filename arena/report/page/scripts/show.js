// A show, such as a final. The arena gives an act for each game, with the score before it and after it.

const ASK_AGAIN_MS = 200;
const QUICKEST_MOVE_MS = 200;
const show = { acts: [], current: null, score: null, isCutOff: false };

/** Fetch acts as soon as they exist, however far behind the board is, since the arena may end first. */
async function fetchActs() {
  for (let finished = 0; !show.acts.at(-1)?.is_last; ) {
    const acts = await fetched(`api/show?from=${finished}`, "json");
    show.isCutOff = !acts;
    if (acts) show.acts.splice(finished, Infinity, ...acts);
    for (const act of acts ?? []) unpack(act.game);
    const more = acts?.filter((act) => act.after).length ?? 0;
    finished += more;
    if (!more) await wait(ASK_AGAIN_MS);
  }
}

function showScore(markup) {
  if (markup === show.score) return;
  // The server's templates have escaped this markup, and the page's policy would run no script in it.
  byId("scoreboard").innerHTML = show.score = markup;
  const box = byId("tally");
  const marked = box.querySelector("[aria-current]") ?? all(".through", box).at(-1);
  if (!marked) return;
  const [outer, inner] = [box, marked].map((each) => each.getBoundingClientRect());
  box.scrollBy(Math.max(inner.right - outer.right + 16, 0), Math.max(inner.bottom - outer.bottom + 16, 0));
}

/** Draw the board and the score in one step, so that neither is ever ahead of the other. */
function showAct(act, ply, moving) {
  if (act !== show.current) {
    show.current = act;
    Object.assign(report, { names: act.names, short: act.short });
    openGame(act.game, ply);
    refill(byId("game-title"), act.caption);
  }
  showMove(ply, moving);
  showScore(act.after && ply >= act.game.frames.length ? act.after : act.before);
}

/** Play the act at `index` to its end, waiting for any moves that have yet to be made. */
async function playAct(index, moveMs) {
  for (let number = null; ; ) {
    const act = show.acts[index];
    const [isNew, isBehind] = [act?.game.number !== number, viewing.ply < act?.game.frames.length];
    const canGoOn = act && (isNew || isBehind || act.after);
    showState(show.isCutOff && !canGoOn ? "unreachable" : "playing");
    if (!canGoOn) {
      await wait(ASK_AGAIN_MS / 4);
      continue;
    }
    number = act.game.number;
    showAct(act, isNew ? act.game.opening ?? 0 : viewing.ply + isBehind, !isNew && isBehind);
    if (act.after && viewing.ply === act.game.frames.length) return act;
    await wait(moveMs);
  }
}

async function runShow() {
  showNoGame("Starting", "The first game will be shown here.");
  fetchActs();
  // The address holds the page's place, so that a reload neither starts again nor jumps ahead.
  window.addEventListener("hashchange", () => /^#act=/.test(location.hash) && location.reload());
  const wanted = Math.max(Number(location.hash.match(/^#act=(\d+)$/)?.[1] ?? 1), 1);
  while (show.acts.length < wanted && !show.acts.at(-1)?.is_last && !show.isCutOff) await wait(ASK_AGAIN_MS / 4);
  const moveMs = Math.min(Math.max(Number(byId("live").dataset.pace) || AUTOPLAY_MS, QUICKEST_MOVE_MS), AUTOPLAY_MS);
  for (let index = Math.max(Math.min(wanted, show.acts.length) - 1, 0); ; index++) {
    history.replaceState(null, "", `#act=${index + 1}`);
    if ((await playAct(index, moveMs)).is_last) return;
    await wait(PAUSE_AT_THE_END_MS);
  }
}
