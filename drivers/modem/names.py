"""Names of serial ports that survive replugging, when ttyACM0 comes back as ttyACM1."""

import os
from pathlib import Path

from serial.tools.list_ports import comports

LINKS = Path("/dev/serial")


def stable_names(device: str) -> list[str]:
    """udev's links to this port, best first.

    Units of one model can share a serial number. Their by-id link then points at whichever was
    plugged in last, so only the USB socket tells them apart.
    """
    real = os.path.realpath(device)
    units = {p.device: (p.vid, p.pid, p.serial_number, p.usb_device_path) for p in comports()}
    ours = units.get(real)
    has_twin = ours and any(unit[:3] == ours[:3] and unit != ours for unit in units.values())
    return [
        str(link)
        for folder in (["by-path"] if has_twin else ["by-id", "by-path"])
        for link in sorted((LINKS / folder).glob("*"))
        if os.path.realpath(link) == real
    ]
