// The three kinds of change: to a mark, to a comment on code, and to a rubric's line. Each kind has:
//   value     what its target holds now
//   version   what the server must find there
//   apply     the value after a change; it throws Invalid if what was typed cannot give one
//   describe  a change in words
import { course } from "./course.js";
import { resolvePlace } from "./files.js";
import { changeMark, parseNumber } from "./marks.js";
import { isSamePlace, lineComments } from "./work.js";

const mark = {
  value: (target) => course().mark(course().student(target.student), course().item(target.item)),
  version: (target) => course().version(course().student(target.student), course().item(target.item)),
  apply: (target, change) => changeMark(course().item(target.item), mark.value(target), change),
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
  apply: (target, { text }) => text.trim(),
  describe: (target, { text }) => (text ? `comment “${text}”` : "no comment"),
};

const line = {
  value: (target) => course().item(target.item).lines.find((each) => each.id === target.id) ?? null,
  version(target) {
    const old = line.value(target);
    return old && [old.points, old.text];
  },
  apply(target, change) {
    const text = change.text.trim().split(/\s+/).join(" ");
    return text ? { ...line.value(target), id: target.id, points: parseNumber(change.points), text } : null;
  },
  describe: (target, change) => `the line “${`${change.points} ${change.text}`.trim()}”`,
};

export const KINDS = { mark, comment, line };
