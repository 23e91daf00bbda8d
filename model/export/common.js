"use strict";
const element = (id) => document.getElementById(id);
const data = JSON.parse(element("data").textContent);
const dark = matchMedia("(prefers-color-scheme: dark)");

function human(value, unit = data.unit) {
  const steps = { nanoseconds: [1000, "ns", "µs", "ms", "s"], bytes: [1024, "B", "KiB", "MiB", "GiB", "TiB"] }[unit];
  if (unit === "percent") return value.toFixed(1) + " %";
  if (!steps) return value.toLocaleString("en-US") + (unit === "count" ? "" : " " + unit);
  let level = 1;
  for (; Math.abs(value) >= steps[0] && level < steps.length - 1; level++) value /= steps[0];
  return value.toLocaleString("en-US", { maximumSignificantDigits: Math.abs(value) < 1000 ? 3 : 21, maximumFractionDigits: 0 }) + " " + steps[level];
}
const percent = (part, whole) => human(whole ? 100 * part / whole : 0, "percent");

// search returns the functions that match the search field, or null. It shows what describe says of them.
function search(describe) {
  const text = element("find").value, [, source, flags] = /^\/(.+)\/(i?)$/.exec(text) || [];
  element("found").textContent = "";
  if (!text) return null;
  try {
    const pattern = source && new RegExp(source, flags);
    const matches = new Set(data.functions.filter((f) => pattern ? pattern.test(f.name) : f.name.toLowerCase().includes(text.toLowerCase())));
    element("found").textContent = describe(matches);
    return matches;
  } catch {
    element("found").textContent = "bad pattern";
    return null;
  }
}

function labelOf(f, pixels) {
  const forms = [f.name, ...f.shorter], letterWidth = 6.6;
  return pixels < 26 ? "" : forms.find((form) => form.length * letterWidth < pixels - 5) ?? forms.at(-1);
}
