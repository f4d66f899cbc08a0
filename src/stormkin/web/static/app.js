// Which view the address asks for, the header, and following live data.

import { get, link, notify, redraw } from "./api.js";
import { cycloneView } from "./cyclone.js";
import { el } from "./dom.js";
import { labellingView } from "./labelling.js";
import { terminalView } from "./terminal.js";
import { acceptDrops, uploadView } from "./upload.js";

const VIEWS = { site: terminalView, label: labellingView, storm: cycloneView, upload: uploadView };
const POLL_MS = 15000;
const main = document.getElementById("view"), chooser = document.getElementById("chooser"), age = document.getElementById("age");
let health = null, view = {}, shown = null, turn = 0;

function route() {
  const [path, query] = location.hash.slice(2).split("?"), [kind, id = ""] = path.split("/");
  return { kind, id: decodeURIComponent(id), parameters: Object.fromEntries(new URLSearchParams(query)) };
}

const freshness = ({ kind, id }) => (kind === "storm" ? health.storms : health.sites)[id];

function drawHeader() {
  const { kind, id } = route(), data = freshness(route()), own = link(kind === "label" ? "site" : kind, id);
  const group = (label, type, ids) => ids.length > 0 && el("optgroup", { label }, ids.map((name) => el("option", { value: link(type, name), selected: link(type, name) === own }, name)));
  const tab = (text, type, name) => el("a", { href: link(type, name), "aria-current": type === kind && "page" }, text);
  if (document.activeElement !== chooser) {
    chooser.replaceChildren(...[el("option", { value: link("upload", "") }, "Choose…"), group("Airports", "site", Object.keys(health.sites)), group("Storms", "storm", Object.keys(health.storms))].filter(Boolean));
  }
  document.getElementById("tabs").replaceChildren(...(["site", "label"].includes(kind) ? [tab("Precedents", "site", id), tab("Label", "label", id)] : []), tab("Estimate from files", "upload", ""));
  const minutes = Math.max(0, data?.age_min), old = minutes < 120 ? `${Math.round(minutes)} min` : minutes < 2880 ? `${Math.round(minutes / 60)} h` : `${Math.round(minutes / 1440)} days`;
  const over = kind === "storm" && minutes > 7 * 1440; // A storm that ended long ago is no failing feed.
  age.className = data?.stale && !over ? "stale" : "";
  age.textContent = !data ? "" : !data.latest ? "⚠ No data yet" : over ? `Past storm, to ${data.latest.slice(0, 10)}` : data.stale && data.age_min < 0 ? "⚠ The latest frame is dated in the future" : data.stale ? `⚠ Stale feed: the latest data is ${old} old` : `Data ${old} old`;
  document.title = id ? `${id} · stormkin` : "stormkin";
}

async function draw() {
  const mine = ++turn, { kind, id, parameters } = route();
  main.setAttribute("aria-busy", "true");
  try {
    if (!health || (id && !freshness({ kind, id }))) health = await get("health");
    if (!Object.hasOwn(VIEWS, kind)) {
      const [site] = Object.keys(health.sites), [storm] = Object.keys(health.storms);
      return location.replace(site ? link("site", site) : storm ? link("storm", storm) : link("upload", ""));
    }
    drawHeader();
    const next = await VIEWS[kind](id, parameters);
    if (mine !== turn) return;
    [view, shown] = [next, `${kind}/${id}`];
    main.replaceChildren(...view.nodes);
    notify("");
  } catch (error) {
    if (mine !== turn) return;
    notify(error.message);
    // A mistyped filter leaves the last good view up, so that it can be put right.
    if (shown !== `${kind}/${id}`) {
      [view, shown] = [{ live: true }, null];
      main.replaceChildren(el("p", { class: "empty" }, "This view could not be drawn; the reason is above. ", el("a", { href: "#/" }, "Go back to the start.")));
    }
  }
  main.removeAttribute("aria-busy");
}

async function poll() {
  const before = view.latest ?? (health && freshness(route())?.latest);
  try {
    health = await get("health");
  } catch {
    return Object.assign(age, { className: "stale", textContent: "⚠ The server is not answering" });
  }
  drawHeader();
  view.latest = before;
  const typing = [...main.querySelectorAll("form input")].some((input) => input.value !== input.defaultValue);
  if (view.live && !route().parameters.at && !typing && freshness(route())?.latest !== before) redraw();
}

addEventListener("keydown", (event) => {
  const ownKey = event.target.matches("input:not([type=range]), select") || (event.key === " " && event.target.matches("button"));
  if (ownKey || event.ctrlKey || event.metaKey || event.altKey || !view.keys?.[event.key]) return;
  event.preventDefault();
  view.keys[event.key]();
});
chooser.addEventListener("change", () => { chooser.blur(); location.assign(chooser.value); });
addEventListener("hashchange", draw);
setInterval(poll, POLL_MS);
acceptDrops();
draw();
