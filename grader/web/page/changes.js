// Turns what the marker does into entries of the outbox. A change gets its student and item when it is made.
import { course } from "./course.js";
import { KINDS } from "./kinds.js";
import { Invalid } from "./marks.js";
import { discard, draftAt, outbox, put, withStatus } from "./outbox.js";
import { go, view } from "./view.js";

function newEntry(kind, target, change) {
  return { id: crypto.randomUUID(), kind, target, change, seen: KINDS[kind].version(target) };
}

const exists = ({ student, item }) => Boolean((!student || course().student(student)) && (!item || course().item(item)));

/** Store what is being typed as a draft. It stays a change to what the marker had `seen` when they began. */
export function saveDraft(kind, target, change, seen = KINDS[kind].version(target)) {
  const draft = draftAt(kind, target) ?? { ...newEntry(kind, target, {}), seen };
  put({ ...draft, change: { ...draft.change, ...change }, status: "draft", problem: "" });
}

/** Queue the draft. A bad one stays a draft, so that it can be corrected. */
export function submitDraft(kind, target) {
  const draft = draftAt(kind, target);
  if (draft && exists(target)) submitEntry(draft, "draft");
}

export function submit(kind, target, change) {
  submitEntry(newEntry(kind, target, change), "refused");
}

/** Queue a change with the values before and after it. One that was mistyped is kept with `statusIfInvalid`. */
function submitEntry(entry, statusIfInvalid) {
  const { value, apply } = KINDS[entry.kind];
  let values;
  try {
    values = { before: value(entry.target), after: apply(entry.target, entry.change) };
  } catch (error) {
    if (!(error instanceof Invalid)) throw error;
    return put({ ...entry, status: statusIfInvalid, problem: error.message }, { isUndoable: true });
  }
  enqueue({ ...entry, ...values }, { isUndoable: true });
}

/** Put a valid change into the queue for the server. */
function enqueue(entry, options) {
  const isCurrent = (draft) => String(draft.seen) === String(KINDS.mark.version(draft.target));
  const drafts = withStatus("draft").filter((each) => each.id !== entry.id && each.kind === "mark" && exists(each.target) && isCurrent(each));
  put({ ...entry, status: "queued", problem: "" }, options);
  // The marker's own change must not make their drafts look stale.
  for (const draft of drafts.filter((each) => !isCurrent(each))) put({ ...draft, seen: KINDS.mark.version(draft.target) });
}

/** Make an unsaved change again, to what its target holds now. */
export function resubmit(entry) {
  discard(entry);
  submitEntry(newEntry(entry.kind, entry.target, entry.change), entry.status);
}

export function showTarget({ student = view.student, item = view.item }) {
  if (exists({ student, item })) go(student, item);
}

/** Show an earlier change's student, and queue its reversal. One that never reached the queue is just dropped. */
function undo({ id, kind, target, before }, { isUndoable = false } = {}) {
  showTarget(target);
  const failed = withStatus("draft", "refused").find((entry) => entry.id === id);
  if (failed) discard(failed);
  else enqueue({ id: crypto.randomUUID(), kind, target, undoes: id, before: isUndoable && KINDS[kind].value(target), after: before }, { isUndoable });
}

/** Undo an entry of the history, as a new change that `u` can undo in turn. */
export function undoFromHistory(change) {
  undo(change, { isUndoable: exists(change.target) });
}

export function undoLast() {
  if (outbox.undoable.length) undo(outbox.undoable.at(-1));
}
