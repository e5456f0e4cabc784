// This file is loaded before every JavaScript bot, to give it the globals that CodinGame has and Node lacks.
"use strict";
const fs = require("fs");

const chunk = Buffer.alloc(1 << 16);
const pause = new Int32Array(new SharedArrayBuffer(4));
let unread = "";

function readMore() {
  try {
    const count = fs.readSync(0, chunk);
    if (count === 0) process.exit(0);
    unread += chunk.toString("latin1", 0, count);
  } catch (error) {
    // Once a bot has touched process.stdin, reading no longer blocks.
    if (error.code !== "EAGAIN") throw error;
    Atomics.wait(pause, 0, 0, 1);
  }
}

globalThis.readline = () => {
  while (!unread.includes("\n")) readMore();
  const line = unread.slice(0, unread.indexOf("\n"));
  unread = unread.slice(line.length + 1);
  return line;
};
globalThis.print = console.log;
globalThis.printErr = console.error;

// Node sets up its output on first use, which would otherwise be on the first move's clock.
void process.stdout;
void process.stderr;
