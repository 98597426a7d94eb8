// Sites come best first, so a site's number is its rank less one.
function showRanking(map) {
  const drawing = JSON.parse(document.getElementById("drawing").textContent);
  const { names, picks, colours } = drawing;
  const points = unpack(drawing.points, Float64Array);
  const scores = unpack(drawing.scores, Float64Array);
  const [outlooks, reasons] = [drawing.outlooks, drawing.reasons].map(decoded);
  const forecast = drawing.forecasts ? forecastTexts(drawing.forecasts) : () => [];
  const bands = unpack(drawing.bands, Uint8Array);
  const marks = new Map(drawing.marks), notes = new Map(drawing.notes);
  const stores = new Set(drawing.stores);
  const count = names.length;
  const showsTradeAreas = document.getElementById("trade-areas");
  const REACH = 8, MOST_NEIGHBOURS = 200, MOST_LABELS = 200, LABEL = 22, CLOSED = "#c81e1e";

  const isPlaced = (site) => !Number.isNaN(points[2 * site]);
  const position = (site) => L.latLng(points[2 * site + 1], points[2 * site]);
  const commas = (number) => number.toLocaleString("en");

  // Projected once, at zoom 0: a view is then only a scale and a shift.
  const world = new Float64Array(2 * count).fill(NaN), screen = new Float32Array(2 * count);
  for (let site = 0; site < count; site++) {
    if (!isPlaced(site)) continue;
    const { x, y } = map.project(position(site), 0);
    world.set([x, y], 2 * site);
  }
  const canvas = element("canvas", "sites leaflet-zoom-hide", map.getPane("overlayPane"));
  const pen = canvas.getContext("2d");

  function project() {
    const size = map.getSize(), scale = 2 ** map.getZoom(), visible = [];
    const corner = map.containerPointToLayerPoint([0, 0]), origin = corner.add(map.getPixelOrigin());
    for (let site = count - 1; site >= 0; site--) {
      const x = (screen[2 * site] = world[2 * site] * scale - origin.x);
      const y = (screen[2 * site + 1] = world[2 * site + 1] * scale - origin.y);
      if (x > -REACH && y > -REACH && x < size.x + REACH && y < size.y + REACH) visible.push(site);
    }
    L.DomUtil.setPosition(canvas, corner);
    Object.assign(canvas, { width: size.x * devicePixelRatio, height: size.y * devicePixelRatio });
    Object.assign(canvas.style, { width: `${size.x}px`, height: `${size.y}px` });
    pen.scale(devicePixelRatio, devicePixelRatio);
    return visible;
  }

  function draw() {
    const visible = project();
    drawShading(pen, map, drawing.shading);
    if (showsTradeAreas?.checked) drawTradeAreas(pen, map, drawing.tradeAreas);
    const radius = Math.min(Math.max(220 / Math.sqrt(visible.length), 1), 6);
    let band;
    for (const site of visible) {
      if (bands[site] !== band) pen.fillStyle = drawing.legend[(band = bands[site])][1];
      const x = screen[2 * site], y = screen[2 * site + 1];
      // Squares are far quicker, and at this size they look the same.
      if (radius < 2) {
        pen.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
      } else {
        pen.beginPath();
        pen.arc(x, y, radius, 0, 2 * Math.PI);
        pen.fill();
      }
    }
    Object.assign(pen, { textAlign: "center", textBaseline: "middle", lineJoin: "round" });
    // Hollow, so that the stores do not hide the ranking.
    Object.assign(pen, { strokeStyle: colours.store, lineWidth: 1.3 });
    const half = radius + 1.5;
    for (const site of stores) pen.strokeRect(screen[2 * site] - half, screen[2 * site + 1] - half, 2 * half, 2 * half);
    Object.assign(pen, { font: "15px sans-serif", strokeStyle: "white", lineWidth: 3 });
    for (const site of drawing.closed) stamp(site, "✕", CLOSED);
    for (const [site, [verdict]] of marks) stamp(site, VERDICTS[verdict].glyph, colours[verdict]);
    placeLabels();
  }

  function stamp(site, glyph, colour) {
    pen.fillStyle = colour;
    pen.strokeText(glyph, screen[2 * site], screen[2 * site + 1]);
    pen.fillText(glyph, screen[2 * site], screen[2 * site + 1]);
  }

  // Each number takes the first free place on a spiral around its site, and a line joins the two.
  function placeLabels() {
    const at = (site) => L.point(screen[2 * site], screen[2 * site + 1]);
    const taken = [...labels.keys()].map(at);
    const isFree = (place) => taken.every((other) => other.distanceTo(place) > LABEL * 1.15);
    Object.assign(pen, { strokeStyle: "#1c2733", fillStyle: "#1c2733", lineWidth: 1.3 });
    for (const [site, label] of labels) {
      const dot = at(site);
      let place;
      for (let step = 0; step < 300 && !(place && isFree(place)); step++) {
        const turn = 2.4 * step - Math.PI / 4, reach = 1.2 * LABEL + 6 * Math.sqrt(step);
        place = dot.add([reach * Math.cos(turn), reach * Math.sin(turn)]);
      }
      taken.push(place);
      label.setLatLng(map.containerPointToLatLng(place));
      pen.stroke(new Path2D(`M${dot.x} ${dot.y}L${place.x} ${place.y}`));
    }
    for (const { x, y } of picks.map(at)) {
      pen.beginPath();
      pen.arc(x, y, 4, 0, 2 * Math.PI);
      pen.fill();
    }
  }

  function sitesAt({ x, y }) {
    const away = (site) => Math.hypot(screen[2 * site] - x, screen[2 * site + 1] - y);
    const found = [];
    for (let site = 0; site < count; site++) {
      if (Math.abs(screen[2 * site] - x) <= REACH && away(site) <= REACH) found.push(site);
    }
    return found.sort((one, other) => away(one) - away(other));
  }

  function open(site, near = []) {
    const card = element("div", "site");
    element("b", "", card, names[site]);
    const rank = `Rank ${commas(site + 1)} of ${commas(count)} · Score ${scores[site].toFixed(2)}`;
    const outlook = `${outlooks(site)}\n${rank}`;
    const standing = [
      picks.includes(site) && `${drawing.listName}, no. ${picks.indexOf(site) + 1}`,
      stores.has(site) && "Existing store",
      drawing.closed.includes(site) && "Closes or moves",
      marks.has(site) && `Example: ${marks.get(site)[1]}`,
    ];
    const note = notes.has(site) && `Note: ${notes.get(site)}`;
    for (const text of [...forecast(site), outlook, standing.filter(Boolean).join(" · "), reasons(site), note]) {
      if (text) element("p", "", card, text);
    }
    const others = near.filter((other) => other !== site);
    if (others.length) element("p", "quiet", card, `${commas(others.length)} more near this spot:`);
    const list = element("div", "neighbours", card);
    for (const other of others.slice(0, MOST_NEIGHBOURS)) {
      button("", list, `${names[other]} (rank ${commas(other + 1)})`, "", (event) => {
        event.stopPropagation();
        open(other, near);
      });
    }
    map.openPopup(card, position(site), { minWidth: 290 });
  }

  const labels = new Map();
  picks.forEach((site, index) => {
    const entry = button("", document.getElementById("picks"), undefined, "", () => {
      map.setView(position(site), Math.max(map.getZoom(), home + 2), { animate: false });
      open(site);
    });
    element("span", "badge", entry, index + 1);
    element("span", "", entry, names[site]);
    element("span", "quiet", entry, isPlaced(site) ? `rank ${commas(site + 1)}` : "no position");
    entry.disabled = !isPlaced(site);
    if (entry.disabled || index >= MOST_LABELS) return;
    const html = element("span", "", null, index + 1);
    const icon = L.divIcon({ html, className: "badge leaflet-zoom-hide", iconSize: [LABEL, 20] });
    labels.set(site, L.marker(position(site), { icon }).on("click", () => open(site)));
  });

  const verdicts = new Set([...marks.values()].map(([verdict]) => verdict));
  const entries = [
    ...drawing.legend.map(([label, colour]) => ["●", colour, label]),
    ...(stores.size ? [["□", colours.store, "Existing store"]] : []),
    ...(drawing.closed.length ? [["✕", CLOSED, "Closes or moves"]] : []),
    ...(drawing.shading?.labels ?? []).map((label, band) => ["■", drawing.shading.colours[band], `${drawing.shading.title}: ${label}`]),
    ...Object.entries(VERDICTS)
      .filter(([verdict]) => verdicts.has(verdict))
      .map(([verdict, { glyph, label }]) => [glyph, colours[verdict], `${label} example`]),
    ...tradeAreaKinds(drawing.tradeAreas).map(({ label, colour }) => ["◯", `rgb(${colour})`, label]),
  ];
  for (const [glyph, colour, label] of entries) {
    const entry = element("div", "", document.getElementById("legend"));
    element("i", "", entry, glyph).style.color = colour;
    entry.append(label);
  }

  map.attributionControl.setPrefix("Leaflet").addAttribution(creditHtml(drawing.credit));
  if (drawing.tiles) offerTiles(map, drawing.tiles);
  map.fitBounds(drawing.bounds, { animate: false, maxZoom: 17 });
  new SceneryLayer(drawing.scenery).addTo(map);
  const home = map.getZoom();
  for (const label of labels.values()) label.addTo(map);
  map.on("moveend resize", draw).on("click", (event) => {
    const near = sitesAt(event.containerPoint);
    if (near.length) open(near[0], near);
  });
  showsTradeAreas?.addEventListener("change", draw);
  draw();
  document.body.dataset.drawn = "true";
}

