// Where nodes go. Springs between all pairs give the shape, then repulsion makes room for labels.
// Nothing is left to chance, so one graph always gives one picture.

const ROOM_PER_NODE = 7000; // square pixels
const LABEL_STRETCH = 1.9; // A node with its label is this much wider than tall.

function seededRandom() {
  let state = 7;
  return () => (state = (state * 48271) % 2147483647) / 2147483647;
}

// The number of hops between each two nodes. Separate pieces count as moderately far apart.
function hopsBetween(nodes) {
  const count = nodes.length;
  const index = new Map(nodes.map((node, i) => [node, i]));
  const adjacent = nodes.map((node) =>
    node.links.map((link) => index.get(otherEnd(link, node))).filter((i) => i !== undefined));
  const hops = new Uint16Array(count * count);
  let longest = 2;
  for (let from = 0; from < count; from++) {
    const row = hops.subarray(from * count, (from + 1) * count);
    const queue = [from];
    for (const at of queue) {
      for (const next of adjacent[at]) {
        if (next === from || row[next]) continue;
        row[next] = row[at] + 1;
        longest = Math.max(longest, row[next]);
        queue.push(next);
      }
    }
  }
  return hops.map((value) => value || Math.ceil(longest * 0.7));
}

// Each pair is pulled towards its distance in hops, near pairs hardest, and ever more gently.
function relaxSprings(points, hops, random) {
  const count = points.length;
  const rounds = clamp(Math.round(6e6 / count ** 2), 12, 120);
  const order = points.map((_, i) => i);
  for (let round = 0; round < rounds; round++) {
    const heat = 30 * (0.02 / 30) ** (round / (rounds - 1));
    for (let i = count - 1; i > 0; i--) {
      const j = Math.floor(random() * (i + 1));
      [order[i], order[j]] = [order[j], order[i]];
    }
    for (let i = 0; i < count; i++) {
      for (let j = 0; j < i; j++) {
        const a = points[order[i]], b = points[order[j]], ideal = hops[order[i] * count + order[j]];
        const dx = a.x - b.x, dy = a.y - b.y, length = Math.sqrt(dx * dx + dy * dy) || 1e-6;
        const pull = (Math.min(1, heat / (ideal * ideal)) * (length - ideal)) / (2 * length);
        a.x -= dx * pull; a.y -= dy * pull;
        b.x += dx * pull; b.y += dy * pull;
      }
    }
  }
}

// Turns the long axis along the box's, and stretches the points over the box.
function spreadOver(points, width, height) {
  const mean = (of) => points.reduce((sum, point) => sum + of(point), 0) / points.length;
  const cx = mean((p) => p.x), cy = mean((p) => p.y);
  const tilt = Math.atan2(2 * mean((p) => (p.x - cx) * (p.y - cy)), mean((p) => (p.x - cx) ** 2 - (p.y - cy) ** 2));
  const angle = tilt / 2 + (width < height ? Math.PI / 2 : 0), cos = Math.cos(angle), sin = Math.sin(angle);
  for (const p of points) [p.x, p.y] = [(p.x - cx) * cos + (p.y - cy) * sin, (p.y - cy) * cos - (p.x - cx) * sin];
  const spreadX = Math.sqrt(mean((p) => p.x ** 2)), spreadY = Math.sqrt(mean((p) => p.y ** 2));
  const floor = Math.max(spreadX, spreadY, 0.1) / 2; // A chain must not be stretched into a zigzag.
  for (const p of points) {
    p.x *= (0.25 * width) / Math.max(spreadX, floor);
    p.y *= (0.25 * height) / Math.max(spreadY, floor);
  }
}

function repel(points, width, height) {
  const gap = 0.87 * Math.sqrt((width * height) / points.length / LABEL_STRETCH);
  for (let round = 0; round < 60; round++) {
    points.sort((a, b) => a.y - b.y);
    points.forEach((a, i) => {
      for (let j = i + 1; j < points.length && points[j].y - a.y < 2 * gap; j++) {
        const b = points[j], dx = (a.x - b.x) / LABEL_STRETCH, dy = a.y - b.y;
        const length = Math.sqrt(dx * dx + dy * dy) || 1e-6, overlap = gap * (a.room + b.room) - length;
        if (overlap <= 0) continue;
        const push = (0.3 * overlap) / length;
        a.x += dx * push * LABEL_STRETCH; a.y += dy * push;
        b.x -= dx * push * LABEL_STRETCH; b.y -= dy * push;
      }
      // A soft, rounded wall, so that one outlier does not shrink the whole picture.
      const out = (((2 * a.x) / width) ** 4 + ((2 * a.y) / height) ** 4) ** 0.25;
      if (out > 1) { a.x /= out ** 0.4; a.y /= out ** 0.4; }
    });
  }
}

// Sets `x` and `y` on each node, within a box of this width-to-height ratio.
function layOut(nodes, aspect) {
  const random = seededRandom();
  const points = nodes.map((node) => (
    { node, x: random(), y: random(), room: 0.48 + 0.03 * Math.sqrt(Math.min(node.links.length, 30)) }));
  const width = Math.sqrt(nodes.length * ROOM_PER_NODE * aspect), height = width / aspect;
  relaxSprings(points, hopsBetween(nodes), random);
  spreadOver(points, width, height);
  repel(points, width, height);
  for (const { node, x, y } of points) Object.assign(node, { x, y });
}
