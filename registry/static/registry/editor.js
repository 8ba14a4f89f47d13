// Opens OpenChemLib's editor for a [data-draw] button, and writes the drawing into the field that the button names.
// The server translates both ways, since the editor's own SMILES know neither racemates nor drawn hydrogens.
(() => {
  const library = new URL("openchemlib.js", document.currentScript.src);

  async function translate(button, values) {
    const headers = { "X-CSRFToken": document.querySelector("[name=csrfmiddlewaretoken]").value };
    return fetch(button.dataset.translate, { method: "POST", headers, body: new URLSearchParams(values) })
      .then((response) => response.json())
      .catch(() => ({ refusal: "The server did not answer." }));
  }

  async function open(button) {
    const field = document.getElementById(button.dataset.draw);
    const { reaction, many } = button.dataset;
    const given = many ? "" : field.value.trim() && field.value;
    const [OCL, start] = await Promise.all([import(library), given ? translate(button, { text: given }) : {}]);

    const dialog = document.createElement("dialog");
    dialog.className = "eu-editor";
    dialog.innerHTML = `<div class="eu-canvas"></div><div class="eu-notice" role="alert" hidden></div>
      <div class="eu-buttons">
        <button class="eu-button">Use this ${reaction ? "reaction" : "structure"}</button>
        <button class="eu-button eu-quiet">Close without it</button>
      </div>`;
    document.body.append(dialog);
    dialog.showModal();
    const [notice, [use, close]] = [dialog.querySelector(".eu-notice"), dialog.querySelectorAll(".eu-buttons button")];
    const tell = (text) => ([notice.textContent, notice.hidden] = [text, false]);
    if (start.refusal) tell(`The editor starts empty. ${start.refusal}`);

    const editor = new OCL.CanvasEditor(dialog.querySelector(".eu-canvas"), { initialMode: reaction ? "reaction" : "molecule" });
    if (start.drawing?.startsWith("$RXN")) {
      if (reaction) editor.setReaction(OCL.Reaction.fromRxn(start.drawing));
    } else if (start.drawing) {
      const molecule = OCL.Molecule.fromMolfile(start.drawing);
      reaction ? editor.setReaction(OCL.Reaction.fromMolecules([molecule], 1)) : editor.setMolecule(molecule);
    }

    use.onclick = async () => {
      const isEmpty = reaction ? editor.getReaction().isEmpty() : !editor.getMolecule().getAllAtoms();
      if (isEmpty) return dialog.close();
      const drawing = reaction ? editor.getReaction().toRxnV3() : editor.getMolecule().toMolfileV3();
      const { text, is_smarts, refusal } = await translate(button, { drawing });
      if (refusal) return tell(refusal);
      field.value = many ? `${field.value.trim()}\n${text}`.trim() : text;
      field.dispatchEvent(new Event("input", { bubbles: true }));
      const mode = document.getElementById(button.dataset.mode);
      if (mode && (is_smarts || ["any", "smarts"].includes(mode.value))) mode.value = is_smarts ? "smarts" : "substructure";
      dialog.close();
    };
    close.onclick = () => dialog.close();
    dialog.addEventListener("close", () => {
      editor.destroy();
      dialog.remove();
      field.focus();
    });
  }

  document.addEventListener("click", (event) => {
    const button = event.target.closest("[data-draw]");
    if (button) open(button);
  });
})();
