// Making and updating elements.
export const byId = (id) => document.getElementById(id);

/** Create an element. Children are nodes or plain text, so nothing that a student wrote can become markup. */
export function make(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.includes("-")) element.setAttribute(name, value);
    else element[name] = value;
  }
  element.append(...children.filter((child) => child || child === 0));
  return element;
}

export const button = (label, onclick, properties = {}) => make("button", { type: "button", className: "quiet", onclick, ...properties }, label);

const drawn = new WeakMap();

/** Give the element the children from `build`, unless it shows `data` already. Replacing a button mid-click loses the click. */
export function render(element, data, build) {
  const key = JSON.stringify(data);
  if (drawn.get(element) === key) return;
  drawn.set(element, key);
  element.replaceChildren(...build(data));
}

export function showText(id, text) {
  render(byId(id), text, () => [text]);
  byId(id).hidden = !text;
}
