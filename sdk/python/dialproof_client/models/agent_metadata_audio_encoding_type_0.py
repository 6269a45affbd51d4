from typing import Literal

AgentMetadataAudioEncodingType0 = Literal["mp3", "pcm", "ulaw"]

AGENT_METADATA_AUDIO_ENCODING_TYPE_0_VALUES: set[AgentMetadataAudioEncodingType0] = {
    "mp3",
    "pcm",
    "ulaw",
}


def check_agent_metadata_audio_encoding_type_0(value: str) -> AgentMetadataAudioEncodingType0:
    if value in AGENT_METADATA_AUDIO_ENCODING_TYPE_0_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {AGENT_METADATA_AUDIO_ENCODING_TYPE_0_VALUES!r}")
