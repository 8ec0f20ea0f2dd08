// A pasted text's concepts and scored pairs.

import { ask, latestOnly } from "./api.js";
import { byId, count, element, meter } from "./dom.js";

function chip({ text, kind, negated, uri, closest }) {
  const title = `${kind}: ${uri ?? (closest ? `closest to “${closest}”` : "not in ConceptNet")}`;
  return element("span", { class: `chip ${kind}`, title }, negated ? `not: ${text}` : text);
}

function sentence({ text, concepts, pairs }) {
  const scored = pairs.toSorted((x, y) => y.confidence - x.confidence).map(({ a, b, confidence }) =>
    element("li", {}, meter(confidence), ` ${a} · ${b}`, element("span", { class: "muted" }, confidence > 0.5 ? " near" : " not near")));
  return element("blockquote", {}, element("div", {}, text), concepts.map(chip), element("ul", {}, scored));
}

export const showAnalysis = latestOnly(async (isLatest, text) => {
  byId("analysis").replaceChildren(element("p", { class: "muted" }, "Reading…"));
  const shown = await ask("analyse", [], { text }).then(
    ({ sentences, skipped }) => [
      ...sentences.map(sentence),
      ...Object.entries(skipped).map(([reason, number]) =>
        element("p", {}, `${count(number, "sentence")} past a limit: ${reason.replaceAll("_", " ")}.`)),
    ],
    (error) => [element("p", {}, error.message)]);
  if (isLatest()) byId("analysis").replaceChildren(...shown);
});
