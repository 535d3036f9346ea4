// Completions, and a formula's result, under the field that is being typed in.
//
//   data-assist="PLACE"    on a field: the engine is asked about it as it is typed in

import { targetOf } from "./forms.js";
import { send } from "./hosts.js";

/** @typedef {HTMLInputElement | HTMLTextAreaElement} Field */

/** The field that the popup is for, and what it sits under. @type {{ field: Field, address: string, under: () => DOMRect } | null} */
let assisted = null;
let isAskingForHelp = false;

/** @returns {HTMLElement | null} */
function assistPopup() {
  return document.getElementById("assist");
}

/**
 * The address of a part about the rules that are open.
 * @param {Record<string, string>} fields
 * @returns {string}
 */
export function benchPart(fields) {
  return `${document.getElementById("floating")?.dataset.parts}&${new URLSearchParams(fields)}`;
}

/**
 * Puts something under a rectangle, or over it if there is more room there, and inside the window.
 * @param {HTMLElement} element
 * @param {DOMRect} near
 */
function placeUnder(element, near) {
  const below = innerHeight - near.bottom;
  const isAbove = below < element.offsetHeight && near.top > below;
  element.style.top = `${isAbove ? near.top - element.offsetHeight - 3 : near.bottom + 3}px`;
  element.style.left = `${Math.max(4, Math.min(near.left, document.documentElement.clientWidth - element.offsetWidth - 4))}px`;
}

export function closeAssist() {
  assisted?.field.removeAttribute("aria-activedescendant");
  assisted = null;
  assistPopup()?.toggleAttribute("hidden", true);
}

/** @param {Field} field */
export function isAssisted(field) {
  return assisted?.field === field;
}

/**
 * @param {Field} field
 * @param {string} address
 * @param {() => DOMRect} under
 */
export function openAssist(field, address, under) {
  assisted = { field, address, under };
  field.removeAttribute("aria-activedescendant");
  assistPopup()?.querySelector("[aria-selected]")?.removeAttribute("aria-selected");
  if (!isAskingForHelp) {
    isAskingForHelp = true;
    void askForHelp()
      .catch(closeAssist)
      .finally(() => (isAskingForHelp = false));
  }
}

/** One question is out at a time. An answer that typing has overtaken is dropped, and the question is put again. */
async function askForHelp() {
  for (let asked = assisted; asked !== null; asked = assisted) {
    const { value, selectionEnd } = asked.field;
    const form = new URLSearchParams({ before: value.slice(0, selectionEnd ?? 0), after: value.slice(selectionEnd ?? 0) });
    const reply = await send(asked.address, form.toString());
    const popup = assistPopup();
    if (asked === assisted) {
      if (reply.kind === "part" && popup !== null) {
        popup.innerHTML = reply.html;
        popup.dataset.text = value;
        popup.hidden = popup.childElementCount === 0;
        placeUnder(popup, asked.under());
      }
      return;
    }
  }
}

/** @param {HTMLElement} offer */
function takeOffer(offer) {
  const field = assisted?.field;
  const { start, end } = offer.parentElement?.dataset ?? {};
  if (field !== undefined && field.value === assistPopup()?.dataset.text) {
    field.setRangeText(offer.dataset.text ?? "", Number(start), Number(end), "end");
    field.dispatchEvent(new Event("input", { bubbles: true }));
    field.dispatchEvent(new Event("completed", { bubbles: true }));
  }
}

/** @param {Event} event */
function assistField(event) {
  const field = targetOf(event, "[data-assist]");
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) {
    const box = field.closest(".cell-editor") ?? field;
    openAssist(field, benchPart({ part: "assist", at: field.dataset.assist ?? "" }), () => box.getBoundingClientRect());
  }
}

/**
 * Says whether the key was for the popup.
 * @param {string} key
 * @param {Field} field
 * @param {HTMLElement} popup
 * @returns {boolean}
 */
function pressInAssist(key, field, popup) {
  const offers = [...popup.querySelectorAll("li")];
  const at = offers.findIndex((offer) => offer.ariaSelected === "true");
  if (offers.length > 0 && (key === "ArrowDown" || key === "ArrowUp")) {
    const next = offers.at(key === "ArrowDown" ? (at + 1) % offers.length : Math.max(at, 0) - 1) ?? offers[0];
    offers[at]?.removeAttribute("aria-selected");
    next.ariaSelected = "true";
    next.scrollIntoView({ block: "nearest" });
    field.setAttribute("aria-activedescendant", next.id);
    return true;
  }
  if (at >= 0 && (key === "Enter" || key === "Tab")) {
    takeOffer(offers[at]);
    return true;
  }
  if (key === "Escape") {
    closeAssist();
  }
  return false;
}

document.addEventListener("focusin", assistField);
document.addEventListener("input", assistField);
document.addEventListener("focusout", closeAssist);
document.addEventListener("change", closeAssist);

document.addEventListener(
  "keydown",
  (event) => {
    const popup = assistPopup();
    if (assisted !== null && popup?.hidden === false && pressInAssist(event.key, assisted.field, popup)) {
      event.preventDefault();
      event.stopPropagation();
    }
  },
  true,
);

// The field keeps the focus while an offer is clicked.
document.addEventListener("mousedown", (event) => {
  if (targetOf(event, "#assist") !== null) {
    event.preventDefault();
    const offer = targetOf(event, "li");
    if (offer !== null) {
      takeOffer(offer);
    }
  }
});

document.addEventListener(
  "scroll",
  () => {
    const popup = assistPopup();
    if (assisted !== null && popup !== null) {
      placeUnder(popup, assisted.under());
    }
  },
  true,
);
