// What the grader found in the student's work: the score, held cases, evidence and failures.
import { siteHome } from "./api.js";
import { course } from "./course.js";
import { button, byId, render, make, showText } from "./dom.js";
import { othersAt } from "./team.js";
import { go, item, nameOf, student, view } from "./view.js";
import { work, workError } from "./work.js";

export function showResults() {
  const { summary = workError() || "Loading…", remarks = [], notes = [], held = [], evidence, failures = [] } = work() ?? {};
  showText("name", nameOf(student()));
  showText("summary", summary);
  showText("company", othersAt(student()).length ? `${othersAt(student()).join(" and ")} has this work open too.` : "");
  if (siteHome) byId("student-page").href = `${siteHome}/students/${view.student}`;
  render(byId("notes"), [...(view.isAnonymous ? [] : remarks), ...notes], (all) => all.map((note) => make("li", {}, note)));
  showQuestions();
  showHeld(held);
  const { facts = [], pictures = [] } = evidence?.[item().group] ?? {};
  render(byId("evidence"), [facts, pictures], evidenceOf);
  render(byId("failures"), [view.student, view.item, failures], () => failureCards(failures));
}

function showQuestions() {
  const reasonFor = (open) => student().questions[open.name] ?? course().mark(student(), open).remark ?? "The submission has changed since this was set.";
  const questions = course().openOverrides(student()).map((open) => [open.name, reasonFor(open)]);
  const card = ([name, reason]) => make("p", { className: "card" }, button(name, () => go(view.student, name)), reason);
  render(byId("questions"), questions, () => questions.map(card));
}

function showHeld(reasons) {
  byId("held").hidden = !student().held_groups.length;
  if (byId("held").hidden) return;
  const decided = { accept: "accepted", reject: "rejected" }[course().mark(student(), course().heldItem).score] ?? "settled by an override";
  byId("held-state").textContent = course().hasUndecidedCases(student()) ? "Held: accept or reject" : `Held, and ${decided}`;
  const reason = ({ title, cases, message }) => make("div", {}, make("p", {}, make("b", {}, title)), make("p", { className: "soft" }, cases), make("pre", {}, message));
  render(byId("held-reasons"), reasons, () => reasons.map(reason));
}

function evidenceOf([found, drawn]) {
  if (!found.length && !drawn.length) return [];
  const pictures = drawn.map(([name, svg]) =>
    make("figure", {}, make("figcaption", {}, name), make("img", { alt: name, src: `data:image/svg+xml,${encodeURIComponent(svg)}` })),
  );
  const facts = found.map(([name, holds, detail]) => {
    const [colour, answer] = holds === null ? ["wait", "? cannot tell"] : holds ? ["good", "✓"] : ["bad", "✗"];
    return make("li", {}, make("b", { className: colour }, answer), ` ${name} `, make("span", { className: "soft" }, detail));
  });
  return [make("h3", {}, "Evidence"), make("ul", { className: "facts" }, ...facts), make("div", { className: "pictures" }, ...pictures)];
}

function failureCards(failures) {
  const cards = failures.map((failure) => {
    const remark = make("span", { className: "soft" }, ` ${failure.hidden ? "(hidden) " : ""}${failure.points}`);
    const summary = make("summary", {}, make("span", { className: "bad" }, "✗ "), failure.title, remark);
    return make("details", { className: "card", open: item().kind !== "manual" }, summary, make("pre", {}, failure.message));
  });
  return cards.length ? [make("h3", {}, "Failures"), ...cards] : [];
}
