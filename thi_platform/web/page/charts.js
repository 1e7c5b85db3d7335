const PLOT = { left: 40, right: 248, top: 10, bottom: 118 };
// Past this ratio of the highest value to the lowest limit, a linear scale would hide the limits.
const LOG_SCALE_FROM = 25;

function valueAxis(values, limits) {
  const highest = Math.max(...values, ...limits) || 1;
  const lowestLimit = Math.min(...limits.filter((limit) => limit > 0));
  const place = (share) => PLOT.bottom - share * (PLOT.bottom - PLOT.top);
  if (highest > LOG_SCALE_FROM * lowestLimit) {
    const [low, high] = [Math.ceil(Math.log10(lowestLimit)) - 1, Math.ceil(Math.log10(highest))];
    const ticks = Array.from({ length: high - low + 1 }, (_, step) => 10 ** (low + step));
    return { ticks, isLog: true, y: (value) => place(Math.max(Math.log10(value) - low, 0) / (high - low)) };
  }
  const size = 10 ** Math.floor(Math.log10(highest / 4));
  const step = size * [1, 2, 5, 10].find((times) => size * times * 4 >= highest);
  const ticks = Array.from({ length: Math.ceil(highest / step) + 1 }, (_, count) => count * step);
  return { ticks, isLog: false, y: (value) => place(value / ticks.at(-1)) };
}

function timeAxis(first, last) {
  const margin = Math.max((last - first) * 0.03, last === first ? 45 * DAY : DAY);
  const [start, end] = [first - margin, last + margin];
  const x = (day) => PLOT.left + ((Date.parse(day) - start) / (end - start)) * (PLOT.right - PLOT.left);
  const [from, to] = [new Date(start).getUTCFullYear() + 1, new Date(end).getUTCFullYear()];
  const iso = (moment) => new Date(moment).toISOString().slice(0, 10);
  if (to - from < 1) return { x, ticks: [...new Set([first, last])].map((moment) => [iso(moment), iso(moment)]) };
  const ticks = [];
  for (let year = from; year <= to; year += Math.ceil((to - from + 1) / 5)) ticks.push([`${year}-01-01`, year]);
  return { x, ticks };
}

// points: [{ day, value, text, isBound, excluded }] oldest first. imputed: { day, value, low, high } or undefined.
function trendChart({ title, unit, points, imputed, lines, events, time }) {
  const values = [...points.map((point) => point.value), imputed?.high ?? 0];
  const { y, ticks, isLog } = valueAxis(values, lines.map(([, value]) => value));
  const { x } = time;
  const across = (value, kind) => svg("line", { x1: PLOT.left, x2: PLOT.right, y1: y(value), y2: y(value), class: kind });
  const note = (text) => svg("title", {}, text);
  const used = points.filter((point) => !point.excluded);

  // Labels of limits that lie close together are pushed apart.
  let free = Infinity;
  const limits = [...lines].sort((a, b) => a[1] - b[1]).map(([label, value, kind]) => {
    free = Math.min(y(value) + 3, free - 10);
    return [across(value, `limit ${kind}`), svg("text", { x: PLOT.right + 4, y: free, class: kind }, `${label}: ${figures(value, 4)}`)];
  });
  const marker = ({ day, value, text, isBound, excluded }) =>
    excluded
      ? svg("path", { d: `M${x(day) - 3},${y(value) - 3}l6,6m0,-6l-6,6`, class: "excluded" }, note(`${day}: ${text} ${unit}, excluded`))
      : svg("circle", { cx: x(day), cy: y(value), r: 2.6, class: isBound ? "point bound" : "point" }, note(`${day}: ${text} ${unit}`));
  const guess = imputed && svg("g", { class: "imputed" },
    note(`Imputed: ${figures(imputed.value, 2)} ${unit}, 90% from ${figures(imputed.low, 2)} to ${figures(imputed.high, 2)}`),
    svg("path", { d: `M${x(imputed.day)},${y(imputed.low)}V${y(imputed.high)}` }),
    svg("path", { d: `M${x(imputed.day)},${y(imputed.value) - 4}l4,4l-4,4l-4,-4z` }));

  return html("figure", {},
    html("figcaption", {}, html("span", {}, title, isLog && faint(" (log)")), used.length > 0 && faint([`${used.at(-1).text} ${unit} on `, html("time", {}, used.at(-1).day)])),
    svg("svg", { viewBox: "0 0 340 136", role: "img", "aria-label": `${title} over time` },
      ticks.map((tick) => [across(tick, "grid"),
        svg("text", { x: PLOT.left - 4, y: y(tick) + 3, "text-anchor": "end" }, tick >= 1e4 ? `${figures(tick / 1e3)}k` : figures(tick))]),
      time.ticks.map(([day, label]) => svg("text", { x: x(day), y: PLOT.bottom + 14, "text-anchor": "middle" }, label)),
      events.filter(({ effective_on: day }) => x(day) >= PLOT.left && x(day) <= PLOT.right).map((event) =>
        svg("path", { d: `M${x(event.effective_on)},${PLOT.top}V${PLOT.bottom}`, class: "event" }, note(`${words(event.kind)}, ${event.effective_on}`))),
      limits,
      svg("polyline", { points: used.map(({ day, value }) => `${x(day)},${y(value)}`).join(" "), class: "trend" }),
      points.map(marker),
      guess));
}

