// Fetches the work of the student on the screen. No key waits for it.
import { requestJson } from "./api.js";
import { course } from "./course.js";
import { changed, onChange } from "./events.js";
import { remove, withStatus } from "./outbox.js";
import { student, view } from "./view.js";

let current = {};

const isCurrent = () => current.student === view.student && current.context === student().context;

/** Return the shown student's work. It is null until it has arrived, so that the work on the screen is always the one that a key would mark. */
export const work = () => (isCurrent() && current.data) || null;
export const workError = () => current.error ?? "";

/** Return a signal that aborts when the marker moves on. A browser has few connections, and saving needs one. */
export const workSignal = () => current.controller.signal;

export async function loadWork() {
  const loading = current;
  const number = (loading.requests += 1);
  const saved = withStatus("saved").filter((entry) => entry.kind === "comment");
  try {
    const data = await requestJson(`students/${loading.student}`, { signal: loading.controller.signal });
    if (loading !== current || number < loading.shown) return;
    Object.assign(loading, { data, shown: number, error: "" });
  } catch (error) {
    loading.error = error.message;
    return changed();
  }
  remove(saved);
}

onChange(() => {
  if (!course()) return;
  if (!isCurrent()) {
    current.controller?.abort();
    current = { student: view.student, context: student().context, controller: new AbortController(), requests: 0, shown: 0 };
  }
  if (current.revision === course().revision) return;
  current.revision = course().revision;
  loadWork();
});

/** The student's comments on code, with the outbox's changes. `resolve` gives a target's place. */
export function lineComments(resolve) {
  let comments = work()?.comments ?? [];
  for (const { kind, target, after } of withStatus("saved", "queued")) {
    if (kind !== "comment" || target.student !== view.student) continue;
    const place = resolve(target);
    const old = comments.find((each) => each.is_own && isSamePlace(each, place));
    comments = comments.filter((each) => each !== old);
    if (after) comments.push({ in_place: Boolean(place.file), ...old, ...place, text: after, is_own: true });
  }
  return comments;
}

export const isSamePlace = (one, other) => one.file === other.file && one.line === other.line && one.code === other.code;
