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

const zone = document.querySelector("input[name=zone]");
if (zone) zone.value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
