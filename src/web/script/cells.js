// The cells of the workbench's forms, and its long work.
//
//   data-cell              on a form: it says what its field held when typing began, so that a clash is seen
//   data-put-back="PLACE"  on a button: puts that cell back
//   data-again="ADDRESS"   in a part: the address of its next piece of work

import { targetOf } from "./forms.js";
import { inTurn, request } from "./session.js";

/** What each field that is being typed in held at first. @type {WeakMap<Element, string>} */
const firstTexts = new WeakMap();

/**
 * Sends a change to the rules, after those that are waiting.
 * @param {[string, string][]} fields
 * @returns {Promise<unknown>}
 */
export function changeRules(fields) {
  const address = location.search;
  return inTurn(() => request(address, { form: new URLSearchParams(fields).toString() }));
}

document.addEventListener("input", (event) => {
  const form = targetOf(event, "[data-cell]");
  const field = event.target;
  if (form !== null && !firstTexts.has(form) && (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement)) {
    firstTexts.set(form, field.defaultValue);
  }
});

document.addEventListener("formdata", (event) => {
  const form = targetOf(event, "[data-cell]");
  const first = form === null ? undefined : firstTexts.get(form);
  if (form !== null && first !== undefined) {
    /** @type {FormDataEvent} */ (event).formData.set("was", first);
    firstTexts.delete(form);
  }
});

/**
 * A browser does not count a completion as typing, so it may tell of no change when the field is left.
 * @param {Event} event
 */
function sendCompleted(event) {
  const field = event.target;
  const isField = field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement;
  if (isField && field.form?.getAttribute("data-live") === "" && field.hasAttribute("data-completed")) {
    field.dispatchEvent(new Event("change", { bubbles: true }));
  }
}

document.addEventListener("completed", (event) => targetOf(event, "[data-assist]")?.toggleAttribute("data-completed", true));
document.addEventListener("change", (event) => targetOf(event, "[data-completed]")?.removeAttribute("data-completed"));
document.addEventListener("focusout", sendCompleted);

// A box that holds a list or a formula is there to wrap it. Enter saves it, and only Shift-Enter starts a line.
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !event.shiftKey) {
    const box = targetOf(event, "[data-cell] textarea[data-assist]");
    if (box !== null) {
      event.preventDefault();
      box.blur();
      box.focus();
    }
    sendCompleted(event);
  }
});

document.addEventListener("click", (event) => {
  const place = targetOf(event, "[data-put-back]")?.dataset.putBack;
  if (place !== undefined) {
    void changeRules([
      ["do", "put-back"],
      ["at", place],
    ]);
  }
});

document.addEventListener("patched", (event) => {
  const part = event.target;
  if (part instanceof HTMLElement && part.hasAttribute("data-load")) {
    part.dataset.load = part.querySelector(":scope > [data-again]")?.getAttribute("data-again") ?? part.dataset.load;
  }
});
