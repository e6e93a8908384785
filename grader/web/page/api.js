// Requests to the server.
import { CLASS, readShared, writeShared } from "./storage.js";

const TIMEOUT = 10_000; // ms without an answer
/** On the course's site, the address of the assignment's page. There a cookie signs the marker in, and not a token. */
export const siteHome = document.querySelector("meta[name=site]")?.content;
const ADVICE = siteHome ? "Your changes are kept, and sent when it does." : `If it has ended, run \`grader review\` with \`--port ${location.port}\`, and open the address that it prints.`;
const ownToken = new URLSearchParams(location.search).get("token");
const isTokenShared = writeShared("token", ownToken);

/** Return the latest token that any tab was opened with, since a restarted server has a new one. */
export const token = () => (isTokenShared && readShared("token")) || ownToken;

/** GET from the API, or POST `body`, and return a Blob. An error has the response's `status`, or none if no answer came. */
export async function request(path, { body, signal } = {}) {
  const timeout = new AbortController();
  const timer = setTimeout(() => timeout.abort(), TIMEOUT);
  signal?.addEventListener("abort", () => timeout.abort());
  const options = { headers: siteHome ? { "X-Class": CLASS } : { "X-Token": token() }, signal: timeout.signal };
  if (body) Object.assign(options, { method: "POST", body: JSON.stringify(body) });
  let response, content;
  try {
    response = await fetch(`api/${path}`, options);
    if (!body) clearTimeout(timer); // A large file may take longer.
    content = await response.blob();
  } catch {
    throw new Error(`The server does not answer. ${ADVICE}`);
  } finally {
    clearTimeout(timer);
  }
  if (!response.ok) throw Object.assign(new Error(await content.text()), { status: response.status });
  return content;
}

/** Like `request`, but parse the JSON. Its objects inherit nothing, since their keys may be the names of groups, such as `toString`. */
export async function requestJson(path, options) {
  const text = await (await request(path, options)).text();
  return JSON.parse(text, (key, value) => (value && typeof value === "object" && !Array.isArray(value) ? Object.setPrototypeOf(value, null) : value));
}
