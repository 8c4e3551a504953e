// Buttons that jump and that copy.

// An anchor would take the place of the choices in the address.
for (const button of document.querySelectorAll("[data-go-to]")) {
  button.addEventListener("click", () => {
    const target = document.getElementById(button.dataset.goTo);
    target.scrollIntoView();
    target.focus({ preventScroll: true });
  });
}

// The text is selected too, for a page that the browser does not let write to the clipboard.
for (const button of document.querySelectorAll("[data-copy]")) {
  button.addEventListener("click", async () => {
    const source = document.getElementById(button.dataset.copy);
    getSelection().selectAllChildren(source);
    button.textContent = "Now press Ctrl+C";
    await navigator.clipboard.writeText(source.textContent);
    button.textContent = "Copied";
  });
}
