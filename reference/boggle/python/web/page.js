// The server decides everything. This shows its state, always as text.
const element = (id) => document.getElementById(id);
const make = (tag, text) => Object.assign(document.createElement(tag), { textContent: text });
const say = (text) => (element("message").textContent = text);
const LOST = "The server does not answer.";
let over = false;

async function ask(path, body) {
  const headers = { Authorization: `Bearer ${sessionStorage.token ?? ""}`, "Content-Type": "application/json" };
  const request = body ? { method: "POST", headers, body: JSON.stringify(body) } : { headers };
  const response = await fetch(path, request).catch(() => Promise.reject(new Error(LOST)));
  const reply = await response.json();
  if (response.status === 401) {
    delete sessionStorage.token;
    element("join").hidden = false;
  }
  if (!response.ok) throw new Error(reply.error);
  return reply;
}

function drawBoard(letters) {
  element("board").style.setProperty("--size", Math.sqrt(letters.length));
  for (const letter of letters) {
    element("board").appendChild(make("button", letter)).onclick = () => (element("word").value += letter);
  }
}

function show(state) {
  const names = state.players.map((each) => each.name + (each.status === "here" ? "" : ` (${each.status})`)).join(", ");
  const seconds = Math.ceil(state.seconds_left), starting = state.board && !element("board").children.length;
  over = state.phase === "over";
  element("join").hidden = true;
  element("players").textContent = state.board ? names : `${names}. Waiting for ${state.wanted - state.players.length} more.`;
  element("clock").textContent = state.phase === "playing" ? `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}` : "";
  element("play").hidden = state.phase !== "playing" || state.done;
  element("words").replaceChildren(...(state.words ?? []).map((word) => make("li", word)));
  Object.assign(element("results"), { hidden: !over, textContent: state.results ?? "" });
  if (over || element("message").textContent === LOST) say("");
  if (starting) {
    drawBoard([...state.board]);
    element("word").focus();
  }
}

async function refresh() {
  if (!sessionStorage.token || over) return;
  await ask("state").then((state) => over || show(state), (error) => over || say(error.message));
}

function on(id, type, action) {
  element(id).addEventListener(type, async (event) => {
    event.preventDefault();
    await action().then((reply) => say(reply?.message ?? ""), (error) => say(error.message));
    refresh();
  });
}

on("join", "submit", async () => void (sessionStorage.token = (await ask("join", { name: element("name").value })).token));
on("hint", "click", () => ask("hint", { kind: "" }));
on("done", "click", () => ask("done", {}));
on("play", "submit", async () => {
  const word = element("word").value.trim();
  element("word").value = "";
  return word ? ask("word", { word }) : undefined;
});
setInterval(refresh, 400);
refresh();
