// Saving a table as it is shown: filtered and sorted. Each cell holds its text as each form must escape it.

// The name holds the dataset, the model if the page is of one, and the choices.
function download(section, suffix, href) {
  const { family, first, second } = Object.fromEntries(new FormData(document.getElementById("controls")));
  const parts = [document.body.dataset.stem, section.id, "family" in section.dataset ? "" : family, first, second];
  const stem = parts.filter(Boolean).join("-").replace(/[^\p{L}\p{N}_-]+/gu, "-");
  Object.assign(document.createElement("a"), { href, download: `${stem}.${suffix}` }).click();
}

const escapedFor = (form) => (cell) => cell.dataset[form] ?? textOf(cell);
const isRight = (header) => !header.classList.contains("text");
const isNumber = (cell, headers) => "numeric" in headers[cell.cellIndex].dataset && !headers.includes(cell);

function toCsv(rows) {
  const field = (cell) => (isNumber(cell, rows[0]) ? exactOf(cell) : escapedFor("csv")(cell));
  const quoted = (text) => (/[",]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
  const lines = rows.map((row) => `${row.map(field).map(quoted).join(",")}\n`);
  return ["\ufeff", ...lines]; // the byte order mark tells Excel that it is UTF-8
}

function toMarkdown(rows) {
  const [header, ...body] = rows.map((row) => row.map(escapedFor("md")));
  const rule = rows[0].map((cell) => (isRight(cell) ? "---:" : "---"));
  return [header, rule, ...body].map((line) => `| ${line.join(" | ")} |\n`);
}

for (const button of document.querySelectorAll("[data-export]")) {
  button.addEventListener("click", () => {
    const section = button.closest("section");
    const rows = [...section.querySelectorAll("tr:not([hidden])")].map((row) => [...row.cells]);
    const write = { csv: toCsv, md: toMarkdown }[button.dataset.export];
    const file = new Blob(write(rows), { type: "application/octet-stream" });
    download(section, button.dataset.export, URL.createObjectURL(file));
  });
}
