// The marking map inside streamlit-folium's frame: tools, hover, legend, and the link to Python.

const TOOLS = {
  ...VERDICTS,
  erase: { label: "Erase", glyph: "✕", hint: "Click a mark to remove it" },
  inspect: { label: "Look", glyph: "◎", hint: "Click a site to see its card" },
  box: { label: "Box", glyph: "⬚", hint: "Drag a box to select sites; Shift-drag works too", key: "x" },
};
const FOLLOW_UP_MS = 50;
const MOST_CHOICES = 200;
const MOST_RESENT = 50000; // beyond this many sites, a run to say that they have arrived pays off

class SiteMap {
  constructor(map) {
    this.map = map;
    this.root = map.getContainer();
    this.outbox = new Outbox((mail) => Streamlit.setComponentValue({ ...mail, has: this.version }));
    this.addTools();
    this.legend = this.addPanel("bottomleft", "legend");
    this.status = this.addPanel("topright", "status");
    this.tip = element("div", "tip", this.root);
    this.tip.hidden = true;
    L.control.zoom({ position: "bottomright" }).addTo(map);
    L.control.scale({ position: "bottomright", imperial: false }).addTo(map);
    map.attributionControl.setPrefix("Leaflet");
    map.on("click", (event) => this.click(event));
    map.on("mousemove", (event) => this.hover((this.pointer = event)));
    map.on("mouseout movestart", () => (this.tip.hidden = true));
    map.on("moveend", () => this.rememberView());
    this.root.addEventListener("pointerdown", (event) => this.startBox(event), true);
    new ResizeObserver(() => this.resized()).observe(this.root);
    this.followTheme();
    Streamlit.events.addEventListener(Streamlit.RENDER_EVENT, () => this.followTheme());
  }

  followTheme() {
    const { color } = getComputedStyle(document.body);
    this.root.classList.toggle("dark", Number(color.match(/\d+/)[0]) > 128);
  }

  addPanel(position, className) {
    const control = L.control({ position });
    const panel = element("div", `panel ${className}`);
    L.DomEvent.disableClickPropagation(panel);
    control.onAdd = () => panel;
    control.addTo(this.map);
    return panel;
  }

  addTools() {
    const bar = this.addPanel("topleft", "tools");
    const byKey = {};
    this.toolButtons = {};
    for (const [tool, { label, glyph, hint, key = label[0].toLowerCase() }] of Object.entries(TOOLS)) {
      const title = `${hint ?? `Click a site to mark it ${label.toLowerCase()}`} (${key.toUpperCase()})`;
      const node = button(`tool ${tool}`, bar, undefined, title, () => this.pick(tool));
      element("span", "glyph", node, glyph).setAttribute("aria-hidden", "true");
      element("span", "", node, label);
      this.toolButtons[tool] = node;
      byKey[key] = tool;
    }
    // After a click on Undo or any other control, keys go to the page and not to this frame.
    const gone = new AbortController();
    addEventListener("pagehide", () => gone.abort());
    const press = (event) => {
      const isTyping = event.composedPath()[0].matches?.("textarea, select, [contenteditable], input:not([type=checkbox], [type=radio])");
      const tool = byKey[event.key?.toLowerCase()];
      if (tool && !isTyping && !event.ctrlKey && !event.metaKey && !event.altKey) this.pick(tool);
    };
    for (const owner of [document, parent.document]) owner.addEventListener("keydown", press, { signal: gone.signal });
    button("tool", bar, "Fit all", "Show all sites", () => this.fit());
  }

  // The choice is remembered apart for rankings from results, where a click is mostly a question.
  startWith(tool) {
    if (tool === this.firstTool) return;
    this.firstTool = tool;
    this.pick(sessionStorage.getItem(`ordmetric.tool.${tool}`) ?? tool);
  }

  pick(tool) {
    this.tool = tool;
    sessionStorage.setItem(`ordmetric.tool.${this.firstTool}`, tool);
    for (const [name, node] of Object.entries(this.toolButtons)) {
      node.setAttribute("aria-pressed", name === tool);
    }
    this.root.classList.toggle("boxing", tool === "box");
  }

  update(base64) {
    const state = JSON.parse(new TextDecoder().decode(decode(base64, Uint8Array)));
    if (state.version !== this.version) {
      // Positions and names come once. Without them, say what this frame has and get them again.
      if (!state.sites) return this.outbox.flush();
      this.loadSites(state);
      if (this.layer.count > MOST_RESENT) this.outbox.flush();
    }
    this.state = state;
    this.root.classList.toggle("placing", state.placing !== null);
    this.root.classList.toggle("plan", state.isPlan);
    this.startWith(state.firstTool);
    // The same array tells the layer that no site has changed its colour.
    const dots = JSON.stringify([state.version, state.bands, state.legend.colours, state.unserved]);
    if (dots !== this.dots) this.bands = decode(state.bands, Uint8Array);
    this.dots = dots;
    this.ranks = state.ranks && decode(state.ranks, Uint32Array);
    this.selected = decode(state.selected, Uint32Array);
    this.stores = decode(state.stores, Uint32Array);
    this.outbox.acknowledge(state.receipts);
    this.setTiles(state.tiles);
    this.drawLegend();
    this.redraw();
    this.fly(state.flight);
    if (!this.tip.hidden) this.hover(this.pointer);
    // The rest of the page follows once these colours are on screen, so as not to hold them up.
    clearTimeout(this.followUp);
    if (state.isPartial) this.followUp = setTimeout(() => this.outbox.flush(), FOLLOW_UP_MS);
  }

