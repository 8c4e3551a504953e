// The choices of a page live in its address, and pass on to the other pages of the same dataset.
// The first page gets none and gives none, and a link that makes choices of its own keeps just those.

const controls = document.getElementById("controls");
const { folder } = document.body.dataset;
const datasetLinks = folder ? document.querySelectorAll(`a[href^="${folder}"][href$=".html"]`) : [];

function choose(name, value) {
  const state = new URLSearchParams(location.hash.slice(1));
  state.set(name, value);
  history.replaceState(null, "", `#${state}`);
  applyChoices();
}

// A choice that this page does not offer, such as a family that it lacks, gives way to the default.
function setControls(state) {
  controls.reset();
  for (const select of controls.elements) {
    const wanted = state.get(select.name);
    if ([...select.options].some((option) => option.value === wanted)) select.value = wanted;
  }
  return Object.fromEntries(new FormData(controls));
}

// Whether a table or figure of models has no row with this value. A ranking stays, to show that.
function lacks(section, field, value) {
  const keys = [...(section.querySelector("script")?.textContent ?? "").matchAll(`"${field}":"(.*?)"`)];
  const rows = [...section.querySelectorAll(`table:not(.ranking) tr[data-${field}]`)];
  const values = [...keys.flatMap(([, key]) => columnOf(key)), ...rows.map((row) => row.dataset[field])];
  return values.length > 0 && !values.includes(value);
}

function applyChoices() {
  const state = new URLSearchParams(location.hash.slice(1));
  const chosen = setControls(state);
  for (const part of document.querySelectorAll("[data-protocol]")) {
    const differs = (name) => name in chosen && name in part.dataset && part.dataset[name] !== chosen[name];
    const isOtherProtocol = "protocol" in chosen && !part.dataset.protocol.split(" ").includes(chosen.protocol);
    const isEmptied = ["family", "first"].some((field) => chosen[field] && lacks(part, field, chosen[field]));
    part.hidden = isOtherProtocol || differs("kind") || differs("on") || differs("family") || isEmptied;
  }
  for (const badge of document.querySelectorAll("[data-of-all-tests]")) badge.hidden = !chosen.kind;
  for (const row of document.querySelectorAll("tr[data-family]")) {
    const isOther = "first" in chosen && ![chosen.first, chosen.second].includes(row.dataset.model);
    row.hidden = isOther || (Boolean(chosen.family) && row.dataset.family !== chosen.family);
  }
  for (const table of document.querySelectorAll("table[data-name]")) sortTable(table, state.get(sortKey(table)));
  if ("first" in chosen) document.getElementById("comparison").textContent = comparison(chosen);
  for (const link of datasetLinks) link.hash = state;
  filterFigures({ family: chosen.family, first: chosen.first });
}

controls.addEventListener("change", ({ target }) => choose(target.name, target.value));
for (const header of document.querySelectorAll("th[data-column]")) {
  const sign = () => (header.getAttribute("aria-sort") === "ascending" ? "desc." : "asc.");
  header.addEventListener("click", () => choose(sortKey(header.closest("table")), sign() + header.dataset.column));
}
addEventListener("hashchange", applyChoices);
addEventListener("pageshow", applyChoices);
applyChoices();
