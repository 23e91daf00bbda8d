const rowHeight = 19, fields = 4, shortestRange = 100;
const canvas = element("chart"), style = getComputedStyle(document.documentElement);
const color = (name) => style.getPropertyValue("--" + name);
let { from, until } = data.range, matches = null, dragX = null;

// Each of these is a lane's heading, or the calls of one depth.
const rows = data.lanes.flatMap((lane) => {
  const calls = data.state.flame ? [...lane.rows].reverse() : lane.rows;
  return data.lanes.length > 1 ? [lane, ...calls] : calls;
});

const xOf = (time) => (time - from) / (until - from) * canvas.clientWidth;
const timeAt = (x) => from + x / canvas.clientWidth * (until - from);
const callAt = (row, i) => ({ start: row[i], length: row[i + 1], f: row[i + 2], value: row[i + 3] });

// firstEnding returns the position in a row of the first call that ends at a time or after it.
function firstEnding(row, time) {
  let low = 0, high = row.length / fields;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (row[middle * fields] + row[middle * fields + 1] < time) low = middle + 1; else high = middle;
  }
  return low * fields;
}

function penOf(target, height) {
  target.style.height = height + "px";
  Object.assign(target, { width: target.clientWidth * devicePixelRatio, height: height * devicePixelRatio });
  const pen = target.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  return Object.assign(pen, { font: getComputedStyle(target).font, textBaseline: "middle" });
}

function timeLabel(time, precision) {
  const level = Math.max(0, Math.min(3, Math.floor(Math.log10(until) / 3)));
  const decimals = Math.max(0, 3 * level - Math.floor(Math.log10(Math.max(1, precision))));
  return (time / 1000 ** level).toFixed(decimals) + " " + ["ns", "µs", "ms", "s"][level];
}

function drawAxis() {
  const pen = penOf(element("axis"), rowHeight), least = Math.max(1, timeAt(110) - from);
  const step = [1, 2, 5, 10].map((n) => n * 10 ** Math.floor(Math.log10(least))).find((n) => n >= least);
  pen.fillStyle = color("faint");
  for (let time = Math.ceil(from / step) * step; time < until; time += step) {
    pen.fillRect(Math.floor(xOf(time)), 4, 1, rowHeight);
    pen.fillText(timeLabel(time, step), xOf(time) + 4, rowHeight / 2 + 1);
  }
}

function drawCalls(pen, row, y) {
  const plain = color("plain"), text = color("text"), accent = color("accent");
  for (let i = firstEnding(row, from), drawn = -1; i < row.length && row[i] <= until; i += fields) {
    const { start, length, f } = callAt(row, i), isMatch = matches?.has(f);
    const left = Math.max(0, xOf(start)), right = Math.min(canvas.clientWidth, xOf(start + length)), width = right - left;
    if (right < drawn && !isMatch) continue;
    drawn = Math.max(right, left + 1);
    pen.globalAlpha = matches && !isMatch ? 0.35 : 1;
    pen.fillStyle = isMatch && width < 4 ? accent : f < 0 ? plain : colorOfFunction(f);
    pen.fillRect(Math.round(left), y, Math.max(1, Math.round(right) - Math.round(left) - (width > 3)), rowHeight - 1);
    const label = f < 0 ? "" : labelOf(f, width);
    pen.fillStyle = text;
    if (label) pen.fillText(label.slice(0, (width - 5) / 6.6), left + 4, y + rowHeight / 2, width - 6);
  }
  pen.globalAlpha = 1;
}

// The canvas is only as tall as the window, and stays there while the page scrolls.
const topRow = () => Math.floor((canvas.getBoundingClientRect().top - element("room").getBoundingClientRect().top) / rowHeight);

