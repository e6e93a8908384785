// Who has the keyboard. A browser's PDF viewer takes it when a file is damaged or locked, and must give it back.
let justLeft = null;
let timesTaken = 0;

addEventListener("focusout", (event) => {
  justLeft = event.target;
  setTimeout(() => (justLeft = null));
});

addEventListener("blur", () => {
  if (!document.activeElement.matches("iframe[inert]")) return;
  timesTaken += 1;
  const field = justLeft;
  setTimeout(() => {
    window.focus();
    field?.focus({ preventScroll: true });
  });
});

/** Acts when the marker leaves the form for somewhere else on the page. */
function actOnLeaving(form, action) {
  form.addEventListener("focusout", (event) => {
    if (form.contains(event.relatedTarget) || !document.hasFocus() || !byId("trouble").hidden) return;
    const timesBefore = timesTaken;
    const hasLeft = new Promise((resolve) => setTimeout(() => resolve(timesTaken === timesBefore)));
    act(async () => (await hasLeft) && action());
  });
}
