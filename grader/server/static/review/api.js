// The server's routes for one question.

import { settings } from "./page.js";

const question = `/api/staff/assignments/${settings.assignment}/review/${settings.item}`;
const paper = (attempt) => `/api/staff/attempts/${attempt}/review/${settings.item}`;
const CONFLICT = 409;

async function send(method, url, body) {
  const headers = { "Content-Type": "application/json", "X-CSRF-Token": settings.csrf };
  try {
    const signal = AbortSignal.timeout(60_000);
    const response = await fetch(url, { method, headers, signal, body: JSON.stringify(body) });
    return { ok: response.ok, status: response.status, content: await response.json() };
  } catch {
    throw new Error(settings.offline);
  }
}

async function ask(...request) {
  const { ok, content } = await send(...request);
  if (!ok) throw new Error(content.error);
  return content;
}

export const queue = () => ask("GET", question + location.search);
export const progress = () => ask("GET", `${question}/progress`);
export const show = (attempt, view, names) =>
  ask("GET", `${paper(attempt)}?view=${view}&names=${names}`);
export const open = (attempt) => ask("POST", `${paper(attempt)}/open?tab=${settings.tab}`);
export const keep = (deduction) => ask("POST", `${question}/deductions`, deduction);
export const answer = (id, text, revision) =>
  ask("POST", `/api/staff/requests/${id}/answer`, { text, revision });

export async function save(attempt, { scores, deductions, comment, revision }) {
  const change = { scores, deductions, comment, revision, tab: settings.tab };
  const { ok, status, content } = await send("PUT", paper(attempt), change);
  if (status === CONFLICT) return { theirs: content };
  if (!ok) throw new Error(content.error);
  return { saved: content };
}
