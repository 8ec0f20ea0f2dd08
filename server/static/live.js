// Facts as they arrive, and the KB's size.

import { linkTo } from "./address.js";
import { ask } from "./api.js";
import { byId, count, element } from "./dom.js";

const KEPT = 50;
const POLL_MS = 2000;
const HINTS = {
  folder: "This is a mined folder, so none will arrive. Without --kb, the server follows Kafka.",
  waiting: "Waiting for Kafka and the KB topics.",
};

function arrive({ type, data }) {
  const pair = JSON.parse(data);
  const list = byId("live");
  list.prepend(element("li", { class: type },
    element("a", { href: linkTo([pair.a], pair) }, `${pair.a} · ${pair.b}${type === "retracted" ? " (retracted)" : ""}`),
    element("time", {}, new Date(pair.updated_at).toLocaleTimeString())));
  list.children[KEPT]?.remove();
  if (list.children.length === 1) byId("live-hint").textContent = "";
}

// Calls onChange when the KB has changed, at most once a poll.
export function followUpdates(onChange) {
  let events, version;
  // A browser allows six connections to a server, so tabs in the background give theirs up.
  function listenIfVisible() {
    events?.close();
    if (document.hidden) return;
    events = new EventSource("api/events");
    for (const kind of ["fact", "retracted"]) events.addEventListener(kind, arrive);
    events.addEventListener("lagged", () => byId("live-hint").textContent = "More arrived than could be shown.");
  }
  async function poll() {
    const status = await ask("status").catch(() => null);
    byId("status").textContent = status
      ? `${count(status.facts, "fact")} · ${count(status.pairs, "pair")} · ${status.source}`
      : "The server cannot be reached.";
    if (status && !byId("live").children.length) {
      byId("live-hint").textContent = HINTS[status.source] ?? "They appear here as text arrives.";
    }
    if (status && version !== undefined && status.version !== version) onChange();
    version = status?.version ?? null;
    setTimeout(poll, POLL_MS);
  }
  document.addEventListener("visibilitychange", listenIfVisible);
  listenIfVisible();
  poll();
}
