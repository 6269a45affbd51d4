// Links to copy. Only the browser knows the name by which this box is reached.

const whole = (path) => new URL(path, location.href).href;

for (const field of document.querySelectorAll("[data-link]")) field.value = whole(field.value);

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  const fill = (copy) => {
    copy.clipboardData.setData("text/plain", whole(button.dataset.copy));
    copy.preventDefault();
  };
  // navigator.clipboard is missing on plain HTTP, which a box on a closed network often uses.
  document.addEventListener("copy", fill);
  const isCopied = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  const label = button.firstChild;
  button.dataset.label ??= label.data;
  label.data = isCopied ? "Copied" : "Not copied";
  setTimeout(() => (label.data = button.dataset.label), 2000);
});
