"use strict";

// The button on a lesson's page that copies the command to adopt it.

const button = document.querySelector("[data-copy]");

/** Copy the command. If the browser refuses, select it for the visitor to copy. */
async function copyCommand() {
  const status = document.getElementById("copied");
  try {
    await navigator.clipboard.writeText(decodeURIComponent(button.dataset.copy));
    status.textContent = "Copied.";
  } catch {
    getSelection().selectAllChildren(document.getElementById("adopt"));
    status.textContent = "Selected: copy it with the keyboard.";
  }
}

// The button stays hidden where there is no clipboard, as on plain HTTP.
button.hidden = !navigator.clipboard;
button.addEventListener("click", copyCommand);
