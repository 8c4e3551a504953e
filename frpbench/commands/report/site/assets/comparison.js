// Which of two models is better, and by how much, in plain words.

function comparison({ protocol, first, second }) {
  if (first === second) return "Choose two different models.";
  const byProtocol = JSON.parse(document.getElementById("pairs").textContent);
  const names = [...document.querySelector("[name=first]").options].map((option) => option.value);
  const pairs = byProtocol[protocol] ?? Object.values(byProtocol)[0];
  const pair = pairs.find(([a, b]) => [first, second].includes(names[a]) && [first, second].includes(names[b]));
  if (!pair) return "One of the two is not ranked under this protocol.";

  const table = document.querySelector("section:not([hidden]) table");
  const column = table.querySelector("[data-column=MAPE]").cellIndex;
  const rowOf = (name) => [...table.rows].find((row) => row.dataset.model === name);
  const errorOf = (name) => Number(exactOf(rowOf(name).cells[column]));
  const [better, worse] = [first, second].sort((a, b) => errorOf(a) - errorOf(b));
  const gap = errorOf(worse) - errorOf(better);
  const places = gap < 0.1 ? 2 : 1;
  const shown = (value) => value.toFixed(places);
  const size =
    `On average ${better} is off by ${shown(errorOf(better))}% and ${worse} by ${shown(errorOf(worse))}%: ` +
    `a gap of ${shown(gap)} percentage points.`;

  const [a, , low, high, tied] = pair;
  if (tied === null) return `These tests are too few to say which is better. ${size} That may be chance.`;
  const [least, most] = names[a] === worse ? [low, high] : [-high, -low];
  if (tied) {
    const swing = `${better} could be ${shown(most)} points better, or ${shown(Math.abs(least))} worse`;
    return `These tests cannot tell the two apart. ${size} On other studies ${swing} (95% interval).`;
  }
  return `${better} is clearly better than ${worse}. ${size} Its 95% interval is ${shown(least)} to ${shown(most)}.`;
}
