// Messages on their way. They are kept until the server has them, so a reload sends them again.

import { host } from "./host.js";
import { bubble, element, words } from "./lines.js";
import { call, pause } from "./server.js";

const ATTEMPTS = 4;
const KEPT_FOR = 24 * 3600 * 1000;

const unsent = new Set();
let queue = Promise.resolve();

const keep = () => host.keep({ unsent: [...unsent] });

// Every attempt carries the same id, so that the server stores the message once.
async function post(message) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(message) };
  for (let attempt = 1; ; attempt++) {
    try {
      return await (await call("messages", options)).json();
    } catch (error) {
      if (error.status < 500 || attempt === ATTEMPTS) throw error;
      await pause(attempt);
    }
  }
}

// `show` is given the chat as it is once the message has arrived.
function dispatch(item, show) {
  const state = element("div", { className: "byline" });
  const node = element("div", { className: "line customer unsent" }, bubble({ role: "customer", text: item.label }), state);

  function drop() {
    node.remove();
    unsent.delete(item);
    keep();
  }
  async function deliver() {
    try {
      item.message.page ??= await host.page();
      keep();
      const chat = await post(item.message);
      drop();
      show(chat);
    } catch ({ status }) {
      const retry = element("button", { onclick: enqueue }, status === 429 ? words.too_fast : words.not_sent);
      const discard = element("button", { onclick: drop }, words.discard);
      state.replaceChildren(status === 400 || status === 413 ? words.refused : retry, discard);
      node.scrollIntoView({ block: "nearest" });
    }
  }
  function enqueue() {
    state.replaceChildren(words.sending);
    queue = queue.then(deliver);
  }

  unsent.add(item);
  keep();
  document.getElementById("outgoing").append(node);
  enqueue();
}

export function submit(content, label, show) {
  const id = crypto.getRandomValues(new Uint32Array(3)).join("-").padEnd(8, "-");
  dispatch({ message: { id, language: document.body.dataset.language, ...content }, label, at: Date.now() }, show);
}

export function resubmit(show) {
  for (const item of host.kept.unsent ?? []) if (Date.now() - item.at < KEPT_FOR) dispatch(item, show);
}
