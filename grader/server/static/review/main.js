// Connects the review page's keys, buttons and boxes to their actions.

import * as act from "./actions.js";
import { listen } from "./keyboard.js";
import { withComment, withTypedScore } from "./mark.js";
import { $, criteria } from "./page.js";
import { shrinkPictures } from "./reader.js";

const { actions, desk } = act;
const STILL_HERE_MS = 30_000;

const keys = new Map(criteria.map((each, at) => [`${at + 1}`, () => act.stepCriterion(each)]));
keys.set("c", actions.comment);
for (const button of document.querySelectorAll("[data-do]")) {
  button.addEventListener("click", actions[button.dataset.do]);
  if (button.dataset.key) keys.set(button.dataset.key, actions[button.dataset.do]);
}

listen({
  actionFor(key) {
    const deduction = [...desk.known.values()].find((each) => each.key === key && !each.retired);
    return deduction ? () => act.toggleDeduction(deduction.id) : keys.get(key);
  },
  runStarts: act.startRun,
  slip: act.takeBackRun,
  paused: (isPaused) => ($("paused").hidden = !isPaused),
  escape: shrinkPictures,
  typed: act.typeAhead,
});

for (const criterion of criteria) {
  const { input, button } = criterion;
  button.addEventListener("click", () => act.stepCriterion(criterion));
  input.addEventListener("input", () => {
    if (!input.validity.valid) return; // it shows as wrong, and goes back when the box is left
    const score = input.value === "" ? null : input.valueAsNumber;
    act.typed(withTypedScore(desk.draft.mark, criterion, score, desk.known), input);
  });
}
$("comment").addEventListener("input", ({ target }) => {
  act.typed(withComment(desk.draft.mark, target.value, criteria), target);
});
$("marks").addEventListener("focusout", ({ target }) => {
  if (target.matches("input, textarea")) act.leaveBox();
});
$("marks").addEventListener("click", ({ target }) => {
  const choice = target.closest(".deductions .choice");
  if (choice) act.toggleDeduction(Number(choice.parentNode.dataset.id));
});
// A stray space must not dismiss it.
$("replaced").addEventListener("keydown", (event) => event.key === " " && event.preventDefault());

const stillHere = () => desk.draft && desk.refresh().catch(() => {}); // the next save reports a fault
setInterval(stillHere, STILL_HERE_MS);
document.addEventListener("visibilitychange", () => document.hidden || stillHere());
addEventListener("hashchange", actions.begin);
addEventListener("beforeunload", (event) => desk.draft?.unsaved && event.preventDefault());

actions.begin();
