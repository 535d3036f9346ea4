// Runs the engine of a published page, away from the page's own thread. `worker.rs` is the other side.
// It is a classic script, since no other kind of worker starts in a page that is opened from a disk.
"use strict";

/**
 * @typedef {object} Engine
 * @property {WebAssembly.Memory} memory
 * @property {(length: number) => void} reserve
 * @property {() => number} buffer
 * @property {() => number} respond
 */

/** @type {Engine} */
let engine;

/**
 * @param {string} base64
 * @returns {Promise<Engine>}
 */
async function unpackEngine(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at += 1) {
    bytes[at] = text.charCodeAt(at);
  }
  const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const response = new Response(unpacked, { headers: { "Content-Type": "application/wasm" } });
  const { instance } = await WebAssembly.instantiateStreaming(response);
  return /** @type {Engine} */ (instance.exports);
}

/** @param {{ start: { engine: string } | null }} message */
async function answerMessage(message) {
  if (message.start !== null) {
    engine = await unpackEngine(message.start.engine);
  }
  const request = new TextEncoder().encode(JSON.stringify(message));
  engine.reserve(request.length);
  new Uint8Array(engine.memory.buffer, engine.buffer() >>> 0, request.length).set(request);
  const length = engine.respond();
  const answer = new Uint8Array(engine.memory.buffer, engine.buffer() >>> 0, length);
  postMessage(JSON.parse(new TextDecoder().decode(answer)));
}

addEventListener("message", (event) => answerMessage(event.data).catch(reportError));
