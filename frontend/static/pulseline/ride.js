// One selection links the ride's chart, its interval figures and its route.
const selection = document.querySelector("#window");
const linked = document.querySelector("[data-selects]");
const route = document.querySelector(".route svg");
const places = route?.querySelector(".road").getAttribute("points").split(" ") ?? [];
const minutes = route?.dataset.minutes.split(" ").map(Number) ?? [];

function select(start, end) {
  selection.elements.start.value = start;
  selection.elements.end.value = end;
  selection.requestSubmit();
}

function follow() {
  const [start, end] = [selection.elements.start.value, selection.elements.end.value];
  redraw(linked, { start, end });
  const chosen = places.filter((_, at) => (start || end) && minutes[at] >= start && minutes[at] <= (end || Infinity));
  route?.querySelector(".chosen").setAttribute("points", chosen.join(" "));
}

function point(minute) {
  const place = places[minutes.findIndex((at) => at >= minute)];
  const cursor = route?.querySelector(".cursor");
  cursor?.setAttribute("visibility", place ? "visible" : "hidden");
  if (place) cursor.setAttribute("transform", `translate(${place})`);
}

selection?.addEventListener("submit", follow);
linked?.addEventListener("drawn", () => {
  linked.on("plotly_relayout", ({ "xaxis.range[0]": start, "xaxis.range[1]": end }) => {
    if (end !== undefined && start !== undefined) select(Math.max(start, 0).toFixed(2), Math.max(end, 0).toFixed(2));
  });
  linked.on("plotly_doubleclick", () => select("", ""));
  linked.on("plotly_hover", ({ points }) => point(points[0].x));
  linked.on("plotly_unhover", () => point(Infinity));
});
for (const button of document.querySelectorAll("[data-window]")) {
  button.disabled = !selection;
  button.addEventListener("click", () => {
    select(...button.dataset.window.split(" "));
    selection.scrollIntoView({ block: "nearest" });
  });
}