  loadSites({ version, view, sites, isPlan }) {
    this.viewKey = `ordmetric.view.${view}${isPlan ? ".plan" : ""}`;
    this.layer?.remove();
    this.scenery?.remove();
    this.scenery = new SceneryLayer(sites.scenery).addTo(this.map);
    this.version = version;
    this.names = sites.names;
    this.layer = new SiteLayer(sites.origin, decode(sites.offsets, Float32Array));
    this.layer.corners = sites.corners && decode(sites.corners, Float32Array);
    this.layer.points = sites.points && {
      ...sites.points,
      places: new SiteLayer(sites.origin, decode(sites.points.offsets, Float32Array)),
      groups: decode(sites.points.groups, Uint8Array),
    };
    this.layer.shading = sites.shading;
    this.layer.addTo(this.map);
    this.placed = false;
    this.resized();
  }

  // The frame starts with no height, and the map fills it only once the style sheet has arrived.
  // The first view waits for both.
  resized() {
    this.map.invalidateSize();
    const fillsFrame = innerHeight >= 100 && Math.abs(this.root.clientHeight - innerHeight) <= 1;
    if (this.placed || !this.layer || !fillsFrame) return;
    const view = JSON.parse(sessionStorage.getItem(this.viewKey));
    this.placed = true;
    if (view) this.map.setView(view.center, view.zoom, { animate: false });
    else this.fit();
    this.fly(this.state?.flight);
  }

  fit(bounds = this.layer.bounds) {
    const padding = { paddingTopLeft: [30, 64], paddingBottomRight: [30, 30] };
    this.map.fitBounds(bounds, { ...padding, maxZoom: 17, animate: false });
  }

  rememberView() {
    if (!this.placed) return;
    const view = { center: this.map.getCenter(), zoom: this.map.getZoom() };
    sessionStorage.setItem(this.viewKey, JSON.stringify(view));
  }

  fly(flight) {
    if (!flight || !this.placed || flight === sessionStorage.getItem("ordmetric.flight")) return;
    sessionStorage.setItem("ordmetric.flight", flight);
    const positions = Array.from(this.selected, (row) => this.layer.position(row)).filter(Boolean);
    if (positions.length > 1) this.fit(L.latLngBounds(positions));
    if (positions.length !== 1) return;
    // Come close enough to tell the site from its neighbours.
    const closer = Math.max(0, Math.log2(this.layer.visible.length / 500) / 2);
    this.map.setView(positions[0], Math.round(this.map.getZoom() + closer));
  }

  setTiles(tiles) {
    if (tiles?.address === this.tileAddress) return;
    this.tileAddress = tiles?.address;
    this.tiles?.remove();
    if (!tiles) return;
    const attribution = creditHtml(tiles.credit);
    this.tiles = L.tileLayer(tiles.address, { attribution, maxNativeZoom: 19, maxZoom: 20 });
    this.tiles.addTo(this.map);
  }

  redraw() {
    const { state } = this;
    const unsaved = new Map();
    const waiting = this.outbox.pending.filter((event) => event.action === "mark");
    for (const { rows, verdict } of waiting) {
      if (verdict) rows.forEach((row) => unsaved.set(row, verdict));
    }
    this.marks = new Map(state.marks);
    this.layer.show({
      bands: this.bands,
      colours: state.legend.colours,
      markColours: state.markColours,
      marks: this.marks,
      unsaved,
      top: new Map(state.top),
      picks: state.picks,
      closed: state.closed,
      moves: state.moves,
      rivals: state.rivals,
      apart: state.apart,
      stores: this.stores,
      storeLooks: new Map(state.storeLooks),
      zones: state.zones,
      selected: this.selected,
      similar: state.similar,
      outlines: state.outlines,
      tradeAreas: state.tradeAreas,
      unserved: state.unserved && decode(state.unserved, Float32Array),
    });
    const saved = state.marks.length === 1 ? "1 mark saved" : `${state.marks.length} marks saved`;
    this.status.textContent = waiting.length ? "Saving…" : state.problem ? "Not saved" : saved;
  }

