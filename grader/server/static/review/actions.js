// What each key and button does. They act in the order pressed, and no move leaves a mark unsaved.

import * as api from "./api.js";
import { Desk } from "./desk.js";
import { keepDeduction } from "./keeping.js";
import * as marks from "./mark.js";
import { $, criteria, notice } from "./page.js";
import * as panel from "./panel.js";
import * as reader from "./reader.js";
import { Steps } from "./steps.js";

const TYPING_PAUSE_MS = 400;

const steps = new Steps({
  busy: (isBusy) => ($("review").ariaBusy = isBusy),
  fault(error) {
    notice("fault", error.message);
    $("fault").scrollIntoView({ block: "nearest" });
  },
});
export const desk = new Desk(() => steps.dropWaiting());

let run = new Map(); // for each draft that this run of keys has met, the way back
let locks = 0;
let typingTimer;

const whenOpen = (step) => steps.add(() => desk.draft && step(desk.draft));
const remember = (draft) => run.has(draft) || run.set(draft, draft.checkpoint());

function edit(step) {
  return whenOpen((draft) => {
    remember(draft);
    step(draft);
    desk.draw();
    return desk.save();
  });
}

const change = (describe) => edit((draft) => draft.change(describe(draft.mark)));

/** The boxes are locked meanwhile, or words meant for the next write-up would land on this one. */
async function locked(step) {
  panel.lockBoxes(++locks > 0);
  await whenOpen(step);
  panel.lockBoxes(--locks > 0);
}

const move = (go) => locked(async (draft) => (remember(draft), await desk.save()) && go(draft));

const moveBy = (step) =>
  move(({ attempt }) => {
    const target = desk.pile.beside(attempt, step);
    return target ? desk.open(target) : steps.dropWaiting();
  });

async function openUnmarkedOrEnd() {
  if (await desk.openUnmarked()) return;
  await desk.readPile();
  if (await desk.openUnmarked()) return;
  const attempt = desk.draft?.attempt ?? desk.pile.entries[0]?.attempt;
  if (attempt) await desk.open(attempt);
  panel.drawEnd(await api.progress());
  steps.dropWaiting();
}

function settle(decide) {
  whenOpen(async (draft) => {
    if (!draft.theirs) return;
    decide(draft);
    panel.drawOtherMark("conflict", null);
    await desk.refresh();
    await desk.save();
  });
}

/** The comment's last line moves into the deduction that is made from it. */
async function keep(draft) {
  const lines = draft.mark.comment.trim().split("\n");
  const kept = await keepDeduction(lines.at(-1));
  if (!kept) return;
  await desk.refresh();
  const applied = draft.mark.deductions.includes(kept.id);
  const changes = applied ? {} : marks.withDeductionToggled(draft.mark, kept, criteria);
  draft.change({ ...changes, comment: lines.slice(0, -1).join("\n") });
  desk.draw();
  await desk.save();
}

async function answer(draft) {
  if (!(await desk.save())) return;
  await api.answer(desk.request.id, $("answer").value, draft.mark.revision);
  await desk.open(draft.attempt);
}

const view = (name) => () => whenOpen(({ attempt }) => reader.toggleView(attempt, name));

export const actions = {
  begin: () =>
    steps.add(async () => {
      if (!(await desk.save())) return;
      const asked = Number(location.hash.slice(1));
      await desk.readPile();
      notice("fault", "");
      await (asked ? desk.open(asked) : openUnmarkedOrEnd());
    }),
  retry: () => (desk.draft ? whenOpen(() => (notice("fault", ""), desk.save())) : actions.begin()),
  full: () => change((mark) => marks.withFullMarks(mark, criteria, desk.known)),
  zero: () => change((mark) => marks.withZeroForTheRest(mark, criteria)),
  same: () => change(() => (desk.earlier ? marks.contentOf(desk.earlier) : {})),
  undo: () => edit((draft) => draft.undo()),
  redo: () => edit((draft) => draft.redo()),
  comment: () => $("comment").focus(),
  keep: () => whenOpen(keep),
  answer: () => whenOpen(answer),
  next: () => moveBy(1),
  previous: () => moveBy(-1),
  unmarked: () => move(openUnmarkedOrEnd),
  theirs: () => settle((draft) => draft.keepTheirs()),
  mine: () => settle((draft) => draft.keepMine()),
  names: () => whenOpen(({ attempt }) => reader.toggleNames(attempt)),
  writeup: view("writeup"),
  source: view("source"),
  files: view("files"),
  difference: () => desk.earlier && view("difference")(),
};

export const stepCriterion = (criterion) => change((mark) => marks.withNextStep(mark, criterion));

export const toggleDeduction = (id) =>
  change((mark) => marks.withDeductionToggled(mark, desk.known.get(id), criteria));

export function typed(changes, box) {
  desk.draft.change(changes, box);
  desk.draw(box.readOnly ? null : box);
  clearTimeout(typingTimer);
  typingTimer = setTimeout(() => steps.add(() => desk.save()), TYPING_PAUSE_MS);
}

/** What is typed into the locked comment box waits for its write-up. */
export function typeAhead(key, box) {
  const letter = { Enter: "\n", Backspace: "" }[key] ?? key;
  if (!locks || box !== $("comment") || letter.length > 1) return;
  locked(({ mark }) => {
    const comment = letter ? mark.comment + letter : mark.comment.replace(/.$/su, "");
    typed(marks.withComment(mark, comment, criteria), box);
  });
}

export function leaveBox() {
  whenOpen((draft) => {
    draft.leaveBox();
    desk.draw(document.activeElement.readOnly ? null : document.activeElement);
    return desk.save();
  });
}

export const startRun = () => steps.add(() => (run = new Map()));

/** The run of keys was a sentence. Every mark goes back, and so does the marker. */
export function takeBackRun() {
  steps.addAnyway(async () => {
    const [first] = run.keys();
    for (const [draft, takeBack] of run) {
      takeBack();
      await desk.save(draft);
    }
    run = new Map();
    if (first && first !== desk.draft && !desk.draft.unsaved) await desk.open(first.attempt);
    if (desk.draft) desk.draw();
  });
}
