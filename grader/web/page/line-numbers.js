// The numbers that tick a rubric's lines. A marker types them from memory, so a line keeps its number until a reload,
// whatever other markers or the YAML do to the rubric's order.
import { withStatus } from "./outbox.js";

const idsByItem = new Map(); // in the order in which this page first showed them

const isRemovedHere = (item, id) => withStatus("queued").some(({ kind, target }) => kind === "line" && target.item === item.name && target.id === id);

/** Return the item's lines by number, each with its `number`. A line that has gone leaves a gap. */
export function numberedLines(item) {
  const lines = new Map(item.lines.map((line) => [line.id, line]));
  const ids = [...new Set([...(idsByItem.get(item.name) ?? []), ...lines.keys()])];
  if (!lines.has(ids.at(-1)) && isRemovedHere(item, ids.at(-1))) ids.pop();
  idsByItem.set(item.name, ids);
  return ids.flatMap((id, index) => (lines.has(id) ? [{ ...lines.get(id), number: index + 1 }] : []));
}
