const narrow = matchMedia("(max-width: 899px)"), coarse = matchMedia("(pointer: coarse)");
const isTested = () => data.tested && (position() === merged || data.rows.length === 1);
const zoomIn = (half) => halfOf(view.zoom) === half ? Math.abs(view.zoom) : 0;

// drawn has the boxes of the graph by their frames.
let drawn = new Map();

// goesWithVerdict reports whether a box moved the way that its function really did.
function goesWithVerdict(half, node) {
  const [base, shown] = half.sides(node), verdict = data.verdicts[half.fn[node]];
  return (verdict === "up" && shown > base) || (verdict === "down" && shown < base);
}

function colorOf(half, node) {
  if (!half.base) return colorOfFunction(half.fn[node]);
  const [base, shown] = half.sides(node), middle = (data.ramp.length - 1) / 2;
  const change = isTested() && !goesWithVerdict(half, node) ? 0 : (shown - base) / (Math.max(Math.abs(base), Math.abs(shown)) || 1);
  return data.ramp[middle + Math.round(middle * Math.max(-1, Math.min(1, change)))][+dark.matches];
}

function describeFrame(frame) {
  const half = halfOf(frame), node = Math.abs(frame), f = half.fn[node], { total, weight } = half.shown;
  if (!half.width(node)) return [names[f], "is not in what is shown"];
  if (half.base) {
    const [base, shown] = half.sides(node), verdict = (isTested() && data.verdicts[f]) || "untested";
    return [
      names[f], `base ${human(base, comparedUnit)}, new ${human(shown, comparedUnit)}`,
      `change ${signed(shown - base)} (${growth(base, shown)})`, `over all its frames, this ${data.noun} is ${verdictWords[verdict]}`, places[f],
    ];
  }
  const parent = half.parent[node], ofParent = parent ? ` of all, ${percent(weight[node], weight[parent])} of parent` : "";
  const self = half.index ? "" : `self ${shownAmount(half.selfOf(node))} (${shownShare(half.selfOf(node))})`;
  return [names[f], `total ${shownAmount(total[node])} (${shownShare(weight[node])}${ofParent})`, self, places[f]];
}

function drawGraph(matches) {
  const graph = element("graph"), pixels = graph.clientWidth, all = document.createDocumentFragment();
  const rowHeight = narrow.matches || coarse.matches ? 26 : 19;
  const boxes = halves.map((half) => half.boxes(zoomIn(half), pixels));
  const [below, above = 0] = boxes.map((list) => list.reduce((deepest, box) => Math.max(deepest, box.depth), 0));
  const place = (frame, text, level, left, width) => {
    const box = add(all, "div", { textContent: text }), row = data.state.flame ? below - level : above + level;
    Object.assign(box.style, { top: row * rowHeight + "px", left: 100 * left + "%", width: 100 * width + "%" });
    if (frame === null) return box;
    box.dataset.frame = frame;
    drawn.set(frame, { box, level, left });
    return box;
  };
  drawn = new Map();
  place(0, view.zoom ? "‹ all" : "all", 0, 0, 1).className = "root";
  for (const half of halves) {
    for (const { node, depth, left, width, isOuter, count } of boxes[half.index]) {
      const level = half.index ? -depth : depth;
      if (!node) {
        place(null, width * pixels < 80 ? "" : human(count, "count") + " frames too narrow to show", level, left, width).className = "fused";
        continue;
      }
      const f = half.fn[node], box = place(frameOf(half, node), labelOf(f, width * pixels), level, left, width);
      box.style.background = colorOf(half, node);
      box.classList.toggle("match", !!matches && matches.has(f));
      box.classList.toggle("dim", matches?.size ? !matches.has(f) : !!isOuter);
      box.classList.toggle("negative", !half.base && half.shown.total[node] < 0);
    }
  }
  graph.style.setProperty("--row", rowHeight - 1 + "px");
  graph.style.height = (above + below + 1) * rowHeight + "px";
  graph.replaceChildren(all);
}

function markFrames() {
  for (const [frame, { box }] of drawn) {
    box.classList.toggle("chosen", frame !== 0 && (frame === view.frame || halfOf(frame).fn[Math.abs(frame)] === view.function));
  }
}

function drawLegend() {
  const legend = element("legend");
  legend.replaceChildren("less ");
  for (const colors of data.ramp.filter((_, i) => i % 4 === 0)) add(legend, "i").style.background = colors[+dark.matches];
  legend.append(isTested() ? " more; grey is noise" : " more; untested");
}

function selectFrame(frame) {
  if (frame === undefined) return;
  adjust({ frame, function: -1 });
  drawn.get(frame)?.box.scrollIntoView({ block: "nearest" });
}

const framesAt = (level) => [...drawn.keys()].filter((frame) => drawn.get(frame).level === level).sort((a, b) => drawn.get(a).left - drawn.get(b).left);
const selected = () => drawn.has(view.frame) ? view.frame : 0;

function moveAlong(by) {
  const frames = framesAt(drawn.get(selected()).level);
  selectFrame(frames[frames.indexOf(selected()) + by]);
}

// moveDown goes to the row below, or with -1 above: to the first frame that branches off there, or towards the root.
function moveDown(by) {
  const frame = selected(), level = drawn.get(frame).level + (data.state.flame ? -by : by);
  const parentOf = (other) => frameOf(halfOf(other), halfOf(other).parent[Math.abs(other)]);
  selectFrame(framesAt(level).find((other) => parentOf(other) === frame || other === parentOf(frame)));
}

// A mouse describes a frame by hovering and zooms by a click. A finger cannot hover, so its first tap describes.
let pointer = "mouse";
element("graph").onpointerdown = (event) => { pointer = event.pointerType; };
element("graph").onclick = ({ target }) => {
  if (!target.dataset.frame) return;
  const frame = +target.dataset.frame;
  if (pointer === "mouse" || frame === view.frame || frame === 0) go({ zoom: frame, frame, function: -1 });
  else adjust({ frame, function: -1 });
};
element("graph").onpointerover = ({ target, pointerType }) => {
  if (pointerType === "mouse") tell(+target.dataset.frame ? describeFrame(+target.dataset.frame) : describeChoice());
};
element("graph").onpointerleave = () => tell(describeChoice());
