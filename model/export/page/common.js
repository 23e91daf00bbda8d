const element = (id) => document.getElementById(id);
const dark = matchMedia("(prefers-color-scheme: dark)");

function add(parent, tag, properties) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

// unpack reads the page's data. That of a very large page waits until the reader asks for it.
async function unpack() {
  if (element("proceed")) await new Promise((resolve) => { element("proceed").onclick = resolve; });
  element("loading").textContent = "Opening…";
  try {
    const text = atob(element("data").textContent), bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    return await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  } catch (error) {
    element("loading").textContent = `This page is damaged, or this browser is too old or too short of memory for it (${error.message}).`;
    throw error;
  }
}

element("loading").hidden = false;
const data = await unpack();
element("loading").hidden = true;
document.body.classList.add("ready");

// A function is an index of these lists.
const { names, qualifiers, places, shorter, colors, palette } = data.functions;
const colorOfFunction = (f) => palette[colors[f]][+dark.matches];

// matching returns the functions that match a text or a /regex/, or null without one. It shows what describe says of them.
function matching(text, describe) {
  const [, source, flags] = /^\/(.+)\/(i?)$/.exec(text) || [], lower = text.toLowerCase();
  element("found").textContent = "";
  if (!text) return null;
  let pattern;
  try {
    pattern = source && new RegExp(source, flags);
  } catch {
    element("found").textContent = "bad pattern";
    return null;
  }
  const matches = new Set();
  names.forEach((name, f) => {
    if (pattern ? pattern.test(name) : name.toLowerCase().includes(lower)) matches.add(f);
  });
  element("found").textContent = describe(matches) || "no match";
  return matches;
}

function labelOf(f, pixels) {
  const forms = [names[f], ...shorter[f]], letterWidth = 6.6;
  return pixels < 26 ? "" : forms.find((form) => form.length * letterWidth < pixels - 5) ?? forms.at(-1);
}

// tell fills the bar at the foot of the page.
function tell([name, ...figures]) {
  element("name").textContent = name;
  element("figures").replaceChildren();
  for (const text of figures.filter(Boolean)) add(element("figures"), "span", { textContent: text });
}

// listen runs the actions of keys, except of those that a field, a control or the browser has a use for.
function listen(actions) {
  document.onkeydown = (event) => {
    const { key, target } = event, action = actions[event.shiftKey && key.startsWith("Arrow") ? "Shift+" + key : key];
    if (target.matches("input")) {
      if (key === "Escape") target.blur();
      return;
    }
    if (!action || event.ctrlKey || event.metaKey || event.altKey || (key === "Enter" && target.matches("a, button, summary"))) return;
    event.preventDefault();
    action();
  };
}
