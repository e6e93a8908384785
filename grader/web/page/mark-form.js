// The score, the comment and the history of the student on the screen.
import { markTarget } from "./actions.js";
import { saveDraft, submitDraft, undoFromHistory } from "./changes.js";
import { course } from "./course.js";
import { button, byId, render, make, showText } from "./dom.js";
import { beginEditing, finishEditing, submitOnEnter } from "./editing.js";
import { isManualOrHeld, points, scoreOf } from "./marks.js";
import { draftAt, outbox } from "./outbox.js";
import { hasShare, isInShare, markerName, othersAt } from "./team.js";
import { item, mark, student, view } from "./view.js";
import { work } from "./work.js";

const FIELDS = ["score", "comment"];
const form = byId("mark");

function taskText() {
  if (item().kind === "manual") return item().task;
  if (item().kind === "held") return "Accept them with y, or reject them with r. The student sees your comment, but not why they were held.";
  if (work()?.unused.includes(view.item)) return "A score here has no effect for now: another attempt counts.";
  if (student().questions[view.item]) return item().kind === "late penalty" ? "Give the points to take off, or 0." : "Give the points that were earned.";
  return work() ? `The grader gives ${work().automatic[view.item] ?? "no score"}. A score here replaces that.` : "";
}

function endText() {
  const unmarked = course().students.filter((each) => isInShare(each) && course().isUnmarked(each, item()));
  if (!unmarked.length && item().kind === "manual") return `Everybody ${hasShare() ? "in your share " : ""}has a mark for ${view.item}.`;
  if (unmarked.length && unmarked.every((each) => othersAt(each).length)) return "Other markers have the rest open.";
  return `This student needs no new mark for ${view.item}.`;
}

function remarkText() {
  if (view.isAtEnd) return endText();
  if (mark().is_stale) return "The submission has changed since this was marked.";
  if (mark().is_shared) return "This is the mark of their partner. A change here gives them one of their own.";
  if (mark().comment && !mark().score && !course().isMarked(student(), item())) return mark().remark ?? "Not marked yet: a comment alone gives no score.";
  return mark().remark ?? "";
}

export function showMarkForm() {
  document.body.dataset.kind = item().kind;
  byId("item-name").textContent = view.item;
  showText("task", taskText());
  showText("remark", remarkText());
  showText("author", mark().score && mark().author ? `Marked by ${markerName(mark().author)}` : "");
  byId("end").hidden = !view.isAtEnd;
  byId("keep").hidden = !mark().is_stale;
  byId("update").hidden = !view.update;
  byId("out-of").textContent = { "late penalty": "taken off", held: "" }[item().kind] ?? `/ ${points(item().maximum)}`;
  byId("comment-label").textContent = isManualOrHeld(item()) ? "Comment" : "Reason";
  byId("clear").disabled = !mark().score && !mark().comment && !mark().remark;
  byId("undo").disabled = !outbox.undoable.length;

  const texts = { score: scoreOf(item(), mark()), comment: mark().comment, ...draftAt("mark", markTarget())?.change };
  for (const field of FIELDS) {
    if (byId(field).value !== texts[field]) byId(field).value = texts[field];
    byId(field).readOnly = view.isAtEnd;
  }
  render(byId("history"), work()?.history ?? [], (changes) => changes.map(historyEntry));
}

function historyEntry(change) {
  const time = make("span", { className: "soft" }, `${new Date(change.time).toLocaleString()}${change.author && `, ${markerName(change.author)}`} `);
  return make("li", {}, time, change.text, button("Undo", () => undoFromHistory(change)));
}

/** Note that the marker is typing a score or comment, which is submitted for this student when they stop. */
function begin() {
  const target = markTarget();
  beginEditing(form, () => submitDraft("mark", target));
}

for (const field of FIELDS) {
  byId(field).onfocus = begin;
  byId(field).oninput = () => {
    const { value } = byId(field);
    begin();
    saveDraft("mark", markTarget(), { [field]: value });
  };
}

// Enter always leaves the field, even after a bad score. Otherwise the keys typed ahead would go into it.
submitOnEnter(form, () => {
  begin();
  document.activeElement.blur();
  finishEditing();
});
