// Choosing or dropping files and folders, and sending them with their paths.
import { send, showTrouble } from "./forms.js";

const MAX_NAMED = 8;
const form = document.getElementById("upload");
const inputs = [...form.querySelectorAll("input[type=file]")];
const zone = form.querySelector(".drop");
const ignoredNames = new Set(form.dataset.ignored.split("/"));

let chosen = []; // of { path, file }

// The site leaves these out anyway, and they are often most of a folder's size.
const isIgnored = (name) => name.startsWith(".") || ignoredNames.has(name);

/** Replace the chosen files. If all lie in one folder, their paths start inside it. */
function choose(files) {
  const tops = new Set(files.map(({ path }) => (path.includes("/") ? path.split("/")[0] : null)));
  const start = tops.size === 1 && !tops.has(null) ? 1 : 0;
  chosen = files.map(({ path, file }) => ({ path: path.split("/").slice(start).join("/"), file })).filter(({ path }) => !path.split("/").some(isIgnored));
  const names = chosen.slice(0, MAX_NAMED).map(({ path }) => path).join(", ");
  const more = chosen.length > MAX_NAMED ? ` and ${chosen.length - MAX_NAMED} more` : "";
  document.getElementById("chosen").textContent = chosen.length ? `Chosen: ${names}${more}` : "";
  showTrouble(form, "");
}

/** Return the files in a dropped file or folder. */
async function filesIn(entry) {
  if (entry.isFile) return [{ path: entry.fullPath.slice(1), file: await new Promise((...callbacks) => entry.file(...callbacks)) }];
  const reader = entry.createReader();
  const files = [];
  for (;;) {
    const batch = await new Promise((...callbacks) => reader.readEntries(...callbacks)); // It gives 100 at a time.
    if (!batch.length) return files;
    for (const child of batch.filter(({ name }) => !isIgnored(name))) files.push(...(await filesIn(child)));
  }
}

function readInput(input) {
  for (const other of inputs.filter((each) => each !== input)) other.value = "";
  choose([...input.files].map((file) => ({ path: file.webkitRelativePath || file.name, file })));
}

for (const input of inputs) {
  input.onchange = () => readInput(input);
  if (input.files.length) readInput(input); // The browser has restored them.
}

// The whole page takes a drop. Otherwise one that misses the zone would open the file in its place.
addEventListener("dragover", (event) => {
  event.preventDefault();
  zone.classList.add("over");
});
addEventListener("dragleave", () => zone.classList.remove("over"));
addEventListener("drop", async (event) => {
  event.preventDefault();
  zone.classList.remove("over");
  const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
  const read = (item, entry = item.webkitGetAsEntry(), file = item.getAsFile()) => (entry ? filesIn(entry) : [{ path: file.name, file }]);
  for (const input of inputs) input.value = "";
  try {
    choose((await Promise.all(items.map((item) => read(item)))).flat());
  } catch {
    choose([]);
    showTrouble(form, "Those files cannot be read. Choose them with a button instead.");
  }
});

form.onsubmit = (event) => {
  event.preventDefault();
  const maxBytes = Number(form.dataset.maxBytes);
  if (!chosen.length) return showTrouble(form, "Choose your files first.");
  if (chosen.reduce((sum, { file }) => sum + file.size, 0) > maxBytes) return showTrouble(form, `An upload may have ${maxBytes / 2 ** 20} MB at most. Send only your own work.`);
  const body = new FormData();
  for (const { path, file } of chosen) body.append("files", file, path);
  send(form, event.submitter?.getAttribute("formaction") ?? form.action, body);
};
