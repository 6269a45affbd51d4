// A past call: a time in the transcript plays the recording from there.

const audio = document.querySelector("audio");

for (const button of document.querySelectorAll("[data-at]")) {
  button.addEventListener("click", () => {
    audio.currentTime = Number(button.dataset.at);
    audio.play();
  });
}
