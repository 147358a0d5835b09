// Returns a stand-in for a CanvasRenderingContext2D, and the list of shapes to which it appends.
// It serves a game whose draw(context) paints a canvas. Other methods, such as drawImage, do nothing.
(width, height) => {
  const ARC_SEGMENT_COUNT = 24;
  const shapes = [];
  const savedStates = [];
  let subpaths = [];

  function transformPoint(x, y) {
    const [a, b, c, d, e, f] = recorder.matrix;
    return [a * x + c * y + e, b * x + d * y + f];
  }
  const listCorners = (x, y, w, h) =>
    [[x, y], [x + w, y], [x + w, y + h], [x, y + h], [x, y]].map((point) => transformPoint(...point));
  const addShape = (type, points, color) => shapes.push({ type, points, color: String(color) });

  const recorder = {
    canvas: { width, height },
    matrix: [1, 0, 0, 1, 0, 0],
    fillStyle: "black",
    strokeStyle: "black",
    font: "10px sans-serif",
    textAlign: "left",
    save: () => savedStates.push({ ...recorder }),
    restore: () => Object.assign(recorder, savedStates.pop()),
    transform(a, b, c, d, e, f) {
      const [p, q, r, s] = recorder.matrix;
      recorder.matrix = [p * a + r * b, q * a + s * b, p * c + r * d, q * c + s * d, ...transformPoint(e, f)];
    },
    translate: (x, y) => recorder.transform(1, 0, 0, 1, x, y),
    scale: (x, y) => recorder.transform(x, 0, 0, y, 0, 0),
    rotate: (angle) => recorder.transform(Math.cos(angle), Math.sin(angle), -Math.sin(angle), Math.cos(angle), 0, 0),
    beginPath: () => (subpaths = []),
    closePath: () => subpaths.at(-1)?.push(subpaths.at(-1)[0]),
    moveTo: (x, y) => subpaths.push([transformPoint(x, y)]),
    lineTo: (x, y) => (subpaths.length ? subpaths.at(-1).push(transformPoint(x, y)) : recorder.moveTo(x, y)),
    rect: (...box) => subpaths.push(listCorners(...box)),
    roundRect: (...box) => recorder.rect(...box),
    arc(x, y, radius, start, end, isAnticlockwise) {
      const direction = isAnticlockwise ? -1 : 1;
      const difference = direction * (end - start);
      const turn = 2 * Math.PI;
      const sweep = direction * (Math.abs(difference) >= turn ? turn : (difference + turn) % turn);
      for (let index = 0; index <= ARC_SEGMENT_COUNT; index++) {
        const angle = start + (sweep * index) / ARC_SEGMENT_COUNT;
        recorder.lineTo(x + radius * Math.cos(angle), y + radius * Math.sin(angle));
      }
    },
    fill: () => subpaths.forEach((points) => addShape("polygon", points, recorder.fillStyle)),
    stroke: () => subpaths.forEach((points) => addShape("line", points, recorder.strokeStyle)),
    fillRect: (...box) => addShape("polygon", listCorners(...box), recorder.fillStyle),
    strokeRect: (...box) => addShape("line", listCorners(...box), recorder.strokeStyle),
    fillText(text, ...position) {
      const [x, y] = transformPoint(...position);
      const size = Number(/([\d.]+)px/.exec(recorder.font)?.[1] ?? 10);
      const { textAlign: align, fillStyle } = recorder;
      shapes.push({ type: "text", text: String(text), x, y: y - size / 3, size, align, color: String(fillStyle) });
    },
  };
  const ignoreCall = () => ({ addColorStop() {}, width: 0 });
  return { shapes, context: new Proxy(recorder, { get: (target, name) => target[name] ?? ignoreCall }) };
}
