// What keys and buttons do to the mark of the student on the screen.
import { submit } from "./changes.js";
import { course } from "./course.js";
import { discard, draftAt } from "./outbox.js";
import { item, mark, student, unlock, view } from "./view.js";

export const markTarget = () => ({ student: view.student, item: view.item });
const allLines = () => item().lines.map((line) => line.id);

/** Queue a change to the mark on the screen, unless `n` has run out of students and locked it. */
function change(fields) {
  if (!view.isAtEnd) submit("mark", markTarget(), fields);
}

export function toggleLine(line) {
  if (line) change(mark().lines.includes(line.id) ? { untick: [line.id] } : { tick: [line.id] });
}

export function applyNoLine() {
  if (item().kind === "manual") change({ untick: allLines(), score: String(item().start) });
}

export const removeAdjustment = () => change({ score: "" });

export function confirmMark() {
  if (mark().is_stale) change({});
}

export function clearMark() {
  if (view.isAtEnd) return;
  discard(draftAt("mark", markTarget()));
  if (mark().score || mark().comment || mark().remark) change({ untick: allLines(), score: "", comment: "" });
}

/** Accept or reject the held cases of the student on the screen. `score` is "accept" or "reject". */
export function decide(score) {
  const isAllowed = view.isAtEnd ? course().hasUndecidedCases(student()) : student().held_groups.length;
  if (!isAllowed) return;
  submit("mark", { student: view.student, item: course().heldItem.name }, { score });
  unlock(); // The marker is at work on this student, and may change their mind.
}
