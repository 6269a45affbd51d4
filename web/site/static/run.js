// Selecting calls in a run's results. "All failing" reaches those on other pages too.

const boxes = (more = "") => [...document.querySelectorAll(`input[name="call"]${more}`)];

function count() {
  const button = document.getElementById("resimulate");
  if (!button) return;
  const failing = document.getElementById("all-failing");
  let total = boxes(":checked").length;
  if (failing?.checked) {
    for (const box of boxes("[data-failing]")) box.checked = true;
    total = Number(failing.dataset.count) + boxes(":checked:not([data-failing])").length;
  }
  const all = document.getElementById("all-calls");
  all.checked = !boxes(":not(:checked)").length;
  all.indeterminate = !all.checked && total > 0;
  button.textContent = `Resimulate (${total})`;
  button.disabled = !total;
  const [calls, their] = total === 1 ? ["1 call", "Its result and recording"] : [`${total} calls`, "Their results and recordings"];
  button.dataset.confirm = `Dial ${calls} again, with the latest configuration? ${their} will be replaced.`;
}

document.addEventListener("change", ({ target }) => {
  const failing = document.getElementById("all-failing");
  if (target.id === "all-calls") for (const box of boxes()) box.checked = target.checked;
  if (target === failing) for (const box of boxes("[data-failing]")) box.checked = target.checked;
  if (failing && boxes("[data-failing]:not(:checked)").length) failing.checked = false;
  count();
});
document.addEventListener("live", count);
addEventListener("pageshow", count);
count();
