// The dialog in which a comment becomes a deduction for all markers.

import * as api from "./api.js";
import { $, notice } from "./page.js";

/** Resolves to the deduction that was kept, or to null. */
export function keepDeduction(text) {
  const dialog = $("keep");
  const form = dialog.querySelector("form");
  const fields = form.elements;
  let kept = null;
  form.reset();
  notice("keep-fault", "");
  fields.text.value = text;
  form.onsubmit = async (event) => {
    event.preventDefault();
    const [criterion, points] = [fields.criterion.value, Number(fields.points.value)];
    try {
      kept = await api.keep({ text: fields.text.value, criterion, points });
      dialog.close();
    } catch (error) {
      notice("keep-fault", error.message);
    }
  };
  fields.cancel.onclick = () => dialog.close();
  dialog.showModal();
  (text ? fields.points : fields.text).focus();
  return new Promise((resolve) => (dialog.onclose = () => resolve(kept)));
}
