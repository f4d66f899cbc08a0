// Estimating from files dropped anywhere on the page.

import { link, notify, reporting, request } from "./api.js";
import { el, field } from "./dom.js";

async function send(files) {
  const body = new FormData();
  for (const file of files) body.append("files", file);
  for (const input of document.querySelectorAll(".drop input[type=number]")) if (input.value) body.append(input.name, input.value);
  notify(`Reading ${files.length} file${files.length === 1 ? "" : "s"}…`);
  const { storm_ids: [first] } = await (await request("estimate", { method: "POST", body })).json();
  location.assign(link("storm", first));
}

export function acceptDrops() {
  const dragging = (on) => document.body.classList.toggle("dragging", on);
  addEventListener("dragover", (event) => { event.preventDefault(); dragging(true); });
  addEventListener("dragleave", () => dragging(false));
  addEventListener("drop", reporting(async ({ dataTransfer: { files } }) => { dragging(false); if (files.length) await send(files); }));
}

export const uploadView = () => ({
  nodes: [el("section", { class: "card drop" },
    el("h2", {}, "Drop a storm's infrared files anywhere on this page"),
    el("p", { class: "soft" }, "HURSAT or other netCDF files; GOES or Himawari images with a track file; or pictures with their frame list and calibration table."),
    el("div", { class: "row" }, el("input", { type: "file", multiple: true, "aria-label": "Choose files", onchange: reporting((event) => send(event.target.files)) })),
    el("div", { class: "row" }, el("span", { class: "soft" }, "For one wide image with no track, first give the centre:"),
      field("Degrees north", "lat", { type: "number", step: "any" }), field("Degrees east", "lon", { type: "number", step: "any" })))],
});
