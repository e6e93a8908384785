// Which student and item are on the screen. Moving about never waits for the server.
import { Course, course, setSnapshot } from "./course.js";
import { changed } from "./events.js";
import { remove, withStatus } from "./outbox.js";
import { readShared, writeShared } from "./storage.js";
import { isInShare, othersAt } from "./team.js";

const start = new URLSearchParams(location.hash.slice(1));

export const view = {
  student: start.get("student"),
  item: start.get("item"),
  isAnonymous: readShared("anonymous") ?? false,
  isAtEnd: false, // `n` found nobody else to mark. Keys typed for a next student must not reach this one.
  update: null, // a newer snapshot, held back because it would change this student under the marker's hands
};

export const student = () => course().student(view.student);
export const item = () => course().item(view.item);
export const mark = () => course().mark(student(), item());

/** Return the students in the page's order: by id while names are hidden, as the alphabet would give them away. */
export const students = () => (view.isAnonymous ? [...course().students].sort((one, other) => one.id.localeCompare(other.id)) : course().students);

export function nameOf(someone, position) {
  if (!someone) return "A student who has left";
  if (view.isAnonymous) return `Student ${(position ?? students().indexOf(someone)) + 1}`;
  return someone.name && someone.name !== someone.key ? `${someone.name} (${someone.key})` : someone.key;
}

/** Show a snapshot that includes the `saved` entries. If it changes the mark on the screen, it waits in `view.update`. */
export function receive(snapshot, saved, { force }) {
  const pending = withStatus("saved", "queued").filter((entry) => !saved.includes(entry));
  const isSafe = force || !course() || isShownMarkUnchanged(course(), new Course(snapshot, pending));
  view.update = { snapshot, saved };
  if (isSafe) applyPendingUpdate();
  changed();
}

function isShownMarkUnchanged(old, latest) {
  if (latest.student(view.student)?.id !== view.student || !latest.item(view.item)) return false;
  const versions = (each) => [each.item(view.item), each.heldItem].map((shown) => shown && each.version(each.student(view.student), shown));
  return JSON.stringify(versions(old)) === JSON.stringify(versions(latest));
}

function applyPendingUpdate() {
  if (!view.update) return;
  const { snapshot, saved } = view.update;
  view.update = null;
  setSnapshot(snapshot);
  choose(view.student, view.item);
  remove(saved);
}

/** Set the student and the item on the screen. For an unknown one, take the first that needs marking. */
function choose(studentId, itemName) {
  view.item = (course().item(itemName) ?? course().itemsToMark()[0] ?? course().items[0]).name;
  view.student = (course().student(studentId) ?? firstToVisit(students()) ?? students().find(isInShare) ?? students()[0]).id;
}

/** Return the first student who needs a mark, is in this marker's share, and is not open at another's. Those who lack only a decision come last, so that they do not get the keys that were typed for the next mark. */
function firstToVisit(some) {
  const free = some.filter((each) => isInShare(each) && !othersAt(each).length);
  return free.find((each) => course().isUnmarked(each, item())) ?? free.find((each) => course().needsDecision(each));
}

/** Show a student and an item. Without a student, show the first who needs a mark. */
export function go(studentId, itemName = view.item) {
  applyPendingUpdate();
  choose(studentId, itemName);
  unlock();
}

export function step(distance) {
  const all = students();
  go(all.at((all.indexOf(student()) + distance) % all.length).id);
}

export function nextUnmarked() {
  applyPendingUpdate();
  const all = students();
  const position = all.indexOf(student());
  const next = firstToVisit([...all.slice(position + 1), ...all.slice(0, position)]);
  choose((next ?? student()).id, view.item);
  view.isAtEnd = !course().isUnmarked(student(), item()) || (!next && !firstToVisit([student()]));
  changed();
}

export function nextItem() {
  const names = course().itemsToMark().map((each) => each.name);
  go(null, names[(names.indexOf(view.item) + 1) % names.length]);
}

/** Let the keys act on the student on the screen again. */
export function unlock() {
  view.isAtEnd = false;
  changed();
}

export function hideNames(isAnonymous) {
  view.isAnonymous = isAnonymous;
  writeShared("anonymous", isAnonymous);
  changed();
}
