// Fitting a figure to a narrow screen. Its panels stack and narrow, and its labels keep their size.

const AXIS_ROOM = 75; // beside a panel, for its labels and the gap
const CHARACTER = 6.5;
const NARROW_THEME = { axis: { labelLimit: 135 }, legend: { columns: 1 } };

function panelsOf(spec) {
  const parts = spec.concat ?? spec.hconcat ?? spec.vconcat;
  return parts ? parts.flatMap(panelsOf) : [spec];
}

function wrapped(text, room) {
  const line = new RegExp(`\\S.{0,${Math.floor(room / CHARACTER)}}(?=\\s|$)|\\S+`, "g");
  return [text].flat().flatMap((own) => own.match(line) ?? []);
}

// Panels in a row may share the first one's axes. Alone, each needs its own.
function withOwnAxes(panel) {
  for (const { encoding } of panel.layer) {
    for (const channel of [encoding.x, encoding.y].filter(Boolean)) {
      if (channel.axis === null && encoding.x) delete channel.axis;
      if (channel.axis?.labels === false) channel.axis = { ...channel.axis, labels: true, ticks: true, title: channel.title };
      if (channel.axis?.orient === "top") channel.axis.labelAngle = -45;
    }
  }
  return panel;
}

function stacked(spec, room) {
  const panels = panelsOf(spec).map(withOwnAxes);
  for (const { title } of new Set([spec, ...panels])) {
    if (!title) continue;
    Object.assign(title, { text: wrapped(title.text, 0.85 * room), frame: "bounds" });
    if (title.subtitle) title.subtitle = wrapped(title.subtitle, room);
  }
  if (spec.layer) return spec;
  const widest = Math.max(...panels.map((panel) => panel.width));
  const columns = Math.max(1, Math.floor(room / (widest + AXIS_ROOM)));
  return { title: spec.title, concat: panels, columns, spacing: 20, resolve: spec.resolve };
}

// A grid of decimals narrows less than a plot: what is still too wide scrolls sideways.
function narrowed(spec, excess) {
  for (const panel of panelsOf(spec)) {
    const hasDecimals = panel.layer.some(({ encoding }) => encoding.text?.format);
    const least = panel.width * (hasDecimals ? 0.85 : 0.4);
    const width = Math.max(least, panel.width - excess - 4);
    if (panel.height === panel.width) panel.height = width;
    panel.width = width;
  }
  return spec;
}
