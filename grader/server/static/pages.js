// Small conveniences. Every page but the review page works without them.

for (const form of document.querySelectorAll("form[data-confirm]")) {
  form.addEventListener("submit", (event) => {
    if (!confirm(form.dataset.confirm)) event.preventDefault();
  });
}

// The browser's own history keeps what was typed into a form.
for (const link of document.querySelectorAll("a[data-back]")) {
  link.addEventListener("click", (event) => {
    if (!document.referrer || history.length < 2) return;
    event.preventDefault();
    history.back();
  });
}

// It would also put old choices into a form that has changed since, and so undo a colleague's work.
addEventListener("pageshow", () => {
  const fields = Array.from(document.querySelectorAll("input[name=seen]"));
  if (!fields.length) return;
  const before = history.state?.seen;
  fields.forEach(({ form, value }, at) => before && before[at] !== value && form.reset());
  history.replaceState({ seen: fields.map(({ value }) => value) }, "");
});

// The review page keeps its place in the address's fragment, so this leaves that alone.
document.querySelector("a.skip").addEventListener("click", (event) => {
  event.preventDefault();
  document.getElementById("content").focus();
});

const zone = document.querySelector("input[name=zone]");
if (zone) zone.defaultValue ||= Intl.DateTimeFormat().resolvedOptions().timeZone;

// The server shows students their times in this zone.
const ownZone = encodeURIComponent(Intl.DateTimeFormat().resolvedOptions().timeZone);
document.cookie = `grade_zone=${ownZone}; Path=/; Max-Age=31536000; SameSite=Lax`;

// An element with `data-refresh` is fetched afresh after that many seconds, and 0 ends it.
// The rest of the page keeps its focus, and the files that were chosen.
function refreshLater() {
  const live = document.querySelectorAll("[data-refresh]:not([data-refresh='0'])");
  const seconds = Math.min(...Array.from(live, (each) => each.dataset.refresh));
  if (live.length) setTimeout(() => refresh(live).finally(refreshLater), 1000 * seconds);
}

async function refresh(live) {
  if (document.hidden) return;
  const response = await fetch(`${location.pathname}?refresh=1`).catch(() => null);
  if (!response?.ok) return; // the server may be restarting
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const old of live) {
    const fresh = page.getElementById(old.id);
    old.dataset.refresh = fresh?.dataset.refresh ?? 0;
    if (fresh && fresh.innerHTML !== old.innerHTML) old.replaceChildren(...fresh.childNodes);
  }
}

refreshLater();
