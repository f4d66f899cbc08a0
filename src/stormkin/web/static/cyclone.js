// A storm's infrared loop, tied to its wind chart.

import { get, link, reporting, request } from "./api.js";
import { card, el, percent, swatch, table, utc } from "./dom.js";
import { player, preload } from "./player.js";
import { windChart } from "./wind-chart.js";

const whole = (value) => (value == null ? "" : Math.round(value));
const range = (row) => (row.wind_low_kt == null ? "" : `${whole(row.wind_low_kt)}–${whole(row.wind_high_kt)}`);

export async function cycloneView(id, parameters) {
  const path = `storms/${encodeURIComponent(id)}`, storm = await get(`${path}/view`);
  const frames = [...Map.groupBy(storm.estimates.filter((row) => row.time), (row) => row.time).values()];
  const address = ([now]) => `api/${path}/frames/${new Date(now.time) / 1000}.png`, usable = ([now]) => now.wind_kt != null;
  const image = el("img", { alt: "Enhanced infrared" }), cover = el("div", { class: "cover" });
  const figures = el("div", { class: "figures" }), forecast = el("div"), analogs = el("div", { id: "analogs" });
  const chart = windChart(frames, storm, (step) => controls.seek(step));
  let controls = null, waiting;

  async function showAnalogs(time) {
    const rows = await get(`${path}/similar?at=${encodeURIComponent(time)}`).catch((error) => error);
    analogs.replaceChildren(rows.length
      ? table(["storm", "date", "kt then", "24 h later"], rows.map((row) => [row.match_storm, utc(row.match_time).slice(0, 10), row.wind_kt, whole(row.wind_24h_later_kt)]))
      : el("p", { class: "soft" }, rows.message ?? "There is no usable frame yet."));
  }
  function show(step) {
    const rows = frames[step], [now] = rows, figure = (value, text) => el("div", { class: "soft" }, el("b", { style: { color: "var(--ink)" } }, value), text);
    if (usable(rows)) image.src = address(rows);
    Object.assign(cover, { hidden: usable(rows), textContent: now.status });
    image.hidden = !usable(rows);
    figures.replaceChildren(...(usable(rows)
      ? [figure(`${whole(now.wind_kt)} kt · ${now.category}`, "1-minute wind"), figure(`${range(now)} kt`, "90% range"),
        figure(now.pressure_hpa == null ? "?" : `${whole(now.pressure_hpa)} hPa`, "pressure"), figure(percent(rows.at(-1).ri_probability), "chance of a 30 kt rise in 24 h")]
      : [figure("No estimate", now.status)]));
    forecast.replaceChildren(table(["lead", "kt", "90% range", "category", ""],
      rows.slice(1).map((row) => [`+${row.lead_h} h`, whole(row.wind_kt), range(row), row.category, row.status.match(/^ok: (.*)/)?.[1]])));
    chart.show(step);
    const moved = Boolean(controls);
    clearTimeout(waiting);
    waiting = setTimeout(() => {
      if (moved && image.isConnected) history.replaceState(null, "", link("storm", id, { at: now.time }));
      showAnalogs(now.time);
    }, moved ? 350 : 0);
    return `${utc(now.time)} UTC`;
  }
  const asked = frames.findIndex(([now]) => now.time === parameters.at);
  controls = player(frames.length, asked < 0 ? frames.findLastIndex(usable) : asked, show);
  preload(image, frames.filter(usable).map(address).reverse());

  const download = (name) => reporting(async () => {
    const named = name.endsWith(".csv") || /^[a-z]{2}\d{6}$/i.test(storm.name), atcfId = named ? "" : prompt("The storm's ATCF id, such as AL092024");
    if (atcfId == null) return;
    const file = await (await request(`${path}/${name}${atcfId && `?atcf_id=${encodeURIComponent(atcfId)}`}`)).blob();
    el("a", { href: URL.createObjectURL(file), download: `${id}-${name}` }).click();
  });
  const [coldest, warmest] = [storm.legend[0][0], storm.legend.at(-1)[0]];
  const gradient = `linear-gradient(to right, ${storm.legend.map(([kelvin, colour]) => `${colour} ${(100 * (kelvin - coldest)) / (warmest - coldest)}%`)})`;
  const unusable = storm.estimates.filter((row) => row.lead_h === 0 && row.wind_kt == null);
  return {
    nodes: [
      el("div", { class: "row" }, controls.node, el("button", { onclick: download("estimate.csv") }, "Download CSV"), el("button", { onclick: download("adeck.dat") }, "Download ATCF")),
      el("div", { class: "split" },
        card(storm.name, el("div", { class: "picture" }, image, cover),
          el("div", { class: "legend", style: { marginTop: ".4rem" } }, `${coldest} K`, el("i", { style: { background: gradient, flex: 1 } }), `${warmest} K`, ` · north up, ${storm.width_km} km across`)),
        el("div", { class: "stack" },
          card("", figures, chart.node, el("div", { class: "legend" }, swatch("estimate and 90% range", "#0072b2"), swatch("forecast from this frame", "#e69f00"),
            storm.official.length > 0 && swatch("official track", "#1c2430"), unusable.length > 0 && "× unusable frame")),
          el("div", { class: "panels" }, card("Forecast", forecast), card("Past storms that looked alike", analogs)),
          unusable.length > 0 && card("Frames not used", table(["UTC", "why"], unusable.slice(-20).map((row) => [row.time && utc(row.time), row.status]))))),
    ],
    keys: controls.keys,
    live: !parameters.at,
  };
}
