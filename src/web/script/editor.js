// The workbench's text editor: a clear text box over lines that the engine has coloured.
//
// Each save names the version that it was typed over. If the file has moved on, the engine refuses, and the reader chooses.

import { closeAssist, isAssisted, openAssist } from "./assist.js";
import { targetOf } from "./forms.js";
import { send } from "./hosts.js";
import { patch } from "./patch.js";
import { inTurn } from "./session.js";

/**
 * @typedef {object} Editing
 * @property {HTMLElement} root
 * @property {HTMLTextAreaElement} box
 * @property {string} version The file as it was last seen.
 * @property {string} saved The text of that version.
 * @property {string[]} painted The text of each coloured line.
 * @property {boolean} isWaiting Whether a request is in the queue and not yet sent.
 * @property {{ version: string, text: string } | null} clash What the file holds, while the reader has yet to choose.
 */

/** @type {Editing | null} */
let editing = null;

/**
 * @param {Editing} editor
 * @param {string} selector
 */
function inEditor(editor, selector) {
  return /** @type {HTMLElement} */ (editor.root.querySelector(selector));
}

/**
 * How many lines two texts share at the start, and how many more at the end.
 * @param {string[]} old
 * @param {string[]} lines
 */
function sharedLines(old, lines) {
  const shorter = Math.min(old.length, lines.length);
  let head = 0;
  let tail = 0;
  while (head < shorter && old[head] === lines[head]) {
    head += 1;
  }
  while (head + tail < shorter && old.at(-1 - tail) === lines.at(-1 - tail)) {
    tail += 1;
  }
  return { head, tail };
}

/**
 * The lines that went, with a minus, and those that came, with a plus.
 * @param {string} before
 * @param {string} after
 * @returns {string}
 */
function changedLines(before, after) {
  const old = before.split("\n");
  const lines = after.split("\n");
  const { head, tail } = sharedLines(old, lines);
  const gone = old.slice(head, old.length - tail);
  const come = lines.slice(head, lines.length - tail);
  return [
    `From line ${head + 1}:`,
    ...gone.filter((line) => !come.includes(line)).map((line) => `− ${line}`),
    ...come.filter((line) => !gone.includes(line)).map((line) => `+ ${line}`),
  ].join("\n");
}

/**
 * Shows the lines that differ at once, without colour.
 * @param {Editing} editor
 */
function paintPlainly(editor) {
  const lines = editor.box.value.split("\n");
  const { head, tail } = sharedLines(editor.painted, lines);
  const layer = inEditor(editor, ".painted");
  const shown = [...layer.children];
  for (const line of lines.slice(head, lines.length - tail)) {
    layer.insertBefore(Object.assign(document.createElement("div"), { textContent: line }), shown[head] ?? null);
  }
  for (const stale of shown.slice(head, shown.length - tail)) {
    stale.remove();
  }
  editor.painted = lines;
}

/**
 * Saves what has been typed. If nothing has, it takes in what the file holds.
 * @param {Editing} editor
 * @param {Record<string, string>} [more]
 */
function exchangeText(editor, more = {}) {
  if (editor.isWaiting || editor.clash !== null) {
    return;
  }
  editor.isWaiting = true;
  void inTurn(async () => {
    editor.isWaiting = false;
    if (editor.clash !== null) {
      return;
    }
    const text = editor.box.value;
    const form = text === editor.saved ? null : new URLSearchParams({ do: "rewrite-rules", text, version: editor.version, ...more });
    const reply = await send(`${editor.root.dataset.editor}&part=rule-text`, form?.toString() ?? null);
    if (reply.kind === "part") {
      takeReply(editor, text, reply.html);
    }
  });
}

/**
 * @param {Editing} editor
 * @param {string} sent What the box held when the engine was asked.
 * @param {string} html
 */
function takeReply(editor, sent, html) {
  const holder = Object.assign(document.createElement("template"), { innerHTML: html }).content;
  const reply = /** @type {HTMLElement | null} */ (holder.querySelector("[data-version]"));
  const version = reply?.dataset.version ?? "";
  const text = holder.querySelector("textarea")?.value ?? sent;
  patch(inEditor(editor, ".findings"), holder.querySelector("section")?.innerHTML ?? html);
  if (reply?.hasAttribute("data-clash")) {
    editor.clash = { version, text };
    inEditor(editor, ".clash pre").textContent = changedLines(editor.saved, text);
    inEditor(editor, ".clash").hidden = false;
    inEditor(editor, ".clash").scrollIntoView({ block: "center" });
  } else if (reply !== null && !reply.hasAttribute("data-refused") && (text === sent || editor.box.value === sent)) {
    Object.assign(editor, { version, saved: text });
    editor.root.dataset.version = version;
    if (editor.box.value === sent) {
      showText(editor, text, holder.querySelector("pre")?.innerHTML ?? "");
    }
  }
  inEditor(editor, ".saving").textContent = editor.box.value === editor.saved ? "Saved" : "Not saved";
}

