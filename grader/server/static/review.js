// The review page. Keys act in the order pressed, and no move leaves an unsaved mark behind.

import * as view from "./review-view.js";

const { $, criteria, settings } = view;
const question = `/api/staff/assignments/${settings.assignment}/review/${settings.item}`;
const paperUrl = (attempt) => `/api/staff/attempts/${attempt}/review/${settings.item}`;
const TYPING_PAUSE_MS = 400;

let entries = [];
let index = 0;
let mark = null; // as the marker has it now
let unsaved = false;
let theirs = null; // a colleague's mark, while it conflicts with ours
let earlier = []; // for undo
let comments = {};
let names = false;
let fetchedAhead = null;
let typingTimer;
let steps = Promise.resolve();
let stepsLeft = 0;
let locks = 0;
let failures = 0;

async function request(method, url, body) {
  const headers = { "Content-Type": "application/json", "X-CSRF-Token": settings.csrf };
  let response, content;
  try {
    const signal = AbortSignal.timeout(30_000);
    response = await fetch(url, { method, headers, signal, body: body && JSON.stringify(body) });
    content = await response.json();
  } catch {
    throw new Error(settings.offline);
  }
  if (!response.ok && response.status !== 409) throw new Error(content.error);
  return { content, conflicts: !response.ok };
}
const ask = async (...details) => (await request(...details)).content;

/** If a step fails, keys pressed ahead of it are dropped: they were meant for another state. */
function enqueue(step) {
  const failuresBefore = failures;
  stepsLeft++;
  $("review").ariaBusy = true;
  steps = steps.then(async () => {
    try {
      if (failures === failuresBefore) await step();
    } catch (error) {
      failures++;
      view.drawFault(error.message);
    }
    $("review").ariaBusy = --stepsLeft > 0;
  });
}

async function save() {
  clearTimeout(typingTimer);
  while (unsaved && !theirs) {
    const sent = mark;
    $("state").textContent = settings.saving;
    const { content, conflicts } = await request("PUT", paperUrl(entries[index].attempt), sent)
      .finally(() => ($("state").textContent = ""));
    view.drawFault("");
    if (conflicts) {
      view.drawConflict((theirs = content));
    } else {
      unsaved = mark !== sent; // typing may have gone on meanwhile
      mark = { ...mark, revision: content.revision, who: content.who };
      noteMarked(content);
      $("marker").textContent = content.who;
      $("state").textContent = `✓ ${settings.saved}`;
    }
  }
}

function noteMarked(saved) {
  entries[index].marked = view.isComplete(saved);
  view.drawProgress(entries, index);
}

function edit(changes, typing) {
  mark = { ...mark, ...changes };
  unsaved = true;
  view.drawMark(mark, typing);
}

function change(describe) {
  enqueue(() => {
    if (!mark) return;
    earlier.push({ scores: mark.scores, comment: mark.comment });
    edit(describe());
    return save();
  });
}

function typed(changes, box) {
  edit(changes, box);
  $("state").textContent = settings.saving;
  clearTimeout(typingTimer);
  typingTimer = setTimeout(() => enqueue(save), TYPING_PAUSE_MS);
}

function fetchPaper(attempt) {
  const url = `${paperUrl(attempt)}?names=${names}`;
  if (fetchedAhead?.url !== url) {
    const paper = ask("GET", url);
    fetchedAhead = { url, paper };
    paper.catch(() => (fetchedAhead = null));
  }
  return fetchedAhead.paper;
}

/** With `onlyIfFree`, pass over a write-up that a colleague has marked or opened meanwhile. */
async function open(target, onlyIfFree) {
  const { attempt } = entries[target];
  const [paper, opened] = await Promise.all([
    fetchPaper(attempt),
    ask("POST", `${paperUrl(attempt)}/open`),
  ]);
  entries[target].marked = view.isComplete(opened.mark);
  if (onlyIfFree && (entries[target].marked || opened.others.length)) return false;
  await save();
  if (unsaved) return true;
  [index, mark, earlier] = [target, opened.mark, []];
  view.drawPaper(paper);
  view.drawOthers(opened.others);
  showStock(opened.comments);
  view.drawProgress(entries, index);
  view.drawFault("");
  $("taken").hidden = true;
  $("state").textContent = "";
  history.replaceState(null, "", `#${attempt}`);
  scrollTo(0, 0);
  const following = entries[unmarkedAfter(index)[0]];
  if (following) fetchPaper(following.attempt);
  return true;
}

function unmarkedAfter(start) {
  const order = entries.map((_, step) => (start + 1 + step) % entries.length);
  return order.filter((at) => !entries[at].marked && at !== start);
}

async function openUnmarked(start) {
  for (const target of unmarkedAfter(start)) {
    if (await open(target, true)) return true;
  }
  return false;
}

/** Work may have arrived, or been marked, since the list was read. */
async function refreshEntries() {
  const current = mark && entries[index];
  entries = await ask("GET", question);
  if (current) {
    index = entries.findIndex((entry) => entry.attempt === current.attempt);
    if (index < 0) index = entries.push(current) - 1;
  }
  view.drawProgress(entries, index);
}

