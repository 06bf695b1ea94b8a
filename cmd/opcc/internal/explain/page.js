const panes = [...document.querySelectorAll(".pane")];
const ofLine = (root, line) => [...root.querySelectorAll(`[data-line="${line}"]`)];
const lastLine = document.querySelectorAll("#plan .row").length;
let picked = 0;
let repeats = 0;

const hottest = Math.max(...Object.values(heat ?? {}));
for (const [line, share] of Object.entries(heat ?? {})) {
  for (const element of ofLine(document, line)) element.style.setProperty("--heat", share / hottest);
}

function pick(line, clickedPane) {
  repeats = line === picked ? repeats + 1 : 0;
  picked = line;
  for (const element of document.querySelectorAll(".lit")) element.classList.remove("lit");
  for (const pane of panes) {
    const elements = ofLine(pane, line);
    for (const element of elements) element.classList.add("lit");
    const stretches = elements.filter((element) => !element.previousElementSibling?.classList.contains("lit"));
    if (pane !== clickedPane && stretches.length > 0) reveal(pane, stretches[repeats % stretches.length]);
  }
}

function reveal(pane, element) {
  pane.scrollTop += element.getBoundingClientRect().top - pane.getBoundingClientRect().top - pane.clientHeight / 3;
}

document.addEventListener("click", (event) => {
  const element = event.target.closest("[data-line]");
  if (element) pick(Number(element.dataset.line), element.closest(".pane"));
});

document.addEventListener("keydown", (event) => {
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (!step) return;
  event.preventDefault();
  pick(Math.min(Math.max(picked + step, 1), lastLine));
});
