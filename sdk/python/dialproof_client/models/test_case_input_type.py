from typing import Literal

TestCaseInputType = Literal["AUDIO", "IVR", "MANUAL", "SCENARIO", "SCRIPT", "TRANSCRIPT"]

TEST_CASE_INPUT_TYPE_VALUES: set[TestCaseInputType] = {
    "AUDIO",
    "IVR",
    "MANUAL",
    "SCENARIO",
    "SCRIPT",
    "TRANSCRIPT",
}


def check_test_case_input_type(value: str) -> TestCaseInputType:
    if value in TEST_CASE_INPUT_TYPE_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {TEST_CASE_INPUT_TYPE_VALUES!r}")
