from dialproof.ivr.audio.spectrum import Floats
def musical(spectra: Floats) -> float:
    return -9.0
def is_beep(spectra: Floats) -> bool:
    return False
