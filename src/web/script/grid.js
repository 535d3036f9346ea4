// A grid of the workbench as a spreadsheet: moving among its cells, typing in one, copying and pasting.

import { changeRules } from "./cells.js";
import { targetOf } from "./forms.js";

const PAGE_OF_ROWS = 15;
/** How far each key moves: down, and across. @type {Record<string, [number, number]>} */
const GRID_MOVES = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  PageUp: [-PAGE_OF_ROWS, 0],
  PageDown: [PAGE_OF_ROWS, 0],
  Home: [0, -Infinity],
  End: [0, Infinity],
};

/** The cell that the editor is on, and what it held. @type {{ cell: HTMLTableCellElement, text: string, isSure: boolean } | null} */
let edited = null;
/** The cells that show what was typed, while the engine has yet to answer. @type {WeakSet<Element>} */
const unconfirmed = new WeakSet();

/**
 * @param {Event} event
 * @returns {HTMLTableCellElement | null}
 */
function cellOf(event) {
  return /** @type {HTMLTableCellElement | null} */ (targetOf(event, ".grid tbody :is(td, th)"));
}

/** @param {HTMLTableCellElement} cell */
function rowOf(cell) {
  return /** @type {HTMLTableRowElement} */ (cell.parentElement);
}

/**
 * The headings from a cell's own on.
 * @param {HTMLTableCellElement} cell
 * @returns {HTMLElement[]}
 */
function columnsFrom(cell) {
  return /** @type {HTMLElement[]} */ ([...(cell.closest("table")?.querySelectorAll(".columns th") ?? [])]).slice(cell.cellIndex);
}

/** @param {HTMLTableCellElement} cell */
function rowsAround(cell) {
  return /** @type {HTMLTableSectionElement} */ (rowOf(cell).parentElement).rows;
}

/** @param {HTMLTableCellElement} cell */
function placeOf(cell) {
  return `${rowOf(cell).dataset.at}/${columnsFrom(cell)[0].dataset.keys}`;
}

/**
 * @param {HTMLTableCellElement} cell
 * @param {[number, number]} move
 */
