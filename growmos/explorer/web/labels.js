// Finds free places for labels. One that has no free place is left out until a zoom makes room.

const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

// The item with the lowest cost under the limit.
function cheapest(items, cost, limit = Infinity) {
  let best = null;
  for (const item of items) {
    const value = cost(item);
    if (value < limit) [best, limit] = [item, value];
  }
  return best;
}

function boxAround(x, y, halfWidth, halfHeight) {
  return { x, y, left: x - halfWidth, right: x + halfWidth, top: y - halfHeight, bottom: y + halfHeight };
}

class LabelSpace {
  constructor(nodes) {
    this.labels = [];
    this.discs = nodes.map((node) => {
      const { x, y } = onScreen(node);
      return boxAround(x, y, radiusOf(node), radiusOf(node));
    }).filter(isOnScreen);
  }

  // Takes the first of the centres at which the label is whole and touches nothing.
  // One that `insists` may cover nodes, as little as it can, though never another label.
  claim(centres, width, height, insists = false) {
    const boxes = centres.map(({ x, y }) => boxAround(x, y, width / 2 + 4, height / 2)).filter((box) =>
      box.left >= 0 && box.top >= 0 && box.right <= camera.width && box.bottom <= camera.height
      && !this.labels.some((label) => overlap(box, label)));
    const covered = (box) => this.discs.reduce((sum, disc) => sum + overlap(box, disc) * (disc.right - disc.left) ** 2, 0);
    const found = cheapest(boxes, covered, insists ? Infinity : 1);
    if (found) this.labels.push(found);
    return found;
  }

  claimBeside(node, width, height, insists) {
    const { x, y } = onScreen(node);
    const down = radiusOf(node) + height / 2 + 2, across = radiusOf(node) + width / 2 + 6, slide = width / 2 - 6;
    const offsets = [[0, down], [0, -down], [across, 0], [-across, 0],
      [slide, down], [-slide, down], [slide, -down], [-slide, -down]];
    return this.claim(offsets.map(([dx, dy]) => ({ x: x + dx, y: y + dy })), width, height, insists);
  }
}
