// What every page needs: its forms, a personal link's token, and the wait for a result.
import { send } from "./forms.js";

const RETRY_DELAY = 5000; // ms

addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || "showsPage" in form.dataset) return;
  event.preventDefault();
  send(form, form.action, new URLSearchParams(new FormData(form, event.submitter)));
});

/** Sign in with the token in the address, which then leaves the browser's history. */
function signIn() {
  const form = document.getElementById("sign-in");
  if (!form || location.hash.length < 20) return;
  form.elements.link.value = location.hash;
  history.replaceState(null, "", location.pathname);
  form.requestSubmit();
}

/** Show the place in the queue until there is a result. The site holds each answer back for a few seconds. */
async function awaitResult(line) {
  for (;;) {
    try {
      const status = await (await fetch(line.dataset.status)).json();
      if (status.result) return location.reload();
      if (line.textContent !== status.progress) line.textContent = status.progress;
    } catch {
      await new Promise((resolve) => setTimeout(resolve, RETRY_DELAY));
    }
  }
}

signIn();
addEventListener("hashchange", signIn);
document.querySelectorAll("[data-status]").forEach(awaitResult);
