// The log of the current move: what its bot printed and paid for.

const LOG_FIELDS = ["ply", "seat", "tokens", "answers", "illegal", "text", "stderr", "isShort"];

const logAt = (game, ply) => {
  const values = game.logs?.find(([at]) => at === ply);
  return values && Object.fromEntries(values.map((value, at) => [LOG_FIELDS[at], value]));
};

function whereLogsAreWhole(game, what) {
  const [source, id] = game.whole_logs;
  const place = html("code", {}, report.places_of_logs[source].replace("\t", id));
  return html("p", { class: "note" }, `${what} to keep this file small. See `, place);
}

function logEntry(game, log) {
  const failed = log.ply > game.length;
  const paid = log.answers > 0 && `${counted(log.tokens, "token")}${log.answers > 1 ? ` in ${counted(log.answers, "answer")}` : ""}`;
  return html(
    "article",
    {},
    html(
      "header",
      {},
      chip(log.seat),
      html("b", {}, failed ? `Move ${log.ply}, forfeited` : `Move ${log.ply}`),
      html("span", { class: "quiet" }, paid),
      log.illegal > 0 && tag(counted(log.illegal, "illegal answer"), "bad"),
    ),
    log.isShort && whereLogsAreWhole(game, "Shortened"),
    log.text && html("pre", { dir: "auto" }, log.text),
    log.stderr && [html("h4", {}, "Error output"), html("pre", { class: "stderr" }, log.stderr)],
  );
}

/** Show the log of move `ply`. At the end of a forfeited game, that of the move which failed comes first. */
function showLog(game, ply) {
  const box = byId("log");
  if (!box) return;
  const logs = [ply === game.length && logAt(game, ply + 1), logAt(game, ply)].filter(Boolean);
  const none = !game.logs ? "This game has no logs." : ply ? `Move ${ply} has no log.` : "Each move's log is shown here.";
  if (logs.length) refill(box, logs.map((log) => logEntry(game, log)));
  else if (game.whole_logs && !game.logs) refill(box, whereLogsAreWhole(game, "This game's logs are left out"));
  else refill(box, byId("viewer").matches(".with-logs") && html("p", { class: "note" }, none));
  box.scrollTop = 0;
}
