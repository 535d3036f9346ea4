// The files of a published page: those that it came with, under those in the browser's storage. All are in base64.

const PREFIX = "rulesmith:";
/** Under this, an edition notes which changes to other editions it need not tell of again. */
const SEEN = "rulesmith-seen:";
/** What is stored for a published file that has been deleted. It is not base64. */
const DELETED = "-";

/** What the browser would not store. It lasts as long as the tab. @type {Map<string, string>} */
const unstored = new Map();

/** @param {string} text */
function digestOf(text) {
  let digest = 0;
  for (let at = 0; at < text.length; at += 1) {
    digest = (Math.imul(digest, 31) + text.charCodeAt(at)) >>> 0;
  }
  return String(digest);
}

/**
 * A change to a published file is kept under a digest of that file, so that a new edition is not hidden by it.
 * @param {Record<string, string>} published
 * @param {string} path
 * @returns {string}
 */
function storageKey(published, path) {
  return `${PREFIX}${digestOf(Object.hasOwn(published, path) ? published[path] : "")}:${path}`;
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
 * They are never deleted: a browser may give one storage to unrelated pages, and one of those may still use them.
 * @param {Record<string, string>} published
 * @returns {{ path: string, text: string, dismiss: () => void }[]}
 */
export function outdatedFiles(published) {
  const stored = new Map(storedEntries());
  const outdated = [];
  for (const [key, text] of stored) {
    const path = pathIn(key);
    const ownKey = storageKey(published, path);
    const seenKey = `${SEEN}${ownKey} ${key}`;
    const isOfAnother = key.startsWith(PREFIX) && Object.hasOwn(published, path) && key !== ownKey;
    if (isOfAnother && text !== DELETED && text !== published[path] && stored.get(seenKey) !== digestOf(text)) {
      outdated.push({ path, text, dismiss: () => store(seenKey, digestOf(text)) });
    }
  }
  return outdated;
}

/**
 * @param {Record<string, string>} published
 * @param {string} path
 * @param {string | null} text
 */
export function storeFile(published, path, text) {
  store(storageKey(published, path), text ?? DELETED);
}

/**
 * @param {string} key
 * @param {string} text
 */
function store(key, text) {
  try {
    localStorage.setItem(key, text);
    unstored.delete(key);
  } catch {
    unstored.set(key, text);
    warnOfStorage();
  }
}

addEventListener("beforeunload", (event) => {
  if (unstored.size > 0) {
    event.preventDefault();
  }
});
