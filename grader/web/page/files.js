// The student's files: code, pictures and PDFs.
import { request, requestJson } from "./api.js";
import { button, byId, render, make } from "./dom.js";
import { changed } from "./events.js";
import { view } from "./view.js";
import { work, workSignal } from "./work.js";

const places = new WeakMap(); // of the elements of lines of code
const objectUrls = [];

export const placeOfLine = (element) => places.get(element);
export const codeLines = () => [...byId("files").querySelectorAll("details[open] .line")];
export const hasAllCode = () => Boolean(work()) && !byId("files").querySelector("details[open] > .awaited");

export function lineAt({ file, line }) {
  const body = [...byId("files").querySelectorAll("[data-file]")].find((each) => each.dataset.file === file);
  return body?.querySelector(`[data-line="${line}"]`);
}

/** Return a comment's file and line. One begun before the code arrived has no file, and counts lines from the top. */
export function resolvePlace(target) {
  const lines = !target.file && hasAllCode() ? codeLines() : [];
  return lines.length ? placeOfLine(lines[Math.min(target.line, lines.length) - 1]) : target;
}

export function showFiles() {
  const { id, work: digest, files = [], comments } = work() ?? {};
  render(byId("files"), [view.student, digest, files], () => {
    objectUrls.splice(0).forEach(URL.revokeObjectURL);
    const cards = files.map((file) => fileCard(id, file, file.open || comments.some((comment) => comment.file === file.name)));
    return cards.length ? [make("h3", {}, "Files"), ...cards] : [];
  });
}

function fileCard(studentId, file, open) {
  const body = make("div", { "data-file": file.name, className: file.kind === "text" ? "awaited" : "" });
  const signal = workSignal();
  const load = async () => {
    card.ontoggle = null;
    try {
      body.replaceChildren(await contentOf(studentId, file, signal));
      body.className = "";
    } catch (error) {
      body.replaceChildren(error.message, button("Try again", load));
    }
    changed();
  };
  const card = make("details", { className: "card", open, ontoggle: load }, make("summary", {}, file.name), body);
  return card;
}

/** Fetch a file, and return the element that shows it. Its type is never sniffed, and a picture is a data URL, which has no rights. */
async function contentOf(studentId, file, signal) {
  const query = `?name=${encodeURIComponent(file.name)}`;
  if (file.kind === "text") return codeOf(studentId, file.name, await requestJson(`students/${studentId}/text${query}`, { signal }));
  const bytes = await request(`students/${studentId}/file${query}`, { signal });
  if (file.kind.startsWith("image/")) {
    const reader = new FileReader();
    const picture = make("img", { alt: file.name });
    reader.onload = () => (picture.src = reader.result);
    reader.readAsDataURL(new Blob([bytes], { type: file.kind }));
    return picture;
  }
  const address = URL.createObjectURL(new Blob([bytes], { type: file.kind === "pdf" ? "application/pdf" : "application/octet-stream" }));
  objectUrls.push(address);
  const link = make("a", { href: address, download: file.name.split("/").pop() }, "Download");
  return file.kind === "pdf" ? make("div", {}, viewerOf(address, file.name), link) : link;
}

/** Return a PDF viewer. It is inert until the mouse moves over it: until then, it must give back the keyboard. */
function viewerOf(address, title) {
  const frame = make("iframe", { src: address, title, inert: true });
  const wake = () => (frame.inert = false);
  return make("div", { onpointermove: wake, onpointerdown: wake }, frame);
}

function codeOf(student, file, text) {
  const listing = make("div");
  text.lines.forEach((pieces, index) => {
    const line = index + 1;
    const number = make("button", { tabIndex: index ? -1 : 0, "aria-label": `Comment on line ${line}` }, line);
    const code = make("code", {}, ...pieces.map(([colour, piece]) => (colour ? make("span", { className: colour }, piece) : piece)));
    const element = make("div", { className: "line", "data-line": line }, number, code);
    places.set(element, { student, file, line, code: text.code[index] });
    listing.append(element);
  });
  if (text.left_out) listing.append(make("p", {}, `${text.left_out} more lines are not shown.`));
  return listing;
}

// A browser's PDF viewer takes the keyboard when a file is damaged or locked, and must give it back.
let justLeft = null;

addEventListener("focusout", (event) => {
  justLeft = event.target;
  setTimeout(() => (justLeft = null));
});

addEventListener("blur", () => {
  if (!document.activeElement.matches("iframe[inert]")) return;
  const field = justLeft;
  setTimeout(() => {
    window.focus();
    field?.focus({ preventScroll: true });
  });
});
