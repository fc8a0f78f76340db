// The shell: the address names a screen, and the screen's module draws it.

import { el, failure, fill, link, show } from "./parts.js";
import { get } from "./service.js";

const SCREENS = {
  chat: ["Chat", "The planner drafts a plan from your words. Only a person can approve it."],
  plan: ["Plan", "What would run, what has changed, and what it would cost."],
  approvals: ["Approvals", "You sign in a terminal, with your own key. The server never holds one."],
  jobs: ["Jobs", "The plan's jobs and your tool runs, as they happen."],
  variants: ["Variants", "Each column is under its evidence layer. A row opens its tracks."],
  figures: ["Figures", "Drawn from saved results. No model runs here."],
  twins: ["Twins", "Each sample's saved evidence, layer by layer."],
  models: ["Models and resources", "What a plan can use, and what is installed."],
  ledger: ["Ledger", "Verified afresh each time this screen opens."],
};

const [main, nav] = ["main", "nav"].map((tag) => document.querySelector(tag));

function open(me, names) {
  const name = names.find((name) => location.hash === `#/${name}`) ?? names[0];
  const [title, purpose] = SCREENS[name];
  for (const item of nav.children) item.ariaCurrent = item.hash === `#/${name}` ? "page" : null;
  document.title = `${title} · seqwarrant`;
  const [heading, body] = [el("h1", { tabindex: -1 }, title), el("div")];
  fill(main, heading, el("p", purpose), body);
  heading.focus();
  show(body, async () => (await import(`./screens/${name}.js`)).default(me));
}

try {
  const me = await get("me");
  const names = Object.keys(SCREENS).filter((name) => me.screens.includes(name));
  fill(document.querySelector("#who"), me.project, el("br"), `${me.name}, ${me.role}`);
  fill(nav, names.map((name) => link(name, SCREENS[name][0])));
  addEventListener("hashchange", () => open(me, names));
  open(me, names);
} catch (error) {
  fill(main, failure(error, "The workbench cannot open"));
}
