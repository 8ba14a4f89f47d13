// Hovering draws a compound, and clicking lists its purchasable neighbours, which can be gathered for a blind test.
(() => {
  const root = document.querySelector(".eu-landscape");
  const [plot, card, nearest, basket] = [".eu-figure", ".eu-card", ".eu-nearest", ".eu-basket"].map((part) =>
    root.querySelector(part),
  );
  const SNAP_PX = 8;
  const chosen = new Set();

  // Gives a function that fetches a part of the page, and abandons its earlier request.
  function loader(part) {
    let last;
    return async (id) => {
      last?.abort();
      last = new AbortController();
      if (!id) return null;
      const query = new URLSearchParams({ compound: id, test: basket?.elements.test.value ?? "" });
      try {
        const response = await fetch(`${root.dataset.address}${part}/?${query}`, { signal: last.signal });
        return response.ok && !response.redirected ? await response.text() : "That failed: reload the page.";
      } catch (error) {
        return error.name === "AbortError" ? null : "The server cannot be reached.";
      }
    };
  }
  const [loadCard, loadNearest] = [loader("card"), loader("nearest")];

  // In a dense catalogue, the point nearest to the cursor is never the tested compound beneath it.
  function compoundAt({ points: [point], event }) {
    const frame = plot.querySelector(".nsewdrag").getBoundingClientRect();
    let [id, least] = [point.customdata, SNAP_PX];
    for (const { x, y, customdata } of plot.data.filter((trace) => trace.meta === "snap" && trace.visible !== "legendonly")) {
      customdata.forEach((one, at) => {
        const right = frame.left + point.xaxis.l2p(x[at]) - event.clientX;
        const distance = Math.hypot(right, frame.top + point.yaxis.l2p(y[at]) - event.clientY);
        if (distance < least) [id, least] = [one, distance];
      });
    }
    return id;
  }

  let pause;
  function hover(hovered) {
    clearTimeout(pause);
    pause = setTimeout(async () => {
      const content = await loadCard(compoundAt(hovered));
      if (content === null) return;
      const frame = plot.getBoundingClientRect();
      const [x, y] = [hovered.event.clientX - frame.left, hovered.event.clientY - frame.top];
      card.innerHTML = content;
      card.hidden = false;
      card.style.left = `${x < frame.width / 2 ? x + 16 : x - 16 - card.offsetWidth}px`;
      card.style.top = `${y < frame.height / 2 ? y + 16 : y - 16 - card.offsetHeight}px`;
    }, 40);
  }

  function leave() {
    clearTimeout(pause);
    loadCard(null);
    card.hidden = true;
  }

  function showChosen() {
    for (const button of nearest.querySelectorAll("[data-compound]")) {
      button.setAttribute("aria-pressed", chosen.has(button.dataset.compound));
    }
    if (!basket) return;
    basket.querySelector("button").hidden = !chosen.size;
    basket.elements.compounds.value = [...chosen].join("\n");
    basket.querySelector("button").textContent = `Seal ${chosen.size}`;
  }

  // Picks hold only for the model and the concentration whose predictions were shown beside them.
  let centre;
  async function showNearest(id) {
    centre = id;
    nearest.ariaBusy = "true";
    const content = await loadNearest(id);
    if (content === null) return;
    nearest.innerHTML = content;
    nearest.ariaBusy = "false";
    const { version, molar } = nearest.querySelector("[data-version]")?.dataset ?? {};
    if (basket && version) {
      const { elements } = basket;
      if (chosen.size && (elements.version.value !== version || elements.concentration_M.value !== molar)) {
        chosen.clear();
        nearest.insertAdjacentHTML("afterbegin", '<div class="eu-notice">These are other predictions: pick again.</div>');
      }
      [elements.version.value, elements.concentration_M.value] = [version, molar];
    }
    showChosen();
  }
  basket?.elements.test.addEventListener("change", () => centre && showNearest(centre));

  root.addEventListener("eu:drawn", () => {
    plot.on("plotly_hover", hover);
    plot.on("plotly_unhover", leave);
    plot.on("plotly_click", (clicked) => showNearest(compoundAt(clicked)));
  });

  root.addEventListener("click", ({ target: { dataset } }) => {
    if (dataset.format) {
      Plotly.downloadImage(plot, { format: dataset.format, filename: root.dataset.name, width: 1000, height: 750, scale: 2 });
    } else if (dataset.compound) {
      if (!chosen.delete(dataset.compound)) chosen.add(dataset.compound);
      showChosen();
    }
  });
})();
