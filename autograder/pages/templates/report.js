"use strict";
// Sorts and filters the class table. Few rows are laid out at once, so a large class stays quick.
const STEP = 100;
const [table, search, clear, count, more] = ["class", "search", "clear", "count", "more"].map(
  (id) => document.getElementById(id),
);
const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const collator = new Intl.Collator(undefined, { numeric: true });
const links = Array.from(document.querySelectorAll("a[data-group]"));
const wordsOf = new Map(
  links.filter((link) => "words" in link.dataset).map(({ dataset }) => [dataset.group, dataset.label]),
);
const rows = Array.from(table.tBodies[0].rows, (element) => {
  const cells = Array.from(element.cells).slice(0, -1);
  const groups = element.dataset.groups.split(" ");
  const words = groups.map((name) => wordsOf.get(name) ?? "");
  return {
    element,
    groups,
    text: plain([element.dataset.ids, ...cells.map((cell) => cell.textContent), ...words].join(" ")),
    keys: cells.map((cell) => ("value" in cell.dataset ? +cell.dataset.value : cell.textContent)),
  };
});
// `sorts` lists each sort by its column and sign, since an earlier one breaks a later one's ties.
let view = { group: "", label: "", search: "", sorts: [], limit: STEP };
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

function draw() {
  const words = plain(view.search).split(/\s+/);
  matching = rows.filter(
    (row) => (!view.group || row.groups.includes(view.group)) && words.every((w) => row.text.includes(w)),
  );
  const headings = table.tHead.rows[0].cells;
  for (const heading of headings) heading.ariaSort = null;
  for (const { column, sign } of view.sorts) {
    matching.sort((one, other) => {
      const [a, b] = [one.keys[column], other.keys[column]];
      return sign * (typeof a === "number" ? a - b : collator.compare(a, b));
    });
  }
  const last = view.sorts.at(-1);
  if (last) headings[last.column].ariaSort = last.sign > 0 ? "ascending" : "descending";
  if (search.value !== view.search) search.value = view.search;
  clear.hidden = !view.group;
  clear.textContent = `✕ ${view.label}`;
  clear.ariaLabel = `Remove the filter: ${view.label}`;
  show(view.limit);
}

// The view is kept in the history, so that Back and Reload come back to it.
function remember() {
  history.replaceState(view, "");
}

function change(settings) {
  view = { ...view, limit: STEP, ...settings };
  draw();
  remember();
}

function restore() {
  if (history.state) view = history.state;
  else remember(); // a jump within the page makes a new entry
  draw();
}

search.addEventListener("input", () => change({ search: search.value }));
for (const button of table.tHead.querySelectorAll("button")) {
  button.addEventListener("click", () => {
    const { cellIndex: column, ariaSort } = button.parentElement;
    const others = view.sorts.filter((sort) => sort.column !== column);
    change({ sorts: [...others, { column, sign: ariaSort === "ascending" ? -1 : 1 }] });
  });
}
for (const link of links) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    history.pushState(view, "", link.hash);
    change({ group: link.dataset.group, label: link.dataset.label, search: "" });
    const heading = document.querySelector(link.hash);
    heading.tabIndex = -1;
    heading.focus({ preventScroll: true });
    heading.scrollIntoView();
  });
}
clear.addEventListener("click", () => {
  change({ group: "" });
  search.focus();
});
more.addEventListener("click", () => {
  const next = matching[shown].element;
  change({ limit: shown * 2 });
  next.tabIndex = -1;
  next.focus();
});
addEventListener("beforeprint", () => show(Infinity));
addEventListener("afterprint", () => show(view.limit));
addEventListener("popstate", restore);
restore();
