// The objects asked about in the middle, and their best neighbours around them: the better, the closer.

import { linkTo } from "./address.js";
import { element } from "./dom.js";

const SHOWN = 12;
const LABEL_LENGTH = 14;

const onEllipse = (turn, x, y) => ({ x: x * Math.sin(2 * Math.PI * turn), y: -y * Math.cos(2 * Math.PI * turn) });

function node(name, { x, y }, radius, kind) {
  const label = name.length > LABEL_LENGTH ? `${name.slice(0, LABEL_LENGTH - 1)}…` : name;
  // The table holds the same links, so the keyboard does not pass through them twice.
  return element("svg:a", { href: linkTo([name]), class: kind, tabindex: -1 },
    element("circle", { cx: x, cy: y, r: radius }),
    element("text", { x, y: y > -1 ? y + radius + 17 : y - radius - 7 }, label));
}

export function graph(given, neighbours) {
  const best = neighbours.slice(0, SHOWN);
  if (!best.length) return [];
  const spread = given.length > 1 ? 52 : 0;
  const places = new Map(given.map((name, index) => [name, onEllipse(index / given.length, spread, spread)]));
  const lines = [];
  const nodes = best.map(({ object, score, pairs }, index) => {
    const distance = 1 - 0.2 * score / (best[0].score || 1);
    const place = onEllipse(index / best.length, 215 * distance, 225 * distance);
    for (const pair of pairs) {
      const from = places.get(pair.a === object ? pair.b : pair.a);
      lines.push(element("line", {
        x1: from.x, y1: from.y, x2: place.x, y2: place.y,
        "stroke-width": 1 + 3 * pair.score / given.length, class: pair.fact ? "fact" : "",
      }));
    }
    return node(object, place, 5 + 6 * score, "");
  });
  const centres = given.map((name) => node(name, places.get(name), 13, "given"));
  return [
    element("svg", { viewBox: "-265 -245 530 495", "aria-hidden": true }, lines, nodes, centres),
    element("p", { class: "muted" }, "Solid lines are facts."),
  ];
}
