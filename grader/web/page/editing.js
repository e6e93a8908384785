// The form that the marker is typing in. It is finished by Enter or Esc, or when they turn to something else on the page.
// Losing the focus is not enough: another window or a PDF viewer may take it in the middle of a word.
let open = null;

export function beginEditing(form, finish) {
  if (open?.form !== form) finishEditing();
  open = { form, finish };
}

export function finishEditing() {
  const finished = open;
  open = null;
  finished?.finish();
}

function finishIfLeft({ target }) {
  if (open && !open.form.contains(target) && !open.form.contains(document.activeElement)) finishEditing();
}

// At the click and not at the press, since finishing may move or replace what is being clicked.
addEventListener("click", finishIfLeft, true);
addEventListener("keyup", (event) => event.key === "Tab" && finishIfLeft(event));

/** Enter sends the form, even from a field of several lines. */
export function submitOnEnter(form, submit) {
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
}
