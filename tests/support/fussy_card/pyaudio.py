"""Stands in for PyAudio, with a card that does what PulseAudio never does.

It takes only 44100 Hz stereo, has dial tone on its right channel alone, and overflows once,
after 1.5 s.
"""

import itertools
import math
import threading
import time
from array import array

paContinue, paInputUnderflow, paInputOverflow, paOutputUnderflow, paInt16 = 0, 1, 2, 4, 8
_RATE = 44100


class PyAudio:
    def get_device_count(self):
        return 1

    def get_device_info_by_index(self, index):
        channels = {"maxInputChannels": 2, "maxOutputChannels": 2}
        return {"index": 0, "name": "Fussy: Audio (hw:1,0)", "defaultSampleRate": _RATE, **channels}

    def is_format_supported(self, rate, input_channels=None, output_channels=None, **_):
        if (rate, input_channels or output_channels) != (_RATE, 2):
            raise ValueError("Invalid sample rate", -9997)
        return True

    def open(self, *_, frames_per_buffer, stream_callback, input=False, **__):
        stream = threading.Thread(target=_run, args=[frames_per_buffer, stream_callback, input])
        stream.is_active = stream.is_alive
        stream.start()
        return stream


def _run(frames, callback, is_input):
    block, began = array("h", bytes(4 * frames)), time.monotonic()
    tone = (round(4000 * math.sin(2 * math.pi * 400 * n / _RATE)) for n in range(frames))
    block[1::2] = array("h", tone)
    for count in itertools.count():
        time.sleep(max(0, began + count * frames / _RATE - time.monotonic()))
        if is_input:
            callback(block.tobytes(), frames, None, paInputOverflow * (count == 75))
        else:
            assert len(callback(None, frames, None, 0)[0]) == 4 * frames
