// The grid of flasks. Its lines (services/grid.py) live as JSON in one hidden field.
document.addEventListener("DOMContentLoaded", () => {
  const table = document.getElementById("grid");
  if (!table) return;
  const field = document.getElementById("id_flasks");
  const { headings, deviations, firstRare } = JSON.parse(document.getElementById("grid-layout").textContent);
  const names = Object.keys(headings);
  const lines = JSON.parse(field.value || "[]");
  const inputs = [];

  const element = (tag, parent, properties) => parent.appendChild(Object.assign(document.createElement(tag), properties));
  const header = table.createTHead().insertRow();
  for (const text of ["", ...Object.values(headings)]) element("th", header, { textContent: text });
  const body = table.createTBody();
  const choices = element("datalist", table.parentElement, { id: "deviations" });
  for (const value of deviations) element("option", choices, { value });

  // The columns that few flasks need stay out of the way until they hold something.
  const rare = names.slice(names.indexOf(firstRare));
  const more = document.getElementById("grid-more");
  const showRare = (shown) => table.classList.toggle("eu-few", !(more.checked = shown));
  more.onchange = () => showRare(more.checked);
  showRare(lines.some(({ cells }) => rare.some((name) => cells[name])));
  [...header.cells].slice(-rare.length).forEach((cell) => cell.classList.add("eu-rare"));

  function set(row, column, text) {
    if (text && rare.includes(names[column])) showRare(true);
    const input = inputs[row][column];
    input.value = lines[row].cells[names[column]] = text;
    markChanged(input, lines[row]);
  }

  function markChanged(input, { cells, shown }) {
    const { name } = input.dataset;
    input.classList.toggle("changed", (cells[name] ?? "") !== (shown[name] ?? ""));
  }

  function tell(text) {
    const notice = document.getElementById("grid-notice");
    [notice.textContent, notice.hidden] = [text, !text];
  }

  function ensureRows(count) {
    for (let row = inputs.length; row < count; row++) {
      const line = (lines[row] ??= { cells: {}, shown: {} });
      const tr = body.insertRow();
      const number = element("th", tr, {});
      const href = table.dataset.flaskUrl.replace("/0/", `/${line.run_id}/`);
      element(line.run_id ? "a" : "span", number, { textContent: row + 1, href, className: line.run_id ? "eu-link" : "" });
      inputs.push([]);
      names.forEach((name, column) => {
        const input = element("input", tr.insertCell(), { autocomplete: "off", size: 1, value: line.cells[name] ?? "" });
        input.dataset.name = name;
        input.parentElement.classList.toggle("eu-rare", rare.includes(name));
        if (line.defaults?.[name]) Object.assign(input, { placeholder: line.defaults[name], title: "The protocol's default" });
        input.setAttribute("aria-label", `${headings[name]}, row ${row + 1}`);
        if (name === "deviation") input.setAttribute("list", "deviations");
        input.readOnly = line.has_curve && ["time", "volume"].includes(name);
        markChanged(input, line);
        if (name === "compound" && line.bottle) element("small", input.parentElement, { textContent: line.bottle });
        input.oninput = () => (set(row, column, input.value), keep(row));
        input.onpaste = (event) => paste(event, row, column);
        input.onkeydown = (event) => move(event, row, column);
        inputs[row].push(input);
      });
    }
  }

  function keep(lastEditedRow) {
    ensureRows(lastEditedRow + 2);
    field.value = JSON.stringify(lines);
  }

  // The server reads the block, so that its headings and units mean what they would in an imported file.
  async function paste(event, row, column) {
    const text = event.clipboardData.getData("text/plain").replace(/\r?\n$/, "");
    if (!/[\t\n]/.test(text)) return;
    event.preventDefault();
    const body = new URLSearchParams({ text, csrfmiddlewaretoken: field.form.elements.csrfmiddlewaretoken.value });
    field.form.ariaBusy = "true";
    const block = await fetch(table.dataset.pasteUrl, { method: "POST", body })
      .then((response) => response.json())
      .catch(() => ({ refusal: "The server did not answer." }));
    field.form.ariaBusy = "false";
    if (block.refusal) return tell(`Nothing was pasted. ${block.refusal}`);

    const columns = block.columns?.map((name) => names.indexOf(name)) ?? block.rows[0].map((_, right) => column + right);
    if (columns.at(-1) >= names.length) return tell("Nothing was pasted: the block is wider than the grid from this cell on.");
    const rows = placeRows(block, row);
    ensureRows(Math.max(...rows) + 1);
    const locked = rows.find((at, down) => columns.some((to, right) => inputs[at][to].readOnly && block.rows[down][right]));
    if (locked !== undefined) return tell(`Nothing was pasted: row ${locked + 1} has a curve, which is edited on its own page.`);
    rows.forEach((at, down) => columns.forEach((to, right) => inputs[at][to].readOnly || set(at, to, block.rows[down][right])));
    keep(Math.max(...rows));
    tell(block.remark);
    table.dispatchEvent(new Event("input", { bubbles: true }));
  }

  // Rows that name their flask go to that flask, or below the last one. Any others go down from the cursor.
  function placeRows(block, row) {
    const labelled = block.columns?.indexOf("flask") ?? -1;
    if (labelled < 0) return block.rows.map((_, down) => row + down);
    let free = lines.findLastIndex((line) => Object.values(line.cells).some(Boolean)) + 1;
    const known = new Map(lines.map((line, at) => [line.cells.flask?.toLowerCase() || undefined, at]));
    return block.rows.map((cells) => known.get(cells[labelled].toLowerCase()) ?? free++);
  }

  function move(event, row, column) {
    const step = { Enter: event.shiftKey ? -1 : 1, ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || (event.target.list && event.key !== "Enter")) return;
    event.preventDefault();
    inputs[row + step]?.[column].select();
  }

  ensureRows(Math.max(lines.length + 1, 6));
});
