const panes = [...document.querySelectorAll(".pane")];
const byLine = new Map(panes.map((pane) => [pane, Object.groupBy(pane.querySelectorAll("[data-line]"), (element) => element.dataset.line)]));
const lastLine = document.querySelectorAll("#plan .row").length;
let litElements = [];
let picked = 0;
let repeats = 0;

// A kernel that several layers share is listed once, with the lines of the first.
function ofLine(pane, line) {
  const standIns = pane.closest("#loops, #code") ? listedAs[line] ?? [] : [];
  return [line, ...standIns].flatMap((listed) => byLine.get(pane)[listed] ?? []);
}

const hottest = Math.max(...Object.values(heat ?? {}));
for (const [line, share] of Object.entries(heat ?? {})) {
  for (const element of panes.flatMap((pane) => ofLine(pane, line))) element.style.setProperty("--heat", share / hottest);
}

function pick(line, clickedPane) {
  repeats = line === picked ? repeats + 1 : 0;
  picked = line;
  for (const element of litElements) element.classList.remove("lit");
  litElements = [];
  for (const pane of panes) {
    const elements = ofLine(pane, line);
    for (const element of elements) element.classList.add("lit");
    litElements = litElements.concat(elements);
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