// `place` takes a figure's own coordinates to the picture's. `labels` holds the names that do not fit a zone's middle.
function duvalFigure({ zones, zone, point, place, labels, axes }) {
  const text = ([x, y], content) => svg("text", { x, y: y + 3 }, content);
  const middle = (corners) => [0, 1].map((axis) => corners.reduce((sum, corner) => sum + corner[axis], 0) / corners.length);
  const [cx, cy] = place(point);
  return svg("svg", { viewBox: "0 0 280 232", class: "duval", role: "img", "aria-label": `The sample lies in zone ${zone}` },
    Object.entries(zones).map(([name, corners]) =>
      svg("polygon", { points: corners.map(place).join(" "), class: name === zone ? "zone hit" : "zone" },
        svg("title", {}, `${name}: ${data.duval.faults[name]}`))),
    Object.entries(zones).map(([name, corners]) => text(place(labels[name] ?? middle(corners)), name)),
    Object.entries(axes).map(([name, where]) => text(place(where), name)),
    svg("circle", { cx, cy, r: 4.5, class: "fault" }));
}

function duvalTriangle(found, zones) {
  // Methane is at the top, ethylene at the lower right and acetylene at the lower left.
  const place = ([ethylene, acetylene]) => [140 + (ethylene - acetylene) * 1.15, 14 + (ethylene + acetylene) * 1.992];
  return duvalFigure({
    zones, zone: found.duval_triangle, place,
    point: [found.triangle_c2h4_pct, found.triangle_c2h2_pct],
    labels: { PD: [7, -6], T1: [17, -5], T2: [40, -5], DT: [51, 22], D1: [11, 52], D2: [36, 42] },
    axes: { CH4: [-2, -2], C2H4: [102, 3], C2H2: [3, 102] },
  });
}

function duvalPentagon(found) {
  return duvalFigure({
    zones: data.duval.pentagon, zone: found.duval_pentagon, place: ([x, y]) => [140 + x * 2.7, 124 - y * 2.7],
    point: [found.pentagon_x, found.pentagon_y],
    labels: { PD: [-5, 29], S: [-17, 14], T1: [-19, -7], D1: [17, 17], D2: [16, -5], T3: [7, -22] },
    axes: { H2: [0, 43], C2H6: [-44, 13], CH4: [-27, -36], C2H4: [27, -36], C2H2: [44, 13] },
  });
}
