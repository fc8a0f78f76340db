import { el, empty, picked } from "../parts.js";
import { address, call, get } from "../service.js";

const sandbox = "allow-popups allow-popups-to-escape-sandbox"; // For its links to papers.

async function twin(sample) {
  const src = address(`twins/${encodeURIComponent(sample)}/page`);
  await call(src); // A frame would show a refusal as raw JSON.
  return el("iframe", { src, sandbox, title: `The twin of ${sample}` });
}

export default async function twins() {
  const samples = await get("twins");
  if (!samples.length) return empty("There is none yet. A finished run makes one for each sample.");
  return picked("Sample", samples, String, twin);
}
