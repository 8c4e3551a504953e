// Sorting and scrolling a table. Cells with no value go last either way.

const firstOrder = new Map([...document.querySelectorAll("tbody")].map((body) => [body, [...body.rows]]));

// The tables of each protocol share a name, and so their order.
const sortKey = (table) => `sort-${table.dataset.name.split("-")[0]}`;
const textOf = (cell) => cell.dataset.text ?? cell.textContent;
// A cell states its number only where its text is not that number.
const exactOf = (cell) => cell.dataset.number ?? textOf(cell);

// `order` is such as "desc.MAPE". One that names no column restores the first order.
function sortTable(table, order) {
  const [body] = table.tBodies;
  const headers = [...table.tHead.rows[0].cells];
  const header = headers.find(({ dataset }) => [`asc.${dataset.column}`, `desc.${dataset.column}`].includes(order));
  if (!header && !table.querySelector("[aria-sort]")) return;
  for (const other of headers) other.removeAttribute("aria-sort");
  if (!header) return body.append(...firstOrder.get(body));

  const sign = order.startsWith("asc") ? 1 : -1;
  header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const keyed = firstOrder.get(body).map((row) => {
    const text = exactOf(row.cells[header.cellIndex]);
    return { row, text, blank: text === "", value: header.classList.contains("text") ? NaN : Number(text) };
  });
  const compare = (a, b) => a.value - b.value || a.text.localeCompare(b.text, "en", { numeric: true });
  keyed.sort((a, b) => a.blank - b.blank || sign * compare(a, b));
  body.append(...keyed.map(({ row }) => row));
}

// A table that fits scrolls with the page. A wider one scrolls in its own box, which the keyboard can then reach.
const widths = new ResizeObserver((entries) => {
  for (const box of entries.map(({ target }) => target.closest(".grid"))) {
    const fits = box.firstElementChild.offsetWidth <= box.offsetWidth;
    box.classList.toggle("fits", fits);
    box.tabIndex = fits ? -1 : 0;
  }
});
for (const part of document.querySelectorAll(".grid, .grid > table")) widths.observe(part);
