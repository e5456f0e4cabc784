// arena: a main for this bot. It speaks UGI, and runs beside the bot's own files.
// Finish the place that is marked EDIT HERE, and give this file with --adapter.

// These calls may pick the move, the likeliest first:
@CALLS@
//
// `await load(FILE)` returns what a CommonJS or ES module exports. `script(FILE)` runs a file once as a page
// would, with no real page, console or server, after which its functions and variables are there by name.
//
// Columns count from 0 on the left. The position `p` has:
//   p.rows(empty, mine, theirs)     [row][column] with the top row first, of the values given
//   p.rowsUp(empty, mine, theirs)   the same with the bottom row first
//   p.columns(empty, mine, theirs)  [column][row] with the bottom row first
//   p.heights, p.moves, p.legal     the discs in each column, the columns played so far, the free columns
//   p.me, p.opponent                1 for the side that began, and 2 for the other
//   p.millis                        the time for this move
async function choose(p, { load, script }) {
@PREAMBLE@
  // EDIT HERE: replace the `throw` with code that returns the bot's column. A guess, to be checked:
@GUESS@
  throw new Error("This draft is not finished.");
}

// Nothing below needs an edit.
(async () => {
  const fs = require("fs"), path = require("path"), vm = require("vm");
  const nextLine = globalThis.readline, say = (text) => fs.writeSync(1, text + "\n");
  // What the bot prints must not get into the conversation.
  process.stdout.write = process.stderr.write.bind(process.stderr);

  // This stands in for any part of a page, a console or a server, and does nothing.
  const inert = new Proxy(function () {}, {
    get: (_, key) =>
      key === Symbol.toPrimitive ? () => "" : key === Symbol.iterator ? [][key].bind([]) : key === "then" ? undefined : inert,
    set: () => true,
    apply: () => inert,
    construct: () => inert,
  });
  const surroundings = /^(node:)?(readline(-sync)?|prompt-sync|inquirer|https?|net|express|cors|socket\.io|ws)$/;
  const hasRun = new Set();
  const tools = {
    async load(file) {
      const exported = await import(require("url").pathToFileURL(path.join(__dirname, file)));
      return require.cache[path.join(__dirname, file)]?.exports ?? exported;
    },
    script(file) {
      if (!hasRun.size) {
        for (const name of ["document", "$", "jQuery", "alert", "localStorage", "location", "Audio", "Image"]) globalThis[name] = inert;
        for (const name of ["addEventListener", "requestAnimationFrame", "postMessage"]) globalThis[name] = inert;
        globalThis.window = globalThis.self = globalThis;
      }
      if (hasRun.has(file)) return;
      hasRun.add(file);
      const filename = path.join(__dirname, file), itsRequire = require("module").createRequire(filename);
      globalThis.require = (name) => (surroundings.test(name) ? inert : itsRequire(name));
      globalThis.module = { exports: (globalThis.exports = {}) };
      vm.runInThisContext(fs.readFileSync(filename, "utf8"), { filename });
    },
  };

  function positionAfter(moves, millis) {
    const all = [0, 1, 2, 3, 4, 5, 6], me = (moves.length % 2) + 1;
    const heights = all.map((column) => moves.filter((move) => move === column).length);
    const columns = (empty, mine, theirs) =>
      all.map((column) => {
        const discs = moves.flatMap((move, i) => (move === column ? [(i % 2) + 1 === me ? mine : theirs] : []));
        return [...discs, ...Array(6 - discs.length).fill(empty)];
      });
    const rowsUp = (...cells) => all.slice(0, 6).map((row) => columns(...cells).map((column) => column[row]));
    const rows = (...cells) => rowsUp(...cells).reverse();
    const legal = all.filter((column) => heights[column] < 6);
    return { rows, rowsUp, columns, heights, moves: [...moves], legal, me, opponent: 3 - me, millis };
  }

  for (let moves = []; ; ) {
    const [command, ...words] = nextLine().trim().split(/\s+/);
    const valueOf = (key, otherwise) => (words.includes(key) ? Number(words[words.indexOf(key) + 1]) : otherwise);
    if (command === "quit") process.exit(0);
    if (command === "ugi") say("ugiok");
    if (command === "isready") say("readyok");
    if (command === "position") moves = words.slice(2).map((word) => "abcdefg".indexOf(word));
    if (command !== "go") continue;
    const clock = valueOf(moves.length % 2 ? "p2time" : "p1time", 20000);
    const column = await choose(positionAfter(moves, valueOf("movetime", Math.floor(clock / 20))), tools);
    if (!Number.isInteger(column) || column < 0 || column > 6)
      throw new Error(`choose returned ${require("util").inspect(column)}, and not a column from 0 to 6`);
    say("bestmove " + "abcdefg"[column]);
  }
})().catch((error) => {
  console.error(error);
  process.exit(1);
});
