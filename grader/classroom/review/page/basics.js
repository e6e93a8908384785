// Elements, requests, unsaved text, and the queue that keeps the marker's actions in order.
const TOKEN = new URLSearchParams(location.search).get("token");
const byId = (id) => document.getElementById(id);

/** Children are nodes or plain text, so nothing that a student wrote can become markup. */
function make(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.includes("-")) element.setAttribute(name, value);
    else element[name] = value;
  }
  element.append(...children.filter((child) => child || child === 0));
  return element;
}

async function request(path, body) {
  const options = { headers: { "X-Token": TOKEN } };
  if (body !== undefined) Object.assign(options, { method: "POST", body: JSON.stringify(body) });
  let response;
  try {
    response = await fetch(`/api/${path}`, options);
  } catch {
    throw new Error("The server does not answer. Start `grader review` again, and open the address that it prints.");
  }
  if (!response.ok) throw Object.assign(new Error(await response.text()), { status: response.status });
  return response;
}

const ask = async (path, body) => (await request(path, body)).json();

/** What has been typed but not saved. It outlasts a reload, and the server. */
const drafts = {
  name: (place) => JSON.stringify([document.title, ...place]),
  get: (place) => localStorage.getItem(drafts.name(place)),
  set: (place, text) => localStorage.setItem(drafts.name(place), text),
  drop(place, saved) {
    if (saved === undefined || drafts.get(place) === saved) localStorage.removeItem(drafts.name(place));
  },
};

let queue = Promise.resolve();
let failures = 0;
let waiting = 0;

/** Runs after the earlier actions. If one fails, those behind it are dropped, as they were meant for its outcome. */
function act(action) {
  const failuresBefore = failures;
  waiting += 1;
  document.body.ariaBusy = "true";
  queue = queue.then(async () => {
    try {
      if (failures === failuresBefore) await action();
    } catch (error) {
      failures += 1;
      showTrouble(error, action);
    } finally {
      waiting -= 1;
      document.body.ariaBusy = String(waiting > 0);
    }
  });
}

function showTrouble(error, action) {
  const again = make("button", { onclick: () => act(action) }, "Try again");
  const mayPass = !error.status || error.status >= 500;
  byId("trouble").replaceChildren(error.message, mayPass ? again : "");
  byId("trouble").hidden = false;
}

/** Enter sends the form, even from a field of several lines. */
function submitOnEnter(form, submit) {
  form.onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  form.onkeydown = (event) => {
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing && event.target.matches("input, textarea")) {
      event.preventDefault();
      submit();
    }
  };
  return form;
}

addEventListener("beforeunload", (event) => waiting && event.preventDefault());
