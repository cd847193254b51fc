// What the server wrote into the page, and small helpers to draw with.

export const $ = (id) => document.getElementById(id);
export const settings = $("review").dataset;

export const criteria = [...document.querySelectorAll(".criterion")].map((row) => ({
  id: row.dataset.id,
  points: Number(row.dataset.points),
  row,
  button: row.querySelector("button"),
  input: row.querySelector("input"),
}));

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Shows a notice with this text in its `<b>`, or hides it if there is none. */
export function notice(id, text) {
  $(id).hidden = !text;
  $(id).querySelector("b").textContent = text;
}
