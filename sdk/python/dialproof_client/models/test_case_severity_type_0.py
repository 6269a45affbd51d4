from typing import Literal

TestCaseSeverityType0 = Literal["CRITICAL", "HIGH", "LOW", "MEDIUM"]

TEST_CASE_SEVERITY_TYPE_0_VALUES: set[TestCaseSeverityType0] = {
    "CRITICAL",
    "HIGH",
    "LOW",
    "MEDIUM",
}


def check_test_case_severity_type_0(value: str) -> TestCaseSeverityType0:
    if value in TEST_CASE_SEVERITY_TYPE_0_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {TEST_CASE_SEVERITY_TYPE_0_VALUES!r}")
