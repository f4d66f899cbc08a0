// The archive's days, darker the longer a zone was blocked. A day leads to its worst moment.

import { el } from "./dom.js";

export function calendar(days, linkTo) {
  const byDate = new Map(days.map((day) => [day.worst.slice(0, 10), day]));
  const months = [...new Set(days.map((day) => day.worst.slice(0, 7)))].reverse();

  function month(name) {
    const first = new Date(`${name}-01T00:00Z`), cells = Array.from({ length: (first.getUTCDay() + 6) % 7 }, () => el("span"));
    for (const date = new Date(first); date.getUTCMonth() === first.getUTCMonth(); date.setUTCDate(date.getUTCDate() + 1)) {
      const day = byDate.get(date.toISOString().slice(0, 10)), number = date.getUTCDate();
      const style = day && { background: day.blocked_h == null ? "#b5b5b5" : `rgb(230 120 0 / ${Math.min(1, Math.sqrt(day.blocked_h / 12))})` };
      cells.push(day ? el("a", { href: linkTo(day.worst), style, title: day.blocked_h == null ? "The radar saw nothing" : `${day.blocked_h} h with a zone blocked` }, number) : el("span", {}, number));
    }
    const title = first.toLocaleDateString("en-GB", { month: "long", year: "numeric", timeZone: "UTC" });
    return el("div", { class: "month" }, el("h2", {}, title), [..."MTWTFSS"].map((letter) => el("span", {}, letter)), cells);
  }
  return [el("div", { class: "months" }, months.map(month)), el("p", { class: "soft" }, "Darker days had a zone blocked for longer; grey days were not seen. Pick one to go to its worst moment.")];
}
