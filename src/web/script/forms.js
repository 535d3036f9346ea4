// Links and forms go to the engine, and not to a new document.
//
//   data-into="ID"     on a link or a form: the reply is a part, for that element
//   data-live          on a form: it is sent when a field changes; with "input", as it is typed in
//   data-precious      on a form: leaving it half typed needs a yes
//   data-repeats       on a button or a link: each click of a double click counts
//   data-print         on a button: prints the page

import { inTurn, request } from "./session.js";

const TYPING_PAUSE = 120;

/** @type {WeakMap<HTMLFormElement, number>} */
const typingTimers = new WeakMap();
/** How often each form has been sent, so that typing which has been overtaken is skipped. @type {WeakMap<HTMLFormElement, number>} */
const sendings = new WeakMap();

/** The forms that have been typed in since they were last sent. @type {WeakSet<HTMLFormElement>} */
const unsent = new WeakSet();

/**
 * @param {string} selector
 * @returns {boolean}
 */
function hasUnsent(selector) {
  return [...document.forms].some((form) => unsent.has(form) && form.matches(selector));
}

/**
 * @param {Event} event
 * @param {string} selector
 * @returns {HTMLElement | null}
 */
export function targetOf(event, selector) {
  return event.target instanceof Element ? event.target.closest(selector) : null;
}

/**
 * @param {Element} element
 * @returns {Element | null}
 */
function partOf(element) {
  return document.getElementById(element.getAttribute("data-into") ?? "");
}

/**
 * A file goes as its name, a slash, and its bytes in base64.
 * @param {FormDataEntryValue} value
 * @returns {Promise<string>}
 */
function fieldText(value) {
  if (typeof value === "string") {
    return Promise.resolve(value);
  }
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(`${value.name}/${String(reader.result).split(",")[1] ?? ""}`);
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(value);
  });
}

/**
 * @param {FormData} data
 * @returns {Promise<string>}
 */
async function encodeForm(data) {
  const fields = new URLSearchParams();
  for (const [name, value] of data) {
    fields.append(name, await fieldText(value));
  }
  return fields.toString();
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} submitter
 */
function sendForm(form, submitter) {
  const data = new FormData(form, submitter);
  const isPost = (submitter?.getAttribute("formmethod") ?? form.getAttribute("method")) === "post";
  const address = submitter?.getAttribute("formaction") ?? form.getAttribute("action") ?? location.search;
  const live = form.getAttribute("data-live");
  const sending = (sendings.get(form) ?? 0) + 1;
  sendings.set(form, sending);
  unsent.delete(form);
  clearTimeout(typingTimers.get(form));
  void inTurn(async () => {
    if (live === "input" && submitter === null && sendings.get(form) !== sending) {
      return;
    }
    const fields = await encodeForm(data);
    const into = partOf(form);
    const reply = await (isPost ? request(address, { form: fields, into }) : request(`?${fields}`, { into }));
    // A form that was taken shows what the engine now holds, unless more has been typed into it since.
    if (isPost && live !== "input" && reply.kind === "page" && !reply.refused && !unsent.has(form)) {
      HTMLFormElement.prototype.reset.call(form);
    }
  });
}

/**
 * @param {Event} event
 * @returns {HTMLFormElement | null}
 */
function formOf(event) {
  return event.target !== null && "form" in event.target && event.target.form instanceof HTMLFormElement ? event.target.form : null;
}

document.addEventListener("submit", (event) => {
  event.preventDefault();
  const form = event.target;
  // Enter in a live field has been sent already, as a change.
  if (form instanceof HTMLFormElement && (event.submitter !== null || form.getAttribute("data-live") !== "")) {
    sendForm(form, event.submitter);
  }
});

document.addEventListener("change", (event) => {
  const form = formOf(event);
  if (form?.getAttribute("data-live") === "") {
    sendForm(form, null);
  }
});

document.addEventListener("input", (event) => {
  const form = formOf(event);
  if (form !== null) {
    unsent.add(form);
  }
  if (form?.getAttribute("data-live") === "input") {
    clearTimeout(typingTimers.get(form));
    typingTimers.set(form, window.setTimeout(sendForm, TYPING_PAUSE, form, null));
  }
});

addEventListener("beforeunload", (event) => {
  if (hasUnsent("[data-precious], [data-live][method=post]")) {
    event.preventDefault();
  }
});

document.addEventListener("click", (event) => {
  // A double click means one press.
  if (event.detail > 1 && targetOf(event, "form button:not([type=button], [data-repeats], #undo, #redo), a[href^='?']:not([data-repeats])") !== null) {
    event.preventDefault();
    return;
  }
  const link = targetOf(event, "a[href^='?']");
  if (link !== null && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    if (hasUnsent("[data-precious]") && !confirm("What you have typed is not saved. Leave it?")) {
      return;
    }
    const address = link.getAttribute("href") ?? "";
    const into = partOf(link);
    void inTurn(() => request(address, { into }));
  }
  if (targetOf(event, "[data-print]") !== null) {
    print();
  }
});

// Ctrl-Z and Ctrl-Shift-Z press the page's own buttons, outside fields.
document.addEventListener("keydown", (event) => {
  if ((event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "z" && targetOf(event, "input, textarea") === null) {
    event.preventDefault();
    document.getElementById(event.shiftKey ? "redo" : "undo")?.click();
  }
});
