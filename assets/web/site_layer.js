// All sites on one canvas, fed by typed arrays. One Leaflet marker a site would be far too slow.

const SHAPES = {
  good: [[0, -11], [10, 7], [-10, 7]],
  bad: [[0, 11], [10, -7], [-10, -7]],
  neutral: [[0, -10], [10, 0], [0, 10], [-10, 0]],
};
const SELECTED = "#c026d3";
const UNSERVED = "20 160 110";
const LEAVING = "#c81e1e";
const STORE_COLOURS = [LEAVING, "#8a4fb5", "#117733"]; // by the sign of the gap
const INK = "#1c2733";
const BADGE_RADIUS = 9;
// A pick's number stands off its site, so that a mark there stays in sight.
const PIN_LENGTH = 21;
const PIN_RADIUS = 11;
const PIN_LEANS = [0, 0.9, -0.9, 1.8, -1.8, Math.PI];
const EQUATOR = 40075017; // metres
const MOST_OUTLINED = 4000; // beyond this many visible sites, stamping pixels beats drawing paths
const CROWDED_CELL = 6; // in pixels: beyond that many symbols, one is drawn in each such square

function decode(base64, Type) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Type(bytes.buffer);
}

const SiteLayer = L.Layer.extend({
  // Positions are Float32 offsets from an origin, which keeps them exact to well under a metre.
  initialize(origin, offsets) {
    this.count = offsets.length / 2;
    this.origin = origin;
    this.offsets = offsets;
    this.world = new Float64Array(offsets.length).fill(NaN);
    this.screen = new Float32Array(offsets.length);
    this.visible = new Uint32Array(0);
    this.bounds = L.latLngBounds([]);
    for (let row = 0; row < this.count; row++) {
      const position = this.position(row);
      if (!position) continue;
      const point = L.CRS.EPSG3857.latLngToPoint(position, 0);
      this.world[2 * row] = point.x;
      this.world[2 * row + 1] = point.y;
      this.bounds.extend(position);
    }
  },

  position(row) {
    const lat = this.origin[0] + this.offsets[2 * row];
    const lon = this.origin[1] + this.offsets[2 * row + 1];
    return Number.isNaN(lat + lon) ? null : L.latLng(lat, lon);
  },

  onAdd(map) {
    this.canvas = element("canvas", "sites leaflet-zoom-animated", map.getPanes().overlayPane);
    // Marks and numbers have a canvas of their own, so that a click need not redraw every site.
    this.overlay = element("canvas", "overlay leaflet-zoom-animated", map.getPanes().overlayPane);
  },

  onRemove() {
    this.canvas.remove();
    this.overlay.remove();
  },

  getEvents() {
    return { moveend: this.draw, resize: this.draw, zoomanim: this.followZoom };
  },

  followZoom({ center, zoom }) {
    const map = this._map;
    if (!this.corner) return;
    const origin = map.project(center, zoom).subtract(map.getSize().divideBy(2));
    const offset = map.project(this.corner, zoom).subtract(origin);
    const scale = map.getZoomScale(zoom, this.drawnZoom);
    for (const canvas of [this.canvas, this.overlay]) L.DomUtil.setTransform(canvas, map.containerPointToLayerPoint(offset), scale);
  },

  // look: bands, colours, markColours, marks (row to verdict), unsaved (likewise), top,
  // picks, closed, moves, rivals, apart (metres), stores, storeLooks, zones, selected, similar, outlines, tradeAreas, unserved.
  show(look) {
    const hasSameDots = this.look?.bands === look.bands;
    this.look = look;
    if (hasSameDots) this.drawOverlays();
    else this.draw();
  },

  draw() {
    const map = this._map;
    const size = map.getSize();
    if (!this.look || !size.x || !size.y) return;
    const ratio = Math.min(window.devicePixelRatio || 1, 2);
    this.corner = map.containerPointToLatLng([0, 0]);
    this.drawnZoom = map.getZoom();
    for (const canvas of [this.canvas, this.overlay]) {
      L.DomUtil.setPosition(canvas, map.containerPointToLayerPoint([0, 0]));
      Object.assign(canvas, { width: size.x * ratio, height: size.y * ratio });
      Object.assign(canvas.style, { width: `${size.x}px`, height: `${size.y}px` });
      canvas.getContext("2d").scale(ratio, ratio);
    }
    this.project(map);
    const context = this.canvas.getContext("2d");
    const room = Math.sqrt((size.x * size.y) / Math.max(this.visible.length, 1));
    this.radius = Math.min(Math.max(0.5 * room ** 0.75, 1.2), 7);
    if (this.visible.length > MOST_OUTLINED) this.stampDots(context, ratio);
    else if (this.corners) this.fillHexagons(context);
    else this.outlineDots(context);
    context.globalCompositeOperation = "destination-over";
    drawShading(context, map, this.shading);
    context.globalCompositeOperation = "source-over";
    if (this.points) this.drawPoints(context);
    if (this.look.unserved) this.drawUnserved(context);
    this.drawOverlays();
  },

  project(map) {
    const size = map.getSize();
    const scale = 2 ** map.getZoom();
    const corner = map.getPixelBounds().min;
    const visible = new Uint32Array(this.count);
    let count = 0;
    for (let row = 0; row < this.count; row++) {
      const x = (this.screen[2 * row] = this.world[2 * row] * scale - corner.x);
      const y = (this.screen[2 * row + 1] = this.world[2 * row + 1] * scale - corner.y);
      if (x > -10 && y > -10 && x < size.x + 10 && y < size.y + 10) visible[count++] = row;
    }
    this.visible = visible.subarray(0, count);
  },

  stampDots(context, ratio) {
    const { width, height } = this.canvas;
    const image = context.createImageData(width, height);
    const pixels = new Uint32Array(image.data.buffer);
    const inks = this.look.colours.map((colour) => {
      const rgb = parseInt(colour.slice(1), 16);
      return (0xff << 24) | ((rgb & 0xff) << 16) | (rgb & 0xff00) | (rgb >> 16);
    });
    const radius = this.radius * ratio;
    const reach = Math.floor(radius);
    const stamp = [];
    for (let dy = -reach; dy <= reach; dy++) {
      for (let dx = -reach; dx <= reach; dx++) {
        if (dx * dx + dy * dy <= radius * radius) stamp.push(dy * width + dx);
      }
    }
    for (const row of this.visible) {
      const x = Math.round(this.screen[2 * row] * ratio);
      const y = Math.round(this.screen[2 * row + 1] * ratio);
      if (x < reach || y < reach || x >= width - reach || y >= height - reach) continue;
      const ink = inks[this.look.bands[row]];
      for (const step of stamp) pixels[y * width + x + step] = ink;
    }
    context.putImageData(image, 0, 0);
  },

  outlineDots(context) {
    context.strokeStyle = getComputedStyle(this.canvas).color;
    context.lineWidth = 0.7;
    for (const row of this.visible) {
      context.fillStyle = this.look.colours[this.look.bands[row]];
      this.circle(context, row, this.radius);
      context.fill();
      context.stroke();
    }
  },

  fillHexagons(context) {
    const degree = (256 * 2 ** this._map.getZoom()) / 360;
    context.globalAlpha = 0.5;
    for (const row of this.visible) {
      const stretch = 1 / Math.cos((this.position(row).lat * Math.PI) / 180);
      context.beginPath();
      for (let corner = 12 * row; corner < 12 * row + 12; corner += 2) {
        const [dx, dy] = [this.corners[corner + 1] * degree, -this.corners[corner] * degree * stretch];
        context.lineTo(this.screen[2 * row] + dx, this.screen[2 * row + 1] + dy);
        this.radius = Math.hypot(dx, dy);
      }
      context.closePath();
      paint(context, this.look.colours[this.look.bands[row]], "#fff", 0.6);
    }
    context.globalAlpha = 1;
  },

  drawPoints(context) {
    const { places, groups, colours } = this.points;
    places.project(this._map);
    const side = places.visible.length > 3000 ? 2 : places.visible.length > 600 ? 3 : 5;
    for (const row of places.visible) {
      context.fillStyle = colours[groups[row]];
      context.fillRect(places.screen[2 * row] - side / 2, places.screen[2 * row + 1] - side / 2, side, side);
    }
  },

  circle(context, row, radius) {
    context.beginPath();
    context.arc(this.screen[2 * row], this.screen[2 * row + 1], radius, 0, 2 * Math.PI);
  },

  // A box can hold a whole country. Of so many symbols, most would only hide one another.
  uncrowded(rows) {
    if (rows.length <= MOST_OUTLINED) return rows;
    const size = this._map.getSize();
    const cells = new Map();
    for (const row of rows) {
      const [x, y] = [this.screen[2 * row], this.screen[2 * row + 1]];
      if (!(x >= 0 && y >= 0 && x < size.x && y < size.y)) continue;
      cells.set(Math.floor(y / CROWDED_CELL) * size.x + Math.floor(x / CROWDED_CELL), row);
    }
    return cells.values();
  },

  // Latitude, longitude, and the amount as a share of a large one. A disc's area shows that.
  drawUnserved(context) {
    const points = this.look.unserved;
    context.fillStyle = `rgb(${UNSERVED} / 40%)`;
    for (let at = 0; at < points.length; at += 3) {
      const { x, y } = this._map.latLngToContainerPoint([points[at], points[at + 1]]);
      context.beginPath();
      context.arc(x, y, 1 + 5 * Math.sqrt(points[at + 2]), 0, 2 * Math.PI);
      context.fill();
    }
  },

  drawOverlays() {
    if (!this.corner) return;
    const context = this.overlay.getContext("2d");
    context.clearRect(0, 0, this.overlay.width, this.overlay.height);
    const { top, marks, unsaved, selected, similar, markColours } = this.look;
    drawTradeAreas(context, this._map, this.look.tradeAreas);
    trace(context, this._map, this.look.outlines);
    paint(context, "rgb(192 38 211 / 9%)", SELECTED, 1.2);
    for (const row of similar) {
      context.beginPath();
      for (const end of [selected[0], row]) context.lineTo(this.screen[2 * end], this.screen[2 * end + 1]);
      paint(context, "transparent", SELECTED, 1.5);
      this.circle(context, row, 7);
      paint(context, this.look.colours[this.look.bands[row]], SELECTED, 2);
    }
    context.lineJoin = "round";
    context.font = "600 11px system-ui, sans-serif";
    context.textAlign = "center";
    context.textBaseline = "middle";
    trace(context, this._map, this.look.zones);
    paint(context, "transparent", getComputedStyle(this.canvas).color, 2);
    // Stores are hollow, and fainter in a crowd, so that they hide no colour.
    const { stores, storeLooks } = this.look;
    const isCrowded = stores.length > 150 && this.radius < 5;
    for (const row of this.uncrowded(stores)) {
      const [size, sign] = storeLooks.get(row) ?? [1, 0];
      const half = marks.has(row) ? 13 : size * Math.min(this.radius + 1, 7); // wide enough to frame a mark
      context.beginPath();
      context.rect(this.screen[2 * row] - half, this.screen[2 * row + 1] - half, 2 * half, 2 * half);
      paint(context, "transparent", STORE_COLOURS[sign + 1], isCrowded ? 0.7 : 1.6);
    }
    for (const [row, text] of [...top].reverse()) {
      this.circle(context, row, Math.max(BADGE_RADIUS, context.measureText(text).width / 2 + 2));
      paint(context, "#fff", markColours.good, 1.5);
      context.fillStyle = markColours.good;
      context.fillText(text, this.screen[2 * row], this.screen[2 * row + 1] + 0.5);
    }
    for (const row of this.uncrowded([...marks.keys()])) {
      this.shape(context, row, marks.get(row));
      paint(context, markColours[marks.get(row)], "#fff", 2);
    }
    // A mark is hollow until it is on disk.
    for (const row of this.uncrowded([...unsaved.keys()])) {
      this.shape(context, row, unsaved.get(row));
      paint(context, "#fff", markColours[unsaved.get(row)], 2);
    }
    this.drawChanges(context);
    this.drawPicks(context);
    const ring = selected.length === 1 ? 15 : this.radius + 1.5;
    for (const row of this.uncrowded(selected)) {
      this.circle(context, row, ring);
      paint(context, "transparent", SELECTED, selected.length === 1 ? 2.5 : 1.2);
    }
  },

  drawChanges(context) {
    const at = (row) => [this.screen[2 * row], this.screen[2 * row + 1]];
    const stroke = (...lines) => {
      context.beginPath();
      for (const [from, to] of lines) {
        context.moveTo(...from);
        context.lineTo(...to);
      }
      paint(context, "transparent", "#fff", 6);
      paint(context, "transparent", LEAVING, 3);
    };
    for (const [x, y] of this.look.closed.map(at)) stroke([[x - 7, y - 7], [x + 7, y + 7]], [[x - 7, y + 7], [x + 7, y - 7]]);
    for (const [from, to] of this.look.moves) {
      stroke([at(from), at(to)]);
      this.circle(context, to, 6);
      paint(context, LEAVING, "#fff", 2);
    }
    for (const [lat, lon, name] of this.look.rivals) {
      const { x, y } = this._map.latLngToContainerPoint([lat, lon]);
      context.beginPath();
      for (const [dx, dy] of SHAPES.neutral) context.lineTo(x + 0.8 * dx, y + 0.8 * dy);
      context.closePath();
      paint(context, "#facc15", INK, 2);
      Object.assign(context, { strokeStyle: "#fff", lineWidth: 3, fillStyle: INK });
      context.strokeText(name, x, y + 17);
      context.fillText(name, x, y + 17);
    }
  },

  drawPicks(context) {
    const { picks, apart, marks } = this.look;
    const drawn = picks.map((row, place) => [row, place + 1]).filter(([row]) => this.position(row));
    context.setLineDash([4, 4]);
    for (const [row] of apart ? drawn : []) {
      const parallel = EQUATOR * Math.cos((this.position(row).lat * Math.PI) / 180);
      this.circle(context, row, (apart / parallel) * 256 * 2 ** this._map.getZoom());
      paint(context, "transparent", getComputedStyle(this.canvas).color, 1.2);
    }
    context.setLineDash([]);
    // Each pin leans the way that keeps its number clearest of the better picks' numbers.
    this.heads = [];
    for (const [row, number] of drawn) {
      const foot = L.point(this.screen[2 * row], this.screen[2 * row + 1]);
      const along = (lean, length) => foot.add([length * Math.sin(lean), -length * Math.cos(lean)]);
      const room = (lean) => Math.min(2 * PIN_RADIUS, ...this.heads.map(({ head }) => head.distanceTo(along(lean, PIN_LENGTH))));
      const lean = PIN_LEANS.reduce((best, other) => (room(other) > room(best) ? other : best));
      this.heads.push({ row, number, lean, head: along(lean, PIN_LENGTH), tip: along(lean, marks.has(row) ? 4 : 0) });
    }
    for (const { number, lean, head, tip } of [...this.heads].reverse()) {
      context.beginPath();
      context.arc(head.x, head.y, PIN_RADIUS, lean + 0.75 * Math.PI, lean + 0.25 * Math.PI);
      context.lineTo(tip.x, tip.y);
      context.closePath();
      paint(context, INK, "#fff", 1.5);
      context.fillStyle = "#fff";
      context.fillText(number, head.x, head.y + 0.5);
    }
  },

  shape(context, row, verdict) {
    context.beginPath();
    for (const [dx, dy] of SHAPES[verdict]) {
      context.lineTo(this.screen[2 * row] + dx, this.screen[2 * row + 1] + dy);
    }
    context.closePath();
  },

  nearest(point, rows, reach) {
    let best = -1;
    let least = reach * reach;
    for (const row of rows) {
      const distance = (this.screen[2 * row] - point.x) ** 2 + (this.screen[2 * row + 1] - point.y) ** 2;
      if (distance < least) [best, least] = [row, distance];
    }
    return best;
  },

  // The sites under the pointer: what is drawn on top wins, and all at its position come with it.
  sitesAt(point) {
    const { marks, top, stores } = this.look;
    const pin = this.heads?.find(({ head }) => head.distanceTo(point) < PIN_RADIUS);
    if (pin) return [pin.row];
    let row = this.nearest(point, marks.keys(), BADGE_RADIUS);
    if (row < 0) row = this.nearest(point, top.keys(), BADGE_RADIUS);
    if (row < 0) row = this.nearest(point, stores, 7);
    if (row < 0) row = this.nearest(point, this.visible, this.radius + 6);
    if (row < 0) return [];
    const [lat, lon] = [this.offsets[2 * row], this.offsets[2 * row + 1]];
    const here = (other) => this.offsets[2 * other] === lat && this.offsets[2 * other + 1] === lon;
    return Array.from(this.visible.filter(here));
  },

  sitesIn(box) {
    const inside = (row) => box.contains([this.screen[2 * row], this.screen[2 * row + 1]]);
    return Array.from(this.visible.filter(inside));
  },
});
