import { card, command, el, empty, facts, live, when } from "../parts.js";
import { get } from "../service.js";
import { changes } from "./plan.js";

const TITLES = { plan: "The project's plan", service: "The tool service" };
const STATES = {
  faulty: ["bad", "faulty"],
  needs_request: ["waits", "waits for a request"],
  needs_signature: ["waits", "waits for a signature"],
  signed: ["good", "signed"],
};

function approval(item) {
  const [tone, words] = STATES[item.state];
  return card(
    [TITLES[item.of], el(`span.chip.${tone}`, words)],
    el("p.said", item.text),
    item.command && command(item.command),
    item.command && el("p.quiet", "KEY is your private SSH key. This page notices the signature."),
    facts([
      ["Digest", item.digest && el("code", item.digest)],
      ["Changes", item.changes?.length > 0 && changes(item.changes)],
      ["Requester", item.requester],
      ["Approver", item.approver],
      ["Valid until", item.expires && when(item.expires)],
    ]),
  );
}

export default function approvals(me) {
  let waited = false;
  return live(
    () => get("approvals"),
    (items) => {
      const signed = items.some((item) => item.of === "plan" && item.state === "signed");
      if (signed && waited && me.screens.includes("jobs")) location.hash = "#/jobs";
      waited = !signed;
      return items.length ? items.map(approval) : empty("Nothing waits for a signature.");
    },
  );
}
