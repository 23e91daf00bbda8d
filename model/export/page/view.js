// The view is all that the reader has chosen. The link holds what differs from the first view.
const merged = -1;
const firstView = {
  entry: data.rows[data.start]?.key ?? "", find: data.state.find ?? "", panel: "graph", sort: "",
  // A frame is its node, with a minus among a sandwich's callers. A function is its index, or -1.
  zoom: firstZoom(), frame: 0, function: -1,
};
const positions = new Map(data.rows.map((row, position) => [row.key, position]));
let view = viewInLink();

function halfOf(frame) { return halves[frame < 0 ? 1 : 0]; }
const frameOf = (half, node) => half.index ? -node : node;
const position = () => positions.get(view.entry) ?? merged;

function firstZoom() {
  const { callers, functions = [] } = data.state.zoom ?? {}, half = halves[callers ? 1 : 0] ?? halves[0];
  let zoom = 0;
  for (const { name, qualifier = "" } of functions) {
    const child = half.children(zoom).find((node) => names[half.fn[node]] === name && qualifiers[half.fn[node]] === qualifier);
    if (!child) break;
    zoom = child;
  }
  return half.index ? -zoom : zoom;
}

// viewInLink leaves out what does not fit this page.
function viewInLink() {
  const isFrame = (frame) => Number.isInteger(frame) && Math.abs(frame) < halfOf(frame)?.size;
  const fits = {
    entry: (key) => key === "" || positions.has(key), find: () => true, sort: () => true,
    panel: (name) => ["graph", "findings", "functions", "help"].includes(name),
    zoom: isFrame, frame: isFrame, function: (f) => f in names,
  };
  const linked = { ...firstView }, choices = new URLSearchParams(location.hash.slice(1));
  for (const name of Object.keys(firstView).filter((name) => choices.has(name))) {
    const value = firstView[name].constructor(choices.get(name));
    if (fits[name](value)) linked[name] = value;
  }
  return linked;
}

// go changes the view as a step that Back undoes, and adjust without one.
const go = (changes) => setView(changes, "pushState");
const adjust = (changes) => setView(changes, "replaceState");

function setView(changes, method) {
  if (Object.entries(changes).every(([name, value]) => view[name] === value)) return;
  view = { ...view, ...changes };
  draw();
  try {
    history[method](null, "", "#" + new URLSearchParams(Object.entries(view).filter(([name, value]) => value !== firstView[name])));
  } catch {
    // A preview may have no history, and a browser limits how quickly it grows. The page works without.
  }
}
