document.documentElement.classList.add("scripted");

for (const button of document.querySelectorAll("[data-unfold]")) {
  button.addEventListener("click", () => {
    for (const branch of document.querySelectorAll(".sg-tree details details")) {
      branch.open = button.dataset.unfold === "all";
    }
    document.querySelector(".sg-tree details").open = true;
  });
}

for (const button of document.querySelectorAll("[data-sql]")) {
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(JSON.parse(button.dataset.sql));
      button.textContent = "Copied";
    } catch {
      // Some pages get no clipboard, so the reader's own shortcut has to do it.
      getSelection().selectAllChildren(button.previousElementSibling);
      button.textContent = "Press Ctrl+C";
    }
    setTimeout(() => (button.textContent = "Copy SQL"), 2000);
  });
}

// In a notebook's frame, a link to a section would load the notebook's own address.
for (const link of document.querySelectorAll("nav a")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    const section = document.querySelector(link.hash);
    section.tabIndex = -1;
    section.focus({ preventScroll: true });
    section.scrollIntoView();
  });
}

// Paper cannot be unfolded. The style sheet does the same, but only in newer browsers.
addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll("details:not([open])");
  const show = (open) => folded.forEach((details) => (details.open = open));
  show(true);
  addEventListener("afterprint", () => show(false), { once: true });
});
