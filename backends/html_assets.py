"""The report's style sheet and script."""

STYLE = """
:root {
  --ink: #1c2430; --faint: #5d6877; --rule: #dde2e9; --panel: #f5f7fa;
  --content0: #4a86c5; --content1: #e69f00; --content2: #8b95a3;
  --limit0: #009e73; --limit1: #cc79a7; --limit2: #56b4e9; --limit3: #33509e;
  --limit4: #d55e00; --limit5: #8a4b16; --limit6: #8b95a3; --limit7: #e6b800;
}
body { max-width: 1400px; margin: 0 auto; padding: 16px 24px 40px; font: 14px/1.4 system-ui, sans-serif;
  color: var(--ink); background: white; }
h1 { margin: 0; font-size: 22px; overflow-wrap: anywhere; }
h2 { margin: 0; font-size: 16px; }
h3, .note, header p, dt { margin: 2px 0; font-size: 12px; font-weight: normal; color: var(--faint); }
header { display: flex; flex-wrap: wrap; justify-content: space-between; align-items: baseline; margin: 14px 0 4px; }
header .key { margin-left: 12px; }
dl { display: flex; flex-wrap: wrap; gap: 8px; margin: 12px 0; }
dl div { flex: 1; padding: 6px 12px; border-radius: 6px; background: var(--panel); white-space: nowrap; }
dd { margin: 0; font-size: 19px; font-weight: 600; }
.key { white-space: nowrap; }
.key i { display: inline-block; width: 10px; height: 10px; margin-right: 5px; border-radius: 2px; }
canvas { display: block; width: 100%; height: 240px; cursor: crosshair; touch-action: pan-y; }
#timeline { height: 100px; }
.scroll { max-height: 70vh; overflow: auto; border: 1px solid var(--rule); border-radius: 6px; }
table { width: 100%; border-spacing: 0; font-size: 13px; font-variant-numeric: tabular-nums; }
th, td { padding: 3px 6px; text-align: left; vertical-align: top; white-space: nowrap; }
th { position: sticky; top: 0; background: var(--panel); }
td { border-top: 1px solid var(--rule); }
th button { padding: 3px 0; border: 0; background: none; color: inherit; font: inherit; cursor: pointer; }
th[aria-sort=ascending] button::after { content: " \\25B4"; }
th[aria-sort=descending] button::after { content: " \\25BE"; }
.number { text-align: right; }
#layers { font-size: 12px; }
#layers th button { white-space: normal; text-align: inherit; }
#layers td { max-width: 130px; overflow: hidden; text-overflow: ellipsis; }
#layers td:nth-child(3) { max-width: 80px; }
/* The end of a name says most, so its start is cut. The marks keep its brackets from turning round. */
#layers td:nth-child(2) { width: 40%; min-width: 140px; max-width: 0; direction: rtl; }
#layers td:nth-child(2)::before, #layers td:nth-child(2)::after { content: "\\200E"; }
#layers tbody tr:hover { background: var(--panel); cursor: pointer; }
#cpu td:nth-child(n+3) { min-width: 140px; white-space: normal; overflow-wrap: anywhere; }
#advice td:first-child, #advice td:last-child { white-space: normal; overflow-wrap: anywhere; }
#curve { display: block; width: 100%; max-width: 900px; font-size: 11px; fill: var(--faint); }
#curve path { fill: none; stroke: var(--rule); }
#curve .line { stroke: var(--content0); stroke-width: 1.5; }
#curve .point { fill: var(--content0); }
#curve .chosen { fill: var(--limit4); }
#tip { position: fixed; max-width: min(420px, 90vw); padding: 6px 9px; border-radius: 4px; background: var(--ink);
  color: white; font-size: 12px; white-space: pre-line; overflow-wrap: anywhere; pointer-events: none; }
"""

