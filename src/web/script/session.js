// Requests, one after another, and what their replies do to the page.

import { send } from "./hosts.js";
import { patch } from "./patch.js";

/** @import { PageReply, Reply } from "./hosts.js" */

const app = /** @type {HTMLElement} */ (document.getElementById("app"));
const trouble = /** @type {HTMLElement} */ (document.getElementById("trouble"));

/** @type {Promise<unknown>} */
let lastTurn = Promise.resolve();
let waiting = 0;
let isLoadingParts = false;
/** The address that each part was last loaded from, since the page was last drawn. @type {WeakMap<Element, string>} */
let loadedParts = new WeakMap();

/**
 * Runs a task after those before it. A failure is shown, and the page goes on.
 * @param {() => Promise<unknown>} task
 * @returns {Promise<unknown>}
 */
export function inTurn(task) {
  waiting += 1;
  app.ariaBusy = "true";
  lastTurn = lastTurn.then(task).catch(tellOfTrouble).finally(endTurn);
  return lastTurn;
}

function endTurn() {
  waiting -= 1;
  if (waiting === 0) {
    app.ariaBusy = "false";
    void loadParts();
  }
}

/** @param {unknown} error */
function tellOfTrouble(error) {
  trouble.textContent = error instanceof Error ? error.message : String(error);
}

/**
 * @typedef {object} Errand
 * @property {string | null} [form] An encoded form to send.
 * @property {Element | null} [into] Where a part goes.
 * @property {boolean} [replace] Whether the address takes the place of this one in the browser's history.
 */

/**
 * Asks the engine, and shows its reply. Call it in turn.
 * @param {string} address
 * @param {Errand} [errand]
 * @returns {Promise<Reply>}
 */
export async function request(address, { form = null, into = null, replace = false } = {}) {
  const reply = await send(address, form);
  trouble.textContent = "";
  if (reply.kind === "page") {
    showPage(reply, replace);
  } else if (reply.kind === "part" && into !== null) {
    redraw(into, reply.html);
  } else if (reply.kind === "download") {
    download(reply.name, reply.text);
  }
  return reply;
}

/** @returns {string | undefined} */
function currentView() {
  return app.querySelector("main")?.dataset.view;
}

/**
 * @param {PageReply} page
 * @param {boolean} replace
 */
function showPage(page, replace) {
  const view = currentView();
  redraw(app, page.html);
  loadedParts = new WeakMap();
  document.title = page.title;
  app.dataset.stamp = page.stamp;
  const isElsewhere = view !== undefined && currentView() !== view;
  if (isElsewhere && !replace) {
    history.pushState(null, "", page.address);
  } else if (new URL(page.address, location.href).href !== location.href) {
    // Safari throws if this is called a hundred times in quick succession.
    history.replaceState(null, "", page.address);
  }
  if (isElsewhere) {
    scrollTo(0, 0);
    app.querySelector("main")?.focus({ preventScroll: true });
  }
}

/**
 * Patches an element. The focus goes to a new `data-focus`, or else stays as near as it can to where it was.
 * @param {Element} element
 * @param {string} html
 */
function redraw(element, html) {
  const around = [];
  for (let holder = document.activeElement; holder !== null; holder = holder.parentElement) {
    around.push(holder);
  }
  const known = [...element.querySelectorAll("[data-focus]")];
  patch(element, html);
  const asking = [...element.querySelectorAll("[data-focus]")].find((candidate) => !known.includes(candidate));
  if (asking instanceof HTMLElement) {
    asking.focus();
  } else if (document.activeElement === document.body) {
    const nearest = around.find((holder) => holder.isConnected && holder.hasAttribute("tabindex"));
    /** @type {HTMLElement | undefined} */ (nearest)?.focus({ preventScroll: true });
  }
  element.dispatchEvent(new Event("patched", { bubbles: true }));
}

/**
 * @param {string} name
 * @param {BlobPart} text
 */
export function download(name, text) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** @returns {HTMLElement | undefined} */
function nextPart() {
  const parts = /** @type {NodeListOf<HTMLElement>} */ (app.querySelectorAll("[data-load]"));
  return [...parts].find((part) => loadedParts.get(part) !== part.dataset.load);
}

/** Fills each `data-load` from its address, while nothing else is waiting. A reply that the page has outrun is dropped. */
export async function loadParts() {
  if (isLoadingParts) {
    return;
  }
  isLoadingParts = true;
  for (let part = nextPart(); part !== undefined && waiting === 0; part = nextPart()) {
    const loaded = loadedParts;
    const address = part.dataset.load ?? "";
    loaded.set(part, address);
    part.ariaBusy = "true";
    const reply = await send(address, null).catch(tellOfTrouble);
    if (reply?.kind === "part" && loaded === loadedParts && part.dataset.load === address) {
      redraw(part, reply.html);
    }
    part.ariaBusy = null;
  }
  isLoadingParts = false;
}

/** Draws the page again if something else has changed its files. */
export async function lookForChanges() {
  const stamp = app.dataset.stamp;
  if (document.hidden || waiting > 0 || !stamp) {
    return;
  }
  const reply = await send(`?since=${stamp}`, null).catch(tellOfTrouble);
  if (reply?.kind === "check" && reply.changed && waiting === 0 && stamp === app.dataset.stamp) {
    await inTurn(() => request(location.search, { replace: true }));
  }
}
