// The top of the page: the lists of items and students, the progress, and the address.
import { siteHome, token } from "./api.js";
import { course } from "./course.js";
import { byId, render, make } from "./dom.js";
import { isManualOrHeld } from "./marks.js";
import { hasShare, isInShare } from "./team.js";
import { item, nameOf, students, view } from "./view.js";

function labelOf(student, position) {
  const open = course().openOverrides(student);
  const notes = [
    (course().hasUndecidedCases(student) || open.some((each) => !course().mark(student, each).is_stale)) && "held",
    [item(), ...open].some((each) => course().mark(student, each).is_stale) && "handed in again",
    !student.handed_in && "nothing handed in",
    hasShare() && isInShare(student) && "yours",
  ];
  return [`${course().isMarked(student, item()) ? "✓ " : ""}${nameOf(student, position)}`, ...notes.filter(Boolean)].join(": ");
}

export function showHeader() {
  const { title, items } = course();
  document.title = `Marking ${title}`;
  byId("title").textContent = title;

  const names = (wanted) => items.filter(wanted).map((each) => each.name);
  const groups = { "By hand": names(isManualOrHeld), Override: names((each) => !isManualOrHeld(each)) };
  render(byId("item"), groups, () => Object.entries(groups).map(([label, group]) => make("optgroup", { label }, ...group.map((name) => new Option(name, name)))));
  const options = students().map((each, position) => [labelOf(each, position), each.id]);
  render(byId("student"), options, () => options.map(([label, id]) => new Option(label, id)));
  for (const id of ["item", "student"]) if (byId(id).value !== view[id]) byId(id).value = view[id];

  const due = course().students.filter((each) => isInShare(each) && course().needsMark(each, item()));
  const done = due.filter((each) => course().isMarked(each, item())).length;
  Object.assign(byId("bar"), { max: due.length || 1, value: done });
  byId("count").textContent = isManualOrHeld(item()) || done < due.length ? `${done} of ${hasShare() ? "your " : ""}${due.length} marked` : `${done} overridden`;
  byId("anonymous").checked = view.isAnonymous;
}

export function showAddress() {
  const address = `${siteHome ? "" : `?token=${token()}`}#${new URLSearchParams({ student: view.student, item: view.item })}`;
  if (location.search + location.hash !== address) history.replaceState(null, "", address);
}
