// The grid of flasks. Its lines (services/grid.py) live as JSON in one hidden field.
document.addEventListener("DOMContentLoaded", () => {
  const table = document.getElementById("grid");
  if (!table) return;
  const field = document.getElementById("id_flasks");
  const { headings, deviations } = JSON.parse(document.getElementById("grid-layout").textContent);
  const names = Object.keys(headings);
  const lines = JSON.parse(field.value || "[]");
  const inputs = [];

  const element = (tag, parent, properties) => parent.appendChild(Object.assign(document.createElement(tag), properties));
  const header = table.createTHead().insertRow();
  for (const text of ["", ...Object.values(headings)]) element("th", header, { textContent: text });
  const body = table.createTBody();
  const choices = element("datalist", table.parentElement, { id: "deviations" });
  for (const value of deviations) element("option", choices, { value });

  function set(row, column, text) {
    const input = inputs[row][column];
    if (!input || input.readOnly) return;
    input.value = lines[row].cells[names[column]] = text;
    input.classList.toggle("changed", text !== (lines[row].shown[names[column]] ?? ""));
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
        input.setAttribute("aria-label", `${headings[name]}, row ${row + 1}`);
        if (name === "deviation") input.setAttribute("list", "deviations");
        input.readOnly = line.has_curve && ["time", "volume"].includes(name);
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

  function paste(event, row, column) {
    const text = event.clipboardData.getData("text/plain").replace(/\r?\n$/, "");
    if (!/[\t\n]/.test(text)) return;
    event.preventDefault();
    const block = text.split(/\r?\n/).map((line) => line.split("\t"));
    if (block[0][0].trim().toLowerCase() === headings[names[column]].toLowerCase()) block.shift();
    ensureRows(row + block.length);
    block.forEach((cells, down) => cells.forEach((cell, right) => set(row + down, column + right, cell.trim())));
    keep(row + block.length - 1);
  }

  function move(event, row, column) {
    const step = { Enter: event.shiftKey ? -1 : 1, ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || (event.target.list && event.key !== "Enter")) return;
    event.preventDefault();
    inputs[row + step]?.[column].select();
  }

  ensureRows(Math.max(lines.length + 1, 6));
});
