// In a form with `data-arrange`, what `data-holds` names is moved to a `data-place`: by two taps or presses, or by dragging.

import { targetOf } from "./forms.js";

/** A pointer that moves less than this is a tap. */
const DRAG_FROM = 8;

/** @type {{ piece: HTMLElement, x: number, y: number, hasMoved: boolean } | null} */
let drag = null;
/** The click that ends a drag is no tap. */
let draggedAt = -Infinity;

/**
 * @param {HTMLElement} piece
 * @param {HTMLElement} place
 */
function movePiece(piece, place) {
  const form = place.closest("form");
  const from = form?.querySelector("[name=from]");
  const to = form?.querySelector("[name=to]");
  if (form?.contains(piece) && piece !== place && from instanceof HTMLInputElement && to instanceof HTMLInputElement) {
    from.value = piece.dataset.holds ?? "";
    to.value = place.dataset.place ?? "";
    form.requestSubmit();
  }
}

document.addEventListener("click", (event) => {
  const form = targetOf(event, "[data-arrange]");
  if (form === null || event.timeStamp - draggedAt < 50) {
    return;
  }
  const held = form.querySelector("[aria-pressed=true]");
  const tapped = targetOf(event, "[data-holds], [data-place]");
  held?.removeAttribute("aria-pressed");
  if (held instanceof HTMLElement && tapped?.dataset.place !== undefined) {
    movePiece(held, tapped);
  } else if (tapped !== held && tapped?.dataset.holds !== undefined) {
    tapped.ariaPressed = "true";
  }
});

document.addEventListener("pointerdown", (event) => {
  const piece = targetOf(event, "[data-arrange] [data-holds]");
  drag = piece === null ? null : { piece, x: event.clientX, y: event.clientY, hasMoved: false };
});

document.addEventListener("pointermove", (event) => {
  if (drag === null) {
    return;
  }
  const across = event.clientX - drag.x;
  const down = event.clientY - drag.y;
  drag.hasMoved ||= Math.hypot(across, down) > DRAG_FROM;
  if (drag.hasMoved) {
    drag.piece.classList.add("dragged");
    drag.piece.style.translate = `${across}px ${down}px`;
  }
});

/** @param {PointerEvent} event */
function endDrag(event) {
  if (drag?.hasMoved) {
    drag.piece.classList.remove("dragged");
    drag.piece.style.translate = "";
    draggedAt = event.timeStamp;
    const place = document.elementFromPoint(event.clientX, event.clientY)?.closest("[data-place]");
    if (event.type === "pointerup" && place instanceof HTMLElement) {
      movePiece(drag.piece, place);
    }
  }
  drag = null;
}

document.addEventListener("pointerup", endDrag);
document.addEventListener("pointercancel", endDrag);
