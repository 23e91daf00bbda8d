// latest returns a function that computes again only when its inputs differ from the last.
function latest(compute) {
  let last, result;
  return (...inputs) => {
    if (!last || inputs.some((input, i) => input !== last[i])) result = compute(...inputs);
    last = inputs;
    return result;
  };
}

const sumRows = latest((at) => {
  const rows = at === merged ? data.rows : [data.rows[at]], divisor = data.state.mean || data.base ? rows.length || 1 : 1;
  for (const half of halves) half.shown = half.sum(rows, divisor, at === merged ? data.whole : rows[0].whole);
});
const functionsAt = latest(functionRows);
const search = latest((text) => matching(text, (functions) => {
  const { shown, base } = halves[0].matched(functions);
  if (shown || base) return shownShare(shown) + " match";
  return halves[1]?.matched(functions).shown ? "in callers" : "";
}));
const updateGraph = latest(drawGraph), updateTable = latest(drawTable);

// headline says the total, and what it is of, as the first line of flamebook top and diff does.
function headline() {
  if (position() === data.start) return data.headline;
  const [half] = halves, { total, weight, per } = half.shown;
  let figures = shownAmount(total[0]) + (data.perSecond ? " per second" : "");
  let subject = data.rows[position()]?.label ?? `${data.state.mean ? "mean" : "sum"} of all ${human(data.rows.length, "count")}`;
  if (half.base) {
    figures += `, was ${amount(half.base.total[0], half.base.per, data.unit)} (${growth(half.base.total[0] / half.base.per, total[0] / per)})`;
    subject += " against the baseline";
  } else if (data.filtered) {
    figures += ` (${shownShare(weight[0])} of all)`;
  }
  return `${data.measure} ${figures}  ·  ${subject}`;
}

function describeChoice() {
  if (view.frame) return describeFrame(view.frame);
  if (view.function >= 0) return describeFunction(view.function, functionsAt(position()));
  return ["", coarse.matches ? "Tap a box for its figures, and again to zoom in." : "Point at a box for its figures, and click to zoom in."];
}

// drawPanels returns the open one. Beside a graph that is always there, "graph" stands for the first.
function drawPanels() {
  const panel = view.panel === "graph" && !narrow.matches ? element("tabs").dataset.first : view.panel;
  document.body.dataset.panel = panel;
  for (const tab of element("tabs").children) tab.setAttribute("aria-pressed", tab.value === panel);
  return panel;
}

function draw() {
  const at = position(), panel = drawPanels();
  sumRows(at);
  const matches = search(view.find, at);
  updateGraph(matches, at, view.zoom, element("graph").clientWidth, dark.matches);
  markFrames();
  if (panel === "functions") updateTable(functionsAt(at), matches, view.sort);
  markFunction(view.frame ? halfOf(view.frame).fn[Math.abs(view.frame)] : view.function);
  if (element("find").value !== view.find) element("find").value = view.find;
  element("all").setAttribute("aria-pressed", at === merged);
  element("place").textContent = at === merged ? `all ${data.rows.length}` : `${at + 1} of ${data.rows.length}`;
  element("headline").textContent = headline();
  element("notice").textContent = view.zoom && !halfOf(view.zoom).width(Math.abs(view.zoom)) ? "The zoomed frame is absent here." : "";
  if (data.ramp) drawLegend();
  tell(describeChoice());
}

let lastRow = Math.max(position(), 0);

function goToRow(at) {
  lastRow = at;
  go({ entry: data.rows[at].key });
}

const step = (by) => goToRow(position() === merged ? lastRow : (position() + by + data.rows.length) % data.rows.length);
const toggleMerge = () => position() === merged ? step(0) : go({ entry: "" });

// goToNamed takes a whole name, or else the first that holds the text.
function goToNamed() {
  const field = element("entry"), text = field.value.trim();
  if (!text) return;
  let at = data.rows.findIndex((row) => row.label === text || row.key === text);
  if (at < 0) at = data.rows.findIndex((row) => row.label.toLowerCase().includes(text.toLowerCase()));
  if (at < 0) {
    element("notice").textContent = `No entry is named ${text}.`;
    return;
  }
  element("notice").textContent = field.value = "";
  field.blur();
  goToRow(at);
}

listen({
  ArrowRight: () => step(1), ArrowLeft: () => step(-1), m: toggleMerge,
  "Shift+ArrowUp": () => moveDown(-1), "Shift+ArrowDown": () => moveDown(1), "Shift+ArrowLeft": () => moveAlong(-1), "Shift+ArrowRight": () => moveAlong(1),
  w: () => moveDown(-1), s: () => moveDown(1), a: () => moveAlong(-1), d: () => moveAlong(1),
  Enter: () => go({ zoom: selected() }), Escape: () => go({ zoom: 0, frame: 0, function: -1 }),
  "/": () => element("find").focus(), e: () => element("entry").focus(), "?": () => go({ panel: "help" }),
});
element("previous").onclick = () => step(-1);
element("next").onclick = () => step(1);
element("all").onclick = toggleMerge;
element("more").onclick = listMore;
element("entry").onchange = goToNamed;
element("find").oninput = () => adjust({ find: element("find").value });
for (const tab of element("tabs").children) tab.onclick = () => go({ panel: tab.value });
for (const button of element("findings").querySelectorAll("button")) {
  const { entry, function: f } = button.dataset;
  button.onclick = () => go({ entry, function: +f, frame: 0, zoom: 0, panel: narrow.matches ? "graph" : view.panel });
}
window.onpopstate = () => { view = viewInLink(); draw(); };
dark.onchange = window.onresize = draw;

element("rows").hidden = data.rows.length < 2;
element("place").style.width = 2 * String(data.rows.length).length + 4 + "ch";
for (const row of data.rows) add(element("entries"), "option", { value: row.label });
drawHeadings();
draw();
