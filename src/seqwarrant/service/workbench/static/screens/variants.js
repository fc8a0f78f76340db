import { figure } from "../figure.js";
import {
  button, card, count, el, empty, facts, field, fill, layer, notice, show, tint,
} from "../parts.js";
import { get } from "../service.js";

const PAGE = 50;
const SECONDARY = /^(end|gene_id|transcript|impact|flagged|.+_ID)$/;
const allele = (row) => `${row.chrom}:${row.pos}:${row.ref}>${row.alt}`;

/** No value is not a zero. Digits past the seventh are a 32-bit float's noise. */
function written(value) {
  if (value === null) return "–";
  if (typeof value !== "number" || Number.isInteger(value)) return String(value);
  return String(Number(value.toPrecision(7)));
}

/** A score that is missing gives its reason. */
function cell(row, { column, layer }) {
  const reason = column.endsWith("_score") && row[column.replace(/score$/, "status")];
  const text = written(row[column] ?? (reason || null));
  return el(`td.${tint(layer)}`, { title: `${text} (${layer})` }, text);
}

function bands(columns) {
  const runs = [];
  for (const column of columns) {
    if (runs.at(-1)?.name === column.layer) runs.at(-1).span += 1;
    else runs.push({ name: column.layer, span: 1 });
  }
  return el("tr.layers", runs.map((run) => el("th", { colspan: run.span }, layer(run.name))));
}

function filters({ samples, scores }, onsubmit) {
  const text = (name, placeholder) => el("input", { name, placeholder });
  const number = (name, bounds) => el("input", { name, type: "number", step: "any", ...bounds });
  const choice = (name, values) =>
    el("select", { name }, el("option", { value: "" }, "any"), values.map((v) => el("option", v)));
  return el(
    "form.filters",
    { onsubmit },
    field("Gene", text("gene")),
    field("Region", text("region", "chr1:1-900")),
    field("Variant", text("variant", "chr1:9:A>G")),
    field("Consequence", text("consequence", "missense")),
    field("Sample", choice("sample", samples)),
    scores.length > 0 && field("Model", choice("model", scores)),
    scores.length > 0 && field("Min. score", number("min_score")),
    field("Max. frequency", number("max_frequency", { min: 0, max: 1 })),
    el("button.primary", "Filter"),
  );
}

function detail(row, columns) {
  const tracks = el("div");
  show(tracks, () => figure({ figure: "tracks", of: allele(row) }, `Tracks of ${allele(row)}`));
  const values = columns.map(({ column, layer: name, source }) => [
    column,
    [written(row[column]), " ", layer(name), el("span.quiet", ` ${source}`)],
  ]);
  return card(
    [`Tracks of ${allele(row)}`, layer("raw model output")],
    tracks,
    el("details", el("summary", "Every value, with its layer and source"), facts(values)),
  );
}

export default async function variants() {
  const first = await get("variants", { limit: PAGE }).catch((error) => error);
  if (first instanceof Error) return notice("waits", "No results to show", [first.message]);
  const [results, opened] = [el("div"), el("div")];
  let asked = { limit: PAGE };
  let every = false;

  async function load(changes) {
    asked = { ...asked, offset: 0, ...changes };
    const { id } = document.activeElement;
    const left = results.querySelector(".variants")?.scrollLeft;
    await show(results, async () => page(await get("variants", asked)));
    results.querySelector(".variants")?.scrollTo(left, 0);
    if (id) document.getElementById(id)?.focus();
  }

  function heading({ column, source, description }) {
    const sorted = asked.sort === column && (asked.descending ? "descending" : "ascending");
    const sort = button(column, () => load({ sort: column, descending: sorted === "ascending" }), "plain");
    sort.id = `sort-${column}`;
    const title = [description, `Source: ${source}`].filter(Boolean).join("\n");
    return el("th", { scope: "col", "aria-sort": sorted, title }, sort);
  }

  function line(row, index, shown, columns) {
    function open() {
      for (const other of node.parentNode.children) other.ariaCurrent = other === node || null;
      fill(opened, detail(row, columns)).scrollIntoView({ block: "start", behavior: "smooth" });
    }
    function onkeydown(key) {
      if (key.key === "Enter") open();
      const next = { ArrowUp: node.previousSibling, ArrowDown: node.nextSibling }[key.key];
      if (next) key.preventDefault();
      next?.focus();
    }
    const node = el(
      row.flagged ? "tr.flagged" : "tr",
      { tabindex: index ? -1 : 0, onclick: open, onkeydown },
      shown.map((column) => cell(row, column)),
    );
    return node;
  }

  function page({ total, offset, columns, rows }) {
    if (!total) return empty("No variant meets these conditions.");
    const turn = (id, to, disabled) =>
      Object.assign(button(id, () => load({ offset: to })), { id, disabled });
    const asides = first.scores.flatMap((name) => [`${name}_status`, `${name}_gene`]);
    const shown = columns.filter(
      ({ column }) => every || !(SECONDARY.test(column) || asides.includes(column)),
    );
    const head = el("thead", bands(shown), el("tr", shown.map(heading)));
    const body = el("tbody", rows.map((row, index) => line(row, index, shown, columns)));
    const widen = button(every ? "Fewer columns" : "All columns", () => {
      every = !every;
      load({ offset });
    });
    return [
      el(
        "div.row",
        el("span.quiet.rest", { role: "status" },
          `Rows ${count(offset + 1)} to ${count(offset + rows.length)} of ${count(total)}. A bar marks a flagged row.`),
        Object.assign(widen, { id: "widen" }),
        turn("Previous", Math.max(0, offset - PAGE), !offset),
        turn("Next", offset + PAGE, offset + PAGE >= total),
      ),
      el("div.scroll.variants", el("table", head, body)),
    ];
  }

  const form = filters(first, (submit) => {
    submit.preventDefault();
    const wanted = [...new FormData(form)].map(([name, value]) => [name, value.trim()]);
    // Choosing a model drops the others' columns, which the table may be sorted by.
    load({ ...Object.fromEntries(wanted), sort: null, descending: false });
  });
  const pilot = first.caution && notice("waits", first.caution, ["Run the whole plan for the rest."]);
  return [pilot, card(null, form, fill(results, page(first))), opened];
}
