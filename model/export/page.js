const rowHeight = 19, narrowest = 1.5, merged = -1;
let current = data.start, lastRow = Math.max(current, 0);

// Half is one direction from the root bar. Parents come before their children.
class Half {
  constructor(flat, index) {
    Object.assign(this, { flat, index, size: flat.length / 2 + 1, zoom: 0 });
    this.base = data.base && this.sum([data.base], data.baseRows);
    const order = this.sum(data.base ? [data.base, ...data.rows] : data.rows, 1).weight;
    this.children = Array.from({ length: this.size }, () => []);
    for (let node = 1; node < this.size; node++) this.children[this.parent(node)].push(node);
    for (const nodes of this.children) nodes.sort((a, b) => order[b] - order[a] || (this.fn(a).name < this.fn(b).name ? -1 : 1));
  }
  parent(node) { return this.flat[2 * node - 2]; }
  fn(node) { return data.functions[this.flat[2 * node - 1]]; }
  sum(rows, divisor) {
    const self = new Float64Array(this.size);
    for (const { values: { [this.index]: values } } of rows) {
      for (let i = 0; i < values.length; i += 2) self[values[i]] += values[i + 1];
    }
    const total = self.map((value) => value / data.per / divisor), weight = total.map(Math.abs);
    for (let node = this.size - 1; node > 0; node--) {
      total[this.parent(node)] += total[node];
      weight[this.parent(node)] += weight[node];
    }
    const isFiltered = data.state.filters || data.state.pivot, unfiltered = rows.reduce((sum, row) => sum + row.whole, 0) / divisor;
    return { total, weight, whole: isFiltered ? unfiltered : weight[0] };
  }
  // sides returns a node's totals in the baseline and on the shown side.
  sides(node) {
    return [this.base, this.shown].map((side) => side.total[node] * (data.state.shares ? 100 / (side.whole || 1) : 1));
  }
  width(node) {
    const part = (side) => side.weight[node] / (this.base && data.state.shares ? side.whole || 1 : 1);
    return part(this.shown) + (this.base ? part(this.base) : 0);
  }
  // boxes lists [node, depth, left, width], with lengths from 0 to 1.
  boxes(pixels) {
    const chain = [];
    for (let node = this.zoom; node; node = this.parent(node)) chain.unshift(node);
    const boxes = chain.filter((node) => this.width(node) > 0).map((node, i) => [node, i + 1, 0, 1]);
    const whole = this.width(this.zoom), pending = whole ? [[this.zoom, chain.length, 0]] : [];
    while (pending.length) {
      let [node, depth, left] = pending.pop();
      for (const child of this.children[node]) {
        const width = this.width(child) / whole;
        if (width * pixels >= narrowest) {
          boxes.push([child, depth + 1, left, width]);
          pending.push([child, depth + 1, left]);
        }
        left += width;
      }
    }
    return boxes;
  }
  // matched counts each stack once, however many of its frames match.
  matched(matches) {
    const inside = new Uint8Array(this.size);
    let weight = 0;
    for (let node = 1; node < this.size; node++) {
      inside[node] = inside[this.parent(node)] || matches.has(this.fn(node));
      if (inside[node] && !inside[this.parent(node)]) weight += this.shown.weight[node];
    }
    return weight;
  }
}
const halves = data.halves.map((flat, index) => new Half(flat, index));

const tested = () => data.tested && current === merged;

function colorOf(half, node) {
  const theme = +dark.matches, middle = data.ramp && (data.ramp.length - 1) / 2;
  if (!half.base) return half.fn(node).colors[theme];
  const [base, shown] = half.sides(node), isNoise = tested() && !["up", "down"].includes(half.fn(node).verdict);
  const change = isNoise ? 0 : (shown - base) / (Math.max(Math.abs(base), Math.abs(shown)) || 1);
  return data.ramp[middle + Math.round(middle * Math.max(-1, Math.min(1, change)))][theme];
}

function figures(half, node) {
  if (!half.base) return `${human(half.shown.total[node])} (${percent(half.shown.weight[node], half.shown.whole)})`;
  const [base, shown] = half.sides(node).map((value) => human(value, data.state.shares ? "percent" : data.unit));
  return `base ${base}, new ${shown}` + (node ? ": " + (tested() ? half.fn(node).verdict : "untested") : "");
}

