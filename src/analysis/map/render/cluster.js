
// One cluster: its links as a graph, its checks, and its overlaps.
const NODE = { width: 176, height: 40, characters: 25 };
const GAP = 16;
const COLUMNS = 5;
// Laying out more links than this takes too long, and nobody could follow them.
const MAX_EDGES = 200;

// Linked skills are laid out by dagre, which leads edges around boxes, with the lower layers at the bottom.
function graphOf(cluster, edges) {
  const graph = new dagre.graphlib.Graph().setGraph({ rankdir: "BT", nodesep: GAP, edgesep: 14, ranksep: 44, marginx: GAP, marginy: GAP });
  const degree = (s) => edges.filter(({ ends }) => ends.includes(s)).length;
  const lowerFirst = (a, b) => LAYERS.indexOf(cluster.skills[a].layer) - LAYERS.indexOf(cluster.skills[b].layer) || degree(b) - degree(a) || a - b;
  for (const edge of edges) {
    const [lower, upper] = edge.ends.toSorted(lowerFirst);
    edge.ends.forEach((s) => graph.setNode(s, { width: NODE.width, height: NODE.height }));
    graph.setEdge(lower, upper, Object.assign(edge, { isReversed: lower !== edge.ends[0] }));
  }
  if (edges.length > 0) dagre.layout(graph);
  return graph;
}

// Follows dagre's route, but moves sideways only between the rows, so that it passes behind no box.
function curve(graph, { ends, points, isReversed }) {
  const [lower, upper] = (isReversed ? ends.toReversed() : ends).map((s) => graph.node(s));
  const half = NODE.height / 2;
  // Dagre gives a point between each two rows, and one in each row that the edge crosses.
  const crossings = points.slice(1, -1).filter((_, at) => at % 2 === 1);
  const port = (node, towards, side) => ({ x: node.x + (NODE.width / 2 - 10) * Math.tanh((towards.x - node.x) / 320), y: node.y + side * half });
  const route = [port(lower, crossings[0] ?? upper, -1), ...crossings.flatMap(({ x, y }) => [{ x, y: y + half }, { x, y: y - half }]), port(upper, crossings.at(-1) ?? lower, 1)];
  if (isReversed) route.reverse();
  const steps = route.slice(1).map(({ x, y }, at) => {
    const middle = (route[at].y + y) / 2;
    return `C${route[at].x},${middle} ${x},${middle} ${x},${y}`;
  });
  return `M${route[0].x},${route[0].y} ${steps.join(" ")}`;
}

function drawing(cluster, c) {
  const isHere = (id) => places.get(id)?.c === c;
  const inside = cluster.relations.filter(({ from, to }) => isHere(from) && isHere(to));
  const edges = inside.length > MAX_EDGES ? [] : inside.map((relation) => ({ relation, ends: [places.get(relation.from).s, places.get(relation.to).s] }));
  const graph = graphOf(cluster, edges);
  const { width: graphWidth = 0, height: graphHeight = GAP } = graph.graph();
  // The skills with no link inside the cluster stand in rows below the graph.
  const loose = [...cluster.skills.keys()].filter((s) => !graph.hasNode(s));
  const rowWidth = Math.min(loose.length, COLUMNS) * (NODE.width + GAP) + GAP;
  const width = Math.max(graphWidth, rowWidth);
  const height = graphHeight + Math.ceil(loose.length / COLUMNS) * (NODE.height + GAP);
  const centres = new Map(loose.map((s, at) => [s, {
    x: (graphWidth - rowWidth) / 2 + GAP + NODE.width / 2 + (at % COLUMNS) * (NODE.width + GAP),
    y: graphHeight + NODE.height / 2 + Math.floor(at / COLUMNS) * (NODE.height + GAP),
  }]));
  const edge = ({ relation: { from, to, reciprocal, kind }, ends, points, isReversed }) =>
    svg("path", { class: reciprocal ? "edge" : "edge one-way", "data-skills": ends.join(" "), d: curve(graph, { ends, points, isReversed }) },
      svg("title", {}, `${short(from)} ${reciprocal ? "and" : "to"} ${short(to)}: ${kind}`));
  const node = (skill, s) => {
    const { x, y } = centres.get(s) ?? graph.node(s);
    const away = skill.related.filter((id) => !isHere(id)).length;
    const badge = skill.dangling.length ? `✕ ${skill.dangling.length} dangling` : away ? `↗ ${away} elsewhere` : "";
    return svg("a", { class: `node ${skill.inferred ? "inferred" : ""}`, href: `#${c}/${s}`, "data-skills": s, "aria-label": `${skill.id}, ${skill.layer}`, transform: `translate(${x},${y})`, style: `--layer:var(--${skill.layer})` },
      svg("title", {}, skill.id),
      svg("rect", { x: -NODE.width / 2, y: -NODE.height / 2, width: NODE.width, height: NODE.height, rx: 7 }),
      svg("text", { y: badge ? -2 : 4 }, clip(short(skill.id), NODE.characters)),
      svg("text", { y: 12, class: skill.dangling.length ? "badge error" : "badge" }, badge));
  };
  const arrow = svg("marker", { id: "arrow", viewBox: "0 0 8 8", refX: 7, refY: 4, markerWidth: 8, markerHeight: 8, markerUnits: "userSpaceOnUse", orient: "auto" }, svg("path", { d: "M0,0 8,4 0,8z", style: "fill:var(--warning)" }));
  return [
    svg("svg", { viewBox: `${(graphWidth - width) / 2} 0 ${width} ${height}`, style: `max-height:${height}px;min-width:${0.7 * width}px`, role: "group", "aria-label": "Skills and their links" }, arrow, edges.map(edge), cluster.skills.map(node)),
    inside.length > MAX_EDGES && el("p", { class: "faint" }, `Its ${counted(inside.length, "link")} are too many to draw. Choose a skill to list its own.`),
  ];
}

