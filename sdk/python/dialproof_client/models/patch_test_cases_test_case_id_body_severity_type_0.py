from typing import Literal

PatchTestCasesTestCaseIdBodySeverityType0 = Literal["CRITICAL", "HIGH", "LOW", "MEDIUM"]

PATCH_TEST_CASES_TEST_CASE_ID_BODY_SEVERITY_TYPE_0_VALUES: set[PatchTestCasesTestCaseIdBodySeverityType0] = {
    "CRITICAL",
    "HIGH",
    "LOW",
    "MEDIUM",
}


def check_patch_test_cases_test_case_id_body_severity_type_0(value: str) -> PatchTestCasesTestCaseIdBodySeverityType0:
    if value in PATCH_TEST_CASES_TEST_CASE_ID_BODY_SEVERITY_TYPE_0_VALUES:
        return value
    raise TypeError(
        f"Unexpected value {value!r}. Expected one of {PATCH_TEST_CASES_TEST_CASE_ID_BODY_SEVERITY_TYPE_0_VALUES!r}"
    )
