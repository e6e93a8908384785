// The rules for one mark. The server has the same ones in edits.py; with these a key need not wait for it.
export const NO_MARK = { score: "", lines: [], adjustment: 0, comment: "" };

export class Invalid extends Error {}

const NUMBER = /^[-+]?(\d{1,9}([.,]\d{0,20})?|[.,]\d{1,20})(e[-+]?\d{1,2})?$/i;
const exact = (number) => Number(number.toFixed(9)); // 0.1 + 0.2 is 0.3
export const points = (number) => String(Math.sign(number) * (Math.round(exact(Math.abs(number) * 100)) / 100));
export const signed = (number) => (number > 0 ? `+${points(number)}` : points(number));

export const isByHand = (item) => item.kind === "manual" || item.kind === "held";
const totalOf = (item, lines) => exact(item.lines.reduce((sum, line) => sum + (lines.includes(line.id) ? line.points : 0), item.start));
const withinRange = (item, score) => Math.min(Math.max(score, item.minimum), item.maximum);

/** The score as text, by the points that the lines have now. It is empty if there is no mark. */
export const scoreOf = (item, mark) => (mark.lines.length ? points(withinRange(item, totalOf(item, mark.lines) + mark.adjustment)) : mark.score);

export function parseNumber(text) {
  const plain = text.trim().normalize("NFKC").replace("−", "-");
  if (!NUMBER.test(plain)) throw new Invalid(`“${text.slice(0, 30)}” is not a number. Write one like 7.5.`);
  return Number(plain.replace(",", "."));
}

function parseScore(item, text) {
  const score = parseNumber(text);
  if (score < item.minimum || score > item.maximum) throw new Invalid(`The score must be from ${points(item.minimum)} to ${points(item.maximum)}.`);
  return score;
}

function rubricMark(item, old, { tick = [], untick = [], score: typed }) {
  const lines = [...new Set([...old.lines, ...tick])].filter((id) => !untick.includes(id));
  const total = totalOf(item, lines);
  let adjustment = typed === undefined ? old.adjustment : 0;
  if (typed?.trim()) {
    const score = parseScore(item, typed);
    if (score !== withinRange(item, total)) adjustment = exact(score - total);
  } else if (!lines.length && !adjustment && !(typed === undefined && old.score && !old.lines.length)) {
    return NO_MARK;
  }
  const score = withinRange(item, total + adjustment);
  return { score: points(score), lines, adjustment: lines.length ? adjustment : exact(score - item.start) };
}

function typedMark(item, old, { score: typed = old.score }) {
  const text = typed.trim().toLowerCase();
  if (!text) return NO_MARK;
  if (item.kind !== "held") return { ...NO_MARK, score: points(parseScore(item, text)) };
  if (text !== "accept" && text !== "reject") throw new Invalid("Accept the held cases with y, or reject them with r.");
  return { ...NO_MARK, score: text };
}

/** Return the mark after a change, which may have `tick`, `untick`, `score` and `comment`. Throw Invalid for a bad one. */
export function changeMark(item, old, change) {
  const comment = change.comment?.trim() ?? old.comment;
  const isCommentOnly = Object.keys(change).join() === "comment";
  if (isCommentOnly && (isByHand(item) || !old.score)) return { ...old, comment, is_shared: false };
  const mark = item.kind === "manual" ? rubricMark(item, old, change) : typedMark(item, old, change);
  if (!mark.score && old.is_shared) throw new Invalid("This is the mark of their partner. Take it back there.");
  if (mark.score && !comment && !isByHand(item)) throw new Invalid("Give a reason. The student will see it.");
  return { ...mark, comment, settles: Boolean(mark.score) };
}