function heatMap(title, cluster, rows, floor, colour) {
  if (!rows?.some((row, a) => row.some((value, b) => a !== b && value > 0))) return rows && el("div", {}, el("h2", {}, title), el("p", { class: "faint" }, "None within this cluster."));
  const cell = (value, a, b) => a === b ? el("td", { class: "faint" }, "·") : el("td", {
    title: `${short(cluster.skills[a].id)} and ${short(cluster.skills[b].id)}: ${(value / 100).toFixed(2)}`,
    style: `background:color-mix(in srgb, var(--${colour}) ${Math.max(0, value - floor) * 0.6 + 3}%, var(--card))`,
  }, value > floor && String(value));
  return el("div", {}, el("h2", {}, title), el("div", { class: "wide" }, el("table", { class: "heat" },
    el("thead", {}, el("tr", {}, el("td"), rows.map((_, b) => el("th", { scope: "col" }, String(b + 1))))),
    rows.map((row, a) => el("tr", {}, el("th", { scope: "row" }, link(cluster.skills[a].id, clip(short(cluster.skills[a].id), 32)), ` ${a + 1}`), row.map((value, b) => cell(value, a, b)))))));
}

function clusterView(c) {
  const cluster = map.clusters[c];
  const joined = (ids) => ids.map((id, at) => [at > 0 && ", ", link(id, short(id))]);
  const verdict = ({ check, holds, required, next }) => [
    el("span", { class: holds ? "good" : required ? "warning" : "" }, holds ? "✓ " : required ? "✕ not met: " : "○ advice, not met: ", check),
    next && el("div", { class: "faint" }, withCode(next)),
  ];
  return [
    el("h1", {}, cluster.name),
    el("p", { class: "faint" }, `${counted(cluster.skills.length, "skill")}, ${cluster.publishable ? "" : "not "}publishable. A solid link runs both ways, and a dashed one only one way. A dotted border marks an inferred layer:`, legend()),
    el("div", { class: "wide" }, drawing(cluster, c)),
    el("div", { class: "thirds" },
      el("div", {}, section("Checks", [...cluster.verdicts.map(verdict), ...danglingSteps(cluster.skills)])),
      el("div", {}, section(`Journey: ${cluster.goal}`, cluster.journey.map((id) => link(id, short(id))), "ol"), section("Nearest clusters", cluster.nearest.slice(0, 3).map(clusterLink))),
      el("div", {}, section("Patterns", cluster.patterns.map(({ kind, skills }) => [kind, ": ", joined(skills)])))),
    el("div", { class: "pair" }, heatMap("Trigger overlap, in % (the limit is 30)", cluster, heat[c].jaccard, 0, "error"), heatMap("Likeness of meaning, in %", cluster, heat[c].cosine, 20, "link")),
  ];
}
