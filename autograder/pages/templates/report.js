"use strict";
// Sorts and filters the class table. Few rows are laid out at once, so a large class stays quick.
const STEP = 100;
const [table, search, clear, count, more] = ["class", "search", "clear", "count", "more"].map(
  (id) => document.getElementById(id),
);
const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const collator = new Intl.Collator(undefined, { numeric: true });
const rows = Array.from(table.tBodies[0].rows, (element) => {
  const cells = Array.from(element.cells).slice(0, -1);
  return {
    element,
    groups: element.dataset.groups.split(" "),
    text: plain([element.dataset.ids, ...cells.map((cell) => cell.textContent)].join(" ")),
    keys: cells.map((cell) => ("value" in cell.dataset ? +cell.dataset.value : cell.textContent)),
  };
});
let group = "";
let matching = [];
let shown = 0;

function show(limit) {
  shown = Math.min(limit, matching.length);
  const body = document.createElement("tbody");
  for (const { element } of matching.slice(0, shown)) {
    element.className = "";
    body.append(element);
  }
  table.tBodies[0].replaceWith(body);
  more.hidden = shown === matching.length;
  const [some, found, all] = [shown, matching.length, rows.length].map((n) => n.toLocaleString("en"));
  count.textContent = `${found} of ${all} students` + (more.hidden ? "" : `, the first ${some} shown`);
}

function filter() {
  const words = plain(search.value).split(/\s+/);
  matching = rows.filter(
    (row) => (!group || row.groups.includes(group)) && words.every((w) => row.text.includes(w)),
  );
  clear.hidden = !group;
  show(STEP);
}

function sortBy(heading) {
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentElement.cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  rows.sort((one, other) => {
    const [a, b] = [one.keys[heading.cellIndex], other.keys[heading.cellIndex]];
    return sign * (typeof a === "number" ? a - b : collator.compare(a, b));
  });
  filter();
}

search.addEventListener("input", filter);
for (const button of table.tHead.querySelectorAll("button")) {
  button.addEventListener("click", () => sortBy(button.parentElement));
}
for (const link of document.querySelectorAll("a[data-group]")) {
  link.addEventListener("click", () => {
    group = link.dataset.group;
    search.value = "";
    clear.textContent = `✕ ${link.dataset.label}`;
    clear.ariaLabel = `Remove the filter: ${link.dataset.label}`;
    filter();
  });
}
clear.addEventListener("click", () => {
  group = "";
  filter();
  search.focus();
});
more.addEventListener("click", () => {
  const next = matching[shown].element;
  show(shown * 2);
  next.tabIndex = -1;
  next.focus();
});
let shownOnScreen = STEP;
addEventListener("beforeprint", () => {
  shownOnScreen = shown;
  show(Infinity);
});
addEventListener("afterprint", () => show(shownOnScreen));
filter();