SCRIPT = r"""
"use strict";
const byId = id => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const style = getComputedStyle(document.documentElement);
const colour = name => style.getPropertyValue("--" + name);
const count = number => number.toLocaleString("en");
const LEFT = 72, RIGHT = 8, TOP = 6, AXIS = 20;
let view = [0, data.cycles];

// A chart's boxes span cycles across, and `low` to `high` of its `size` upwards.
function memoryChart(canvas, index) {
  const {size, buffers} = data.memories[index], shades = new Map(), fills = [0, 1, 2].map(n => colour("content" + n));
  const boxes = buffers.map(([start, end, low, high, content, owner]) => {
    if (!content && !shades.has(owner)) shades.set(owner, shades.size);
    const shade = shades.get(owner);
    const fill = content ? fills[content] : `hsl(${200 + shade % 3 * 11} 55% ${40 + shade * 17 % 40}%)`;
    const tell = () => `${data.texts[owner]}\n${count(high - low)} bytes at ${count(low)}`;
    return {start, end, low, high, fill, tell};
  });
  const step = 2 ** Math.ceil(Math.log2(Math.max(size, 5) / 5)), labels = [];
  for (let at = 0; at <= size; at += step) labels.push([at, step < 1024 ? `${at} B` : `${count(at / 1024)} KiB`]);
  return {canvas, size, boxes, labels};
}

function timelineChart(canvas) {
  const lanes = ["Kernels", "DMA", "CPU"].slice(0, data.bars.some(bar => bar[2] === 2) ? 3 : 2), size = lanes.length;
  const fills = new Map(data.limits.map((limit, index) => [limit, colour("limit" + index)]));
  const boxes = data.bars.map(([start, end, lane, limit, name, detail]) => ({
    start, end, low: size - lane - 0.9, high: size - lane - 0.1, parted: true,
    fill: fills.get(data.texts[limit]) ?? colour("ink"),
    tell: () => [name, detail, limit].map(text => data.texts[text]).filter(Boolean).join("\n"),
  }));
  return {canvas, size, boxes, labels: lanes.map((name, lane) => [size - lane - 0.5, name])};
}

function draw(chart, band) {
  const {canvas} = chart, width = canvas.clientWidth, height = canvas.clientHeight, [from, to] = view;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d"), across = width - LEFT - RIGHT, up = height - TOP - AXIS;
  const x = cycle => LEFT + across * Math.min(Math.max((cycle - from) / (to - from), 0), 1);
  const y = at => TOP + up * (1 - Math.min(at / chart.size, 1));
  const fill = (paint, ...rectangle) => { pen.fillStyle = paint; pen.fillRect(...rectangle); };
  chart.cycleAt = left => from + (to - from) * Math.min(Math.max((left - LEFT) / across, 0), 1);
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "11px system-ui, sans-serif";
  pen.textBaseline = "middle";
  pen.textAlign = "right";
  pen.fillStyle = colour("faint");
  for (const [at, text] of chart.labels) pen.fillText(text, LEFT - 6, y(at));
  pen.fillText("cycles", LEFT - 22, height - 7);
  fill(colour("panel"), LEFT, TOP, across, up);

  const least = Math.max((to - from) * 90 / across, 1), power = 10 ** Math.floor(Math.log10(least));
  const step = power * [1, 2, 5, 10].find(factor => factor * power >= least);
  pen.textAlign = "center";
  for (let cycle = Math.ceil(from / step) * step; cycle <= to; cycle += step) {
    fill(colour("rule"), Math.round(x(cycle)), TOP, 1, up + 4);
    pen.fillStyle = colour("faint");
    if (x(cycle) < width - 36) pen.fillText(count(cycle), x(cycle), height - 7);
  }

  chart.shown = [];
  for (const box of chart.boxes) {
    if (box.end < from || box.start > to) continue;
    // Whole pixels leave no seams between the pieces of one tensor.
    const left = Math.round(x(box.start)), top = Math.round(y(box.high));
    const wide = Math.max(Math.round(x(box.end)) - left, box.start === box.end ? 2 : 1);
    const tall = Math.max(Math.round(y(box.low)) - top, 1);
    fill(box.fill, left, top, wide, tall);
    if (box.parted && wide > 4) fill("#fff9", left, top, 1, tall);
    chart.shown.push({box, left, top, wide, tall});
  }
  if (band) fill("#1c243033", band[0], TOP, band[1] - band[0], up);
}

function zoom(from, to) {
  view = [from, Math.max(to, from + 10)];
  byId("whole").disabled = from <= 0 && to >= data.cycles;
  for (const chart of charts) draw(chart);
}

function showTip(chart, {offsetX: x, offsetY: y, clientX, clientY}) {
  const tip = byId("tip");
  const found = chart.shown.findLast(({left, top, wide, tall}) =>
    x >= left - 1 && x <= left + wide && y >= top && y <= top + tall);
  tip.hidden = !found;
  if (!found) return;
  tip.textContent = `${found.box.tell()}\ncycles ${count(found.box.start)} to ${count(found.box.end)}`;
  tip.style.left = "0";
  tip.style.left = Math.max(Math.min(clientX + 14, innerWidth - tip.offsetWidth - 20), 0) + "px";
  tip.style.top = Math.max(Math.min(clientY + 14, innerHeight - tip.offsetHeight - 4), 0) + "px";
}

function listen(chart) {
  const {canvas} = chart;
  let anchor = null;
  canvas.onpointerdown = event => { anchor = event.offsetX; canvas.setPointerCapture(event.pointerId); };
  canvas.onpointermove = event => anchor === null ? showTip(chart, event) : draw(chart, [anchor, event.offsetX]);
  canvas.onpointerleave = canvas.onpointercancel = () => { anchor = null; byId("tip").hidden = true; };
  canvas.onpointerup = ({offsetX}) => {
    if (anchor === null) return;
    const ends = [Math.min(anchor, offsetX), Math.max(anchor, offsetX)];
    anchor = null;
    zoom(...(ends[1] - ends[0] > 4 ? ends.map(chart.cycleAt) : view));
  };
}

function sortBy(heading) {
  const body = heading.closest("table").tBodies[0], isNumber = heading.className === "number";
  const descending = heading.ariaSort ? heading.ariaSort === "ascending" : isNumber && heading.textContent !== "#";
  for (const other of heading.parentNode.cells) other.ariaSort = null;
  heading.ariaSort = descending ? "descending" : "ascending";
  const texts = new Intl.Collator("en", {numeric: true}), cell = row => row.cells[heading.cellIndex];
  const order = (a, b) => isNumber ? a.dataset.number - b.dataset.number : texts.compare(a.textContent, b.textContent);
  const rows = [...body.rows].sort((a, b) => (descending ? -1 : 1) * order(cell(a), cell(b)));
  body.replaceChildren();
  for (const row of rows) body.append(row);
}

for (const heading of document.querySelectorAll("th")) heading.onclick = () => sortBy(heading);
const charts = [...document.querySelectorAll(".memory")].map(memoryChart);
if (data.cycles) {
  charts.push(timelineChart(byId("timeline")));
  charts.forEach(listen);
  byId("whole").onclick = () => zoom(0, data.cycles);
  byId("layers").tBodies[0].onclick = ({target}) => {
    const {start, end} = target.closest("tr").dataset, margin = (end - start) / 4;
    zoom(Math.max(start - margin, 0), Math.min(+end + margin, data.cycles));
    byId("charts").scrollIntoView({block: "nearest"});
  };
  onresize = () => zoom(...view);
  zoom(...view);
}
"""
