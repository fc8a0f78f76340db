import { card, diff, el, empty, failure, fill, layer, link, notice, prose, show } from "../parts.js";
import { events, get, post } from "../service.js";

let conversation = null; // It outlasts a visit to another screen.

const NEXT = { plan: ["plan", "Review the plan"], started: ["jobs", "Watch the jobs"] };

const step = (words, value) =>
  el("details.action", el("summary", words), el("pre", JSON.stringify(value ?? {}, null, 2)));

const list = (items) => items?.length > 0 && el("ul", items.map((item) => el("li", item)));

const reply = (said) =>
  card(
    null,
    said.text && el("p.said", prose(said.text)),
    list(said.choices),
    said.why && el("p.quiet", said.why),
    said.diff && diff(said.diff),
    said.hypothesis &&
      el(
        "blockquote",
        layer("hypothesis"),
        el("span.quiet", " A language model's words, which nothing has checked"),
        el("p.said", said.hypothesis),
      ),
    said.notes?.map((note) => el("p.quiet", prose(note))),
    said.outcome in NEXT && el("p", link(...NEXT[said.outcome])),
  );

const EVENTS = {
  request: ({ text }) => el("p.asked", text),
  action: (call) => step(["Calls ", el("code", call.action)], call.arguments),
  result: ({ action, ok, result, error }) =>
    step([el("code", action), ok ? " answered" : " was refused"], ok ? result : error),
  reply,
  error: ({ text }) => notice("bad", "The planner stopped", [text]),
};

const drawn = ({ event, data }) => EVENTS[event](data);

export default async function chat() {
  const [planner, talks] = await Promise.all([get("planner"), get("conversations")]);
  if (planner.problem) return notice("waits", "Chat is not set up", [planner.problem]);

  const log = el("div", { role: "log" });
  const picker = el(
    "select.rest",
    { "aria-label": "Conversation", onchange: () => recall(picker.value || null) },
    el("option", { value: "" }, "New conversation"),
    talks.map((talk) => el("option", { value: talk.id }, talk.title)),
  );
  const words = el("textarea.rest", {
    "aria-label": "Request",
    placeholder: "Ask for an analysis, or about saved results",
    rows: 2,
    maxlength: 4000,
    required: true,
    onkeydown(key) {
      if (key.key !== "Enter" || key.shiftKey || key.isComposing) return;
      key.preventDefault();
      if (!send.disabled) words.form.requestSubmit();
    },
  });
  const send = el("button.primary", "Send");
  const busy = el("p.quiet", { hidden: true }, "The planner is working…");
  const setBusy = (now) => (busy.hidden = !(send.disabled = picker.disabled = now));

  async function recall(id) {
    picker.value = (conversation = id) ?? "";
    await show(log, async () =>
      id
        ? (await get(`conversations/${id}`)).map(drawn)
        : empty("Try: “Which rare variants in these samples could break splicing?”"),
    );
  }

  function opened({ conversation: id, text }) {
    words.value = "";
    if (conversation) return;
    fill(log);
    picker.append(el("option", { value: id }, text.slice(0, 80)));
    picker.value = conversation = id;
  }

  async function ask(submit) {
    submit.preventDefault();
    setBusy(true);
    try {
      for await (const line of events(await post("chat", { request: words.value, conversation }))) {
        if (line.event === "request") opened(line.data);
        log.append(drawn(line));
        if (log.isConnected) scrollTo(0, document.body.scrollHeight);
      }
    } catch (error) {
      log.append(failure(error));
    }
    setBusy(false);
  }

  await recall(conversation);
  return el(
    "div.chat",
    el("div.row", picker, el("span.quiet", planner.model)),
    log,
    busy,
    el("form.row", { onsubmit: ask }, words, send),
  );
}
