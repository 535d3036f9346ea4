// Brings the page to what the engine has sent, touching only what differs, so that focus, scroll and typing stay.

/**
 * @param {Element} element
 * @param {string} html
 */
export function patch(element, html) {
  const fresh = document.createElement("template");
  fresh.innerHTML = html;
  patchChildren(element, fresh.content);
}

/**
 * @param {Node} node
 * @returns {string}
 */
function keyOf(node) {
  return node instanceof Element ? `${node.nodeName}#${node.getAttribute(node.nodeName === "OPTION" ? "value" : "id") ?? ""}` : node.nodeName;
}

/**
 * Each new child continues the first unused old one with the same tag and id, or for an option, value.
 * @param {Node} parent
 * @param {Node} fresh
 */
function patchChildren(parent, fresh) {
  /** @type {Map<string, ChildNode[]>} */
  const unused = new Map();
  for (const child of [...parent.childNodes].reverse()) {
    const alike = unused.get(keyOf(child)) ?? [];
    alike.push(child);
    unused.set(keyOf(child), alike);
  }
  const children = [...fresh.childNodes].map((child) => continued(unused.get(keyOf(child))?.pop(), child));
  for (const child of [...unused.values()].flat()) {
    child.remove();
  }
  // What holds the focus must not move, so the others are placed around it.
  let next = parent.firstChild;
  for (const child of children) {
    if (child === next || (next !== null && child.contains(document.activeElement))) {
      next = child.nextSibling;
    } else {
      parent.insertBefore(child, next);
    }
  }
}

/**
 * @param {ChildNode | undefined} old
 * @param {ChildNode} fresh
 * @returns {ChildNode}
 */
function continued(old, fresh) {
  if (old === undefined) {
    return fresh;
  }
  if (old instanceof Element && fresh instanceof Element) {
    patchElement(old, fresh);
  } else if (old.nodeValue !== fresh.nodeValue) {
    old.nodeValue = fresh.nodeValue;
  }
  return old;
}

/**
 * @param {Element} old
 * @param {Element} fresh
 */
function patchElement(old, fresh) {
  if (old.isEqualNode(fresh)) {
    return;
  }
  if (old.hasAttribute("data-explain") && old.textContent !== fresh.textContent) {
    old.animate({ backgroundColor: ["#e9b94980", "transparent"] }, 1500);
  }
  patchValue(old, fresh);
  patchAttributes(old, fresh);
  // A part that is loaded later keeps what it has until then.
  if (!fresh.hasAttribute("data-load") && !fresh.hasAttribute("data-keep")) {
    patchChildren(old, fresh);
  }
}

/**
 * What has been typed stays, unless the engine has changed the field while nobody is typing in it.
 * @param {Element} old
 * @param {Element} fresh
 */
function patchValue(old, fresh) {
  if (old instanceof HTMLInputElement && fresh instanceof HTMLInputElement && old.defaultChecked !== fresh.defaultChecked) {
    old.checked = fresh.defaultChecked;
  }
  if (isTyped(old) && isTyped(fresh) && old.defaultValue !== fresh.defaultValue) {
    const isBeingEdited = old === document.activeElement && old.value !== old.defaultValue;
    if (!isBeingEdited) {
      old.value = fresh.defaultValue;
    }
  }
  if (old instanceof HTMLOptionElement && fresh instanceof HTMLOptionElement && old.defaultSelected !== fresh.defaultSelected) {
    old.selected = fresh.defaultSelected;
  }
}

/**
 * @param {Element} element
 * @returns {element is HTMLInputElement | HTMLTextAreaElement}
 */
function isTyped(element) {
  return element instanceof HTMLTextAreaElement || (element instanceof HTMLInputElement && element.type !== "file");
}

/**
 * Whether a `details` is open is the reader's to say.
 * @param {Element} old
 * @param {Element} fresh
 */
function patchAttributes(old, fresh) {
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) {
      continue;
    }
    if (value === null) {
      old.removeAttribute(name);
    } else {
      old.setAttribute(name, value);
    }
  }
}
