// Shows what is not saved, for whom, and why.
import { resubmit, showTarget } from "./changes.js";
import { course } from "./course.js";
import { button, byId, render, make, showText } from "./dom.js";
import { finishEditing } from "./editing.js";
import { KINDS } from "./kinds.js";
import { discard, outbox, unsaved, withStatus } from "./outbox.js";
import { storage } from "./storage.js";
import { connection } from "./sync.js";
import { nameOf, view } from "./view.js";
import { work, workError } from "./work.js";

const MAX_NAMES = 2;
const NO_STORAGE = "This browser cannot store unsaved changes. Keep this tab open until all is saved.";

const ownerOf = ({ target }) => (target.student ? nameOf(course().student(target.student)) : "The rubric");

function summary(entries) {
  const names = [...new Set(entries.map(ownerOf))];
  const more = names.length > MAX_NAMES ? ` and ${names.length - MAX_NAMES} more` : "";
  return names.length ? `Not saved: ${names.slice(0, MAX_NAMES).join("; ")}${more}` : "All saved";
}

/** Whether an entry's target is shown. Saving over it is offered only then. */
function isOnScreen({ kind, target: { student = view.student, item = view.item } }) {
  return course().student(student)?.id === view.student && item === view.item && !view.update && (kind !== "comment" || Boolean(work()));
}

function describe(entry) {
  const { id, kind, target, status, undoes } = entry;
  return {
    id,
    status,
    subject: `${ownerOf(entry)}, ${target.item ?? `${target.file} line ${target.line}`.trim()}`,
    change: undoes ? "undo" : KINDS[kind].describe(target, entry.change),
    reason: entry.problem || (status === "queued" ? "Waiting for the server." : "Not entered yet."),
    canSave: !undoes && isOnScreen(entry) && (status === "refused" || (status === "draft" && !entry.problem)),
  };
}

function row({ id, status, subject, change, reason, canSave }) {
  const act = (action) => () => {
    finishEditing();
    const entry = outbox.entries.find((each) => each.id === id);
    if (entry && (action === show || entry.status === status)) action(entry);
  };
  const show = (entry) => showTarget(entry.target);
  return make(
    "li",
    { className: status },
    button(subject, act(show)),
    `${change}. `,
    make("b", {}, reason),
    canSave && button(status === "refused" ? "Save anyway" : "Save", act(resubmit)),
    status !== "queued" && button("Discard", act(discard)),
  );
}

export function showErrors() {
  showText("trouble", connection.sendError || connection.refreshError || (storage.hasFailed ? NO_STORAGE : ""));
  showText("problems", connection.problems.join(" "));
}

export function showUnsaved() {
  const entries = unsaved();
  showText("saved", summary(entries));
  byId("saved").className = entries.length ? "wait" : "soft";
  const listed = [...withStatus("refused"), ...withStatus("draft"), ...withStatus("queued")];
  render(byId("unsaved-list"), listed.map(describe), (rows) => rows.map(row));
  byId("unsaved").hidden = !listed.length;
  byId("unsaved").classList.toggle("failed", listed.some((entry) => entry.problem));
  const isSaving = withStatus("queued").length > 0 && !connection.sendError;
  document.body.ariaBusy = String(isSaving || !(work() || workError()));
}

addEventListener("beforeunload", (event) => unsaved().length && event.preventDefault());
