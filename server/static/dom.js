// Builds elements. Strings always become text nodes, so no sentence can become markup.

const SVG_TAGS = new Set(["svg", "g", "line", "circle", "text", "svg:a"]);

export const byId = (id) => document.getElementById(id);

export function element(tag, attributes, ...children) {
  const made = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag.replace("svg:", ""))
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children.flat());
  return made;
}

export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export const meter = (value) => [element("meter", { value, "aria-hidden": true }), value.toFixed(2)];

// Spans count code points, which JavaScript's string indexes do not.
export function highlighted(text, { a_span, b_span }) {
  const characters = Array.from(text);
  const parts = [];
  let position = 0;
  for (const [start, end, name] of [[...a_span, "a"], [...b_span, "b"]].sort((x, y) => x[0] - y[0])) {
    parts.push(characters.slice(position, start).join(""));
    parts.push(element("mark", { class: name }, characters.slice(start, end).join("")));
    position = end;
  }
  return [...parts, characters.slice(position).join("")];
}
