// The files of a published page: those that it came with, under those in the browser's storage. All are in base64.

const PREFIX = "rulesmith:";
/** What is stored for a published file that has been deleted. It is not base64. */
const DELETED = "-";

/** What the browser would not store. It lasts as long as the tab. @type {Map<string, string>} */
const unstored = new Map();

/**
 * A change to a published file is kept under a digest of that file, so that a new edition is not hidden by it.
 * @param {Record<string, string>} published
 * @param {string} path
 * @returns {string}
 */
function storageKey(published, path) {
  const original = Object.hasOwn(published, path) ? published[path] : "";
  let digest = 0;
  for (let at = 0; at < original.length; at += 1) {
    digest = (Math.imul(digest, 31) + original.charCodeAt(at)) >>> 0;
  }
  return `${PREFIX}${digest}:${path}`;
}

/** @param {string} key */
function pathIn(key) {
  return key.slice(key.indexOf(":", PREFIX.length) + 1);
}

function warnOfStorage() {
  document.getElementById("no-storage")?.removeAttribute("hidden");
}

/** @returns {[string, string][]} */
function storedEntries() {
  try {
    return [...Object.entries(localStorage), ...unstored];
  } catch {
    warnOfStorage();
    return [...unstored];
  }
}

/**
 * @param {Record<string, string>} published
 * @returns {Map<string, string>}
 */
export function storedFiles(published) {
  const files = new Map(Object.entries(published));
  for (const [key, text] of storedEntries()) {
    const path = pathIn(key);
    if (key !== storageKey(published, path)) {
      continue;
    }
    if (text === DELETED) {
      files.delete(path);
    } else {
      files.set(path, text);
    }
  }
  return files;
}

/**
 * The changes that were made to other editions of the published files, and that this edition does not have.
 * @param {Record<string, string>} published
 * @returns {{ path: string, text: string, discard: () => void }[]}
 */
export function outdatedFiles(published) {
  const all = storedEntries().filter(([key, text]) => key.startsWith(PREFIX) && text !== DELETED);
  return all
    .map(([key, text]) => ({ key, text, path: pathIn(key), discard: () => localStorage.removeItem(key) }))
    .filter(({ key, text, path }) => Object.hasOwn(published, path) && key !== storageKey(published, path) && text !== published[path]);
}

/**
 * @param {Record<string, string>} published
 * @param {string} path
 * @param {string | null} text
 */
export function storeFile(published, path, text) {
  const key = storageKey(published, path);
  try {
    localStorage.setItem(key, text ?? DELETED);
    unstored.delete(key);
  } catch {
    unstored.set(key, text ?? DELETED);
    warnOfStorage();
  }
}

addEventListener("beforeunload", (event) => {
  if (unstored.size > 0) {
    event.preventDefault();
  }
});
