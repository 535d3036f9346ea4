// A tap on a figure of the sheet asks the engine about it, and shows the answer in a popup.

import { targetOf } from "./forms.js";
import { inTurn, request } from "./session.js";

const FIGURES = "[data-figures] :is([data-explain], [data-roll])";

/** @param {HTMLElement} figure */
function askAbout(figure) {
  const asked = new URLSearchParams({ explain: figure.dataset.explain ?? "", roll: figure.dataset.roll ?? "" });
  const address = `${figure.closest("[data-figures]")?.getAttribute("data-figures")}&${asked}`;
  void inTurn(async () => {
    const popup = document.getElementById("figure");
    await request(address, { into: popup });
    popup?.togglePopover(true);
  });
}

document.addEventListener("click", (event) => {
  const figure = targetOf(event, FIGURES);
  if (figure !== null) {
    askAbout(figure);
  }
  targetOf(event, "[data-dismiss]")?.parentElement?.remove();
});

document.addEventListener("keydown", (event) => {
  const figure = targetOf(event, FIGURES);
  if (figure !== null && (event.key === "Enter" || event.key === " ")) {
    event.preventDefault();
    askAbout(figure);
  }
});
