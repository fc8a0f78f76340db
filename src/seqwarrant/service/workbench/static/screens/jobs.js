import { button, card, el, empty, fill, link, live, notice, show, state, table, when } from "../parts.js";
import { get, post } from "../service.js";

function work(rows) {
  return table(rows, {
    Sample: (row) => el("b", row.name),
    State: (row) => state(row.state),
    "Jobs left": (row) => row.jobs_left,
    Step: (row) => [row.step, row.scheduler_id && el("span.quiet", ` job ${row.scheduler_id}`)],
    "Latest news": (row) => [row.reason, row.detail && el("div.quiet", `${row.log}: ${row.detail}`)],
  });
}

function planJobs(me) {
  const [controls, outcome] = [el("div"), el("div")];
  let latest;

  async function starter() {
    const plan = await get("plan");
    if (!plan.approved) return el("p", "The plan as it stands is ", link("approvals", "not approved"), ".");
    const profiles = plan.profiles.map((name) => el("option", { selected: name === "local" }, name));
    const profile = el("select", { "aria-label": "Profile" }, profiles);
    const start = () =>
      show(outcome, async () => {
        const before = latest;
        await post("start", { profile: profile.value });
        return latest === before && notice("busy", "Starting…", ["If this lasts, read `work/head.log`."]);
      });
    return el("div.row", profile, button("Start the plan", start, "primary"));
  }

  function draw(status) {
    if (latest) fill(outcome);
    latest = status;
    controls.hidden = status.run === "running";
    return [
      status.refusal && notice("bad", "Refused", [status.refusal]),
      status.run === "none" ? empty("Nothing has run yet.") : el(
        "p",
        state(status.run),
        el("span.quiet", " Started ", when(status.started), ". "),
        status.newer_plan && el("span.quiet", "Another plan has been approved since. "),
        status.run === "completed" &&
          (status.complete ? link("variants", "See the variants") : "Only a part of the plan ran."),
      ),
      status.work.length > 0 && work(status.work),
    ];
  }

  if (me.may_start) show(controls, starter);
  return card("The plan's jobs", controls, outcome, live(() => get("jobs"), draw));
}

function toolRuns(me) {
  const opened = el("div");
  const read = (run, part) =>
    button(part, () =>
      show(opened, async () => {
        const found = (await get(`../runs/${run.run_id}/${part}`))[part];
        const text = part === "logs"
          ? Object.entries(found).map(([name, log]) => `== ${name}\n${log}`).join("\n")
          : JSON.stringify(found, null, 2);
        return el("pre", { tabindex: 0 }, text || "Nothing is logged yet.");
      }),
    );
  const cancel = (run) =>
    button("cancel", () => show(opened, () => post(`../runs/${run.run_id}/cancel`).then(() => null)));
  const draw = ({ runs }) =>
    runs.length
      ? table(runs, {
          Run: (run) => el("code", run.run_id),
          Tool: (run) => run.tool_id,
          Server: (run) => run.server_id,
          State: (run) => [state(run.state), run.error && el("div.quiet", run.error)],
          Submitted: (run) => when(run.submitted),
          Actions: (run) =>
            el("div.buttons", read(run, "logs"), run.state === "COMPLETED" && read(run, "results"),
              me.may_start && ["QUEUED", "RUNNING"].includes(run.state) && cancel(run)),
        })
      : empty("You have submitted none. Programs do so through ", el("a", { href: "/docs" }, "the tool API"), ".");
  return card("Your tool runs", live(() => get("../runs"), draw), opened);
}

export default (me) => [planJobs(me), toolRuns(me)];
