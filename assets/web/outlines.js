// Areas on a map's canvas. Outlines are longitudes and latitudes, with nulls after each ring.

const TRADE_AREAS = [
  { label: "Trade area of a pick", colour: "226 128 30", fill: "13%" },
  { label: "Trade area of a store", colour: "123 63 160", fill: "5%" },
];

function trace(context, map, outlines) {
  context.beginPath();
  let isNew = true;
  for (const [lon, lat] of outlines) {
    const at = lon === null ? null : map.latLngToContainerPoint([lat, lon]);
    if (at) context[isNew ? "moveTo" : "lineTo"](at.x, at.y);
    isNew = !at;
  }
}

function paint(context, fill, stroke, width) {
  Object.assign(context, { fillStyle: fill, strokeStyle: stroke, lineWidth: width });
  context.fill();
  context.stroke();
}

// `areas` holds the picks' outlines, then the stores'.
function drawTradeAreas(context, map, areas) {
  areas.forEach((outlines, kind) => {
    const { colour, fill } = TRADE_AREAS[kind];
    trace(context, map, outlines);
    paint(context, `rgb(${colour} / ${fill})`, `rgb(${colour} / 70%)`, 1.2);
  });
}

// For a legend: only the kinds that are drawn.
function tradeAreaKinds(areas) {
  return TRADE_AREAS.filter((_, kind) => areas[kind]?.length);
}

function drawShading(context, map, shading) {
  shading?.outlines.forEach((outlines, band) => {
    trace(context, map, outlines);
    context.fillStyle = `${shading.colours[band]}88`;
    context.fill("evenodd");
  });
}
