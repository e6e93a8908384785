// Sends the queue to the server, in order and until it is answered, and fetches what others have changed.
import { requestJson } from "./api.js";
import { course } from "./course.js";
import { changed, onChange } from "./events.js";
import { adoptClosedTabEntries, markSaved, refuse, withStatus } from "./outbox.js";
import { reportPresence } from "./team.js";
import { receive, view } from "./view.js";
import { loadWork, workError } from "./work.js";

const MAX_BATCH = 10;
const RETRY_DELAY = 1000; // ms
const REFRESH_INTERVAL = 3000; // ms
const TEMPORARY = [401, 403, 502, 503, 504]; // an old token or link, a full disk, a locked book or a proxy

export const connection = { sendError: "", refreshError: "", problems: [] };

function toRequest({ id, kind, target, change, seen, undoes }) {
  return undoes ? { id, undo: undoes } : { id, [kind]: { ...target, ...change, seen } };
}

/** Post the entries. Return how many were saved, and why the next was not. Throw if they should be sent again. */
async function post(batch) {
  try {
    return await requestJson("edits", { body: batch.map(toRequest) });
  } catch (error) {
    if (!error.status || TEMPORARY.includes(error.status) || batch.length > 1) throw error;
    return { saved: 0, refusal: `The server failed: ${error.message}` };
  }
}

let isSending = false;
let isShownStudentRefused = false;

/** Post the queued changes in order until none is left, retrying for as long as the server does not answer. */
async function send() {
  if (isSending || !withStatus("queued").length) return;
  isSending = true;
  while (withStatus("queued").length) {
    // After a failure they go singly, so that one that breaks the server does not block the rest.
    const batch = withStatus("queued").slice(0, connection.sendError ? 1 : MAX_BATCH);
    try {
      const { saved, refusal } = await post(batch);
      connection.sendError = "";
      markSaved(batch.slice(0, saved));
      if (refusal) {
        isShownStudentRefused ||= (batch[saved].target.student ?? view.student) === view.student;
        refuse(batch[saved], refusal);
      }
    } catch (error) {
      connection.sendError = error.message;
      changed();
      await new Promise((resolve) => setTimeout(resolve, RETRY_DELAY));
    }
  }
  isSending = false;
  refresh();
}

let isRefreshing = false;
let isRefreshDue = false;

/** Fetch a snapshot of the class. One request runs at a time, so that an older snapshot never replaces a newer one. */
async function refresh() {
  isRefreshDue = true;
  if (isRefreshing) return;
  isRefreshing = true;
  while (isRefreshDue) {
    isRefreshDue = false;
    await fetchSnapshot();
  }
  isRefreshing = false;
}

/** Fetch the class from the server once, and drop the outbox's entries that it now includes. */
async function fetchSnapshot() {
  await adoptClosedTabEntries();
  const saved = withStatus("saved");
  const force = isShownStudentRefused; // The marker has to see what their change met.
  let snapshot;
  try {
    [snapshot] = await Promise.all([requestJson("class"), reportPresence(view.student)]);
  } catch (error) {
    connection.refreshError = error.message;
    return changed();
  }
  if (force) isShownStudentRefused = false;
  Object.assign(connection, { refreshError: "", problems: snapshot.problems });
  const isWorkDue = workError() || saved.some((entry) => entry.kind === "comment");
  receive(snapshot, saved.filter((entry) => entry.kind !== "comment"), { force });
  if (isWorkDue && !view.update) loadWork();
}

let reportedStudent = null;

/** Tell the other markers at once when this one moves on. The next refresh repeats it, so a failure does no harm. */
function announceStudent() {
  if (!course() || view.student === reportedStudent) return;
  reportedStudent = view.student;
  reportPresence(view.student).then(changed, () => {});
}

export function startSync() {
  onChange(announceStudent);
  onChange(send);
  setInterval(() => document.hidden || refresh(), REFRESH_INTERVAL);
  addEventListener("focus", refresh);
  refresh();
}
