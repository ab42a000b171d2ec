// Keeps a refund's amount in step with the units that staff choose. The server checks the sum again.

document.addEventListener("input", ({ target }) => {
  const table = target.closest("[data-lines]");
  if (!table) return;
  const amount = target.form.elements.amount;
  const fields = [...table.querySelectorAll("input")];
  const { postage, fee, most, places } = table.dataset;
  const chosen = fields.filter((field) => field.valueAsNumber > 0);
  if (fields.every((field) => (field.value || "0") === field.defaultValue)) {
    amount.value = amount.defaultValue;
  } else if (!chosen.length || chosen.some((field) => !field.dataset.money)) {
    amount.value = "";
  } else {
    const prices = chosen.map(({ dataset, valueAsNumber }) => Math.floor((dataset.money * valueAsNumber) / dataset.units));
    const isAll = fields.every((field) => field.value === field.max);
    const sum = Math.min(most, prices.reduce((a, b) => a + b) + (isAll ? Number(postage) : 0) - fee);
    amount.value = sum > 0 ? (sum / 10 ** places).toFixed(places) : "";
  }
});
