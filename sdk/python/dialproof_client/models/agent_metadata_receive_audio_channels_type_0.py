from typing import Literal

AgentMetadataReceiveAudioChannelsType0 = Literal[1, 2]

AGENT_METADATA_RECEIVE_AUDIO_CHANNELS_TYPE_0_VALUES: set[AgentMetadataReceiveAudioChannelsType0] = {
    1,
    2,
}


def check_agent_metadata_receive_audio_channels_type_0(value: int) -> AgentMetadataReceiveAudioChannelsType0:
    if value in AGENT_METADATA_RECEIVE_AUDIO_CHANNELS_TYPE_0_VALUES:
        return value
    raise TypeError(
        f"Unexpected value {value!r}. Expected one of {AGENT_METADATA_RECEIVE_AUDIO_CHANNELS_TYPE_0_VALUES!r}"
    )
