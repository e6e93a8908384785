// The other markers on the course's site: whose share a student is in, and whom the others have open.
import { requestJson, siteHome } from "./api.js";

let team = { me: "", names: {}, share: null, open: {} };
let requests = 0;

/** Say which student this marker has open, and learn the same of the others. `grader review` has no others. */
export async function reportPresence(studentId) {
  if (!siteHome) return;
  const number = (requests += 1);
  const reply = await requestJson("presence", { body: { student: studentId ?? "" } });
  if (number === requests || !team.me) team = { ...reply, share: reply.share && new Set(reply.share) };
}

export const me = () => team.me;
export const markerName = (id) => (id === team.me ? "you" : (team.names[id] ?? id));
export const hasShare = () => Boolean(team.share);
export const isInShare = (student) => !team.share || team.share.has(student.id);

/** Return the names of the other markers who have the student open, or a partner with the same work. */
export const othersAt = (student) => [...new Set([student.id, ...student.partners].flatMap((id) => team.open[id] ?? []))].map(markerName);
