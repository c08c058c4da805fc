'use strict';
// Names are only ever set as text. Points are in the pixels of the camera's frames.
const {cameras, labels, mostPoints} = JSON.parse(document.getElementById('data').textContent);
const HINTS = {
  line: 'Click the two ends.',
  zone: 'Click each corner, and then the first again. Esc cancels.',
};

const copyOf = id => document.getElementById(id).content.firstElementChild.cloneNode(true);

function addShape(parent, tag, attributes) {
  const shape = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, value);
  return parent.appendChild(shape);
}

// A JSON string is a TOML string too, but for the character DEL.
const quoted = text => JSON.stringify(text).replaceAll('\x7f', '\\u007f');

function tablesOf(camera, withCamera) {
  return camera.places.map(place => [
    '[[zone]]',
    withCamera && `camera = ${quoted(camera.name)}`,
    `name = ${quoted(place.name)}`,
    place.label && `label = ${quoted(place.label)}`,
    `points = [${place.points.map(([x, y]) => `[${x}, ${y}]`).join(', ')}]\n`,
  ].filter(Boolean).join('\n'));
}

const fileText = () => cameras.flatMap(camera => tablesOf(camera, true)).join('\n');

function freshName(kind) {
  const taken = new Set(cameras.flatMap(camera => camera.places.map(place => place.name)));
  let number = 1;
  while (taken.has(`${kind} ${number}`)) ++number;
  return `${kind} ${number}`;
}

class Editor {
  constructor(camera) {
    this.camera = camera;
    this.figure = document.getElementById('cameras').appendChild(copyOf('camera'));
    this.unit = Math.max(camera.width, camera.height) / 100;
    this.dragged = null;
    this.view = this.part('.view');
    this.view.setAttribute('viewBox', `0 0 ${camera.width} ${camera.height}`);
    for (const [name, value] of [['href', camera.picture], ['width', camera.width], ['height', camera.height]]) {
      this.part('image').setAttribute(name, value);
    }
    this.part('figcaption').textContent = `${camera.name}, ${camera.width} × ${camera.height}`;
    for (const kind of ['line', 'zone']) this.part(`button.${kind}`).onclick = () => this.choose(kind);
    this.view.onpointerdown = event => this.press(this.pointOf(event));
    addEventListener('pointermove', event => this.drag(event));
    for (const name of ['pointerup', 'pointercancel']) addEventListener(name, () => this.dragged = null);
    addEventListener('keydown', event => event.key === 'Escape' && this.choose(this.kind));
    this.choose('line');
    this.list();
  }

  part(selector) { return this.figure.querySelector(selector); }

  pointOf(event) {
    const {x, y} = new DOMPoint(event.clientX, event.clientY).matrixTransform(this.view.getScreenCTM().inverse());
    const within = (value, side) => Math.round(Math.min(Math.max(value, 0), side));
    return [within(x, this.camera.width), within(y, this.camera.height)];
  }

  choose(kind) {
    this.kind = kind;
    this.draft = [];
    for (const other of ['line', 'zone']) this.part(`button.${other}`).setAttribute('aria-pressed', other === kind);
    this.part('.hint').textContent = HINTS[kind];
    this.draw();
  }

  press(point) {
    const isNear = ([x, y]) => Math.hypot(x - point[0], y - point[1]) < 1.5 * this.unit;
    if (this.draft.length === 0) this.dragged = this.camera.places.flatMap(place => place.points).find(isNear);
    if (this.dragged) return;
    const repeats = this.draft.some(isNear);
    if (!repeats) this.draft.push(point);
    const corners = this.draft.length;
    if (this.kind === 'line' ? corners === 2 : corners === mostPoints || (repeats && corners > 2)) {
      this.camera.places.push({name: freshName(this.kind), label: '', points: this.draft});
      this.draft = [];
    }
    this.list();
  }

  drag(event) {
    if (!this.dragged) return;
    Object.assign(this.dragged, this.pointOf(event));
    this.draw();
  }

  list() {
    const {places} = this.camera;
    this.part('.places').replaceChildren(...places.map(place => {
      const row = copyOf('place');
      const name = row.querySelector('input'), label = row.querySelector('select');
      name.value = place.name;
      name.oninput = () => { place.name = name.value.trim() || freshName('place'); this.draw(); };
      for (const text of new Set([...labels, place.label])) if (text) label.add(new Option(text, text));
      label.value = place.label;
      label.hidden = label.length < 3 && !place.label;
      label.onchange = () => { place.label = label.value; this.draw(); };
      row.querySelector('.flip').hidden = place.points.length > 2;
      row.querySelector('.flip').onclick = () => { place.points.reverse(); this.draw(); };
      row.querySelector('.remove').onclick = () => { places.splice(places.indexOf(place), 1); this.list(); };
      return row;
    }));
    this.draw();
  }

  // To the right of someone who walks from the first point to the second.
  drawArrow(layer, [[x1, y1], [x2, y2]]) {
    const degrees = Math.atan2(y2 - y1, x2 - x1) * 180 / Math.PI;
    const transform = `translate(${(x1 + x2) / 2} ${(y1 + y2) / 2}) rotate(${degrees}) scale(${this.unit})`;
    addShape(layer, 'path', {d: 'M0 0V4M-1 2.5L0 4L1 2.5', transform});
  }

  draw() {
    const layer = this.part('g');
    layer.replaceChildren();
    for (const {name, points} of [...this.camera.places, {name: '', points: this.draft}]) {
      if (points.length === 0) continue;
      const isLine = points.length === 2 && points !== this.draft;
      addShape(layer, 'polygon', {points: points.join(' '), class: isLine ? '' : 'zone'});
      if (isLine) this.drawArrow(layer, points);
      for (const [cx, cy] of points) addShape(layer, 'circle', {cx, cy, r: 0.7 * this.unit});
      const [x, y] = points[0];
      addShape(layer, 'text', {x: x + this.unit, y: y - this.unit, 'font-size': 2 * this.unit}).textContent = name;
    }
    this.part('.node').textContent = tablesOf(this.camera, false).join('\n');
    document.getElementById('file').textContent = fileText();
    document.getElementById('save').disabled = fileText() === '';
  }
}

for (const camera of cameras) new Editor(camera);

document.getElementById('save').onclick = () => {
  const href = 'data:application/toml;charset=utf-8,' + encodeURIComponent(fileText());
  Object.assign(document.createElement('a'), {href, download: 'places.toml'}).click();
};
