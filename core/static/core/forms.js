// A form is sent once however often its button is clicked, and an edit is not left behind by accident.
(() => {
  let unsaved = null;
  const guarded = () => document.querySelector("form[data-warn-unsaved]");

  document.addEventListener("input", ({ target }) => {
    if (guarded()?.contains(target)) unsaved = true;
  });
  document.addEventListener("click", ({ target }) => {
    if (target.closest("[data-discard]")) unsaved = false;
  });
  document.addEventListener("submit", (event) => {
    const form = event.target;
    if (form.ariaBusy === "true") return event.preventDefault();
    form.ariaBusy = "true";
    // If the request is abandoned, the form can be sent again. The server would still act on it only once.
    setTimeout(() => (form.ariaBusy = "false"), 3000);
    unsaved = false;
  });
  addEventListener("beforeunload", (event) => {
    // A form that came back with a problem holds typing that is not saved either.
    if (unsaved ?? guarded()?.dataset.warnUnsaved === "changed") event.preventDefault();
  });
})();
