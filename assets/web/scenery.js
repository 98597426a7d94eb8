// Streets, water, coasts and names on one canvas. Tiles, where there are any, cover it.

// Each kind's colour, and for lines their width. They suit a light and a dark background.
const SCENERY = {
  sea: ["rgb(91 155 213 / 28%)"],
  water: ["rgb(91 155 213 / 28%)"],
  park: ["rgb(88 165 92 / 20%)"],
  border: ["rgb(127 140 160 / 80%)", 1],
  area: ["rgb(127 140 160 / 35%)", 0.6],
  path: ["rgb(127 140 160 / 45%)", 0.6],
  street: ["rgb(112 124 144 / 85%)", 1.2],
  main: ["rgb(112 124 144)", 2],
};
const SCENERY_ZOOM = 16;

// Text as a map's credit, in which OpenStreetMap's name leads to its copyright page.
function creditHtml(text) {
  const link = '<a href="https://www.openstreetmap.org/copyright" target="_blank" rel="noopener">$&</a>';
  return element("span", "", null, text).innerHTML.replace("OpenStreetMap", link);
}

const SceneryLayer = L.Layer.extend({
  initialize({ origin: [lon, lat], paths, labels, credit }) {
    const project = (north, east) => L.CRS.EPSG3857.latLngToPoint(L.latLng(north, east), SCENERY_ZOOM);
    this.origin = L.latLng(lat, lon);
    this.labels = labels;
    this.options = { attribution: creditHtml(credit) };
    const middle = project(lat, lon);
    this.paths = Object.entries(paths).map(([kind, text]) => {
      const steps = new Float32Array(Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)).buffer);
      const path = new Path2D();
      for (let at = 0, isNew = true; at < steps.length; at += 2) {
        const isGap = Number.isNaN(steps[at]);
        if (!isGap) {
          const { x, y } = project(lat + steps[at + 1], lon + steps[at]).subtract(middle);
          path[isNew ? "moveTo" : "lineTo"](x, y);
        }
        isNew = isGap;
      }
      return [kind, path];
    });
  },

  onAdd(map) {
    const pane = map.getPane("scenery") ?? map.createPane("scenery");
    pane.style.zIndex = 150;
    this.canvas = element("canvas", "scenery leaflet-zoom-hide", pane);
    this.canvas.style.position = "absolute";
    this.draw();
  },

  onRemove() {
    this.canvas.remove();
  },

  getEvents() {
    return { moveend: this.draw, resize: this.draw };
  },

  draw() {
    const map = this._map, size = map.getSize(), ratio = Math.min(devicePixelRatio || 1, 2);
    L.DomUtil.setPosition(this.canvas, map.containerPointToLayerPoint([0, 0]));
    Object.assign(this.canvas, { width: size.x * ratio, height: size.y * ratio });
    Object.assign(this.canvas.style, { width: `${size.x}px`, height: `${size.y}px` });
    const pen = this.canvas.getContext("2d"), scale = 2 ** (map.getZoom() - SCENERY_ZOOM);
    const { x, y } = map.latLngToContainerPoint(this.origin);
    pen.setTransform(ratio * scale, 0, 0, ratio * scale, ratio * x, ratio * y);
    pen.lineJoin = "bevel";
    const boldness = Math.min(Math.max((map.getZoom() - 11) / 4, 0.5), 2);
    for (const [kind, path] of this.paths) {
      const [colour, width] = SCENERY[kind];
      Object.assign(pen, { fillStyle: colour, strokeStyle: colour, lineWidth: (width * boldness) / scale });
      if (width) pen.stroke(path);
      else pen.fill(path, "evenodd");
    }
    pen.setTransform(ratio, 0, 0, ratio, 0, 0);
    Object.assign(pen, { font: "italic 12px system-ui, sans-serif", textAlign: "center", fillStyle: "#7f8ca0" });
    const taken = [];
    for (const [name, north, east] of this.labels) {
      const at = map.latLngToContainerPoint([north, east]);
      if (taken.some((other) => Math.abs(other.x - at.x) < 120 && Math.abs(other.y - at.y) < 36)) continue;
      taken.push(at);
      pen.fillText(name, at.x, at.y);
    }
  },
});
