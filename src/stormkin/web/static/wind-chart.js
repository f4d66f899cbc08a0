// A storm's wind over time, with the forecast fan from whichever frame is shown.

import { svg, utc } from "./dom.js";

const WIDTH = 800, HEIGHT = 290, LEFT = 34, RIGHT = 28, BOTTOM = 22, HOUR_MS = 3600000;

export function windChart(frames, storm, seek) {
  const ms = (time) => new Date(time).getTime(), start = ms(frames[0][0].time), end = ms(frames.at(-1)[0].time) + 24 * HOUR_MS;
  const history = frames.map(([now]) => now).filter((row) => row.wind_kt != null);
  const official = storm.official.filter((fix) => ms(fix.time) >= start && ms(fix.time) <= end);
  const top = [...storm.estimates, ...official].reduce((most, row) => Math.max(most, row.wind_high_kt ?? row.wind_kt ?? 0), 75) + 5;
  const x = (time) => LEFT + ((ms(time) - start) / (end - start)) * (WIDTH - LEFT - RIGHT), y = (wind) => (HEIGHT - BOTTOM) * (1 - Math.min(wind, top) / top);
  const points = (rows, name) => rows.map((row) => `${x(row.valid_time ?? row.time)},${y(row[name] ?? row.wind_kt)}`).join(" ");
  const series = (rows, kind) => [
    svg("polygon", { class: `${kind}-range`, points: `${points(rows, "wind_low_kt")} ${points(rows.toReversed(), "wind_high_kt")}` }),
    svg("polyline", { class: kind, points: points(rows, "wind_kt") }),
  ];
  const floors = Object.entries(storm.categories).filter(([, floor]) => floor < top);
  const bands = floors.map(([name, floor], k) => {
    const ceiling = y(floors[k + 1]?.[1] ?? top);
    return [
      svg("rect", { class: `band-${k % 2}`, x: LEFT, y: ceiling, width: WIDTH - LEFT - RIGHT, height: y(floor) - ceiling }),
      svg("text", { x: WIDTH - RIGHT + 5, y: Math.max(9, (ceiling + y(floor)) / 2 + 4) }, name),
      svg("text", { x: LEFT - 5, y: y(floor) + 4, "text-anchor": "end" }, floor || "kt"),
    ];
  });
  const tickMs = [6, 12, 24, 48, 96, 240, 8760].find((hours) => (end - start) / HOUR_MS / hours < 8) * HOUR_MS, ticks = [];
  for (let time = Math.ceil(start / tickMs) * tickMs; time <= end; time += tickMs) {
    ticks.push(svg("text", { x: x(time), y: HEIGHT - 5, "text-anchor": "middle" }, `${utc(time).slice(5, 13)}Z`));
  }
  const marks = frames.map(([now]) => now).filter((row) => row.wind_kt == null)
    .map((row) => svg("text", { class: "unusable", x: x(row.time), y: y(2) }, "×", svg("title", {}, row.status)));
  const moving = svg("g");

  function pick(event) {
    const box = node.getBoundingClientRect(), at = ((event.clientX - box.left) / box.width) * WIDTH;
    const distances = frames.map(([now]) => Math.abs(x(now.time) - at));
    if (event.buttons) seek(distances.indexOf(Math.min(...distances)));
  }
  const node = svg("svg", { class: "chart", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": "Wind over time", onpointerdown: pick, onpointermove: pick },
    bands, ticks, series(history, "estimate"), svg("polyline", { class: "official", points: points(official, "wind_kt") }), marks, moving);

  function show(step) {
    const rows = frames[step].filter((row) => row.wind_kt != null), at = x(frames[step][0].time);
    moving.replaceChildren(...series(rows, "forecast"), svg("line", { class: "cursor", x1: at, x2: at, y1: 0, y2: HEIGHT - BOTTOM }),
      ...rows.slice(0, 1).map((row) => svg("circle", { cx: at, cy: y(row.wind_kt), r: 4, fill: "#0072b2" })));
  }
  return { node, show };
}
