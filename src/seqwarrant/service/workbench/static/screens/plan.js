import { card, el, facts, link, notice } from "../parts.js";
import { get } from "../service.js";

export function changes(lines) {
  if (!lines) return el("p.quiet", "This is the project's first plan to be signed.");
  if (!lines.length) return el("p.quiet", "Nothing has changed.");
  return el("ul.changes", lines.map((line) => el("li", line)));
}

export default async function plan() {
  const plan = await get("plan");
  if (plan.problems.length) return notice("bad", "The plan cannot run as it is", plan.problems);
  const why = plan.refusal?.split(":\n")[0]; // What follows is the list of changes.
  return [
    plan.approved
      ? notice("good", "Approved", [link("jobs", "Go to the jobs")])
      : notice("waits", "Not approved", [why, link("approvals", "Go to approvals")]),
    el(
      "div.pair",
      card("The plan", facts([...plan.facts, ["Digest", el("code", plan.digest)]])),
      el(
        "div",
        card("Estimated cost", el("p", plan.cost), plan.notes.map((note) => el("p.quiet", note))),
        card("Since the last warrant", changes(plan.changes)),
      ),
    ),
  ];
}
