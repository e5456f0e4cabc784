// Sorting the standings, and moving about a crosstable.

const byName = new Intl.Collator(undefined, { numeric: true }).compare;

function sortBy(table, heading) {
  const headings = [...heading.parentElement.cells];
  const column = headings.slice(0, heading.cellIndex).reduce((sum, each) => sum + each.colSpan, 0);
  const order = { ascending: "descending", descending: "ascending" }[heading.getAttribute("aria-sort")] ?? heading.dataset.order;
  for (const each of headings) each.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", order);
  const compare = (one, other) => ("value" in one.dataset ? one.dataset.value - other.dataset.value : byName(one.textContent, other.textContent));
  const sign = order === "ascending" ? 1 : -1;
  const rows = [...table.tBodies[0].rows];
  rows.sort((one, other) => sign * compare(one.cells[column], other.cells[column]) || compare(one.cells[0], other.cells[0]));
  table.tBodies[0].append(...rows);
}

/** Make a crosstable a single stop for the Tab key, in which the arrow keys go from cell to cell. */
function startCrosstable(table) {
  let stop = table.querySelector("a");
  for (const link of all("a", table)) link.tabIndex = link === stop ? 0 : -1;
  table.addEventListener("keydown", (event) => {
    const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
    if (!step || event.altKey) return;
    event.preventDefault();
    let cell = event.target.closest("td");
    do cell = table.rows[cell.parentElement.rowIndex + step[0]]?.cells[cell.cellIndex + step[1]];
    while (cell && !cell.querySelector("a"));
    if (!cell) return;
    stop.tabIndex = -1;
    stop = cell.querySelector("a");
    stop.tabIndex = 0;
    stop.focus();
  });
  const describe = (event) => {
    const cell = event.target.closest("a")?.parentElement;
    if (cell) cell.title = `${cell.parentElement.cells[0].title} against ${table.rows[0].cells[cell.cellIndex].title}`;
  };
  for (const kind of ["pointerover", "focusin"]) table.addEventListener(kind, describe);
}

function startTables() {
  for (const heading of all(".sortable th[data-order]")) {
    heading.addEventListener("click", () => sortBy(heading.closest("table"), heading));
  }
  all(".crosstable").forEach(startCrosstable);
}
