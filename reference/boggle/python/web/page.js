// The server decides everything. This shows its state, always as text.
const element = (id) => document.getElementById(id);
const make = (tag, text) => Object.assign(document.createElement(tag), { textContent: text });
const say = (text) => (element("message").textContent = text);
const LOST = "The server does not answer. Your words will be sent when it does.";

// The browser remembers the seat, and the words that have not been sent, even if the tab is closed.
let token = sessionStorage.token ?? localStorage.token ?? "";
let unsent = JSON.parse(localStorage[`unsent ${token}`] ?? "[]");
let state = null;
let chosen = []; // the tiles that spell the word so far
let isSending = false;

function takeSeat(newToken) {
  token = sessionStorage.token = localStorage.token = newToken;
  unsent = JSON.parse(localStorage[`unsent ${token}`] ?? "[]");
}

function keepUnsent(words) {
  unsent = words;
  if (words.length) localStorage[`unsent ${token}`] = JSON.stringify(words);
  else delete localStorage[`unsent ${token}`];
}

async function ask(path, body) {
  const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
  const request = body ? { method: "POST", headers, body: JSON.stringify(body) } : { headers };
  let response, reply;
  try {
    response = await fetch(path, { ...request, signal: AbortSignal.timeout(15000) });
    reply = await response.json();
  } catch {
    throw new Error(LOST);
  }
  if (response.status === 401 && headers.Authorization === `Bearer ${token}`) {
    keepUnsent([]);
    takeSeat("");
    show(null);
  }
  if (!response.ok) throw new Error(reply.error);
  return reply;
}

function choose(tiles) {
  chosen = tiles;
  for (const tile of element("board").children) tile.ariaPressed = chosen.includes(tile);
}

function tap(tile) {
  const word = element("word");
  if (tile === chosen.at(-1)) {
    word.value = word.value.slice(0, -tile.textContent.length);
    choose(chosen.slice(0, -1));
  } else if (!chosen.includes(tile)) {
    word.value += tile.textContent;
    choose([...chosen, tile]);
  }
}

function drawBoard(letters) {
  element("board").style.setProperty("--size", Math.sqrt(letters.length));
  element("board").replaceChildren(...letters.map((letter) => make("button", letter)));
  for (const tile of element("board").children) tile.onclick = () => tap(tile);
  element("word").value = "";
  choose([]);
}

function describePlayers() {
  const names = state.players.map((each) => each.name + (each.status === "here" ? "" : ` (${each.status})`)).join(", ");
  return state.board ? names : `${names}. Waiting for ${state.wanted - state.players.length} more.`;
}

function showWords() {
  const waiting = unsent.filter((each) => !state?.words?.includes(each.word));
  const items = waiting.map((each) => Object.assign(make("li", each.word), { className: "unsent", title: "Not sent yet" }));
  element("words").replaceChildren(...(state?.words ?? []).map((word) => make("li", word)), ...items);
}

function show(newState) {
  const isNewRound = newState?.round !== state?.round;
  const hasNewPhase = newState?.phase !== state?.phase;
  state = newState;
  const isPlaying = state?.phase === "playing";
  const seconds = Math.ceil(state?.seconds_left);
  element("join").hidden = Boolean(state);
  element("players").textContent = state ? describePlayers() : "";
  element("clock").textContent = isPlaying ? `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}` : "";
  element("play").hidden = !isPlaying || state.done;
  element("again").hidden = state?.phase !== "over";
  element("again").disabled = Boolean(state?.again);
  element("leave").hidden = state?.phase !== "waiting";
  element("results").hidden = !state?.results;
  if (element("results").textContent !== (state?.results ?? "")) element("results").textContent = state?.results ?? "";
  showWords();
  if (hasNewPhase || element("message").textContent === LOST) say("");
  if (isNewRound) {
    drawBoard([...(state?.board ?? "")]);
    element("word").focus();
  }
}

async function sendWords() {
  if (isSending) return;
  isSending = true;
  while (unsent.length) {
    try {
      say((await ask("word", unsent[0])).message);
    } catch (error) {
      say(error.message);
      if (error.message === LOST) break;
    }
    keepUnsent(unsent.slice(1));
  }
  isSending = false;
}

let asked = 0;
let shown = 0;
async function refresh() {
  if (!token) return;
  await sendWords();
  const turn = ++asked;
  try {
    const answer = await ask("state");
    if (turn > shown && token) show(answer); // A slow answer must not replace a later one.
    shown = Math.max(shown, turn);
  } catch (error) {
    say(error.message);
  }
}

function on(target, type, action) {
  target.addEventListener(type, async (event) => {
    event.preventDefault();
    try {
      say((await action())?.message ?? "");
    } catch (error) {
      say(error.message);
    }
    refresh();
  });
}

let joining = null; // A double click joins once.
on(element("join"), "submit", async () => {
  joining ??= ask("join", { name: element("name").value, stays: true }).then((reply) => takeSeat(reply.token));
  await joining.finally(() => (joining = null));
  localStorage.name = element("name").value;
});
on(element("play"), "submit", () => {
  const words = element("word").value.split(/\s+/).filter(Boolean);
  keepUnsent([...unsent, ...words.map((word) => ({ word, round: state.round }))]);
  element("word").value = "";
  choose([]);
  showWords();
});
on(element("done"), "click", async () => {
  await sendWords();
  if (unsent.length) throw new Error("Some of your words have not been sent yet. Try again in a moment.");
  return ask("done", {});
});
on(element("again"), "click", () => ask("again", {}));
on(element("leave"), "click", () => {
  token = sessionStorage.token = "";
  show(null);
});
for (const button of document.querySelectorAll("[data-kind]")) on(button, "click", () => ask("hint", { kind: button.dataset.kind }));
element("word").oninput = () => choose([]);
element("board").onkeydown = (event) => {
  if (event.key === "Enter" && element("word").value) {
    event.preventDefault();
    element("play").requestSubmit();
  }
};

element("name").value = localStorage.name ?? "";
setInterval(refresh, 400);
refresh();
