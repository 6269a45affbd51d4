from typing import Literal

PatchTestCasesTestCaseIdBodyInputType = Literal["AUDIO", "IVR", "MANUAL", "SCENARIO", "SCRIPT", "TRANSCRIPT"]

PATCH_TEST_CASES_TEST_CASE_ID_BODY_INPUT_TYPE_VALUES: set[PatchTestCasesTestCaseIdBodyInputType] = {
    "AUDIO",
    "IVR",
    "MANUAL",
    "SCENARIO",
    "SCRIPT",
    "TRANSCRIPT",
}


def check_patch_test_cases_test_case_id_body_input_type(value: str) -> PatchTestCasesTestCaseIdBodyInputType:
    if value in PATCH_TEST_CASES_TEST_CASE_ID_BODY_INPUT_TYPE_VALUES:
        return value
    raise TypeError(
        f"Unexpected value {value!r}. Expected one of {PATCH_TEST_CASES_TEST_CASE_ID_BODY_INPUT_TYPE_VALUES!r}"
    )
