// Making elements. Text is only ever added as text nodes, so nothing that a bot wrote becomes markup.

const byId = (id) => document.getElementById(id);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function refill(element, ...children) {
  element.replaceChildren();
  filled(element, {}, children);
}

const chip = (seat) => html("i", { class: `chip seat-${seat}`, role: "img", "aria-label": `Seat ${seat}` });
const tag = (text, kind = "") => html("span", { class: `tag ${kind}` }, text);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

const wait = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

function duration(ms) {
  const [size, unit] = ms < 999.5 ? [1, "ms"] : [1000, "s"];
  return `${Number((ms / size).toPrecision(3))} ${unit}`;
}

function clockFace(ms) {
  const tenths = Math.floor(ms / 100);
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}

/** Mark `item` as the current one in `box`, and scroll the box, never the page, to show it. */
function makeCurrent(box, item) {
  for (const each of all("[aria-current]", box)) each.removeAttribute("aria-current");
  if (!item) return;
  item.setAttribute("aria-current", "true");
  const outer = box.getBoundingClientRect();
  const inner = item.getBoundingClientRect();
  box.scrollTop += Math.min(inner.top - outer.top - 8, 0) + Math.max(inner.bottom - outer.bottom + 8, 0);
}

async function copy(text, button) {
  button.dataset.label ??= button.textContent;
  try {
    await navigator.clipboard.writeText(text);
    button.textContent = "Copied";
  } catch {
    window.prompt("Copy this:", text);
  }
  setTimeout(() => (button.textContent = button.dataset.label), 1500);
}
