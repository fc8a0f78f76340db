// Calls to the service. The browser sends its session's cookie itself.

export function address(path, parameters = {}) {
  const given = Object.entries(parameters).filter(([, value]) => (value ?? "") !== "");
  const url = new URL(path, `${location.origin}/api/workbench/`);
  url.search = new URLSearchParams(given);
  return url;
}

export async function call(url, options) {
  const reply = await fetch(url, options).catch(() => {
    throw new Error("The service does not answer. Is `seqwarrant serve` still running?");
  });
  if (reply.ok) return reply;
  const { errors } = await reply.json().catch(() => ({}));
  const messages = errors?.map((error) => error.message) ?? [`The service answered ${reply.status}.`];
  throw Object.assign(new Error(messages.join("\n")), { messages });
}

export const get = async (path, parameters) => (await call(address(path, parameters))).json();

export const post = (path, body = {}) =>
  call(address(path), {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });

/** Server-sent events, as they arrive. `EventSource` cannot read the reply to a POST. */
export async function* events(reply) {
  const reader = reply.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const whole = (rest + read.value).split("\n");
    rest = whole.pop();
    yield* whole.filter((line) => line.startsWith("data:")).map((line) => JSON.parse(line.slice(5)));
  }
}
