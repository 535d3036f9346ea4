// The script carries events to the engine, patches the page, and keeps focus and scroll. It knows no rule.

import { isServed } from "./hosts.js";
import { inTurn, loadParts, lookForChanges, request } from "./session.js";

const CHECK_EVERY = 700;

async function keepLooking() {
  await lookForChanges();
  setTimeout(keepLooking, CHECK_EVERY);
}

let shownAddress = location.search;

// A jump within the page is no new page.
document.addEventListener("patched", () => queueMicrotask(() => (shownAddress = location.search)));
addEventListener("popstate", () => {
  if (location.search !== shownAddress) {
    void inTurn(() => request(location.search, { replace: true }));
  }
});

if (isServed) {
  history.replaceState(null, "", document.getElementById("app")?.dataset.address + location.hash);
  shownAddress = location.search;
  void loadParts();
} else {
  void inTurn(() => request(location.search, { replace: true }));
}
setTimeout(keepLooking, CHECK_EVERY);
