// Connects the page's parts to its address and its forms.

import { linkTo, shown } from "./address.js";
import { showAnalysis } from "./analysis.js";
import { ask, latestOnly } from "./api.js";
import { byId, element } from "./dom.js";
import { followUpdates } from "./live.js";
import { showPair } from "./pair.js";
import { PAGE, showResults } from "./results.js";

let rows = PAGE;
let searched;

const refresh = () => Promise.all([showResults(shown().objects, rows), showPair(shown().pair)]);

async function navigate(event) {
  const { objects, pair } = shown();
  if (searched !== objects.join(", ")) rows = PAGE;
  searched = byId("query").value = objects.join(", ");
  await refresh();
  if (event && document.activeElement !== byId("query")) byId(pair ? "pair-title" : "results-title").focus();
}

const suggest = latestOnly(async (isLatest, typed) => {
  const [, before, prefix] = typed.match(/^(.*,\s*)?(.*)$/);
  const { items } = await ask("objects", { prefix, limit: 8 }).catch(() => ({ items: [] }));
  const options = items.map(({ object }) => element("option", { value: (before ?? "") + object }));
  if (isLatest()) byId("suggestions").replaceChildren(...options);
});

function onSubmit(id, handle) {
  byId(id).addEventListener("submit", (event) => {
    event.preventDefault();
    handle();
  });
}

onSubmit("search", () => {
  location.hash = linkTo(byId("query").value.split(",").map((name) => name.trim()).filter(Boolean));
});
onSubmit("analyse", () => showAnalysis(byId("text").value ||= byId("text").placeholder));
byId("query").addEventListener("input", (event) => suggest(event.target.value));
byId("more").addEventListener("click", () => {
  rows += 2 * PAGE;
  refresh();
});
window.addEventListener("hashchange", navigate);
followUpdates(refresh);
navigate();
