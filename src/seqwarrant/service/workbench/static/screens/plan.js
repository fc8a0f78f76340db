import { card, el, facts, link, notice } from "../parts.js";
import { get } from "../service.js";

export function changes(lines) {
  if (!lines) return el("p.quiet", "This is the project's first plan to be signed.");
  if (!lines.length) return el("p.quiet", "Nothing has changed.");
  return el("ul", lines.map((line) => el("li", line)));
}

export default async function plan() {
  const plan = await get("plan");
  if (plan.problems.length) return notice("bad", "The plan cannot run as it is", plan.problems);
  return [
    plan.approved
      ? notice("good", "Approved", [link("jobs", "Go to the jobs")])
      : notice("waits", "Not approved", [plan.refusal, link("approvals", "Go to approvals")]),
    el(
      "div.pair",
      card("The plan", facts([...plan.facts, ["Digest", el("code", plan.digest)]])),
      el(
        "div",
        card("Since the last warrant", changes(plan.changes)),
        card("Estimated cost", el("p", plan.cost), plan.notes.map((note) => el("p.quiet", note))),
      ),
    ),
  ];
}
