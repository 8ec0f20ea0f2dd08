// The ranked table and the graph: an object's neighbours, a scene's, or the best facts.

import { linkTo } from "./address.js";
import { ask, latestOnly } from "./api.js";
import { byId, count, element, meter } from "./dom.js";
import { graph } from "./graph.js";

export const PAGE = 15;

const row = (tag, ...cells) => element("tr", {}, cells.map((cell) => element(tag, {}, cell)));
const objectLink = (name) => element("a", { href: linkTo([name]) }, name);

function pairLink(objects, pair, text) {
  const label = `${text}: evidence for ${pair.a} and ${pair.b}`;
  return element("a", { href: linkTo(objects, pair), "aria-label": label }, text);
}

// The API caps a page, so a long table takes several.
async function pages(endpoint, parameters, wanted) {
  const whole = { items: [], next_offset: 0 };
  while (whole.next_offset !== null && whole.items.length < wanted) {
    const limit = Math.min(200, wanted - whole.items.length);
    const page = await ask(endpoint, [...parameters, ["offset", whole.next_offset], ["limit", limit]]);
    Object.assign(whole, page, { items: [...whole.items, ...page.items] });
  }
  return whole;
}

async function bestFacts(wanted) {
  const [page, common] = await Promise.all([pages("facts", [], wanted), ask("objects", { limit: 10 })]);
  const rows = page.items.map((pair) => row("td",
    [objectLink(pair.a), " · ", objectLink(pair.b)], meter(pair.score), pairLink([], pair, count(pair.f3, "sentence"))));
  const examples = common.items.flatMap(({ object }, index) => [index ? ", " : "", objectLink(object)]);
  const notice = !examples.length
    ? ["The KB is empty. Send text with nearkb feed, or mine a folder and serve it afresh. You can also try a text below."]
    : [rows.length ? "" : "No pair has enough support to be a fact yet. ", "Most mentioned: ", ...examples];
  return { title: "Best facts", notice, header: "Pair", rows, page };
}

async function neighbours(objects, wanted) {
  const page = await pages("near", objects.map((name) => ["object", name]), wanted);
  const given = [...new Set(page.given.map(({ object }) => object))];
  const evidence = ({ object, pairs }) => pairs.flatMap((pair, index) => [
    index ? ", " : "",
    pairLink(objects, pair, given.length > 1 ? (pair.a === object ? pair.b : pair.a) : count(pair.f3, "sentence")),
  ]);
  const rows = page.items.map((each) => row("td", objectLink(each.object), meter(each.score), evidence(each)));
  const notice = page.given.filter(({ similarity }) => similarity)
    .map(({ typed, object }) => `The KB has nothing near “${typed}”, so the similar “${object}” stands in for it. `);
  if (!rows.length) notice.push("No sentence puts anything else there yet.");
  return { title: `Near ${given.join(", ")}`, notice, header: "Object", rows, page, picture: graph(given, page.items) };
}

export const showResults = latestOnly(async (isLatest, objects, wanted) => {
  const view = await (objects.length ? neighbours(objects, wanted) : bestFacts(wanted))
    .catch((error) => ({ title: objects.join(", ") || "Best facts", notice: [error.message], rows: [] }));
  if (!isLatest()) return;
  const focused = byId("results").contains(document.activeElement) && document.activeElement.getAttribute("href");
  byId("results-title").textContent = view.title;
  document.title = `${view.title} · nearkb`;
  // Replacing equal words would have a screen reader say them again.
  const notice = element("p", {}, view.notice.filter(Boolean));
  if (notice.textContent !== byId("notice").textContent) byId("notice").replaceChildren(...notice.childNodes);
  byId("graph").replaceChildren(...view.picture ?? []);
  byId("ranking").replaceChildren(...view.rows.length ? [row("th", view.header, "Score", "Evidence"), ...view.rows] : []);
  byId("more").hidden = (view.page?.next_offset ?? null) === null;
  if (focused && document.activeElement === document.body) {
    [...byId("ranking").querySelectorAll("a")].find((link) => link.getAttribute("href") === focused)?.focus();
  }
});
