// Sends a form without leaving its page, so that a refusal loses nothing that was typed or chosen.
const NO_ANSWER = "The site did not answer, so this may not have arrived. Send it again. If you have changed a file since you chose it, choose it again.";

/** Show a message at the end of a form, or with no text, remove it. */
export function showTrouble(form, text) {
  form.querySelector(".trouble")?.remove();
  if (!text) return;
  const message = Object.assign(document.createElement("p"), { className: "trouble", role: "alert", textContent: text });
  form.append(message);
  message.scrollIntoView({ block: "nearest" });
}

/** Post `body` to `address`. Go to the page that the site names, or else show why it refused. */
export async function send(form, address, body) {
  if (form.ariaBusy === "true") return; // A second click must not send it twice.
  form.ariaBusy = "true";
  showTrouble(form, "");
  let text = NO_ANSWER;
  try {
    const response = await fetch(address, { method: "POST", body });
    if (response.ok && response.redirected) return open(response.url);
    const isOurs = response.headers.get("Content-Type")?.startsWith("text/plain");
    text = isOurs ? await response.text() : `The site's proxy answered with ${response.status}, so this has not arrived.`;
  } catch {}
  form.ariaBusy = "false";
  showTrouble(form, text);
}

function open(address) {
  if (address === location.href.split("#")[0]) location.reload();
  else location.assign(address);
}

// A page that the Back button restores must work again.
addEventListener("pageshow", () => document.querySelectorAll("form").forEach((form) => (form.ariaBusy = "false")));
