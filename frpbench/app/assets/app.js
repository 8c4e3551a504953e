// An answer names the texts that it belongs to. It is old as soon as a field differs, even if the server has stopped.
function markOldAnswers() {
  for (const answer of document.querySelectorAll(".named")) {
    const texts = JSON.parse(answer.dataset.for);
    const differs = ([name, text]) => (document.querySelector(`input[name="${CSS.escape(name)}"]`)?.value.trim() ?? text) !== text;
    answer.toggleAttribute("data-old", texts === null || Object.entries(texts).some(differs));
  }
  if (printIsWaiting) printWhenAnswered();
}

let printIsWaiting = false;

function printWhenAnswered() {
  const button = document.querySelector(".print"); // a refusal has none, and so ends the wait
  const isReady = document.querySelector(".printed.named:not([data-old]) > *");
  printIsWaiting = Boolean(button && !isReady);
  button?.toggleAttribute("data-waiting", printIsWaiting);
  if (button && isReady) print();
}

addEventListener("input", markOldAnswers, true);
new MutationObserver(markOldAnswers).observe(document.body, { childList: true, subtree: true, attributeFilter: ["data-for"] });

// The first bad cell may be far down its sheet.
new MutationObserver(() => {
  for (const sheet of document.querySelectorAll(".cells:not([data-placed]):has(.bad)")) {
    const cell = sheet.querySelector(".bad");
    sheet.dataset.placed = "";
    sheet.scrollTo(cell.offsetLeft - sheet.clientWidth / 2, cell.offsetTop - sheet.clientHeight / 2);
  }
}).observe(document.body, { childList: true, subtree: true });
