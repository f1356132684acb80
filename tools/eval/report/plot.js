// Quality against time. Better is always up, and a line joins the methods that no quicker one beats.
"use strict";

const plotArea = { left: 66, right: 548, top: 12, bottom: 288 };
const letterWidth = 6.8; // on average, in the plot's units
const lineHeight = 13;

function shape(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

// Maps the values' range, with a margin, to the places `from` to `to`.
function axis(values, leastSpan, from, to) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const margin = 0.1 * (most - least) + leastSpan / 2;
  const [low, high] = [least - margin, most + margin];
  return { low, high, place: (value) => from + ((value - low) / (high - low)) * (to - from) };
}

function evenTicks({ low, high }) {
  const rough = (high - low) / 7;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const ticks = [];
  for (let i = Math.ceil(low / step); i * step <= high; i++) ticks.push(i * step);
  return ticks;
}

// In seconds, for an axis of their logarithms.
function timeTicks({ low, high }) {
  const factors = high - low > 3 ? [1] : [1, 2, 5];
  const ticks = [];
  for (let power = Math.floor(low); power <= high; power++)
    ticks.push(...factors.map((factor) => factor * 10 ** power));
  return ticks.filter((tick) => Math.log10(tick) >= low && Math.log10(tick) <= high);
}

const brief = (number) => String(Number(number.toPrecision(8)));

function drawAxes(across, up, metric) {
  const { left, right, top, bottom } = plotArea;
  const times = timeTicks(across).flatMap((tick) => {
    const x = across.place(Math.log10(tick));
    const label = tick < 1 ? `${brief(1000 * tick)} ms` : `${brief(tick)} s`;
    return [
      shape("line", { x1: x, x2: x, y1: top, y2: bottom }),
      shape("text", { x, y: bottom + 16, "text-anchor": "middle" }, label),
    ];
  });
  const scores = evenTicks(up).flatMap((tick) => {
    const y = up.place(tick);
    return [
      shape("line", { x1: left, x2: right, y1: y, y2: y }),
      shape("text", { x: left - 6, y: y + 4, "text-anchor": "end" }, brief(tick)),
    ];
  });
  const sideways = `translate(12 ${(top + bottom) / 2}) rotate(-90)`;
  return [
    ...times,
    ...scores,
    shape("text", { x: (left + right) / 2, y: bottom + 36, "text-anchor": "middle" }, "Time for a picture"),
    shape("text", { transform: sideways, "text-anchor": "middle" }, metric.title),
  ];
}

// Tries places around the point until one is clear of the boxes that are `taken`, and takes it.
function drawName({ x, y, name }, taken) {
  const width = letterWidth * name.length;
  const boxes = [0, -1, 1, -2, 2].flatMap((line) =>
    [x + 8, x - 8 - width].map((left) => ({ left, width, y: y + line * lineHeight })),
  );
  const inside = boxes.filter(
    (box) => box.left >= plotArea.left && box.left + width <= plotArea.right + 10 && box.y > 4,
  );
  const overlaps = (a, b) =>
    a.left < b.left + b.width && b.left < a.left + a.width && Math.abs(a.y - b.y) < lineHeight - 1;
  const box = inside.find((box) => !taken.some((other) => overlaps(box, other))) ?? inside[0] ?? boxes[0];
  taken.push(box);
  const anchor = box.left < x ? { x: x - 8, "text-anchor": "end" } : { x: x + 8 };
  return shape("text", { class: "name", y: box.y + 4, ...anchor }, name);
}

function drawPoints(points, taken) {
  const unbeaten = points.filter((point) => !points.some((other) => other.x < point.x && other.y < point.y));
  unbeaten.sort((a, b) => a.x - b.x);
  taken.push(...points.map(({ x, y }) => ({ left: x - 5, width: 10, y })));
  const dot = (point) =>
    shape(
      "circle",
      { cx: point.x, cy: point.y, r: 4.5, class: unbeaten.includes(point) ? "unbeaten" : undefined },
      shape("title", {}, point.detail),
    );
  return [
    shape("polyline", { points: unbeaten.map(({ x, y }) => `${x},${y}`).join(" ") }),
    ...points.map(dot),
    ...points.map((point) => drawName(point, taken)),
  ];
}

// Results that were made elsewhere have no time, and are levels. The input is left out, since it
// would squeeze the rest together.
function drawPlot(svg, group, metric) {
  const scored = group.summary.filter((row) => Number.isFinite(figure(row, metric)) && row.method !== "input");
  const timed = scored.filter((row) => row.seconds > 0);
  svg.setAttribute("aria-label", `${metric.title} against time, as in the table of methods`);
  if (timed.length === 0) {
    svg.replaceChildren(shape("text", { x: plotArea.left, y: 40 }, "No method has both a score and a time."));
    return;
  }
  const { left, right, top, bottom } = plotArea;
  const [worse, better] = metric.higher_is_better ? [bottom, top] : [top, bottom];
  const across = axis(timed.map((row) => Math.log10(row.seconds)), 0.5, left, right);
  const up = axis(scored.map((row) => figure(row, metric)), 10 ** (1 - metric.decimals), worse, better);
  const points = timed.map((row) => ({
    x: across.place(Math.log10(row.seconds)),
    y: up.place(figure(row, metric)),
    name: row.method,
    detail: `${row.method}: ${written(figure(row, metric), metric)} in ${written(row.seconds, costs[0])} s`,
  }));
  const taken = [];
  const levels = scored.filter((row) => !timed.includes(row)).flatMap((row) => {
    const y = up.place(figure(row, metric));
    return [
      shape("line", { class: "untimed", x1: left, x2: right, y1: y, y2: y }),
      drawName({ x: right, y: y - 8, name: row.method }, taken),
    ];
  });
  svg.replaceChildren(...drawAxes(across, up, metric), ...levels, ...drawPoints(points, taken));
}
