// Who has the keyboard. A browser's PDF viewer takes it when a file is damaged or locked, and must give it back.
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
