// The two ways to the engine: a server, or a worker in this page.

import { storedFiles, storeFile } from "./storage.js";

/**
 * @typedef {{ kind: "page", title: string, html: string, address: string, stamp: string, refused: boolean }} PageReply
 * @typedef {PageReply
 *   | { kind: "part", html: string }
 *   | { kind: "download", name: string, text: string }
 *   | { kind: "check", changed: boolean }} Reply
 * @typedef {{ reply: Reply, saved: [string, string | null][] }} Answer
 * @typedef {{ games: unknown, files: Record<string, string> }} Contents
 */

/** @type {Contents | null} */
export const contents = JSON.parse(document.getElementById("contents")?.textContent ?? "null");

export const isServed = contents === null;

/** @type {Worker | null} */
let worker = null;
/** The files as the worker has them. @type {Map<string, string>} */
let workerFiles = new Map();
/** The worker answers one request at a time. @type {Promise<unknown>} */
let workerTurn = Promise.resolve();

/**
 * It fails with a message for the reader.
 * @param {string} query
 * @param {string | null} form
 * @returns {Promise<Reply>}
 */
export function send(query, form) {
  if (contents === null) {
    return sendToServer(query, form);
  }
  const reply = workerTurn.then(() => sendToWorker(contents, query, form));
  workerTurn = reply.catch(() => null);
  return reply;
}

/**
 * @param {string} query
 * @param {string | null} form
 * @returns {Promise<Reply>}
 */
async function sendToServer(query, form) {
  const request = { method: form === null ? "GET" : "POST", body: form, headers: { Accept: "application/json" } };
  const response = await fetch(`/${query}`, request).catch(() => {
    throw new Error("Rulesmith has stopped. All that it last showed is saved. Start it again, and this page will go on.");
  });
  if (!response.ok) {
    throw new Error(response.status === 413 ? "That is too large to send, so nothing was changed." : await response.text());
  }
  return response.json();
}

/**
 * If another tab changes a file while the worker is changing it, the request is made again on that tab's file.
 * @param {Contents} published
 * @param {string} query
 * @param {string | null} form
 * @returns {Promise<Reply>}
 */
async function sendToWorker(published, query, form) {
  const isNew = worker === null;
  const before = storedFiles(published.files);
  const paths = [...new Set([...before.keys(), ...workerFiles.keys()])];
  const changed = paths.filter((path) => isNew || before.get(path) !== workerFiles.get(path));
  const { reply, saved } = await askWorker({
    start: isNew ? { games: published.games, engine: document.getElementById("engine")?.textContent } : null,
    files: changed.map((path) => [path, before.get(path) ?? null]),
    query,
    form,
    entropy: [...crypto.getRandomValues(new Uint32Array(2))],
  });
  workerFiles = new Map(before);
  for (const [path, text] of saved) {
    if (text === null) {
      workerFiles.delete(path);
    } else {
      workerFiles.set(path, text);
    }
  }
  const now = saved.length === 0 ? before : storedFiles(published.files);
  if (saved.some(([path]) => now.get(path) !== before.get(path))) {
    return sendToWorker(published, query, form);
  }
  for (const [path, text] of saved) {
    storeFile(published.files, path, text);
  }
  return reply;
}

/**
 * A worker that fails is ended, and the next request starts another.
 * @param {object} message
 * @returns {Promise<Answer>}
 */
function askWorker(message) {
  const source = document.getElementById("worker")?.textContent ?? "";
  const asked = (worker ??= new Worker(URL.createObjectURL(new Blob([source], { type: "text/javascript" }))));
  return new Promise((resolve, reject) => {
    asked.onmessage = (event) => resolve(event.data);
    asked.onerror = (event) => {
      event.preventDefault();
      asked.terminate();
      worker = null;
      reject(new Error(`This browser could not work that out, so nothing was changed. (${event.message})`));
    };
    asked.postMessage(message);
  });
}
