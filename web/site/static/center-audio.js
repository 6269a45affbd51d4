// The loudspeaker and the microphone of a live call.

export const RATE = 8000;
// Sound is played this far behind its arrival, and is skipped rather than fall further behind.
const CUSHION_S = 0.15;
const MOST_BEHIND_S = 0.8;

/** Make it in a click, or the browser keeps it silent. */
export class Speaker {
  #context = new AudioContext({ sampleRate: RATE });
  #next = 0;

  play(samples) {
    const now = this.#context.currentTime;
    if (this.#next > now + MOST_BEHIND_S) return;
    if (this.#next < now) this.#next = Math.ceil((now + CUSHION_S) * RATE) / RATE;
    const buffer = new AudioBuffer({ length: samples.length, sampleRate: RATE });
    buffer.copyToChannel(Float32Array.from(samples, (sample) => sample / 32768), 0);
    const source = new AudioBufferSourceNode(this.#context, { buffer });
    source.connect(this.#context.destination);
    source.start(this.#next);
    this.#next += buffer.duration;
  }

  close() {
    this.#context.close();
  }
}

/** Gives `onChunk` the microphone's sound. Returns the function that lets the microphone go. */
export async function openMicrophone(onChunk) {
  if (!navigator.mediaDevices) {
    throw new Error("Browsers give the microphone only to HTTPS pages and to localhost.");
  }
  const audio = { channelCount: 1, echoCancellation: true, noiseSuppression: true };
  const stream = await navigator.mediaDevices.getUserMedia({ audio });
  // At the device's own rate, since not every browser converts a microphone.
  const context = new AudioContext();
  const close = () => {
    for (const track of stream.getTracks()) track.stop();
    context.close();
  };
  try {
    await context.audioWorklet.addModule("/static/center-capture.js");
    const capture = new AudioWorkletNode(context, "capture", { numberOfOutputs: 0 });
    capture.port.onmessage = (event) => onChunk(event.data);
    const lowPass = () => new BiquadFilterNode(context, { frequency: 3300 });
    const source = context.createMediaStreamSource(stream);
    source.connect(lowPass()).connect(lowPass()).connect(lowPass()).connect(capture);
  } catch (error) {
    close();
    throw error;
  }
  return close;
}