// A function from a site to the paragraphs on its forecast. Each site has three amounts.
function forecastTexts({ column, rangeName, ...coded }) {
  const [amount, actual, warning] = [coded.amounts, coded.actual, coded.warnings].map(decoded);
  return (site) => {
    const [middle, ...ends] = [0, 1, 2].map((place) => amount(3 * site + place));
    if (!middle) return [];
    const lines = [
      actual(site) && `Actual ${column}: ${actual(site)}`,
      `Forecast ${column}: ${middle}`,
      `${rangeName}: ${[...new Set(ends)].join(" to ")}`,
    ];
    return [lines.filter(Boolean).join("\n"), warning(site) && `⚠ ${warning(site)}.`];
  };
}

function decoded({ texts, numbers }) {
  const places = unpack(numbers, Uint32Array);
  return (index) => texts[places[index]];
}

function offerTiles(map, { address, credit }) {
  const layer = L.tileLayer(address, { attribution: creditHtml(credit), maxNativeZoom: 19, maxZoom: 20 });
  layer.on("tileerror", () => {
    document.getElementById("tile-status").textContent =
      "The background did not load: there is no network, or its provider refuses saved files.";
  });
  document.getElementById("tiles").addEventListener("change", ({ target }) => {
    if (target.checked) layer.addTo(map);
    else layer.remove();
  });
}

function unpack(text, Numbers) {
  const letters = atob(text), bytes = new Uint8Array(letters.length);
  for (let place = 0; place < bytes.length; place++) bytes[place] = letters.charCodeAt(place);
  return new Numbers(bytes.buffer);
}
