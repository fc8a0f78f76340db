import { el, notice } from "./parts.js";
import { address, call } from "./service.js";

/** A saved figure as an image, in which no script can run, or the reason why there is none. */
export async function figure({ figure, ...parameters }, words) {
  try {
    const reply = await call(address(`figures/${figure}`, parameters));
    const src = `data:image/svg+xml,${encodeURIComponent(await reply.text())}`;
    const save = el("a.quiet", { href: src, download: `${figure}.svg` }, "Save as SVG");
    return [el("img", { src, alt: words }), save];
  } catch (error) {
    return notice("waits", "Nothing to draw", [error.message]);
  }
}
