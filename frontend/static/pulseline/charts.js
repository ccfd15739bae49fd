const axis = { gridcolor: "#8a94a32e", zerolinecolor: "#8a94a3", zeroline: false, automargin: true };
// This runs before Plotly, which takes most of a second to start, so that the first figure is fetched meanwhile.
const started = new Promise((resolve) => document.addEventListener("DOMContentLoaded", resolve));

function theme() {
  const style = getComputedStyle(document.body);
  return {
    layout: {
      font: { color: style.color, family: style.fontFamily, size: 12 },
      paper_bgcolor: "transparent",
      plot_bgcolor: "transparent",
      margin: { l: 8, r: 8, t: 8, b: 8 },
      legend: { orientation: "h", x: 0, y: 1.02, yanchor: "bottom", traceorder: "normal" },
      showlegend: true,
      hovermode: "x unified",
      hoverlabel: { bgcolor: style.backgroundColor },
      // On a touch screen, a chart that zooms on a drag would trap the page's scrolling.
      dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom",
      xaxis: axis,
      yaxis: { ...axis, tickformat: ",~f" },
    },
  };
}

async function plot(element) {
  const address = element.dataset.figure;
  const { data, layout } = await (await fetch(address)).json();
  await started;
  if (address !== element.dataset.figure) return;
  element.removeAttribute("aria-busy");
  const kept = { template: theme(), uirevision: "zoom survives a refresh" };
  const edits = { shapePosition: "moves" in element.dataset };
  const doubleClick = "selects" in element.dataset ? false : "reset+autosize";
  await Plotly.react(element, data, { ...kept, ...layout }, { responsive: true, displayModeBar: false, showTips: false, edits, doubleClick });
}

function redraw(element, parameters) {
  const address = new URL(element.dataset.figure, location);
  for (const [name, value] of Object.entries(parameters)) address.searchParams.set(name, value);
  element.dataset.figure = address;
  plot(element);
}

// The chart's lines are at minutes, and each has a field of the form.
function sendMove(element, changes) {
  const number = Object.keys(changes)[0]?.match(/^shapes\[(\d)\]/)?.[1];
  if (!number) return;
  const form = document.querySelector(element.dataset.moves);
  const { x0, x1 } = element.layout.shapes[number];
  const seconds = Math.max(Math.round(30 * (x0 + x1)), 0);
  const clock = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  form.querySelectorAll("input[type=text]")[number].value = clock;
  form.requestSubmit();
}

function refresh(element) {
  const again = () => element.isConnected && Promise.allSettled([plot(element)]).then(() => refresh(element));
  if (element.dataset.everyS) setTimeout(again, 1000 * element.dataset.everyS);
}

async function draw(element) {
  try {
    await plot(element);
    element.on?.("plotly_click", ({ points }) => points[0].customdata && location.assign(points[0].customdata));
    element.on?.("plotly_relayout", (changes) => sendMove(element, changes));
    element.dispatchEvent(new Event("drawn"));
    refresh(element);
  } catch (error) {
    element.removeAttribute("aria-busy");
    element.textContent = "This chart could not be loaded. Reload the page to try again.";
    throw error;
  }
}

for (const input of document.querySelectorAll("[data-redraws]")) {
  input.addEventListener("change", () => redraw(document.querySelector(input.dataset.redraws), { [input.name]: input.value }));
}

// In turn, so that the first can be used while the others are drawn.
async function drawNew() {
  const charts = [...document.querySelectorAll("[data-figure]:not([data-drawn])")];
  for (const chart of charts) {
    const heading = chart.previousElementSibling?.closest("h3") ?? chart.closest("article")?.querySelector("h2");
    Object.assign(chart, { role: "img", ariaLabel: `Chart: ${heading?.textContent ?? document.title}`, ariaBusy: "true" });
    chart.dataset.drawn = "";
  }
  for (const chart of charts) await draw(chart).catch(reportError);
}

drawNew();
document.addEventListener("htmx:afterSettle", drawNew);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => document.querySelectorAll(".js-plotly-plot").forEach(plot));
