// A new edition of a published file does not use what was changed in an old one. This offers those changes for keeping.

import { contents } from "./hosts.js";
import { download } from "./session.js";
import { outdatedFiles } from "./storage.js";

document.addEventListener("DOMContentLoaded", () => {
  const banner = document.getElementById("outdated");
  if (banner === null || contents === null) {
    return;
  }
  const outdated = outdatedFiles(contents.files);
  banner.querySelector("b")?.append([...new Set(outdated.map((file) => file.path))].join(", "));
  banner.hidden = outdated.length === 0;
  banner.addEventListener("click", ({ target }) => {
    const wish = target instanceof HTMLButtonElement ? target.value : "";
    for (const file of outdated) {
      if (wish === "download") {
        download(file.path.split("/").at(-1) ?? "", Uint8Array.from(atob(file.text), (letter) => letter.charCodeAt(0)));
      } else if (wish === "dismiss") {
        file.dismiss();
      }
    }
    banner.hidden = wish === "dismiss" || wish === "later";
  });
});
