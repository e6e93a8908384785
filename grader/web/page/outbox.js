// The marker's changes that the server has not confirmed, in order, and what `u` can undo. Both survive a reload.
//
// An entry has an `id`, a `kind` (see kinds.js), a `target` that names its student and item, the `change`, the version
// that the marker had `seen`, and the values `before` and `after`. One that `undoes` another has its id. Its `status` is:
//   draft    typed, but not entered, or entered with a `problem`
//   queued   waiting for the server
//   saved    by the server, but not yet in the data that the page has from it
//   refused  left for the marker to save again or discard, because of a `problem`
import { changed } from "./events.js";
import { adoptClosedTabs, readOwn, writeOwn } from "./storage.js";

const MAX_UNDO = 100;
const stored = readOwn();

export const outbox = { entries: stored?.entries ?? [], undoable: stored?.undoable ?? [], revision: 0 };

export const withStatus = (...statuses) => outbox.entries.filter((entry) => statuses.includes(entry.status));
export const unsaved = () => withStatus("draft", "queued", "refused");
export const targetKey = ({ kind, target }) => JSON.stringify([kind, target.student, target.item, target.id, target.file, target.line]);
export const draftAt = (kind, target) => withStatus("draft").find((entry) => targetKey(entry) === targetKey({ kind, target }));

/** Save the outbox in the browser, and redraw the page. */
function store() {
  outbox.revision += 1;
  outbox.undoable = outbox.undoable.slice(-MAX_UNDO);
  writeOwn({ entries: unsaved(), undoable: outbox.undoable });
  changed();
}

const without = (entries, unwanted) => entries.filter((entry) => !unwanted.some((each) => each.id === entry.id));

/** Add the entry at the end, in place of any with its id. */
export function put(entry, { isUndoable = false } = {}) {
  outbox.entries = [...without(outbox.entries, [entry]), entry];
  if (isUndoable) outbox.undoable = [...without(outbox.undoable, [entry]), entry];
  outbox.undoable = without(outbox.undoable, [{ id: entry.undoes }]);
  store();
}

/** Forget an entry, if there is one, so that it is neither sent nor undone. */
export function discard(entry) {
  if (!entry) return;
  outbox.undoable = without(outbox.undoable, [entry]);
  remove([entry]);
}

export function remove(entries) {
  outbox.entries = without(outbox.entries, entries);
  store();
}

export function markSaved(entries) {
  for (const entry of entries) entry.status = "saved";
  store();
}

/** Refuse the entry, and those behind it that count on its outcome. */
export function refuse(first, problem) {
  const dependents = withStatus("queued").filter((each) => each !== first && (targetKey(each) === targetKey(first) || (first.undoes && each.undoes)));
  Object.assign(first, { status: "refused", problem });
  for (const entry of dependents) Object.assign(entry, { status: "refused", problem: "It follows a change that was refused." });
  const refused = [first, ...dependents];
  // Another `u` would reach past the change that the marker means, to some other student.
  if (refused.some((entry) => entry.undoes)) outbox.undoable = [];
  // A change and its undo cancel out.
  remove(refused.filter((entry) => refused.some((other) => other.undoes === entry.id || other.id === entry.undoes)));
}

/** Take over what closed tabs left. Their queues are sent, but only the marker can save what was half typed. */
export function adoptClosedTabEntries() {
  return adoptClosedTabs(({ entries }) => {
    const abandon = (entry) => ({ ...entry, status: "refused", problem: "It was typed in a tab that has been closed." });
    outbox.entries = [...without(entries, outbox.entries).map((entry) => (entry.status === "draft" ? abandon(entry) : entry)), ...outbox.entries];
    store();
  });
}
