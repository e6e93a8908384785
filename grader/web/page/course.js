// The class as the marker sees it: a snapshot from the server, with the outbox's changes on top.
import { NO_MARK, isManualOrHeld } from "./marks.js";
import { outbox, withStatus } from "./outbox.js";
import { me } from "./team.js";

const withEntry = (table, key, value) => ({ __proto__: null, ...table, [key]: value });

export class Course {
  constructor(snapshot, entries) {
    this.revision = snapshot.revision;
    this.title = snapshot.title;
    this.items = snapshot.items.map((item) => ({ ...item }));
    this.students = snapshot.students.map((student) => ({ ...student }));
    this.studentsById = new Map([
      ...this.students.flatMap((student) => student.former_ids.map((id) => [id, student])),
      ...this.students.map((student) => [student.id, student]),
    ]);
    this.heldItem = this.items.find((item) => item.kind === "held");
    // An entry gives a whole value, so it does no harm if the snapshot has it already.
    for (const entry of entries) {
      if (entry.kind === "mark") this.#putMark(entry);
      if (entry.kind === "line") this.#putLine(entry);
    }
  }

  #putMark({ id, target, after, undoes }) {
    const [student, item] = [this.student(target.student), this.item(target.item)];
    if (!student || !item) return;
    student.versions = withEntry(student.versions, item.name, id);
    student.marks = withEntry(student.marks, item.name, { ...NO_MARK, ...after, author: undoes ? after.author : me() });
    const team = this.team(student, item);
    const owners = team.filter((each) => this.mark(each, item).score && !this.mark(each, item).is_shared);
    for (const member of team.filter((each) => !owners.includes(each))) {
      if (owners.length) member.marks = withEntry(member.marks, item.name, { ...this.mark(owners.at(-1), item), is_shared: true });
      else if (this.mark(member, item).is_shared) member.marks = withEntry(member.marks, item.name, NO_MARK);
    }
  }

  #putLine({ target, after }) {
    const item = this.item(target.item);
    if (!item) return;
    if (item.lines.some((line) => line.id === target.id)) item.lines = item.lines.map((line) => (line.id === target.id ? after : line)).filter(Boolean);
    else if (after) item.lines = [...item.lines, after];
  }

  student(id) {
    return this.studentsById.get(id);
  }

  item(name) {
    return this.items.find((item) => item.name === name);
  }

  /** The student, and the partners with whom they share a mark for the item. */
  team(student, item) {
    return isManualOrHeld(item) ? [student, ...student.partners.map((id) => this.student(id))] : [student];
  }

  mark(student, item) {
    return { ...NO_MARK, ...student.marks[item.name] };
  }

  /** Return the version of a mark. The server saves a change only if it finds the same one. */
  version(student, item) {
    return [student.context, student.automatic[item.name], ...this.team(student, item).map((each) => each.versions[item.name] ?? "")];
  }

  uses(item, lineId) {
    return this.students.filter((student) => student.marks[item.name]?.lines?.includes(lineId) && !student.marks[item.name].is_shared).length;
  }

  /** Whether the student has held cases that neither a decision nor an override settles. */
  hasUndecidedCases(student) {
    if (!student.held_groups.length || this.mark(student, this.heldItem).score) return false;
    const isSettled = (group) => this.items.some((item) => item.kind === "override" && item.group === group && this.mark(student, item).settles);
    return !student.held_groups.every(isSettled);
  }

  /** Whether the item is one to mark for the student. An override is, only where the grader could not decide, or where there has been one. */
  needsMark(student, item) {
    if (item.kind === "held") return student.held_groups.length > 0;
    const { score, remark } = this.mark(student, item);
    return student.handed_in && Boolean(item.kind === "manual" || student.questions[item.name] || score || remark);
  }

  isMarked(student, item) {
    if (item.kind === "held") return this.needsMark(student, item) && !this.hasUndecidedCases(student);
    const mark = this.mark(student, item);
    return Boolean(mark.score) && !mark.is_stale;
  }

  isUnmarked(student, item) {
    return this.needsMark(student, item) && !this.isMarked(student, item);
  }

  /** The overrides that the student needs, or has for earlier work. Nobody would come across them unasked. */
  openOverrides(student) {
    return this.items.filter((item) => !isManualOrHeld(item) && this.isUnmarked(student, item));
  }

  needsDecision(student) {
    return this.hasUndecidedCases(student) || this.openOverrides(student).length > 0;
  }

  /** The items that a marker has to go through. */
  itemsToMark() {
    const isOpen = (item) => !isManualOrHeld(item) && this.students.some((student) => this.isUnmarked(student, item));
    return [...this.items.filter(isManualOrHeld), ...this.items.filter(isOpen)];
  }
}

let snapshot = null;
let cached = null;

export function setSnapshot(latest) {
  snapshot = latest;
  cached = null;
}

export function course() {
  if (snapshot && cached?.revision !== outbox.revision) cached = { revision: outbox.revision, course: new Course(snapshot, withStatus("saved", "queued")) };
  return cached?.course;
}
