// Predicts a mark after a change, so that no key waits for the server. Whether a change is allowed is decided there, in
// edits.py. Only a score that is mistyped or lacks its reason is caught here, so that it stays in its field as a draft.
export const NO_MARK = { score: "", lines: [], adjustment: 0, comment: "" };

export class Invalid extends Error {}

const NUMBER = /^[-+]?(\d{1,9}([.,]\d{0,20})?|[.,]\d{1,20})(e[-+]?\d{1,2})?$/i;
const roundOffError = (number) => Number(number.toFixed(9)); // 0.1 + 0.2 is 0.3
export const points = (number) => String(Math.sign(number) * (Math.round(roundOffError(Math.abs(number) * 100)) / 100));
export const signed = (number) => (number > 0 ? `+${points(number)}` : points(number));

export const isManualOrHeld = (item) => item.kind === "manual" || item.kind === "held";
const totalOf = (item, lines) => roundOffError(item.lines.reduce((sum, line) => sum + (lines.includes(line.id) ? line.points : 0), item.start));
const clamp = (item, score) => Math.min(Math.max(score, item.minimum), item.maximum);

/** Return the score as text, by the points that the lines have now. It is empty if there is no mark. */
export const scoreOf = (item, mark) => (mark.lines.length ? points(clamp(item, totalOf(item, mark.lines) + mark.adjustment)) : mark.score);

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

/** Return a manual mark after ticks and a typed score. A typed score becomes an adjustment to the ticked lines. */
function rubricMark(item, old, { tick = [], untick = [], score: typed }) {
  const lines = [...new Set([...old.lines, ...tick])].filter((id) => !untick.includes(id));
  const total = totalOf(item, lines);
  let adjustment = typed === undefined ? old.adjustment : 0;
  if (typed?.trim()) {
    const score = parseScore(item, typed);
    if (score !== clamp(item, total)) adjustment = roundOffError(score - total);
  } else if (!lines.length && !adjustment && !(typed === undefined && old.score && !old.lines.length)) {
    return NO_MARK;
  }
  const score = clamp(item, total + adjustment);
  return { score: points(score), lines, adjustment: lines.length ? adjustment : roundOffError(score - item.start) };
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
  if (isCommentOnly && (isManualOrHeld(item) || !old.score)) return { ...old, comment, is_shared: false };
  const mark = item.kind === "manual" ? rubricMark(item, old, change) : typedMark(item, old, change);
  if (mark.score && !comment && !isManualOrHeld(item)) throw new Invalid("Give a reason. The student will see it.");
  return { ...mark, comment, settles: Boolean(mark.score) };
}
