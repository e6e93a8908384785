// The rubric's lines, and the form that adds or changes one.
import { applyNoLine, removeAdjustment, toggleLine } from "./actions.js";
import { saveDraft, submitDraft } from "./changes.js";
import { course } from "./course.js";
import { button, byId, render, make } from "./dom.js";
import { submitOnEnter } from "./editing.js";
import { KINDS } from "./kinds.js";
import { signed } from "./marks.js";
import { discard, draftAt, withStatus } from "./outbox.js";
import { item, mark, view } from "./view.js";

/** Lines 1 to 9 have their digit. A full stop before a digit adds ten. */
const keyOfLine = (number) => ".".repeat(Math.floor(number / 10)) + (number % 10);
const lineWithId = (id) => item().lines.find((line) => line.id === id);

const idsByItem = new Map(); // in the order in which this page first showed them

const isRemovedHere = (item, id) => withStatus("queued").some(({ kind, target }) => kind === "line" && target.item === item.name && target.id === id);

// A marker types the numbers from memory, so a line keeps its own until a reload, whatever others do to the rubric.
/** Return the item's lines, each with the `number` that ticks it. A line that has gone leaves a gap. */
function numberedLines(item) {
  const lines = new Map(item.lines.map((line) => [line.id, line]));
  const ids = [...new Set([...(idsByItem.get(item.name) ?? []), ...lines.keys()])];
  if (!lines.has(ids.at(-1)) && isRemovedHere(item, ids.at(-1))) ids.pop();
  idsByItem.set(item.name, ids);
  return ids.flatMap((id, index) => (lines.has(id) ? [{ ...lines.get(id), number: index + 1 }] : []));
}

export function showRubric() {
  const { lines, score, adjustment } = mark();
  byId("by-hand").hidden = item().kind !== "manual";
  const rows = numberedLines(item()).map((line) => ({ ...line, uses: course().uses(item(), line.id), isTicked: lines.includes(line.id) }));
  const none = { text: item().start ? "Full marks" : "No line applies", isTicked: Boolean(score) && !lines.length && !adjustment };
  const focused = document.activeElement.dataset.rule;
  render(byId("rules"), [view.student, none, rows], () => [make("div", { className: "rule" }, tickButton(0, none, applyNoLine)), ...rows.map(ruleRow)]);
  if (focused) byId("rules").querySelector(`[data-rule="${focused}"]`)?.focus({ preventScroll: true });
  if (byId("rubric").querySelector("form")?.dataset.item !== view.item) closeEditor();

  byId("adjustment").hidden = !adjustment;
  byId("adjustment-text").textContent = `Adjusted by ${signed(adjustment)}`;
}

function ruleRow(line) {
  const tick = tickButton(line.number, line, () => toggleLine(line));
  return make("div", { className: "rule" }, tick, button("Edit", () => editLine(line.id), { "aria-label": `Edit “${line.text}”` }));
}

function tickButton(number, { points, text, uses, isTicked }, onclick) {
  return make(
    "button",
    { className: "tick", "aria-pressed": isTicked, "data-rule": number, onclick },
    make("kbd", {}, keyOfLine(number)),
    make("b", {}, number ? signed(points) : ""),
    make("span", {}, text),
    make("small", { className: "soft" }, uses ? `${uses}×` : ""),
  );
}

export function toggleByNumber(number) {
  if (number) toggleLine(numberedLines(item()).find((line) => line.number === number));
  else applyNoLine();
  byId("rules").querySelector(`[data-rule="${number}"]`)?.scrollIntoView({ block: "nearest" });
}

const closeEditor = () => byId("rubric").querySelector("form")?.remove();

export function addLine() {
  if (item().kind !== "manual") return;
  const begun = withStatus("draft").find(({ kind, target }) => kind === "line" && target.item === view.item && !lineWithId(target.id));
  editLine(begun?.target.id ?? Math.ceil(Math.random() * 2 ** 48));
}

/** Open the form for a rubric's line. A line counts for the whole class, so only Enter or "Save" submits it. */
function editLine(id) {
  closeEditor();
  const target = { item: view.item, id };
  const seen = KINDS.line.version(target);
  const line = lineWithId(id);
  const countsDown = item().start > 0;
  const saved = { points: line ? `${line.points > 0 ? "+" : ""}${line.points}` : "", text: line?.text ?? "" };
  const typed = draftAt("line", target)?.change ?? saved;
  const points = make("input", { value: typed.points, placeholder: countsDown ? "-3" : "3", "aria-label": "Points" });
  const text = make("input", { value: typed.text, placeholder: "What for", "aria-label": "What for" });
  const cancel = () => {
    closeEditor();
    discard(draftAt("line", target));
  };
  const form = make("form", { className: "rule", "data-item": view.item }, points, text, make("button", {}, "Save"), button("✗", cancel, { "aria-label": "Cancel" }));
  form.oninput = () => {
    const isDeduction = countsDown && /^\s*[\d.,]/.test(points.value);
    saveDraft("line", target, { points: isDeduction ? `-${points.value.trim()}` : points.value, text: text.value }, seen);
  };
  submitOnEnter(form, () => {
    // Or the text that follows would be taken for commands.
    if (document.activeElement === points && !line && !text.value) return text.focus();
    closeEditor();
    submitDraft("line", target);
  });
  byId("rubric").append(form);
  points.focus();
  points.select();
}

byId("remove-adjustment").onclick = removeAdjustment;
