// The work on the left: fetches write-ups ahead, and shows one of them in one of its views.

import * as api from "./api.js";
import { $, element, settings } from "./page.js";

let names = new URLSearchParams(location.search).has("names");
let view = "writeup";
let ahead = new Map();

/** The server has sanitised all of its HTML. It is parsed at once, so that its pictures load. */
async function fetchPaper(attempt, wanted) {
  const paper = await api.show(attempt, wanted, names);
  const body = element("div", { innerHTML: paper.writeup });
  body.querySelector("img")?.decode().catch(() => {}); // a broken picture shows as one
  return { ...paper, body };
}

export function fetchAhead(attempts) {
  const fetched = (attempt) => ahead.get(attempt) ?? fetchPaper(attempt, "writeup").catch(() => null);
  ahead = new Map(attempts.map((attempt) => [attempt, fetched(attempt)]));
}

export const load = async (attempt) => (await ahead.get(attempt)) ?? fetchPaper(attempt, "writeup");

export function draw(paper, shown = "writeup") {
  view = shown;
  $("writeup").replaceChildren(paper.body);
  $("evidence").innerHTML = paper.evidence;
  $("student").textContent = paper.student || settings.hidden;
  if (paper.student_url) $("student").href = paper.student_url;
  else $("student").removeAttribute("href");
  for (const tab of $("views").children) tab.ariaPressed = tab.dataset.do === view;
  $("desk").hidden = false;
}

/** A view's own key leads back to the write-up. */
export async function toggleView(attempt, wanted) {
  const next = wanted === view ? "writeup" : wanted;
  draw(await fetchPaper(attempt, next), next);
}

export async function toggleNames(attempt) {
  names = !names;
  ahead.clear();
  draw(await fetchPaper(attempt, view), view);
}

export function shrinkPictures() {
  for (const box of document.querySelectorAll(".picture input:checked")) box.checked = false;
}
