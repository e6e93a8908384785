// Comments on lines of code, and choosing a line by keyboard.
import { saveDraft, submitDraft } from "./changes.js";
import { button, byId, render, make } from "./dom.js";
import { beginEditing, finishEditing, submitOnEnter } from "./editing.js";
import { changed } from "./events.js";
import { codeLines, hasAllCode, lineAt, placeOfLine, resolvePlace } from "./files.js";
import { KINDS } from "./kinds.js";
import { discard, draftAt } from "./outbox.js";
import { view } from "./view.js";
import { lineComments } from "./work.js";

const STEPS = { ArrowDown: 1, ArrowUp: -1, PageDown: 20, PageUp: -20 };

// Stands for a line of code that has not arrived, so that the keys after `l` do the same with or without it.
const cursor = byId("cursor");
let cursorLine = 1;

let shown = { key: "", elements: [] };

export const isEditingInCode = () => Boolean(byId("files").querySelector("form"));

export function showComments() {
  const comments = lineComments(resolvePlace);
  const placed = comments.filter((comment) => comment.in_place && lineAt(comment));
  const key = JSON.stringify(placed);
  if (key !== shown.key || !shown.elements.every((element) => element.isConnected)) {
    shown.elements.forEach((element) => element.remove());
    shown = { key, elements: placed.map(commentBox) };
    placed.forEach((comment, index) => lineAt(comment).after(shown.elements[index]));
  }
  const moved = comments.filter((comment) => !comment.in_place && comment.file);
  render(byId("moved"), [view.student, moved], () => [
    moved.length ? make("h3", {}, "Comments on lines that have changed") : "",
    ...moved.flatMap((comment) => [make("pre", {}, `${comment.file} line ${comment.line}: ${comment.code}`), commentBox(comment)]),
  ]);
  if (document.activeElement === cursor && hasAllCode()) focusLine(cursorLine);
}

function commentBox({ file, line, code, text, is_own, in_place }) {
  const target = { student: view.student, file, line, code };
  const edit = is_own ? button("Edit", () => editComment(target, in_place && lineAt(target))) : " (given to their partner)";
  return make("div", { className: "said" }, text, edit);
}

/** Go to the line with that number, counted through the open files. */
export function focusLine(number) {
  const lines = hasAllCode() ? codeLines() : [];
  cursorLine = Math.max(1, Math.min(number, lines.length || Infinity));
  if (lines.length) return lines[cursorLine - 1].firstChild.focus();
  cursor.textContent = hasAllCode() ? "There is no code to comment on." : `Line ${cursorLine} of the code, which has not arrived yet`;
  cursor.hidden = false;
  cursor.focus();
}

/** Open the form for a comment on code. `above` is the element of the line, if it is on the page. */
function editComment(target, above) {
  finishEditing();
  const seen = KINDS.comment.version(target);
  const value = draftAt("comment", target)?.change.text ?? seen;
  const field = make("textarea", { value, readOnly: view.isAtEnd, "aria-label": `Comment on line ${target.line}` });
  field.oninput = () => saveDraft("comment", target, { text: field.value }, seen);
  const cancel = () => {
    discard(draftAt("comment", target));
    finishEditing();
  };
  const form = make("form", { className: "said" }, field, make("div", { className: "buttons" }, make("button", {}, "Save"), button("Cancel", cancel)));
  submitOnEnter(form, finishEditing);
  beginEditing(form, () => {
    const hadFocus = form.contains(document.activeElement);
    form.remove();
    if (hadFocus && above) above.firstChild.focus();
    else if (hadFocus && !target.file) focusLine(target.line);
    const draft = draftAt("comment", target);
    if (draft && !draft.seen && !draft.change.text.trim()) discard(draft);
    else submitDraft("comment", target);
    changed();
  });
  (above || cursor).after(form);
  field.focus();
  field.setSelectionRange(value.length, value.length);
}

cursor.onclick = () => editComment({ student: view.student, file: "", line: cursorLine, code: "" });
cursor.onblur = () => (cursor.hidden = document.activeElement !== cursor);

byId("files").onclick = ({ target }) => {
  if (target.matches(".line button")) editComment(placeOfLine(target.parentNode), target.parentNode);
};

byId("work").onkeydown = (event) => {
  const { key, target } = event;
  if (!STEPS[key] || !target.matches(".line button, #cursor")) return;
  event.preventDefault();
  if (target === cursor) return focusLine(cursorLine + STEPS[key]);
  const lines = codeLines();
  lines[Math.max(0, Math.min(lines.length - 1, lines.indexOf(target.parentNode) + STEPS[key]))].firstChild.focus();
};