  drawLegend() {
    this.legend.replaceChildren();
    for (const [key, swatch] of [[this.state.legend, "swatch"], [this.layer.points, "swatch point"], [this.layer.shading, "swatch point"]]) {
      if (!key) continue;
      element("strong", "", this.legend, key.title);
      key.labels.forEach((label, band) => {
        const line = element("div", "", this.legend);
        element("i", swatch, line).style.background = key.colours[band];
        element("span", "", line, label);
      });
    }
    for (const [rows, swatch, label] of [
      [this.state.picks, "pick", "Shortlist"],
      [this.stores, "store", "Existing store"],
      [this.state.closed, "closed", "Closes"],
      [this.state.moves, "moved", "Moves"],
      [this.state.rivals, "rival", "New competitor"],
    ]) {
      if (!rows.length) continue;
      const line = element("div", "", this.legend);
      element("i", `swatch ${swatch}`, line);
      element("span", "", line, label);
    }
    const unserved = this.state.unserved ? [{ label: "Unserved demand", colour: UNSERVED }] : [];
    for (const { label, colour } of [...tradeAreaKinds(this.state.tradeAreas), ...unserved]) {
      const line = element("div", "", this.legend);
      element("i", "swatch", line).style.background = `rgb(${colour} / 60%)`;
      element("span", "", line, label);
    }
    for (const [verdict, colour] of Object.entries(this.state.markColours)) {
      this.root.style.setProperty(`--${verdict}`, colour);
    }
  }

  describe(row) {
    const rank = this.ranks && `Rank ${this.ranks[row].toLocaleString("en")}`;
    const mark = this.marks.has(row) && `marked ${VERDICTS[this.marks.get(row)].label.toLowerCase()}`;
    const pick = this.state.picks.indexOf(row) + 1;
    return [rank, pick && `pick ${pick}`, this.stores.includes(row) && "existing store", mark].filter(Boolean).join(", ");
  }

  hover({ containerPoint, originalEvent }) {
    const overMap = this.state && !originalEvent.target.closest(".leaflet-control, .leaflet-popup");
    const rows = overMap ? this.layer.sitesAt(containerPoint) : [];
    this.tip.hidden = !rows.length;
    this.root.classList.toggle("pointing", rows.length > 0);
    if (!rows.length) return;
    this.tip.replaceChildren();
    element("strong", "", this.tip, this.names[rows[0]]);
    element("div", "", this.tip, this.describe(rows[0]));
    if (rows.length > 1) element("div", "", this.tip, `and ${rows.length - 1} more at this position`);
    const size = this.map.getSize();
    this.tip.style.left = `${Math.min(containerPoint.x + 14, size.x - this.tip.offsetWidth - 4)}px`;
    this.tip.style.top = `${Math.min(containerPoint.y + 14, size.y - this.tip.offsetHeight - 4)}px`;
  }

  click({ containerPoint, latlng }) {
    if (!this.state || this.justBoxed) return;
    const { placing, table } = this.state;
    if (placing !== null) return this.outbox.post({ action: "place", rows: [placing], at: [latlng.lat, latlng.wrap().lng], table });
    let rows = this.layer.sitesAt(containerPoint);
    if (this.state.isPlan) return;
    if (this.tool === "erase") rows = rows.filter((row) => this.marks.has(row));
    if (rows.length === 1) this.act(rows);
    if (rows.length > 1) this.offerChoice(rows);
  }

  act(rows, tool = this.tool) {
    const event =
      tool in VERDICTS || tool === "erase"
        ? { action: "mark", verdict: tool === "erase" ? null : tool, select: true }
        : { action: "select" };
    this.outbox.post({ ...event, rows, table: this.state.table, flight: this.state.flight });
    this.redraw();
  }

  offerChoice(rows) {
    const list = element("div", "choice");
    const choose = (chosen) => () => {
      this.map.closePopup();
      this.act(chosen);
    };
    element("strong", "", list, `${rows.length} sites share this position`);
    for (const row of rows.slice(0, MOST_CHOICES)) {
      const line = button("", list, this.names[row], "", choose([row]));
      element("small", "", line, this.describe(row));
    }
    button("all", list, `All ${rows.length}`, "", choose(rows));
    this.tip.hidden = true;
    const options = { maxHeight: 240, minWidth: 210, autoPanPaddingTopLeft: [10, 60] };
    L.popup(options).setLatLng(this.layer.position(rows[0])).setContent(list).openOn(this.map);
  }

  startBox(down) {
    const wanted = this.tool === "box" || down.shiftKey;
    if (!wanted || !this.state || down.target.closest(".leaflet-control, .leaflet-popup")) return;
    this.map.dragging.disable();
    const start = this.map.mouseEventToContainerPoint(down);
    const outline = element("div", "box-outline", this.root);
    const boxTo = (event) => L.bounds(start, this.map.mouseEventToContainerPoint(event));
    const dragging = new AbortController();
    const listen = (name, act) => document.addEventListener(name, act, { signal: dragging.signal });
    listen("pointermove", (event) => {
      const { min, max } = boxTo(event);
      outline.style.cssText = `left:${min.x}px;top:${min.y}px;width:${max.x - min.x}px;height:${max.y - min.y}px`;
    });
    listen("pointerup", (event) => {
      dragging.abort();
      outline.remove();
      this.map.dragging.enable();
      const box = boxTo(event);
      if (box.max.distanceTo(box.min) < 5) return;
      this.justBoxed = true;
      setTimeout(() => (this.justBoxed = false));
      this.act(this.layer.sitesIn(box), "box");
    });
  }
}

// Python calls this on every change, through the feature group that it hands to st_folium.
function showSites(map, base64) {
  window.siteMap ??= new SiteMap(map);
  window.siteMap.update(base64);
}
