// Draws the review page. It holds no state, and sends nothing.

export const $ = (id) => document.getElementById(id);
export const settings = $("review").dataset;
export const COMMENT_KEYS = [..."qwertyuiop"];

export const criteria = [...document.querySelectorAll(".criterion")].map((row) => ({
  id: row.dataset.id,
  points: Number(row.dataset.points),
  row,
  button: row.querySelector("button"),
  input: row.querySelector("input"),
}));

export const isComplete = (mark) => criteria.every(({ id }) => Object.hasOwn(mark.scores, id));
export const hasLine = (comment, line) => `\n${comment}\n`.includes(`\n${line}\n`);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function drawPaper(paper) {
  // The server has sanitised both.
  $("writeup").innerHTML = paper.writeup;
  $("evidence").innerHTML = paper.evidence;
  $("student").textContent = paper.student || settings.hidden;
  if (paper.student_url) $("student").href = paper.student_url;
  else $("student").removeAttribute("href");
  $("desk").hidden = false;
}

export function drawProgress(entries, index) {
  const marked = entries.filter((entry) => entry.marked).length;
  $("marked").textContent = `${marked} / ${entries.length}`;
  $("progress").value = entries.length ? marked / entries.length : 0;
  $("position").textContent = `#${index + 1}`;
  $("finished").hidden = marked < entries.length;
}

/** `typing` is a box to leave as it is, because the marker is in the middle of a word. */
export function drawMark(mark, typing) {
  let total = 0;
  for (const { id, points, row, input } of criteria) {
    const score = Object.hasOwn(mark.scores, id) ? mark.scores[id] : "";
    total += score || 0;
    if (input !== typing) input.value = score;
    const tone = score === "" ? "" : score === points ? "good" : score ? "warn" : "bad";
    row.className = `criterion ${tone}`;
  }
  $("total").textContent = isComplete(mark) ? Number(total.toFixed(2)) : "–";
  $("marker").textContent = mark.who;
  if ($("comment") !== typing) $("comment").value = mark.comment;
  for (const button of $("stock").querySelectorAll(".choice")) {
    button.ariaPressed = hasLine(mark.comment, button.value);
  }
}

export function drawStock(comments, onToggle, onRemove) {
  const rows = Object.entries(comments).map(([id, text], index) => {
    const key = COMMENT_KEYS[index] ? element("kbd", {}, COMMENT_KEYS[index]) : "";
    const use = { className: "choice", value: text, onclick: () => onToggle(text) };
    const remove = { className: "link", ariaLabel: settings.remove, onclick: () => onRemove(id) };
    return element("li", {}, element("button", use, key, text), element("button", remove, "×"));
  });
  $("stock").replaceChildren(...rows);
}

export function drawOthers(names) {
  $("others").hidden = !names.length;
  $("others").querySelector("b").textContent = names.join(", ");
}

export function drawConflict(theirs) {
  $("conflict").hidden = !theirs;
  if (!theirs) return;
  const scores = criteria.map(({ id, points }) => `${theirs.scores[id] ?? "–"}/${points}`);
  $("their-name").textContent = theirs.who;
  $("their-mark").textContent = `${scores.join(" · ")}\n${theirs.comment}`;
  $("conflict").scrollIntoView({ block: "nearest" });
}

export function drawFault(message) {
  $("fault").hidden = !message;
  $("fault-text").textContent = message;
  if (message) $("fault").scrollIntoView({ block: "nearest" });
}

export function lockBoxes(locked) {
  for (const box of $("marks").querySelectorAll("input, textarea")) box.readOnly = locked;
}
