import { figure } from "../figure.js";
import { card, empty, link, notice, picked } from "../parts.js";
import { get } from "../service.js";

const title = ({ figure, model, of }) => [figure, of, model].filter(Boolean).join(" · ");

export default async function figures() {
  const choices = await get("figures").catch((error) => error);
  if (choices instanceof Error) return notice("waits", "No results to show", [choices.message]);
  if (!choices.length) {
    const how = "The results hold no embeddings, saturation map, comparison or GWAS locus. ";
    return empty(how, "For tracks, open a row of the ", link("variants", "variants"), ".");
  }
  return picked("Figure", choices, title, async (choice) => card(null, await figure(choice, title(choice))));
}
