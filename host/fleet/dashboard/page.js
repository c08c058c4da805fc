// Draws state.json, several times a second. Names and labels only ever become text nodes.
'use strict';

const INTERVAL_MS = 100;
const TIMEOUT_MS = 5000;
const CROWD = 25;  // with more boxes than this, captions would hide the picture

const find = (selector, root = document) => root.querySelector(selector);
const cards = new Map();  // by node

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

const percent = (share) => `${Math.round(100 * share)}%`;

// `units` rise by thousands.
function amount(value, units) {
  let i = 0;
  for (; value >= 999.5 && i + 1 < units.length; ++i) value /= 1000;
  return `${+value.toPrecision(3)} ${units[i]}`;
}

function ago(seconds) {
  if (seconds < 60) return `${seconds} s ago`;
  return seconds < 3600 ? `${Math.floor(seconds / 60)} min ago` : `${Math.floor(seconds / 3600)} h ago`;
}

function setPill(pill, text, state) {
  if (pill.textContent !== text) pill.textContent = text;
  pill.className = `pill ${state}`;
}

function kindOf(object, camera) {
  if (object.seen_by.length === 0) return 'hidden';
  if (!object.seen_by.includes(camera.node)) return 'peer';
  return object.seen_by.length > 1 ? 'shared' : 'own';
}

function box(camera, [x1, y1, x2, y2], kind, caption) {
  const made = element('div', `box ${kind}`);
  made.style.left = `${100 * x1 / camera.width}%`;
  made.style.top = `${100 * y1 / camera.height}%`;
  made.style.width = `${100 * (x2 - x1) / camera.width}%`;
  made.style.height = `${100 * (y2 - y1) / camera.height}%`;
  made.classList.toggle('high', y1 < 0.06 * camera.height);
  if (caption) made.append(element('span', '', caption));
  return made;
}

// At its first point, or as near to that as shows in the picture.
function zoneName({name, points: [[x, y]]}, camera) {
  const made = element('span', 'place', name);
  made.style.left = `clamp(0px, ${100 * x / camera.width}%, 100% - 70px)`;
  made.style.top = `clamp(0px, ${100 * y / camera.height}%, 100% - 16px)`;
  return made;
}

function boxes(camera, layer, nameOf) {
  const own = layer === 'fused' ? [] : camera.detections ?? [];
  const fused = layer === 'own' ? [] : camera.objects ?? [];
  const roomy = Math.max(own.length, fused.length) <= CROWD;
  const manyLabels = Object.keys(camera.counts ?? {}).length > 1;
  const caption = ({label}, more) => roomy && [manyLabels && label, more].filter(Boolean).join(' · ');
  return [
    ...fused.map((object) => {
      const kind = kindOf(object, camera);
      const seenBy = object.seen_by.map(nameOf).join(', ');
      const made = box(camera, object.box, kind, caption(object, kind === 'peer' && seenBy));
      made.title = `${object.label} ${percent(object.score)}, seen by ${seenBy || 'no camera just now'}`;
      return made;
    }),
    ...own.map((found) => layer === 'both' ? box(camera, found.box, 'raw')
        : box(camera, found.box, 'own', caption(found, percent(found.score)))),
    ...camera.zones.map((zone) => zoneName(zone, camera)),
  ];
}

function drawZones(svg, camera) {
  svg.setAttribute('viewBox', `0 0 ${camera.width} ${camera.height}`);
  svg.replaceChildren(...camera.zones.map((zone) => {
    const outline = document.createElementNS(svg.namespaceURI, 'polygon');
    outline.setAttribute('points', zone.points.join(' '));
    return outline;
  }));
}

const passages = (place) => `${place.in} in, ${place.out} out`;
const present = (counts) => Object.entries(counts ?? {}).filter(([, count]) => count > 0);

function chips(camera) {
  if (!camera.counts) return [];
  const counts = present(camera.counts).map(([label, count]) => `${count} ${label}`);
  const {own, fused} = camera.metrics;
  return [
    ...(counts.length ? counts : ['Sees nothing']),
    `${own} alone → ${fused} fused`,
    ...camera.zones.map((zone) => `${zone.name}: ${zone.line ? passages(zone) : `${zone.inside} inside`}`),
  ].map((text) => element('li', '', text));
}

function peerRow(peer, camera, nameOf) {
  const row = element('li', '', element('b', '', nameOf(peer.node)));
  if (peer.state !== 'online') {
    row.append(element('span', peer.state, peer.state));
  } else if (camera.method === 'wbf') {
    row.append(element('span', 'online', 'fused without geometry'));
  } else {
    const progress = Object.assign(element('progress', ''), {value: peer.confidence});
    row.append(...peer.calibrated ? [element('span', 'online', `calibrated ${percent(peer.confidence)}`)]
                                  : [element('span', 'blind', 'learning the overlap'), progress],
               element('span', 'note', `${percent(peer.loss)} loss · ${peer.round_trip_ms} ms`));
  }
  return row;
}

function figures({metrics, coverage, packets, joules}) {
  const seconds = metrics.interval_us / 1e6;
  const rows = [
    ['Frame rate', seconds > 0 ? `${+(1 / seconds).toPrecision(2)} a second` : '–'],
    ['Frames gained', `${coverage.gain > 0 ? '+' : ''}${coverage.gain} of ${coverage.frames}`],
  ];
  // Packets in the open format carry none of the figures below.
  if (metrics.ram_bytes > 0) {
    rows.push(
        ['Inference', amount(metrics.infer_us, ['µs', 'ms', 's'])],
        ['Sent a frame', amount(metrics.bytes_sent, ['B', 'kB'])],
        ['Energy a frame', `≈ ${amount(metrics.energy_uj, ['µJ', 'mJ', 'J'])}`],
        ['Energy in all', `≈ ${amount(1000 * joules, ['mJ', 'J', 'kJ', 'MJ'])}`],
        ['Packets taken', `${packets.accepted}`],
        ['Refused', `${packets.forged + packets.replayed + packets.malformed}`]);
  }
  return rows.map(([name, value]) => element('div', '', element('dt', '', name), element('dd', '', value)));
}

