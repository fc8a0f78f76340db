import { card, el, empty, picked } from "../parts.js";
import { get } from "../service.js";

const section = ({ title, rows }) =>
  card(title, el("div.scroll", el("table", rows.map((row) => el("tr", row.map((cell) => el("td", cell)))))));

export default async function twins() {
  const samples = await get("twins").catch((error) => error);
  if (samples instanceof Error) return empty(samples.message);
  return picked("Sample", samples, String, async (sample) => {
    const twin = await get(`twins/${encodeURIComponent(sample)}`);
    return [twin.tables.map(section), el("p.quiet", twin.notice)];
  });
}
