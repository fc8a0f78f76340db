import { card, el, empty, facts, notice, state, table, when } from "../parts.js";
import { get } from "../service.js";

export default async function ledger() {
  const { verified, headline, faults, statements, lines } = await get("ledger");
  const entries = table(lines.toReversed(), {
    Entry: (line) => line.seq,
    Time: (line) => when(line.time),
    User: (line) => line.user,
    Event: (line) => state(line.event),
    "What happened": (line) => [line.text, line.details.map((pair) => el("div.quiet", pair.join(": ")))],
  });
  return [
    notice(verified ? "good" : "bad", headline, faults),
    card("What the verification covers", facts(statements)),
    card("Latest entries", lines.length ? entries : empty("Nothing is recorded yet.")),
  ];
}