function draw() {
  drawAxis();
  const above = document.querySelector("header").offsetHeight;
  element("room").style.height = (rows.length + 1) * rowHeight + "px";
  canvas.style.top = above + "px";
  const height = Math.min(rows.length * rowHeight, innerHeight - above - document.querySelector("footer").offsetHeight), pen = penOf(canvas, height);
  rows.slice(topRow(), topRow() + height / rowHeight + 1).forEach((row, i) => {
    if (Array.isArray(row)) return drawCalls(pen, row, i * rowHeight);
    pen.fillStyle = color("panel");
    pen.fillRect(0, i * rowHeight, canvas.clientWidth, rowHeight - 1);
    pen.fillStyle = color("text");
    pen.fillText(`${row.heading}   ${row.total}`, 4, (i + 0.5) * rowHeight);
  });
  canvas.setAttribute("aria-label", `Calls from ${timeLabel(from, (until - from) / 200)} to ${timeLabel(until, (until - from) / 200)}`);
}

function show(start, length) {
  length = Math.min(data.extent.until - data.extent.from, Math.max(shortestRange, length));
  from = Math.max(data.extent.from, Math.min(start, data.extent.until - length));
  until = from + length;
  draw();
}
const zoom = (factor, time = (from + until) / 2) => show(time - (time - from) / factor, (until - from) / factor);
const pan = (pixels) => show(timeAt(pixels), until - from);

function callUnder({ clientX, clientY }) {
  const { left, top } = canvas.getBoundingClientRect(), offsetX = clientX - left, offsetY = clientY - top;
  const row = rows[topRow() + Math.floor(offsetY / rowHeight)];
  if (!Array.isArray(row)) return null;
  const i = firstEnding(row, timeAt(offsetX - 1));
  return row[i] <= timeAt(offsetX) ? callAt(row, i) : null;
}

function describe({ start, length, f, value }) {
  const when = `from ${timeLabel(start, (until - from) / 200)} for ${human(length, "nanoseconds")}`;
  return [names[f] ?? "calls too short for this page", `${data.measure} ${human(value, data.unit)}`, when, places[f]];
}

function countCalls(found) {
  let count = 0;
  for (const row of rows.filter(Array.isArray)) {
    for (let i = 0; i < row.length; i += fields) count += found.has(row[i + 2]);
  }
  return count ? counted(count, "call", "calls") : "";
}

const usage = ["", "Point at a call, or tap it, for its figures. Drag or A, D to pan. Ctrl+wheel, a double click or +, − to zoom."];

function describeUnder(event) {
  const call = callUnder(event);
  tell(call ? describe(call) : usage);
}

canvas.onpointerdown = (event) => {
  dragX = event.clientX;
  describeUnder(event);
};
canvas.onpointermove = (event) => {
  if (event.buttons && dragX !== null) pan(dragX - event.clientX);
  dragX = event.buttons ? event.clientX : null;
  describeUnder(event);
};
canvas.ondblclick = (event) => {
  const call = callUnder(event);
  if (call) show(call.start - call.length / 20, 1.1 * call.length);
};
canvas.onwheel = (event) => {
  const zooms = event.ctrlKey || event.metaKey, sideways = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
  if (!zooms && !sideways) return;
  event.preventDefault();
  if (zooms) zoom(1.003 ** -event.deltaY, timeAt(event.offsetX)); else pan(event.deltaX || event.deltaY);
};
const showAll = () => show(0, Infinity);
const search = () => { matches = matching(element("find").value, countCalls); };
listen({
  "+": () => zoom(2), "=": () => zoom(2), "-": () => zoom(0.5), 0: showAll, Escape: showAll,
  a: () => pan(-canvas.clientWidth / 4), d: () => pan(canvas.clientWidth / 4), "/": () => element("find").focus(),
});
element("in").onclick = () => zoom(2);
element("out").onclick = () => zoom(0.5);
element("whole").onclick = showAll;
element("headline").textContent = data.title;
element("find").value = data.state.find || "";
element("find").oninput = () => { search(); draw(); };
dark.onchange = window.onresize = window.onscroll = draw;
tell(usage);
search();
show(from, until - from);
