// Gathers dragged and chosen files and folders into the form's one field, with their paths.

const byId = (id) => document.getElementById(id);
const drop = byId("drop");
const field = document.querySelector("input[name=files]");
const chosen = new Map(); // by path

// What tools leave in a folder. The server would ignore it, but it could fill the upload.
const isClutter = (name) => /^(\..*|__pycache__|node_modules)$/.test(name);
const marksEnvironment = (name) => name === "pyvenv.cfg" || name === "conda-meta";

async function* walk(entry, path) {
  if (entry.isFile) {
    yield [path, await new Promise((resolve, reject) => entry.file(resolve, reject))];
    return;
  }
  const reader = entry.createReader();
  const next = () => new Promise((resolve, reject) => reader.readEntries(resolve, reject));
  const children = [];
  for (let batch = await next(); batch.length; batch = await next()) children.push(...batch);
  if (path && children.some((each) => marksEnvironment(each.name))) return;
  for (const child of children.filter((each) => !isClutter(each.name))) {
    yield* walk(child, path ? `${path}/${child.name}` : child.name);
  }
}

function inFolder(files) {
  const pairs = Array.from(files, (file) => [file.webkitRelativePath.split("/").slice(1), file]);
  const environments = new Set();
  for (const [parts] of pairs) {
    const at = parts.findIndex(marksEnvironment);
    if (at > 0) environments.add(parts.slice(0, at).join("/"));
  }
  const isLeftOut = (part, at, parts) =>
    isClutter(part) || environments.has(parts.slice(0, at).join("/"));
  const wanted = pairs.filter(([parts]) => !parts.some(isLeftOut));
  return wanted.map(([parts, file]) => [parts.join("/"), file]);
}

const loose = (files) => Array.from(files, (file) => [file.name, file]);

async function dropped(transfer) {
  const entries = Array.from(transfer.items, (item) => item.webkitGetAsEntry()).filter(Boolean);
  if (!entries.length) return loose(transfer.files);
  const isOneFolder = entries.length === 1 && entries[0].isDirectory;
  const found = [];
  for (const entry of entries) {
    for await (const pair of walk(entry, isOneFolder ? "" : entry.name)) {
      if (found.push(pair) > drop.dataset.mostFiles) return found;
    }
  }
  return found;
}

function add(pairs) {
  const files = [...new Map([...chosen, ...pairs]).values()];
  const bytes = files.reduce((sum, file) => sum + file.size, 0);
  const fits = files.length <= drop.dataset.mostFiles && bytes <= drop.dataset.mostBytes;
  byId("too-much").hidden = fits;
  byId("unreadable").hidden = true;
  if (fits) for (const [path, file] of pairs) chosen.set(path, file);
  show();
}

function show() {
  const transfer = new DataTransfer();
  for (const [path, file] of chosen) transfer.items.add(new File([file], path));
  field.files = transfer.files;
  byId("chosen").replaceChildren(...[...chosen.keys()].sort().map(row));
  byId("send").disabled = !chosen.size;
  byId("sending").hidden = true;
}

function row(path) {
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const { remove: word } = drop.dataset;
  const remove = make("button", { type: "button", className: "link end", textContent: word });
  remove.ariaLabel = `${word} ${path}`;
  remove.addEventListener("click", () => {
    chosen.delete(path);
    show();
    byId("choose-files").focus();
  });
  const item = make("li");
  item.append(make("code", { textContent: path }), remove);
  return item;
}

function startAgain() {
  chosen.clear();
  show();
  byId("unreadable").hidden = false;
}

function choose(webkitdirectory) {
  const picker = document.createElement("input");
  Object.assign(picker, { type: "file", multiple: true, webkitdirectory });
  picker.addEventListener("change", () => add((webkitdirectory ? inFolder : loose)(picker.files)));
  picker.click();
}

// A browser cannot send a file that was saved again after it was chosen, and does not say why.
async function send(event) {
  event.preventDefault();
  byId("send").disabled = true;
  byId("sending").hidden = false;
  try {
    await Promise.all([...chosen.values()].map((file) => file.slice(0, 1).arrayBuffer()));
  } catch {
    return startAgain();
  }
  field.form.submit();
}

if (drop) {
  byId("plain-field").hidden = true;
  drop.hidden = false;
  field.addEventListener("change", () => add(loose(field.files)));
  field.form.addEventListener("submit", send);
  byId("choose-files").addEventListener("click", () => choose(false));
  byId("choose-folder").addEventListener("click", () => choose(true));
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  // The whole page takes a drop: a near miss would otherwise open the file in its place.
  document.addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    drop.classList.add("over");
  });
  document.addEventListener("dragleave", () => drop.classList.remove("over"));
  document.addEventListener("drop", async (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    drop.classList.remove("over");
    await dropped(event.dataTransfer).then(add, startAgain);
    byId("send").focus();
  });
  addEventListener("pageshow", show); // also on coming back from a refusal
}
