// Sorting and searching. The tab remembers both, and its place on the page, for when it comes back.
const key = `overview ${location.pathname}`;
const search = document.getElementById("search");
const tables = [...document.querySelectorAll("table.sortable")];
const cards = [...document.querySelectorAll("details")];
let view = { search: "", orders: {}, open: null, top: 0 };
try {
  view = { ...view, ...JSON.parse(sessionStorage.getItem(key)) };
} catch {} // A browser may give a file no storage.

function remember() {
  try {
    sessionStorage.setItem(key, JSON.stringify({ ...view, open: cards.map((card) => card.open), top: scrollY }));
  } catch {}
}

function sort(table, column, sign) {
  const headings = [...table.tHead.rows[0].cells];
  for (const heading of headings) heading.removeAttribute("aria-sort");
  headings[column].setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const text = (row) => row.cells[column].textContent.trim();
  const number = (row) => {
    const value = parseFloat(text(row));
    return Number.isNaN(value) ? -1e9 : value; // The cell is empty, or has a word like "held".
  };
  const isNumeric = headings[column].classList.contains("number");
  const order = (a, b) => (isNumeric && number(a) - number(b)) || text(a).localeCompare(text(b));
  table.tBodies[0].append(...[...table.tBodies[0].rows].sort((a, b) => sign * order(a, b)));
  view.orders[table.id] = [column, sign];
}

const LETTERS = { ø: "o", ł: "l", đ: "d", ß: "ss", æ: "ae", œ: "oe", ı: "i", "’": "'" };
function plain(text) {
  const bare = text.normalize("NFKD").replace(/[\p{M}\p{Cf}]/gu, "").toLowerCase();
  return bare.replace(/./g, (letter) => LETTERS[letter] ?? letter);
}

function filter() {
  view.search = search.value;
  const words = plain(search.value).split(/[\s,]+/);
  const rows = [...document.getElementById("students").tBodies[0].rows];
  for (const row of rows) {
    const names = plain(row.dataset.names);
    row.hidden = !words.every((word) => names.includes(word));
  }
  const shown = rows.filter((row) => !row.hidden).length;
  document.getElementById("found").textContent = shown < rows.length ? `${shown} of ${rows.length} students` : "";
}

for (const table of tables) {
  for (const heading of table.tHead.rows[0].cells) {
    heading.querySelector("button")?.addEventListener("click", () => {
      sort(table, heading.cellIndex, heading.getAttribute("aria-sort") === "ascending" ? -1 : 1);
    });
  }
  if (view.orders[table.id]) sort(table, ...view.orders[table.id]);
}
search.value = view.search;
search.addEventListener("input", filter);
filter();
if (view.open?.length === cards.length) cards.forEach((card, index) => (card.open = view.open[index]));
history.scrollRestoration = "manual";
addEventListener("pageshow", () => view.top && scrollTo(0, view.top), { once: true });
addEventListener("pagehide", remember);
