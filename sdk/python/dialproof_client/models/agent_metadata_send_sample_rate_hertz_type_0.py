from typing import Literal

AgentMetadataSendSampleRateHertzType0 = Literal[8000, 16000, 24000, 48000]

AGENT_METADATA_SEND_SAMPLE_RATE_HERTZ_TYPE_0_VALUES: set[AgentMetadataSendSampleRateHertzType0] = {
    8000,
    16000,
    24000,
    48000,
}


def check_agent_metadata_send_sample_rate_hertz_type_0(value: int) -> AgentMetadataSendSampleRateHertzType0:
    if value in AGENT_METADATA_SEND_SAMPLE_RATE_HERTZ_TYPE_0_VALUES:
        return value
    raise TypeError(
        f"Unexpected value {value!r}. Expected one of {AGENT_METADATA_SEND_SAMPLE_RATE_HERTZ_TYPE_0_VALUES!r}"
    )