/**
 * @param {Editing} editor
 * @param {string} text
 * @param {string} lines
 */
function showText(editor, text, lines) {
  const { box, root } = editor;
  if (box.value !== text) {
    const cursor = box.selectionStart;
    box.value = text;
    box.setSelectionRange(cursor, cursor);
  }
  patch(inEditor(editor, ".painted"), lines);
  editor.painted = text.split("\n");
  if (box.readOnly && root.dataset.line) {
    selectPlace(editor, root.dataset);
  }
  box.readOnly = false;
}

/**
 * @param {Editing} editor
 * @param {DOMStringMap} place
 */
function selectPlace(editor, { line, column = "0", length = "0" }) {
  const above = editor.painted.slice(0, Number(line) - 1);
  const start = above.reduce((total, text) => total + text.length + 1, Number(column));
  editor.box.focus({ preventScroll: true });
  editor.box.setSelectionRange(start, start + Number(length));
  inEditor(editor, ".painted").children[above.length]?.scrollIntoView({ block: "center" });
}

/** @param {Editing} editor */
function offerInText(editor) {
  openAssist(editor.box, `${editor.root.dataset.editor}&part=assist-text`, () => {
    const above = editor.box.value.slice(0, editor.box.selectionEnd).split("\n");
    const line = inEditor(editor, ".painted").children[above.length - 1].getBoundingClientRect();
    const letter = Number.parseFloat(getComputedStyle(editor.box).fontSize) * 0.6;
    return new DOMRect(line.left + letter * ((above.at(-1)?.length ?? 0) + 4), line.top, 0, line.height);
  });
}

/**
 * @param {Editing} editor
 * @param {string | undefined} winner
 */
function settleClash(editor, winner) {
  const { clash } = editor;
  if (clash !== null) {
    Object.assign(editor, { version: clash.version, saved: clash.text, clash: null });
    inEditor(editor, ".clash").hidden = true;
    editor.box.value = winner === "mine" ? editor.box.value : clash.text;
    editor.box.focus();
    exchangeText(editor, { replacing: "yes" });
  }
}

function followPage() {
  const root = /** @type {HTMLElement | null} */ (document.querySelector("[data-editor]"));
  const box = root?.querySelector("textarea");
  if (root && box && editing?.root !== root) {
    editing = { root, box, version: "", saved: "", painted: [], isWaiting: false, clash: null };
  }
  if (editing?.root === root && (editing.version !== root.dataset.version || editing.box.value !== editing.saved)) {
    exchangeText(editing);
  }
}

document.addEventListener("patched", (event) => event.target === document.getElementById("app") && followPage());
document.addEventListener("DOMContentLoaded", followPage);

document.addEventListener("input", (event) => {
  if (editing !== null && event.target === editing.box) {
    paintPlainly(editing);
    inEditor(editing, ".saving").textContent = editing.clash === null ? "Saving…" : "Not saved";
    exchangeText(editing);
    const isInWord = /[\w.]/.test(editing.box.value[editing.box.selectionEnd - 1] ?? "");
    if (isAssisted(editing.box) && event.isTrusted && isInWord) {
      offerInText(editing);
    } else {
      closeAssist();
    }
  }
});

document.addEventListener("keydown", (event) => {
  if (editing !== null && event.target === editing.box && event.ctrlKey && event.key === " ") {
    event.preventDefault();
    offerInText(editing);
  }
});

document.addEventListener("click", (event) => {
  const button = targetOf(event, "[data-editor] button");
  if (editing === null || button === null) {
    return;
  }
  if (button.dataset.settle !== undefined) {
    settleClash(editing, button.dataset.settle);
  } else if (editing.box.value === editing.saved) {
    selectPlace(editing, button.parentElement?.dataset ?? {});
    if (button.dataset.fix !== undefined) {
      editing.box.setRangeText(button.dataset.fix);
      editing.box.dispatchEvent(new Event("input", { bubbles: true }));
    }
  }
});

// What is not saved is only here, so leaving it is asked about.
addEventListener("beforeunload", (event) => editing?.root.isConnected && editing.box.value !== editing.saved && event.preventDefault());
document.addEventListener(
  "click",
  (event) => {
    const isLeaving = editing?.root.isConnected && editing.clash !== null && targetOf(event, "a[href^='?']") !== null;
    if (isLeaving && !confirm("Your text is not saved. Leave it?")) {
      event.preventDefault();
      event.stopPropagation();
    }
  },
  true,
);
