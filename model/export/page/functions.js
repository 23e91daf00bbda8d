// The table of functions has the columns of flamebook top, or of flamebook diff.
const comparedUnit = data.state.shares ? "percent" : data.unit;
const signed = (difference) => withSign(difference, comparedUnit).replace(/ %$/, " " + data.points);
const shownAmount = (units) => amount(units, halves[0].shown.per, data.unit);
const shownShare = (units) => percent(Math.abs(units), halves[0].shown.whole);
const qualified = (f) => names[f].includes(qualifiers[f]) ? names[f] : `${names[f]}  ${qualifiers[f]}`;

// Each column is its heading, the text of a cell, and the size by which it sorts.
const columns = data.base ? [
  ["base", (r) => human(r.base, comparedUnit), (r) => r.base],
  ["new", (r) => human(r.new, comparedUnit), (r) => r.new],
  ["change", (r) => signed(r.new - r.base), (r) => Math.abs(r.new - r.base)],
  ["%", (r) => growth(r.base, r.new), (r) => Math.abs((r.new - r.base) / r.base) || 0],
  ["p", (r) => r.p ?? "", (r) => -(r.p ?? 2)],
  ["verdict", (r) => r.verdict, (r) => ["down", "up"].indexOf(r.verdict)],
] : [
  ["self", (r) => shownAmount(r.self), (r) => Math.abs(r.self)],
  ["share", (r) => shownShare(r.self)],
  ["total", (r) => shownAmount(r.total), (r) => Math.abs(r.total)],
  ["share", (r) => shownShare(r.weight)],
];

// functionRows returns the functions of what is shown, in the command line's order.
function functionRows() {
  if (data.changes && (position() === merged || data.rows.length === 1)) return [...data.changes];
  const rows = halves[0].functions(), size = Math.abs;
  if (!data.base) return rows.sort((a, b) => size(b.self) - size(a.self) || size(b.total) - size(a.total) || byName(a.f, b.f));
  for (const row of rows) {
    [row.base, row.new] = halves[0].compared(row.baseTotal, row.total);
    row.verdict = "untested";
  }
  return rows.sort((a, b) => size(b.new - b.base) - size(a.new - a.base) || byName(a.f, b.f));
}

const rowsAtOnce = 100;
let unlisted = [];

function drawHeadings() {
  const row = add(element("table").tHead, "tr");
  for (const [heading, , size] of [...columns, [data.noun, null, true]]) {
    const cell = add(row, "th", { className: heading === data.noun ? "name" : "" });
    const sort = () => adjust({ sort: view.sort === heading ? "" : heading });
    add(cell, size ? "button" : "span", { textContent: heading, onclick: size && sort });
  }
}

function drawTable(rows, matches) {
  const size = columns.find(([heading]) => heading === view.sort)?.[2];
  unlisted = rows.filter((row) => !matches || matches.has(row.f));
  if (size) unlisted.sort((a, b) => size(b) - size(a));
  if (view.sort === data.noun) unlisted.sort((a, b) => byName(a.f, b.f));
  for (const cell of element("table").tHead.rows[0].cells) {
    cell.setAttribute("aria-sort", cell.textContent !== view.sort ? "none" : size ? "descending" : "ascending");
  }
  element("table").tBodies[0].replaceChildren();
  element("none").hidden = unlisted.length > 0;
  listMore();
}

function listMore() {
  for (const figures of unlisted.splice(0, rowsAtOnce)) {
    const row = add(element("table").tBodies[0], "tr", { className: figures.verdict ?? "", onclick: () => chooseFunction(figures.f) });
    row.dataset.function = figures.f;
    for (const [, text] of columns) add(row, "td", { textContent: text(figures) });
    add(add(row, "td", { className: "name" }), "button", { textContent: qualified(figures.f), title: places[figures.f] });
  }
  element("more").hidden = unlisted.length === 0;
  element("more").textContent = `Show more of the other ${human(unlisted.length, "count")}`;
}

function markFunction(f) {
  for (const row of element("table").tBodies[0].rows) row.classList.toggle("chosen", +row.dataset.function === f);
}

// chooseFunction turns to the graph where the table hides it.
function chooseFunction(f) {
  if (narrow.matches) go({ function: f, frame: 0, panel: "graph" });
  else adjust({ function: f === view.function ? -1 : f, frame: 0 });
}

function describeFunction(f, rows) {
  const row = rows.find((row) => row.f === f);
  if (!row) return [qualified(f), "is not in what is shown"];
  const cells = columns.map(([, text]) => text(row));
  if (!data.base) return [qualified(f), `total ${cells[2]} (${cells[3]})`, `self ${cells[0]} (${cells[1]})`];
  return [qualified(f), `base ${cells[0]}, new ${cells[1]}`, `change ${cells[2]} (${cells[3]})`, verdictWords[row.verdict]];
}

const verdictWords = { up: "up beyond noise", down: "down beyond noise", noise: "within noise", untested: "untested" };