/** The boxes are locked meanwhile, or words meant for the next write-up would land on this one. */
function enqueueLocked(step) {
  view.lockBoxes(++locks > 0);
  enqueue(step);
  steps.then(() => view.lockBoxes(--locks > 0));
}

function move(go) {
  enqueueLocked(async () => {
    await save();
    if (theirs) failures++;
    else if (mark) await go();
  });
}

/** What is typed into the locked comment box waits for its write-up. */
function typeAhead(key) {
  const letter = { Enter: "\n", Backspace: "" }[key] ?? key;
  if (letter.length > 1) return;
  enqueueLocked(() => {
    typed({ comment: letter ? mark.comment + letter : mark.comment.replace(/.$/su, "") });
  });
}

function showStock(latest) {
  comments = latest;
  view.drawStock(comments, toggleComment, (id) =>
    enqueue(async () => showStock(await ask("DELETE", `${question}/comments/${id}`))),
  );
  view.drawMark(mark);
}

function toggleComment(text) {
  change(() => {
    const comment = view.hasLine(mark.comment, text)
      ? `\n${mark.comment}\n`.replace(`\n${text}\n`, "\n")
      : `${mark.comment.trim()}\n${text}`;
    return { comment: comment.trim() };
  });
}

function stepCriterion({ id, points }) {
  change(() => {
    const now = mark.scores[id];
    const next = now === points ? points / 2 : now === points / 2 ? 0 : points;
    return { scores: { ...mark.scores, [id]: next } };
  });
}

function settle(keepTheirs) {
  enqueue(() => {
    if (!theirs) return;
    mark = keepTheirs ? theirs : { ...mark, revision: theirs.revision };
    unsaved = !keepTheirs;
    noteMarked(theirs);
    view.drawConflict((theirs = null));
    view.drawMark(mark);
    return save();
  });
}

async function begin() {
  await refreshEntries();
  view.drawFault("");
  const asked = entries.findIndex((entry) => `#${entry.attempt}` === location.hash);
  if (asked >= 0) await open(asked);
  else if (entries.length && !(await openUnmarked(-1))) await open(0);
}

const everyCriterion = (score) => Object.fromEntries(criteria.map((c) => [c.id, score(c)]));

const actions = {
  full: () => change(() => ({ scores: everyCriterion((criterion) => criterion.points) })),
  zero: () => change(() => ({ scores: { ...everyCriterion(() => 0), ...mark.scores } })),
  undo: () => enqueue(() => earlier.length && (edit(earlier.pop()), save())),
  comment: () => $("comment").focus(),
  keep: () =>
    enqueue(async () => {
      const text = mark?.comment.trim().split("\n").pop();
      if (text) showStock(await ask("POST", `${question}/comments`, { text }));
    }),
  next: () => move(() => index + 1 < entries.length && open(index + 1)),
  previous: () => move(() => index > 0 && open(index - 1)),
  unmarked: () =>
    move(async () => {
      if (await openUnmarked(index)) return;
      await refreshEntries();
      if (await openUnmarked(index)) return;
      await open(index);
      $("taken").hidden = !unmarkedAfter(index).length;
      failures++; // keys pressed ahead were meant for a next write-up
    }),
  names: () =>
    enqueue(async () => {
      names = !names;
      if (mark) view.drawPaper(await fetchPaper(entries[index].attempt));
    }),
  theirs: () => settle(true),
  mine: () => settle(false),
  retry: () => enqueue(() => (view.drawFault(""), mark ? save() : begin())),
};

const keys = new Map([
  ["f", actions.full],
  ["0", actions.zero],
  ["z", actions.undo],
  ["c", actions.comment],
  ["s", actions.keep],
  ["j", actions.next],
  ["k", actions.previous],
  ["n", actions.unmarked],
  ["v", actions.names],
  ...criteria.map((criterion, at) => [`${at + 1}`, () => stepCriterion(criterion)]),
  ...view.COMMENT_KEYS.map((key, at) => [
    key,
    () => Object.values(comments)[at] && toggleComment(Object.values(comments)[at]),
  ]),
]);

addEventListener("keydown", (event) => {
  if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input, textarea")) {
    const leaves = event.key === "Escape" || (event.key === "Enter" && event.target.type === "number");
    if (leaves) event.target.blur();
    else if (locks && event.target === $("comment")) typeAhead(event.key);
  } else if (keys.has(event.key.toLowerCase())) {
    event.preventDefault();
    if (!event.repeat) keys.get(event.key.toLowerCase())();
  }
});

for (const button of document.querySelectorAll("[data-do]")) {
  button.addEventListener("click", actions[button.dataset.do]);
}
for (const criterion of criteria) {
  const { id, input, button } = criterion;
  button.addEventListener("click", () => stepCriterion(criterion));
  input.addEventListener("input", () => {
    const scores = { ...mark.scores, [id]: input.valueAsNumber };
    if (input.value === "") delete scores[id];
    typed({ scores }, input);
  });
}
$("comment").addEventListener("input", ({ target }) => typed({ comment: target.value }, target));
$("marks").addEventListener("focusout", () => unsaved && enqueue(save));
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());

enqueue(begin);
