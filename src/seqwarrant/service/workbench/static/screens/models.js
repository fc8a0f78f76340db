import { card, command, el, empty, facts, notice, table } from "../parts.js";
import { get } from "../service.js";

const about = (item) =>
  el(
    "details",
    el("summary", el("b", item.name), el("span.quiet", ` ${item.title}`)),
    el("div.about", facts([["Version", item.version], ...item.facts]),
      el("ul", item.limits.map((limit) => el("li", limit))),
      !item.installed && item.command && command(item.command)),
  );

const listed = (items) =>
  items.length
    ? table(items, {
        Name: about,
        Use: (item) => item.use,
        Licence: (item) => item.licence,
        State: (item) => (item.installed ? el("span.chip.good", "installed") : el("span.chip", "not installed")),
      })
    : empty("None is listed.");

export default async function models() {
  const { models, resources, problems } = await get("catalogue");
  return [
    problems.length > 0 && notice("bad", "Some cards cannot be read", problems),
    card("Models", listed(models)),
    card("Resources", listed(resources)),
  ];
}
