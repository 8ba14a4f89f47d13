// Opens OpenChemLib's editor for a [data-draw] button, and writes the drawing into the field that the button names.
(() => {
  const library = new URL("openchemlib.js", document.currentScript.src);

  function read(OCL, text) {
    try {
      return text.includes("M  END") ? OCL.Molecule.fromMolfile(text) : OCL.Molecule.fromSmiles(text.trim());
    } catch {
      return new OCL.Molecule(0, 0); // the field holds a name, or nothing
    }
  }

  async function open(button) {
    const OCL = await import(library);
    const field = document.getElementById(button.dataset.draw);
    const dialog = document.createElement("dialog");
    dialog.className = "eu-editor";
    dialog.innerHTML = `<div class="eu-canvas"></div>
      <form method="dialog">
        <button class="eu-button" value="use">Use this structure</button>
        <button class="eu-button eu-quiet">Cancel</button>
      </form>`;
    document.body.append(dialog);
    dialog.showModal();
    const editor = new OCL.CanvasEditor(dialog.querySelector(".eu-canvas"));
    editor.setMolecule(read(OCL, field.value));

    dialog.addEventListener("close", () => {
      const drawing = editor.getMolecule();
      if (dialog.returnValue === "use" && drawing.getAllAtoms()) {
        // Only a molfile can say that a drawing is a racemate.
        const molfile = field.tagName === "TEXTAREA" && drawing.getStereoCenterCount();
        field.value = molfile ? drawing.toMolfileV3() : drawing.toIsomericSmiles();
        const mode = document.getElementById(button.dataset.mode);
        if (mode && ["any", "smarts"].includes(mode.value)) mode.value = "substructure";
        field.focus();
      }
      editor.destroy();
      dialog.remove();
    });
  }

  document.addEventListener("click", (event) => {
    const button = event.target.closest("[data-draw]");
    if (button) open(button);
  });
})();
