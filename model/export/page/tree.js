// A Half is the call tree in one direction from the root bar. Parents come before their children.
class Half {
  constructor(steps, index) {
    const size = steps.length / 2 + 1;
    Object.assign(this, { index, size, parent: new Int32Array(size), fn: new Int32Array(size), sorted: new Map() });
    this.firstChild = new Int32Array(size);
    this.nextSibling = new Int32Array(size);
    for (let node = 1; node < size; node++) {
      const parent = node - steps[2 * node - 2];
      this.parent[node] = parent;
      this.fn[node] = this.fn[node - 1] + steps[2 * node - 1];
      this.nextSibling[node] = this.firstChild[parent];
      this.firstChild[parent] = node;
    }
    this.base = data.base && this.sum([data.base], data.baseRows, data.base.whole);
    this.order = this.sum(data.base ? [data.base, ...data.rows] : data.rows, 1, 0).weight;
  }

  // children keeps one order for every row, so that only what differs moves.
  children(parent) {
    if (!this.sorted.has(parent)) {
      const nodes = [];
      for (let node = this.firstChild[parent]; node; node = this.nextSibling[node]) nodes.push(node);
      this.sorted.set(parent, nodes.sort((a, b) => this.order[b] - this.order[a] || byName(this.fn[a], this.fn[b])));
    }
    return this.sorted.get(parent);
  }

  // sum adds rows up, for their mean over a divisor. All its figures are in units of 1/per.
  sum(rows, divisor, whole) {
    const self = new Float64Array(this.size);
    for (const row of rows) {
      const values = row.values[this.index];
      for (let i = 0, node = 0; i < values.length; i += 2) {
        node += values[i];
        self[node] += values[i + 1];
      }
    }
    const total = self.slice(), weight = self.map(Math.abs);
    for (let node = this.size - 1; node > 0; node--) {
      total[this.parent[node]] += total[node];
      weight[this.parent[node]] += weight[node];
    }
    return { self, total, weight, per: data.per * divisor, whole: whole * data.per };
  }

  // compared returns totals of the baseline and of the shown side as they are compared.
  compared(base, shown) {
    const scale = (units, side) => data.state.shares ? 100 * (units / (side.whole || 1)) : units / side.per;
    return [scale(base, this.base), scale(shown, this.shown)];
  }

  sides(node) { return this.compared(this.base.total[node], this.shown.total[node]); }

  width(node) {
    const part = (side) => side.weight[node] / (this.base && data.state.shares ? side.whole || 1 : side.per);
    return part(this.shown) + (this.base ? part(this.base) : 0);
  }

  // path lists the nodes that lead to one, without the root.
  path(node) {
    const nodes = [];
    for (; node; node = this.parent[node]) nodes.push(node);
    return nodes.reverse();
  }

  // boxes lays out a zoom, with lengths from 0 to 1. Neighbours too narrow to see are fused into a box without a node.
  boxes(zoom, pixels) {
    const narrowest = 1.5, path = this.path(zoom), whole = this.width(zoom);
    const boxes = path.filter((node) => this.width(node) > 0).map((node, i) => ({ node, depth: i + 1, left: 0, width: 1, isOuter: node !== zoom }));
    const pending = whole ? [{ node: zoom, depth: path.length, left: 0 }] : [];
    while (pending.length) {
      const parent = pending.pop();
      let left = parent.left, fused = null;
      for (const node of this.children(parent.node)) {
        const box = { node, depth: parent.depth + 1, left, width: this.width(node) / whole };
        if (box.width * pixels >= narrowest) {
          boxes.push(box);
          pending.push(box);
          fused = null;
        } else if (box.width > 0) {
          if (!fused) boxes.push(fused = { depth: box.depth, left, width: 0, count: 0 });
          fused.width += box.width;
          fused.count++;
        }
        left += box.width;
      }
    }
    return boxes.filter((box) => box.node || box.width * pixels >= narrowest);
  }

  // matched returns the weight of the stacks with one of some functions, on the shown side and in the baseline.
  matched(functions) {
    const inside = new Uint8Array(this.size), weights = { shown: 0, base: 0 };
    for (let node = 1; node < this.size; node++) {
      inside[node] = inside[this.parent[node]] || functions.has(this.fn[node]);
      if (inside[node] && !inside[this.parent[node]]) {
        weights.shown += this.shown.weight[node];
        weights.base += this.base ? this.base.weight[node] : 0;
      }
    }
    return weights;
  }

  // selfOf knows that a bottom-up tree has the innermost frames at its root.
  selfOf(node) {
    if (data.state.view !== "bottom-up") return this.shown.self[node];
    return this.parent[node] ? 0 : this.shown.total[node];
  }

  // functions returns the figures of each function. A stack counts once in a total, however often the function recurs in it.
  functions() {
    const found = new Map(), open = new Int32Array(names.length), pending = [0];
    while (pending.length) {
      const node = pending.pop();
      if (node < 0) {
        open[this.fn[-node]]--;
        continue;
      }
      if (node) {
        this.count(found, node, open[this.fn[node]]++ === 0);
        pending.push(-node);
      }
      for (let child = this.firstChild[node]; child; child = this.nextSibling[child]) {
        if (this.width(child) > 0) pending.push(child);
      }
    }
    return [...found.values()];
  }

  count(found, node, isOutermost) {
    const f = this.fn[node];
    if (!found.has(f)) found.set(f, { f, self: 0, total: 0, weight: 0, baseTotal: 0 });
    const figures = found.get(f);
    figures.self += this.selfOf(node);
    if (!isOutermost) return;
    figures.total += this.shown.total[node];
    figures.weight += this.shown.weight[node];
    figures.baseTotal += this.base ? this.base.total[node] : 0;
  }
}

const compareText = (a, b) => a < b ? -1 : +(a > b);
const natural = new Intl.Collator("en", { numeric: true });
const byName = (f, g) => compareText(names[f], names[g]) || natural.compare(qualifiers[f], qualifiers[g]);
const halves = data.halves.map((steps, index) => new Half(steps, index));
