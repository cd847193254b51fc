// Draws the marks on the right. It holds no state, and sends nothing.

import { earned, takenOff, total } from "./mark.js";
import { $, criteria, element, notice, settings } from "./page.js";

const keyLabel = (key) => (key === key.toLowerCase() ? key : `⇧${key.toLowerCase()}`);
const summary = (mark) => criteria.map(({ id, points }) => `${mark.earned[id] ?? "–"}/${points}`);

/** `typing` is a box to leave as it is, because the marker is in the middle of a word. */
export function drawMark(mark, known, typing) {
  for (const criterion of criteria) {
    const { points, row, input } = criterion;
    const score = earned(mark, criterion, known);
    if (input !== typing) input.value = score ?? "";
    input.max = Math.max(0, points - takenOff(mark, criterion, known));
    const tone = score === null ? "" : score === points ? "good" : score ? "warn" : "bad";
    row.className = `criterion ${tone}`;
  }
  $("total").textContent = total(mark, criteria, known) ?? "–";
  if ($("comment") !== typing) $("comment").value = mark.comment;
  for (const row of $("marks").querySelectorAll(".deductions li")) {
    const applied = mark.deductions.includes(Number(row.dataset.id));
    row.firstChild.ariaPressed = applied;
    row.hidden = row.classList.contains("retired") && !applied;
  }
}

export function drawState({ mark, unsaved }, saving) {
  $("marker").textContent = mark.who;
  $("state").textContent = saving ? settings.saving : unsaved || !mark.revision ? "" : `✓ ${settings.saved}`;
  $("draft").hidden = !mark.draft;
  $("published").hidden = mark.draft || !mark.revision;
}

/** Each goes under its criterion. */
export function drawDeductions(deductions) {
  for (const list of $("marks").querySelectorAll(".deductions")) {
    const own = deductions.filter(({ criterion }) => {
      const listed = criteria.some(({ id }) => id === criterion);
      return (listed ? criterion : "") === list.dataset.criterion;
    });
    list.replaceChildren(...own.map(deductionRow));
  }
}

function deductionRow({ id, key, points, html, retired }) {
  const use = element(
    "button",
    { className: "choice" },
    key && !retired ? element("kbd", {}, keyLabel(key)) : "",
    element("span", { innerHTML: html }), // sanitised by the server
    points ? element("b", { className: "number" }, `−${points}`) : "",
  );
  const href = `${location.pathname}/deductions/${id}`;
  const edit = element("a", { href, title: settings.edit, ariaLabel: settings.edit }, "⋯");
  const row = element("li", { className: retired ? "retired" : "" }, use, edit);
  row.dataset.id = id;
  return row;
}

/** For a colleague's mark, or that of an earlier version. */
export function drawOtherMark(id, mark) {
  notice(id, mark && (mark.who || "?"));
  if (mark) $(id).querySelector(".lines").textContent = `${summary(mark).join(" · ")}\n${mark.words}`;
}

export function drawRequest(request) {
  $("request").hidden = !request;
  $("reason").textContent = request?.reason ?? "";
}

export function drawProgress(pile, attempt) {
  $("marked").textContent = `${pile.marked} / ${pile.entries.length}`;
  $("progress").value = pile.marked / (pile.entries.length || 1);
  $("position").textContent = `#${pile.indexOf(attempt) + 1}`;
}

/** `progress` says what is still to come, once this marker has nothing left to open. */
export function drawEnd(progress) {
  $("end").hidden = !progress;
  if (!progress) return;
  notice("left", progress.unmarked || "");
  notice("ungraded", progress.ungraded || "");
  notice("missing", progress.missing || "");
  $("finished").hidden = progress.unmarked + progress.ungraded > 0;
  scrollTo(0, 0);
}

export function lockBoxes(locked) {
  for (const box of $("marks").querySelectorAll("input, textarea")) box.readOnly = locked;
}
