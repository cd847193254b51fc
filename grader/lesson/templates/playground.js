"use strict";

const WIDTH = 400, HEIGHT = 240, REACH = 4.5, TOP = 6;
const ACTIVATIONS = { relu: (z) => Math.max(z, 0), tanh: Math.tanh, none: (z) => z };

const across = (x) => (Math.max(-REACH, Math.min(REACH, x)) / REACH + 1) * WIDTH / 2;
const down = (y) => (1 - y / TOP) * HEIGHT / 2;
const shown = (value) => String(Number(value.toFixed(4))).replace("Infinity", "∞");
const breakpoint = (unit) => -unit.b1 / unit.w1;
const total = (values) => values.reduce((sum, value) => sum + value, 0);

function piecesOf(units, b2, activation) {
  if (activation === "tanh") return [];
  const bends = activation === "relu" ? units.map(breakpoint).filter(Number.isFinite) : [];
  const ends = [-Infinity, ...[...new Set(bends)].sort((a, b) => a - b), Infinity];
  return ends.slice(1).map((hi, index) => {
    const lo = ends[index];
    const isActive = (unit) => {
      if (activation === "none") return true;
      if (unit.w1 === 0) return unit.b1 > 0;
      return unit.w1 > 0 ? lo >= breakpoint(unit) : hi <= breakpoint(unit);
    };
    const active = units.filter(isActive);
    const slope = total(active.map((unit) => unit.w2 * unit.w1));
    const intercept = b2 + total(active.map((unit) => unit.w2 * unit.b1));
    return { lo, hi, active, slope, intercept };
  });
}

function formula({ slope, intercept }) {
  if (slope === 0) return shown(intercept);
  const term = `${shown(slope).replace(/^(-?)1$/, "$1")}x`;
  return intercept ? `${term} ${intercept < 0 ? "-" : "+"} ${shown(Math.abs(intercept))}` : term;
}

function picture(units, b2, activation, pieces) {
  const grid = Array.from({ length: 181 }, (_, step) => REACH * (step / 90 - 1));
  const corners = units.map(breakpoint).filter((x) => Math.abs(x) < REACH);
  const xs = [...grid, ...corners].sort((a, b) => a - b);
  const share = (unit, x) => unit.w2 * ACTIVATIONS[activation](unit.w1 * x + unit.b1);
  const curve = (kind, f) =>
    `<polyline class="${kind}" points="${xs.map((x) => `${across(x)},${down(f(x))}`).join(" ")}"/>`;
  const band = ({ lo, hi }) =>
    `<rect x="${across(lo)}" width="${across(hi) - across(lo)}" height="${HEIGHT}"/>`;
  return [
    ...pieces.filter((_, index) => index % 2).map(band),
    `<path d="M0 ${down(0)}H${WIDTH}M${across(0)} 0V${HEIGHT}"/>`,
    ...[-4, -3, -2, -1, 0, 1, 2, 3, 4].map((x) => `<text x="${across(x)}" y="${HEIGHT - 5}">${x}</text>`),
    ...[-4, -2, 0, 2, 4].map((y) => `<text x="10" y="${down(y) + 4}">${y}</text>`),
    ...units.map((unit) => curve(`share unit-${unit.number}`, (x) => share(unit, x))),
    curve("sum", (x) => b2 + total(units.map((unit) => share(unit, x)))),
  ].join("");
}

function setUp(playground) {
  const find = (selector) => playground.querySelector(selector);
  const form = find("form"), svg = find("svg");
  const fields = [...playground.querySelectorAll(".unit")].map((unit) => unit.elements);
  const handles = [...playground.querySelectorAll(".handle")];

  function draw() {
    const units = fields.map(({ w1, b1, w2 }, index) => (
      { number: index + 1, w1: +w1.value, b1: +b1.value, w2: +w2.value }
    ));
    const b2 = +form.elements.b2.value, activation = form.elements.activation.value;
    const pieces = piecesOf(units, b2, activation);
    find(".drawing").innerHTML = picture(units, b2, activation, pieces);
    units.forEach((unit, index) => {
      const x = breakpoint(unit);
      handles[index].style.display = Math.abs(x) <= REACH ? "" : "none";
      handles[index].setAttribute("transform", `translate(${across(x || 0)} ${down(0)})`);
    });
    for (const slider of form.querySelectorAll("input")) {
      slider.nextElementSibling.textContent = slider.value;
    }
    find("tbody").replaceChildren();
    for (const piece of pieces) {
      const row = find("tbody").insertRow();
      const active = piece.active.map((unit) => unit.number).join(", ") || "–";
      for (const text of [`${shown(piece.lo)} … ${shown(piece.hi)}`, active, formula(piece)]) {
        row.insertCell().textContent = text;
      }
    }
    find("table").hidden = !pieces.length;
    find(".smooth").hidden = pieces.length > 0;
  }

  handles.forEach((handle, index) => {
    handle.addEventListener("pointerdown", (event) => handle.setPointerCapture(event.pointerId));
    handle.addEventListener("pointermove", (event) => {
      if (!handle.hasPointerCapture(event.pointerId)) return;
      const box = svg.getBoundingClientRect();
      const x = (2 * (event.clientX - box.left) / box.width - 1) * REACH;
      fields[index].b1.value = -fields[index].w1.value * Math.max(-4, Math.min(4, x));
      draw();
    });
  });
  form.addEventListener("input", draw);
  form.addEventListener("reset", () => setTimeout(draw)); // the values change after the event
  draw();
}

document.querySelectorAll(".playground").forEach(setUp);
