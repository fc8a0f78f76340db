// The pieces of every screen. A string always becomes a text node, never markup.

/** An element from "tag.class.class", optional attributes and `on...` handlers, and children. */
export function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes.filter(Boolean));
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name.slice(2), value);
    else if (present(value)) node.setAttribute(name, value === true ? "" : value);
  }
  return fill(node, children);
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(present));
  return node;
}

const present = (value) => value !== null && value !== undefined && value !== false;

export const card = (title, ...body) => el("section.card", title && el("h2", title), body);
export const empty = (...words) => el("p.empty", words);
export const link = (screen, words) => el("a", { href: `#/${screen}` }, words);
export const button = (words, onclick, look = "") =>
  el(`button.${look}`, { type: "button", onclick }, words);
export const field = (name, control) => el("label", name, control);
export const count = (number) => number.toLocaleString("en");

export const when = (time) =>
  el("time", { datetime: time }, `${time.slice(0, 16).replace("T", " ")} UTC`);

/** Messages mark commands with backticks. */
export const prose = (text) => text.split("`").map((part, at) => (at % 2 ? el("code", part) : part));

export const notice = (tone, headline, lines = []) =>
  el(
    `div.notice.${tone}`,
    { role: tone === "bad" ? "alert" : "status" },
    el("b", headline),
    lines.map((line) => el("p", typeof line === "string" ? prose(line) : line)),
  );

export const failure = (error, headline = "That did not work") =>
  notice("bad", headline, error.messages ?? [error.message]);

export const facts = (pairs) =>
  el("dl", pairs.map(([name, value]) => present(value) && [el("dt", name), el("dd", value)]));

/** `columns` maps each heading to what its cell holds for an item. */
export const table = (items, columns) =>
  el(
    "div.scroll",
    el(
      "table",
      el("thead", el("tr", Object.keys(columns).map((name) => el("th", { scope: "col" }, name)))),
      el("tbody", items.map((item) => el("tr", Object.values(columns).map((of) => el("td", of(item)))))),
    ),
  );

const TONES = {
  good: ["done", "completed", "valid", "approved", "ready", "released"],
  busy: ["running", "started"],
  waits: ["waiting", "queued", "requested"],
  bad: ["failed", "refused", "interrupted", "expired", "revoked"],
};

export function state(word) {
  const name = word.toLowerCase();
  return el(`span.chip.${Object.keys(TONES).find((tone) => TONES[tone].includes(name)) ?? ""}`, name);
}

const LAYERS = ["observed", "database", "raw", "derived", "retrieved"];
export const tint = (name) => LAYERS.find((word) => name.toLowerCase().includes(word)) ?? "";
export const layer = (name) => el(`span.chip.${tint(name)}`, name);

export function diff(text) {
  const tone = (line) => ({ "+": "good", "-": "bad" })[line[0]] ?? "";
  const lines = text.trimEnd().split("\n");
  return el("pre.diff", { tabindex: 0 }, lines.map((line) => el(`span.${tone(line)}`, line || " ")));
}

export function command(text) {
  const code = el("code", text);
  const copy = button("Copy", async () => {
    try {
      await navigator.clipboard.writeText(text);
      copy.textContent = "Copied";
    } catch {
      // Plain HTTP to another machine has no clipboard.
      getSelection().selectAllChildren(code);
      copy.textContent = "Press Ctrl+C";
    }
  });
  return el("div.command", code, copy);
}

const asked = new WeakMap();

/** Puts what `make` gives into `place`, or its error. Of two calls, the later one wins. */
export async function show(place, make) {
  const turn = Symbol();
  asked.set(place, turn);
  if (!place.firstChild) place.append(el("p.quiet", "Loading…"));
  const made = await make().catch((error) => failure(error));
  if (asked.get(place) === turn) fill(place, made);
}

/** Reads again and again while `place` is on the page. It redraws only on a change, to keep focus. */
export function live(read, draw, seconds = 1.5) {
  const place = el("div", el("p.quiet", "Loading…"));
  let last;
  (async () => {
    do {
      const news = await read().catch((error) => error);
      const seen = news instanceof Error ? news.message : JSON.stringify(news);
      if (!place.isConnected) return;
      if (seen !== last) fill(place, news instanceof Error ? failure(news) : draw(news));
      last = seen;
      do await new Promise((wake) => setTimeout(wake, seconds * 1000));
      while (document.hidden && place.isConnected);
    } while (place.isConnected);
  })();
  return place;
}

/** A menu of `items`, and under it what `make` gives for the chosen one. */
export function picked(name, items, title, make) {
  const place = el("div");
  const onchange = () => show(place, () => make(items[menu.selectedIndex]));
  const menu = el("select", { onchange }, items.map((item) => el("option", title(item))));
  onchange();
  return [el("div.row", field(name, menu)), place];
}
