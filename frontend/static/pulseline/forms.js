const browserZone = Intl.DateTimeFormat().resolvedOptions().timeZone;
for (const select of document.querySelectorAll("select[data-browser-zone]")) {
  if ([...select.options].some((option) => option.value === browserZone)) select.value = browserZone;
}

// A large upload takes a while, and would otherwise look as if nothing happened.
for (const form of document.querySelectorAll("form[enctype]:not([data-upload-to], [hx-post])")) {
  form.addEventListener("submit", (event) => event.submitter?.setAttribute("aria-busy", "true"));
}

document.querySelector("[data-print]")?.addEventListener("click", () => print());
