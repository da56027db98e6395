// Sends forms and follows links one at a time, in order, and updates the page in place.
"use strict";

const KEEP_OPEN_MS = 10000;
const NO_SERVER = "The server does not answer, so that was not saved. All before it is. " +
  "Start `grader mark` again, and open the address that it prints.";
const notice = document.getElementById("notice");
const jobs = [];
let isBusy = false;

const screen = () => document.getElementById("screen");
const isField = (element) => element.matches("input, textarea");

function tell(text) {
  notice.textContent = text;
  notice.hidden = !text;
}

// A job that fails drops those behind it, which were meant for a page that is now out of date.
async function enqueue(job) {
  jobs.push(job);
  if (isBusy) return;
  isBusy = true;
  document.body.setAttribute("aria-busy", "true");
  while (jobs.length) {
    try {
      await jobs.shift()();
    } catch (error) {
      jobs.length = 0;
      tell(error instanceof TypeError ? NO_SERVER : error.message);
    }
  }
  isBusy = false;
  document.body.removeAttribute("aria-busy");
}

async function ask(address, options) {
  const response = await fetch(address, options);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (response.ok) return page;
  const error = new Error((page.getElementById("problem") ?? page.body).textContent);
  throw Object.assign(error, { isConflict: response.status === 409 });
}

// Changes only what differs, so that focus, typed text and open folds stay as they are.
function morph(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || name === "data-unsaved" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  const kind = (node) => `${node.nodeName} ${node.getAttribute?.("id")} ${node.getAttribute?.("class")?.split(" ")[0]}`;
  const spare = Map.groupBy(old.childNodes, kind);
  const children = [...fresh.childNodes].map((child) => {
    const kept = spare.get(kind(child))?.shift();
    if (kept) morph(kept, child);
    return kept ?? child;
  });
  for (const unused of [...spare.values()].flat()) unused.remove();
  // Moving an element takes its focus, so text is put round the elements and not the other way.
  children.forEach((child, place) => {
    while (child.parentNode === old && child.nodeType === Node.ELEMENT_NODE &&
      old.childNodes[place].nodeType !== Node.ELEMENT_NODE) old.childNodes[place].remove();
    if (old.childNodes[place] !== child) old.insertBefore(child, old.childNodes[place] ?? null);
  });
}

function show(page, { returnsTo, isNew = true } = {}) {
  const fresh = page.getElementById("screen"), address = fresh.dataset.address;
  const row = rows().indexOf(currentRow());
  document.title = page.title;
  if (address === screen().dataset.address) {
    const focused = document.activeElement;
    morph(screen(), document.adoptNode(fresh));
    if (!focused.isConnected) (rows()[row] ?? document.querySelector("main")).focus({ preventScroll: true });
  } else {
    screen().replaceWith(fresh);
    if (isNew) history.pushState({ isOurs: true }, "", address);
    scrollTo(0, 0);
    document.querySelector("main").focus({ preventScroll: true });
  }
  const wanted = screen().querySelector("[data-focus]") ?? document.getElementById(returnsTo);
  if (wanted && !isField(document.activeElement)) {
    wanted.focus();
    wanted.setSelectionRange?.(wanted.value.length, wanted.value.length);
  }
}

function visit(address, options) {
  enqueue(async () => {
    show(await ask(address), options);
    tell("");
  });
}

function send(form, button) {
  const data = new URLSearchParams(new FormData(form, button));
  const address = form.getAttribute("action"), typed = `${new URLSearchParams(new FormData(form))}`;
  if (form.getAttribute("method") === "get") return visit(`${address}?${data}`);
  if (form.sending === `${data}`) return; // Enter both changes a field and submits its form
  form.sending = `${data}`;
  form.isOnItsWay = true;
  setTimeout(() => delete form.sending);
  enqueue(async () => {
    // A job before this one may have changed the mark, and the marker has seen that.
    if (form.isConnected && data.has("seen")) data.set("seen", form.elements.seen.value);
    try {
      const page = await ask(address, { method: "POST", body: data });
      const isUntouched = [...form.elements].filter((field) => isField(field) && field.type !== "hidden")
        .every((field) => new URLSearchParams(typed).get(field.name) === field.value);
      if (isUntouched) form.reset();
      delete form.dataset.unsaved;
      for (const refused of document.querySelectorAll("[data-unsaved]:not(:has(textarea), :focus-within)")) {
        refused.reset(); // a score that was refused would now only mislead
        delete refused.dataset.unsaved;
      }
      if (form.id === "name") form.closest("details")?.removeAttribute("open");
      show(page, { returnsTo: form.dataset.returns });
      tell("");
    } catch (error) {
      if ("saves" in form.dataset) form.dataset.unsaved = "";
      const line = form.dataset.returns?.replace("line-", `${location.search ? "&" : "?"}line=`) ?? "";
      if (error.isConflict) show(await ask(screen().dataset.address + line));
      throw error;
    } finally {
      form.isOnItsWay = false;
    }
  });
}

function leaveField() {
  if (isField(document.activeElement)) document.querySelector("main").focus({ preventScroll: true });
}

document.addEventListener("submit", (event) => {
  event.preventDefault();
  send(event.target, event.submitter);
  leaveField();
});

document.addEventListener("change", ({ target: { form } }) => {
  if ("saves" in form.dataset && !form.dataset.returns) send(form);
});

// A line's comment has its own Cancel and Remove, so only a click outside them saves it.
function saveLineComment(clicked) {
  const form = document.querySelector("form[data-returns]"), field = form?.elements.comment;
  if (form && !form.contains(clicked) && !form.isOnItsWay && field.value !== field.defaultValue) send(form);
}

document.addEventListener("click", (event) => {
  if (event.target.closest("#notice")) return tell("");
  saveLineComment(event.target);
  // The second click of two would land on whatever has taken the button's place.
  if (event.detail > 1 && event.target.closest("button")) return event.preventDefault();
  const line = getSelection().isCollapsed && event.target.closest(".line")?.querySelector("a");
  const link = event.target.closest("a[href]") || line;
  if (!link || link.hasAttribute("download") || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  visit(link.getAttribute("href"), { returnsTo: link.closest("form")?.dataset.returns });
});

addEventListener("popstate", () => visit(location.href, { isNew: false }));

addEventListener("pagehide", () => {
  const panel = document.getElementById("panel");
  if (panel) navigator.sendBeacon(panel.dataset.open, new URLSearchParams({ seen: "", act: "leave" }));
});

setInterval(async () => {
  const panel = document.getElementById("panel");
  if (!panel || isBusy) return;
  const seen = () => document.getElementById("ticks")?.elements.seen.value, sent = seen();
  const response = await fetch(panel.dataset.open, { method: "POST", body: new URLSearchParams({ seen: sent }) })
    .catch(() => null);
  const says = response?.ok && (await response.json()).says;
  if (says && !isBusy && sent === seen()) tell(says);
}, KEEP_OPEN_MS);

history.replaceState(history.state, "", screen().dataset.address); // without the token
