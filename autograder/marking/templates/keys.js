
// The keyboard. An element with `data-key` answers to that key, and j and k go over `data-row`.

const rows = () => [...screen().querySelectorAll("[data-row]")].filter((row) => row.checkVisibility());

function currentRow() {
  const focused = document.activeElement;
  return focused.closest("[data-row]") ?? focused.closest(".held, li")?.querySelector("[data-row]");
}

function step(list, from, by) {
  const place = list.indexOf(from);
  list[place < 0 ? 0 : Math.min(Math.max(place + by, 0), list.length - 1)]?.focus();
}

function shortcut(key) {
  const focused = document.activeElement;
  const member = focused.closest(".member") ?? document.querySelector(".member");
  const isOnLine = focused.matches("a.number");
  const by = { j: 1, k: -1, ...(isOnLine && { ArrowDown: 1, ArrowUp: -1 }) }[key];
  const target = [...document.querySelectorAll("[data-key]")].find((each) => each.dataset.key === key);
  if (by && isOnLine) step([...member.querySelectorAll("a.number")], focused, by);
  else if (by) step(rows(), currentRow(), by);
  else if (key === "l") member?.querySelector("a.number[tabindex='0']")?.focus();
  else if (key === "x") member?.querySelector("[data-takes-out]")?.click();
  else if (key === "p") return history.state?.isOurs && new Promise((done) => {
    addEventListener("popstate", done, { once: true });
    history.back();
  });
  else if (key === "Escape") {
    tell("");
    if (isOnLine) member.focus();
    return false; // so that the browser may close the list of keys
  } else if (!target) return false;
  else if (isField(target)) {
    target.closest("details")?.setAttribute("open", "");
    target.focus();
    if (target.matches("input")) target.select();
    else target.setSelectionRange(target.value.length, target.value.length);
  } else {
    if (target.matches("summary")) target.focus();
    target.click();
  }
  return true;
}

function inField(field, { key, shiftKey }) {
  const cancel = field.form.querySelector("[data-cancels]");
  if (key === "Escape") {
    if (cancel && field.value !== field.defaultValue) field.form.requestSubmit();
    else cancel?.click();
    leaveField();
  } else if (key !== "Enter" || shiftKey) return false;
  else if ("leadsOn" in field.dataset && !field.nextElementSibling.value) field.nextElementSibling.focus();
  else field.form.requestSubmit();
  return true;
}

// Does what the browser would have done with a key that had to wait for the page.
function replay(event) {
  const focused = document.activeElement;
  if (event.key === "Tab") {
    const stops = [...document.querySelectorAll("a[href], button, input, textarea, summary")]
      .filter((each) => each === focused || (each.tabIndex >= 0 && each.checkVisibility()));
    return step(stops, focused, event.shiftKey ? -1 : 1);
  }
  if (!isField(focused)) return event.key === "Enter" ? focused.click() : shortcut(event.key);
  if (inField(focused, event)) return;
  if (event.key === "Backspace") document.execCommand("delete");
  else if (event.key.length === 1) document.execCommand("insertText", false, event.key);
}

// Keys that are typed ahead wait their turn, and then act on the page that they were meant for.
function whenReady(event) {
  enqueue(async () => {
    const later = jobs.splice(0);
    await replay(event);
    jobs.push(...later);
  });
}

document.addEventListener("keydown", (event) => {
  const isAltGraph = event.getModifierState("AltGraph");
  const isChord = (event.ctrlKey || event.metaKey || event.altKey) && !isAltGraph;
  if (event.isComposing || (isChord && event.key !== "Enter")) return;
  const isTyping = isField(event.target);
  const canWait = event.key.length === 1 || ["Enter", "Escape", "Tab", "Backspace"].includes(event.key);
  if (event.repeat && !isTyping && /^([^jk ]|Enter)$/.test(event.key)) event.preventDefault();
  else if (isBusy && canWait && (!isTyping || jobs.length)) {
    event.preventDefault();
    whenReady(event);
  } else if (event.key === "p" && !isTyping) whenReady(event);
  else if (isTyping ? inField(event.target, event) : shortcut(event.key)) event.preventDefault();
});
