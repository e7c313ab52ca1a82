import { byId } from "./dom.js";

/** The server's response, or an error whose message can be shown. */
export async function call(path, options = {}) {
  const key = byId("key").value;
  const headers = key ? { Authorization: `Bearer ${key}` } : {};
  const response = await fetch(path, { ...options, headers }).catch(() => {
    throw new Error("The server cannot be reached. Check that it is still running.");
  });
  if (response.ok) return response;
  if (response.status === 401) {
    byId("key-form").hidden = false;
    throw new Error(key ? "That key is not right." : "Enter the server's key to begin.");
  }
  const reply = await response.json().catch(() => ({}));
  throw new Error(reply.error ?? `The server answered with status ${response.status}.`);
}

export async function postJson(path, body) {
  return (await call(path, { method: "POST", body: JSON.stringify(body) })).json();
}

let info;

export async function serverInfo() {
  info ??= await (await call("info")).json();
  return info;
}

export async function* jsonLines(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let step = await reader.read(); !step.done; step = await reader.read()) {
    const lines = (rest + step.value).split("\n");
    rest = lines.pop();
    for (const line of lines) yield JSON.parse(line);
  }
}
