// Figures are drawn as they come into sight, from a specification and the columns and styles that it names.

const pieces = { ...window.sharedColumns, ...JSON.parse(document.getElementById("columns").textContent) };
const drawings = new Map();
const scriptsLoaded = new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));
const DOTS_PER_INCH = 300;
let figureFilter = {};
let drawnFor = "";

function columnOf(key) {
  const { labels, codes } = pieces[key];
  return labels ? codes.map((code) => labels[code]) : pieces[key];
}

function rowsOf(keys) {
  const columns = Object.entries(keys).map(([field, key]) => [field, columnOf(key)]);
  const rows = columns[0][1].map((_, at) => Object.fromEntries(columns.map(([field, values]) => [field, values[at]])));
  const tests = Object.entries(figureFilter).filter(([field, wanted]) => wanted && field in keys);
  return rows.filter((row) => tests.every(([field, wanted]) => row[field] === wanted));
}

function specOf(section) {
  const spec = JSON.parse(section.querySelector("script").textContent, (name, value) => {
    if (name === "mark" || name === "encoding") return structuredClone(pieces[value]);
    return value?.columnKeys ? { values: rowsOf(value.columnKeys) } : value;
  });
  if (figureFilter.first) spec.title.text = figureFilter.first;
  return spec;
}

async function embed(place, spec, config = {}) {
  await scriptsLoaded;
  const options = { mode: "vega-lite", renderer: "svg", actions: false, config: figureTheme };
  const { view } = await vegaEmbed(place, { ...spec, config }, options);
  return view;
}

async function embedFitted(section) {
  const place = section.querySelector(".figure");
  const room = place.clientWidth;
  const excess = () => Number(place.querySelector("svg").getAttribute("width")) - room;
  let spec = specOf(section);
  const isNarrow = panelsOf(spec).some((panel) => panel.width + 2 * AXIS_ROOM > room);
  let view = isNarrow ? null : await embed(place, spec);
  if (isNarrow || excess() > 0) {
    view?.finalize();
    spec = stacked(spec, room);
    view = await embed(place, spec, NARROW_THEME);
  }
  if (excess() > 0) {
    view.finalize();
    view = await embed(place, narrowed(spec, excess()), NARROW_THEME);
  }
  place.dataset.drawn = "";
  return view;
}

// A figure is redrawn only once its last drawing has ended, since both would write to one place.
function draw(section) {
  const last = drawings.get(section);
  if (last?.drawnFor === drawnFor) return last.view;
  const view = Promise.resolve(last?.view).then((old) => old?.finalize()).then(() => embedFitted(section));
  drawings.set(section, { view, drawnFor });
  return view;
}

const inSight = new IntersectionObserver(
  (entries) => entries.filter((entry) => entry.isIntersecting).forEach((entry) => draw(entry.target)),
  { rootMargin: "300px" },
);

// Keeps only the rows whose fields have these values, in the figures that have those fields.
function filterFigures(filter) {
  figureFilter = filter;
  drawnFor = JSON.stringify([filter, document.body.clientWidth]);
  inSight.disconnect();
  for (const section of document.querySelectorAll("section:has(.figure)")) inSight.observe(section);
}
addEventListener("resize", () => filterFigures(figureFilter));

// The browser's own Save as PDF keeps a figure as vectors, on a page of its size.
function printAlone(svg) {
  const sheet = Object.assign(document.createElement("div"), { id: "sheet" });
  const size = ["width", "height"].map((side) => `${Number(svg.getAttribute(side)) + 2}px`).join(" ");
  sheet.append(svg.cloneNode(true));
  sheet.appendChild(document.createElement("style")).textContent = `@page { size: ${size}; margin: 0 }`;
  document.body.prepend(sheet);
  addEventListener("afterprint", () => sheet.remove(), { once: true });
  print();
}

// At its full size, whatever the screen.
async function save(section, format) {
  const place = document.createElement("div");
  const view = await embed(place, specOf(section));
  if (format === "pdf") printAlone(place.querySelector("svg"));
  else download(section, format, await view.toImageURL(format, format === "png" ? DOTS_PER_INCH / 72 : 1));
  view.finalize();
}

for (const button of document.querySelectorAll("[data-save]")) {
  button.addEventListener("click", () => save(button.closest("section"), button.dataset.save));
}
