// Talking to the server, and telling the user when that fails.

export async function request(path, options = {}) {
  let response;
  try {
    response = await fetch(`api/${path}`, options);
  } catch {
    throw new Error("The server is not answering. Check that stormkin serve is still running.");
  }
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({ detail: response.statusText }));
  throw new Error(Array.isArray(detail) ? `${detail[0].loc.at(-1)}: ${detail[0].msg}` : detail);
}

export const get = async (path) => (await request(path)).json();

export const post = async (path, body = {}) =>
  (await request(path, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) })).json();

export const remove = (path) => request(path, { method: "DELETE" });

export function notify(text) {
  Object.assign(document.getElementById("notice"), { textContent: text, hidden: !text });
}

/** An event handler whose failure is shown, not lost. */
export const reporting = (handler) => async (event) => {
  event?.preventDefault?.();
  try {
    notify("");
    await handler(event);
  } catch (error) {
    notify(error.message);
  }
};

export const link = (kind, id, parameters = {}) => {
  const query = String(new URLSearchParams(parameters));
  return `#/${kind}/${encodeURIComponent(id)}${query && `?${query}`}`;
};

export const redraw = () => dispatchEvent(new Event("hashchange"));
