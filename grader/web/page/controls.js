// The keys, and the buttons and lists that do the same. Each acts at once, on the student who is on the screen.
import { decide, confirmMark, clearMark } from "./actions.js";
import { undoLast } from "./changes.js";
import { focusLine } from "./comments.js";
import { course } from "./course.js";
import { byId } from "./dom.js";
import { finishEditing } from "./editing.js";
import { addLine, toggleByNumber } from "./rubric.js";
import { go, hideNames, nextItem, nextUnmarked, step, unlock, view } from "./view.js";

function focusField(id, selectAll) {
  const field = byId(id);
  field.focus();
  field.setSelectionRange(selectAll ? 0 : field.value.length, field.value.length);
}

function toggleHelp() {
  byId("keys").open = !byId("keys").open;
  byId("keys").scrollIntoView({ block: "nearest" });
}

const COMMANDS = {
  n: nextUnmarked,
  j: () => step(1),
  k: () => step(-1),
  i: nextItem,
  u: undoLast,
  x: clearMark,
  m: confirmMark,
  y: () => decide("accept"),
  r: () => decide("reject"),
  h: () => hideNames(!view.isAnonymous),
  s: () => focusField("score", true),
  c: () => focusField("comment", false),
  a: addLine,
  l: () => focusLine(1),
  "?": toggleHelp,
};
const BUTTONS = { "next-unmarked": "n", next: "j", previous: "k", undo: "u", clear: "x", keep: "m", accept: "y", reject: "r", "add-line": "a" };

function run(command) {
  finishEditing();
  command();
}

/** Return the key, with a letter in lower-case Latin. Otherwise Caps Lock would turn `s41` into two ticks. */
function keyOf({ key, code }) {
  if (!/^\p{L}$/u.test(key)) return key;
  return (/\p{Script=Latin}/u.test(key) ? key : code.replace("Key", "")).toLowerCase();
}

// The page is inert until the marker starts it. It cannot know which keys were lost while it was loading, and the rest
// of a sequence would reach the wrong student. So it starts on a click, or on a key that is part of no sequence.
const isStarted = () => byId("start").hidden;

function start() {
  if (isStarted() || !course()) return;
  byId("start").hidden = true;
  for (const part of document.querySelectorAll("body > [inert], #notices > [inert]")) part.inert = false;
}

addEventListener("keydown", (event) => event.key === "F2" && start());
addEventListener("click", (event) => event.detail && start());

let clickedList = null; // It keeps the focus if the mouse chose nothing new.
let tens = 0; // how many full stops came just before this key

addEventListener("keydown", (event) => {
  const { target } = event;
  const key = keyOf(event);
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || key === "Shift") return;
  if (!isStarted()) return;
  const tensBefore = tens;
  tens = 0;
  const isTyping = target.matches("textarea, input:not([type=checkbox])");
  if (key === "Escape") {
    document.activeElement.blur();
    return isTyping ? finishEditing() : run(unlock);
  }
  if (target === clickedList && key.length === 1) {
    target.blur();
  } else if (target.matches("select")) {
    // Letters and digits look for a name, until Enter leaves the list.
    if (key !== "Enter") return;
    target.blur();
    return event.preventDefault();
  }
  if (isTyping || (event.repeat && key !== "j" && key !== "k")) return;
  if (key === ".") tens = tensBefore + 1;
  else if (/^\d$/.test(key)) run(() => toggleByNumber(10 * tensBefore + Number(key)));
  else if (COMMANDS[key]) run(COMMANDS[key]);
  else return;
  event.preventDefault();
});

// A click is aimed at the student on the screen, unlike a key that was typed ahead.
addEventListener("click", (event) => view.isAtEnd && event.detail && unlock(), true);
// After a click on a button, Space scrolls the page and does not press it again.
addEventListener("click", (event) => event.detail && document.activeElement.matches("button") && document.activeElement.blur());

for (const [id, key] of Object.entries(BUTTONS)) byId(id).onclick = () => run(COMMANDS[key]);
byId("anonymous").onchange = ({ target: { checked } }) => run(() => hideNames(checked));
byId("show-update").onclick = () => run(() => go(view.student));
for (const [id, choose] of [["item", (name) => go(view.student, name)], ["student", go]]) {
  const list = byId(id);
  list.onchange = ({ target: { value } }) => {
    run(() => choose(value));
    if (list === clickedList) list.blur(); // The arrows scroll the page again.
  };
  list.onpointerdown = () => (clickedList = list);
  list.onblur = () => list === clickedList && (clickedList = null);
}
