// Runs on the audio thread: turns the microphone into 8 kHz 16-bit chunks of 40 ms.

const RATE = 8000;
const CHUNK = 320;

class Capture extends AudioWorkletProcessor {
  chunk = new Int16Array(CHUNK);
  filled = 0;
  // Where the next sample lies, counted from the last one of the block before.
  position = 0;
  before = 0;

  process([[block]]) {
    for (const sample of block ?? []) {
      for (; this.position < 1; this.position += sampleRate / RATE) {
        const value = this.before + (sample - this.before) * this.position;
        this.chunk[this.filled++] = Math.max(-1, Math.min(1, value)) * 32767;
        if (this.filled === CHUNK) {
          this.port.postMessage(this.chunk.slice());
          this.filled = 0;
        }
      }
      this.position -= 1;
      this.before = sample;
    }
    return true;
  }
}

registerProcessor("capture", Capture);
