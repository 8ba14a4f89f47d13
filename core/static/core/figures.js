// Draws every .eu-figure. Plotly is large, so it loads only on pages that have one.
(() => {
  const figures = document.querySelectorAll(".eu-figure");
  if (!figures.length) return;

  function draw(element) {
    const { data, layout } = JSON.parse(element.querySelector("script").textContent);
    const axis = { gridcolor: "rgba(128,128,128,.18)", zerolinecolor: "rgba(128,128,128,.6)" };
    const template = {
      layout: {
        font: { family: "Inter, sans-serif", color: "#7b8494" },
        paper_bgcolor: "rgba(0,0,0,0)",
        plot_bgcolor: "rgba(0,0,0,0)",
        margin: { t: 20, r: 20, b: 40, l: 50 },
        modebar: { bgcolor: "rgba(0,0,0,0)", color: "#9aa2b1", activecolor: "#0f9d8f", remove: ["select", "lasso"] },
        xaxis: axis,
        yaxis: axis,
      },
    };
    // Plotly would otherwise offer to upload the lab's data to its cloud.
    const config = { responsive: true, displaylogo: false, showSendToCloud: false, scrollZoom: layout.dragmode === "pan" };
    Plotly.newPlot(element, data, { ...layout, template }, config).then(() =>
      element.dispatchEvent(new Event("eu:drawn", { bubbles: true })),
    );
  }

  const script = document.createElement("script");
  script.src = document.currentScript.dataset.plotly;
  // Plotly measures its labels once, so their font must be there first.
  const font = document.fonts.load("12px Inter").catch(() => {});
  script.onload = () => font.then(() => figures.forEach(draw));
  document.head.append(script);
})();
