// These write figures as model.Amount.Human, model.HumanFloat and package paint do. Tests hold them to that.

// fixed is toFixed that rounds a tie to the even digit, as Go does.
function fixed(value, decimals) {
  const exact = value.toFixed(decimals + 60), kept = exact.slice(0, -60).replace(/\.$/, "");
  return /^50*$/.test(exact.slice(-60)) && kept.at(-1) % 2 === 0 ? kept : value.toFixed(decimals);
}

// scaled keeps three significant digits.
function scaled(value, step, names) {
  let level = 0;
  for (; value >= step - 0.5 && level < names.length - 1; level++) value /= step;
  const isWhole = value >= 99.95 || (level === 0 && Number.isInteger(value));
  return fixed(value, isWhole ? 0 : value >= 9.995 ? 1 : 2) + " " + names[level];
}

function duration(nanos) {
  const seconds = Math.round(nanos / 1e9);
  const inTwoUnits = (count, large, small) => `${Math.floor(count / 60)} ${large} ${String(count % 60).padStart(2, "0")} ${small}`;
  if (nanos === 0) return "0 s";
  if (seconds >= 3600) return inTwoUnits(Math.floor((seconds + 30) / 60), "h", "m");
  if (seconds >= 100) return inTwoUnits(seconds, "m", "s");
  return scaled(nanos, 1000, ["ns", "µs", "ms", "s"]);
}

// amount writes an exact value, which is units / per.
function amount(units, per, unit) {
  if (["nanoseconds", "bytes", "percent"].includes(unit)) return human(units / per, unit);
  if (units < 0) return "-" + amount(-units, per, unit);
  const decimals = units / per >= 0.001 ? 3 : 9, one = 10n ** BigInt(decimals);
  const rounded = (2n * BigInt(units) * one + BigInt(per)) / (2n * BigInt(per));
  const fraction = String(rounded % one).padStart(decimals, "0").replace(/0+$/, "");
  return (rounded / one).toLocaleString("en-US") + (fraction && "." + fraction) + (unit === "count" ? "" : " " + unit);
}

// human writes a derived value, such as a difference.
function human(value, unit) {
  if (value < 0) return "-" + human(-value, unit);
  if (unit === "nanoseconds") return duration(value);
  if (unit === "bytes") return scaled(value, 1024, ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"]);
  if (unit === "percent") return value > 0 && value < 0.05 ? "<0.1 %" : fixed(value, 1) + " %";
  if (value >= 1e15) return value.toExponential(2).replace(/\.?0+e/, "e");
  return amount(Math.round(value * 1000), 1000, unit);
}

const percent = (part, whole) => human(whole ? 100 * (part / whole) : 0, "percent");
const withSign = (difference, unit) => (difference > 0 ? "+" : "") + human(difference, unit);
const counted = (n, one, many) => `${human(n, "count")} ${n === 1 ? one : many}`;

function growth(base, shown) {
  if (base === shown) return "same";
  if (base === 0) return "new";
  if (shown === 0) return "gone";
  return withSign(100 * (shown - base) / Math.abs(base), "percent");
}
