// Turns key presses into actions.

import { SlipDetector } from "./slips.js";

const KINDS = { j: "move", k: "move", n: "move", c: "box", s: "dialog" };

/** Caps Lock changes nothing, and Shift gives a capital. */
const nameOf = ({ key, shiftKey }) => (shiftKey ? key.toUpperCase() : key.toLowerCase());

/**
 * `on` has `actionFor(key)`, `runStarts()`, `slip()`, `paused(isPaused)`, `escape()`, and
 * `typed(key, box)` for a key that is pressed in a text box.
 */
export function listen(on) {
  const detector = new SlipDetector();

  function resume() {
    detector.reset();
    on.paused(false);
  }

  function shortcut(event) {
    const key = nameOf(event);
    const action = on.actionFor(key);
    const kind = key === " " ? "space" : !action ? "other" : (KINDS[key] ?? "shortcut");
    const verdict = detector.judge(kind, event.timeStamp);
    if (verdict === "pass") return;
    event.preventDefault();
    if (verdict === "start") on.runStarts();
    if (verdict === "start" || verdict === "act") return event.repeat || action();
    if (verdict === "slip") on.slip();
  }

  addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
    if (document.querySelector("dialog[open]")) return resume();
    if (target.matches("input:not([type=checkbox]), textarea, select")) {
      if (detector.spillsIntoBox(key, event.timeStamp)) {
        event.preventDefault();
        target.blur();
        on.slip();
      } else if (key === "Escape" || (key === "Enter" && target.type === "number")) target.blur();
      else on.typed(key, target);
    } else if (key === "Escape") {
      resume();
      on.escape();
    } else if (key === "Tab") resume();
    else if (key.length === 1) shortcut(event);
    on.paused(detector.paused);
  });
  addEventListener("pointerdown", resume);
}
