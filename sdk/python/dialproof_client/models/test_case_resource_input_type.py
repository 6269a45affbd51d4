from typing import Literal

TestCaseResourceInputType = Literal["AUDIO", "IVR", "MANUAL", "SCENARIO", "SCRIPT", "TRANSCRIPT"]

TEST_CASE_RESOURCE_INPUT_TYPE_VALUES: set[TestCaseResourceInputType] = {
    "AUDIO",
    "IVR",
    "MANUAL",
    "SCENARIO",
    "SCRIPT",
    "TRANSCRIPT",
}


def check_test_case_resource_input_type(value: str) -> TestCaseResourceInputType:
    if value in TEST_CASE_RESOURCE_INPUT_TYPE_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {TEST_CASE_RESOURCE_INPUT_TYPE_VALUES!r}")
