"use strict";

// The button stays hidden where there is no clipboard, as on plain HTTP.
const button = document.querySelector("[data-copy]");
button.hidden = !navigator.clipboard;
button.addEventListener("click", async () => {
  const status = document.getElementById("copied");
  try {
    await navigator.clipboard.writeText(decodeURIComponent(button.dataset.copy));
    status.textContent = "Copied.";
  } catch {
    getSelection().selectAllChildren(document.getElementById("adopt"));
    status.textContent = "Selected: copy it with the keyboard.";
  }
});
