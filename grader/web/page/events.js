// Tells the parts of the page that its state has changed. They draw it at once, before the next key is handled.
const listeners = [];

export const onChange = (listener) => listeners.push(listener);
export const changed = () => listeners.forEach((listener) => listener());
