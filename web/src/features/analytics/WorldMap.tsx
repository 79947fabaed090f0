import { Button } from "@mantine/core";
import { geoArea, geoNaturalEarth1, geoPath } from "d3-geo";
import isoCodes from "i18n-iso-countries/codes.json";
import { useState } from "react";
import { feature } from "topojson-client";
import atlas from "world-atlas/countries-110m.json?raw";
import { count } from "@/components/text";
import classes from "./analytics.module.css";
import { nameOf } from "./dimensions";
import { percent } from "./format";
import type { Stats } from "./operations";
import { useStatsView } from "./view";

const [width, height] = [800, 400];

// Natural Earth gives these no ISO number. GeoIP databases file them under these codes.
const unnumbered: Record<string, string> = { Kosovo: "XK", "N. Cyprus": "CY", Somaliland: "SO" };

/** Each country's outline, and the corners of its mainland, by its two-letter code. */
function drawCountries() {
  const world = JSON.parse(atlas);
  const codes = new Map(isoCodes.map(([code, , number]) => [number, code]));
  const all = feature(world, world.objects.countries) as unknown as GeoJSON.FeatureCollection;
  const features = all.features.filter(({ properties }) => properties?.name !== "Antarctica");
  const path = geoPath(
    geoNaturalEarth1()
      .rotate([-11, 0])
      .fitSize([width, height], { ...all, features }),
  ).digits(1);
  const countries = new Map<string, { outline: string; corners: [number, number][] }>();
  for (const shape of features) {
    const code = codes.get(String(shape.id)) ?? unnumbered[shape.properties?.name];
    if (!code) continue;
    const { outline = "", corners = path.bounds(mainlandOf(shape.geometry)) } = countries.get(code) ?? {};
    countries.set(code, { outline: outline + path(shape), corners });
  }
  return countries;
}

function mainlandOf(land: GeoJSON.Geometry): GeoJSON.Geometry {
  if (land.type !== "MultiPolygon") return land;
  const parts = land.coordinates.map((coordinates) => ({ type: "Polygon" as const, coordinates }));
  return parts.reduce((largest, part) => (geoArea(part) > geoArea(largest) ? part : largest));
}

const countries = drawCountries();
const wholeWorld = `0 0 ${width} ${height}`;

/** The part of the map that holds these countries, with enough around them to tell where they are. */
function frameOf(codes: string[]) {
  const corners = codes.flatMap((code) => countries.get(code)?.corners ?? []);
  if (corners.length === 0) return wholeWorld;
  const [xs, ys] = [corners.map(([x]) => x), corners.map(([, y]) => y)];
  const [left, right, top, bottom] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
  const scale = 1.2 * Math.max((right - left) / width, (bottom - top) / height, 0.12);
  if (scale >= 0.9) return wholeWorld;
  return [(left + right - width * scale) / 2, (top + bottom - height * scale) / 2, width * scale, height * scale].join(
    " ",
  );
}

export default function WorldMap({ shares, total }: { shares: Stats["COUNTRY"]; total: number }) {
  const { toggle } = useStatsView();
  const [pointed, point] = useState<string>();
  const clicksIn = new Map(shares.flatMap(({ value, clicks }) => (value ? [[value, clicks]] : [])));
  const most = Math.max(0, ...clicksIn.values());
  const [zoomed, setZoomed] = useState(true);
  const frame = frameOf([...clicksIn.keys()]);

  function shade(code: string) {
    const clicks = clicksIn.get(code);
    // The root keeps small countries visible beside one that has most of the clicks.
    return clicks
      ? `color-mix(in srgb, var(--chart) ${10 + 90 * Math.sqrt(clicks / most)}%, var(--bar))`
      : "var(--line)";
  }

  function caption() {
    if (!pointed) return most > 0 ? "Click a country to filter by it." : "No click has a known country.";
    const clicks = clicksIn.get(pointed) ?? 0;
    return `${nameOf("COUNTRY", pointed)}: ${count(clicks, "click")} (${percent(clicks / total)})`;
  }

  return (
    <div className={classes.map}>
      <svg viewBox={zoomed ? frame : wholeWorld} role="img" aria-label="Clicks by country, as listed under Locations">
        {[...countries].map(([code, { outline }]) => (
          // biome-ignore lint/a11y/noStaticElementInteractions: The list of countries does the same from the keyboard.
          <path
            key={code}
            d={outline}
            data-country={code}
            style={{ fill: shade(code) }}
            onClick={() => toggle({ by: "COUNTRY", value: code })}
            onPointerEnter={() => point(code)}
            onPointerLeave={() => point(undefined)}
          />
        ))}
      </svg>
      <div className={classes.legend}>
        <span className={pointed ? undefined : classes.aside}>{caption()}</span>
        {frame !== wholeWorld && (
          <Button variant="default" size="compact-xs" h={24} ml="auto" flex="none" onClick={() => setZoomed(!zoomed)}>
            {zoomed ? "Whole world" : "Zoom in"}
          </Button>
        )}
        {most > 1 && (
          <span className={classes.scale}>
            1 <i /> {most.toLocaleString()}
          </span>
        )}
      </div>
    </div>
  );
}
