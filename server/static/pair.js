// One pair's figures and evidence.

import { ask, latestOnly } from "./api.js";
import { byId, element, highlighted } from "./dom.js";

function details({ pair, a_sentences, b_sentences, evidence }) {
  const figures = [
    ["Score", pair.score.toFixed(2)],
    ["Sentences with both (f0)", pair.f0],
    ["Those that put them near (f3)", pair.f3],
    ["Mean confidence (f2)", pair.f2.toFixed(2)],
    ["Relatedness", pair.relatedness.toFixed(2)],
    [`Sentences with ${pair.a}`, a_sentences],
    [`Sentences with ${pair.b}`, b_sentences],
  ];
  return [
    element("dl", {}, figures.flatMap(([name, value]) => [
      element("dt", {}, name), element("dd", {}, value.toLocaleString("en"))])),
    ...evidence.map((each) => element("blockquote", {}, highlighted(each.text, each),
      element("small", {}, `${each.confidence.toFixed(2)} · ${each.document}`))),
    evidence.length ? "" : element("p", { class: "muted" }, "No sentence was kept for this pair."),
  ];
}

let drawn;

export const showPair = latestOnly(async (isLatest, names) => {
  const [a, b = ""] = names ?? [];
  const answer = names && await ask("pair", { a, b }).catch((error) => error);
  if (!isLatest()) return;
  byId("pair").hidden = !names;
  // Drawing the same again would drop the reader's selection.
  if (drawn === (drawn = JSON.stringify([names, answer])) || !names) return;
  const { pair } = answer;
  const verdict = pair ? element("span", { class: pair.fact ? "chip" : "chip plain" }, pair.fact ? "fact" : "not a fact") : "";
  byId("pair-title").replaceChildren(`${a} · ${b} `, verdict);
  byId("pair-details").replaceChildren(...pair ? details(answer) : [element("p", {}, answer.message)]);
});