function veilOf(camera) {
  if (camera.state === 'offline') return 'Offline. What is there is unknown.';
  if (camera.state === 'blind') return 'Its camera gives no frames. What is there is unknown.';
  return camera.counts ? '' : 'Waiting for its first frame.';
}

function cardOf(camera, index) {
  if (!cards.has(camera.node)) {
    const made = find('#camera').content.firstElementChild.cloneNode(true);
    find('#cameras').insertBefore(made, find('#cameras').children[index] ?? null);
    cards.set(camera.node, {card: made});
  }
  return cards.get(camera.node);
}

// Swaps the picture in only once it has come, so that it changes together with its boxes.
async function drawPicture(card, camera) {
  const {top, bottom} = card.getBoundingClientRect();
  if (!camera.picture) find('img', card).hidden = true;
  if (!camera.picture || bottom < -innerHeight || top > 2 * innerHeight) return;
  const picture = Object.assign(new Image(), {alt: ''});
  await new Promise((done) => {
    picture.onload = () => done(find('img', card).replaceWith(picture));
    picture.onerror = done;
    setTimeout(done, TIMEOUT_MS);
    picture.src = `picture/${camera.node}?${camera.reports}`;
  });
  picture.onload = null;
}

async function drawCamera(camera, index, layer, nameOf) {
  const entry = cardOf(camera, index), {card} = entry;
  const version = [camera.reports, camera.state, camera.picture, camera.name, layer].join();
  if (entry.version === version) return;
  entry.version = version;
  await drawPicture(card, camera);

  find('h2', card).textContent = camera.name;
  find('.id', card).textContent = `#${camera.node}`;
  setPill(find('.pill', card), camera.state, camera.state);
  if (camera.width > 0) {
    find('.view', card).style.aspectRatio = `${camera.width} / ${camera.height}`;
    drawZones(find('svg', card), camera);
    find('.boxes', card).replaceChildren(...boxes(camera, layer, nameOf));
  }
  Object.assign(find('.veil', card), {textContent: veilOf(camera), hidden: !veilOf(camera)});
  find('.chips', card).replaceChildren(...chips(camera));
  const peers = camera.counts ? camera.peers : [];
  find('.peers', card).replaceChildren(...peers.map((peer) => peerRow(peer, camera, nameOf)));
  find('.figures', card).replaceChildren(...figures(camera));
}

function drawTotals({counts, places}) {
  const total = (value, name, note) =>
    element('div', 'total', element('b', '', value), name, element('div', 'note', note));
  const few = counts && Object.keys(counts).length <= 4;
  const shown = few ? Object.entries(counts) : present(counts);
  find('#totals').replaceChildren(
      ...shown.map(([label, count]) => total(`${count}`, label, 'across all cameras')),
      ...shown.length ? [] : [counts ? total('0', 'objects', 'in view') : total('–', 'unknown', 'no camera is seeing')],
      ...places.map((place) =>
        total(`${place.line ? place.in + place.out : place.inside ?? '–'}`,
              `${place.line ? 'crossed' : 'inside'} ${place.name}`, passages(place))));
}

function drawEvents({notices, packets}) {
  const lasting = notices.filter((notice) => notice.problem && notice.seconds_ago < 30);
  find('#problems').replaceChildren(...lasting.map((notice) => element('p', '', notice.text)));
  find('#notices').replaceChildren(...notices.reverse().map((notice) =>
    element('li', '', element('span', 'note', ago(notice.seconds_ago)), notice.text)));
  find('#packets').textContent = Object.values(packets).some(Boolean)
      ? `Packets at the hub: ${packets.accepted} accepted, ${packets.forged} forged, ` +
        `${packets.replayed} replayed, ${packets.malformed} malformed` : '';
}

async function draw(state) {
  const names = new Map(state.cameras.map((camera) => [camera.node, camera.name]));
  const nameOf = (node) => names.get(node) ?? `Node ${node}`;
  for (const [node, {card}] of cards) {
    if (names.has(node)) continue;
    card.remove();
    cards.delete(node);
  }
  const layer = find('#layers :checked').value;
  await Promise.all(state.cameras.map((camera, i) => drawCamera(camera, i, layer, nameOf)));
  drawTotals(state);
  drawEvents(state);
  const online = state.cameras.filter((camera) => camera.state === 'online').length;
  setPill(find('#status'), `${online} of ${names.size} online`,
          online > 0 && online === names.size ? 'online' : 'blind');
  find('#empty').hidden = names.size > 0;
}

async function refresh() {
  const started = performance.now();
  try {
    if (!document.hidden) {
      const reply = await fetch('state.json', {signal: AbortSignal.timeout(TIMEOUT_MS)});
      await draw(await reply.json());
      document.body.classList.remove('lost');
    }
  } catch (error) {
    console.warn(error);
    document.body.classList.add('lost');
    setPill(find('#status'), 'connection lost', 'offline');
  }
  // A large fleet or a slow phone sets a slower pace.
  const spent = performance.now() - started;
  setTimeout(refresh, Math.max(INTERVAL_MS - spent, Math.min(spent, 1000)));
}

refresh();
