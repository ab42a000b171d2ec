// Keeps the parts marked data-live up to date. It changes only what differs, so focus, scrolling and
// open panels stay. Nothing that is typed into is inside such a part.

import { Idiomorph } from "./idiomorph.js";

const PAUSE = 700;
const PAUSE_WHEN_HIDDEN = 10_000;
const PAUSE_WHEN_FAILING = 3000;
const TIME_LIMIT = 20_000;

// The server's page knows nothing of an opened panel, a form on its way, or a refusal that is shown.
const KEEPING = {
  callbacks: {
    beforeAttributeUpdated: (name) => name !== "open" && name !== "aria-busy",
    beforeNodeRemoved: (node) => !node.matches?.(".error"),
  },
};

let asked = 0;
let shown = 0;

export async function refresh({ wait = false } = {}) {
  const turn = ++asked;
  // The server leaves out a costly part while this version of it still stands.
  const version = document.querySelector("[data-version]")?.dataset.version ?? "";
  const response = await fetch(location.href, {
    headers: { "Huoji-Script": "1", "Huoji-Version": version, ...(wait && { "Huoji-Wait": "1" }) },
    signal: AbortSignal.timeout(TIME_LIMIT),
  });
  if (response.status === 204) return location.assign(response.headers.get("Location"));
  if (!response.ok) throw new Error(response.statusText);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (turn < shown) return;
  shown = turn;
  document.title = page.title;
  for (const part of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(part.id);
    if (fresh) Idiomorph.morph(part, fresh, KEEPING);
  }
}

export async function keepFresh() {
  const offline = document.getElementById("offline");
  for (;;) {
    await rest(document.hidden ? PAUSE_WHEN_HIDDEN : offline.hidden ? PAUSE : PAUSE_WHEN_FAILING);
    // A browser has few connections to a server, so a tab in the background holds none open.
    offline.hidden = await refresh({ wait: !document.hidden && offline.hidden }).then(() => true, () => false);
  }
}

function rest(milliseconds) {
  return new Promise((resolve) => {
    document.onvisibilitychange = resolve;
    setTimeout(resolve, milliseconds);
  });
}
