const browserZone = Intl.DateTimeFormat().resolvedOptions().timeZone;
for (const field of document.querySelectorAll("[data-browser-zone]")) {
  if (!field.options || [...field.options].some((option) => option.value === browserZone)) field.value = browserZone;
}

// Browsers have a clipboard only over HTTPS and on the machine itself.
for (const button of navigator.clipboard ? document.querySelectorAll("[data-copies]") : []) {
  button.hidden = false;
  button.addEventListener("click", () => navigator.clipboard.writeText(button.dataset.copies).then(() => (button.textContent = "Copied")));
}

// A large upload takes a while, and would otherwise look as if nothing happened.
for (const form of document.querySelectorAll("form[enctype]:not([data-upload-to], [hx-post])")) {
  form.addEventListener("submit", (event) => event.submitter?.setAttribute("aria-busy", "true"));
}

document.querySelector("[data-print]")?.addEventListener("click", () => print());

// A poll replaces the part of the page that `data-spares` names, so it waits while someone is typing there.
document.addEventListener("input", (event) => event.target.closest("form[method=post]")?.setAttribute("data-unsaved", ""));
document.addEventListener("htmx:confirm", (event) => {
  const replaced = event.target.dataset.spares && document.querySelector(event.target.dataset.spares);
  if (replaced?.querySelector("[data-unsaved], :is(textarea, input):focus")) event.preventDefault();
});

document.querySelector(".sections [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });

// A double click sends once.
let sentAt = -Infinity;
document.addEventListener("submit", (event) => {
  if (event.defaultPrevented || event.target.method !== "post") return;
  if (event.timeStamp - sentAt < 2000) event.preventDefault();
  sentAt = event.timeStamp;
});