function addBox(parent, text, row, left, width, click) {
  const box = parent.appendChild(document.createElement("div"));
  Object.assign(box.style, { top: row * rowHeight + "px", left: 100 * left + "%", width: 100 * width + "%" });
  box.textContent = text;
  box.onclick = () => { click(); draw(); };
  return box;
}

function draw() {
  const graph = element("graph"), pixels = graph.clientWidth, all = document.createDocumentFragment();
  const rows = current === merged ? data.rows : [data.rows[current]], mean = data.state.mean || data.base;
  for (const half of halves) half.shown = half.sum(rows, mean ? rows.length : 1);
  const matches = search((found) => percent(halves[0].matched(found), halves[0].shown.whole));
  const boxes = halves.map((half) => half.boxes(pixels));
  const [below, above = 0] = boxes.map((list) => list.reduce((deepest, box) => Math.max(deepest, box[1]), 0));
  const rowOf = (level) => data.state.flame ? below - level : above + level;
  const total = data.base ? figures(halves[0], 0) : human(halves[0].shown.total[0]);
  addBox(all, `${data.measure} ${total}`, rowOf(0), 0, 1, zoomOut).className = "root";
  halves.forEach((half, index) => {
    for (const [node, depth, left, width] of boxes[index]) {
      const f = half.fn(node), label = labelOf(f, width * pixels);
      const box = addBox(all, label, rowOf(index ? -depth : depth), left, width, () => { half.zoom = node; });
      box.title = [f.name, f.place, figures(half, node)].filter(Boolean).join("\n");
      box.style.background = colorOf(half, node);
      box.classList.toggle("match", !!matches && matches.has(f));
      box.classList.toggle("dim", matches ? !matches.has(f) : node < half.zoom && width === 1);
      box.classList.toggle("negative", !half.base && half.shown.total[node] < 0);
    }
  });
  graph.style.height = (above + below + 1) * rowHeight + "px";
  graph.replaceChildren(all);
  element("merge").textContent = current === merged ? "Step" : "Merge";
  element("place").textContent = current === merged ? `all ${rows.length}` : `${current + 1} of ${data.rows.length}`;
  element("label").textContent = current !== merged ? rows[0].label : data.start === merged ? data.heading : (mean ? "mean" : "sum") + " of all";
  element("notice").textContent = halves.some((half) => half.zoom && !half.width(half.zoom)) ? "the zoomed frame is absent here" : "";
  if (data.ramp) drawLegend();
}

function drawLegend() {
  const patches = data.ramp.filter((_, i) => i % 4 === 0).map((colors) => {
    const patch = document.createElement("i");
    patch.style.background = colors[+dark.matches];
    return patch;
  });
  element("legend").replaceChildren("less ", ...patches, tested() ? " more; grey is noise" : " more; untested");
}

function zoomOut() { for (const half of halves) half.zoom = 0; }
function step(by) { current = lastRow = current === merged ? lastRow : (current + by + data.rows.length) % data.rows.length; }
function toggleMerge() { current = current === merged ? lastRow : merged; }

const keys = {
  ArrowRight: () => step(1), ArrowLeft: () => step(-1), m: toggleMerge, Escape: zoomOut, "/": () => element("find").focus(),
};
document.onkeydown = (event) => {
  if (event.target === element("find") || event.ctrlKey || event.metaKey || event.altKey || !keys[event.key]) return;
  event.preventDefault();
  keys[event.key]();
  draw();
};
element("previous").onclick = () => { step(-1); draw(); };
element("next").onclick = () => { step(1); draw(); };
element("merge").onclick = () => { toggleMerge(); draw(); };
element("find").value = data.state.find || "";
element("find").oninput = dark.onchange = window.onresize = draw;

const zoomed = halves[data.state.zoom?.callers ? 1 : 0];
for (const { name, qualifier } of data.state.zoom?.functions || []) {
  const child = zoomed.children[zoomed.zoom].find((node) => zoomed.fn(node).name === name && zoomed.fn(node).qualifier === qualifier);
  if (!child) break;
  zoomed.zoom = child;
}
draw();