function moveFrom(cell, [down, across]) {
  const rows = rowsAround(cell);
  const { cells } = rows[Math.min(Math.max(rowOf(cell).sectionRowIndex + down, 0), rows.length - 1)];
  const next = cells[Math.min(Math.max(cell.cellIndex + across, 0), cells.length - 1)];
  next.focus({ preventScroll: true });
  next.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function cellEditor() {
  const box = /** @type {HTMLFormElement} */ (document.getElementById("cell-editor"));
  return { box, input: /** @type {HTMLInputElement} */ (box.querySelector("input")), note: /** @type {HTMLElement} */ (box.querySelector("p")) };
}

function placeEditor() {
  if (edited !== null) {
    const { box } = cellEditor();
    const { left, top, width } = edited.cell.getBoundingClientRect();
    const room = document.documentElement.clientWidth;
    box.style.width = `${Math.min(Math.max(width, 130, edited.text.length * 9 + 30), 620, room - 8)}px`;
    box.style.left = `${Math.max(4, Math.min(left, room - box.offsetWidth - 4))}px`;
    box.style.top = `${top}px`;
  }
}

/**
 * What is typed next replaces the text.
 * @param {HTMLTableCellElement} cell
 */
function openCell(cell) {
  const { box, input, note } = cellEditor();
  const column = columnsFrom(cell)[0];
  edited = { cell, text: (cell.textContent ?? "").replaceAll(/\s*\n\s*/g, " "), isSure: !unconfirmed.has(cell) };
  input.value = edited.text;
  input.placeholder = cell.dataset.default ?? "";
  input.ariaLabel = [rowOf(cell).cells[0].firstChild?.textContent, column.dataset.group, column.textContent].filter(Boolean).join(", ");
  input.dataset.assist = placeOf(cell);
  input.className = column.classList.contains("formula") ? "code" : "";
  note.hidden = cell.dataset.was === undefined;
  note.children[0].textContent = cell.title;
  note.children[1].setAttribute("data-put-back", placeOf(cell));
  box.hidden = false;
  placeEditor();
  input.select();
  input.focus({ preventScroll: true });
}

/**
 * Opens the cell of an edit that was held back, with what was typed.
 * @param {FormData} held
 */
function reopenCell(held) {
  const place = String(held.get("at"));
  const row = [...document.querySelectorAll(".grid tbody tr")].find((one) => place.startsWith(`${one.getAttribute("data-at")}/`));
  const cell = [...(row?.querySelectorAll("td") ?? [])].find((one) => placeOf(one) === place);
  if (cell !== undefined) {
    moveFrom(cell, [0, 0]);
    openCell(cell);
    cellEditor().input.value = String(held.get("text"));
    cellEditor().input.dispatchEvent(new Event("input", { bubbles: true }));
  }
}

/**
 * @param {HTMLTableCellElement} cell
 * @param {string} text
 * @param {string | null} was
 */
function saveCell(cell, text, was) {
  /** @type {[string, string][]} */
  const fields = Object.entries({ do: "set-cell", at: placeOf(cell), text, ...(was === null ? {} : { was }) });
  cell.textContent = text;
  unconfirmed.add(cell);
  void changeRules(fields).then(() => unconfirmed.delete(cell));
}

/**
 * @param {"save" | "forget"} fate
 * @param {[number, number] | null} move Where the focus goes, unless it has gone already.
 */
function closeCell(fate, move) {
  const closing = edited;
  edited = null;
  if (closing === null) {
    return;
  }
  const { box, input } = cellEditor();
  if (fate === "save" && input.value !== closing.text && closing.cell.isConnected) {
    saveCell(closing.cell, input.value, closing.isSure ? closing.text : null);
  }
  if (move !== null && closing.cell.isConnected) {
    moveFrom(closing.cell, move);
  }
  box.hidden = true;
}

/**
 * @param {KeyboardEvent} event
 * @param {HTMLTableCellElement} cell
 */
function pressInGrid(event, cell) {
  const link = cell.querySelector("a");
  if (Object.hasOwn(GRID_MOVES, event.key)) {
    moveFrom(cell, GRID_MOVES[event.key]);
  } else if (link !== null && event.key === "Enter") {
    link.click();
  } else if (link !== null) {
    return;
  } else if (event.key === "Delete" || event.key === "Backspace") {
    saveCell(cell, "", null);
  } else if (event.key === "Enter" || event.key === "F2") {
    openCell(cell);
  } else {
    if ([...event.key].length === 1 || event.key === "Dead" || event.key === "Process") {
      openCell(cell);
    }
    return;
  }
  event.preventDefault();
}

/** @param {KeyboardEvent} event */
function pressInEditor(event) {
  const { input, note } = cellEditor();
  const step = event.shiftKey ? -1 : 1;
  if (event.key === "Escape") {
    closeCell("forget", [0, 0]);
  } else if (event.target !== input || event.isComposing) {
    return;
  } else if (event.key === "Enter") {
    closeCell("save", [step, 0]);
  } else if (event.key === "Tab" && (note.hidden || step < 0 || input.value !== edited?.text)) {
    closeCell("save", [0, step]);
  } else {
    return;
  }
  event.preventDefault();
}

/**
 * @param {HTMLTableCellElement} cell
 * @param {string} block
 */
function pasteBlock(cell, block) {
  const first = rowOf(cell).sectionRowIndex;
  const rows = [...rowsAround(cell)].slice(first, first + block.split("\n").length);
  /** @type {[string, string][]} */
  const fields = Object.entries({ do: "paste-cells", block });
  for (const row of rows) {
    fields.push(["row", row.dataset.at ?? ""]);
  }
  for (const column of columnsFrom(cell)) {
    fields.push(["column", column.dataset.keys ?? "name"]);
  }
  void changeRules(fields);
}

document.addEventListener("keydown", (event) => {
  const cell = cellOf(event);
  if (cell !== null && !event.ctrlKey && !event.metaKey && !event.altKey) {
    pressInGrid(event, cell);
  } else if (targetOf(event, "#cell-editor") !== null) {
    pressInEditor(event);
  }
});

document.addEventListener("click", (event) => {
  const cell = cellOf(event);
  if (cell !== null && cell.querySelector("a") === null) {
    openCell(cell);
  } else if (targetOf(event, "#cell-editor [data-put-back]") !== null) {
    closeCell("forget", [0, 0]);
  } else if (event.target instanceof HTMLButtonElement && event.target.form !== null && event.target.hasAttribute("data-correct")) {
    reopenCell(new FormData(event.target.form));
    event.target.closest(".held")?.remove();
  }
});

// Where a cell holds one word, picking it is all there is to do.
document.addEventListener("completed", () => edited?.cell.matches(".one, .flag") && closeCell("save", [0, 0]));

// Safari gives a button no focus, which would close the editor before its button is clicked.
document.addEventListener("mousedown", (event) => targetOf(event, "#cell-editor button") !== null && event.preventDefault());

document.addEventListener("focusout", (event) => {
  const box = targetOf(event, "#cell-editor");
  if (box !== null && document.hasFocus() && !(event.relatedTarget instanceof Node && box.contains(event.relatedTarget))) {
    closeCell("save", null);
  }
});

// A phone's keyboard sends the form, and no key.
document.addEventListener(
  "submit",
  (event) => {
    if (targetOf(event, "#cell-editor") !== null) {
      event.preventDefault();
      event.stopPropagation();
      closeCell("save", [1, 0]);
    }
  },
  true,
);

// A cell that has the focus is not what a browser aims these two at.
document.addEventListener("copy", (event) => {
  if (document.activeElement?.matches(".grid tbody :is(td, th)") && !getSelection()?.toString()) {
    event.clipboardData?.setData("text/plain", document.activeElement.firstChild?.textContent ?? "");
    event.preventDefault();
  }
});

document.addEventListener("paste", (event) => {
  const block = event.clipboardData?.getData("text/plain") ?? "";
  const focused = document.activeElement;
  const isInGrid = focused instanceof HTMLTableCellElement && focused.matches(".grid tbody *");
  const cell = isInGrid ? focused : /[\t\n]/.test(block.trimEnd()) ? edited?.cell : undefined;
  if (cell !== undefined && block !== "") {
    event.preventDefault();
    closeCell("forget", [0, 0]);
    pasteBlock(cell, block);
  }
});

document.addEventListener("scroll", placeEditor, true);
document.addEventListener("patched", () => {
  if (edited?.cell.isConnected === false) {
    edited = null;
    document.getElementById("cell-editor")?.toggleAttribute("hidden", true);
  }
  placeEditor();
});

// The errors of an edit must not cover what is to be corrected.
document.addEventListener("patched", (event) => {
  const held = event.target === document.getElementById("app") ? document.querySelector(".held") : null;
  const form = document.activeElement?.closest(".leaf form");
  if (held && form) {
    scrollBy(0, Math.max(0, form.getBoundingClientRect().bottom + 16 - held.getBoundingClientRect().top));
  }
});
