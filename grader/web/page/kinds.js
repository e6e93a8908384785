// The three kinds of change: to a mark, to a comment on code, and to a rubric's line. Each kind has:
//   value     what its target holds now
//   version   what the server must find there
//   apply     the value after a change; it throws Invalid for a bad one
//   describe  a change in words
import { course } from "./course.js";
import { resolvePlace } from "./files.js";
import { Invalid, changeMark, parseNumber, points } from "./marks.js";
import { isSamePlace, lineComments } from "./work.js";

const MAX_TEXT = 10_000; // characters

function checkLength(text = "") {
  if (text.length > MAX_TEXT) throw new Invalid("The text may have 10,000 characters at most.");
}

const mark = {
  value: (target) => course().mark(course().student(target.student), course().item(target.item)),
  version: (target) => course().version(course().student(target.student), course().item(target.item)),
  apply(target, change) {
    checkLength(change.comment);
    checkLength(change.score);
    return changeMark(course().item(target.item), mark.value(target), change);
  },
  describe(target, { tick = [], untick = [], score, comment }) {
    const textOf = (id) => course().item(target.item)?.lines.find((line) => line.id === id)?.text ?? "a line";
    const parts = tick.map((id) => `tick “${textOf(id)}”`);
    if (score === undefined) parts.push(...untick.map((id) => `untick “${textOf(id)}”`));
    else parts.push(score ? `score ${score}` : "no score");
    if (comment !== undefined) parts.push(comment ? `comment “${comment}”` : "no comment");
    return parts.join(", ") || "keep the mark";
  },
};

const comment = {
  value: (target) => lineComments(resolvePlace).find((each) => each.is_own && isSamePlace(each, resolvePlace(target)))?.text ?? "",
  version: (target) => comment.value(target),
  apply(target, { text }) {
    checkLength(text);
    return text.trim();
  },
  describe: (target, { text }) => (text ? `comment “${text}”` : "no comment"),
};

const line = {
  value: (target) => course().item(target.item).lines.find((each) => each.id === target.id) ?? null,
  version(target) {
    const old = line.value(target);
    return old && [old.points, old.text];
  },
  apply(target, change) {
    checkLength(change.text);
    const item = course().item(target.item);
    const old = line.value(target);
    const text = change.text.trim().split(/\s+/).join(" ");
    if (!text) {
      if (!old || old.is_written) throw new Invalid(`Say what the line is for.${old ? " To remove it, take it out of the YAML." : ""}`);
      if (course().uses(item, old.id)) throw new Invalid("Some students have this line. Untick it for them first, or set its points to 0.");
      return null;
    }
    const amount = parseNumber(change.points);
    if (Math.abs(amount) > item.maximum) throw new Invalid(`The whole item is worth only ${points(item.maximum)}.`);
    return { ...old, id: target.id, points: amount, text };
  },
  describe: (target, change) => `the line “${`${change.points} ${change.text}`.trim()}”`,
};

export const KINDS = { mark, comment, line };
